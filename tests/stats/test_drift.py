"""The rates of change detection that docs/statistics.md promises, on fewer trials."""

import pytest

from bench import drift, rates


def test_one_series():
    assert drift.series_rates(0, trials=100)["flagged"] <= 2
    assert drift.series_rates(0, trials=150, correlation=0.5)["flagged"] <= 10
    assert drift.series_rates(2, trials=500)["flagged"] >= 85


@pytest.mark.parametrize("levels", [rates.up_to_95, rates.steady])
def test_steady_suites_stay_quiet(levels):
    assert drift.suite_rates(rates.Suite(levels), trials=10, days=15)["any"] <= 10

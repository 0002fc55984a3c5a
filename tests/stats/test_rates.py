"""The rates that docs/statistics.md promises, on fewer trials than bench/rates.py runs."""

import pytest

from bench import rates
from bench.rates import Suite


def test_the_gate_seldom_fails_a_harmless_change():
    found = rates.gate_rates(Suite(), drop=0, trials=400)
    assert found["regression"] <= 5
    assert found["covered"] >= 93
    assert found["a card fell"] > 90


@pytest.mark.parametrize(("drop", "caught"), [(15, 45), (25, 85)])
def test_the_gate_catches_drops(drop, caught):
    found = rates.gate_rates(Suite(), drop, trials=400)
    assert found["regression"] >= caught
    assert found["covered"] >= 93


def test_the_luck_of_a_batch_is_learnt_from_five():
    lucky = Suite(cards=60, base_repeats=1, head_repeats=3, day_sd=5, base_batches=5)
    # 5% and 85%, with two standard errors of so few trials. bench/rates.py runs 2,000.
    assert rates.gate_rates(lucky, drop=0, trials=200)["regression"] <= 8
    assert rates.gate_rates(Suite(day_sd=5, base_batches=5), 25, trials=200)["regression"] >= 80


def test_the_drop_that_no_change_states_is_caught_about_four_times_in_five():
    assert 72 <= rates.stated_drop_rates(Suite(), trials=100)[1] <= 92


@pytest.mark.parametrize("suite", [Suite(), Suite(cards=4), Suite(run_sd=10)], ids=str)
def test_intervals_cover(suite):
    assert min(rates.interval_rates(suite, trials=2000).values()) >= 93

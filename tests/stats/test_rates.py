"""The rates that the manual promises, on fewer trials than bench/rates.py runs."""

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


def test_good_and_bad_days_are_learnt_from_earlier_batches():
    assert rates.gate_rates(Suite(cards=200, day_sd=5), 0, trials=100)["regression"] > 15
    suite = Suite(cards=200, day_sd=5, earlier_batches=5)
    assert rates.gate_rates(suite, 0, trials=200)["regression"] <= 10
    assert rates.gate_rates(suite, 25, trials=40)["regression"] >= 85


@pytest.mark.parametrize("metrics", [1, 5, 12])
def test_all_metrics_share_one_budget_of_false_alarms(metrics):
    # 5%, with two standard errors of so few trials. Unshared, 12 metrics would exceed it.
    assert rates.metrics_rate(metrics, 0.3, drop=0, trials=100, cards=40) <= 9
    assert rates.metrics_rate(metrics, 0.3, drop=25, trials=10) >= 80


def test_the_drop_that_no_change_states_is_caught_about_four_times_in_five():
    assert 72 <= rates.stated_drop_rates(Suite(), trials=100)[1] <= 92


@pytest.mark.parametrize(("metrics", "tags"), [(1, 40), (5, 10)])
def test_tags_share_that_budget(metrics, tags):
    # Unshared, a third of these would fail.
    assert rates.metrics_rate(metrics, 0.3, drop=0, trials=100, tags=tags) <= 5
    assert rates.metrics_rate(metrics, 0.3, drop=69, trials=10, cards=500, tags=tags) >= 70

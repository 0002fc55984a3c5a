import math

import numpy as np
import pytest
from scipy import stats

from bench.ranking import RUNS, card_coverage, mean_coverage
from benchdb._stats.intervals import card_interval, mean_over_cards, student_quantile


@pytest.mark.parametrize(("passes", "runs"), [(0, 1), (3, 3), (1, 3), (7, 20), (0, 50)])
def test_a_cards_interval_is_wilsons(passes, runs):
    expected = stats.binomtest(passes, runs).proportion_ci(method="wilson")
    assert card_interval(100 * passes / runs, runs) == pytest.approx([100 * x for x in expected])


@pytest.mark.parametrize("level", [0.95, 0.975, 0.995])
def test_students_quantile(level):
    freedoms = [*range(1, 40), 2.5, 120, 5000, 10**6]
    found = [student_quantile(one, level) for one in freedoms]
    assert found == pytest.approx(stats.t.ppf(level, freedoms), rel=1e-6)


def test_the_interval_of_a_mean_over_cards_ends_where_the_score_test_rejects():
    means = np.tile([40.0, 100.0], 10)
    mean, interval = mean_over_cards(means)
    trials = 20 * 70 * 30 / means.var(ddof=1)
    for end in interval:
        t = abs(end - mean) / math.sqrt(end * (100 - end) / trials)
        assert t == pytest.approx(stats.t.ppf(0.975, 19))


def test_equal_cards_still_leave_doubt():
    assert mean_over_cards([100] * 4)[1].low < 30
    assert mean_over_cards([50, 50 + 1e-12])[1] == pytest.approx(mean_over_cards([50, 50])[1])
    assert mean_over_cards([100], runs=3)[1] == pytest.approx(card_interval(100, 3))
    assert mean_over_cards([7.5], bounds=None) == (7.5, None)


@pytest.mark.parametrize("kind", RUNS)
def test_intervals_hold_the_true_mean(kind):
    rates = [card_coverage(kind, runs)[0] for runs in (3, 10)]
    assert min(*rates, mean_coverage(kind, 4), mean_coverage(kind, 20)) >= 93


def test_partial_scores_get_little_more_than_half_of_wilsons_width():
    assert card_coverage("Partial", 5)[1] < 60

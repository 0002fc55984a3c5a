import math

import pytest
from scipy import stats

from benchdb._stats.intervals import card_interval, student_quantile, suite_interval


@pytest.mark.parametrize(("passes", "runs"), [(0, 1), (3, 3), (1, 3), (7, 20), (0, 50)])
def test_a_cards_interval_is_wilsons(passes, runs):
    expected = stats.binomtest(passes, runs).proportion_ci(method="wilson")
    assert card_interval(100 * passes / runs, runs) == pytest.approx([100 * x for x in expected])


def test_students_quantile():
    freedoms = [*range(1, 40), 120, 199, 200, 201, 5000]
    expected = stats.t.ppf(0.975, freedoms)
    assert [student_quantile(one) for one in freedoms] == pytest.approx(expected, abs=1e-8)


def test_a_suites_interval_ends_where_the_score_test_rejects():
    trials = 20 * 70 * 30 / 900
    for end in suite_interval(70, 900, cards=20, runs=60):
        t = abs(end - 70) / math.sqrt(end * (100 - end) / trials)
        assert t == pytest.approx(stats.t.ppf(0.975, 19))


def test_equal_cards_still_leave_doubt():
    assert suite_interval(100, 0, cards=4, runs=12).low < 30
    assert suite_interval(50, 1e-12, cards=4, runs=12) == suite_interval(50, 0, cards=4, runs=12)
    assert suite_interval(100, None, cards=1, runs=3) == card_interval(100, 3)

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from benchdb._stats.intervals import card_interval, student_quantile, suite_interval
from benchdb._stats.paired import Cell, difference_interval, one_sided_p
from benchdb._stats.permutation import normal_tail, student_as_normal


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


def every_shuffle(cells):
    """The slow definition: the share of all relabellings with a difference as low or lower."""

    def differences(cell):
        scores = [*cell.base, *cell.head]
        heads = [sum(head) for head in itertools.combinations(scores, len(cell.head))]
        return [head / len(cell.head) - (sum(scores) - head) / len(cell.base) for head in heads]

    totals = [sum(each) for each in itertools.product(*map(differences, cells))]
    return np.mean(np.array(totals) <= sum(cell.delta for cell in cells) + 1e-9)


@pytest.mark.parametrize("values", [(0, 100), (0, 25, 50, 100), range(60, 80)])
def test_the_permutation_p_counts_every_shuffle(values):
    rng = np.random.default_rng(1)
    for _ in range(15):
        sides = [[rng.choice(values, rng.integers(1, 4)).tolist() for _ in "bh"] for _ in range(3)]
        cells = [Cell(card, *both) for card, both in enumerate(sides)]
        mirrored = [Cell(cell.card, cell.head, cell.base) for cell in cells]
        assert one_sided_p(cells, -1) == pytest.approx(every_shuffle(cells))
        assert one_sided_p(cells, +1) == pytest.approx(every_shuffle(mirrored))


def test_one_pass_fail_card_is_fishers_test():
    cell = Cell("card", [100] * 290 + [0] * 10, [100, 0, 0])
    expected = stats.fisher_exact([[1, 2], [290, 10]], alternative="less").pvalue
    assert one_sided_p([cell], -1) == pytest.approx(expected)


def test_many_runs_get_nearly_the_exact_p():
    cells = [Cell(card, [100], [0]) for card in range(1060)]
    cells += [Cell(-card, [0], [100]) for card in range(1, 941)]
    assert one_sided_p(cells, -1) == pytest.approx(stats.binom.cdf(940, 2000, 0.5), rel=0.01)
    rng = np.random.default_rng(2)
    base, head = rng.normal(70, 10, 400), rng.normal(68.5, 10, 300)
    expected = stats.ttest_ind(head, base, alternative="less").pvalue
    assert one_sided_p([Cell(0, base, head)], -1) == pytest.approx(expected, rel=0.05)


def test_two_models_get_the_sign_flip_test_and_students_interval():
    rng = np.random.default_rng(3)
    base = rng.uniform(30, 80, 10)
    head = base + rng.normal(5, 8, 10)
    cells = [Cell(card, [base[card]], [head[card]]) for card in range(10)]
    flips = stats.permutation_test((head - base,), np.mean, permutation_type="samples")
    assert 2 * one_sided_p(cells, 1) == pytest.approx(flips.pvalue, abs=0.003)
    expected = stats.ttest_rel(head, base).confidence_interval()
    assert difference_interval(cells, across_cards=True) == pytest.approx(tuple(expected))


def test_runs_that_all_agree_do_not_give_an_interval_of_no_width():
    cells = [Cell(card, [100] * 3, [100] * 3) for card in range(5)]
    low, high = difference_interval(cells, across_cards=False)
    assert low < -10 < 10 < high
    assert difference_interval([Cell(0, [100], [0])], across_cards=False) is None


@pytest.mark.parametrize(("t", "freedom"), [(2, 6), (5, 6), (4, 20), (5, 60)])
def test_students_tail(t, freedom):
    expected = stats.t.sf(t, freedom)
    assert normal_tail(student_as_normal(t, freedom)) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("head_runs", [1, 3, 5, 8])
def test_partial_scores_get_the_p_of_every_shuffle(head_runs):
    scores = [40, 0, 95, 70, 70, 15, 100, 55, 85, 30]
    sums = [sum(draw) for draw in itertools.combinations(scores, head_runs)]
    expected = np.mean(np.array(sums) <= sum(scores[:head_runs]))
    cell = Cell("card", scores[head_runs:], scores[:head_runs])
    assert one_sided_p([cell], -1) == pytest.approx(expected)

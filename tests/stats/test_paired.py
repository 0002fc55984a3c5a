"""The paired tests and their interval, against scipy and against counting every shuffle."""

import itertools

import numpy as np
import pytest
from scipy import stats

from benchdb._stats.multiplicity import Share, shares
from benchdb._stats.paired import Layout, Paired
from benchdb._stats.permutation import normal_tail, student_as_normal


def paired(cells, groups=None):
    """Each cell is a card's values in the base and in the head."""
    rows = [(n, side, v) for n, both in enumerate(cells) for side in (0, 1) for v in both[side]]
    cell, side, values = map(np.array, zip(*rows, strict=True))
    own = np.arange(len(cells))
    group = own if groups is None else np.array(groups)
    layout = Layout(cell=cell, is_head=side == 1, batch=side, card=own, group=group, cluster=own)
    return Paired(layout, values.astype(float))


def every_shuffle(cells):
    """The share of all relabellings with a difference as low or lower."""

    def differences(base, head):
        heads = map(sum, itertools.combinations([*base, *head], len(head)))
        return [own / len(head) - (sum(base) + sum(head) - own) / len(base) for own in heads]

    totals = [sum(each) for each in itertools.product(*itertools.starmap(differences, cells))]
    return np.mean(np.array(totals) <= sum(np.mean(h) - np.mean(b) for b, h in cells) + 1e-9)


@pytest.mark.parametrize("values", [(0, 100), (0, 25, 50, 100), range(60, 80)])
def test_the_permutation_p_counts_every_shuffle(values):
    rng = np.random.default_rng(1)
    for _ in range(15):
        cells = [[rng.choice(values, rng.integers(1, 4)).tolist() for _ in "bh"] for _ in range(3)]
        assert paired(cells).p(-1) == pytest.approx(every_shuffle(cells))
        assert paired(cells).p(+1) == pytest.approx(every_shuffle([both[::-1] for both in cells]))


def test_one_pass_fail_card_is_fishers_test():
    expected = stats.fisher_exact([[1, 2], [290, 10]], alternative="less").pvalue
    assert paired([([100] * 290 + [0] * 10, [100, 0, 0])]).p(-1) == pytest.approx(expected)


def test_many_runs_get_nearly_the_exact_p():
    cells = [([100], [0])] * 1060 + [([0], [100])] * 940
    assert paired(cells).p(-1) == pytest.approx(stats.binom.cdf(940, 2000, 0.5), rel=0.01)
    rng = np.random.default_rng(2)
    base, head = rng.normal(70, 10, 400), rng.normal(68.5, 10, 300)
    expected = stats.ttest_ind(head, base, alternative="less").pvalue
    assert paired([(base, head)]).p(-1) == pytest.approx(expected, rel=0.05)


def test_two_models_get_the_sign_flip_test_and_students_interval():
    rng = np.random.default_rng(3)
    base = rng.uniform(30, 80, 10)
    head = base + rng.normal(5, 8, 10)
    found = paired([([old], [new]) for old, new in zip(base, head, strict=True)])
    flips = stats.permutation_test((head - base,), np.mean, permutation_type="samples")
    assert 2 * found.p(1) == pytest.approx(flips.pvalue, abs=0.003)
    expected = stats.ttest_rel(head, base).confidence_interval()
    assert found.interval(across_cards=True) == pytest.approx(tuple(expected))


def test_runs_that_all_agree_do_not_give_an_interval_of_no_width():
    low, high = paired([([100] * 3, [100] * 3)] * 5).interval(across_cards=False)
    assert low < -10 < 10 < high
    assert paired([([100], [0])]).interval(across_cards=False) is None


def test_a_group_weighs_as_one_card():
    cells = [([100], [0])] * 9 + [([60], [80])]
    assert paired(cells, groups=[0] * 9 + [1]).means == pytest.approx((80, 40))


def test_metrics_share_the_budget_as_far_as_they_are_independent():
    rng = np.random.default_rng(4)
    metrics = [paired(rng.uniform(0, 100, (2000, 2, 1))) for _ in range(5)]
    sidak = (1 - 0.96 ** (1 / 5)) / 0.04
    assert shares(metrics, [False] * 5)[0].whole == pytest.approx(sidak, abs=0.02)
    assert shares(metrics[:1] * 5, [False] * 5)[0].whole == pytest.approx(1, abs=0.06)
    assert shares(metrics[:1], [True])[0].whole == pytest.approx(0.5, abs=0.04)
    constant = paired([([1], [1])] * 2000)
    assert shares([metrics[0], constant], [False] * 2) == [Share(), Share()]


@pytest.mark.parametrize(("t", "freedom"), [(2, 6), (5, 6), (4, 20), (5, 60)])
def test_students_tail(t, freedom):
    expected = stats.t.sf(t, freedom)
    assert normal_tail(student_as_normal(t, freedom)) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("head_runs", [1, 3, 5, 8])
def test_partial_scores_get_the_p_of_every_shuffle(head_runs):
    scores = [40, 0, 95, 70, 70, 15, 100, 55, 85, 30]
    sums = [sum(draw) for draw in itertools.combinations(scores, head_runs)]
    expected = np.mean(np.array(sums) <= sum(scores[:head_runs]))
    assert paired([(scores[head_runs:], scores[:head_runs])]).p(-1) == pytest.approx(expected)

"""The pure ranking: its properties, its verdicts and its measured accuracy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special

from bench.ranking import PATTERNS, accuracy, clear_leads
from benchdb._stats.cells import one_run_each
from benchdb._stats.estimates import fill_gaps
from benchdb._stats.ranking import rank

GAP = np.nan


def ranked(scores):
    scores = np.array(scores, float)
    return rank(one_run_each(scores), *scores.shape).standings


@pytest.mark.parametrize("seed", range(40))
def test_no_other_models_gaps_or_errors_move_two_complete_ones(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(3, 8), rng.integers(1, 25)
    scores = rng.choice([0, 100, *rng.uniform(0, 100, seed % 3)], shape)
    cells = one_run_each(scores)
    fate = np.where(cells.model < 2, 1, rng.random(len(cells.model)) + rng.uniform(-0.5, 0.5))
    erred = fate < 0.5
    cells = replace(cells, runs=1 * ~erred, errors=1 * erred, mean=np.where(erred, GAP, cells.mean))
    found = rank(cells.take(fate > 0.25), *shape).standings
    first, second = scores[:2].mean(axis=1)
    assert (found[0].mean, found[1].mean) == pytest.approx((first, second))
    assert np.sign(found[1].rank - found[0].rank) == np.sign(round(first - second, 6))
    for one in (one for one in found if one.rank):
        assert one.verdict.rank_best <= one.rank <= one.verdict.rank_worst
        assert 0 <= one.interval.low <= one.mean <= one.interval.high <= 100


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("passes", [True, False])
def test_simulated_suites_are_ranked_well(pattern, passes):
    found = accuracy(PATTERNS[pattern], 10, passes=passes)
    assert (found.ranked, found.error <= 6, found.pairs_in_order >= 80) == (100, True, True)
    assert (found.interval_holds >= 90, found.apart_but_wrong <= 2) == (True, True)


def test_equal_models_seldom_get_a_clear_lead():
    assert clear_leads(2, 4, 3, 0, 150) <= 8
    assert clear_leads(2, 4, 10, 15, 20, passes=False) == 100


@pytest.mark.parametrize("shape", [(4, 9), (9, 4)])
def test_estimates_equal_a_general_optimisers(shape):
    """Passes and failures at random scatter fully, so the fit is that of plain logistic loss."""
    rng = np.random.default_rng(3)
    scores = 100.0 * (np.indices(shape).sum(axis=0) % 2)
    scores[0] = 100
    scores[rng.random(shape) < 0.2] = GAP

    def logits(values):
        return values[: shape[0], None] - values[shape[0] :]

    def loss(values):
        each = np.logaddexp(0, logits(values)) - scores / 100 * logits(values)
        return np.nansum(each) + (values**2).sum() / (2 * 4**2)

    expected = 100 * special.expit(logits(optimize.minimize(loss, np.zeros(sum(shape))).x))
    filled = fill_gaps(scores, shape[1]).scores
    assert filled == pytest.approx(np.where(np.isnan(scores), expected, scores), abs=0.01)


def test_close_needs_evidence_that_the_gap_is_small():
    def verdict(cards):
        leader = np.resize([100, 100, 0], cards)
        return ranked([leader, [0, *leader[1:]]])[1].verdict.vs_leader

    assert (verdict(9), verdict(300)) == ("unknown", "close")


@pytest.mark.parametrize(("differing", "word"), [(5, "unknown"), (6, "behind")])
def test_tasks_like_these_need_six_cards_that_differ(differing, word):
    rival = ranked([[100] * 10, [0] * differing + [100] * (10 - differing)])[1]
    assert rival.verdict.vs_leader_in_general == word


def test_a_lead_that_rests_on_estimates_is_not_clear():
    easy, hard = np.linspace(50, 70, 20), np.linspace(30, 50, 20)
    others = [[*easy, *hard], [*easy - 10, *hard - 10]]
    partial = ranked([[*easy + 25, *[GAP] * 20], *others])[0].verdict
    assert (partial.lead, partial.lead_reason) == ("qualified", "it rests on estimated scores")
    assert ranked([[*easy + 25, *hard[1:] + 25, GAP], *others])[0].verdict.lead == "clear"


def test_a_tie_is_no_clear_lead():
    found = ranked([[100, 0, 100], [0, 100, 100]])
    assert [(one.rank, one.verdict.lead) for one in found] == [(1, "unknown")] * 2


def test_rivals_are_corrected_for_their_number():
    def verdict(other_rivals):
        leader, rival, alike = [100] * 10, [0] * 6 + [100] * 4, [0] + [100] * 9
        return ranked([leader, rival, *[alike] * other_rivals])[1].verdict.vs_leader_in_general

    assert (verdict(0), verdict(5)) == ("behind", "unknown")

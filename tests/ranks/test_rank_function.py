"""The pure ranking: its properties, its verdicts and its measured accuracy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special

from bench.ranking import PATTERNS, accuracy, clear_leads
from benchdb._stats.cells import one_run_each
from benchdb._stats.estimates import fill_gaps
from benchdb._stats.ranking import rank
from benchdb._stats.scale import Scale

GAP = np.nan


def ranked(scores):
    scores = np.array(scores, float)
    return rank(one_run_each(scores), *scores.shape).lead


@pytest.mark.parametrize("seed", range(40))
def test_no_other_models_gaps_or_errors_move_two_complete_ones(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(3, 8), rng.integers(1, 25)
    scores = rng.choice([0, 100, *rng.uniform(0, 100, seed % 3)], shape)
    cells = one_run_each(scores)
    fate = np.where(cells.system < 2, 1, rng.random(len(cells.system)) + rng.uniform(-0.5, 0.5))
    erred = fate < 0.5
    lost = {"errors": 1 * erred, "missing": 1 * erred}
    cells = replace(cells, runs=1 * ~erred, mean=np.where(erred, GAP, cells.mean), **lost)
    scale = Scale(minimum=None, maximum=None, sign=-1) if seed % 2 else Scale()
    found = rank(cells.take(fate > 0.25), *shape, scale)
    first, second = scores[:2].mean(axis=1)
    assert found.mean[:2] == pytest.approx([first, second])
    assert np.sign(found.rank[1] - found.rank[0]) == scale.sign * np.sign(round(first - second, 6))
    places = found.rank[found.rank > 0]
    assert ((found.lead.rank_best <= places) & (places <= found.lead.rank_worst)).all()
    assert not ((found.ci_low > found.mean + 1e-9) | (found.ci_high < found.mean - 1e-9)).any()


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("passes", [True, False])
def test_simulated_suites_are_ranked_well(pattern, passes):
    found = accuracy(PATTERNS[pattern], 10, passes=passes)
    assert (found.ranked, found.error <= 6, found.pairs_in_order >= 80) == (100, True, True)
    assert (found.interval_holds >= 90, found.apart_but_wrong <= 2) == (True, True)


def test_equal_models_seldom_get_a_clear_lead():
    assert clear_leads(2, 4, 3, 0, 150) <= 8
    assert clear_leads(2, 4, 10, 15, 20, kind="partial") == 100
    assert clear_leads(2, 1, 2, 0, 100, kind="unbounded") <= 8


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
    filled = fill_gaps(scores, np.full(shape[1], 1 / shape[1])).scores
    assert filled == pytest.approx(np.where(np.isnan(scores), expected, scores), abs=0.01)


def test_close_needs_evidence_that_the_gap_is_small():
    def verdict(cards):
        leader = np.resize([100, 100, 0], cards)
        return ranked([leader, [0, *leader[1:]]]).vs_leader[1]

    assert (verdict(9), verdict(300)) == ("unknown", "close")


@pytest.mark.parametrize(("differing", "word"), [(5, "unknown"), (6, "behind")])
def test_tasks_like_these_need_six_cards_that_differ(differing, word):
    found = ranked([[100] * 10, [0] * differing + [100] * (10 - differing)])
    assert found.vs_leader_in_general[1] == word


def test_a_lead_that_rests_on_estimates_is_not_clear():
    easy, hard = np.linspace(50, 70, 20), np.linspace(30, 50, 20)
    others = [[*easy, *hard], [*easy - 10, *hard - 10]]
    partial = ranked([[*easy + 25, *[GAP] * 20], *others])
    assert (partial.word, partial.rests_on_estimates) == ("qualified", True)
    assert ranked([[*easy + 25, *hard[1:] + 25, GAP], *others]).word == "clear"


def test_a_tie_is_no_clear_lead():
    found = ranked([[100, 0, 100], [0, 100, 100]])
    assert (found.vs_leader, found.word) == (["leader"] * 2, "unknown")


def test_rivals_are_corrected_for_their_number():
    def verdict(other_rivals):
        leader, rival, alike = [100] * 10, [0] * 6 + [100] * 4, [0] + [100] * 9
        return ranked([leader, rival, *[alike] * other_rivals]).vs_leader_in_general[1]

    assert (verdict(0), verdict(5)) == ("behind", "unknown")

"""Where each ranked system stands against the leader, and how far the lead can be trusted."""

from dataclasses import dataclass

import numpy as np

from benchdb._stats.cells import Cells, Indexes, Mask, Numbers, ratio
from benchdb._stats.contests import Contests, trails

_TIE = 1e-9
# Values are seldom missing at random, so with this share missing a mean may flatter.
MANY_MISSING = 0.2


@dataclass(frozen=True, slots=True, kw_only=True)
class Lead:
    """Each array and list of words has an entry for each ranked system."""

    # Of those that share the first rank, the one that ran most cards.
    leader: int
    rank_best: Indexes
    rank_worst: Indexes
    # "leader", "close", "behind" or "unknown": on these cards, and on tasks like them.
    vs_leader: list[str]
    vs_leader_in_general: list[str]
    # The mean minus the leader's, and how far the 95% interval of that reaches.
    gap: Numbers
    reach: Numbers
    # The rivals that are not shown to be behind, and those that are shown to be close.
    is_undecided: Mask
    is_close: Mask
    # What could overturn the lead. The lists number all systems: those whose runs without a value
    # could, and unranked ones that do clearly better on the cards that they share with the leader.
    doubtful: list[int]
    outscoring: list[int]
    rests_on_estimates: bool

    @property
    def word(self) -> str:
        """The column `lead`, as far as the cells show it."""
        if self.is_undecided.any() or self.is_close.any():
            return "unknown" if self.is_undecided.any() else "close"
        is_in_doubt = self.doubtful or self.outscoring or self.rests_on_estimates
        return "qualified" if is_in_doubt else "clear"


@dataclass(frozen=True, slots=True)
class Unscored:
    """What the ranked systems' runs without a value could do to their means, in points."""

    # Their cards number the columns of the grid. A card that waits has -1.
    cells: Cells
    grid: Numbers
    weights: Numbers

    def means(self, extra: Indexes, points: float) -> Numbers:
        """If so many more runs in each cell had those points."""
        if not (is_touched := extra > 0).any():
            return self.grid @ self.weights
        cells, extra = self.cells.take(is_touched), extra[is_touched]
        then = (np.nan_to_num(cells.mean) * cells.runs + points * extra) / (cells.runs + extra)
        waits = cells.card < 0
        weight = np.where(waits, self.weights.max(), self.weights[cells.card])
        move = weight * (then - ~waits * self.grid[cells.system, cells.card])
        moves, added = (
            np.bincount(cells.system, of, len(self.grid)) for of in (move, weight * waits)
        )
        return np.asarray((self.grid @ self.weights + moves) / (1 + added))


def judge_lead(
    contests: Contests,
    unscored: Unscored,
    others: Cells,
    is_leader: Mask,
    is_ranked: Mask,
) -> Lead:
    """`others` are the unranked systems' cells on the same cards."""
    cells, grid, weights, means = unscored.cells, unscored.grid, unscored.weights, contests.means
    is_seen = np.zeros(grid.shape, bool)
    is_seen[cells.system[cells.runs > 0], cells.card[cells.runs > 0]] = True
    leader = int(np.argmax(is_leader * (1 + is_seen.sum(axis=1))))
    found, is_rival = contests.against(leader), np.arange(len(means)) != leader

    loss = means[leader] - unscored.means(cells.missing, 0)[leader]
    gain = unscored.means(cells.missing, 100) - means
    could_fall = is_rival & (loss > _TIE) & (found.gap + loss + found.reach >= 0)
    could_rise = is_rival & (gain > _TIE) & (found.gap + loss + gain >= 0)
    is_shared = is_seen & is_seen[leader]
    gap_where_seen = ((grid - grid[leader]) * is_shared) @ weights
    needs_estimates = is_shared.any(axis=1) & (gap_where_seen > -_TIE)
    is_safe = ~could_fall & ~could_rise & ~needs_estimates
    is_beaten = found.is_behind & is_safe
    ahead, behind = contests.rank_ranges()
    behind[leader] = is_beaten.sum()
    # A system's own tests are corrected apart from the leader's, and must not contradict those.
    ahead = np.where(is_beaten, np.maximum(ahead, 1), np.where(ahead > 1, ahead, 0))

    missing, runs = (np.bincount(cells.system, of) for of in (cells.missing, cells.runs))
    lacks_many, ranked = ratio(missing, missing + runs) >= MANY_MISSING, np.flatnonzero(is_ranked)
    is_doubtful = could_rise & (found.is_behind | lacks_many)
    of_leader = np.where(is_seen[leader], grid[leader], np.nan)
    doubtful = [
        *([ranked[leader]] if lacks_many[leader] or (could_fall & found.is_behind).any() else []),
        *ranked[is_doubtful][np.argsort(-means[is_doubtful], kind="stable")],
        *_could_pass(others, of_leader, len(is_ranked)),
    ]
    has_gaps = (~is_seen).sum(axis=1) > 0
    without_gaps = (grid[leader] * is_seen[leader]) @ weights
    rests_on_estimates = (is_rival & needs_estimates & (has_gaps | has_gaps[leader])).any() or (
        has_gaps[leader] and without_gaps <= means[is_rival].max()
    )
    return Lead(
        leader=leader,
        rank_best=1 + ahead,
        rank_worst=len(means) - behind,
        vs_leader=_words(is_leader, found.is_close, is_beaten),
        vs_leader_in_general=_words(
            is_leader, found.is_close_in_general, found.is_behind_in_general & is_safe
        ),
        gap=found.gap,
        reach=np.where(is_rival, found.compared_reach, np.nan),
        is_undecided=is_rival & ~found.is_behind & ~found.is_close,
        is_close=is_rival & found.is_close,
        doubtful=list(map(int, doubtful)),
        outscoring=_outscoring(others, of_leader).tolist() if len(others.runs) else [],
        rests_on_estimates=bool(rests_on_estimates),
    )


def _could_pass(others: Cells, of_leader: Numbers, systems: int) -> Indexes:
    """Unranked systems whose unscored runs could earn them a rank, and the first."""
    if not others.missing.any():
        return np.zeros(0, np.int64)
    cells = others.take(~np.isnan(of_leader[others.card]))
    best = 100 - (100 - np.nan_to_num(cells.mean)) * cells.runs / (cells.runs + cells.missing)
    cards, edge, unscored = (
        np.bincount(cells.system, of, systems)
        for of in (None, best - of_leader[cells.card], cells.runs == 0)
    )
    return np.flatnonzero((4 * cards >= len(of_leader)) & (edge > 0) & (unscored > 0))


def _outscoring(others: Cells, of_leader: Numbers) -> Indexes:
    systems, row = np.unique(others.system, return_inverse=True)
    scores = np.full((len(systems), len(of_leader)), np.nan)
    scores[row, others.card] = others.mean
    return np.asarray(systems[trails(scores - of_leader)])


def _words(is_leader: Mask, is_close: Mask, is_behind: Mask) -> list[str]:
    return [
        "leader" if leads else "close" if close else "behind" if behind else "unknown"
        for leads, close, behind in zip(is_leader, is_close, is_behind, strict=True)
    ]

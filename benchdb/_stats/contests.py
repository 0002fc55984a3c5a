"""How sure the order of the ranked systems is.

There are two questions. "Is A better on these cards?" can rest on repeats. "Is A better on tasks
like them?" counts each card, or each cluster of cards, once.
"""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import Cells, Indexes, Mask, Numbers, ratio, sums
from benchdb._stats.estimates import Estimates
from benchdb._stats.intervals import NORMAL_QUANTILE as SIGNIFICANT
from benchdb._stats.intervals import noise_of_samples, student_quantile, with_stray_run

# Under this many, not even the same sign on all of them has a two-sided chance below 5%.
UNITS_NEEDED = 6
# Two-sided. Either of two tests can part two systems, and at 5% each they would do so in 6%.
_LIMIT = 0.04
# Without a rank, it takes this many standard errors, on so many shared cards, to part two systems.
_DEFICIT, _CARDS_TO_TRAIL = 2.6, 10
# A single run is taken to vary as much as a score can, unless the scatter of many shows less.
_LARGEST_VARIANCE = 50.0**2
# A few runs often agree by chance. Every variance allows for one more that is off by this much.
_STRAY_PASS, _STRAY_SCORE = 100.0, 20.0
_TINY = 1e-9
_ROWS_AT_ONCE = 64


class Against(NamedTuple):
    """Every system against one. Each field has an entry for each system."""

    # The system's mean minus the one's, and how far the 95% interval of that reaches: on these
    # cards, and as a comparison of the two gives it, on tasks like them.
    gap: Numbers
    reach: Numbers
    compared_reach: Numbers
    is_behind: Mask
    is_behind_in_general: Mask
    is_close: Mask
    is_close_in_general: Mask


class Contests:
    """The cells are the scored ones, in points. Their systems and cards number the grid.

    A gap is close if its whole interval lies within `close` points.
    """

    def __init__(
        self,
        cells: Cells,
        estimates: Estimates,
        unit: Indexes,
        weights: Numbers,
        close: float,
        *,
        has_scale: bool,
    ) -> None:
        systems = len(estimates.scores)
        self._estimates, self._close = estimates, close
        self._weights, self._has_scale = weights, has_scale
        self._estimate_variance = estimates.variance()
        self.means: Numbers = estimates.scores @ weights
        self._unit_shares = np.bincount(unit, weights)
        self._freedom = max(
            min(len(self._unit_shares), round(1 / float(weights @ weights), 1)) - 1, 1
        )
        # Each unit's part in each system's mean.
        self._parts = np.array([np.bincount(unit, row) for row in estimates.scores * weights])
        self._squared_parts = (self._parts**2).sum(axis=1)

        def totals(values: Numbers | Indexes | Mask) -> Numbers:
            return sums(cells.system, values, systems)

        has_repeats = (cells.runs > 1) & (cells.trials <= cells.runs)
        squares = cells.variance * (cells.runs - 1) / cells.runs
        is_partial = np.abs(squares - cells.mean * (100 - cells.mean)) > 1e-4
        has_partial_scores = totals(is_partial) > 0
        self._is_pass_or_fail = has_scale & ~has_partial_scores
        self._has_samples = (totals(cells.trials <= cells.runs) == 0) & (
            len(self._unit_shares) == len(unit)
        )
        self._runs = np.ones(estimates.scores.shape)
        self._runs[cells.system, cells.card] = cells.runs
        step = np.where(has_partial_scores, _STRAY_SCORE, _STRAY_PASS)
        of_one_run = np.full(len(cells.runs), _LARGEST_VARIANCE)
        if estimates.scatter is not None:
            is_bounded = has_partial_scores[cells.system]
            of_one_run[is_bounded] = estimates.scatter[cells.system, cells.card][is_bounded]
        noise = _noise_of_means(cells, of_one_run) * weights[cells.card] ** 2
        cards_run = np.maximum(np.bincount(cells.system, minlength=systems), 1)
        self._stray = step**2 * totals((weights[cells.card] / cells.runs) ** 2) / cards_run
        self._plain_noise = totals(noise)
        # Nothing shows that single runs within a cluster vary apart, so they vary as one.
        is_single = cells.trials <= 1
        place = cells.system * len(self._unit_shares) + unit[cells.card]
        together = np.bincount(place, np.sqrt(noise) * is_single, self._parts.size)
        self._noise = (together.reshape(self._parts.shape) ** 2).sum(axis=1)
        self._noise += totals(noise * ~is_single) + self._stray * totals(has_repeats) / cards_run
        # For Welch and Satterthwaite's degrees of freedom.
        self._noise_doubt = totals(has_repeats * noise**2 / np.maximum(cells.runs - 1, 1))
        if not has_scale:
            # The stray run's size then comes from the same few runs, and is as uncertain.
            repeats = totals(cells.runs - 1)
            of_all = (repeats > 0) * self._noise**2 / np.maximum(repeats, 1)
            self._noise_doubt = np.maximum(self._noise_doubt, of_all * (totals(~has_repeats) == 0))

    def rank_ranges(self) -> tuple[Indexes, Indexes]:
        """For each system, how many are shown to be ahead of it, and how many behind."""
        ahead, behind = [], []
        for start in range(0, len(self.means), _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(self.means)))
            gap = self.means - self.means[rows, None]
            is_apart = _holm(np.maximum(*self._separations(rows)))
            ahead.append((is_apart & (gap > 0)).sum(axis=1))
            behind.append((is_apart & (gap < 0)).sum(axis=1))
        return np.concatenate(ahead), np.concatenate(behind)

    def against(self, one: int) -> Against:
        row = np.array([one])
        gap = self.means - self.means[one]
        by_runs, by_cards = self._separations(row)
        estimated = self._variance_of_estimates(row)
        variance, freedom = self._variance_of_runs(row, estimated)
        reach = _student(freedom[0]) * np.sqrt(variance[0])
        reach_in_general = np.full(len(gap), np.inf)
        units = len(self._unit_shares)
        residuals = self._parts - self._parts[one] - gap[:, None] * self._unit_shares
        between = (residuals**2).sum(axis=1) * ratio(units, units - 1)
        compared_reach = self._as_compared(one, between, estimated[0])
        if units >= UNITS_NEEDED:
            between += np.maximum(self._stray, self._stray[one]) + estimated[0]
            reach_in_general = student_quantile(self._freedom) * np.sqrt(between)
        reach = np.minimum(reach, reach_in_general)
        return Against(
            gap=gap,
            reach=reach,
            compared_reach=compared_reach,
            is_behind=_holm(np.maximum(by_runs, by_cards))[0] & (gap < 0),
            is_behind_in_general=_holm(by_cards)[0] & (gap < 0),
            is_close=np.abs(gap) + reach <= self._close,
            is_close_in_general=np.abs(gap) + reach_in_general <= self._close,
        )

    def _as_compared(self, one: int, between: Numbers, estimated: Numbers) -> Numbers:
        """The reach of `Paired.interval` across cards, for all systems at once."""
        pull = ((self._weights / np.minimum(self._runs, self._runs[one])) ** 2).mean(axis=1)
        is_pass_or_fail = self._is_pass_or_fail & self._is_pass_or_fail[one]
        variance = with_stray_run(between, pull, is_pass_or_fail, self._has_scale) + estimated
        by_cards = student_quantile(max(len(self._unit_shares) - 1, 1)) * np.sqrt(variance)
        by_samples = SIGNIFICANT * np.sqrt(self._plain_noise + self._plain_noise[one] + estimated)
        return np.where(self._has_samples & self._has_samples[one], by_samples, by_cards)

    def _separations(self, rows: Indexes) -> tuple[Numbers, Numbers]:
        """Each row's gap to every system as a normal deviate: by the runs, and by the cards."""
        gap = np.abs(self.means - self.means[rows, None])
        estimated = self._variance_of_estimates(rows)
        variance, freedom = self._variance_of_runs(rows, estimated)
        by_runs = _normal(gap / np.sqrt(variance), freedom)

        # The sum of squared differences is the variance of their sum under flips of sign.
        flips = self._squared_parts + self._squared_parts[rows, None]
        flips -= 2 * self._parts[rows] @ self._parts.T
        by_cards = gap / np.sqrt(np.maximum(flips, 0) + estimated + _TINY)
        # Its square is at most the number of units that differ, so only these need a count.
        row, other = np.nonzero((by_cards > SIGNIFICANT) & (by_cards**2 < UNITS_NEEDED))
        differing = (np.abs(self._parts[rows[row]] - self._parts[other]) > _TINY).sum(axis=1)
        too_few = differing < UNITS_NEEDED
        by_cards[row[too_few], other[too_few]] = 0
        return by_runs, by_cards

    def _variance_of_estimates(self, rows: Indexes) -> Numbers:
        shared, each = self._estimates.shared_error, self._estimate_variance
        return np.asarray(np.maximum(each + each[rows, None] - 2 * shared[rows] @ shared.T, 0))

    def _variance_of_runs(self, rows: Indexes, estimated: Numbers) -> tuple[Numbers, Numbers]:
        variance = self._noise + self._noise[rows, None] + estimated + _TINY
        doubt = self._noise_doubt + self._noise_doubt[rows, None]
        return variance, variance**2 / np.maximum(doubt, variance**2 / 1e6)


def trails(deficits: Numbers, *, errors: float = _DEFICIT, cards: int = _CARDS_TO_TRAIL) -> Mask:
    """Which rows are so many standard errors above 0, on so many columns that are not NaN."""
    shared = (~np.isnan(deficits)).sum(axis=1)
    # The sum of squares is the variance of the sum under flips of sign.
    total, squares = np.nansum(deficits, axis=1), np.nansum(deficits**2, axis=1)
    return np.asarray((shared >= cards) & (total > errors * np.sqrt(squares)))


def _noise_of_means(cells: Cells, of_one_run: Numbers) -> Numbers:
    """The variance with which each scored cell's mean would come out if it were run again."""
    of_repeats = np.where(cells.runs > 1, cells.variance / cells.runs, of_one_run)
    return np.where(
        cells.trials > cells.runs, noise_of_samples(cells.mean, cells.trials), of_repeats
    )


def _holm(deviates: Numbers) -> Mask:
    """Holm's two-sided tests within each row. One entry is a system against itself."""
    rivals = deviates.shape[1] - 1
    ordered = -np.sort(-deviates, axis=1)[:, :rivals]
    passes = np.logical_and.accumulate(ordered > _holm_limits(rivals), axis=1)
    return np.asarray(deviates >= np.where(passes, ordered, np.inf).min(axis=1, keepdims=True))


@lru_cache(maxsize=16)
def _holm_limits(rivals: int) -> Numbers:
    return np.array([NormalDist().inv_cdf(1 - _LIMIT / 2 / left) for left in range(rivals, 0, -1)])


def _normal(student: Numbers, freedom: Numbers) -> Numbers:
    """The normal deviate that is as rare as Student's, by Wallace's approximation (1959)."""
    shrink = (8 * freedom + 1) / (8 * freedom + 3)
    return np.asarray(shrink * np.sqrt(freedom * np.log1p(student**2 / freedom)))


def _student(freedom: Numbers) -> Numbers:
    """The inverse of that, for a 95% interval, so that test and interval agree."""
    deviate = SIGNIFICANT * (8 * freedom + 3) / (8 * freedom + 1)
    return np.asarray(np.sqrt(freedom * np.expm1(deviate**2 / freedom)))

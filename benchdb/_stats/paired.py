"""The difference between two sides that ran the same cards, with its interval and p-value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchdb._stats.intervals import (
    NORMAL_QUANTILE,
    Interval,
    noise_of_samples,
    student_quantile,
    trials_of_runs,
    with_stray_run,
)
from benchdb._stats.permutation import (
    Codes,
    Flags,
    Floats,
    log_arrangements,
    lower_tail,
    normal_tail,
)
from benchdb._stats.scan import numbered

# Means that differ by less than this differ by rounding.
TIE = 1e-9


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    """Where runs stand. A cell holds those that differ in nothing but their side."""

    # For each run, in order of cell. Batches are numbered in order of time.
    cell: Codes
    is_head: Flags
    batch: Codes
    # For each cell. The cards of a group weigh as one, and those of a cluster are not independent.
    card: Codes
    group: Codes
    cluster: Codes


class Paired:
    """One metric on the chosen rows of a layout, in the cells that have it on both sides.

    Values are in points: higher is better, and the metric's range, if it has one, is 0 to 100.
    With `trials`, one for each row, runs that are all means of samples are tested by those.
    """

    def __init__(
        self,
        layout: Layout,
        points: Floats,
        rows: Codes | None = None,
        *,
        is_bounded: bool = True,
        trials: Floats | None = None,
    ) -> None:
        self.layout, self.points, self.is_bounded, self.trials = layout, points, is_bounded, trials
        rows = np.flatnonzero(~np.isnan(points)) if rows is None else rows[~np.isnan(points[rows])]
        cell, is_head = numbered(layout.cell[rows]), layout.is_head[rows]
        heads = np.bincount(cell, is_head)
        self.rows: Codes = rows[((heads > 0) & (heads < np.bincount(cell)))[cell]]
        self.cell = cell if len(self.rows) == len(rows) else numbered(layout.cell[self.rows])
        self.value, self.is_head = points[self.rows], layout.is_head[self.rows]
        # For each cell: its first row, and its number in the layout.
        self.firsts: Codes = self.rows[np.flatnonzero(np.diff(self.cell, prepend=-1))]
        self.keys: Codes = layout.cell[self.firsts]
        # These have a row for each cell, with the base's figure and the head's.
        self.sizes: Codes = self.totals(None).astype(np.int64)
        self.cell_means: Floats = self.totals(self.value) / self.sizes
        self.deltas: Floats = self.cell_means[:, 1] - self.cell_means[:, 0]

    @classmethod
    def of_means(cls, means: Floats, weights: Floats, *, is_bounded: bool) -> "Paired":
        """One value a side in each cell. Shuffling these flips the signs of the differences."""
        own, is_head = np.arange(len(means)), np.tile([False, True], len(means))
        layout = Layout(
            cell=own.repeat(2), is_head=is_head, batch=1 * is_head, card=own, group=own, cluster=own
        )
        found = cls(layout, means.ravel(), is_bounded=is_bounded)
        found.weights = weights / weights.sum()
        return found

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Codes) -> "Paired":
        return Paired(
            self.layout, self.points, rows, is_bounded=self.is_bounded, trials=self.trials
        )

    def of_cells(self, is_chosen: Flags) -> "Paired":
        return self.take(self.rows[is_chosen[self.cell]])

    def totals(self, amounts: Floats | None) -> Floats:
        sums = np.bincount(2 * self.cell + self.is_head, amounts, 2 * len(self))
        return np.asarray(sums, float).reshape(-1, 2)

    @cached_property
    def card(self) -> Codes:
        return self.layout.card[self.keys]

    @cached_property
    def cards(self) -> int:
        return int(np.count_nonzero(np.diff(self.card, prepend=-1)))

    @cached_property
    def weights(self) -> Floats:
        return cell_weights(self.layout, self.keys)

    @cached_property
    def means(self) -> tuple[float, float]:
        base, head = (self.weights @ self.cell_means).tolist()
        return base, head

    @property
    def delta(self) -> float:
        """Head minus base."""
        return round(self.means[1] - self.means[0], 9) + 0.0

    @property
    def is_pass_or_fail(self) -> bool:
        return self.is_bounded and bool(((self.value == 0) | (self.value == 100)).all())

    @cached_property
    def squares(self) -> Floats:
        """Each side's sum of squared distances from its mean."""
        return self.totals((self.value - self.cell_means[self.cell, 1 * self.is_head]) ** 2)

    @cached_property
    def shuffle_variance(self) -> Floats:
        """Of each cell's difference, over all shuffles of its runs."""
        squares = self.squares.sum(axis=1) * (1 / self.sizes).sum(axis=1) + self.deltas**2
        return np.asarray(squares / (self.sizes.sum(axis=1) - 1))

    def cell_trials(self, trials: Floats) -> Floats:
        """How many passes and failures each side of each cell is worth, given that of each row."""
        variances = self.squares / np.maximum(self.sizes - 1, 1)
        inverse = self.totals(1 / trials[self.rows])
        return trials_of_runs(self.cell_means, self.sizes, variances, inverse)

    @cached_property
    def error_of_samples(self) -> float | None:
        """The difference's standard error, if its samples and not its cards stand for others."""
        if self.trials is None or len(set(self.layout.cluster[self.keys])) < self.cards:
            return None
        trials = self.cell_trials(self.trials)
        noise = self.weights**2 @ noise_of_samples(self.cell_means, trials)
        return math.sqrt(noise.sum()) if (trials > self.sizes).all() else None

    @cached_property
    def units(self) -> "Paired":
        """A cell for each cluster, or card in none, which weighs as much as its cells did."""
        if self.error_of_samples:
            return self
        unit = np.unique(self.layout.cluster[self.keys], return_inverse=True)[1]
        weights = np.bincount(unit, self.weights)
        means = [np.bincount(unit, self.weights * side) / weights for side in self.cell_means.T]
        return Paired.of_means(
            np.transpose(means), np.asarray(weights, float), is_bounded=self.is_bounded
        )

    def p(self, direction: int) -> float:
        """The chance of a fall (direction -1) or a rise (+1) this large, if nothing had changed."""
        if self.error_of_samples:
            return normal_tail(direction * self.delta / self.error_of_samples)
        # How far the overall difference moves for each point that passes from base to head.
        leverage = self.weights * (1 / self.sizes).sum(axis=1)
        values = -direction * self.value * (leverage / leverage.max())[self.cell]
        return lower_tail(self.cell, values, self.is_head)

    @cached_property
    def log_shuffles(self) -> Floats:
        return log_arrangements(self.sizes)

    @property
    def best_case_p(self) -> float:
        """The lowest one-sided p that any outcome of this many runs could give."""
        return 0 if self.error_of_samples else math.exp(-self.log_shuffles.sum())

    def interval(self, *, across_cards: bool, batch_variance: float = 0) -> Interval | None:
        """Student's 95% interval for the difference; None where nothing shows how much runs vary.

        With across_cards it allows for the choice of cards, and otherwise only for the runs.
        """
        if self.error_of_samples:
            return self._around(NORMAL_QUANTILE * self.error_of_samples)
        fewer = self.sizes.min(axis=1)
        if not across_cards and fewer.min() > 1:
            variance, freedom = self._variance_of_repeats()
        else:
            parts = self.units if across_cards else self
            if (freedom := len(parts) - 1) < 1:
                return None
            distances = (parts.deltas - self.delta) * parts.weights
            variance = float(distances @ distances) * len(parts) / freedom
        pull = np.mean((self.weights / fewer) ** 2)
        variance = float(with_stray_run(variance, pull, self.is_pass_or_fail, self.is_bounded))
        return self._around(student_quantile(freedom) * math.sqrt(variance + batch_variance))

    def _around(self, reach: float) -> Interval:
        most = 100.0 if self.is_bounded else math.inf
        return Interval(max(self.delta - reach, -most), min(self.delta + reach, most))

    def _variance_of_repeats(self) -> tuple[float, int]:
        """The difference's variance, and its degrees of freedom by Welch and Satterthwaite."""
        freedom = self.sizes - 1
        parts = self.weights[:, None] ** 2 * self.squares / freedom / self.sizes
        if (total := float(parts.sum())) < TIE:
            return 0.0, int(freedom.sum())
        return total, max(round(total**2 / float((parts**2 / freedom).sum())), 1)


def cell_weights(layout: Layout, cells: Codes) -> Floats:
    """Each cell's part in a mean. Groups weigh the same, as do their cards, as do their cells."""
    card = numbered(layout.card[cells])
    firsts = np.flatnonzero(np.diff(card, prepend=-1))
    _, group, cards = np.unique(
        layout.group[cells[firsts]], return_inverse=True, return_counts=True
    )
    return np.asarray((1 / (len(cards) * cards[group] * np.bincount(card)))[card])


def members(codes: Codes) -> Iterator[Codes]:
    """The positions of each code, in order of code."""
    order = np.argsort(codes, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else ()

"""Results as arrays: one entry for each system on each card version that it ran."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]
Indexes = NDArray[np.int64]
Mask = NDArray[np.bool_]
NO_VERSION = -1


@dataclass(frozen=True, slots=True, kw_only=True)
class Cells:
    """Systems, cards, clusters, groups and versions are numbered from 0."""

    system: Indexes
    card: Indexes
    # A card in no cluster, or in no group, has a number to itself.
    cluster: Indexes
    group: Indexes
    # No two cards share a number, and of one card's versions the newer has the higher one.
    version: Indexes
    # Those with a value.
    runs: Indexes
    # Those without one, and how many of them are errors.
    missing: Indexes
    errors: Indexes
    # NaN where no run has a value.
    mean: Numbers
    # Between the runs; 0 for a single one.
    variance: Numbers
    # More than `runs` where those are themselves means. See intervals.trials_of_runs.
    # 0 where nothing says how precise the one run is.
    trials: Numbers

    def take(self, which: Mask | Indexes) -> "Cells":
        if which.dtype == bool and which.all():
            return self
        return Cells(**{name: getattr(self, name)[which] for name in self.__slots__})

    def parts(self, of_card: Indexes) -> tuple[Indexes, Indexes]:
        """Splits each system's cells by cluster or group: each part's system, each cell's part."""
        if np.array_equal(of_card, self.card):
            return self.system, np.arange(len(of_card))
        size = of_card.max() + 1
        keys, part = np.unique(self.system * size + of_card, return_inverse=True)
        return keys // size, part

    def weights(self, systems: int) -> Numbers:
        """Of one cell for each card, its share in its system's mean. A group weighs as one card."""
        owner, group = self.parts(self.group)
        groups = np.bincount(owner, minlength=systems)
        return np.asarray(1 / (np.bincount(group)[group] * groups[self.system]))


def one_run_each(scores: Numbers) -> Cells:
    """From a row for each system and a column for each card, with NaN for what was not run."""
    system, card = np.nonzero(~np.isnan(scores))
    none = 0 * card
    return Cells(
        system=system,
        card=card,
        cluster=card,
        group=card,
        version=card,
        runs=none + 1,
        missing=none,
        errors=none,
        mean=scores[system, card],
        variance=np.zeros(len(card)),
        trials=np.ones(len(card)),
    )


def newest_versions(cells: Cells, cards: int, systems_needed: int) -> Indexes:
    """For each card, its newest version that so many systems have scored."""
    scored = cells.runs > 0
    card, version = cells.card[scored], cells.version[scored]
    has_enough = np.bincount(version)[version] >= systems_needed
    newest = np.full(cards, NO_VERSION)
    np.maximum.at(newest, card[has_enough], version[has_enough])
    return newest


def own_newest(cells: Cells) -> Mask:
    """One cell for each system and card: the newest with a score, else the newest."""
    pair = cells.system * (cells.card.max(initial=0) + 1) + cells.card
    if (pair[1:] > pair[:-1]).all():
        return np.ones(len(pair), bool)
    order = np.lexsort((cells.version, cells.runs > 0, pair))
    is_last = np.diff(pair[order], append=-1) != 0
    chosen = np.zeros(len(order), bool)
    chosen[order[is_last]] = True
    return chosen


def by_group(group: Indexes, groups: int) -> list[Indexes]:
    """The positions of each group's entries."""
    order = np.argsort(group, kind="stable")
    return np.split(order, np.cumsum(np.bincount(group, minlength=groups))[:-1])[:groups]


def renumbered(codes: Indexes) -> Indexes:
    """From 0 and without gaps, in the same order."""
    return np.asarray(np.cumsum(np.bincount(codes) > 0)[codes] - 1)


def sums(group: Indexes, values: ArrayLike, groups: int = 0) -> Numbers:
    return np.asarray(np.bincount(group, np.asarray(values, float), groups), float)


def ratio(above: ArrayLike, below: ArrayLike) -> Numbers:
    """NaN where there is nothing to divide by."""
    return np.asarray(np.divide(above, np.where(np.greater(below, 0), below, np.nan)))


def rounded(values: Numbers, digits: int = 11) -> Numbers:
    """To so many significant digits, which hides the noise of adding up in another order."""
    magnitude = np.floor(np.log10(np.fmax(np.abs(values), 1e-12)))
    scale = 10.0 ** np.minimum(np.maximum(digits - 1 - magnitude, 0), 12)
    return np.asarray(np.rint(values * scale) / scale + 0.0)


def places(merit: Numbers, group: Indexes) -> Indexes:
    """Ranks within each group, from 1 for the highest merit. Equal merits share a rank."""
    level = rounded(merit, 8)
    order = np.lexsort((-level, group))
    position = np.arange(len(order))
    starts_group = np.diff(group[order], prepend=-1) != 0
    starts_level = starts_group | (np.diff(level[order], prepend=0) != 0)
    of_group, of_level = (np.maximum.accumulate(position * s) for s in (starts_group, starts_level))
    ranks = np.zeros(len(order), np.int64)
    ranks[order] = 1 + of_level - of_group
    return ranks

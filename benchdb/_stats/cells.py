"""Results as arrays: one entry for each model on each card version that it ran."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Indexes = NDArray[np.int64]
Mask = NDArray[np.bool_]
NO_VERSION = -1


@dataclass(frozen=True, slots=True, kw_only=True)
class Cells:
    """Models, cards, clusters and versions are numbered from 0."""

    model: Indexes
    card: Indexes
    # A card in no cluster has a number to itself.
    cluster: Indexes
    # No two cards share a number, and of one card's versions the newer has the higher one.
    version: Indexes
    runs: Indexes
    errors: Indexes
    # Of the scored runs; NaN where there is none.
    mean: Numbers
    # Between those runs; 0 for a single one.
    variance: Numbers
    # More than `runs` where those are themselves means. See intervals.trials_of_runs.
    trials: Numbers

    def take(self, which: Mask | Indexes) -> "Cells":
        return Cells(**{field.name: getattr(self, field.name)[which] for field in fields(self)})


def of_runs(model: Indexes, card: Indexes, score: Numbers) -> Cells:
    """From an entry for each scored run, where each card has one version."""
    place = model * (card.max(initial=0) + 1) + card
    _, first, cell, runs = np.unique(
        place, return_index=True, return_inverse=True, return_counts=True
    )
    mean = np.bincount(cell, score) / runs
    return Cells(
        model=model[first],
        card=card[first],
        cluster=card[first],
        version=card[first],
        runs=runs,
        errors=0 * runs,
        mean=mean,
        variance=np.bincount(cell, (score - mean[cell]) ** 2) / np.maximum(runs - 1, 1),
        trials=runs.astype(np.float64),
    )


def one_run_each(scores: Numbers) -> Cells:
    """From a row for each model and a column for each card, with NaN for what was not run."""
    model, card = np.nonzero(~np.isnan(scores))
    return of_runs(model, card, scores[model, card])


def newest_versions(cells: Cells, cards: int, models_needed: int) -> Indexes:
    """For each card, its newest version that so many models have scored."""
    scored = cells.runs > 0
    card, version = cells.card[scored], cells.version[scored]
    has_enough = np.bincount(version)[version] >= models_needed
    newest = np.full(cards, NO_VERSION)
    np.maximum.at(newest, card[has_enough], version[has_enough])
    return newest


def own_newest(cells: Cells) -> Mask:
    """One cell for each model and card: the newest with a score, else the newest."""
    pair = cells.model * (cells.card.max(initial=0) + 1) + cells.card
    claim = (2 * pair + (cells.runs > 0)) * (cells.version.max(initial=0) + 1) + cells.version
    order = np.argsort(claim, kind="stable")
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

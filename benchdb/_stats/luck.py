"""Luck that all runs of a batch share, such as a provider's slow day, learnt from the base.

A batch's mean strays by the noise of its runs, which is known well, and by its luck, of which a few
batches tell little. So the standard deviation of luck keeps a distribution: a half-normal prior
(Gelman, 2006) times the likelihood of the base's batch means. Tests average over it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from benchdb._stats.paired import TIE, Cell, PairedCells, delta
from benchdb._stats.permutation import Floats, normal_tail

FEWEST_BATCHES = 5
# In points. Before any evidence, luck is thought to be under 4.4 as often as over, and seldom 13.
_PRIOR_SCALE = 6.5
_DEVIATIONS = np.geomspace(0.01, 50, 120)


@dataclass(frozen=True, slots=True)
class Luck:
    batches: int
    # The chance of each standard deviation in _DEVIATIONS.
    chances: Floats

    @property
    def deviation(self) -> float:
        return math.sqrt(self.chances @ _DEVIATIONS**2)

    def variance(self, cells: Sequence[Cell]) -> float:
        """What luck adds to the variance of the difference between the sides."""
        return self.deviation**2 * _exposure(cells)

    def allowed_for(self, cells: Sequence[Cell], p: float) -> float:
        """From the one-sided p of a test that takes runs to be independent, one that does not."""
        change = abs(delta(cells))
        if change < TIE:
            return p
        z = change / np.sqrt(_noise(cells) + _DEVIATIONS**2 * _exposure(cells))
        return max(float(self.chances @ list(map(normal_tail, z.tolist()))), p)


def learnt_luck(cells: Sequence[Cell], fewest_batches: int) -> Luck | None:
    """None where no card of the base was run in enough batches."""
    # For each batch, a row for each cell: how far it strayed, that distance's variance by noise
    # alone, and the share of a degree of freedom that is left once the cell's mean is known.
    strays = defaultdict(list)
    for cell in cells:
        if not cell.batches[0] or len(set(cell.batches[0])) < fewest_batches:
            continue
        by_batch = defaultdict(list)
        for batch, score in zip(cell.batches[0], cell.base, strict=True):
            by_batch[batch].append(score)
        centre = fmean(map(fmean, by_batch.values()))
        noise = cell.squares[0] / max(len(cell.base) - 1, 1)
        for batch, scores in by_batch.items():
            freedom = 1 - 1 / len(by_batch)
            strays[batch].append((fmean(scores) - centre, noise / len(scores), freedom))
    if not strays:
        return None

    # The grid is geometric, so each step stands for a stretch as wide as it is large.
    logs = np.log(_DEVIATIONS) - (_DEVIATIONS / _PRIOR_SCALE) ** 2 / 2
    for rows in strays.values():
        distance, noise, freedom = np.mean(rows, axis=0)
        variances = _DEVIATIONS**2 + noise / len(rows)
        logs -= (freedom * np.log(variances) + distance**2 / variances) / 2
    chances = np.exp(logs - logs.max())
    return Luck(len(strays), chances / chances.sum())


def _noise(cells: Sequence[Cell]) -> float:
    """The variance of the difference between the sides, over all shuffles of the runs."""
    total = 0.0
    for cell, weight in zip(cells, PairedCells.of(cells).weights, strict=True):
        sizes = 1 / len(cell.base) + 1 / len(cell.head)
        squares = sum(cell.squares) * sizes + cell.delta**2
        total += weight**2 * squares / (len(cell.base) + len(cell.head) - 1)
    return total


def _exposure(cells: Sequence[Cell]) -> float:
    """1 for a side of one batch, and a fifth for one of five equal batches; both sides added."""
    shares: dict[tuple[int, Hashable], float] = defaultdict(float)
    for cell, weight in zip(cells, PairedCells.of(cells).weights, strict=True):
        for side, batches in enumerate(cell.batches):
            for batch, runs in Counter(batches).items():
                shares[side, batch] += weight * runs / len(batches)
    return sum(share**2 for share in shares.values())

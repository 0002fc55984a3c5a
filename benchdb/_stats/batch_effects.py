"""What all runs of a batch share, such as a provider's bad day, learnt from earlier batches.

The mean moves from one batch to the next by the noise of its runs, which is known well, and by the
batch effect, of which a few batches tell little. So the effect's standard deviation keeps a
distribution: a half-normal prior (Gelman, 2006) times the likelihood of those steps. Tests average
over it.
"""

import math
from dataclasses import dataclass

import numpy as np

from benchdb._stats.paired import TIE, Paired
from benchdb._stats.permutation import Codes, Floats, normal_tail
from benchdb._stats.scan import numbered

FEWEST_BATCHES = 3
# In points. Before any evidence, the effect is thought to be under 3.4 as often as over.
_PRIOR_SCALE = 5.0
_DEVIATIONS = np.geomspace(0.01, 50, 120)
# Some steps are real changes or outages, which must not widen the effect until it excuses any fall.
_SHARE_OF_CHANGES, _SIZE_OF_CHANGES = 0.1, 30.0
# Neighbouring steps share a batch, so each is worth less than one observation (von Neumann, 1941).
_WORTH_OF_A_STEP = 0.75


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """An entry for each run of the base, and of earlier batches in the same cells."""

    cell: Codes
    # Numbered in order of time.
    batch: Codes
    # Equal for runs with the same versions. A step between versions may be a real change.
    stack: Codes
    points: Floats


@dataclass(frozen=True, slots=True)
class BatchEffect:
    batches: int
    # The chance of each standard deviation in _DEVIATIONS.
    chances: Floats

    @property
    def deviation(self) -> float:
        return math.sqrt(self.chances @ _DEVIATIONS**2)

    def variance(self, paired: Paired) -> float:
        """What it adds to the variance of the difference between the sides."""
        return self.deviation**2 * _exposure(paired)

    def allowed_for(self, paired: Paired, p: float) -> float:
        """From the one-sided p of a test that takes runs to be independent, one that does not."""
        if (change := abs(paired.delta)) < TIE:
            return p
        noise = paired.weights**2 @ paired.shuffle_variance
        z = change / np.sqrt(noise + _DEVIATIONS**2 * _exposure(paired))
        return max(float(self.chances @ list(map(normal_tail, z.tolist()))), p)


def batch_effect(
    paired: Paired, history: History | None, fewest_batches: int = FEWEST_BATCHES
) -> BatchEffect | None:
    """None where no cell was run in enough batches."""
    if history is None:
        return None
    rows = np.flatnonzero(np.isin(history.cell, paired.keys) & ~np.isnan(history.points))
    width = int(history.batch.max(initial=0)) + 1
    rows = rows[np.argsort(history.cell[rows] * width + history.batch[rows], kind="stable")]
    cell, batch, points = numbered(history.cell[rows]), history.batch[rows], history.points[rows]
    point = numbered(cell * width + batch)
    firsts, runs = np.flatnonzero(np.diff(point, prepend=-1)), np.bincount(point)
    own, batch, stack = cell[firsts], batch[firsts], history.stack[rows[firsts]]
    later = np.flatnonzero((np.diff(own) == 0) & (np.diff(stack) == 0)) + 1
    if np.bincount(own[later], minlength=1).max() + 1 < fewest_batches:
        return None

    sizes, means = np.bincount(cell), np.bincount(point, points) / runs
    residuals = points - (np.bincount(cell, points) / sizes)[cell]
    noise = (np.bincount(cell, residuals**2) / np.maximum(sizes - 1, 1))[own] / runs
    step = np.unique(batch[later - 1] * width + batch[later], return_inverse=True)[1]
    cells = np.bincount(step)
    moves = np.bincount(step, means[later] - means[later - 1]) / cells
    noises = np.bincount(step, noise[later] + noise[later - 1]) / cells**2

    variances = noises[:, None] + 2 * _DEVIATIONS**2
    likelihood = (1 - _SHARE_OF_CHANGES) * _density(moves, variances)
    likelihood += _SHARE_OF_CHANGES * _density(moves, variances + _SIZE_OF_CHANGES**2)
    # The grid is geometric, so each entry stands for a stretch as wide as it is large.
    logs = np.log(_DEVIATIONS) - (_DEVIATIONS / _PRIOR_SCALE) ** 2 / 2
    logs += _WORTH_OF_A_STEP * np.log(likelihood + 1e-300).sum(axis=0)
    chances = np.exp(logs - logs.max())
    return BatchEffect(len(np.union1d(batch[later], batch[later - 1])), chances / chances.sum())


def _density(moves: Floats, variances: Floats) -> Floats:
    return np.asarray(np.exp(-(moves[:, None] ** 2) / variances / 2) / np.sqrt(variances))


def _exposure(paired: Paired) -> float:
    """1 for a side of one batch, and a fifth for one of five equal batches; both sides added."""
    each = (paired.weights[:, None] / paired.sizes)[paired.cell, 1 * paired.is_head]
    shares = np.bincount(2 * paired.layout.batch[paired.rows] + paired.is_head, each)
    return float(shares @ shares)

"""Which drops the permutation test would catch four times in five, and with how many runs.

It is a normal approximation, for a drop that lowers all cards in proportion. Passes then turn into
failures at random, which adds noise even to cards that have never varied.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from benchdb._stats.paired import Paired
from benchdb._stats.permutation import Codes, Floats

# Aimed at 80%, the drop was caught only 76 to 81% of the time in `bench.rates stated`, where the
# noise has to be estimated from the runs.
_LIKELY = NormalDist().inv_cdf(0.83)
_MOST_REPEATS = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class _Test:
    """Each array has an entry for each cell."""

    weights: Floats
    level: Floats
    # Of the true level, which is less than the square of a noisy one.
    square: Floats
    # The variance of one score.
    noise: Floats
    is_pass_or_fail: bool
    limit: float
    # A smaller drop is ignored, even if it is significant.
    smallest: float
    runs_in_a_score: float = 1
    batch_variance: float = 0

    def catches(self, drop: float, base: Codes | int, head: Codes | int) -> bool:
        """With so many scores in each cell."""
        # The drop that is seen is at least this, four times in five.
        seen = drop - _LIKELY * self._spreads(drop, base, head)[0]
        if seen < self.smallest:
            return False
        _, shuffled, half_step = self._spreads(seen, base, head)
        return seen >= -NormalDist().inv_cdf(self.limit) * shuffled + half_step

    def _spreads(self, drop: float, base: Codes | int, head: Codes | int) -> tuple[float, ...]:
        """The deviation of the drop seen, that of its shuffles, and half a step between those."""
        weights, noise, runs = self.weights, self.noise, base + head
        lost, sizes = drop / float(weights @ self.level), 1 / base + 1 / head
        head_noise, half_step = noise, 0.0
        if self.is_pass_or_fail:
            turned = 100 * lost * (1 - lost) * self.level / self.runs_in_a_score
            head_noise = (1 - lost) ** 2 * noise + turned
            half_step = 50 * float(np.mean(weights * sizes)) / self.runs_in_a_score
        variance = noise / base + head_noise / head
        # Shuffling mixes the sides, so the test takes part of the drop itself for noise.
        between = base * head / runs * (variance + lost**2 * self.square)
        mixed = ((base - 1) * noise + (head - 1) * head_noise + between) / (runs - 1)
        shuffled, spread = (
            math.sqrt(weights**2 @ own + self.batch_variance) for own in (mixed * sizes, variance)
        )
        return spread, shuffled, half_step


def detectable_drop(
    paired: Paired, limit: float, smallest: float, batch_variance: float, *, across_cards: bool
) -> float | None:
    """The least drop that is caught, in whole points; None if none would be."""
    if error := paired.error_of_samples:
        return math.ceil(
            max(smallest + _LIKELY * error, (_LIKELY - NormalDist().inv_cdf(limit)) * error)
        )
    is_pass_or_fail, head_runs = paired.is_pass_or_fail, paired.sizes[:, 1].sum()
    paired = paired.units if across_cards else paired
    base, head, runs = paired.sizes[:, 0], paired.sizes[:, 1], paired.sizes.sum(axis=1)
    level = np.bincount(paired.cell, paired.value) / runs
    noise = np.bincount(paired.cell, (paired.value - level[paired.cell]) ** 2) / (runs - 1)
    test = _Test(
        weights=paired.weights,
        level=level,
        square=np.maximum(level**2 - noise / runs, 0),
        noise=noise,
        is_pass_or_fail=is_pass_or_fail,
        limit=limit,
        smallest=smallest,
        runs_in_a_score=head_runs / head.sum(),
        batch_variance=batch_variance,
    )
    drops = range(max(math.ceil(smallest - 1e-9), 1), int(min(test.weights @ level, 100)) + 1)
    return next((float(drop) for drop in drops if test.catches(drop, base, head)), None)


def repeats_to_catch(
    drop: float, level: Floats, noise: Floats, *, is_pass_or_fail: bool, limit: float, least: float
) -> int | None:
    """Runs of each card a side; None where no sensible number would do.

    `level` and `noise` are each card's mean and the variance of one run.
    """
    if drop <= least or drop > level.mean():
        return None
    test = _Test(
        weights=np.full(len(level), 1 / len(level)),
        level=level,
        square=level**2,
        noise=noise,
        is_pass_or_fail=is_pass_or_fail,
        limit=limit,
        smallest=least,
    )
    for repeats in range(1, _MOST_REPEATS + 1):
        orders = len(level) * math.log(math.comb(2 * repeats, repeats))
        if orders > -math.log(limit) and test.catches(drop, repeats, repeats):
            return repeats
    return None

"""The permutation test that shuffles runs between two sides within each cell.

A cell holds runs that would be interchangeable if nothing had changed. The distribution is
computed, not sampled, so there is no seed and the same runs always give the same p.
"""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Flags = NDArray[np.bool_]

_FINE_STEPS = 2400
_COARSE_STEPS = 120
# In array elements touched: about a twentieth of a second.
_EXACT_BUDGET = 4e7
_CALL_COST = 3e3
_FEW_SUMS = 8
# Where no run can move the sum by more than this many standard deviations, it is smooth.
_SMOOTH = 0.1
_FAR = 1000
_SMALLEST_P = 1e-300


def lower_tail(cell: Codes, value: Floats, is_head: Flags, *, near: float | None = None) -> float:
    """The chance that a shuffle gives the head a sum of values as low as it has, or lower.

    Cells are numbered from 0, and each has runs on both sides. The result is exact, for values
    rounded to a grid, where that is quick; otherwise it is fitted to three exact moments.
    With near, it is also fitted where it is a thousand times larger or smaller than that.
    """
    lowest = np.full(cell.max() + 1, np.inf)
    np.minimum.at(lowest, cell, value)
    value = value - lowest[cell]
    if value.max() <= 1e-9:
        return 1.0
    step = _common_step(value)
    fitted, is_smooth = _fitted_tail(cell, value, is_head, step or 0.0)
    if not is_smooth and (near is None or near / _FAR < fitted < near * _FAR):
        for grid in (step or value.max() / _FINE_STEPS, value.max() / _COARSE_STEPS):
            exact = _exact_tail(cell, np.rint(value / grid).astype(np.int64), is_head)
            if exact is not None:
                return min(max(exact, _SMALLEST_P), 1.0)
    return min(max(fitted, _SMALLEST_P), 1.0)


def log_arrangements(sizes: Codes) -> Floats:
    """For each row of a base's and a head's runs, the log of the number of ways to share them."""
    runs = sizes.sum(axis=1)
    factorials = np.cumsum(np.log(np.maximum(np.arange(runs.max(initial=0) + 1), 1)))
    return np.asarray(factorials[runs] - factorials[sizes].sum(axis=1))


def normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def student_as_normal(t: float, degrees_of_freedom: float) -> float:
    """The normal deviate with the tail of Student's t (Wallace, 1959)."""
    size = math.sqrt(degrees_of_freedom * math.log1p(t * t / degrees_of_freedom))
    return math.copysign(size * (8 * degrees_of_freedom + 1) / (8 * degrees_of_freedom + 3), t)


def _common_step(value: Floats) -> float | None:
    """The step of a grid that every value lies on, so that sums which tie still tie."""
    largest, steps = float(value.max()), 1
    for share in np.unique(np.round(value / largest, 12)).tolist():
        if abs(share * steps - round(share * steps)) < 1e-8:
            continue
        fraction = Fraction(share).limit_denominator(_FINE_STEPS)
        steps = math.lcm(steps, fraction.denominator)
        if steps > _FINE_STEPS or abs(fraction - share) > 1e-10:
            return None
    return largest / steps


def _exact_tail(cell: Codes, value: Codes, is_head: Flags) -> float | None:
    """Convolves the cells' distributions, or gives None where that would be slow."""
    runs, drawn = np.bincount(cell), np.bincount(cell[is_head])
    highest = np.zeros(len(runs), np.int64)
    np.maximum.at(highest, cell, value)
    has_middle = np.bincount(cell, (value > 0) & (value < highest[cell])) > 0
    fewer = np.minimum(drawn, runs - drawn).astype(float)
    width = fewer * highest
    counting = (has_middle * runs * (_CALL_COST + fewer * width)).sum()
    if counting + width.sum() ** 2 / 8 + np.count_nonzero(highest) * _CALL_COST > _EXACT_BUDGET:
        return None

    ordered = value[np.lexsort((value, cell))]
    ends = np.cumsum(runs)
    chances, offset = np.ones(1), 0
    for index in np.flatnonzero(highest).tolist():
        values = ordered[ends[index] - runs[index] : ends[index]]
        sums = _subset_sums if has_middle[index] else _two_value_sums
        own = sums(values, int(fewer[index]))
        if fewer[index] < drawn[index]:
            # The smaller side was drawn, and the head holds the rest.
            offset += int(values.sum()) - (len(own) - 1)
            own = own[::-1]
        chances = _convolved(chances, own)
    return float(chances[: int(value[is_head].sum()) - offset + 1].sum())


def _convolved(chances: Floats, own: Floats) -> Floats:
    """A cell of few runs has few possible sums, however fine the grid."""
    possible = np.flatnonzero(own).tolist()
    if len(possible) > _FEW_SUMS:
        return np.convolve(chances, own)
    total = np.zeros(len(chances) + len(own) - 1)
    for amount in possible:
        total[amount : amount + len(chances)] += own[amount] * chances
    return total


def _two_value_sums(values: Codes, drawn: int) -> Floats:
    """The chance of each sum of a draw from zeros and one other value: hypergeometric."""
    high, highs = int(values[-1]), int(np.count_nonzero(values))
    zeros, ways = len(values) - highs, _log_choose(len(values), drawn)
    chances = np.zeros(min(drawn, highs) * high + 1)
    for count in range(max(drawn - zeros, 0), min(drawn, highs) + 1):
        own = _log_choose(highs, count) + _log_choose(zeros, drawn - count)
        chances[count * high] = math.exp(own - ways)
    return chances


def _subset_sums(values: Codes, drawn: int) -> Floats:
    """The chance of each sum of a draw without replacement from sorted values."""
    width = int(values[-drawn:].sum()) + 1
    ways = np.zeros((drawn + 1, width))
    ways[0, 0] = 1
    for seen, value in enumerate(values.tolist()):
        # Only draws that the values so far allow, and that those left can still complete.
        fewest, most = max(drawn - len(values) + seen, 0), min(seen, drawn - 1)
        reach = min(most * value + 1, width - value)
        ways[fewest + 1 : most + 2, value : value + reach] += ways[fewest : most + 1, :reach].copy()
    return np.asarray(ways[drawn] / ways[drawn].sum())


def _fitted_tail(cell: Codes, value: Floats, is_head: Flags, step: float) -> tuple[float, bool]:
    """The tail from the sum's mean, variance and skew, and whether the sum is smooth."""
    runs = np.bincount(cell).astype(float)
    head = np.bincount(cell[is_head]).astype(float)
    residual = value - (np.bincount(cell, value) / runs)[cell]
    squares = np.bincount(cell, residual * residual)
    share = head * (runs - head) / (runs * (runs - 1))
    deviation = math.sqrt((share * squares).sum())
    cubes = np.bincount(cell, residual * residual * residual)
    skew = (share * (runs - 2 * head) / np.maximum(runs - 2, 1) * cubes).sum() / deviation**3

    # From here on, a large z stands for a low sum.
    z, skew = -(residual[is_head].sum() + step / 2) / deviation, -float(skew)
    if skew > 1e-6:
        # A long tail on this side: Wilson and Hilferty's cube root of a gamma variable.
        z = 6 / skew * (math.cbrt(1 + skew * z / 2) - 1) + skew / 6
    return normal_tail(z), bool(np.abs(residual).max() <= _SMOOTH * deviation)


@lru_cache(maxsize=4096)
def _log_choose(total: int, drawn: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(drawn + 1) - math.lgamma(total - drawn + 1)

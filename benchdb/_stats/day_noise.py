"""How much a long series varies by chance: from one point to the next, and for days on end."""

import math
from typing import NamedTuple

import numpy as np

from benchdb._stats.permutation import Flags, Floats, normal_tail, student_as_normal
from benchdb._stats.scan import Scan, numbered

# From this many points on, a series shows how much its days differ from one another.
LONG_SERIES = 10
# Beyond this, correlation cannot be told from a shift that is yet to be found.
_MOST_CORRELATION = 0.7


class Noise(NamedTuple):
    """The variance of one run as the points imply it; 0 where they cannot tell."""

    variance: float = 0.0
    freedom: float = 0.0

    def p(self, excess: float, weight: float) -> float:
        """Two-sided, for a sum whose variance is `weight` times a run's."""
        if self.variance * weight <= 1e-9:
            return 0.0
        t = abs(excess) / math.sqrt(self.variance * weight)
        return 2 * normal_tail(student_as_normal(t, self.freedom))


def successive_noise(series: Scan, shifts: list[int]) -> Noise:
    """From the differences of neighbours (von Neumann, 1941), which one shift hardly moves."""
    is_steady = ~np.isin(series.point[1:], shifts)
    if len(series.point) < LONG_SERIES or not is_steady.any():
        return Noise()
    squares = np.diff(series.level) ** 2 / (1 / series.runs[1:] + 1 / series.runs[:-1])
    return Noise(float(squares[is_steady].mean()), 2 * int(is_steady.sum()) / 3)


def lingering_noise(series: Scan, edges: list[int]) -> Noise:
    """The long-run variance between the edges, where each point is correlated with the last.

    The mean of such points varies (1 + r) / (1 - r) times as much as that of independent ones.
    """
    stretch = numbered(np.searchsorted(edges, series.point, "right"))
    freedom = len(stretch) - int(stretch[-1]) - 1
    if len(stretch) < LONG_SERIES or freedom < LONG_SERIES // 2:
        return Noise()
    means = np.bincount(stretch, series.level * series.runs) / np.bincount(stretch, series.runs)
    residual = (series.level - means[stretch]) * np.sqrt(series.runs)
    return _long_run(residual, np.diff(stretch) == 0, fitted=len(means))


def slide_p(series: Scan) -> float:
    """Two-sided, for a straight line through the points, with their correlation allowed for."""
    if len(series.point) < LONG_SERIES:
        return 1.0
    time = np.arange(len(series.point)) - np.average(range(len(series.point)), weights=series.runs)
    excess, weight = float(time @ (series.level * series.runs)), float(time**2 @ series.runs)
    residual = (series.level - time * excess / weight) * np.sqrt(series.runs)
    freedom = len(time) - 2
    plain = Noise(float(residual @ residual) / freedom, freedom)
    noise = _long_run(residual, np.ones(len(time) - 1, bool), fitted=2)
    return max(one.p(excess, weight) for one in (plain, noise)) if abs(excess) > 1e-9 else 1.0


def _long_run(residual: Floats, is_neighbour: Flags, fitted: int) -> Noise:
    squares, freedom = float(residual @ residual), len(residual) - fitted
    products = float((residual[1:] * residual[:-1])[is_neighbour].sum())
    if squares <= 1e-9:
        return Noise()
    # Each mean that was fitted biases the estimate down.
    seen = products / squares
    correlation = min(seen + (1 + 3 * seen) * fitted / len(residual), _MOST_CORRELATION)
    if correlation <= 0:
        return Noise()
    inflation = (1 + correlation) / (1 - correlation)
    # Correlated points also say less about their variance.
    return Noise(
        squares / freedom * inflation, freedom * (1 - correlation**2) / (1 + correlation**2)
    )

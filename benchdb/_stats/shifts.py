"""Finds where series of scores shifted, with false alarms controlled across all of them.

This is binary segmentation that also looks for dips, as circular binary segmentation does (Olshen
and others, 2004). Each candidate must pass the permutation test of the pull request gate, after
Bonferroni's correction for the positions and the series that were searched.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from benchdb._stats.day_noise import lingering_noise, slide_p, successive_noise
from benchdb._stats.permutation import Flags, Floats, lower_tail
from benchdb._stats.scan import Runs, Scan, dip_widths, numbered, residuals, scan

STEP_LIMIT = 0.02
DIP_LIMIT = 0.005
_SLIDE_LIMIT = 0.001
# Each side of a dip must at least be more than one good or bad day.
_SIDE_LIMIT = 0.01
# Scores have shorter tails than the normal curve, so a z this far short may yet be significant.
_SCREEN_SLACK = 0.75
# Days that vary this much more than their runs explain have a batch effect.
_OVERDISPERSED = 1.25
# How much better a shift must fit within a day than at its start, and a dip than a step.
_GAIN_WITHIN_DAY = 6.0
_GAIN_OF_DIP = 10.0


class Shift(NamedTuple):
    """Places in time: the previous shift, the first batch after this one, and the next shift."""

    start: int
    at: int
    stop: int
    p: float


class _Contrast(NamedTuple):
    """Some of a stretch's runs against its others, within each cell."""

    # The sum of their distances from their cells' means.
    excess: float
    # That sum's variance if a run's were 1, and as the cells have it.
    weight: float
    variance: float
    # Two-sided, by permutation.
    p: float

    @property
    def z(self) -> float:
        return abs(self.excess) / math.sqrt(self.variance) if self.variance > 1e-9 else 0.0


def promising_series(runs: Runs, families: int = 1) -> tuple[list[Runs], int]:
    """The series of a family in which something stands out, and how many series it has.

    Where several such families share the false alarms, it counts as that many times larger.
    """
    if not len(runs.score):
        return [], 0
    orders = _log_orders(runs)
    family = families * int(np.count_nonzero(orders))
    is_possible = orders >= math.log(2 * max(family, 1) / STEP_LIMIT)
    if not is_possible.any():
        return [], family
    runs = runs if is_possible.all() else runs.take(is_possible[runs.series])
    whole = scan(runs)
    points = np.bincount(whole.series)
    enough = np.zeros((2, len(points)))
    for size in np.unique(points[points > 1]).tolist():
        steps, dips = _positions(size)
        enough[0, points == size] = worth_testing(STEP_LIMIT / family / steps)
        enough[1, points == size] = worth_testing(DIP_LIMIT / family / dips)
    stands_out = (np.stack([whole.step_z, whole.dip_z]) > enough[:, whole.series]).any(axis=0)
    order = np.argsort(runs.series, kind="stable")
    starts = np.searchsorted(runs.series[order], np.arange(len(points) + 1))
    chosen = np.unique(whole.series[stands_out]).tolist()
    return [runs.take(order[starts[one] : starts[one + 1]]) for one in chosen], family


def _log_orders(runs: Runs) -> Floats:
    """For each series, a bound on the orders that its scores can come in, and so on its least p."""
    starts = np.flatnonzero(np.diff(runs.cell, prepend=-1))
    sizes = np.diff(starts, append=len(runs.cell))
    unusual = np.minimum(
        *(
            np.add.reduceat(runs.score != end.reduceat(runs.score, starts).repeat(sizes), starts)
            for end in (np.minimum, np.maximum)
        )
    )
    has_history = runs.point[starts] != runs.point[starts + sizes - 1]
    return np.asarray(
        np.bincount(runs.series[starts], has_history * unusual * np.log(sizes)), float
    )


def find_shifts(runs: Runs, family: int) -> list[Shift]:
    """The shifts of one series of a family, in order of time."""
    if len(np.unique(runs.point)) < 2:
        return []
    return list(_Search(replace(runs, series=np.zeros_like(runs.series)), family).shifts())


def on_both_sides(runs: Runs, is_after: Flags) -> Flags:
    """Which runs are of a cell that has runs before and after."""
    cell = numbered(runs.cell)
    after = np.bincount(cell, is_after)
    return np.asarray(((after > 0) & (after < np.bincount(cell)))[cell])


class _Search:
    """Divides one series. Edges are places in time: its start, its shifts and its end."""

    def __init__(self, runs: Runs, family: int) -> None:
        self.runs, self.family = runs, family
        self.edges = [int(runs.point.min()), int(runs.batch.max()) + 1]
        self.scan = cache(lambda start, stop: scan(runs.between(start, stop)))
        self.contrast = cache(self._contrast)
        self.whole: Scan = self.scan(*self.edges)
        self.steps, self.dips = (family * count for count in _positions(len(self.whole.point)))
        self.step_limit, self.dip_limit = STEP_LIMIT / self.steps, DIP_LIMIT / self.dips

    def shifts(self) -> Iterator[Shift]:
        self._divide()
        self._propose_returns()
        p_values = self._prune() or self._slide()
        for index in range(1, len(self.edges) - 1):
            self.edges[index] = self._within_day(*self.edges[index - 1 : index + 2])
        for index, p in enumerate(p_values):
            start, at, stop = self.edges[index : index + 3]
            yield Shift(start, at, stop, p)

    def _slide(self) -> list[float]:
        """No step fits a steady slide, so it passes for autocorrelation. It counts as one step."""
        start, stop = self.edges
        at, _ = _clearest_step(self.whole)
        p = self.family * slide_p(self.whole)
        if p > _SLIDE_LIMIT or self.contrast(start, at, stop, stop).p > self.step_limit:
            return []
        self.edges.insert(1, at)
        return [max(p, self.steps * self.contrast(start, at, stop, stop).p)]

    def _divide(self) -> None:
        pending = [(self.edges[0], self.edges[1])]
        while pending:
            start, stop = pending.pop()
            if found := self._step(start, stop) or self._dip(start, stop):
                self.edges = sorted([*self.edges, *found])
                pending += zip([start, *found], [*found, stop], strict=True)

    def _step(self, start: int, stop: int) -> list[int]:
        at, z = _clearest_step(self.scan(start, stop))
        if z <= worth_testing(self.step_limit):
            return []
        own = self.contrast(start, at, stop, stop)
        return [at] if self._p(own, [at]) <= self.step_limit else []

    def _dip(self, start: int, stop: int) -> list[int]:
        own = self.scan(start, stop)
        best = int(own.dip_z.argmax())
        if own.dip_z[best] <= worth_testing(self.dip_limit):
            return []
        found = [int(own.point[best]), int(own.point[best + own.dip_width[best]])]
        return found if self._p(self.contrast(start, *found, stop), found) <= self.dip_limit else []

    def _propose_returns(self) -> None:
        """A short dip near the end passes for a step, and its return is too brief to show alone."""
        for start, at, stop in list(zip(self.edges, self.edges[1:], self.edges[2:], strict=False)):
            own = self.scan(start, stop)
            index = int(np.searchsorted(own.point, at))
            if own.dip_z[index] > own.step_z[index]:
                self.edges.append(int(own.point[index + own.dip_width[index]]))
        self.edges = sorted(set(self.edges))

    def _prune(self) -> list[float]:
        """Moves each shift to where it fits best between its neighbours, and drops weak ones."""
        edges = self.edges
        while True:
            inner = range(1, len(edges) - 1)
            for index in inner:
                at, z = _clearest_step(self.scan(edges[index - 1], edges[index + 1]))
                edges[index] = at if z else edges[index]
            steps = [self.contrast(*edges[i - 1 : i + 2], edges[i + 1]) for i in inner]
            found = [self.steps * self._settled_p(step) for step in steps]
            for index in inner[:-1]:
                if max(found[index - 1 : index + 1]) > STEP_LIMIT:
                    both = self._p_as_dip(*edges[index - 1 : index + 3])
                    found[index - 1 : index + 1] = (
                        min(p, both) for p in found[index - 1 : index + 1]
                    )
            if max(found, default=0) <= STEP_LIMIT:
                return found
            del edges[found.index(max(found)) + 1]

    def _p_as_dip(self, start: int, first: int, end: int, stop: int) -> float:
        """Two shifts that undo each other are clearer together, if no single step would do."""
        dip = self.contrast(start, first, end, stop)
        sides = self.contrast(start, first, end, end), self.contrast(first, end, stop, stop)
        if sides[0].excess * sides[1].excess >= 0:
            return math.inf
        step_z = _clearest_step(self.scan(start, stop))[1]
        if _gain(self.runs.between(start, stop), dip.z, step_z) < _GAIN_OF_DIP:
            return math.inf
        if max(self._days_p(side, []) for side in sides) > _SIDE_LIMIT:
            return math.inf
        p = self.dips * self._settled_p(dip)
        return p if p <= DIP_LIMIT else math.inf

    def _contrast(self, start: int, first: int, end: int, stop: int) -> _Contrast:
        runs = self.runs.between(start, stop)
        runs = runs.take(on_both_sides(runs, (runs.batch >= first) & (runs.batch < end)))
        if not len(runs.score):
            return _Contrast(0.0, 0.0, 0.0, 1.0)
        cell, is_inside = numbered(runs.cell), (runs.batch >= first) & (runs.batch < end)
        residual, variance = residuals(cell, runs.score)
        excess = float(residual[is_inside].sum())
        limit = self.step_limit if end == stop else self.dip_limit
        p = lower_tail(cell, -math.copysign(1, excess) * runs.score, is_inside, near=limit)
        inside = np.bincount(cell, is_inside)
        weight = inside * (1 - inside / np.bincount(cell))
        return _Contrast(excess, float(weight.sum()), float(variance @ weight), min(2 * p, 1.0))

    def _p(self, contrast: _Contrast, proposed: list[int]) -> float:
        return max(contrast.p, self._days_p(contrast, proposed, above=_OVERDISPERSED))

    def _days_p(self, contrast: _Contrast, proposed: list[int], above: float = 0) -> float:
        """Runs of one day share a batch effect, so they may be less evidence than they seem."""
        noise = successive_noise(self.whole, [*self.edges, *proposed])
        is_telling = noise.variance * contrast.weight > above * contrast.variance
        return noise.p(contrast.excess, contrast.weight) if is_telling else 0.0

    def _settled_p(self, contrast: _Contrast) -> float:
        """Only for when all shifts are known, as one that is not would pass for autocorrelation."""
        noise = lingering_noise(self.whole, self.edges)
        return max(self._p(contrast, []), noise.p(contrast.excess, contrast.weight))

    def _within_day(self, start: int, at: int, stop: int) -> int:
        """The batch at which a shift fits best, among those of the two days beside it."""
        runs = self.runs.between(start, stop)
        is_beside = (runs.point == at) | (runs.point == runs.point[runs.batch < at].max())
        point = np.where(is_beside, runs.batch, runs.point)
        if len(np.unique(point[is_beside])) <= 2:
            return at
        finer = scan(replace(runs, point=point))
        best, z = _clearest_step(finer)
        z_at_midnight = finer.step_z[np.searchsorted(finer.point, at)]
        return best if _gain(runs, z, z_at_midnight) > _GAIN_WITHIN_DAY else at


def _gain(runs: Runs, z: float, rival_z: float) -> float:
    """How much better one account of the runs fits than another: twice a log-likelihood ratio."""
    # An account that explained every difference would have a squared z of this.
    freedom = len(runs.score) - int(numbered(runs.cell)[-1]) - 1
    left, left_by_rival = (max(freedom - one**2, 1e-9) for one in (z, rival_z))
    return freedom * math.log(left_by_rival / left)


def _clearest_step(own: Scan) -> tuple[int, float]:
    """Of equally clear places the last, so that no run counts as after a shift on a guess."""
    best = int(np.flatnonzero(own.step_z >= own.step_z.max() - 1e-9)[-1])
    return int(own.point[best]), float(own.step_z[best])


def _positions(points: int) -> tuple[int, int]:
    """How many steps and dips are tried in a series."""
    return points - 1, max(sum(points - 1 - width for width in dip_widths(points)), 1)


def worth_testing(limit: float) -> float:
    """The z below which an exact test would not reach the limit."""
    return -_SCREEN_SLACK * NormalDist().inv_cdf(limit / 2)

"""Whether a suite's runs could have shown a change at all."""

import math
from collections.abc import Iterator

import numpy as np

from benchdb._analysis.changes.timeline import Timeline, distinct
from benchdb._stats.shifts import STEP_LIMIT

# One of its runs, whether it is one system or all, whether it reran a card, and often enough.
Coverage = tuple[int, bool, bool, bool]


def coverage(timeline: Timeline) -> Iterator[Coverage]:
    """A series is testable if a fall of every later run below every earlier one would show."""
    rows = np.flatnonzero(~timeline.is_error)
    if not len(rows):
        return
    period = np.zeros_like(timeline.batch)
    for by_system in (False, True):
        runs = timeline.series(
            np.zeros(len(period)), rows, period, by_system=by_system, by_card=False
        )
        if not len(runs.row):
            continue
        cell = np.unique(runs.cell, return_inverse=True)[1]
        sizes = np.bincount(cell)
        earlier = np.arange(len(cell)) - (np.cumsum(sizes) - sizes)[cell]
        log_factorial = np.concatenate(([0.0], np.cumsum(np.log(np.arange(1, sizes.max() + 1)))))
        size = sizes[cell]
        orders = log_factorial[size] - log_factorial[earlier] - log_factorial[size - earlier]
        best = np.zeros(len(sizes))
        np.maximum.at(best, cell, orders * (np.diff(runs.point, prepend=-1) != 0))
        evidence = np.bincount(runs.series, (best / sizes)[cell])
        points = distinct(runs.series, runs.point)
        tests = 2 * np.count_nonzero(points > 1) * (points - 1)
        who = (timeline.system if by_system else timeline.variant)[runs.row]
        for index in np.unique(who, return_index=True)[1].tolist():
            row, series = runs.row[index], runs.series[index]
            yield (
                int(timeline.rowid[row]),
                by_system,
                bool(evidence[series] > 1e-9),
                bool(evidence[series] >= math.log(max(tests[series], 1) / STEP_LIMIT)),
            )

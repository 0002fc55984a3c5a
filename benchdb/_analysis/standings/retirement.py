"""Finds the systems that a suite has stopped running, whose results say nothing of today."""

import datetime as dt

import numpy as np

from benchdb._analysis.standings.measure import Measure
from benchdb._stats.cells import Indexes, Mask

_A_QUARTER = dt.timedelta(days=90)
_DAYS_OF_A_ROUTINE = 3


def retired(measure: Measure, positions: Indexes, system: Indexes, systems: int) -> Mask:
    """Those with no run in the last quarter, if two others have run a card again and again in it.

    On a leaderboard where each system runs once, an older result is as good as a new one.
    """
    runs, nobody = measure.runs, np.zeros(systems, bool)
    days, day = runs.date.names, runs.date.codes[positions]
    if not day.any():
        return nobody
    start = str(dt.date.fromisoformat(days[day.max()]) - _A_QUARTER)
    is_recent = day > days[1:].searchsorted(start)
    is_idle = np.bincount(system, day > 0, systems) > 0
    is_idle[system[is_recent]] = False
    if not is_idle.any():
        return nobody
    is_scored = is_recent & ~np.isnan(measure.values[positions])
    versions = len(runs.catalogue.versions)
    visits = np.unique(((system * versions + runs.version[positions]) * len(days) + day)[is_scored])
    cells, times = np.unique(visits // len(days), return_counts=True)
    return is_idle & (len(np.unique(cells[times >= _DAYS_OF_A_ROUTINE] // versions)) > 1)

"""Names what else changed where scores shifted. That shows timing, and no cause."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.changes.timeline import Timeline
from benchdb._stats.day_noise import LONG_SERIES
from benchdb._stats.scan import Runs

# Noise can put a long series' shift this many points from where it really began.
_LEEWAY = 2
_VALUES_SHOWN = 3
_COMMIT = re.compile(r"^([0-9a-f]{12})[0-9a-f]{28,}$")

Stack = tuple[tuple[str, str], ...]
# What a run was made with: its stack, harness, judge and hardware. Its setup is in the stack.
Circumstances = tuple[Stack, str, str | None, str | None]


class Stacks:
    """Reads each distinct stack once."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._by_hash: dict[str | None, Stack] = {None: ()}

    def of(self, run: str, stack_hash: str | None) -> Stack:
        if stack_hash not in self._by_hash:
            query = "select name, version from stack_versions where run = ? order by name"
            self._by_hash[stack_hash] = tuple(map(tuple, self._connection.execute(query, (run,))))
        return self._by_hash[stack_hash]


class Suspects:
    def __init__(self, connection: sqlite3.Connection, timeline: Timeline) -> None:
        self._connection = connection
        self._timeline = timeline
        self._stacks = Stacks(connection)
        self._differences = cache(differences)

    def near(self, runs: Runs, at: int) -> str | None:
        """Such as "compiler 1.2 → 1.3; judge a → b", for the paired runs around the batch `at`."""
        leeway = _LEEWAY if len(np.unique(runs.point)) >= LONG_SERIES else 0
        found = defaultdict(list)
        for points in self._points(runs, at, leeway + 1):
            circumstances = [self._circumstances(rows) for rows in points.values()]
            for offset, both in zip(list(points)[1:], pairwise(circumstances), strict=True):
                day = self._timeline.moments[self._timeline.moment[points[offset]].min()][:10]
                for name, old, new in self._differences(*both):
                    found[name].append(
                        (abs(offset), offset, day, old - new or old, new - old or new)
                    )

        suspects = []
        for name, moves in found.items():
            distance, offset, day = min(move[:3] for move in moves)
            nearest = [move for move in moves if move[1] == offset]
            old = {value for *_, values, _ in nearest for value in values}
            new = {value for *_, values in nearest for value in values}
            when = f" (on {day})" if distance else ""
            shown = (listed(_COMMIT.sub(r"\1", one) for one in side) for side in (old, new))
            suspects.append((distance, f"{name} {' → '.join(shown)}{when}"))
        return "; ".join(text for _, text in sorted(suspects)) or None

    def _points(self, runs: Runs, at: int, reach: int) -> Iterator[dict[int, list[int]]]:
        """For each system, the rows of its points around the shift. Point 0 is the first after."""
        model = self._timeline.lineage[runs.row]
        order = np.lexsort((runs.batch, model))
        model, point, is_after = model[order], runs.point[order], runs.batch[order] >= at
        is_new = np.diff([model, point, is_after], prepend=-1).any(axis=0)
        starts = np.flatnonzero(is_new).tolist()
        rows, ends = runs.row[order].tolist(), [*starts[1:], len(order)]
        points = zip(model[is_new].tolist(), is_after[is_new].tolist(), starts, ends, strict=True)
        for _, group in groupby(points, key=itemgetter(0)):
            own = list(group)
            before = sum(not after for _, after, _, _ in own)
            yield {
                offset: rows[start:end]
                for offset, (_, _, start, end) in enumerate(own, -before)
                if -reach <= offset < reach
            }

    def _circumstances(self, rows: list[int]) -> frozenset[Circumstances]:
        rowids = json.dumps(self._timeline.rowid[rows].tolist())
        found = self._connection.execute(sql.named("changes/queries.circumstances"), (rowids,))
        return frozenset(
            ((*self._stacks.of(run, stack_hash), ("setup", setup)), harness, judge, hardware)
            for run, stack_hash, setup, harness, judge, hardware in found.fetchall()
        )


def differences(
    before: Iterable[Circumstances], after: Iterable[Circumstances]
) -> list[tuple[str, set[str], set[str]]]:
    """Each name whose values differ, with all of its old and new ones."""
    old, new = _values_by_name(before), _values_by_name(after)
    return [(name, old[name], new[name]) for name in sorted({*old, *new}) if old[name] != new[name]]


def _values_by_name(runs: Iterable[Circumstances]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for stack, *others in runs:
        for name, value in (*stack, *zip(("harness", "judge", "hardware"), others, strict=True)):
            if value:
                found[name].add(value)
    return found


def listed(values: Iterable[str]) -> str:
    ordered = sorted(values)
    more = len(ordered) - _VALUES_SHOWN
    shown = ", ".join(ordered[:_VALUES_SHOWN]) or "(not recorded)"
    return f"{shown} and {more} more" if more > 0 else shown

"""A suite's runs in order of time, arranged as series for change detection."""

import datetime as dt
import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.changes.measures import value_sql
from benchdb._analysis.counting import COUNTABLE
from benchdb._core.metrics import SuiteMetric
from benchdb._stats.cells import renumbered
from benchdb._stats.day_noise import LONG_SERIES
from benchdb._stats.permutation import Codes, Flags, Floats
from benchdb._stats.scan import Runs

# Keys up to this many times their number are counted, which is quicker than sorting them.
_DENSE = 8


class Timeline:
    """Each array has one entry a run, and a run's index there is its row.

    Rows are sorted by cell and then by time. Codes follow the order of the names that they stand
    for, so nothing depends on the order in which runs were ingested.
    """

    def __init__(
        self, connection: sqlite3.Connection, suite: str, columns: Sequence[list[Any]]
    ) -> None:
        rowid, variants, models, systems, version_ids, batches, moments, errors, clues = columns[:9]
        variant, self.variants = _coded(variants)
        name, _ = _coded(batches)
        moment, self.moments = _coded(moments)
        versions = connection.execute(sql.named("changes/queries.versions"), (suite,)).fetchall()
        self.version_ids: list[int] = [one[0] for one in versions]
        self.is_current: Flags = np.array([one[2] for one in versions], bool)
        version = _places(version_ids, self.version_ids)
        values = [np.array(column, float) for column in columns[9:]]
        batch, day = _places_in_time(name, moment, self.moments)
        model = joined(variant, _coded(models)[0])
        system = joined(model, _coded(systems)[0])
        lineage = _lineages(model, system, batch)
        clues_id, is_error = np.array(clues, np.int64), np.array(errors, bool)

        # The values break ties, so that the order of ingest leaves no trace.
        ties = (*values[::-1], ~is_error, clues_id)
        order = np.lexsort((*ties, name, moment, batch, joined(lineage, version)))
        self.rowid: Codes = np.array(rowid, np.int64)[order]
        self.variant, self.system, self.lineage = variant[order], system[order], lineage[order]
        self.version, self.clues_id = version[order], clues_id[order]
        self.card = _coded([one[1] for one in versions])[0][self.version]
        self.batch_name, self.moment = name[order], moment[order]
        self.batch, self.day = batch[order], day[order]
        self.is_error: Flags = is_error[order]
        # For each metric that was asked for, with NaN where a run lacks it.
        self.values: list[Floats] = [column[order] for column in values]

    @classmethod
    def read(
        cls, connection: sqlite3.Connection, suite: str, metrics: Sequence[SuiteMetric]
    ) -> "Timeline | None":
        """None where no model ran a card twice, so that nothing can have changed."""
        has_history = connection.execute(sql.named("changes/queries.has_history"), {"suite": suite})
        if not has_history.fetchone()[0]:
            return None
        values = [value_sql(metric) for metric in metrics]
        query = sql.text("changes/dated_runs").format(
            countable=COUNTABLE, values="".join(f", json_group_array({one})" for one, _ in values)
        )
        columns = connection.execute(query, [*(one for _, own in values for one in own), suite])
        lists = [json.loads(column) for column in columns.fetchone()]
        return cls(connection, suite, lists) if lists[0] else None

    def series(
        self, value: Floats, rows: Codes, period: Codes, *, by_system: bool, by_card: bool
    ) -> Runs:
        """A series for each variant, and within it for each system, card version or both.

        Runs of different periods are in different cells, so a known change is not found again.
        """
        # A model that moved to another harness or setup goes on in one series, so that the move can
        # be a suspect. Across all models it would look like a suite-wide change, and end ranks.
        who = (self.lineage if by_system else self.system)[rows]
        is_new = np.diff(who) | np.diff(self.version[rows]) | np.diff(period[rows])
        cell = np.concatenate(([0], np.cumsum(is_new != 0)))
        series = (self.lineage if by_system else self.variant)[rows]
        if by_card:
            series = joined(series, self.version[rows])
        day, batch = self.day[rows], self.batch[rows]
        point = np.where(distinct(series, day)[series] >= LONG_SERIES, day, batch)
        runs = Runs(series, cell, point, batch, value[rows], rows)
        return runs if by_system else runs.take(distinct(series, self.lineage[rows])[series] > 1)

    def first(self, rows: Codes) -> int:
        """The row of the earliest of these runs."""
        rows = rows[self.batch[rows] == self.batch[rows].min()]
        return int(rows[np.lexsort((self.batch_name[rows], self.moment[rows]))[0]])

    def moment_of(self, row: int) -> str:
        return self.moments[int(self.moment[row])]


def joined(one: Codes, other: Codes) -> Codes:
    """A code for each pair that occurs, in their order."""
    keys = one * (int(other.max()) + 1) + other
    is_dense = keys.max() < _DENSE * len(keys)
    return renumbered(keys) if is_dense else np.unique(keys, return_inverse=True)[1]


def distinct(group: Codes, member: Codes) -> Codes:
    """How many different members each group has."""
    span = int(member.max()) + 1
    keys = group * span + member
    is_dense = keys.max() < _DENSE * len(keys)
    return np.bincount((np.flatnonzero(np.bincount(keys)) if is_dense else np.unique(keys)) // span)


def _lineages(model: Codes, system: Codes, batch: Codes) -> Codes:
    """Systems, but one code for a model that never went back to a harness or setup that it left."""
    size = int(system.max()) + 1
    first, last = np.full(size, batch.max()), np.zeros(size, np.int64)
    np.minimum.at(first, system, batch)
    np.maximum.at(last, system, batch)
    lineage = np.arange(size)
    model_of = np.zeros(size, np.int64)
    model_of[system] = model
    by_system = defaultdict(list)
    for code, own in enumerate(model_of.tolist()):
        by_system[own].append(code)
    for codes in by_system.values():
        in_order = sorted(codes, key=first.__getitem__)
        if all(last[earlier] < first[later] for earlier, later in pairwise(in_order)):
            lineage[codes] = codes[0]
    return lineage[system]


def _places_in_time(name: Codes, moment: Codes, moments: list[str]) -> tuple[Codes, Codes]:
    """Each run's batch as its place by start time, and the place of that day's first batch.

    Batches that start at the same moment share a place, since their order is unknown. A batch may
    run past midnight; a name that is used for longer, such as "nightly", is a batch each day.
    """
    day_of_moment, days = _coded([one[:10] for one in moments])
    piece = joined(name, day_of_moment[moment])
    start = np.full(int(piece.max()) + 1, len(moments))
    np.minimum.at(start, piece, moment)
    name_of_piece = np.zeros_like(start)
    name_of_piece[piece] = name
    is_second_of_two = (np.bincount(name_of_piece)[name_of_piece[1:]] == 2) & (
        np.diff(name_of_piece) == 0
    )
    for first in np.flatnonzero(is_second_of_two).tolist():
        one, other = (
            dt.date.fromisoformat(days[day_of_moment[start[i]]]) for i in (first, first + 1)
        )
        if (other - one).days == 1:
            start[first + 1] = start[first]
    starts, place = np.unique(start, return_inverse=True)
    day = day_of_moment[starts]
    return place[piece], np.searchsorted(day, day)[place][piece]


def _coded(names: Sequence[str]) -> tuple[Codes, list[str]]:
    """A number for each name, and the distinct names in order."""
    known = sorted(set(names))
    return _places(names, known), known


def _places(keys: Sequence[Any], known: Sequence[Any]) -> Codes:
    place = {key: index for index, key in enumerate(known)}
    return np.fromiter(map(place.__getitem__, keys), np.int64, len(keys))

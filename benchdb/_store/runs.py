"""Inserts and deletes runs, many at once, and notes which cards and models that touches."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

from benchdb._store.cards import Cards
from benchdb._store.migrations import stored_tables
from benchdb._store.parts import PART_TABLES
from benchdb._store.rows import RunRows
from benchdb._store.search_index import SearchIndex
from benchdb._store.values import Row, as_json

_RUNS_AT_ONCE = 500
# Sorting all rows once is quicker than keeping these in order, and nothing reads them meanwhile.
_DEFERRED_INDEXES = (
    "select name, sql from sqlite_master where type = 'index' "
    "and name in ('runs_by_card', 'runs_by_batch', 'runs_by_date', 'runs_by_unit') order by name"
)
_AMONG = "run in (select value from json_each(?))"


class Place(NamedTuple):
    """Where a run was found. These are columns of `runs`."""

    unit_id: int
    format: str
    source_id: int
    path: str
    is_committed: bool | None


class Counts(NamedTuple):
    added: int
    changed: int
    removed: int


class Runs:
    """Rows wait here, so whoever reads their tables calls flush first."""

    def __init__(self, connection: sqlite3.Connection, cards: Cards) -> None:
        self._db, self._cards = connection, cards
        self.stale_models: set[str] = set()
        self._waiting: defaultdict[str, list[Row]] = defaultdict(list)
        self._waiting_runs: set[str] = set()
        # Rows up to this one were there before this ingest, since a new row comes after the last.
        self._last_earlier_row = self._last_row()
        self._began_empty = not self._last_earlier_row
        # The digests of those that were deleted, and by how many runs the table has grown.
        self._before: dict[str, int] = {}
        self._growth = 0
        self._deferred: list[str] = []
        self._index = SearchIndex(connection)
        # Each table with a row for a run must lose it with the run, whoever added the table.
        self._tables = [
            name
            for (name,) in connection.execute(
                "select distinct tables.name from sqlite_master as tables, "
                "pragma_foreign_key_list(tables.name) as link where link.[table] = 'runs'"
            )
            if name in stored_tables() and name != "_texts"
        ]

    def _last_row(self) -> int:
        return int(self._db.execute("select coalesce(max(rowid), 0) from runs").fetchone()[0])

    def stored_among(self, runs: Sequence[str]) -> set[str]:
        if self._began_empty and not self._growth:
            return set()
        query = "select run from json_each(?) cross join runs on run = value"
        found = self._db.execute(query, (as_json(runs),))
        return self._waiting_runs.intersection(runs).union(run for (run,) in found)

    def insert(self, rows: RunRows, place: Place) -> None:
        runs = rows.columns["run"]
        columns: dict[str, Iterable[object]] = {**rows.columns, **self._cards.place(rows)}
        for name, value in zip(Place._fields, place, strict=True):
            if value is not None:
                columns[name] = repeat(int(value) if isinstance(value, bool) else value)
        self.stale_models.update(rows.columns.get("model", [""]))
        self._growth += len(runs)
        statement = _insert("runs", ", ".join(columns))
        values = zip(*columns.values(), strict=False)
        if self._began_empty and self._growth >= _RUNS_AT_ONCE:
            self._began_empty = False
            for name, definition in self._db.execute(_DEFERRED_INDEXES).fetchall():
                self._db.execute(f"drop index {name}")
                self._deferred.append(definition)
        if len(runs) < _RUNS_AT_ONCE:
            self._waiting[statement] += values
            self._waiting_runs.update(runs)
        else:
            self._db.executemany(statement, values)
        for run in runs if rows.parts else ():
            for table, own in rows.parts.get(run, {}).items():
                self._waiting[_PART_INSERTS[table]] += [(run, *row) for row in own]
        if max(len(runs), len(self._waiting_runs)) >= _RUNS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        self._waiting_runs.clear()
        for statement, rows in self._waiting.items():
            self._db.executemany(statement, rows)
        if _PART_INSERTS["_texts"] in self._waiting:
            self._index.note_added()
        self._waiting.clear()

    def delete(self, runs: Sequence[str]) -> None:
        if not runs:
            return
        self.flush()
        given = (as_json(runs),)
        for row, run, digest, model, card_id in self._db.execute(
            "select runs.rowid, run, digest, model, card_id from runs cross join card_versions "
            f"on card_version_id = card_versions.id where {_AMONG}",
            given,
        ):
            self.stale_models.add(model)
            self._cards.stale_ids.add(card_id)
            self._growth -= 1
            if row <= self._last_earlier_row:
                self._before[run] = digest
        self._index.delete(_AMONG, *given)
        for table in (*self._tables, "runs"):
            self._db.execute(f"delete from {table} where {_AMONG}", given)
        self._last_earlier_row = min(self._last_earlier_row, self._last_row())

    def finish(self) -> None:
        self.flush()
        self._began_empty = False
        while self._deferred:
            self._db.execute(self._deferred.pop(0))
        self._index.finish()

    def counts(self) -> Counts:
        query = f"select run, digest from runs where {_AMONG}"
        again = self._db.execute(query, (as_json(list(self._before)),)).fetchall()
        removed = len(self._before) - len(again)
        changed = sum(self._before[run] != digest for run, digest in again)
        return Counts(self._growth + removed, changed, removed)


def _insert(table: str, columns: str) -> str:
    return f"insert into {table} ({columns}) values ({', '.join('?' * (columns.count(',') + 1))})"


_PART_INSERTS = {table: _insert(table, f"run, {own}") for table, own in PART_TABLES.items()}

"""Lets one result count once, however many copies of it exist.

The copy that counts stands in `runs`. The others are spares, one of which takes its place when its
file is gone. Which copy counts does not depend on the order of ingest.
"""

import base64
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from benchdb._store import sql
from benchdb._store.parts import PART_TABLES, Parts
from benchdb._store.rows import (
    NO_CLUES,
    RECORDED,
    STORED_DEFAULTS,
    CardClues,
    RunRows,
    known_costs,
)
from benchdb._store.runs import Place, Runs
from benchdb._store.scoring import as_recorded
from benchdb._store.values import as_json, put_rows


class Copies:
    def __init__(self, connection: sqlite3.Connection, runs: Runs) -> None:
        self._db, self._runs = connection, runs

    def add(self, rows: RunRows, place: Place, kept: set[str]) -> None:
        """kept are the runs that this unit has in `runs` already."""
        runs = rows.columns["run"]
        self._db.executemany(
            "insert or ignore into _results values (?, ?, ?, ?)",
            [(result, place.unit_id, run, supersedes) for result, run, supersedes in rows.results],
        )
        if stored := self._runs.stored_among(runs):
            for index, run in enumerate(runs):
                if run in stored and run not in kept:
                    columns = {name: column[index] for name, column in rows.columns.items()}
                    card, clues = rows.cards[index], rows.clues[index]
                    content = pack(rows.suite, card, clues, columns, rows.parts.get(run, {}))
                    self._put_spare(run, place.unit_id, columns["digest"], place[-1], content)
            rows = rows.only([index for index, run in enumerate(runs) if run not in stored])
        if rows.cards:
            self._runs.insert(rows, place)

    def keep_only(self, wanted: Iterable[RunRows], place: Place) -> set[str]:
        """Removes a unit's copies, but for counted runs that are unchanged. Returns those."""
        self._runs.flush()
        digests: dict[str, int] = {}
        for rows in wanted:
            digests.update(zip(rows.columns["run"], rows.columns["digest"], strict=True))
        for table in ("_spares", "_results"):
            self._db.execute(f"delete from {table} where unit_id = ?", (place.unit_id,))
        stored = self._db.execute("select run, digest from runs where unit_id = ?", place[:1])
        kept, gone = set(), []
        for run, digest in stored:
            kept.add(run) if digests.get(run) == digest else gone.append(run)
        self._delete(gone)
        self._db.execute(
            "update runs set is_committed = ?1 where unit_id = ?2 and is_committed is not ?1",
            (place.is_committed, place.unit_id),
        )
        return kept

    def elect(self, is_gone: Callable[[int, int, str], bool]) -> list[str]:
        """Returns the runs that a spare now stands for, which have yet to be scored.

        is_gone takes a unit's id, its source's id and its path.
        """
        self._runs.flush()
        cursor = self._db.cursor()
        cursor.row_factory = sqlite3.Row  # type: ignore[assignment, unused-ignore]
        copies = cursor.execute(sql.named("copies.contested")).fetchall()
        # What is gone from disk can no longer be corrected, so it yields to any rival.
        copies.sort(key=lambda copy: is_gone(copy["unit_id"], copy["source_id"], copy["path"]))
        taken = {result for (result,) in self._db.execute(sql.named("copies.superseded"))}
        losers: list[sqlite3.Row] = []
        winners: list[sqlite3.Row] = []
        for copy in copies:
            names = {copy["run"], copy["result"]}
            counts = taken.isdisjoint(names)
            if counts:
                taken |= names
            if counts != copy["counts"]:
                (winners if counts else losers).append(copy)
        for copy in losers:
            facts = (copy[name] for name in ("run", "unit_id", "digest", "is_committed"))
            self._put_spare(*facts, self._packed(copy["run"]))  # type: ignore[call-arg]
        self._delete([copy["run"] for copy in losers])
        for copy in winners:
            key = copy["run"], copy["unit_id"]
            (content,) = self._db.execute(sql.named("copies.take"), key).fetchone()
            place = Place(*(copy[name] for name in Place._fields))
            self._runs.insert(_unpack(content, copy["digest"]), place)
        self._runs.finish()
        self._db.execute(sql.named("copies.shrink"))
        notices = self._db.execute(sql.named("copies.differing")).fetchall()
        put_rows(self._db, "_notices", {"topic": "copies"}, notices)
        return [copy["run"] for copy in winners]

    def _delete(self, runs: list[str]) -> None:
        """A spare that equals the counted run has no content of its own, so it inherits that."""
        for (run,) in self._db.execute(sql.named("copies.heirs"), (as_json(runs),)).fetchall():
            self._db.execute(sql.named("copies.inherit"), (self._packed(run), run))
        self._runs.delete(runs)

    def _put_spare(
        self, run: str, unit_id: int, digest: int, is_committed: bool | None, content: str
    ) -> None:
        row = (run, unit_id, digest, is_committed, content)
        self._db.execute("insert into _spares values (?, ?, ?, ?, ?)", row)

    def _packed(self, run: str) -> str:
        self._runs.flush()
        found = self._db.execute(sql.named("copies.counted"), (run,))
        suite, card, *row = found.fetchone()
        clues = NO_CLUES if row[0] is None else CardClues(*row[:4])
        columns = dict(zip((one[0] for one in found.description[6:]), row[4:], strict=True))
        parts = {
            table: self._db.execute(f"select {own} from {table} where run = ?", (run,)).fetchall()
            for table, own in PART_TABLES.items()
        }
        return pack(suite, card, clues, columns, parts)


def pack(suite: str, card: str, clues: CardClues, row: Mapping[str, Any], parts: Parts) -> str:
    """A spare's content, which reads the same whether the run came from a file or from `runs`."""
    status, metrics = as_recorded(row["status"], row.get("metrics"), row.get("recorded"))
    columns = {n: row[n] for n in RECORDED if row.get(n) not in (None, STORED_DEFAULTS.get(n))}
    content = {
        "suite": suite,
        "card": card,
        "clues": clues,
        "columns": columns | {"status": status},
        "metrics": metrics,
        "parts": {
            table: sorted(parts[table], key=lambda one: one[: 2 if "award" in table else 1])
            for table in PART_TABLES
            if parts.get(table)
        },
    }
    return json.dumps(content, default=lambda data: {"\0": base64.b64encode(data).decode()})


def _unpack(text: str, digest: int) -> RunRows:
    spare = json.loads(text, object_hook=lambda d: base64.b64decode(d["\0"]) if "\0" in d else d)
    row = spare["columns"] | {"digest": digest, "metrics": as_json(spare["metrics"])}
    columns: dict[str, Any] = {name: [value] for name, value in row.items()}
    if "recorded_cost_usd" in row:
        columns["cost_usd"] = known_costs(columns)
    clues = [CardClues(*spare["clues"])]
    return RunRows(spare["suite"], columns, [spare["card"]], clues, {row["run"]: spare["parts"]})

"""Writes runs, so that one result counts once however many copies of it exist."""

import base64
import json
import sqlite3
from collections.abc import Container
from itertools import groupby
from typing import NamedTuple

from benchdb._store import sql
from benchdb._store.cards import NOT_YET_MATCHED
from benchdb._store.rows import RUN_TABLES, Row, RunRows

_PLACE = "card_version_id, format, source_id, path, is_committed, cost_usd"
_INDEXED_AT_ONCE = 3000
_MODEL, _COST, _TOKENS_IN, _TOKENS_OUT = map(
    RUN_TABLES["runs"].split(", ").index, ("model", "recorded_cost_usd", "tokens_in", "tokens_out")
)
_KEY_LENGTHS = {"judgement_awards": 2}
_PLAIN_TABLES = [table for table in RUN_TABLES if table not in ("runs", "_texts")]


def _insert(table: str) -> str:
    columns = f"run, {RUN_TABLES[table]}" + (f", {_PLACE}" if table == "runs" else "")
    return f"insert into {table} ({columns}) values ({', '.join('?' * len(columns.split()))})"


_INSERTS = {table: _insert(table) for table in RUN_TABLES}


class Place(NamedTuple):
    """Where a copy was found."""

    unit_id: int
    format: str
    source_id: int
    path: str
    is_committed: bool | None


class Counts(NamedTuple):
    added: int
    changed: int
    removed: int


class Copies:
    """Each run has one copy that counts, in `runs`, and any number of spares."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.stale_card_ids: set[int] = set()
        self.stale_models: set[str] = set()
        self._unindexed: list[int | None] = []
        # For each touched run, the digest of the copy that counted before this ingest, and now.
        self._before: dict[str, int | None] = {}
        self._after: dict[str, int | None] = {}

    def add(self, rows: RunRows, card_id: int, place: Place) -> None:
        spare = None
        if self._db.execute("select 1 from runs where run = ?", (rows.run,)).fetchone():
            spare = _pack(rows.tables, place.is_committed)
            self._stale_cards_of(rows.run)
        else:
            self._insert(rows.run, rows.digest, rows.tables, place)
        self._db.execute(
            "insert into _copies values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                rows.run,
                place.unit_id,
                card_id,
                rows.clues,
                rows.digest,
                rows.attempt,
                rows.status,
                rows.score,
                spare,
                rows.traits,
                rows.revised_at,
            ),
        )
        self.stale_card_ids.add(card_id)

    def keep_only(self, digests: Container[tuple[str, int]], place: Place) -> set[str]:
        """Removes a unit's copies but those with one of these (run, digest); returns the kept."""
        kept = set()
        for run, digest, counts in self._db.execute(
            "select run, digest, spare is null from _copies where unit_id = ?",
            (place.unit_id,),
        ).fetchall():
            if counts and (run, digest) in digests:
                self._db.execute(
                    "update runs set is_committed = ?1 where run = ?2 and is_committed is not ?1",
                    (place.is_committed, run),
                )
                kept.add(run)
                continue
            if counts:
                self._delete(run, digest)
            self._stale_cards_of(run)
            self._db.execute(
                "delete from _copies where run = ? and unit_id = ?", (run, place.unit_id)
            )
        return kept

    def clear(self) -> None:
        for run, digest in self._db.execute("select run, digest from _copies where spare is null"):
            self._before.setdefault(run, digest)
            self._after[run] = None
        self._db.execute("insert into _texts_fts (_texts_fts) values ('delete-all')")
        for table in (*RUN_TABLES, "run_annotations", "_copies"):
            self._db.execute(f"delete from {table}")

    def elect(self) -> None:
        """Lets the best copy of each run count. Which that is does not depend on ingest order."""
        cursor = self._db.cursor()
        cursor.row_factory = sqlite3.Row  # type: ignore[assignment, unused-ignore]
        contested = cursor.execute(sql.text("contested_copies")).fetchall()
        for run, group in groupby(contested, key=lambda copy: copy["run"]):
            copies = list(group)
            best = copies[0]
            if best["counts"]:
                continue
            for copy in copies:
                self.stale_card_ids.add(copy["card_id"])
                if copy["counts"]:
                    self._demote(run, copy["unit_id"], copy["digest"])
            self._promote(run, best)

    def index_texts(self) -> None:
        """Adds new texts to the search index, which is quicker for many at once."""
        if self._unindexed:
            self._db.execute(
                "insert into _texts_fts (rowid, text) select id, text from _texts where id >= ?",
                self._unindexed[:1],
            )
            self._unindexed.clear()

    def counts(self) -> Counts:
        moves = [(self._before[run], after) for run, after in self._after.items()]
        moves = [(before, after) for before, after in moves if before != after]
        added = sum(before is None for before, _ in moves)
        removed = sum(after is None for _, after in moves)
        return Counts(added, len(moves) - added - removed, removed)

    def _stale_cards_of(self, run: str) -> None:
        copies = self._db.execute("select card_id from _copies where run = ?", (run,))
        self.stale_card_ids.update(card_id for (card_id,) in copies)

    def _insert(self, run: str, digest: int, tables: dict[str, list[Row]], place: Place) -> None:
        (row,) = tables["runs"]
        # Tools write 0 for a model whose price they do not know.
        is_unknown = row[_COST] == 0 and (row[_TOKENS_IN] or row[_TOKENS_OUT])
        cost_usd = None if is_unknown else row[_COST]
        self._db.execute(_INSERTS["runs"], (run, *row, NOT_YET_MATCHED, *place[1:], cost_usd))
        for row in tables["_texts"]:
            self._unindexed.append(self._db.execute(_INSERTS["_texts"], (run, *row)).lastrowid)
        if len(self._unindexed) >= _INDEXED_AT_ONCE:
            self.index_texts()
        for table in _PLAIN_TABLES:
            if tables[table]:
                self._db.executemany(_INSERTS[table], [(run, *row) for row in tables[table]])
        self.stale_models.add(tables["runs"][0][_MODEL])
        self._before.setdefault(run, None)
        self._after[run] = digest

    def _delete(self, run: str, digest: int) -> None:
        (model,) = self._db.execute("select model from runs where run = ?", (run,)).fetchone()
        self.stale_models.add(model)
        self.index_texts()
        texts = self._db.execute("select id, text from _texts where run = ?", (run,)).fetchall()
        self._db.executemany(
            "insert into _texts_fts (_texts_fts, rowid, text) values ('delete', ?, ?)", texts
        )
        for table in (*RUN_TABLES, "run_annotations"):
            self._db.execute(f"delete from {table} where run = ?", (run,))
        self._before.setdefault(run, digest)
        self._after[run] = None

    def _demote(self, run: str, unit_id: int, digest: int) -> None:
        tables = {
            table: self._db.execute(
                f"select {columns} from {table} where run = ?", (run,)
            ).fetchall()
            for table, columns in RUN_TABLES.items()
        }
        (is_committed,) = self._db.execute(
            "select is_committed from runs where run = ?", (run,)
        ).fetchone()
        self._delete(run, digest)
        self._set_spare(run, unit_id, _pack(tables, is_committed))

    def _promote(self, run: str, copy: sqlite3.Row) -> None:
        (spare,) = self._db.execute(
            "select spare from _copies where run = ? and unit_id = ?", (run, copy["unit_id"])
        ).fetchone()
        tables, is_committed = json.loads(spare, object_hook=_unpack_bytes)
        place = Place(
            copy["unit_id"], copy["format"], copy["source_id"], copy["path"], is_committed
        )
        self._insert(run, copy["digest"], tables, place)
        self._set_spare(run, copy["unit_id"], None)

    def _set_spare(self, run: str, unit_id: int, spare: str | None) -> None:
        self._db.execute(
            "update _copies set spare = ? where run = ? and unit_id = ?", (spare, run, unit_id)
        )


def _pack(tables: dict[str, list[Row]], is_committed: int | None) -> str:
    # Rows are sorted so that a spare reads the same whether it came from a file or from a table.
    ordered = {
        table: sorted(rows, key=lambda row: row[: _KEY_LENGTHS.get(table, 1)])
        for table, rows in tables.items()
    }
    return json.dumps(
        [ordered, None if is_committed is None else int(is_committed)],
        default=lambda content: {"base64": base64.b64encode(content).decode()},
    )


def _unpack_bytes(value: dict[str, str]) -> object:
    return base64.b64decode(value["base64"]) if "base64" in value else value

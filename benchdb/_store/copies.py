"""Writes runs, so that one result counts once however many copies of it exist."""

import base64
import json
import sqlite3
from collections.abc import Container
from itertools import groupby
from typing import NamedTuple

from benchdb._store import sql
from benchdb._store.cards import NOT_YET_MATCHED
from benchdb._store.loader import Loader
from benchdb._store.rows import RUN_TABLES, Row, RunRows

_MODEL, _COST, _TOKENS_IN, _TOKENS_OUT = map(
    RUN_TABLES["runs"].split(", ").index, ("model", "recorded_cost_usd", "tokens_in", "tokens_out")
)
MODEL_IN_SPARE = f"$[0].runs[0][{_MODEL}]"
_KEY_LENGTHS = {"judgement_awards": 2}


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
        self._loader = Loader(connection)
        # For each touched run, the digest of the copy that counted before this ingest, and now.
        self._before: dict[str, int | None] = {}
        self._after: dict[str, int | None] = {}

    def add(self, rows: RunRows, card_id: int, version_id: int, place: Place) -> None:
        """version_id is a guess, which settling the card corrects."""
        spare = None
        if self._is_stored(rows.run):
            spare = _pack(rows.tables, place.is_committed)
            self._stale_cards_of(rows.run)
            self.stale_card_ids.add(card_id)
        else:
            self._insert(rows.run, rows.digest, rows.tables, version_id, place)
        self._loader.add_copy(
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
            )
        )

    def _is_stored(self, run: str) -> bool:
        if run in self._after or self._loader.began_empty:
            return self._after.get(run) is not None
        return self._db.execute("select 1 from runs where run = ?", (run,)).fetchone() is not None

    def flush(self) -> None:
        self._loader.flush()

    def keep_only(self, digests: Container[tuple[str, int]], place: Place) -> set[str]:
        """Removes a unit's copies but those with one of these (run, digest); returns the kept."""
        self._loader.flush()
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
        self._loader = Loader(self._db)

    def elect(self) -> None:
        """Lets the best copy of each run count. Which that is does not depend on ingest order."""
        self._loader.finish()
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
        self._loader.finish()

    def counts(self) -> Counts:
        moves = [(self._before[run], after) for run, after in self._after.items()]
        moves = [(before, after) for before, after in moves if before != after]
        added = sum(before is None for before, _ in moves)
        removed = sum(after is None for _, after in moves)
        return Counts(added, len(moves) - added - removed, removed)

    def _stale_cards_of(self, run: str) -> None:
        self._loader.flush()
        copies = self._db.execute("select card_id from _copies where run = ?", (run,))
        self.stale_card_ids.update(card_id for (card_id,) in copies)

    def _insert(
        self, run: str, digest: int, tables: dict[str, list[Row]], version_id: int, place: Place
    ) -> None:
        (row,) = tables["runs"]
        # Tools write 0 for a model whose price they do not know.
        is_unknown = row[_COST] == 0 and (row[_TOKENS_IN] or row[_TOKENS_OUT])
        self._loader.add_run(
            run, tables, (version_id, *place[1:], None if is_unknown else row[_COST])
        )
        self.stale_models.add(row[_MODEL])
        self._before.setdefault(run, None)
        self._after[run] = digest

    def _delete(self, run: str, digest: int) -> None:
        (model,) = self._db.execute("select model from runs where run = ?", (run,)).fetchone()
        self.stale_models.add(model)
        texts = self._db.execute("select id, text from _texts where run = ?", (run,)).fetchall()
        self._db.executemany(
            "insert into _texts_fts (_texts_fts, rowid, text) values ('delete', ?, ?)", texts
        )
        for table in (*RUN_TABLES, "run_annotations"):
            self._db.execute(f"delete from {table} where run = ?", (run,))
        self._before.setdefault(run, digest)
        self._after[run] = None

    def _demote(self, run: str, unit_id: int, digest: int) -> None:
        self._loader.flush()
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
        self._insert(run, copy["digest"], tables, NOT_YET_MATCHED, place)
        self._set_spare(run, copy["unit_id"], None)

    def _set_spare(self, run: str, unit_id: int, spare: str | None) -> None:
        self._db.execute(
            "update _copies set spare = ? where run = ? and unit_id = ?", (spare, run, unit_id)
        )


def _pack(tables: dict[str, list[Row]], is_committed: int | None) -> str:
    # Rows are sorted so that a spare reads the same whether it came from a file or from a table.
    ordered = {
        table: sorted(rows, key=lambda row: row[: _KEY_LENGTHS.get(table, 1)])
        for table in RUN_TABLES
        if (rows := tables.get(table))
    }
    return json.dumps(
        [ordered, None if is_committed is None else int(is_committed)],
        default=lambda content: {"base64": base64.b64encode(content).decode()},
    )


def _unpack_bytes(value: dict[str, str]) -> object:
    return base64.b64decode(value["base64"]) if "base64" in value else value

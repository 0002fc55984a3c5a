"""Inserts the rows of many runs at once, which is several times as quick as one by one."""

import sqlite3
from collections import defaultdict

from benchdb._store.rows import RUN_TABLES, Row

_PLACE = "card_version_id, format, source_id, path, is_committed, cost_usd"
_RUNS_AT_ONCE = 500
# Sorting all rows once is quicker than keeping these in order, and nothing reads them meanwhile.
_DEFERRED_INDEXES = (
    "select name, sql from sqlite_master where type = 'index' and name in ('runs_by_card', "
    "'runs_by_model', 'runs_by_batch', 'runs_by_date', 'runs_by_status', '_copies_by_card') "
    "order by name"
)


def _insert(table: str) -> str:
    columns = f"run, {RUN_TABLES[table]}" + (f", {_PLACE}" if table == "runs" else "")
    return f"insert into {table} ({columns}) values ({', '.join('?' * len(columns.split()))})"


_INSERTS = {table: _insert(table) for table in RUN_TABLES}
_INSERTS["_copies"] = f"insert into _copies values ({', '.join('?' * 11)})"


class Loader:
    """Rows wait here, so whoever reads their tables calls flush first."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.began_empty = connection.execute("select 1 from runs").fetchone() is None
        self._may_defer_indexes = self.began_empty
        self._deferred: list[str] = []
        self._waiting: defaultdict[str, list[Row]] = defaultdict(list)

    def add_run(self, run: str, tables: dict[str, list[Row]], place: Row) -> None:
        """place holds the values of _PLACE."""
        self._waiting["runs"].append((run, *tables["runs"][0], *place))
        if len(tables) > 1:
            for table, rows in tables.items():
                if table != "runs":
                    self._waiting[table] += [(run, *row) for row in rows]

    def add_copy(self, row: Row) -> None:
        self._waiting["_copies"].append(row)
        if len(self._waiting["_copies"]) >= _RUNS_AT_ONCE:
            self._defer_indexes()
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        (last_text,) = self._db.execute("select coalesce(max(id), 0) from _texts").fetchone()
        for table, rows in self._waiting.items():
            self._db.executemany(_INSERTS[table], rows)
        if self._waiting.get("_texts"):
            # Row by row: one statement for them all would write out the index's buffer each time.
            texts = self._db.execute("select id, text from _texts where id > ?", (last_text,))
            self._db.executemany("insert into _texts_fts (rowid, text) values (?, ?)", texts)
        self._waiting.clear()

    def finish(self) -> None:
        self.flush()
        while self._deferred:
            self._db.execute(self._deferred.pop(0))

    def _defer_indexes(self) -> None:
        if self._may_defer_indexes:
            self._may_defer_indexes = False
            for name, definition in self._db.execute(_DEFERRED_INDEXES).fetchall():
                self._db.execute(f"drop index {name}")
                self._deferred.append(definition)

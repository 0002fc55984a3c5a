"""Tells benchdb's databases from the others that a Datasette serves."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from datasette.database import QueryInterrupted
from datasette.utils import escape_sqlite

from benchdb._core.errors import BenchdbError
from benchdb._store.database import APPLICATION_ID, open_for_reading

_MANY_ROWS = 10_000
_COUNT_LIMIT_MS = 25
_VERDICTS: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()


def is_ours(database: Any) -> bool:
    """Whether this release can read the file, whatever it is called. Checked once."""
    if database not in _VERDICTS:
        _VERDICTS[database] = not database.is_memory and _can_read(Path(database.path))
    return _VERDICTS[database]


def _can_read(path: Path) -> bool:
    try:
        # Opened as immutable, another program's file is neither locked nor touched.
        address = f"{path.resolve().as_uri()}?immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as connection:
            if connection.execute("pragma application_id").fetchone() != (APPLICATION_ID,):
                return False
        with closing(open_for_reading(path)):
            return True
    except (BenchdbError, sqlite3.Error):
        return False


def our_names(datasette: Any) -> tuple[str, ...]:
    return tuple(name for name, database in datasette.databases.items() if is_ours(database))


def serves_only_ours(datasette: Any) -> bool:
    return {*our_names(datasette), "_internal"} == set(datasette.databases)


async def quick_table_counts(database: Any, limit: int = 10) -> dict[str, int | None]:
    """Stands in for Datasette's `table_counts`, in which None shows as "Many rows".

    That means to give up on a table after a few milliseconds, but SQLite cannot interrupt a bare
    count(*), so the list of tables would take seconds on a large file.
    """

    counts: dict[str, int | None] = {}
    for table in await database.table_names():
        sql = f"select count(*) from (select 1 from {escape_sqlite(table)} limit {_MANY_ROWS})"
        try:
            rows = (await database.execute(sql, custom_time_limit=_COUNT_LIMIT_MS)).single_value()
        except (QueryInterrupted, sqlite3.Error):
            rows = _MANY_ROWS
        counts[table] = rows if rows < _MANY_ROWS else None
    return counts

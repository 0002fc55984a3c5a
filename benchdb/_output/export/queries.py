"""Runs a user's query on one snapshot of the database, which it cannot change."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchdb._analysis.opening import open_results
from benchdb._core.errors import BenchdbError


@contextmanager
def snapshot(db: str | os.PathLike[str]) -> Iterator[sqlite3.Connection]:
    with closing(open_results(Path(db))) as connection:
        connection.row_factory = None
        # A read-only connection could still write other files, by ATTACH or VACUUM INTO.
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        try:
            if not connection.in_transaction:
                connection.execute("begin")
            yield connection
        except sqlite3.Error as error:
            raise BenchdbError(f"{db}: The query failed: {error}") from error


def public_names(connection: sqlite3.Connection) -> list[str]:
    """Tables, then views, without benchdb's private ones and SQLite's own."""
    found = connection.execute(
        "select name from sqlite_master where type in ('table', 'view') order by type, name"
    )
    return [name for (name,) in found if not name.startswith(("_", "sqlite_"))]


def select_all(connection: sqlite3.Connection, view: str) -> str:
    """The query for every row of a view or table."""
    names = public_names(connection)
    if view.lower() not in map(str.lower, names):
        raise BenchdbError(f"There is no view {view!r}. Choose from: {', '.join(sorted(names))}.")
    quoted = view.replace('"', '""')
    return f'select * from "{quoted}"'


def column_names(cursor: sqlite3.Cursor) -> list[str]:
    return [column[0] for column in cursor.description or ()]

"""Runs a user's query on one snapshot of the database, which it cannot change."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchdb._analysis.opening import open_results
from benchdb._core.errors import BenchdbError
from benchdb._core.metrics import RESOURCES, read_metrics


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


def select_all(connection: sqlite3.Connection, view: str, *, with_metrics: bool = False) -> str:
    """The query for every row of a view or table. One of runs can get a column for each metric."""
    names = public_names(connection)
    if view.lower() not in map(str.lower, names):
        raise BenchdbError(f"There is no view {view!r}. Choose from: {', '.join(sorted(names))}.")
    every = f"select * from {_quoted(view)}"
    if not with_metrics:
        return every
    own = {name.lower() for name in column_names(connection.execute(f"{every} limit 0"))}
    if "run" not in own:
        raise BenchdbError(
            f"A row of {view} is no run. Choose run_details or counted_runs, or for the means of "
            "every metric, metric_summary or metric_series."
        )
    columns = ["own.*"]
    for name in dict.fromkeys(metric.metric for metric in read_metrics(connection)):
        path = f'$."{name}"'.replace("'", "''")
        value = (
            f"runs.{name}" if name in RESOURCES else f"1.0 * json_extract(runs.metrics, '{path}')"
        )
        if name not in own or name not in RESOURCES:
            columns.append(
                f"{value} as {_quoted(f'metric_{name}' if name.lower() in own else name)}"
            )
    return f"select {', '.join(columns)} from {_quoted(view)} as own left join runs using (run)"


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def column_names(cursor: sqlite3.Cursor) -> list[str]:
    return [column[0] for column in cursor.description or ()]

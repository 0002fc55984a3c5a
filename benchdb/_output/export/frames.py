"""Views and queries as pandas DataFrames."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from benchdb._output.export.columns import Kind, column_kinds, declared_kinds, parse_moment
from benchdb._output.export.queries import column_names, select_all, snapshot

if TYPE_CHECKING:
    import pandas as pd

_DTYPES: dict[Kind, Any] = {
    "boolean": "boolean",
    "integer": "Int64",
    "float": "float64",
    "moment": "datetime64[us]",
    "bytes": "object",
    "text": "string",
}


def read_view(
    name: str, db: str | os.PathLike[str] = "results.db", *, with_metrics: bool = False
) -> "pd.DataFrame":
    """Every row of a view or table. with_metrics gives one of runs a column for each metric."""
    with snapshot(db) as connection:
        sql = select_all(connection, name, with_metrics=with_metrics)
        return _read(connection.execute(sql), declared_kinds(connection, name))


def read_query(
    sql: str,
    parameters: Sequence[Any] | Mapping[str, Any] = (),
    db: str | os.PathLike[str] = "results.db",
) -> "pd.DataFrame":
    """The rows of one read-only SQL statement. parameters fill its ? or :name placeholders."""
    with snapshot(db) as connection:
        return _read(connection.execute(sql, parameters), declared_kinds(connection))


def _read(cursor: sqlite3.Cursor, declared: Mapping[str, Kind]) -> "pd.DataFrame":
    names, rows = column_names(cursor), cursor.fetchall()
    return to_frame(names, column_kinds(names, declared, [rows]), rows)


def to_frame(
    names: Sequence[str], kinds: Sequence[Kind], rows: Sequence[Sequence[Any]]
) -> "pd.DataFrame":
    import pandas as pd

    columns = {}
    for index, kind in enumerate(kinds):
        values = [row[index] for row in rows]
        if kind == "moment":
            values = [value and parse_moment(value) for value in values]
        elif kind == "text":
            values = [None if value is None else str(value) for value in values]
        columns[index] = pd.Series(values, dtype=_DTYPES[kind])
    # By position, because a query may give two columns one name.
    return pd.DataFrame(columns).set_axis(list(names), axis="columns")

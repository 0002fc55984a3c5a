"""Tables held as columns, which become rows only to be stored or shown."""

import sqlite3
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any

import numpy as np

Row = dict[str, Any]
# Each is an array, a list, or one value for all rows. In an array, NaN is unknown.
Columns = dict[str, Any]
_ROWS_AT_ONCE = 10_000
_WORTH_A_LOOK = 1000


def to_rows(columns: Columns) -> list[Row]:
    return [
        {name: None if value != value else value for name, value in zip(columns, row, strict=True)}
        for row in _tuples(columns)
    ]


def insert(connection: sqlite3.Connection, table: str, columns: Columns) -> None:
    """SQLite stores NaN as NULL. Binding values is most of the work, so empty columns stay out."""
    columns = {name: column for name, column in columns.items() if not _is_empty(column)}
    marks = ", ".join("?" * len(columns))
    statement = f"insert into {table} ({', '.join(columns)}) values ({marks})"
    connection.executemany(statement, _tuples(columns))


def select(connection: sqlite3.Connection, query: str, given: Mapping[str, object]) -> list[Row]:
    cursor = connection.execute(query, given)
    names = [name for name, *_ in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def taken(columns: Columns, which: np.ndarray[Any, Any]) -> Columns:
    """Some of the rows. No column may be a list."""
    return {
        name: column[which] if isinstance(column, np.ndarray) else column
        for name, column in columns.items()
    }


def _is_empty(column: Any) -> bool:
    if not isinstance(column, np.ndarray) or len(column) < _WORTH_A_LOOK:
        return column is None
    is_object = column.dtype == object
    return all(one is None for one in column) if is_object else bool((column != column).all())


def _tuples(columns: Columns) -> Iterator[tuple[Any, ...]]:
    size = next(len(one) for one in columns.values() if isinstance(one, np.ndarray | list))
    for start in range(0, size, _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        yield from zip(*(_part(column, part) for column in columns.values()), strict=False)


def _part(column: Any, part: slice) -> Any:
    if isinstance(column, np.ndarray):
        return column[part].tolist()
    return column[part] if isinstance(column, list) else repeat(column)

"""Works out what a result's columns hold. SQLite types its values, not its columns.

A column's name suggests a kind, by what the schema declares under that name. The suggestion stands
unless a value contradicts it, so an empty or all-NULL column has the same kind as a full one.
"""

import datetime as dt
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from benchdb._output.export.queries import public_names

Kind = Literal["boolean", "integer", "float", "moment", "bytes", "text"]

_AFFINITIES: dict[str, Kind] = {"INT": "integer", "REAL": "float", "TEXT": "text", "BLOB": "bytes"}
_CAST = re.compile(r"as (int|real|text)\w*\s*\)\s+as (\w+)")
_BOOLEAN_NAME = re.compile(r"(is|has)_.+")
_MOMENT_NAME = re.compile(r"(.+_)?date|since|.+_at")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?")


def parse_moment(text: str) -> dt.datetime:
    """The time in UTC where it has a zone, and otherwise as it was recorded."""
    moment = dt.datetime.fromisoformat(text)
    return moment.astimezone(dt.UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _is_moment(value: object) -> bool:
    if isinstance(value, str) and _MOMENT.fullmatch(value):
        with suppress(ValueError, OverflowError):
            return bool(parse_moment(value))
    return False


_FITS: dict[Kind, Callable[[Any], bool]] = {
    "boolean": lambda value: isinstance(value, int) and value in (0, 1),
    "integer": lambda value: isinstance(value, int),
    "float": lambda value: isinstance(value, int | float),
    "moment": _is_moment,
    "bytes": lambda value: isinstance(value, bytes),
    "text": lambda value: isinstance(value, str),
}


def declared_kinds(connection: sqlite3.Connection, view: str | None = None) -> dict[str, Kind]:
    """By column name. Where two tables disagree, the named view decides, else the first."""
    kinds: dict[str, Kind] = {}
    for table in [*filter(None, [view]), *public_names(connection)]:
        # A user's own view may name a table that is gone.
        with suppress(sqlite3.OperationalError):
            columns = connection.execute("select name, type from pragma_table_info(?)", [table])
            for name, declared in columns.fetchall():
                for mark, kind in _AFFINITIES.items():
                    if mark in declared.upper():
                        kinds.setdefault(name, kind)
    # SQLite declares no type for a view's computed column, but its cast says what it is.
    for (text,) in connection.execute("select sql from sqlite_master where type = 'view'"):
        for cast, name in _CAST.findall(text):
            kinds.setdefault(name, _AFFINITIES[cast.upper()])
    return kinds


def column_kinds(
    names: Sequence[str], declared: Mapping[str, Kind], chunks: Iterable[Sequence[Sequence[Any]]]
) -> list[Kind]:
    """The first kind that all of each column's values fit. A mixture is text."""
    possible = [_candidates(name, declared) for name in names]
    for chunk in chunks:
        for index, column in enumerate(zip(*chunk, strict=True)):
            values = [value for value in column if value is not None]
            possible[index] = [kind for kind in possible[index] if all(map(_FITS[kind], values))]
    return [kinds[0] if kinds else "text" for kinds in possible]


def _candidates(name: str, declared: Mapping[str, Kind]) -> list[Kind]:
    kinds: list[Kind] = []
    if _BOOLEAN_NAME.fullmatch(name):
        kinds.append("boolean")
    if _MOMENT_NAME.fullmatch(name):
        kinds.append("moment")
    if name in declared:
        kinds.append(declared[name])
    return list(dict.fromkeys([*kinds, "integer", "float", "text", "bytes"]))

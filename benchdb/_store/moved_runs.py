"""Finds a reviewed run again after its id has changed.

The id of a table's plain row depends on its file's path, and so changes with a rename or in a
clone of another name. A review therefore also notes the row's date and a checksum of its results.
"""

import re
import sqlite3
import zlib
from dataclasses import replace

from benchdb._core.reviews import Review
from benchdb._store import sql
from benchdb._store.scoring import as_recorded

# The card and system, a digest, and the number of a repeat or a rerun.
_TABLE_ID = re.compile(r"(.+/)[\da-f]{10}([-~\d]*)", re.DOTALL)


def with_row(connection: sqlite3.Connection, review: Review) -> Review:
    return replace(review, row=_rows_like(connection, review.run).get(review.run))


def define_present_id(connection: sqlite3.Connection) -> None:
    """Gives SQL `present_id(run)`: the same id, unless exactly one run has taken its place."""
    moved = {}
    for run, row in connection.execute(sql.named("reviewing.lost")).fetchall():
        # A file may get its date only later, from its commit.
        found = [
            other
            for other, own in _rows_like(connection, run).items()
            if row in (own, own.rpartition("/")[2])
        ]
        if len(found) == 1:
            moved[run] = found[0]
    connection.create_function("present_id", 1, lambda run: moved.get(run, run))


def _rows_like(connection: sqlite3.Connection, run: str) -> dict[str, str]:
    """Each run whose id differs from this one at most in its digest, with its date and checksum."""
    if not (parts := _TABLE_ID.fullmatch(run)):
        return {}
    rows = {}
    for other, date, answer, *measured in connection.execute(
        sql.named("reviewing.siblings"), {"start": parts[1], "end": parts[2]}
    ):
        values = sorted(as_recorded(*measured)[1].items())
        checksum = f"{zlib.crc32(ascii((answer, values)).encode()):08x}"
        rows[other] = f"{date}/{checksum}" if date else checksum
    return rows

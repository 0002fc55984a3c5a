"""Python's values in the forms that the database keeps."""

import datetime as dt
import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any

from benchdb._core.systems import one_name

Row = tuple[Any, ...]


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, which odd file names and JSON escapes can hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def stored_name(name: str) -> str:
    return name if name.isascii() else one_name(storable(name))


def stable_id(*parts: str | int | None) -> int:
    """An id for what the parts name. 53 bits, so that JavaScript and spreadsheets keep it whole."""
    return int.from_bytes(hashlib.sha256(ascii(parts).encode()).digest()[:7]) >> 3


def timestamp(moment: dt.datetime | None) -> str | None:
    """Of one width, so that text order is time order."""
    if moment is None:
        return None
    if moment.tzinfo is None:
        return moment.isoformat(timespec="microseconds")
    return moment.astimezone(dt.UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def real(number: float | None) -> float | None:
    return None if number is None else float(number)


_strict_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=str
).encode


def as_json(value: object) -> str:
    """JSON that SQLite can read: NaN and the infinities become null."""
    try:
        return storable(_strict_json(value))
    except ValueError:
        return as_json(json.loads(json.dumps(value, default=str), parse_constant=lambda _: None))


def put_rows(
    connection: sqlite3.Connection, table: str, owner: Mapping[str, object], rows: Iterable[Row]
) -> bool:
    """Makes these the owner's rows. Writes, and is true, only if they differ from the stored."""
    where = " and ".join(f"{column} = :{column}" for column in owner) or "true"
    wanted = dict.fromkeys(rows)
    if set(connection.execute(f"select * from {table} where {where}", owner)) == wanted.keys():
        return False
    connection.execute(f"delete from {table} where {where}", owner)
    for row in wanted:
        connection.execute(f"insert into {table} values ({', '.join('?' * len(row))})", row)
    return True

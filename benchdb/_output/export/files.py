"""Streams a view to CSV, JSON lines or Parquet."""

import base64
import codecs
import csv
import json
import math
import re
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO

from benchdb._core import writing
from benchdb._core.errors import BenchdbError
from benchdb._output.export.columns import column_kinds, declared_kinds
from benchdb._output.export.frames import to_frame
from benchdb._output.export.queries import column_names, select_all, snapshot

_ROWS_PER_GROUP = 10_000
# Spreadsheets take these for the start of a formula, some also after spaces or in full width.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def export_view(
    db: Path, view: str, file_format: str, stream: BinaryIO, *, with_metrics: bool = False
) -> None:
    write = {"csv": _write_csv, "jsonl": _write_json_lines, "parquet": _write_parquet}[file_format]
    with snapshot(db) as connection:
        write(connection, select_all(connection, view, with_metrics=with_metrics), stream)


def replacing(path: Path) -> AbstractContextManager[BinaryIO]:
    """A stream that becomes the file at path only once all of it is written."""
    if path.exists() and not path.is_file():
        raise BenchdbError(f"{path} is not a regular file. Name a file, or leave out --output.")
    target = path.resolve()
    if not target.parent.is_dir():
        raise BenchdbError(f"There is no folder {path.parent}. Make it first.")
    return writing.replacing(target)


def _write_csv(connection: sqlite3.Connection, sql: str, stream: BinaryIO) -> None:
    cursor = connection.execute(sql)
    writer = csv.writer(codecs.getwriter("utf-8")(stream))
    writer.writerow(map(_csv_cell, column_names(cursor)))
    writer.writerows(map(_csv_cell, row) for row in cursor)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, bytes):
        value = base64.b64encode(value).decode()
    if isinstance(value, str) and _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _write_json_lines(connection: sqlite3.Connection, sql: str, stream: BinaryIO) -> None:
    cursor = connection.execute(sql)
    names = column_names(cursor)
    for row in cursor:
        record = dict(zip(names, map(_json_value, row), strict=True))
        stream.write(f"{json.dumps(record)}\n".encode())


def _json_value(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _write_parquet(connection: sqlite3.Connection, sql: str, stream: BinaryIO) -> None:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise BenchdbError(
            "Parquet needs pyarrow. Install benchdb's parquet extra, or: pip install pyarrow"
        ) from None

    # The schema is written first and must suit every row, so the view is read twice.
    cursor = connection.execute(sql)
    names = column_names(cursor)
    kinds = column_kinds(names, declared_kinds(connection), _groups(cursor))
    schema = pa.Schema.from_pandas(to_frame(names, kinds, []), preserve_index=False)
    for index, kind in enumerate(kinds):
        if kind == "bytes":
            schema = schema.set(index, pa.field(names[index], pa.large_binary()))
    with pq.ParquetWriter(stream, schema) as writer:
        for rows in _groups(connection.execute(sql)):
            frame = to_frame(names, kinds, rows)
            writer.write_table(pa.Table.from_pandas(frame, schema, preserve_index=False))


def _groups(cursor: sqlite3.Cursor) -> Iterator[list[Any]]:
    while rows := cursor.fetchmany(_ROWS_PER_GROUP):
        yield rows

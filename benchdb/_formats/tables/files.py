"""A table's columns and rows, from CSV, TSV, JSON lines, a JSON or YAML list, or Parquet."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading.documents import Entries, parse_yaml_document
from benchdb._core.reading.files import (
    OPEN_FLAGS,
    parse_json,
    read_bytes,
    read_text,
    refuse_conflict_markers,
)
from benchdb._core.reading.limits import (
    KB,
    MAX_JSON_BYTES,
    MAX_TABLE_COLUMNS,
    MAX_TABLE_ROWS,
    MAX_YAML_TABLE_BYTES,
    MB,
)

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".yml", ".yaml", ".parquet")
Row = dict[str, Any]
# Tells a header's cells from a title's.
IsColumnName = Callable[[str], bool]

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_LINES_AT_ONCE = 2000
_SAMPLE_ROWS = 200
_SAMPLE_BYTES = (16 * KB, 8 * MB)
_JSON_LIST = re.compile(r"\s*\[\s*(?=\{)")
_JSON_LINE = re.compile(r'\s*\{[ \t]*"')
_JSON_COMMA = re.compile(r"\s*,\s*")
_WRAPPED_LIST = re.compile(r'"(results|runs|records|rows|scores|data)"\s*:\s*\[\s*(?=\{)')
_KEY = re.compile(r'(\w[\w ]{0,40})"? ?:')
_YAML_LIST = re.compile(r"(?:[ \t]*(?:#.*|---)?\n)*+( *)-\s+\{?[^\n:]+:")


@dataclass(slots=True)
class Table:
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    # Each row's line. Empty where the file has no line for a row.
    lines: list[int] = field(default_factory=list)
    # The line and cause of each row that could not be split into cells.
    faults: list[tuple[int | None, str]] = field(default_factory=list)
    has_decimal_commas: bool = False


def load_table(path: str, is_column_name: IsColumnName) -> Table:
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".parquet":
        table = _parquet(path, MAX_TABLE_ROWS + 1)
    elif suffix in (".yml", ".yaml"):
        table = _yaml(read_text(path, MAX_YAML_TABLE_BYTES), path)
    else:
        text = read_text(path, MAX_JSON_BYTES)
        refuse_conflict_markers(text, path)
        if suffix not in (".json", ".jsonl", ".ndjson"):
            table = _delimited(text, path, is_column_name)
        elif _JSON_LIST.match(text):
            table = _records(parse_json(text, path), path)
        elif suffix == ".json" and (wrapper := _wrapper(text)):
            document = parse_json(text, path)
            table = _unwrapped(document, document.get(wrapper[1]), path)
        else:
            table = _json_lines(text, path)
    _refuse_too_large(path, len(table.rows), len(table.columns))
    return table


def sample_table(path: str, is_column_name: IsColumnName) -> Table | None:
    """The first rows, quickly and whatever is wrong further down. None if this is no table."""
    suffix = os.path.splitext(path)[1].lower()
    with suppress(InputError, OSError, ValueError, RecursionError):
        if suffix == ".parquet":
            return _parquet(path, _SAMPLE_ROWS)
        for size in _SAMPLE_BYTES:
            with open(os.open(path, OPEN_FLAGS), "rb") as file:
                head = file.read(size)
            text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
            table = _sample(text, len(head) < size, suffix, path, is_column_name)
            if table is None or table.rows or len(head) < size:
                return table
    return None


def _sample(
    text: str, is_whole: bool, suffix: str, path: str, is_column_name: IsColumnName
) -> Table | None:
    if suffix in (".yml", ".yaml"):
        if (start := _YAML_LIST.match(text)) is None:
            return None
        try:
            return _yaml(text if is_whole else text.rpartition(f"\n{start[1]}- ")[0] or "[]", path)
        except InputError:
            return _only_keys(text)
    whole_lines = text if is_whole else text.rpartition("\n")[0]
    if suffix not in (".json", ".jsonl", ".ndjson"):
        return _delimited(whole_lines, path, is_column_name)
    if start := _JSON_LIST.match(text):
        items = list(islice(_leading_items(text, start.end()), _SAMPLE_ROWS))
        return _records(items, path) if items else _only_keys(text)
    if suffix == ".json" and (wrapper := _wrapper(text)):
        items = list(islice(_leading_items(text, wrapper.end()), _SAMPLE_ROWS))
        # Where the list is not at the top, this does not parse, and the file is no table.
        above = json.loads(text if is_whole else text[: wrapper.end()] + "]}")
        return _unwrapped(above, items, path) if wrapper[1] in above else None
    # A .json file of one line is one document, and no table.
    if suffix == ".json" and not (_JSON_LINE.match(text) and '}\n{"' in text):
        return None
    return _json_lines(whole_lines, path)


def _wrapper(text: str) -> re.Match[str] | None:
    is_document = text[:KB].lstrip().startswith("{") and '}\n{"' not in text[:MB]
    return _WRAPPED_LIST.search(text, 0, 16 * KB) if is_document else None


def _unwrapped(document: Row, records: Any, path: str) -> Table:
    """In {"model": "x", "results": [...]}, the names beside the list hold for every row.

    Numbers there are totals of the rows, such as their accuracy or cost.
    """
    table = _records(records, path)
    shared = {key: value for key, value in document.items() if isinstance(value, str)}
    table.rows = [shared | row for row in table.rows]
    table.columns = _keys(table.rows)
    return table


def _only_keys(text: str) -> Table:
    """Enough to know a broken table by, so that it is reported."""
    return Table(list(dict.fromkeys(_KEY.findall(text[: 4 * KB]))))


def _leading_items(text: str, position: int) -> Iterator[Any]:
    decoder = json.JSONDecoder()
    with suppress(ValueError):
        while True:
            item, position = decoder.raw_decode(text, position)
            yield item
            if (comma := _JSON_COMMA.match(text, position)) is None:
                return
            position = comma.end()


def _refuse_too_large(path: str, rows: int, columns: int) -> None:
    for number, limit, noun in (
        (rows, MAX_TABLE_ROWS, "rows"),
        (columns, MAX_TABLE_COLUMNS, "columns"),
    ):
        if number > limit:
            raise InputError(path, f"has more {noun} than the limit of {limit:,}. Split it.")


def _delimited(text: str, path: str, is_column_name: IsColumnName) -> Table:
    # A cell may hold a whole transcript. The module's own limit is 128 KB.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_JSON_BYTES))
    delimiter, rows_above = _find_header(text[:MB], is_column_name)
    reader = _csv_reader(text, delimiter)
    header = [cell.strip() for cell in next(islice(reader, rows_above, None), [])]
    _refuse_too_large(path, 0, len(header))
    columns = _distinct(header)
    table = Table(columns, has_decimal_commas=delimiter == ";")
    line = reader.line_num + 1
    for cells in islice(reader, MAX_TABLE_ROWS + 1):
        if any(cell.strip() for cell in cells[len(columns) :]):
            cause = (
                f"has {len(cells)} cells, and the header has {len(columns)}. "
                f"Put quotes around a cell that holds {delimiter!r}."
            )
            table.faults.append((line, cause))
        elif len(cells) < len(columns) and reader.line_num > line:
            cause = f"opens a quote that runs on to line {reader.line_num}. Close it."
            table.faults.append((line, cause))
        elif "".join(cells).strip() and not (
            cells[-1].strip() == header[-1] and [cell.strip() for cell in cells] == header
        ):
            table.rows.append(dict(zip(columns, cells, strict=False)))
            table.lines.append(line)
        line = reader.line_num + 1
    _refuse_too_large(path, MAX_TABLE_ROWS + 1 if next(reader, None) is not None else 0, 0)
    return table


def _csv_reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _find_header(text: str, is_column_name: IsColumnName) -> tuple[str, int]:
    """The delimiter and the number of rows above the header, which a title may stand in."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = [
            [cell.strip() for cell in cells if cell.strip()]
            for cells in islice(_csv_reader(text, delimiter), _LINES_ABOVE_HEADER)
        ]
        widest = max(map(len, rows), default=0)
        for number, cells in enumerate(rows):
            is_named = sum(map(is_column_name, cells)) >= 2
            # pandas leaves the first name blank.
            if is_named or len(cells) >= max(2, widest - 1):
                candidates.append(((is_named, -number, len(cells)), delimiter, number))
    _, delimiter, number = max(candidates, default=((), ",", 0))
    return delimiter, number


def _distinct(header: list[str]) -> list[str]:
    columns: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        columns[f"{name} (column {number})".strip() if not name or name in columns else name] = None
    return list(columns)


def _json_lines(text: str, path: str) -> Table:
    _refuse_too_large(path, text.count("\n", 0, -1) + 1, 0)
    table = Table()
    numbered = ((n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    while chunk := list(islice(numbered, _LINES_AT_ONCE)):
        records: list[Any] = []
        # Many lines at once parse twice as fast, and share their keys in memory.
        with suppress(InputError):
            records = parse_json(f"[{','.join(line for _, line in chunk)}]", path)
        if len(records) != len(chunk):
            records = [_json_or_error(line, path) for _, line in chunk]
        for (number, _), record in zip(chunk, records, strict=True):
            if isinstance(record, dict):
                table.rows.append(record)
                table.lines.append(number)
            elif isinstance(record, InputError):
                table.faults.append((number, record.message))
            else:
                table.faults.append((number, "is no JSON object. Write one object a line."))
    table.columns = _keys(table.rows)
    return table


def _json_or_error(line: str, path: str) -> Any:
    try:
        return parse_json(line, path)
    except InputError as error:
        return error


def _records(document: Any, path: str) -> Table:
    if not isinstance(document, list):
        raise InputError(path, "holds no list of records. Write one record for each result.")
    rows = [item for item in document if isinstance(item, dict)]
    faults: list[tuple[int | None, str]] = [
        (None, f"(item {number}) is no record of names and values. Correct or delete it.")
        for number, item in enumerate(document, 1)
        if item is not None and not isinstance(item, dict)
    ]
    return Table(_keys(rows), rows, faults=faults)


def _yaml(text: str, path: str) -> Table:
    table = _records(parse_yaml_document(text, path), path)
    table.lines = [
        min(row.lines.values(), default=1) for row in table.rows if isinstance(row, Entries)
    ]
    # As plain text, which is all that the store takes.
    table.rows = json.loads(json.dumps(table.rows))
    return table


def _parquet(path: str, most_rows: int) -> Table:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        message = "is Parquet, which needs pyarrow. Install benchdb with its `parquet` extra."
        raise InputError(path, message) from None
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(read_bytes(path, MAX_JSON_BYTES)))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > 4 * MAX_JSON_BYTES:
            limit = f"{4 * MAX_JSON_BYTES // MB:,} MB"
            raise InputError(path, f"unpacks to more than the limit of {limit}. Split it.")
        if most_rows > MAX_TABLE_ROWS:
            _refuse_too_large(path, file.metadata.num_rows, 0)
        batches = file.iter_batches(min(most_rows, 50_000))
        rows = list(islice((row for batch in batches for row in batch.to_pylist()), most_rows))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(path, "is not a sound Parquet file. Write it again.") from error
    return Table(list(file.schema_arrow.names), rows)


def _keys(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(key for shape in dict.fromkeys(map(tuple, rows)) for key in shape))

"""The tables that a file holds, whatever its container."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice, pairwise, zip_longest
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading import limits
from benchdb._core.reading.documents import parse_yaml_document
from benchdb._core.reading.files import parse_json, read_bytes, read_text, refuse_conflict_markers
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.nesting import spread, tables_in, tables_in_chunks
from benchdb._formats.tables.table import Column, Table, keys_of

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_LEADING_COLUMNS = 2
_LINES_AT_ONCE = 2000
_MOST_STATEMENTS = 200
_STATEMENT = re.compile(r"^[-*\s]*([^:|\n]{1,40}?)[*_`]*:[*_`\s]+([^|\n]{1,80}?)[*`\s]*$", re.M)
_OWN_REPORT = re.compile(r"\A# Results\n\n## Suite |\(95% interval\) \||<!-- benchdb")
_SECOND_RECORD = re.compile(r"\s*\{.*\}[ \t]*\n\s*\{")
# A row's line, and its cells.
Rows = list[tuple[int, Sequence[Any]]]


def load_tables(path: str) -> list[Table]:
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".parquet":
        tables = tables_in(_parquet(path))
    elif suffix == ".xlsx":
        tables = _sheets(path)
    elif suffix in (".yml", ".yaml"):
        tables = tables_in(parse_yaml_document(read_text(path, limits.MAX_YAML_TABLE_BYTES), path))
    elif suffix == ".md":
        tables = _markdown(read_text(path, limits.MAX_YAML_TABLE_BYTES), path)
    else:
        text = read_text(path, limits.MAX_JSON_BYTES)
        refuse_conflict_markers(text, path)
        if suffix in (".csv", ".tsv"):
            tables = [_delimited(text, path)]
        elif _SECOND_RECORD.match(text) or (suffix != ".json" and not text.startswith("[")):
            tables = _json_lines(text, path)
        else:
            tables = tables_in(parse_json(text, path))
    for table in tables:
        _refuse_too_large(path, table.size, len(table.columns))
    return tables


def _refuse_too_large(path: str, rows: int, columns: int = 0) -> None:
    for number, limit, noun in (
        (rows, limits.MAX_TABLE_ROWS, "rows"),
        (columns, limits.MAX_TABLE_COLUMNS, "columns"),
    ):
        if number > limit:
            raise InputError(path, f"has more {noun} than the limit of {limit:,}. Split it.")


def _delimited(text: str, path: str) -> Table:
    # A cell may hold a whole transcript. The module's own limit is 128 KB.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_JSON_BYTES))
    head = text[: limits.MB]
    tops = {d: [*islice(_rows(head, d), _ROWS_ABOVE_HEADER)] for d in _DELIMITERS if d in head}
    delimiter = max(tops, key=lambda one: _header(tops[one])[0], default=",")
    rows = list(islice(_rows(text, delimiter), limits.MAX_TABLE_ROWS + _ROWS_ABOVE_HEADER))
    table = _grid(rows, path, delimiter=delimiter)
    # A quoted 0,75 shows the convention as well as a semicolon does.
    table.has_decimal_commas = delimiter == ";" or bool(re.search(r'["\t|]0,\d+["\t|\n]', head))
    return table


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, Sequence[Any]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for row in reader:
        # A table that was copied from a chat has a fence around it.
        if "".join(row).strip() and not (len(row) == 1 and row[0].startswith("```")):
            yield line, row
        line = reader.line_num + 1


def _header(rows: Rows) -> tuple[tuple[bool, int, int], int]:
    """How much the likeliest header looks like one, and its place. A title may stand above it."""
    filled = [[one for one in map(cells.text, row) if one] for _, row in rows[:_ROWS_ABOVE_HEADER]]
    widest = max(map(len, filled), default=0)
    candidates = [((False, -_ROWS_ABOVE_HEADER, 0), 0)]
    for number, row in enumerate(filled):
        # pandas leaves the first name blank.
        is_wide = len(row) >= max(2, widest - 1)
        kinds = [cells.kind(cell) for cell in row]
        short = (cell for cell in row if len(cell) < 40)
        known = [cells.kind(cell) for cell in short if names.fields_of(cell) or names.quality(cell)]
        # `pass` and `accuracy` stand in rows of results too.
        is_data = "number" in kinds[1:] or (len(known) > 1 and "text" not in known)
        is_named = len(row) * 2 > widest and len(known) > 1 and not is_data
        if is_named or is_wide:
            candidates.append(((is_named, -number, len(row)), number))
        if is_named or (is_wide and is_data):
            break
    return max(candidates)


def _grid(rows: Rows, path: str, name: str = "", delimiter: str = "") -> Table:
    start = _header(rows)[1]
    header = [cells.text(cell) or "" for cell in rows[start][1]] if rows else []
    titles = _with_groups(header, rows[start - 1][1]) if start else header
    width = len(header)
    _refuse_too_large(path, len(rows) - start - 1, width)
    table = Table(name=name, size=0, columns={})
    kept: Rows = []
    for line, row in rows[start + 1 :]:
        if len(row) > width and any(map(cells.text, row[width:])):
            cause = f"has {len(row)} cells, and the header has {width}."
            remedy = f"Put quotes around a cell that holds {delimiter!r}."
            table.faults.append((line, f"{cause} {remedy}"))
        elif len(row) < width and "\n" in row[-1]:
            table.faults.append((line, "opens a quote that never ends. Close it."))
        # Joined files repeat their header.
        elif row[-1] != rows[start][1][-1] or [cells.text(one) or "" for one in row] != header:
            kept.append((line, row))
    table.size, table.lines = len(kept), [line for line, _ in kept]
    columns = zip_longest(titles, *(row for _, row in kept))
    for number, (title, *values) in enumerate(islice(columns, width), 1):
        if number <= _LEADING_COLUMNS and names.suggests(title, "model", "setup", "card", "tag"):
            values = _with_merged_cells_filled(values)
        if title or any(map(cells.text, values)):
            spread(Column(title or f"column {number}", _with_objects(values)), table)
    return table


def _with_groups(header: list[str], above: Sequence[Any]) -> list[str]:
    """Names that repeat are told apart by the row above, where each group is named once."""
    groups = [cells.text(cell) or "" for cell in above]
    uses = Counter(filter(None, header))
    if len(set(groups) - {""}) < 2 or max(uses.values(), default=0) < 2:
        return header
    groups += [""] * (len(header) - len(groups))
    filled: Iterator[str] = accumulate(groups, lambda left, cell: cell or left)
    parts = zip(header, groups, filled, strict=False)
    return [f"{top}.{name}" if top and uses[name] > 1 else name or own for name, own, top in parts]


def _with_merged_cells_filled(values: list[Any]) -> list[Any]:
    """People name a block of rows once, in its first row."""
    written = list(filter(None, values))
    is_merged = 1 < len(set(written)) == len(written) <= len(values) / 2 and values[0]
    if not is_merged or 0 in values:
        return values
    return list(accumulate(values, lambda above, cell: cell or above))


def _with_objects(values: list[Any]) -> list[Any]:
    """A column of objects is saved as their text."""
    first = next(filter(None, values), None)
    is_packed = isinstance(first, str) and isinstance(cells.unpacked(first), dict)
    return list(map(cells.unpacked, values)) if is_packed else values


def _sheets(path: str) -> list[Table]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook

    content = io.BytesIO(read_bytes(path, limits.MAX_JSON_BYTES))
    try:
        _refuse_unpacked(path, sum(part.file_size for part in zipfile.ZipFile(content).infolist()))
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        sheets = {name: book.get_sheet_by_name(name).to_python(False) for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(path, "is not a sound .xlsx workbook. Save it again.") from error
    tables = []
    for name, sheet in sheets.items():
        rows: Rows = [(n, row) for n, row in enumerate(sheet, 1) if any(map(cells.text, row))]
        tables.append(_grid(rows, path, name))
    return _with_alike_joined(tables)


def _markdown(text: str, path: str) -> list[Table]:
    if "|" not in text or _OWN_REPORT.search(text):
        return []
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    tables: list[Table] = []
    heading = ""
    rows: list[Any] = []
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            heading = token.content.strip("*_` ")
        elif token.type == "tr_open" and token.map:
            rows.append((token.map[0] + 1, []))
        elif before.type in ("th_open", "td_open"):
            rows[-1][1].append(re.sub(r"\*\*|`", "", token.content).strip("*"))
        elif token.type == "table_close":
            # One with a blank header lists facts.
            tables += [_grid(rows, path, heading)] if any(rows[0][1]) else []
            rows = []
    statements = _STATEMENT.findall(text)
    # One that is stated twice belongs to a section.
    uses = Counter(key for key, _ in statements)
    once = (one for one in statements if uses[one[0]] == 1)
    shared = [one for one in once if names.suggests(one[0], "model", "date", "judge")]
    tables = _with_alike_joined(tables)
    for table in tables:
        table.totals += statements[:_MOST_STATEMENTS]
        for key, value in shared[:_MOST_STATEMENTS]:
            table.add(key, [value] * table.size, is_outer=True)
    return tables


def _with_alike_joined(tables: list[Table]) -> list[Table]:
    """Sheets or sections with one header are one table, in which their names are a column."""
    alike: dict[tuple[str, ...], list[Table]] = {}
    for table in tables:
        known = (header for header, parts in alike.items() if _continues(table, parts[0]))
        alike.setdefault(next(known, tuple(table.columns)), []).append(table)
    joined = []
    for parts in alike.values():
        lines = [line for part in parts for line in part.lines]
        whole = Table(name=parts[0].name, size=len(lines), columns={}, lines=lines, is_section=True)
        if len(parts) > 1:
            whole.add("heading", [part.name for part in parts for _ in part.lines], is_outer=True)
        for name in keys_of(part.columns for part in parts):
            held = (one.columns.get(name) or Column(name, [None] * one.size) for one in parts)
            whole.add(name, [cell for column in held for cell in column.cells])
        joined.append(whole)
    return joined


def _continues(table: Table, earlier: Table) -> bool:
    """Whether it has further cases under much the same header."""
    shared = [name for name in table.columns if name in earlier.columns]
    ids = [name for name in shared[:1] if names.suggests(name, "card", "prompt", "row number")]
    return len(shared) * 2 > max(len(table.columns), len(earlier.columns)) and any(
        table.columns[name].counts.keys().isdisjoint(earlier.columns[name].counts) for name in ids
    )


def _json_lines(text: str, path: str) -> list[Table]:
    _refuse_too_large(path, text.count("\n", 0, -1) + 1)
    lines: list[int] = []
    faults: list[tuple[int | None, str]] = []
    tables = tables_in_chunks(_chunks(text, path, lines, faults), lines)
    if faults and not lines:
        raise InputError(path, faults[0][1], faults[0][0])
    for table in tables:
        table.faults += faults
    return tables


def _chunks(
    text: str, path: str, lines: list[int], faults: list[tuple[int | None, str]]
) -> Iterator[list[dict[str, Any]]]:
    """Adds each record's line to lines, and each other line to faults."""
    numbered = ((n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    while chunk := list(islice(numbered, _LINES_AT_ONCE)):
        parsed: list[Any] = []
        # Many lines at once parse twice as fast, and share their keys in memory.
        with suppress(InputError):
            parsed = parse_json(f"[{','.join([line for _, line in chunk])}]", path)
        if len(parsed) != len(chunk):
            parsed = [_json_or_error(line, path) for _, line in chunk]
        for (number, _), record in zip(chunk, parsed, strict=True):
            if isinstance(record, dict):
                lines.append(number)
            elif isinstance(record, InputError):
                faults.append((number, record.message))
            else:
                faults.append((number, "is no JSON object. Write one object a line."))
        yield [record for record in parsed if isinstance(record, dict)]


def _json_or_error(line: str, path: str) -> Any:
    try:
        return parse_json(line, path)
    except InputError as error:
        return error


def _parquet(path: str) -> list[dict[str, Any]]:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        message = "is Parquet, which needs pyarrow. Install benchdb with its `parquet` extra."
        raise InputError(path, message) from None
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(read_bytes(path, limits.MAX_JSON_BYTES)))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _refuse_unpacked(path, sum(group.total_byte_size for group in groups))
        _refuse_too_large(path, file.metadata.num_rows, file.metadata.num_columns)
        return list(file.read().to_pylist())
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(path, "is not a sound Parquet file. Write it again.") from error


def _refuse_unpacked(path: str, size: int) -> None:
    if size > (limit := 4 * limits.MAX_JSON_BYTES):
        message = f"unpacks to more than the limit of {limit // limits.MB:,} MB. Split it."
        raise InputError(path, message)

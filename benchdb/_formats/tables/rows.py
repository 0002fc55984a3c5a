"""A table's cells as the typed fields of each row. Work goes by column, which is quicker."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from benchdb._formats.tables import cells
from benchdb._formats.tables.cells import Spelling
from benchdb._formats.tables.columns import Layout, getter
from benchdb._formats.tables.files import Table
from benchdb._formats.tables.mapping import TableMapping

_AMOUNTS = ("max_score", "cost_usd", "duration_s", "duration_ms", "standard_error")
_COUNTS = ("tokens_in", "tokens_cached", "tokens_out", "turns", "samples")
_MARKED = ("score", "cards", "models", "criteria")
_AS_RECORDED = ("stack", "tags", "transcript")


class BadCell(NamedTuple):
    """Stands in a column for a cell that could not be read."""

    cause: str


class TypedColumns:
    def __init__(self, table: Table, layout: Layout, mapping: TableMapping) -> None:
        self._table, self._layout = table, layout
        self._names = frozenset(table.columns)
        dates = self.cells(layout["date"][0]) if "date" in layout else ()
        self._spelling = Spelling(mapping.words, table.has_decimal_commas, dates)
        # By the row's index, why it cannot be read.
        self.bad_rows: dict[int, str] = {}

    def cells(self, column: str) -> list[Any]:
        if column in self._names:
            return [row.get(column) for row in self._table.rows]
        return list(map(getter(column), self._table.rows))

    def marks(self, column: str) -> list[Any]:
        """Each is a Mark, a BadCell or None."""
        return _each(self._spelling.mark, column, self.cells(column))

    def value(self, field: str, text: str) -> Any:
        return _each(self._parser(field), field, [text])[0]

    def fields(self, fixed: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Each row's fields but its scores. Once this returns, bad_rows is complete."""
        columns = {
            field: self._field(field, names)
            for field, names in self._layout.items()
            if field not in _MARKED
        }
        keys = [*columns, *fixed]
        rows = zip(*columns.values(), *map(repeat, fixed.values()), strict=False)
        return (dict(zip(keys, row, strict=False)) for row in rows)

    def _field(self, field: str, names: list[str]) -> list[Any]:
        if field in _AS_RECORDED:
            rows = zip(*map(self.cells, names), strict=True)
            return [dict(zip(names, row, strict=True)) for row in rows]
        if len(names) > 1:
            rows = zip(*(map(cells.text, self.cells(name)) for name in names), strict=True)
            return [_joined(field, names, row) for row in rows]
        values = self.cells(names[0])
        kinds = set(map(type, values))
        plain = {int} if field in _COUNTS else {int, float} if field in _AMOUNTS else set()
        if kinds <= plain and all(0 <= value <= cells.LARGEST_AMOUNT for value in values):
            return values if field in _COUNTS else list(map(float, values))
        values = _each(self._parser(field), names[0], values)
        if BadCell in set(map(type, values)):
            for index, value in enumerate(values):
                if type(value) is BadCell:
                    remedy = f"To do without this column: --column {field}="
                    self.bad_rows.setdefault(index, f"{value.cause} {remedy}")
        return values

    def _parser(self, field: str) -> Callable[[Any], Any]:
        if field == "duration_s":
            return self._spelling.seconds
        if field in _AMOUNTS:
            return self._spelling.amount
        if field in _COUNTS:
            return self._spelling.count
        return self._spelling.moment if field == "date" else cells.text


@lru_cache(maxsize=256)
def key_of(column: str) -> str:
    return re.sub(r"\W+", "_", column.lower()).strip("_")


def _each(parse: Callable[[Any], Any], column: str, values: list[Any]) -> list[Any]:
    def parsed(cell: Any) -> Any:
        try:
            return parse(cell)
        except ValueError as error:
            return BadCell(f"has `{column}` {str(cell)[:60]!r}, which {error}")

    # Most columns repeat a few values. By type, since true and 1 are equal but mean other things.
    remembered = lru_cache(maxsize=None, typed=True)(parsed)
    try:
        return list(map(remembered, values))
    except TypeError:
        # A list or a record cannot be remembered.
        return list(map(parsed, values))


def _joined(field: str, names: list[str], parts: tuple[str | None, ...]) -> str:
    if field == "card":
        return "/".join(filter(None, parts))
    return " ".join(f"{key_of(n)}={part}" for n, part in zip(names, parts, strict=True) if part)

"""Records as columns. They are plain lists, so that a small file needs no pandas."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from benchdb._formats.tables import cells, names

Kind = Literal["empty", "verdict", "boolean", "number", "text", "nested"]
_CELLS_CONSULTED = 500
_LONGEST_LABEL = 80
_MOST_SYSTEMS = 60
_MOST_GOALS = 30


class Column:
    def __init__(self, name: str, values: Sequence[Any], *, is_outer: bool = False) -> None:
        self.name, self.cells = name, values
        # It stood around the records, and so was not measured on any one of them.
        self.is_outer = is_outer
        self.key = names.key_of(names.unwrapped(name))
        self.ranks = names.suggested(name)
        self.quality = names.quality(name)

    def suggests(self, *fields: str) -> bool:
        return not self.ranks.keys().isdisjoint(fields)

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.cells))

    @cached_property
    def texts(self) -> Sequence[str | None]:
        return self.each(cells.text)

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each text occurs."""
        counts: Counter[Any] = Counter(self.texts)
        del counts[None]
        return counts

    @cached_property
    def kind(self) -> Kind:
        """What most cells are, so that one mistyped cell changes nothing."""
        filled = (cell for cell in self.cells if cell is not None and cell != "")
        kinds = Counter(map(cells.kind, islice(filled, _CELLS_CONSULTED)))
        del kinds["empty"]
        if not kinds or kinds["nested"]:
            return "nested" if kinds else "empty"
        # A reason may start with its verdict.
        is_reason = kinds["verdict"] and self.suggests("reason", "notes")
        if is_reason or kinds["text"] > kinds.total() * (0.5 if self.quality else 0.2):
            return "text"
        return "number" if kinds["number"] else "verdict" if kinds["verdict"] else "boolean"

    @property
    def is_measurable(self) -> bool:
        is_mark = self.kind in ("verdict", "boolean", "number")
        return is_mark and not (self.is_outer or self._holds_goals)

    @property
    def is_graded(self) -> bool:
        return bool(self.quality) or self.kind == "verdict"

    @cached_property
    def _holds_goals(self) -> bool:
        """Such as ≥70%."""
        first = self.cells[:_MOST_GOALS]
        return sum(str(cell).startswith(("≥", "≤", ">", "<")) for cell in first) * 2 > len(first)

    @property
    def is_file_wide(self) -> bool:
        return self.is_outer and len(self.counts) <= 1

    @cached_property
    def numbers(self) -> set[float]:
        """For telling what the column is, and never for storing."""
        return set(self.each(cells.rough_number)) - {None}

    @property
    def is_binary(self) -> bool:
        return self.kind != "number" or self.numbers <= {0, 1}

    @property
    def is_consecutive(self) -> bool:
        """As the numbers of trials or rows are."""
        first = min(self.numbers, default=-1)
        return first in (0, 1) and self.numbers == {first + n for n in range(len(self.numbers))}

    @property
    def is_label(self) -> bool:
        return self.kind != "nested" and 0 < max(map(len, self.counts), default=0) <= _LONGEST_LABEL

    @cached_property
    def holds_systems(self) -> bool:
        """Whether its values read like `baseline` and `gpt-4o`."""
        if self.kind != "text" or not 1 < len(self.counts) <= _MOST_SYSTEMS:
            return False
        known = [len(text) < 45 and names.names_a_system(text) for text in self.counts]
        return sum(known) * 2 >= len(known)

    def take(self, rows: Sequence[int]) -> "Column":
        return Column(self.name, list(map(self.cells.__getitem__, rows)), is_outer=self.is_outer)

    def each(self, convert: Callable[[Any], Any]) -> list[Any]:
        """Most columns repeat a few values, and each is converted once."""
        # True and 1 are one key, and lists are none.
        is_nested = any(issubclass(kind, list | dict) for kind in self.types)
        if is_nested or (bool in self.types and self.types & {int, float}):
            return list(map(convert, self.cells))
        converted = {cell: convert(cell) for cell in set(self.cells)}
        return list(map(converted.__getitem__, self.cells))


@dataclass(slots=True, kw_only=True)
class Table:
    # The key, sheet or heading that the records stand under.
    name: str = ""
    size: int
    columns: dict[str, Column]
    # Each row's line. Empty where the file has no line for a row.
    lines: Sequence[int] = ()
    # The line and cause of each row that could not be split into cells.
    faults: list[tuple[int | None, str]] = field(default_factory=list)
    # Figures that stand around the records, by name.
    totals: list[tuple[str, Any]] = field(default_factory=list)
    # Sentences on what was left out.
    notes: list[str] = field(default_factory=list)
    has_decimal_commas: bool = False
    # False for the fields of a single object.
    is_listed: bool = True
    # It is a sheet of a workbook, or a table of a report.
    is_section: bool = False
    # The column of the keys under which its records stood side by side, in each of several others.
    beside: str | None = None

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns.values())

    def add(self, name: str, values: Sequence[Any], *, is_outer: bool = False) -> Column:
        """Under a longer name, where this one is taken."""
        free, number = name, 1
        while free in self.columns:
            number += 1
            free = f"{name} ({number})"
        self.columns[free] = Column(free, values, is_outer=is_outer)
        return self.columns[free]

    def take(self, rows: Sequence[int], without: Iterable[str] = ()) -> "Table":
        """These rows, which may repeat."""
        left_out = set(without)
        columns = {one.name: one.take(rows) for one in self if one.name not in left_out}
        lines = [self.lines[row] for row in rows] if self.lines else ()
        return replace(self, size=len(rows), columns=columns, lines=lines, notes=[*self.notes])


def from_records(records: Sequence[Mapping[str, Any]], name: str = "") -> Table:
    table = Table(name=name, size=len(records), columns={})
    for key in keys_of(records):
        table.add(str(key).strip(), [record.get(key) for record in records])
    return table


def keys_of(records: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(key for shape in dict.fromkeys(map(tuple, records)) for key in shape))


def rows_of(*columns: Column) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.texts for column in columns), strict=True)


def distinct(*columns: Column) -> int:
    """How many combinations of values these columns have."""
    return len(set(rows_of(*columns))) or 1

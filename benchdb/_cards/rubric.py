"""Rubric tables, as cards state them and as score.md fills them in.

Each row is either read or refused with its line: none is passed over.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.reading.files import FilePath
from benchdb._core.reading.markdown import split_cells, table_lines, visible_lines, without_emphasis
from benchdb._core.reading.values import is_unknown, parse_number
from benchdb._core.records import Criterion, CriterionKind

_COLUMN_NAMES = {
    "name": ("#", "id", "no", "nr", "row", "ref", "item"),
    "description": ("criterion", "criteria", "check", "description", "requirement"),
    "max": ("max", "maximum", "max points", "max pts", "max score", "out of", "possible"),
    "points": ("pts", "points", "point"),
    "award": ("awarded", "award", "score", "points awarded", "awarded points", "earned", "given"),
    "evidence": ("evidence",),
    "notes": ("notes", "note", "comment", "comments", "reason"),
}
_COLUMN_OF = {name: column for column, names in _COLUMN_NAMES.items() for name in names}
_ROW_NAME = re.compile(r"(?i)([MJ])[ -]?(\d{1,4}(?:\.\d{1,3})?[a-z]?)[.:)]?")
_ROW_WITHOUT_PIPES = re.compile(r"(?im)^[ |]*([MJ]\d{1,4})(?:\t| [^|\n]*\d)[^|\n]*$")
_TOTAL_WORDS = frozenset({"total", "totals", "subtotal", "sum"})
_PART_WORDS = frozenset(
    {"machine", "checkable", "checked", "checks", "judged", "sub", "rows", "points", "score"}
    | {"of", "m", "j", "all", "section"}
)
_GRAND_TOTAL = re.compile(r"(?i)(?:grand |overall )?(?:total|sum)(?: score| points)?:?")
_UNIT = re.compile(r"(?i) ?(?:pts?|points?)\.?$")
_OUT_OF = re.compile(r"(?i)/|out of|of")
_KINDS: dict[str, CriterionKind] = {"M": "machine", "J": "judged"}


class Columns(NamedTuple):
    """How many cells a table has, and the place of each that matters."""

    width: int
    name: int
    max: int
    description: int | None
    award: int | None
    evidence: int | None


class RubricRow(NamedTuple):
    """One row. On a card, and until it is scored, it has no points."""

    line: int
    name: str
    kind: CriterionKind
    description: str | None
    max_points: float
    points: float | None
    evidence: str | None
    columns: Columns

    def criterion(self) -> Criterion:
        return Criterion(
            name=self.name,
            kind=self.kind,
            description=self.description,
            max_points=self.max_points,
            points=self.points,
            evidence=self.evidence,
        )


class TotalRow(NamedTuple):
    line: int
    max_points: float | None
    points: float | None


@dataclass(frozen=True, slots=True)
class Rubric:
    rows: tuple[RubricRow, ...]
    # The table's own total of all rows, where it has one.
    total: TotalRow | None


def parse_rubric(text: str, path: FilePath, *, scored: bool = False) -> Rubric:
    """The rows of all rubric tables in a Markdown text. With scored, awards are read too."""
    lines = visible_lines(text, path)
    reader = _TableReader(scored)
    for line, typed, is_header in table_lines(lines):
        try:
            reader.take(line, typed, is_header)
        except ValueError as error:
            raise InputError(path, str(error), line) from error
    rows, totals = reader.rows, reader.totals
    row_lines = {row.line for row in rows.values()}
    for line, typed in enumerate(lines, start=1):
        stray = typed and line not in row_lines and _ROW_WITHOUT_PIPES.match(typed)
        if stray and stray[1].upper() not in rows and (line - 1 in row_lines or "\t" in typed):
            message = f"row {stray[1]} stands outside the table. Put `|` between its cells."
            raise InputError(path, message, line)
    # Several rows called Total belong to the parts of a split rubric.
    is_grand = len(totals) == 1 and all(line < totals[0].line for line in row_lines)
    return Rubric(tuple(rows.values()), totals[0] if is_grand else None)


class _TableReader:
    """Takes one row after another. A header holds until the next, also across blank lines."""

    def __init__(self, scored: bool) -> None:
        self.rows: dict[str, RubricRow] = {}
        self.totals: list[TotalRow] = []
        self._scored = scored
        self._columns: Columns | None = None
        self._is_under_broken_header = False
        self._last_line = -1

    def take(self, line: int, typed: str, is_header: bool) -> None:
        columns = self._columns
        follows_table = line == self._last_line + 1
        self._last_line = line + is_header
        if columns and (row := _plain_row(line, typed, columns)) and row.name not in self.rows:
            self.rows[row.name] = row
            return
        cells = split_cells(typed, columns.width if columns else None)
        name = _row_name(cells[columns.name if columns and columns.name < len(cells) else 0])
        if name is None:
            header = _columns(tuple(cells), self._scored)
            if header or (is_header and not follows_table):
                self._columns = header
                self._is_under_broken_header = _is_meant_as_rubric(tuple(cells), self._scored)
                return
        if columns is None:
            # A card's other tables may remark on rows that its rubric has stated.
            is_remark = name in self.rows and not self._scored
            if (name and not is_remark) or (self._is_under_broken_header and follows_table):
                raise ValueError(_no_header(name or cells[0][:60], self._scored))
        elif name is None:
            if follows_table or typed.lstrip()[0] == "|" or _holds_number(cells, columns.max):
                self.totals.extend(_unnamed_row(line, cells, columns))
            else:
                self._last_line = -1
        elif name in self.rows:
            raise ValueError(f"repeats {name} of line {self.rows[name].line}. Keep one of the two.")
        else:
            self.rows[name] = _row(line, name, cells, columns)


def _plain_row(line: int, typed: str, columns: Columns) -> RubricRow | None:
    """A short cut for a well-formed row that ends in its evidence, before which rows repeat."""
    if columns.evidence != columns.width - 1 or typed[-1] != "|" or "\\" in typed:
        return None
    start, _, evidence = typed[:-1].rpartition("|")
    known = _row_start(start, columns)
    return known and RubricRow(line, *known[1:6], evidence.strip() or None, columns)


@lru_cache(maxsize=16384)
def _row_start(start: str, columns: Columns) -> RubricRow | None:
    cells = [cell.strip() for cell in start.removeprefix("|").split("|")]
    if not start.startswith("|") or len(cells) != columns.width - 1:
        return None
    name = _row_name(cells[columns.name])
    try:
        return _row(0, name, [*cells, ""], columns) if name else None
    except ValueError:
        return None


def _no_header(name: str, scored: bool) -> str:
    header = "| # | Criterion | Max | Awarded | Evidence |" if scored else "| # | Criterion | Pts |"
    return f"row {name} is in a table whose columns are not known. Head it with `{header}`."


@lru_cache(maxsize=1024)
def _row_name(cell: str) -> str | None:
    match = _ROW_NAME.fullmatch(without_emphasis(cell))
    return match[1].upper() + match[2].lower() if match else None


def _column_of(cell: str) -> str | None:
    title = re.sub(r"\([^()]*\)|[*_`.:\\]", " ", cell.lower())
    return _COLUMN_OF.get(" ".join(title.split()))


@lru_cache(maxsize=256)
def _is_meant_as_rubric(cells: tuple[str, ...], scored: bool) -> bool:
    known = set(map(_column_of, cells))
    telling = {"max", "points", "award", "name"} if scored else {"max", "points"}
    return "description" in known and bool(known & telling)


@lru_cache(maxsize=256)
def _columns(cells: tuple[str, ...], scored: bool) -> Columns | None:
    places: dict[str, int] = {}
    repeated = None
    for place, cell in enumerate(cells):
        column = _column_of(cell)
        if column and places.setdefault(column, place) != place:
            repeated = cell
    # Points is the maximum, unless another column is.
    if "points" in places:
        places.setdefault("award" if "max" in places else "max", places["points"])
    if not cells[0]:
        places.setdefault("name", 0)
    if "name" not in places or "max" not in places or (scored and "award" not in places):
        return None
    if repeated:
        raise ValueError(f"has two columns that both mean `{repeated}`. Keep one of the two.")
    return Columns(
        width=len(cells),
        name=places["name"],
        max=places["max"],
        description=places.get("description"),
        award=places.get("award") if scored else None,
        evidence=places.get("evidence", places.get("notes")) if scored else None,
    )


def _row(line: int, name: str, cells: list[str], columns: Columns) -> RubricRow:
    if len(cells) != columns.width:
        cells = _fitted(name, cells, columns)
    try:
        maximum = _points(cells[columns.max])
    except ValueError as error:
        raise ValueError(f"the maximum of {name}, `{cells[columns.max][:80]}`, {error}") from error
    if maximum is None or maximum < 0:
        raise ValueError(f"{name} has no maximum of 0 or more. Fill it in.")
    award = None
    if columns.award is not None:
        try:
            award = _award(cells[columns.award], maximum)
        except ValueError as error:
            raise ValueError(
                f"the award of {name}, `{cells[columns.award][:80]}`, {error}"
            ) from error
    description = None if columns.description is None else cells[columns.description] or None
    evidence = None if columns.evidence is None else cells[columns.evidence] or None
    return RubricRow(line, name, _KINDS[name[0]], description, maximum, award, evidence, columns)


def _fitted(name: str, cells: list[str], columns: Columns) -> list[str]:
    last = columns.width - 1
    if len(cells) < columns.width:
        return cells + [""] * (columns.width - len(cells))
    if not any(cells[columns.width :]):
        return cells
    # A number where the evidence starts means that a stray pipe has shifted the award there.
    if columns.evidence == last and not _holds_number(cells, last):
        return [*cells[:last], " | ".join(cells[last:])]
    raise ValueError(
        f"row {name} has {len(cells)} cells, and its header has {columns.width}. "
        "Write a pipe within a cell as `\\|`."
    )


@lru_cache(maxsize=1024)
def _points(cell: str) -> float | None:
    text = without_emphasis(cell)
    return None if is_unknown(text) else parse_number(_UNIT.sub("", text))


@lru_cache(maxsize=1024)
def _award(cell: str, maximum: float) -> float | None:
    typed, *out_of = _OUT_OF.split(cell, maxsplit=1)
    if is_unknown(without_emphasis(cell)):
        return None
    if out_of and _points(out_of[0]) != maximum:
        raise ValueError(f"is not out of the row's maximum, {maximum:g}. Write the points alone.")
    award = _points(typed)
    if award is not None and not 0 <= award <= maximum:
        side = "below 0" if award < 0 else f"above its maximum of {maximum:g}"
        raise ValueError(f"is {side}. Award from 0 to {maximum:g}.")
    return award


def _number_in(cells: list[str], place: int | None) -> float | None:
    try:
        return None if place is None else _points(cells[place].partition("/")[0])
    except (IndexError, ValueError):
        return None


def _holds_number(cells: list[str], place: int | None) -> bool:
    return _number_in(cells, place) is not None


def _unnamed_row(line: int, cells: list[str], columns: Columns) -> list[TotalRow]:
    """Totals and captions may stand among the rows. Anything else has lost its name."""
    words = [
        without_emphasis(cells[place])
        for place in (columns.name, columns.description)
        if place is not None and place < len(cells)
    ]
    label = next(filter(None, words), "")
    if _GRAND_TOTAL.fullmatch(label):
        return [TotalRow(line, _number_in(cells, columns.max), _number_in(cells, columns.award))]
    said = set(re.findall(r"[a-z]+", label.lower()))
    is_subtotal = said & _TOTAL_WORDS and said <= _TOTAL_WORDS | _PART_WORDS
    if is_subtotal or sum(map(bool, cells)) == 1:
        return []
    raise ValueError(
        f"the rubric row `{label[:60]}` has no id. "
        "Name machine-checked rows M1, M2, ... and judged rows J1, J2, ..."
    )

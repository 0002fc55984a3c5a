"""A column's cells as the measurements of one metric, and what the file states about it."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from benchdb._core.records import Metric
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.cells import Mark, Spelling
from benchdb._formats.tables.table import Column

_PERCENT = re.compile(r"(^|_)(%|percent\w*|pct)(_|$)")
_UNIT = re.compile(r"_(ms|s|usd|mb|gb)$")
_ROUNDING = 1e-9


@dataclass(slots=True, kw_only=True)
class Measured:
    name: str
    column: Column
    values: list[float | None]
    # By row: a cell that says `error`, `pending` or `skipped`, and one that cannot be read.
    words: dict[int, str] = field(default_factory=dict)
    bad: dict[int, ValueError] = field(default_factory=dict)
    # Each row's points and what they are out of, where the file or the mapping says.
    points: Sequence[float | None] | None = None
    maxima: Sequence[float | None] | None = None
    maximum: float | None = None
    is_verdict: bool = False

    def stated(self, suite: str, *, is_main: bool, threshold: float | None) -> Metric:
        unit = _UNIT.search(self.column.key)
        return Metric(
            suite=suite,
            name=self.name,
            better="higher" if self.is_verdict else None,
            minimum=0.0 if self.maximum else None,
            maximum=self.maximum,
            unit="%" if self.maximum == 100 else unit and unit[1],
            is_verdict=self.is_verdict,
            is_main=is_main,
            threshold=threshold,
        )


def parsed(column: Column, parse: Callable[[Any], Any]) -> tuple[list[Any], dict[int, ValueError]]:
    """The values, with None in each row whose cell cannot be read."""
    errors = []

    def attempt(cell: Any) -> Any:
        try:
            return parse(cell)
        except ValueError as error:
            errors.append(type(error)(f"has `{column.name}` {str(cell)[:60]!r}, which {error}"))
            return errors[-1]

    values = column.each(attempt)
    if not errors:
        return values, {}
    bad = {row: value for row, value in enumerate(values) if isinstance(value, ValueError)}
    return [None if row in bad else value for row, value in enumerate(values)], bad


def plain_numbers(column: Column) -> list[Any] | None:
    """The quick way, for a column of nothing but finite numbers."""
    with suppress(ValueError, TypeError, OverflowError):
        numbers = list(map(float, column.cells))
        return numbers if math.isfinite(sum(numbers)) else None
    return None


def measure(
    name: str, column: Column, spelling: Spelling, maxima: Sequence[float | None] | None
) -> Measured:
    """maxima is what each row's bare number is out of."""
    one = Measured(name=name, column=column, values=[])
    numbers = plain_numbers(column) if column.kind == "number" and not spelling.words else None
    if numbers is not None and maxima is None and not _PERCENT.search(column.key):
        one.values = numbers
    else:
        marks, one.bad = parsed(column, spelling.mark)
        kinds = {mark for mark in set(marks) if mark}
        if any(mark.form in ("error", "pending", "skipped") for mark in kinds):
            one.words = {
                row: m.form
                for row, m in enumerate(marks)
                if m and m.value is None and m.form != "blank"
            }
        _scale(one, [mark or cells.BLANK for mark in marks], maxima)
    is_named = names.main_rank(column.name) in (0, 1)
    if (
        (is_named or column.kind == "verdict")
        and set(one.values) <= {0, 1, None}
        and one.maximum in (None, 1)
        and maxima is None
    ):
        one.is_verdict = column.kind != "empty"
        one.maximum, one.points = 1.0, one.values
        one.maxima = [1.0] * len(one.values)
    return one


def _scale(one: Measured, marks: list[Mark], maxima: Sequence[float | None] | None) -> None:
    """The first measurement sets the unit, so that a row that is added changes no other."""
    first = next((mark for mark in marks if mark.value is not None), cells.BLANK)
    is_percent = first.maximum == 100 or (
        _PERCENT.search(one.column.key) and not first.maximum and (first.value or 0) > 1
    )
    own = [mark.maximum for mark in marks]
    if maxima is not None:
        own = [mark.maximum or most for mark, most in zip(marks, maxima, strict=True)]
    one.points, one.maxima = [mark.value for mark in marks], own
    known = set(own) - {None}
    if is_percent and maxima is None:
        unit = one.maximum = 100.0
    elif (
        maxima is not None
        and len(set(maxima) - {None}) == 1
        and not names.main_rank(one.column.name) == 0
    ):
        unit = one.maximum = next(most for most in maxima if most is not None)
    elif first.maximum or maxima is not None:
        unit = one.maximum = 1.0
    else:
        unit = 1.0 if (first.value or 0) <= 1 else 100.0
    if known <= {unit} and all(
        m.value is None or (m.maximum and m.value <= unit) for m in set(marks)
    ):
        one.values = list(one.points)
        return
    for row, (mark, most) in enumerate(zip(marks, own, strict=True)):
        value, cause = mark.value, None
        if value is None:
            pass
        elif (
            most
            and not 0 <= value <= most * (1 + _ROUNDING)
            and (maxima is not None or mark.maximum != 100)
        ):
            cause = f"is outside 0 to {most:g}. Correct it, or state the maximum: --set max_score=NUMBER."
        elif most:
            value = value if most == unit else value * unit / most
        elif maxima is not None:
            cause = "has no max_score beside it. Fill that in."
        elif first.maximum and value and (value <= 1) == (unit == 100):
            cause = "is not on the scale of the first row. Write it as that one is."
        if cause:
            one.bad[row] = ValueError(f"has `{one.column.name}` {mark.value:g}, which {cause}")
        one.values.append(None if cause else value)
    if any(value is not None and not 0 <= value <= unit * (1 + _ROUNDING) for value in one.values):
        one.maximum = one.points = one.maxima = None

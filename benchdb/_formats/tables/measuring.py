"""A column's cells as the measurements of one metric, and what the file states about it."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from benchdb._core.metric_names import sense_of
from benchdb._core.records import Metric
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.cells import Mark, Spelling
from benchdb._formats.tables.table import Column

_PERCENT = re.compile(r"(^|_)(%|percent\w*|pct)(_|$)")
_UNIT = re.compile(r"_(ms|s|usd|mb|gb)$")
_RATE = re.compile(r"(/|per[ _])s\b")
_SIGNED = re.compile("reward|correlation|spearman|pearson|bias|sentiment|polarity|change|gain")
_UNMARKED = ("error", "pending", "skipped")
_ROUNDING = 1e-9


@dataclass(slots=True, kw_only=True, eq=False)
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
    has_placeholders: bool = False

    def stated(self, *, is_main: bool, threshold: float | None) -> Metric:
        unit = None if _RATE.search(self.name) else _UNIT.search(self.column.key)
        # Under `hallucinated`, a tick says yes as often as it says well done.
        sense = sense_of(self.name)
        are_ticks = not any(map(str.isascii, self.column.counts))
        is_unsure = are_ticks and (sense.is_two_way or sense.better == "lower")
        return Metric(
            suite="",
            name=self.name,
            better="higher" if self.is_verdict and not is_unsure else None,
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


def plain_numbers(column: Column, kind: type = float) -> list[Any] | None:
    """The quick way, for a column of nothing but finite numbers."""
    with suppress(ValueError, TypeError, OverflowError):
        numbers = list(map(kind, column.cells))
        is_exact = kind is float or column.types <= {int, str}
        return numbers if is_exact and math.isfinite(sum(numbers)) else None
    return None


def measure(
    name: str, column: Column, spelling: Spelling, maxima: Sequence[float | None] | None
) -> Measured:
    """maxima is what each row's bare number is out of."""
    one = Measured(name=name, column=column, values=[])
    numbers = plain_numbers(column) if column.kind == "number" and not spelling.words else None
    one.has_placeholders = (numbers is None or -1 in numbers) and _has_placeholders(column)
    is_plain = maxima is None and not (one.has_placeholders or _PERCENT.search(column.key))
    if numbers is not None and is_plain:
        one.values = numbers
    else:
        marks, one.bad = parsed(column, spelling.mark)
        if one.has_placeholders:
            marks = [Mark(None, None, "error") if m == Mark(-1) else m for m in marks]
        if any(mark and mark.form in _UNMARKED for mark in set(marks)):
            one.words = {row: m.form for row, m in enumerate(marks) if m and m.form in _UNMARKED}
        _scale(one, [mark or cells.BLANK for mark in marks], maxima)
    is_named = names.main_rank(column.name) in (names.VERDICT, names.SUCCESS)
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


def _has_placeholders(column: Column) -> bool:
    """Whether -1 stands for no score, as it does where it lies apart from all other marks."""
    if _SIGNED.search(column.key) or -1 not in column.numbers:
        return False
    others = column.numbers - {-1}
    if min(others, default=-1) < 0:
        return False
    # A loss, a tie and a win are -1, 0 and 1, and a rubric may run from -1 to 2.
    is_scale = others <= {0, 1} or others == {0, 1, 2}
    return not is_scale or names.main_rank(column.name) == names.VERDICT


def _scale(one: Measured, marks: list[Mark], maxima: Sequence[float | None] | None) -> None:
    """Brings the marks into one unit. The first sets it, so that no row changes an earlier one."""
    first = next((mark for mark in marks if mark.value is not None), cells.BLANK)
    stated = set(maxima or ()) - {None}
    if len(stated) == 1 and names.main_rank(one.column.name) != names.VERDICT:
        one.maximum = stated.pop()
    elif maxima is not None:
        one.maximum = 1.0
    elif first.maximum:
        one.maximum = 100.0 if first.maximum == 100 else 1.0
    elif _PERCENT.search(one.column.key) and (first.value or 0) > 1:
        one.maximum = 100.0
    unit = one.maximum or (1.0 if (first.value or 0) <= 1 else 100.0)
    one.points = [mark.value for mark in marks]
    stated_maxima = zip(marks, maxima or repeat(None), strict=False)
    one.maxima = [mark.maximum or most for mark, most in stated_maxima]
    if all(
        value is None or (most == unit and 0 <= value <= unit)
        for value, most in set(zip(one.points, one.maxima, strict=True))
    ):
        one.values = list(one.points)
        return
    for row, (value, most) in enumerate(zip(one.points, one.maxima, strict=True)):
        cause = None if value is None else _misfit(value, most, unit, maxima, first, one.column)
        if cause:
            one.bad[row] = ValueError(f"has `{one.column.name}` {value:g}, which {cause}")
        if value and most and most != unit:
            value *= unit / most
        one.values.append(None if cause else value)
    # A change of 120% or -5% is no share.
    if any(value and not 0 <= value <= unit * (1 + _ROUNDING) for value in one.values):
        one.maximum = None


def _misfit(
    value: float, most: float | None, unit: float, maxima: object, first: Mark, column: Column
) -> str | None:
    has_maxima = maxima is not None
    is_share = has_maxima or most != 100 or (column.quality and 0 <= (first.value or 0) <= 100)
    if most and is_share and not 0 <= value <= most * (1 + _ROUNDING):
        return f"is outside 0 to {most:g}. Correct it, or give the maximum: --set max_score=NUMBER."
    if not most and has_maxima:
        return "has no max_score beside it. Fill that in."
    # Beside 85%, a bare 0.9 is either of two scores.
    if not most and first.maximum and value and (value <= 1) == (unit == 100):
        return "is not on the scale of the first row. Write it as that one is."
    return None

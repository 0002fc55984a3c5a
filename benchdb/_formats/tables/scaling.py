"""What a table's bare numbers are out of."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from benchdb._core.settings import Settings
from benchdb._formats.scales import Scale, lower_is_better, scale_of
from benchdb._formats.tables.cells import Mark
from benchdb._formats.tables.columns import is_count

# Marks out of 5, 10 and 20 are common, so only larger ones are taken for percentages.
_LARGEST_SMALL_SCALE = 20
_ROUNDING = 1e-9
_PERCENT = re.compile(r"(?i)%|percent|(?<![a-z])pct")


def scales_of(marks: Mapping[str, Sequence[Any]], settings: Settings) -> dict[str, Scale]:
    """By column. A wide table's columns share one scale, but for those that the settings name."""
    stated = settings.fields.section("max_scores")
    values = {name: bare_values(column) for name, column in marks.items() if name not in stated}
    shared = _plain_maximum([value for column in values.values() for value in column])
    scales = {name: scale_of(name, (), settings) for name in marks if name in stated}
    for name, column in values.items():
        is_lower_better = lower_is_better(name, settings)
        # An error rate, a latency or a count of 30 could be out of anything.
        largest = max(column, default=0)
        is_unknown = (is_lower_better and largest > 1) or is_count(name, column)
        maximum = None if is_unknown else shared
        if column and _is_in_percent(name, marks[name]):
            # Beside 85%, a bare 0.9 is either of two scores.
            maximum = None if 0 < largest <= 1 and shared != 100 else 100.0
        scales[name] = Scale(maximum, is_lower_better)
    return scales


def _is_in_percent(name: str, marks: Iterable[Any]) -> bool:
    return bool(_PERCENT.search(name)) or any(type(m) is Mark and m.maximum == 100 for m in marks)


def bare_values(marks: Iterable[Any]) -> list[float]:
    return [m.value for m in marks if type(m) is Mark and not m.maximum and m.value is not None]


def _plain_maximum(values: Sequence[float]) -> float | None:
    """1 or 100, where most values leave no doubt: one mistyped cell is no other scale."""
    above_one = [value for value in values if value > 1 + _ROUNDING]
    if not above_one:
        return 1.0
    middle = statistics.median_low(value for value in values if value > 0)
    if middle <= 1:
        small = sum(value <= _LARGEST_SMALL_SCALE for value in above_one)
        return 1.0 if small <= len(values) / 100 and len(above_one) <= len(values) / 4 else None
    is_large = 10 < middle <= 100 and max(above_one) > _LARGEST_SMALL_SCALE
    return 100.0 if is_large and sum(v > 100 for v in above_one) <= len(values) / 4 else None

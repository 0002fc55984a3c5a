"""Typed views of other tools' JSON, where any field may be absent, null or of another shape."""

import datetime as dt
import math
from collections.abc import Iterable
from typing import Any, TypeVar

from benchdb._core.errors import InputError

JsonObject = dict[str, Any]
_Number = TypeVar("_Number", int, float)

# Far above any real count, and low enough that sums of counts fit SQLite's integers.
_LARGEST_COUNT = 10**12


def at(value: Any, *keys: str) -> Any:
    """What lies below these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_list(value: Any) -> list[Any]:
    """One value alone is a list of one."""
    return value if isinstance(value, list) else [value]


def as_object(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def required_text(fields: JsonObject, name: str, path: str) -> str:
    if (text := as_text(fields.get(name))) is None:
        raise InputError(path, f"has no `{name}`. Restore the file as it was written.")
    return text


def as_number(value: Any) -> float | None:
    """None for anything but a finite number."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    try:
        return float(value) if math.isfinite(value) else None
    except OverflowError:
        return None


def as_amount(value: Any) -> float | None:
    """A cost or a duration, which cannot be negative."""
    number = as_number(value)
    return number if number is not None and 0 <= number <= _LARGEST_COUNT else None


def as_count(value: Any) -> int | None:
    amount = as_amount(value)
    return int(amount) if amount is not None and amount.is_integer() else None


def as_time(value: Any) -> dt.datetime | None:
    """An ISO 8601 time, in UTC where it has a zone."""
    try:
        moment = dt.datetime.fromisoformat(value)
        return moment.astimezone(dt.UTC) if moment.tzinfo else moment
    except (TypeError, ValueError, OverflowError):
        return None


def sum_of_known(values: Iterable[_Number | None]) -> _Number | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def first_known(*values: _Number | None) -> _Number | None:
    return next((value for value in values if value is not None), None)


def seconds_between(start: Any, end: Any) -> float | None:
    first, last = as_time(start), as_time(end)
    if first is None or last is None or (first.tzinfo is None) != (last.tzinfo is None):
        return None
    return as_amount((last - first).total_seconds())

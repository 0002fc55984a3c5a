"""One cell as a score, a number, a time or a name, whichever kind of file it came from.

A ValueError's text continues a sentence that starts with the value, and ends in the remedy.
"""

import datetime as dt
import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from benchdb._core.reading import values
from benchdb._core.records import Status


class Mark(NamedTuple):
    """A score cell. It has a maximum where it says so itself, as 85%, 3/4 and `pass` do."""

    value: float | None
    maximum: float | None = None
    status: Status = "scored"


_SKIPPED = frozenset({"skip", "skipped", "not run"})
_PASSED, _FAILED = Mark(1.0, 1.0), Mark(0.0, 1.0)
_WORDS: dict[str, Mark | None] = {
    **dict.fromkeys(("true", "pass", "passed", "yes", "y", "correct", "success", "ok"), _PASSED),
    **dict.fromkeys(("resolved", "solved", "✓", "✔", "✔️", "✅"), _PASSED),
    **dict.fromkeys(("false", "fail", "failed", "no", "n", "incorrect", "failure"), _FAILED),
    **dict.fromkeys(("unresolved", "unsolved", "wrong", "✗", "✘", "❌"), _FAILED),
    **dict.fromkeys(("error", "errored", "api_error", "infra_error"), Mark(None, None, "error")),
    **dict.fromkeys(("pending", "unscored"), Mark(None, None, "pending")),
    **dict.fromkeys((*values.UNKNOWN, "nan", "#n/a", *_SKIPPED)),
}
_BLANKS = values.UNKNOWN | {"nan", "nat", "#n/a"}
_FRACTION = re.compile(r"([\d.,]+) ?(?:/| of ) ?([\d.,]+)")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_CURRENCY = re.compile(r"(?i)^(?:US ?)?\$|^USD|(?:\$|USD)$")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)")
_SECONDS_SINCE_1970 = re.compile(r"1\d{9}(\d{3})?(?:\.\d+)?")
# As a clock, as people abbreviate, and as ISO 8601. Each gives days, hours, minutes and seconds.
_DURATIONS = (
    re.compile(r"(?:(\d+) days?,? )?(\d+):(\d\d):(\d\d(?:[.,]\d+)?)"),
    re.compile(r"()(?:([\d.,]+) ?h ?)?(?:([\d.,]+) ?m(?:in)? ?)?(?:([\d.,]+) ?s(?:ec(?:onds)?)?)?"),
    re.compile(r"P(?:(\d+)D)?T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"),
)
LARGEST_AMOUNT = 10**15


def is_blank(cell: Any) -> bool:
    return (
        cell is None or cell != cell or (isinstance(cell, str) and cell.strip().lower() in _BLANKS)
    )


def text(cell: Any) -> str | None:
    """None for an empty cell. A model may well be called `none`, so that stays."""
    if isinstance(cell, str):
        return cell.strip() or None
    if cell is None or cell != cell:
        return None
    if isinstance(cell, bool | dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def status(cell: Any) -> Status | None:
    word = _WORDS.get(str(cell).strip().lower())
    return word.status if word and word.status != "scored" else None


def is_skipped(status: str | None) -> bool:
    return status is not None and status.lower() in _SKIPPED


class Spelling:
    """How one table writes its scores, numbers and dates."""

    def __init__(
        self, words: Mapping[str, str], has_decimal_commas: bool, dates: Iterable[Any] = ()
    ) -> None:
        self._words = words
        self._has_decimal_commas = has_decimal_commas
        self._is_day_first = _is_day_first(dates)

    def mark(self, cell: Any) -> Mark | None:
        """None where the run did not happen."""
        if isinstance(cell, bool):
            return _PASSED if cell else _FAILED
        if not isinstance(cell, str):
            return None if is_blank(cell) else Mark(self._number(cell))
        word = cell.strip().lower()
        word = self._words.get(word, word).strip().lower()
        if word in _WORDS:
            return _WORDS[word]
        if word.endswith("%"):
            return Mark(self._number(word[:-1]), 100.0)
        if fraction := _FRACTION.fullmatch(word):
            return Mark(self._number(fraction[1]), self._number(fraction[2]))
        if not any(letter.isdigit() for letter in word):
            raise ValueError(f"is no score. Correct it, or give its worth: --word '{word}=SCORE'.")
        return Mark(self._number(word))

    def amount(self, cell: Any) -> float | None:
        if is_blank(cell):
            return None
        return _in_range(self._number(_CURRENCY.sub("", cell) if isinstance(cell, str) else cell))

    def seconds(self, cell: Any) -> float | None:
        has_units = isinstance(cell, str) and (":" in cell or not cell[-1:].isdigit())
        for form in _DURATIONS if has_units and not is_blank(cell) else ():
            if found := form.fullmatch(cell.strip()):
                parts = zip(found.groups(), (86400, 3600, 60, 1), strict=True)
                return _in_range(sum(self._number(part) * unit for part, unit in parts if part))
        return self.amount(cell)

    def count(self, cell: Any) -> int | None:
        if is_blank(cell):
            return None
        spelled = text(cell) or ""
        is_grouped = self._has_decimal_commas and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", spelled)
        number = values.parse_integer(spelled.replace(".", "") if is_grouped else spelled)
        return int(_in_range(number))

    def moment(self, cell: Any) -> dt.date | dt.datetime | None:
        if is_blank(cell):
            return None
        spelled = cell.isoformat() if isinstance(cell, dt.date) else text(cell) or ""
        if stamp := _SECONDS_SINCE_1970.fullmatch(spelled):
            return dt.datetime.fromtimestamp(float(spelled) / (1000 if stamp[1] else 1), dt.UTC)
        if self._is_day_first is not None and (parts := _DAY_AND_MONTH.match(spelled)):
            day, month = (parts[1], parts[3]) if self._is_day_first else (parts[3], parts[1])
            spelled = f"{parts[4]}-{month:0>2}-{day:0>2}{spelled[parts.end() :]}"
        moment = values.parse_moment(spelled)
        # Spreadsheets and pandas write a day as its midnight.
        if isinstance(moment, dt.datetime) and not moment.tzinfo and moment.time() == dt.time():
            return moment.date()
        return moment

    def _number(self, cell: Any) -> float:
        if isinstance(cell, str):
            if self._has_decimal_commas and _DECIMAL_COMMA.fullmatch(cell.strip()):
                cell = cell.replace(",", ".")
            return values.parse_number(cell)
        with suppress(OverflowError):
            if isinstance(cell, int | float | Decimal) and math.isfinite(cell):
                return float(cell)
        raise ValueError("is not a number. Write one such as 7.5.")


def _in_range(number: float) -> float:
    if not 0 <= number <= LARGEST_AMOUNT:
        raise ValueError("is negative or too large. Correct it.")
    return number


def _is_day_first(dates: Iterable[Any]) -> bool | None:
    """A 25/03/2026 settles what 04/03/2026 in the same column means."""
    orders = set()
    for date in {cell.strip() for cell in dates if isinstance(cell, str)}:
        if (parts := _DAY_AND_MONTH.match(date)) and max(int(parts[1]), int(parts[3])) > 12:
            orders.add(int(parts[1]) > 12)
    return orders.pop() if len(orders) == 1 else None

"""One cell as a measurement, an amount, a time or a name, whichever kind of file it came from.

A ValueError's text continues a sentence that starts with the value, and ends in the remedy.
"""

import ast
import datetime as dt
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from benchdb._core.provider_errors import is_provider_error
from benchdb._core.reading import values


class Mark(NamedTuple):
    """A measured cell. It has a maximum where it says so itself, as 85%, 3/4 and `pass` do."""

    value: float | None
    maximum: float | None = None
    form: Literal["number", "verdict", "boolean", "blank", "skipped", "error", "pending"] = "number"


class UnknownWord(ValueError):
    pass


_SPELLED = {
    Mark(1.0, 1.0, "verdict"): """pass passed correct success succeeded successful ok resolved
        solved satisfactory hit ✓ ✔ ✅ ☑ 🟢 👍 correcto correcta correto aprobado aprovado réussi
        éxito exito passou
        đạt bestanden richtig korrekt верно 通过 正确 成功 合格 正解 정답 통과 성공""",
    Mark(0.0, 1.0, "verdict"): """fail failed incorrect failure unresolved unsolved wrong miss ko
        falhou unsatisfactory ✗ ✘ ❌ ✖ × 🔴 👎 incorrecto incorrecta incorreto fallido reprovado
        échec fallo échoué fehlgeschlagen неверно 失败 未通过 不通过 错误 不合格 不正解 失敗
        오답 실패""",
    Mark(1.0, 1.0, "boolean"): "true yes y sí si sim oui ja wahr vrai verdadero да 是",
    Mark(0.0, 1.0, "boolean"): "false no n não non nein falsch faux falso нет 否",
    Mark(None, None, "error"): "error errored err api_error infra_error",
    Mark(None, None, "pending"): "pending unscored running queued",
    Mark(None, None, "skipped"): "skip skipped not_run",
}
BLANK = Mark(None, None, "blank")
_BLANKS = values.UNKNOWN | {"nan", "nat", "<na>", "inf", "-inf", "#n/a", "#div/0!", "#value!"}
_WORDS = {word: mark for mark, words in _SPELLED.items() for word in words.split()}
_WORDS |= {**dict.fromkeys(_BLANKS, BLANK), "not run": _WORDS["skip"]}
_LONGEST_MARK = 60
_LONGEST_OBJECT = 1_000_000
# Such as "✅ PASS", "FAIL (timeout)" and "0.8 ± 0.1", of which the start counts.
_DECORATED = re.compile(
    r"([✓✔✅☑🟢✗✘❌✖🔴]).*|(.+?) ?(?:[(±✓✔✅✗✘❌↑↓]|\+/-).*|[^\w\s.+−$-]+ ?(.+)"
)
_EXPLAINED = re.compile(r"(?i)(pass|fail|(?:in)?correct|not run|skipped)(?:ed)?(?: [-–—(]|:)")
_FRACTION = re.compile(r"([\d.,]+) ?(?:/| of ) ?([\d.,]+)")
_AMOUNT = re.compile(
    r"(?:us ?)?\$? ?([-+−]?[\d.][\d.,_'’ \u00a0\u202f]*(?:e[-+]?\d+)?)(ms|s|\$|usd)?"
)
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_SECONDS_SINCE_1970 = re.compile(r"1\d{9}(\d{3})?(?:\.\d+)?")
_COMPACT_TIME = re.compile(
    r"(20\d\d)-?(\d\d)-?(\d\d)[T_ -](\d\d)[-_]?(\d\d)[-_]?(\d\d)(?:-\d{3})?(Z?)"
)
# As a clock, as people abbreviate, and as ISO 8601. Each gives days, hours, minutes and seconds.
_DURATIONS = (
    re.compile(r"(?:(\d+) days?,? )?(\d+):(\d\d):(\d\d(?:[.,]\d+)?)"),
    re.compile(r"()(?:([\d.,]+) ?h ?)?(?:([\d.,]+) ?m(?:in)? ?)?(?:([\d.,]+) ?s(?:ec(?:onds)?)?)?"),
    re.compile(r"P(?:(\d+)D)?T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"),
)
LARGEST_AMOUNT = 10**15


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return len(cell) < _LONGEST_MARK and cell.strip().lower() in _BLANKS
    return cell is None or cell != cell or cell in ([], {})


def text(cell: Any) -> str | None:
    """None for an empty cell. A model may well be called `none`, so that stays."""
    if isinstance(cell, str):
        return (cell if cell.isascii() else unicodedata.normalize("NFC", cell)).strip() or None
    if is_blank(cell):
        return None
    if isinstance(cell, bool | dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def unpacked(cell: Any) -> Any:
    """The list or object that a cell spells as JSON or, as pandas writes it, as Python."""
    if isinstance(cell, str) and cell.startswith(("[", "{")) and len(cell) < _LONGEST_OBJECT:
        # literal_eval takes nothing but literals, and runs nothing.
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                return json.loads(json.dumps(parse(cell)))
    return cell


def kind(cell: Any) -> str:
    if isinstance(cell, str):
        is_prose = len(cell) > _LONGEST_MARK and not _EXPLAINED.match(cell)
        return "text" if is_prose else _kind_of_text(cell)
    if isinstance(cell, list | dict):
        return "nested" if cell else "empty"
    if isinstance(cell, bool):
        return "boolean"
    return "empty" if is_blank(cell) else "text" if isinstance(cell, dt.date) else "number"


@lru_cache(maxsize=8192)
def _kind_of_text(cell: str) -> str:
    try:
        mark = _LENIENT.mark(cell)
    except ValueError:
        return "text"
    return "empty" if mark.value is None else mark.form


def form_of(status: str | None) -> str | None:
    mark = _WORDS.get(status.lower()) if status else None
    return mark and mark.form


@dataclass(frozen=True, slots=True)
class Spelling:
    """How one table writes its measurements and dates."""

    words: Mapping[str, str] = field(default_factory=dict)
    has_decimal_commas: bool = False
    is_day_first: bool | None = None

    def mark(self, cell: Any) -> Mark:
        if isinstance(cell, bool):
            return Mark(float(cell), 1.0, "boolean")
        if not isinstance(cell, str):
            is_missing = is_blank(cell) or cell in (math.inf, -math.inf)
            return BLANK if is_missing else Mark(self._number(cell))
        word = (text(cell) or "").lower().replace("\ufe0f", "")
        word = self.words.get(word, word).strip().lower()
        found = _EXPLAINED.match(word) or _DECORATED.fullmatch(word[:_LONGEST_MARK])
        if found and word not in _WORDS:
            word = found[1] or found[2] or found[3]
            word = self.words.get(word, word)
        if word in _WORDS:
            return _WORDS[word]
        if word.endswith("%"):
            return Mark(self._number(word[:-1]), 100.0)
        if (fraction := _FRACTION.fullmatch(word)) and self._number(fraction[2]):
            return Mark(self._number(fraction[1]), self._number(fraction[2]))
        if fraction or word.startswith("error") or is_provider_error(cell if " " in word else ""):
            return BLANK if fraction else _WORDS["error"]
        if not any(letter.isdigit() for letter in word):
            raise UnknownWord(f"is no score. Correct it, or give its worth: --word '{word}=SCORE'.")
        return Mark(self._number(found[1] if (found := _AMOUNT.fullmatch(word)) else word))

    def amount(self, cell: Any) -> float | None:
        if is_blank(cell):
            return None
        spelled = cell.lower().removeprefix("usd").strip() if isinstance(cell, str) else ""
        found = _AMOUNT.fullmatch(spelled)
        return _in_range(self._number(found[1] if found else cell))

    def seconds(self, cell: Any) -> float | None:
        has_units = isinstance(cell, str) and (":" in cell or not cell[-1:].isdigit())
        for form in _DURATIONS if has_units and not is_blank(cell) else ():
            if found := form.fullmatch(cell.strip()):
                parts = zip(found.groups(), (86400, 3600, 60, 1), strict=True)
                return _in_range(sum(self._number(part) * unit for part, unit in parts if part))
        amount = self.amount(cell)
        return amount / 1000 if amount and has_units and cell.rstrip().endswith("ms") else amount

    def count(self, cell: Any) -> int | None:
        if is_blank(cell):
            return None
        spelled = text(cell) or ""
        if self.has_decimal_commas and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", spelled):
            spelled = spelled.replace(".", "")
        return int(_in_range(values.parse_integer(spelled)))

    def moment(self, cell: Any) -> dt.date | dt.datetime | None:
        if is_blank(cell):
            return None
        spelled = cell.isoformat() if isinstance(cell, dt.date) else text(cell) or ""
        if stamp := _SECONDS_SINCE_1970.fullmatch(spelled):
            return dt.datetime.fromtimestamp(float(spelled) / (1000 if stamp[1] else 1), dt.UTC)
        if self.is_day_first is not None and (parts := _DAY_AND_MONTH.match(spelled)):
            day, month = (parts[1], parts[3]) if self.is_day_first else (parts[3], parts[1])
            year = parts[4] if len(parts[4]) == 4 else f"20{parts[4]}"
            spelled = f"{year}-{month:0>2}-{day:0>2}{spelled[parts.end() :]}"
        elif compact := _COMPACT_TIME.fullmatch(spelled):
            spelled = compact.expand(r"\1-\2-\3T\4:\5:\6\7")
        moment = values.parse_moment(spelled)
        # Spreadsheets and pandas write a day as its midnight.
        if isinstance(moment, dt.datetime) and not moment.tzinfo and moment.time() == dt.time():
            return moment.date()
        return moment

    def _number(self, cell: Any) -> float:
        if isinstance(cell, str):
            if self.has_decimal_commas and _DECIMAL_COMMA.fullmatch(cell.strip()):
                cell = cell.replace(",", ".")
            return values.parse_number(cell)
        with suppress(OverflowError):
            if isinstance(cell, int | float | Decimal) and math.isfinite(cell):
                return float(cell)
        raise ValueError("is not a number. Write one such as 7.5.")


# Takes 1,234 for a number, without saying which.
_LENIENT = Spelling(has_decimal_commas=True)


def rough_number(cell: Any) -> float | None:
    """For telling what a column is, and never for storing."""
    with suppress(ValueError):
        return _LENIENT.mark(cell).value
    return None


def _in_range(number: float) -> float:
    if not 0 <= number <= LARGEST_AMOUNT:
        raise ValueError("is negative or too large. Correct it.")
    return number


def day_orders(dates: Iterable[str]) -> tuple[set[bool], str | None]:
    """Whether the day comes first, by dates such as 25/03/2026; and one that could be two days."""
    orders, ambiguous = set(), None
    for date in dates:
        if parts := _DAY_AND_MONTH.match(date):
            first, second = int(parts[1]), int(parts[3])
            if max(first, second) > 12:
                orders.add(first > 12)
            elif first != second:
                ambiguous = ambiguous or date
    return orders, ambiguous

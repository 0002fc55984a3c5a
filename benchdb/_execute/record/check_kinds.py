"""What each kind of check asks of a text."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.files import parse_json
from benchdb._core.reading.json_values import as_number
from benchdb._core.reading.values import parse_number

_LONGEST_QUOTE = 80
_NUMBER = re.compile(
    r"(?:(?<![\w)])[-−])?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
    r"(?:[eE][-+]?\d{1,3}\b)?",
    re.ASCII,
)
# A word or a number goes on past these. Scripts that are written without spaces have no such ends.
_WORD_BEFORE = r"(?<![0-9A-Za-zÀ-ӿ])(?!(?<=\d[.,])\d)"
_WORD_AFTER = r"(?![0-9A-Za-zÀ-ӿ])(?!(?<=\d)[.,]\d)"
_MATCH_SECONDS = 10
# Only a process of its own lets a regular expression be stopped, from any thread.
_MATCH_PROGRAM = """
import json, re, sys
match = re.search(*json.load(sys.stdin))
print(json.dumps(match and match.span()))
"""


class CheckTimedOut(InputError):
    """The check has no outcome, so it must not count as failed."""


class CheckResult(NamedTuple):
    passed: bool
    evidence: str


def load_test(kind: str, fields: Fields) -> Callable[[str], CheckResult] | None:
    if kind == "exists":
        return None
    if kind == "json":
        return _load_json_test(fields)
    # Any one of several will do.
    wanted = [text.strip() for text in fields.texts(kind) if text.strip()]
    wanted = wanted or [fields.required_text(kind)]
    if kind == "number":
        return partial(_last_number, [_expected(fields, typed, is_number=True) for typed in wanted])
    flags = re.MULTILINE | (re.IGNORECASE if fields.boolean("ignore_case") else 0)
    shown, literal = " or ".join(map(_quote, wanted)), "|".join(map(re.escape, wanted))
    if kind == "exact":
        return partial(_equal, re.compile(literal, flags), shown)
    if kind == "contains":
        is_whole = fields.boolean("whole_words")
        pattern = f"{_WORD_BEFORE}(?:{literal}){_WORD_AFTER}" if is_whole else literal
        return partial(_search, partial(_find_text, pattern, flags), shown)
    try:
        re.compile(pattern := "|".join(wanted))
    except (re.error, OverflowError, RecursionError) as error:
        message = f"`matches` is no regular expression: {error}. Mend it, or use `contains`."
        raise fields.error(kind, message) from error
    return partial(_search, partial(_find_match, fields, pattern, flags), shown)


def _equal(wanted: re.Pattern[str], shown: str, text: str) -> CheckResult:
    finding = f"is {_quote(text.strip())}, expected {shown}"
    return CheckResult(bool(wanted.fullmatch(text.strip())), finding)


def _last_number(wanted: "list[_Expected]", text: str) -> CheckResult:
    """The last, because a model works towards its answer."""
    found = _NUMBER.findall(text)[-1:]
    if not found:
        return CheckResult(False, "has no number")
    number = float(found[0].replace(",", "").replace("−", "-"))
    finding = f"ends with the number {found[0][:40]}, expected {' or '.join(map(str, wanted))}"
    return CheckResult(any(one.accepts(number) for one in wanted), finding)


def _search(find: Callable[[str], Sequence[int] | None], shown: str, text: str) -> CheckResult:
    span = find(text)
    if span is None:
        return CheckResult(False, f"has no match for {shown}")
    start, end = span
    line = text.count("\n", 0, start) + 1
    return CheckResult(
        True, f"line {line} has {_quote(text[start:end])}" if end > start else "matches"
    )


def _find_text(pattern: str, flags: int, text: str) -> Sequence[int] | None:
    match = re.search(pattern, text, flags)
    return match.span() if match else None


def _find_match(check: Fields, pattern: str, flags: int, text: str) -> Sequence[int] | None:
    try:
        answer = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _MATCH_PROGRAM],
            input=json.dumps([pattern, text, flags]).encode(),
            capture_output=True,
            timeout=_MATCH_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        message = (
            f"`matches` gave no answer within {_MATCH_SECONDS} seconds. Simplify it: "
            "a repeat within a repeat, as in (a+)+, can take for ever."
        )
        raise CheckTimedOut(check.path, message, check.line("matches")) from error
    span: list[int] | None = json.loads(answer.stdout)
    return span


@dataclass(frozen=True, slots=True)
class _Expected:
    typed: str
    # None where the expected value is not a number.
    number: Fraction | None
    tolerance: Fraction | None

    def __str__(self) -> str:
        return self.typed + (f" ± {float(self.tolerance):g}" if self.tolerance else "")

    def accepts(self, value: object) -> bool:
        if self.number is not None and as_number(value) is not None:
            return abs(_exact(value) - self.number) <= (self.tolerance or 0)
        if isinstance(value, bool):
            return self.typed.lower() == json.dumps(value)
        return self.tolerance is None and value == self.typed


@dataclass(frozen=True, slots=True)
class JsonTest:
    keys: list[str]
    expected: _Expected

    def __call__(self, text: str) -> CheckResult:
        place = ".".join(self.keys)
        value = parse_json(text, place)
        for key in self.keys:
            members = dict(enumerate(value)) if isinstance(value, list) else value
            member = int(key) if isinstance(value, list) and key.isdecimal() else key
            if not isinstance(members, dict) or member not in members:
                return CheckResult(False, f"has no {place}")
            value = members[member]
        finding = f"has {place} = {_quote(value)}, expected {self.expected}"
        return CheckResult(self.expected.accepts(value), finding)


def _load_json_test(fields: Fields) -> JsonTest:
    is_list = isinstance(fields["json"], list)
    keys = fields.texts("json") if is_list else fields.required_text("json").split(".")
    return JsonTest(keys, _expected(fields, fields.required_text("equals")))


def _expected(fields: Fields, typed: str, *, is_number: bool = False) -> _Expected:
    try:
        number = _exact(parse_number(typed))
    except ValueError as error:
        if is_number:
            raise fields.error("number", f"the expected number `{typed[:40]}` {error}") from error
        number = None
    tolerance = fields.parsed(lambda text: parse_number(text.removesuffix("%")), "tolerance")
    if tolerance is None:
        return _Expected(typed, number, None)
    if number is None or tolerance < 0:
        message = "`tolerance` must be 0 or more, and `equals` a number such as 7.5. Correct them."
        raise fields.error("tolerance", message)
    scale = abs(number) / 100 if fields.required_text("tolerance").endswith("%") else 1
    return _Expected(typed, number, _exact(tolerance) * scale)


def _exact(number: object) -> Fraction:
    """In binary floating point, 0.75 would not be within 0.05 of 0.8."""
    return Fraction(repr(number))


def _quote(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"

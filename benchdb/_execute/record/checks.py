"""A card's declarative checks. They are data, and look only at one run's files and reply."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.folders import is_file_within
from benchdb._core.reading.fields import Fields, fold_key
from benchdb._core.reading.files import parse_json, read_bytes
from benchdb._core.reading.json_values import as_number
from benchdb._core.reading.limits import MAX_TRANSCRIPT_BYTES
from benchdb._core.reading.values import parse_number
from benchdb._execute.record.replies import extract_code, without_thinking
from benchdb._formats.transcripts import read_transcript

# Each kind of check, with the other keys that it takes.
_KINDS = {
    "exists": ("gate",),
    "contains": ("file", "gate"),
    "matches": ("file", "gate"),
    "json": ("file", "equals", "tolerance", "gate"),
}
_LONGEST_QUOTE = 80
_MATCH_SECONDS = 10
# Only a process of its own lets a regular expression be stopped, from any thread.
_MATCH_PROGRAM = """
import json, re, sys
match = re.search(*json.load(sys.stdin), re.MULTILINE)
print(json.dumps(match and match.span()))
"""


class CheckTimedOut(InputError):
    """The check has no outcome, so it must not count as failed."""


class CheckResult(NamedTuple):
    passed: bool
    evidence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    name: str
    line: int | None
    # A failed gate takes a one-shot run to 0; other checks are its metrics.
    is_gate: bool
    # A path or a pattern, relative to the folder; None for a check of the reply.
    file: str | None
    # Of a text. None where the file need only exist.
    test: Callable[[str], CheckResult] | None

    def run(self, folder: Path, reply: str | None = None) -> CheckResult:
        """Passes if any file that fits passes. A missing or broken file fails the check.

        Unless it is given, the reply is the last one in the folder's transcript.
        """
        if self.file is None:
            return self._of_reply(_recorded_reply(folder) if reply is None else reply)
        failure = None
        for path in _files(folder, self.file):
            passed, finding = self.of_file(path)
            outcome = CheckResult(passed, f"{path.relative_to(folder).as_posix()} {finding}")
            if passed:
                return outcome
            failure = failure or outcome
        return failure or CheckResult(False, f"there is no {self.file}")

    def may_read(self, name: str) -> bool:
        """Whether a file of this name might fit. It errs towards yes."""
        return bool(self.file) and (
            name == self.file or fnmatchcase(name, str(self.file).replace("**/", "*"))
        )

    def of_file(self, path: Path) -> CheckResult:
        if self.test is None:
            return CheckResult(True, f"exists ({path.stat().st_size} bytes)")
        try:
            # A log with one stray byte still holds its other text.
            text = read_bytes(path, MAX_TRANSCRIPT_BYTES).decode("utf-8-sig", errors="replace")
        except InputError as error:
            return _unreadable(error)
        return self._of_text(text.replace("\r\n", "\n"))

    def _of_reply(self, reply: str) -> CheckResult:
        text = without_thinking(reply).strip()
        if not text:
            return CheckResult(False, "there is no reply")
        is_json = isinstance(self.test, _JsonTest)
        passed, finding = self._of_text(extract_code(text, "json", "") if is_json else text)
        return CheckResult(passed, f"the reply {finding}")

    def _of_text(self, text: str) -> CheckResult:
        assert self.test is not None
        try:
            return self.test(text)
        except CheckTimedOut:
            raise
        except InputError as error:
            return _unreadable(error)


def _unreadable(error: InputError) -> CheckResult:
    return CheckResult(False, error.message.partition(". ")[0])


def _recorded_reply(folder: Path) -> str:
    replies = (read_transcript(path).final_text for path in _files(folder, "transcript.*"))
    return next(filter(None, replies), "")


def _files(folder: Path, pattern: str) -> list[Path]:
    inside = os.path.realpath(folder)
    candidates = [folder / pattern] if os.path.lexists(folder / pattern) else folder.glob(pattern)
    return sorted(path for path in candidates if is_file_within(os.fspath(path), inside))


def load_checks(card_fields: Fields) -> list[Check]:
    """The checks under the card's key `checks`, in their order."""
    section = card_fields.section("checks")
    return [_load_check(name, section.section(name)) for name in section]


def _load_check(name: str, fields: Fields) -> Check:
    kinds = [kind for kind in _KINDS if kind in fields]
    if len(kinds) != 1:
        message = f"the check {name} is of no single kind. Give it one of: {', '.join(_KINDS)}."
        raise InputError(fields.path, message, fields.start_line)
    [kind] = kinds
    for key in fields:
        if fold_key(key) not in (kind, *_KINDS[kind]):
            known = ", ".join(_KINDS[kind])
            raise fields.error(key, f"`{key}` does not go with `{kind}`. Use only: {known}.")
    place = "exists" if kind == "exists" else "file"
    return Check(
        name=name,
        line=fields.start_line,
        is_gate=bool(fields.boolean("gate")),
        file=_pattern(fields, place) if place in fields else None,
        test=_load_test(kind, fields),
    )


def _pattern(fields: Fields, key: str) -> str:
    typed = fields.required_text(key)
    path = PurePosixPath(typed.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in typed:
        message = f"`{key}: {typed}` is not within the run's folder. Give a path below it."
        raise fields.error(key, message)
    if any("**" in part and part != "**" for part in path.parts):
        raise fields.error(key, f"`{key}: {typed}` has ** within a name. Write **/*.png or so.")
    return str(path)


def _load_test(kind: str, fields: Fields) -> Callable[[str], CheckResult] | None:
    if kind == "exists":
        return None
    if kind == "json":
        return _load_json_test(fields)
    typed = fields.required_text(kind)
    if kind == "contains":
        return partial(_search, partial(_find_text, typed), typed)
    try:
        re.compile(typed)
    except (re.error, OverflowError, RecursionError) as error:
        message = f"`matches` is no regular expression: {error}. Mend it, or use `contains`."
        raise fields.error(kind, message) from error
    return partial(_search, partial(_find_match, fields), typed)


def _search(find: Callable[[str], Sequence[int] | None], typed: str, text: str) -> CheckResult:
    span = find(text)
    if span is None:
        return CheckResult(False, f"has no match for {_quote(typed)}")
    start, end = span
    line = text.count("\n", 0, start) + 1
    return CheckResult(
        True, f"line {line} has {_quote(text[start:end])}" if end > start else "matches"
    )


def _find_text(wanted: str, text: str) -> Sequence[int] | None:
    start = text.find(wanted)
    return None if start < 0 else (start, start + len(wanted))


def _find_match(check: Fields, text: str) -> Sequence[int] | None:
    try:
        answer = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _MATCH_PROGRAM],
            input=json.dumps([check.required_text("matches"), text]).encode(),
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
class _JsonTest:
    keys: list[str]
    typed: str
    # None where the expected value is not a number.
    number: Fraction | None
    tolerance: Fraction | None

    def __call__(self, text: str) -> CheckResult:
        place = ".".join(self.keys)
        value = parse_json(text, place)
        for key in self.keys:
            members = dict(enumerate(value)) if isinstance(value, list) else value
            member = int(key) if isinstance(value, list) and key.isdecimal() else key
            if not isinstance(members, dict) or member not in members:
                return CheckResult(False, f"has no {place}")
            value = members[member]
        margin = f" ± {float(self.tolerance):g}" if self.tolerance else ""
        finding = f"has {place} = {_quote(value)}, expected {self.typed}{margin}"
        return CheckResult(self._accepts(value), finding)

    def _accepts(self, value: object) -> bool:
        if self.number is not None and as_number(value) is not None:
            return abs(_exact(value) - self.number) <= (self.tolerance or 0)
        if isinstance(value, bool):
            return self.typed.lower() == json.dumps(value)
        return self.tolerance is None and value == self.typed


def _load_json_test(fields: Fields) -> _JsonTest:
    is_list = isinstance(fields["json"], list)
    keys = fields.texts("json") if is_list else fields.required_text("json").split(".")
    typed = fields.required_text("equals")
    try:
        number = _exact(parse_number(typed))
    except ValueError:
        number = None
    tolerance = fields.parsed(lambda text: parse_number(text.removesuffix("%")), "tolerance")
    if tolerance is None:
        return _JsonTest(keys, typed, number, None)
    if number is None or tolerance < 0:
        message = "`tolerance` must be 0 or more, and `equals` a number such as 7.5. Correct them."
        raise fields.error("tolerance", message)
    scale = abs(number) / 100 if fields.required_text("tolerance").endswith("%") else 1
    return _JsonTest(keys, typed, number, _exact(tolerance) * scale)


def _exact(number: object) -> Fraction:
    """In binary floating point, 0.75 would not be within 0.05 of 0.8."""
    return Fraction(repr(number))


def _quote(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"

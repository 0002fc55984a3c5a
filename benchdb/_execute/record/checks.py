"""A card's declarative checks. They are data, and look only at one run's files and reply."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from benchdb._core.errors import InputError
from benchdb._core.folders import is_file_within
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import MAX_TRANSCRIPT_BYTES
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.reading.values import is_relative_path
from benchdb._execute.record.check_kinds import CheckResult, CheckTimedOut, JsonTest, load_test
from benchdb._execute.record.replies import extract_code, without_thinking
from benchdb._formats.transcripts import read_transcript

# Each kind of check, with the other keys that it takes.
_KINDS = {
    "exists": ("gate",),
    "exact": ("file", "ignore_case", "gate"),
    "contains": ("file", "ignore_case", "whole_words", "gate"),
    "matches": ("file", "ignore_case", "gate"),
    "number": ("file", "tolerance", "gate"),
    "json": ("file", "equals", "tolerance", "gate"),
}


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
        is_json = isinstance(self.test, JsonTest)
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
    refuse_unknown_keys(fields, (kind, *_KINDS[kind]))
    place = "exists" if kind == "exists" else "file"
    return Check(
        name=name,
        line=fields.start_line,
        is_gate=bool(fields.boolean("gate")),
        file=_pattern(fields, place) if place in fields else None,
        test=load_test(kind, fields),
    )


def _pattern(fields: Fields, key: str) -> str:
    typed = fields.required_text(key)
    path = PurePosixPath(typed.replace("\\", "/"))
    if not is_relative_path(str(path)) or not path.parts:
        message = f"`{key}: {typed}` is not within the run's folder. Give a path below it."
        raise fields.error(key, message)
    if any("**" in part and part != "**" for part in path.parts):
        raise fields.error(key, f"`{key}: {typed}` has ** within a name. Write **/*.png or so.")
    return str(path)

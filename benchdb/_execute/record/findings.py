"""What `score` and `check` find wrong. Each message gives the cause, then the remedy."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.files import FilePath
from benchdb._core.reading.spelling import near_misses
from benchdb._core.records import Problem
from benchdb._core.text_tables import plain


def finding(
    path: FilePath, line: int | None, message: str, severity: Literal["error", "warning"] = "error"
) -> Problem:
    return Problem(path=os.fspath(path), line=line, severity=severity, message=message)


def caught(findings: Iterable[Problem]) -> Iterator[Problem]:
    """An error that ends the search is its last finding."""
    try:
        yield from findings
    except InputError as error:
        yield Problem.of(error)


def has_errors(findings: Iterable[Problem]) -> bool:
    return any(found.severity == "error" for found in findings)


def in_order(findings: Iterable[Problem], folder: FilePath) -> list[Problem]:
    """Each once, with its path relative to folder, and line 1 where it concerns a whole file."""
    base = os.path.realpath(folder)
    placed = {
        replace(
            found, path=Path(os.path.relpath(found.path, base)).as_posix(), line=found.line or 1
        )
        for found in findings
    }
    return sorted(placed, key=lambda found: (found.path, found.line, found.message))


def as_line(found: Problem) -> str:
    """In the form that editors and CI logs turn into a link."""
    return plain(f"{found.path}:{found.line}: {found.severity}: {found.message}")


def misspelt_keys(fields: Fields, known: Sequence[str]) -> Iterator[Problem]:
    """Teams may add keys of their own, so only near misses of ours are reported."""
    for key, meant in near_misses(tuple(fields), tuple(known)).items():
        message = f"`{key}` has no effect. Rename it if you meant `{meant}`."
        yield finding(fields.path, fields.line(key), message, "warning")

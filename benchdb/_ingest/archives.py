"""Finds the evaluations that two files hold, as when `latest.csv` is also saved under its date."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Protocol, TypeVar

from benchdb._core.records import Record, Run, RunColumns
from benchdb._ingest.versions import evaluation_count, last_versions
from benchdb._store.file_versions import Version

DATE_IN_NAME = re.compile(r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d")
_MOST_EQUAL_TIMES = 4


class _Versioned(Protocol):
    key: str
    versions: list[Version]


_File = TypeVar("_File", bound=_Versioned)
_Reader = Callable[[_File, Version], Sequence[Record]]


def mark_copies(files: Sequence[_File], read: _Reader[_File]) -> None:
    """An evaluation that was archived counts once.

    A file that is named by its date stands for it, else the one with the longer history.
    """
    holders = defaultdict(list)
    for file in sorted(
        files,
        key=lambda one: (not _is_named_by_date(one.key), -evaluation_count(one.versions), one.key),
    ):
        for version in last_versions(file.versions):
            holders[version.content].append((file, version))
    for (first, original), *others in holders.values():
        for file, version in others:
            is_new = file is not first and version.copy_of != first.key
            if is_new and _is_archive(first, original, file, version, read):
                marked = dataclasses.replace(version, copy_of=first.key)
                file.versions = [marked if one is version else one for one in file.versions]
        if original.copy_of and any(file.key == original.copy_of for file, _ in others):
            unmarked = dataclasses.replace(original, copy_of=None)
            first.versions = [unmarked if one is original else one for one in first.versions]


def _is_archive(
    first: _File, original: Version, file: _File, version: Version, read: _Reader[_File]
) -> bool:
    """For two files with equal bytes. Plain verdicts may well be the same on two dates."""
    if max(evaluation_count(first.versions), evaluation_count(file.versions)) < 2:
        if not _is_named_by_date(first.key):
            return False
        if _is_named_by_date(file.key) and not _is_timed(read(first, original)):
            return False
    # They are other results where each file's name says whose they are.
    return _whose(read(first, original)) == _whose(read(file, version))


def _is_named_by_date(key: str) -> bool:
    return any(map(DATE_IN_NAME.search, key.split("/")[-2:]))


def _runs(records: Sequence[Record]) -> Iterator[Run]:
    yield from (run for one in records if isinstance(one, RunColumns) for run in one.runs())
    yield from (one for one in records if isinstance(one, Run))


def _whose(records: Sequence[Record]) -> set[tuple[str, ...]]:
    return set(
        map(attrgetter("suite", "variant", "model", "harness", "setup", "card"), _runs(records))
    )


def _is_timed(records: Sequence[Record]) -> bool:
    """No rerun takes exactly as long on each card."""
    return len({run.duration_s for run in _runs(records)}) > _MOST_EQUAL_TIMES

"""Finds the runs that a review holds for.

A review is about an answer. It holds for the run that it names, and is carried to each run of that
card version with the same texts and the same recorded values. An entry's `row` notes these, since
its run may be out of reach, or have another id in a renamed or overwritten file.
"""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from hashlib import blake2s
from typing import Any, NamedTuple

from benchdb._core.reviews import Review
from benchdb._store import sql
from benchdb._store.parts import share_of
from benchdb._store.scoring import Values, as_recorded, metric_name

Entry = Mapping[str, Any]

# The card, the date, and checksums of the answer and of the whole result.
_ROW = re.compile(r"(.+) (\S+) (\w+)-(\w+)", re.DOTALL)
# In a table's ids, the digest that depends on the file's path.
_DIGEST = re.compile(r"/[\da-f]{10}(?=[-~\d]*$)")
_RERUN = re.compile(r"~\d+$")
_UNDATED, _NO_ANSWER = "undated", "none"


class Held(NamedTuple):
    """A run, as its file gave it."""

    run: str
    version_id: int
    suite_key: str
    card: str
    date: str
    source_id: int
    path: str
    main: str | None
    values: Values
    # Checksums: of the answer, and of the card version, variant, status and all texts.
    answer: str
    case: str

    def result(self, metrics: tuple[str, ...], has_verdict: bool) -> str:
        """Only of the values that a review is about, since others may vary from run to run."""
        names = set(metrics)
        if has_verdict:
            verdicts = [name for name, value in self.values.items() if value in (0, 1)]
            names.update([self.main] if self.main in self.values else verdicts or self.values)
        return _checksum(self.case, [(name, self.values.get(name)) for name in sorted(names)])


class Reach(NamedTuple):
    # The run that was reviewed.
    own: Held | None
    # All that have its answer and values. One object for all reviews that reach them.
    alike: tuple[Held, ...] = ()


class ReviewedRuns:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._of_version = cache(self._read_version)
        self._by_result = cache(self._group)

    def with_row(self, review: Review) -> Review:
        if review.row or not (own := self._named(review.run)):
            return review
        result = own.result(*_subject(review.to_entry()))
        return replace(review, row=f"{own.card} {own.date} {own.answer}-{result}")

    def reach(self, entry: Entry) -> Reach:
        own, subject = self._named(entry["run"]), _subject(entry)
        row = _ROW.fullmatch(str(entry.get("row")))
        # A later evaluation in an overwritten file can have the id of the one that was reviewed.
        if own and (not row or row[3] == own.answer):
            alike = self._by_result((own.version_id,), *subject)[own.result(*subject)]
        elif row:
            alike = self._by_result(self._versions.get(row[1], ()), *subject).get(row[4], ())
            own = _moved(entry["run"], row[2], alike)
        else:
            return Reach(None)
        return Reach(own, alike if alike and alike[0].answer != _NO_ANSWER else ())

    def _named(self, run: str) -> Held | None:
        found = self._db.execute("select card_version_id from runs where run = ?", (run,))
        return next((self._of_version(version_id)[run] for (version_id,) in found), None)

    @cached_property
    def _versions(self) -> dict[str, tuple[int, ...]]:
        """By card alone, since a suite may be named after its folder."""
        rows = self._db.execute(sql.named("reviewing.versions"))
        return {card: tuple(sorted(json.loads(ids))) for card, ids in rows}

    def _group(
        self, version_ids: tuple[int, ...], metrics: tuple[str, ...], has_verdict: bool
    ) -> dict[str, tuple[Held, ...]]:
        groups = defaultdict(list)
        for version_id in version_ids:
            for one in self._of_version(version_id).values():
                groups[one.result(metrics, has_verdict)].append(one)
        return {result: tuple(own) for result, own in groups.items()}

    def _read_version(self, version_id: int) -> dict[str, Held]:
        held = {}
        for row in self._db.execute(sql.named("reviewing.runs"), (version_id,)):
            *place, status, measured, recorded, points, max_points, answer, case = row
            status, values = as_recorded(status, measured, recorded)
            if points is not None and max_points:
                values = {"score": share_of(points, max_points)} | values
            answer = _checksum(answer) if answer and answer.strip() else _NO_ANSWER
            held[row[0]] = Held._make((*place, values, answer, _checksum(status, case)))
        return held


def with_row(connection: sqlite3.Connection, review: Review) -> Review:
    return ReviewedRuns(connection).with_row(review)


def holders(reaches: Iterable[tuple[Reach, object]]) -> list[tuple[int, Held, bool]]:
    """Each review's number with each run that it holds for, and whether it was carried there.

    Each comes with its topic. Of one topic only the last review of an answer is carried, and not
    to a run that has its own.
    """
    own, last = [], {}
    for number, (reach, topic) in enumerate(reaches):
        own += [(number, reach.own, topic)] if reach.own else []
        last[id(reach.alike), topic] = number, reach.alike
    reviewed = {(held.run, topic) for _, held, topic in own}
    carried = [
        (number, held, True)
        for (_, topic), (number, alike) in sorted(last.items(), key=lambda one: one[1][0])
        for held in alike
        if (held.run, topic) not in reviewed
    ]
    return carried + [(number, held, False) for number, held, _ in own]


def _subject(entry: Entry) -> tuple[tuple[str, ...], bool]:
    metrics = tuple(sorted(map(metric_name, entry.get("metrics") or ())))
    return metrics, "verdict" in entry or not metrics


def _moved(run: str, date: str, alike: Iterable[Held]) -> Held | None:
    """The one run that has taken its place. A file may get its date only from its history."""
    stem = _DIGEST.sub("", run)
    fitting = [one for one in alike if one.date == date or _UNDATED in (one.date, date)]
    found = [one for one in fitting if _DIGEST.sub("", one.run) in (stem, _RERUN.sub("", stem))]
    found = [one for one in found if _DIGEST.sub("", one.run) == stem] or found
    return found[0] if len(found) == 1 else None


def _checksum(*parts: object) -> str:
    return blake2s(ascii(parts).encode(), digest_size=5).hexdigest()

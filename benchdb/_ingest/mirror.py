"""Makes the database's units of one source equal to those on disk."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from benchdb._core.folders import Scope
from benchdb._core.records import Problem, Record
from benchdb._core.settings import Settings
from benchdb._formats.card_units import CardUnit
from benchdb._ingest.commits import with_moved_commits
from benchdb._ingest.committed import Checkouts
from benchdb._ingest.contents import restored
from benchdb._ingest.digests import DigestCache, content_digest
from benchdb._ingest.history import WITHOUT_HISTORY, Edition, History, has_history
from benchdb._ingest.inherited import inherited
from benchdb._ingest.preparing import Remarks, prepared
from benchdb._ingest.reading import relative
from benchdb._ingest.tasks import Task, earlier_digest, errors_id, tasks_for
from benchdb._ingest.walk import OBSTACLES, Found, barred_path, joined, obstacle
from benchdb._ingest.workers import in_order
from benchdb._store.runs import Place
from benchdb._store.units import Stored, date_runs, stored_units
from benchdb._store.values import stable_id, timestamp
from benchdb._store.writer import UnitContent, Writer

_RUNS_STAY = "what this file holds now was not read, so its earlier runs stay."
# Wraps the steps of a long job, given their number.
Progress = Callable[[Iterator[None], int], Iterable[None]]


class _Outcome(NamedTuple):
    signature: int | None
    files_digest: int
    # None where the unit turned out to be unchanged, or an earlier version is not to be had.
    content: UnitContent | None = None
    remarks: Remarks | None = None


class WasRead(NamedTuple):
    """What a result file holds now, as this ingest read it."""

    path: str
    place: Place
    remarks: Remarks
    is_undated: bool
    # Set where it gave nothing else.
    error: Problem | None


@dataclass(frozen=True)
class Mirror:
    connection: sqlite3.Connection
    writer: Writer
    cache: DigestCache
    # None where only what the files hold now is wanted.
    history: History | None
    progress: Progress
    # Reads and writes every unit anew, whatever its digest.
    is_forced: bool
    was_read: list[WasRead] = field(default_factory=list)
    # The units whose runs were changed behind the writer's back, so that no summary knows.
    dated_in_place: list[int] = field(default_factory=list)

    def update(
        self,
        source_id: int,
        location: str,
        found: Sequence[Found],
        checkouts: Checkouts,
        concerns: Callable[[str], bool] | None = None,
    ) -> None:
        """Units whose path `concerns` rejects are left as they are."""
        base = checkouts.source
        outdated = with_moved_commits(self.writer, source_id, found)
        stored = stored_units(self.connection, source_id)
        if concerns:
            found = [one for one in found if concerns(one.unit.path)]
            stored = {id: one for id, one in stored.items() if concerns(joined(base, one[0].path))}
        if self.history:
            files = {relative(one.unit.path, base) for one in found if has_history(one)}
            # An earlier release named a file's unit after its format, not its evaluation.
            released = {
                joined(base, place.path): partial(inherited, self.connection, id)
                for id, (place, _) in stored.items()
                if place.path in files
                and place.format not in WITHOUT_HISTORY
                and id == stable_id(source_id, place.path, place.format)
            }
            editions, kept = self.history.plan(
                location, found, checkouts, concerns or bool, released
            )
        else:
            editions, kept = [Edition(one, 1 if has_history(one) else None) for one in found], {}
        staying = _staying(stored, base, [*kept, *filter(None, map(barred_path, found))])
        held = {joined(base, stored[id][0].path) for id in staying}
        scope = Scope(base, Settings())
        editions += (
            Edition(obstacle(path, scope, "warning", why))
            for path, why in kept.items()
            if why and path in held
        )
        tasks, unwanted = [], dict(stored)
        for task in tasks_for(self.writer, source_id, editions, checkouts, stored):
            unit = task.edition.found.unit
            unwanted.pop(task.place.unit_id, None)
            unwanted.pop(errors_id(task.place.unit_id), None)
            # A file that failed is read each time, so that its question is asked again.
            has_failed = task.edition.number is not None and errors_id(task.place.unit_id) in stored
            if self.is_forced or has_failed or task.place.path in outdated:
                task = task._replace(stored_digest=None)
            cached = earlier_digest(task) or (
                task.stored_digest and self.cache.get(self.cache.signature(unit))
            )
            if not (cached and task.is_stored(cached)):
                tasks.append(task)
        # Removals come first, so that a moved run does not meet its old self as a copy.
        read_again = {task.place.path for task in tasks}
        outgoing = [place for id, (place, _) in unwanted.items() if id not in staying]
        for place in outgoing:
            if place.path not in read_again:
                self.writer.remove_unit(place)
        unreadable: set[str] = set()
        for _ in self.progress(self._store_each(tasks, stored, unreadable), len(tasks)):
            pass
        # These were stored by another format, or by an earlier release.
        for place in outgoing:
            if place.path in read_again and place.path not in unreadable:
                self.writer.remove_unit(place)

    def _store_each(
        self, tasks: Sequence[Task], stored: Stored, unreadable: set[str]
    ) -> Iterator[None]:
        outcomes = in_order(partial(self._carry_out, tasks), len(tasks))
        for task, outcome in zip(tasks, outcomes, strict=True):
            self.cache.put(outcome.signature, outcome.files_digest)
            if task.edition.earlier and not (outcome.content and _holds_results(outcome.content)):
                self._date_in_place(task)
            elif outcome.content is not None:
                self._store(task, outcome, outcome.content, stored)
                if task.edition.number == 1 and not _holds_results(outcome.content):
                    unreadable.add(task.place.path)
            yield

    def _store(self, task: Task, outcome: _Outcome, content: UnitContent, stored: Stored) -> None:
        """What cannot be read removes nothing: its errors stand beside what it gave before."""
        edition, place = task.edition, task.place
        errors_place = place._replace(unit_id=errors_id(place.unit_id))
        if edition.number == 0:
            stay = Problem(path=place.path, severity="warning", message=_RUNS_STAY)
            content = UnitContent(
                problems=[*content.problems, stay],
                neighbours_consulted=content.neighbours_consulted,
            )
        error = None if _holds_results(content) else _first_error(content)
        if edition.earlier:
            content.problems = []
        elif outcome.remarks:
            is_undated = outcome.remarks.outline.has_undated_rows and not (
                edition.stamp and edition.stamp.moment
            )
            path = edition.found.unit.path
            self.was_read.append(WasRead(path, place, outcome.remarks, is_undated, error))
            if self.history and edition.number and not error:
                self.history.note_read(edition.found, outcome.remarks.outline)
        if error:
            place = errors_place
        elif errors_place.unit_id in stored:
            self.writer.remove_unit(errors_place)
        digest = task.digest(outcome.files_digest, content)
        before, stored_digest = stored.get(place.unit_id, (place, None))
        if stored_digest is not None and (self.is_forced or before.format != place.format):
            self.writer.remove_unit(before)
        elif stored_digest == digest and not _holds_results(content):
            return
        self.writer.put_unit(place, digest, content)

    def _date_in_place(self, task: Task) -> None:
        """For an earlier evaluation of which only the stored runs are left."""
        stamp, unit_id = task.edition.stamp, task.place.unit_id
        moment, file = (
            stamp and timestamp(stamp.moment),
            PurePath(task.edition.found.unit.path).as_posix(),
        )
        if stamp and moment and date_runs(self.connection, unit_id, moment, stamp.batch, file):
            self.dated_in_place.append(unit_id)

    def _carry_out(self, tasks: Sequence[Task], part: slice) -> list[_Outcome]:
        """Step by step for all, which keeps each step's code in the CPU's cache: a tenth less."""
        # Times, then digest, then content: an edit in between only costs another reading.
        looked = [(task, self._look(task)) for task in tasks[part]]
        read = [(task, seen, _records(task, seen)) for task, seen in looked]
        return [self._prepare(*one) for one in read]

    def _look(self, task: Task) -> _Outcome:
        if task.edition.earlier:
            return _Outcome(None, earlier_digest(task))
        unit = task.edition.found.unit
        return _Outcome(self.cache.signature(unit), content_digest(unit))

    def _prepare(self, task: Task, seen: _Outcome, records: list[Record] | None) -> _Outcome:
        found, number, stamp, earlier, _ = task.edition
        if earlier and records:
            return seen._replace(content=prepared(found, records, stamp))
        if earlier:
            with restored(found, earlier.content, self.cache) as as_it_was:
                return seen._replace(content=as_it_was and prepared(as_it_was, None, stamp))
        if task.is_stored(seen.files_digest):
            return seen
        remarks = None if number is None else Remarks()
        return _Outcome(*seen[:2], prepared(found, records, stamp, remarks), remarks)


def _records(task: Task, seen: _Outcome) -> list[Record] | None:
    """Only a run folder is read ahead. One that fails is read again, which reports its error."""
    found = task.edition.found
    if isinstance(found.unit, CardUnit) and not task.is_stored(seen.files_digest):
        with suppress(Exception):
            return list(found.format.read(found.unit))
    return task.edition.records


def _staying(stored: Stored, base: str, unreadable: Sequence[str]) -> set[int]:
    """The units that lie in these files and folders."""
    starts = tuple(os.path.join(path, "") for path in unreadable)
    return {
        id
        for id, (place, _) in (stored.items() if starts else ())
        if place.format not in OBSTACLES
        and f"{joined(base, place.path)}{os.sep}".startswith(starts)
    }


def _holds_results(content: UnitContent) -> bool:
    return bool(content.in_suites())


def _first_error(content: UnitContent) -> Problem | None:
    return next((one for one in content.problems if one.severity == "error"), None)

"""Makes the database's units of one source equal to those on disk."""

import os
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from benchdb._core.folders import Scope
from benchdb._core.reading.fields import fold_key
from benchdb._core.records import Problem
from benchdb._core.settings import Settings
from benchdb._formats.card_units import CardUnit
from benchdb._ingest.commits import with_moved_commits
from benchdb._ingest.committed import Checkouts
from benchdb._ingest.contents import restored
from benchdb._ingest.digests import DigestCache, content_digest
from benchdb._ingest.history import Edition, History, has_history
from benchdb._ingest.preparing import Remarks, prepared
from benchdb._ingest.reading import relative
from benchdb._ingest.walk import OBSTACLES, Found, barred_path, joined, obstacle
from benchdb._ingest.workers import in_order
from benchdb._store.runs import Place
from benchdb._store.units import Stored, date_runs, stored_units
from benchdb._store.values import stable_id, timestamp
from benchdb._store.writer import UnitContent, Writer

_RUNS_STAY = "what this file holds now was not read, so its earlier runs stay."
# Wraps the steps of a long job, given their number.
Progress = Callable[[Iterator[None], int], Iterable[None]]
# The sections of benchdb.yml on which no reading of a run depends. A plugin may read any other.
_NOT_READ = frozenset(
    {"artifactcapkb", "folders", "hidden", "languages", "prices", "profiles", "sandbox", "stack"}
    # These count only for the units that they name.
    | {"modelaliases", "tables"}
)
# A run folder states its own maximum, and more points are better.
_NOT_READ_FOR_CARDS = _NOT_READ | {"lowerisbetter", "maxscores"}
# Thousands of units are read in the same circumstances.
_shared_id = lru_cache(maxsize=256)(stable_id)


class _Task(NamedTuple):
    edition: Edition
    place: Place
    # All that the digest covers besides the files' content.
    circumstances: str
    # The suite for what names none, which may be the project folder's name.
    default_suite: str
    stored_digest: int | None
    aliases: int
    # Whether it is stored with a model that has an alias now.
    needs_alias: bool

    def digest(self, files_digest: int, content: UnitContent) -> int:
        """Covers the default suite, wider context and aliases only if the content shows them.

        So a clone under another name is no change, nor a commit to another card, nor the first
        alias of another model.
        """
        unit = self.edition.found.unit
        uses_default_suite = any(self.default_suite in item.suite for item in content.in_suites())
        is_narrow = isinstance(unit, CardUnit) and {run.card for run in content.runs} == {unit.card}
        return files_digest ^ self._surroundings(
            content.is_aliased, uses_default_suite, not is_narrow
        )

    def is_stored(self, files_digest: int) -> bool:
        either = (False, True)
        return any(
            files_digest ^ self._surroundings(*choices) == self.stored_digest
            for choices in product((True,) if self.needs_alias else either, either, either)
        )

    def _surroundings(self, is_aliased: bool, uses_default_suite: bool, is_wide: bool) -> int:
        unit = self.edition.found.unit
        return _shared_id(
            self.circumstances,
            self.aliases if is_aliased else None,
            self.default_suite if uses_default_suite else None,
            unit.wider_context if is_wide and isinstance(unit, CardUnit) else None,
        )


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
            editions, kept = self.history.plan(location, found, checkouts, concerns or bool)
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
        for task in self._tasks(source_id, editions, checkouts, stored):
            unit = task.edition.found.unit
            unwanted.pop(task.place.unit_id, None)
            unwanted.pop(_errors_id(task.place.unit_id), None)
            if self.is_forced or task.place.path in outdated or self._is_unknown(task, stored):
                task = task._replace(stored_digest=None)
            cached = _earlier_digest(task) or (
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

    def _tasks(
        self,
        source_id: int,
        editions: Sequence[Edition],
        checkouts: Checkouts,
        stored: Stored,
    ) -> Iterator[_Task]:
        scopes = {id(one.found.unit.scope): one.found.unit.scope for one in editions}
        described = {key: _describe(scope) for key, scope in scopes.items()}
        renamed = {model for scope in scopes.values() for model in scope.settings.model_aliases}
        models = self.writer.models_by_unit(source_id, renamed)
        for edition in editions:
            found, unit = edition.found, edition.found.unit
            path = relative(unit.path, unit.scope.source)
            for_cards, for_others, aliases = described[id(unit.scope)]
            settings = for_cards if isinstance(unit, CardUnit) else for_others
            # What git never held, and no file holds any more, cannot be committed.
            is_committed = (
                (True if edition.earlier.commit else None)
                if edition.earlier
                else checkouts.is_committed(unit)
            )
            unit_id = _unit_id(source_id, path, edition)
            place = Place(unit_id, found.format.name, source_id, path, is_committed)
            facts = (
                f"{found.reader_version} {is_committed} {settings} {unit.context} {edition.stamp}"
            )
            needs_alias = not models.get(path, set()).isdisjoint(unit.scope.settings.model_aliases)
            _, digest = stored.get(_errors_id(unit_id)) or stored.get(unit_id) or (None, None)
            yield _Task(
                edition, place, facts, unit.scope.suite(unit.path), digest, aliases, needs_alias
            )

    def _is_unknown(self, task: _Task, stored: Stored) -> bool:
        """A file is read until its version is on record, so that its question is asked again."""
        edition = task.edition
        if edition.number is None or edition.earlier or not self.history:
            return False
        return _errors_id(task.place.unit_id) in stored or not self.history.is_known(edition.found)

    def _store_each(
        self, tasks: Sequence[_Task], stored: Stored, unreadable: set[str]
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

    def _store(self, task: _Task, outcome: _Outcome, content: UnitContent, stored: Stored) -> None:
        """What cannot be read removes nothing: its errors stand beside what it gave before."""
        edition, place = task.edition, task.place
        errors_place = place._replace(unit_id=_errors_id(place.unit_id))
        if edition.number == 0:
            stay = Problem(path=place.path, severity="warning", message=_RUNS_STAY)
            content = UnitContent(problems=[*content.problems, stay])
        error = None if _holds_results(content) else _first_error(content)
        if edition.earlier:
            content.problems = []
        elif outcome.remarks:
            is_undated = outcome.remarks.outline.has_undated_rows and not edition.stamp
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

    def _date_in_place(self, task: _Task) -> None:
        """For an earlier evaluation of which only the stored runs are left."""
        stamp, unit_id = task.edition.stamp, task.place.unit_id
        if stamp and date_runs(self.connection, unit_id, str(timestamp(stamp.moment)), stamp.batch):
            self.dated_in_place.append(unit_id)

    def _carry_out(self, tasks: Sequence[_Task], index: int) -> _Outcome:
        task = tasks[index]
        found, number, stamp, earlier, records = task.edition
        if earlier:
            with restored(found, earlier.content, self.cache) as as_it_was:
                content = prepared(as_it_was, None, stamp) if as_it_was else None
            return _Outcome(None, _earlier_digest(task), content)
        # Times, then digest, then content: an edit in between only costs another reading.
        signature = self.cache.signature(found.unit)
        files_digest = content_digest(found.unit)
        if task.stored_digest is not None and task.is_stored(files_digest):
            return _Outcome(signature, files_digest)
        remarks = None if number is None else Remarks()
        return _Outcome(signature, files_digest, prepared(found, records, stamp, remarks), remarks)


def _earlier_digest(task: _Task) -> int:
    """Never that of the file itself, so that its problems come and go with it."""
    return stable_id(task.edition.earlier.content) if task.edition.earlier else 0


def _unit_id(source_id: int, path: str, edition: Edition) -> int:
    """A file's evaluations keep their places when another format takes the file over."""
    kind = edition.found.format.name if edition.number is None else edition.number
    return stable_id(source_id, path, kind)


def _staying(stored: Stored, base: str, unreadable: Sequence[str]) -> set[int]:
    """The units that lie in these files and folders."""
    starts = tuple(os.path.join(path, "") for path in unreadable)
    return {
        id
        for id, (place, _) in (stored.items() if starts else ())
        if place.format not in OBSTACLES
        and f"{joined(base, place.path)}{os.sep}".startswith(starts)
    }


def _errors_id(unit_id: int) -> int:
    return unit_id ^ 1


def _holds_results(content: UnitContent) -> bool:
    return bool(content.in_suites())


def _first_error(content: UnitContent) -> Problem | None:
    return next((one for one in content.problems if one.severity == "error"), None)


def _describe(scope: Scope) -> tuple[int, int, int]:
    """Ids of the settings that run folders read, of those that others do, and of the aliases."""

    def without(ignored: Container[str]) -> int:
        kept = [one for one in scope.settings.fields.items() if fold_key(one[0]) not in ignored]
        return stable_id(scope.chosen_suite, ascii(kept))

    aliases = stable_id(ascii(sorted(scope.settings.model_aliases.items())))
    return without(_NOT_READ_FOR_CARDS), without(_NOT_READ), aliases

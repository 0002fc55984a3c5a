"""One ingest's work on the database, from its sources to its summary."""

import dataclasses
import os
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchdb._analysis import summarise
from benchdb._analysis.cautions import refresh_cautions
from benchdb._analysis.intake import runs_by_format, suite_intakes
from benchdb._core.errors import InputError, NothingToIngest
from benchdb._core.folders import is_within
from benchdb._core.questions import Question
from benchdb._core.records import Problem
from benchdb._core.settings import load_settings
from benchdb._core.text_tables import plain
from benchdb._formats import load_formats
from benchdb._formats.discovery import PASSED_OVER, Unit
from benchdb._formats.tables import FORMAT as TABLES
from benchdb._ingest.choices import Choices
from benchdb._ingest.committed import Checkouts
from benchdb._ingest.conflicts import conflict_advice
from benchdb._ingest.digests import DigestCache
from benchdb._ingest.history import History
from benchdb._ingest.mirror import Mirror, Progress
from benchdb._ingest.projects import note_projects, project_problems, read_projects
from benchdb._ingest.reading import relative
from benchdb._ingest.walk import Walked, Walker, base_folder, joined
from benchdb._output.reading import MOST_SUITES, history_lines, reading_lines, undated_line
from benchdb._store.file_versions import FileVersions
from benchdb._store.units import stored_units
from benchdb._store.writer import StoredSource, Writer

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class IngestSummary:
    """How many runs an ingest added, changed, removed and left, and its sources' problems."""

    added: int
    changed: int
    removed: int
    unchanged: int
    problems: tuple[Problem, ...]
    # How many of the sources' runs each format gave.
    formats: Mapping[str, int] = dataclasses.field(default_factory=dict)
    # Which column became what, in the tables that were new or had changed.
    columns: tuple[str, ...] = ()
    # How many files looked like results and were not read. The problems say why.
    passed_over: int = 0
    # Lines on the files that were new or had changed: their cases, metrics, means and history.
    reading: tuple[str, ...] = ()
    # The first of the files that were left out until a question is answered.
    question: Question | None = None


class Job:
    def __init__(
        self,
        connection: sqlite3.Connection,
        database: Path,
        progress: Progress,
        *,
        is_forced: bool = False,
        has_history: bool = True,
        has_summaries: bool = True,
    ) -> None:
        self._connection, self._database, self._writer = connection, database, Writer(connection)
        self._cache = DigestCache(database)
        self._history = History(FileVersions(connection), database, self._cache)
        history = self._history if has_history else None
        self._mirror = Mirror(connection, self._writer, self._cache, history, progress, is_forced)
        self._walks: dict[int, Walked] = {}
        self._unit_count, self._has_summaries = 0, has_summaries
        self._checkouts, self._real_path = cache(Checkouts), cache(os.path.realpath)

    def ingest(
        self, named: Sequence[PathLike], choices: Choices, *, rebuild: bool
    ) -> IngestSummary:
        writer = self._writer
        known = {source.path: source for source in writer.sources()}
        if not named and not (rebuild and choices == Choices() and known):
            named = ["."]
        typed = {relative(os.path.realpath(one), str(self._database.parent)): one for one in named}
        targets = []
        for path in typed:
            before = known.get(path) or StoredSource(0, path, None, None)
            suite = choices.suite or before.chosen_suite
            targets.append(writer.put_source(path, suite, choices.mapping_after(before.mapping)))
            writer.choose_metrics(targets[-1].id, choices.metrics)
        others = [source for path, source in known.items() if path not in typed]
        if rebuild:
            targets += (one for one in others if os.path.exists(self._location(one)))
            others = []
        expected = [one for one in targets if one.path in typed or writer.holds_anything(one.id)]
        mappings = {self._location(one): one.mapping for one in writer.sources()}
        walker = Walker(load_formats(), mappings, self._history.overwritten())
        for source in targets:
            self._update(source, others, walker)
        for source in expected:
            name = typed.get(source.path, os.path.relpath(self._location(source)))
            is_new = source.path not in known or source.mapping != known[source.path].mapping
            self._refuse_if_fruitless(source, name, is_new=is_new, is_alone=len(targets) == 1)
        return self.finish(targets, rebuild=rebuild)

    def forget(self, named: Sequence[PathLike], db: PathLike) -> IngestSummary:
        known = {self._location(source): source for source in self._writer.sources()}
        paths = {os.path.realpath(one): one for one in named}
        staying = {location: one for location, one in known.items() if location not in paths}
        notes = []
        for path, typed in paths.items():
            around = [location for location in staying if is_within(path, location)]
            if path in known:
                self._writer.forget_source(known[path].id)
            if not around and path not in known:
                listed = ", ".join(map(os.path.relpath, known)) or "none"
                raise InputError(typed, f"this is not a source of {db}. Its sources: {listed}.")
            if around and os.path.exists(path):
                message = (
                    f"this lies in the source {os.path.relpath(around[0])}, which still reads it. "
                    "Delete or move it and forget it then, or forget that source."
                )
                if path not in known:
                    raise InputError(typed, message)
                notes.append(Problem(path=os.fspath(typed), severity="warning", message=message))
                continue
            for location in around:
                for place, _ in stored_units(self._connection, staying[location].id).values():
                    if is_within(joined(location, place.path), path):
                        self._writer.remove_unit(place)
            self._history.forget(path, but=[one for one in staying if is_within(one, path)])
        summary = self.finish([])
        return dataclasses.replace(summary, problems=(*notes, *summary.problems))

    def finish(self, targets: Sequence[StoredSource], *, rebuild: bool = False) -> IngestSummary:
        writer, database = self._writer, self._database
        locations = {source.id: self._location(source) for source in writer.sources()}
        bases = {id: base_folder(path) for id, path in locations.items() if os.path.exists(path)}

        def is_on_disk(source_id: int, path: str) -> bool:
            return source_id in bases and os.path.exists(os.path.join(bases[source_id], path))

        read_projects(writer.projects, database)
        is_forced = rebuild or bool(self._mirror.dated_in_place)
        is_all_stale = summarise.install(self._connection, force=is_forced)
        stale_suites = writer.finish(is_on_disk, is_all_stale=is_all_stale)
        if stale_suites and self._has_summaries:
            for stale in stale_suites:
                summarise.refresh(self._connection, *stale)
            refresh_cautions(self._connection)
        added, changed, removed = writer.counts()
        formats = runs_by_format(self._connection, [source.id for source in targets])
        problems = project_problems(writer.projects, database) + conflict_advice(database)
        for source in targets:
            base = os.path.relpath(bases[source.id])
            problems += (
                dataclasses.replace(one, path=joined(base, one.path))
                for one in writer.problems(source.path)
            )
        self._unit_count = writer.unit_count()
        remarks = [one.remarks for one in self._mirror.was_read]
        lines = (line for one in remarks for reading in one.readings for line in reading.lines)
        return IngestSummary(
            added=added,
            changed=changed,
            removed=removed,
            unchanged=max(0, sum(formats.values()) - added - changed),
            problems=tuple(dict.fromkeys(problems)),
            formats=formats,
            columns=tuple(dict.fromkeys(lines)),
            passed_over=sum(self._walks[source.id].passed_over for source in targets)
            + sum(PASSED_OVER in one.message for one in problems),
            reading=tuple(self._reading() if self._has_summaries else ()),
            question=next((one.question for one in remarks if one.question), None),
        )

    def save_cache(self) -> None:
        """To be called once the transaction is committed."""
        self._cache.save(self._unit_count, self._history.wanted_copies())

    def _reading(self) -> list[str]:
        read = [one for one in self._mirror.was_read if not one.error]
        readings = {os.path.relpath(one.path): one.remarks.readings for one in read}
        suites = suite_intakes(self._connection, [one.place.unit_id for one in read], MOST_SUITES)
        changes = {os.path.relpath(path): one for path, one in self._history.changes.items()}
        lines = [*reading_lines(readings, suites), *history_lines(changes)]
        lines += (
            f"In {os.path.relpath(path)}, some rows are as before, and count once: the new batch "
            "holds only the others. If all were run again, have the file record when."
            for path in self._history.left_over()
        )
        if undated := [one for one in read if one.is_undated]:
            paths = list(dict.fromkeys(os.path.relpath(one.path) for one in undated))
            lines.append(undated_line(paths, is_in_git=undated[0].place.is_committed is not None))
        return lines

    def _location(self, source: StoredSource) -> str:
        return str(self._real_path(os.path.join(self._database.parent, source.path)))

    def _update(self, source: StoredSource, others: Sequence[StoredSource], walker: Walker) -> None:
        """Where another source holds the very same files, its copies are kept in step."""
        location = self._location(source)
        base = base_folder(location)
        checkouts = self._checkouts(base)
        with checkouts.asking_meanwhile():
            self._walks[source.id] = walker.walk(location, source.chosen_suite)
        units = self._walks[source.id].units
        settings = {id(one.unit.scope): one.unit.scope.settings for one in units}.values()
        near = [walker.settings_near(base), *settings]
        note_projects(self._writer.projects, self._database, source.id, base, near)
        overlapping = [
            other
            for other in others
            if is_within(self._location(other), location)
            or is_within(location, self._location(other))
        ]
        shared = {found.unit.path for found in units} if overlapping else set()
        if overlapping:
            stored = stored_units(self._connection, source.id).values()
            shared.update(joined(base, place.path) for place, _ in stored)
        self._mirror.update(source.id, location, units, checkouts)
        for other in overlapping:
            self._update_overlap(other, location, shared, walker)

    def _update_overlap(
        self, other: StoredSource, ingested: str, shared: set[str], walker: Walker
    ) -> None:
        location = self._location(other)
        stored = stored_units(self._connection, other.id).values()
        # The source may be gone, and then only its units tell that it was a file.
        was_file = any(place.path == Path(location).name for place, _ in stored)
        base = base_folder(location) if was_file or os.path.exists(location) else location

        def concerns(unit: str) -> bool:
            return unit in shared or (is_within(ingested, location) and is_within(unit, ingested))

        try:
            units = (
                walker.walk(location, other.chosen_suite).units if os.path.exists(location) else []
            )
        except InputError:
            # That source is refused when it is next ingested itself.
            return
        self._mirror.update(other.id, location, units, self._checkouts(base), concerns)

    def _refuse_if_fruitless(
        self, source: StoredSource, typed: PathLike, *, is_new: bool, is_alone: bool
    ) -> None:
        """is_new says that the source or its mapping is. A wrong one is then not remembered."""
        location, walked = self._location(source), self._walks[source.id]
        read = [one for one in self._mirror.was_read if one.place.source_id == source.id]
        if (
            is_new
            and read
            and len(read) == len(walked.units) - len(walked.reasons)
            and all(one.error for one in read)
        ):
            question = next((one.remarks.question for one in read if one.remarks.question), None)
            if question and is_alone:
                raise question
            if (
                not question
                and (error := read[0].error)
                and read[0].path == location
                and read[0].place.format == TABLES.name
            ):
                raise InputError(typed, error.message, error.line)
        has_only_reasons = len(walked.units) == len(walked.reasons) and not self._history.keeps_any(
            location
        )
        if has_only_reasons or not self._writer.holds_anything(source.id):
            _refuse_unless_new_tree(location, typed, walked.reasons)


def _refuse_unless_new_tree(location: str, typed: PathLike, passed_over: Sequence[Unit]) -> None:
    """A tree whose cards/ or runs/ is there but empty is one that has nothing yet."""
    settings = load_settings(location)
    if settings.root is None or settings.folders == (".",):
        remedy = (
            "Name a table (CSV, JSON, Excel and others), run folders, or another tool's "
            "results. Or start a benchmark with `benchdb init`."
        )
    elif any((settings.root / name).is_dir() for name in settings.folders):
        return
    else:
        remedy = (
            f"Its benchdb.yml reads only {', '.join(settings.folders)}. Name others there, as in "
            "`folders: [.]`."
        )
    if passed_over:
        lines = (plain(f"{os.path.relpath(one.path)}: {one.context}") for one in passed_over[:10])
        raise NothingToIngest(typed, "\n".join(["nothing was read here.", *lines]))
    raise NothingToIngest(
        typed,
        f"no cards or results were found here. {remedy} To drop a source that is now empty, "
        "use --forget.",
    )

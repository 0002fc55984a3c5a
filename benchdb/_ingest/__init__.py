"""Makes a database mirror its sources."""

import dataclasses
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchdb._analysis import summarise
from benchdb._analysis.intake import runs_by_format
from benchdb._core.errors import BenchdbError, InputError, NothingToIngest
from benchdb._core.folders import is_within
from benchdb._core.records import Problem
from benchdb._core.settings import load_settings
from benchdb._core.text_tables import plain
from benchdb._formats import load_formats
from benchdb._formats.discovery import Unit
from benchdb._formats.tables.mapping import TableMapping, new_mapping
from benchdb._ingest.commits import with_moved_commits
from benchdb._ingest.committed import Checkouts
from benchdb._ingest.conflicts import conflict_advice
from benchdb._ingest.digests import DigestCache
from benchdb._ingest.mirror import Progress, mirror
from benchdb._ingest.projects import note_projects, project_problems, read_projects
from benchdb._ingest.reading import relative
from benchdb._ingest.shortcut import Shortcut
from benchdb._ingest.walk import Reader, Walked, base_folder, walk
from benchdb._store.database import open_for_reading, writing
from benchdb._store.rows import storable
from benchdb._store.writer import StoredSource, Writer

_PathLike = str | os.PathLike[str]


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
    # Which column of the tables became what.
    columns: tuple[str, ...] = ()
    # How many files looked like results and were not read. The problems say why.
    passed_over: int = 0


def ingest(
    sources: _PathLike | Iterable[_PathLike] = (),
    *,
    db: _PathLike = "results.db",
    suite: str | None = None,
    rebuild: bool = False,
    progress: bool = False,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    values: Mapping[str, object] | None = None,
    words: Mapping[str, object] | None = None,
    files: str | Iterable[str] = (),
) -> IngestSummary:
    """Makes db mirror each source: a folder or a file, by default the current folder.

    A run that cannot be read is left out and listed in the summary's problems. A wrong call
    raises BenchdbError and changes nothing. With rebuild, every source that db knows and that
    still exists is read again. With progress, a terminal shows a bar.

    For tables, columns names the column of a field, values gives a field one value, words turns
    words into scores, and files picks a folder's tables by pattern. db remembers these.
    """
    patterns = [files] if isinstance(files, str) else files
    table = new_mapping(files=patterns, columns=columns, values=values, words=words)
    mapping = None if table == TableMapping() else table.to_json()
    if suite is not None and not suite.strip():
        raise BenchdbError("the suite's name is empty. Give a name, or leave it out.")
    suite = suite and storable(suite.strip())
    named = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    for source in named:
        if not (os.path.isdir(source) or os.path.isfile(source)):
            raise InputError(source, "there is no such folder or file. Check the path.")
        if storable(real := os.path.realpath(source)) != real:
            raise InputError(storable(real), "this path is not UTF-8. Rename it.")
    database = Path(os.path.realpath(db))
    cache = DigestCache(database)
    upgrade: list[str] = []
    with writing(Path(db), rebuild=rebuild, warn=upgrade.append) as connection:
        job = _Job(connection, Writer(connection), database, cache, _bar if progress else _no_bar)
        if not named and not (
            rebuild and suite is None and mapping is None and job.writer.sources()
        ):
            named = ["."]
        summary = job.run(named, suite, mapping, rebuild)
        unit_count = job.writer.unit_count()
    cache.save(unit_count)
    return _with_warnings(summary, db, upgrade)


def forget(sources: Iterable[_PathLike], *, db: _PathLike) -> IngestSummary:
    """Takes sources out of db, whether or not they still exist."""
    open_for_reading(db).close()
    database = Path(os.path.realpath(db))
    upgrade: list[str] = []
    with writing(Path(db), warn=upgrade.append) as connection:
        job = _Job(connection, Writer(connection), database, DigestCache(database), _no_bar)
        known = {job.location(source): source for source in job.writer.sources()}
        for named in sources:
            source = known.get(os.path.realpath(named))
            if source is None:
                listed = ", ".join(map(os.path.relpath, known)) or "none"
                raise InputError(named, f"this is not a source of {db}. Its sources: {listed}.")
            job.writer.forget_source(source.id)
        return _with_warnings(job.finish([], rebuild=False), db, upgrade)


def _with_warnings(summary: IngestSummary, db: _PathLike, messages: list[str]) -> IngestSummary:
    more = (Problem(path=os.fspath(db), severity="warning", message=one) for one in messages)
    return dataclasses.replace(summary, problems=(*more, *summary.problems))


@dataclass(frozen=True)
class _Job:
    connection: sqlite3.Connection
    writer: Writer
    database: Path
    cache: DigestCache
    progress: Progress
    readers: list[Reader] = dataclasses.field(default_factory=load_formats)
    walks: dict[int, Walked] = dataclasses.field(default_factory=dict)

    def run(
        self, named: Sequence[_PathLike], suite: str | None, mapping: str | None, rebuild: bool
    ) -> IngestSummary:
        paths = {relative(os.path.realpath(one), str(self.database.parent)): one for one in named}
        known = {source.path: source.mapping for source in self.writer.sources()}
        targets = [
            self.writer.put_source(path, suite, mapping or known.get(path)) for path in paths
        ]
        others = [source for source in self.writer.sources() if source not in targets]
        if rebuild:
            targets += filter(self._exists, others)
            others = [source for source in others if source not in targets]
        expected = [
            one for one in targets if one.path in paths or self.writer.holds_anything(one.id)
        ]
        if rebuild and not others:
            self.writer.clear_all()
        for source in targets:
            if rebuild:
                self.writer.clear_source(source.id)
            self._mirror(source, [] if rebuild else others)
        for source in expected:
            location, walked = self.location(source), self.walks[source.id]
            if not self.writer.holds_anything(source.id) or len(walked.units) == len(
                walked.reasons
            ):
                typed = paths.get(source.path, os.path.relpath(location))
                _refuse_unless_new_tree(location, typed, walked.reasons)
        return self.finish(targets, rebuild)

    def finish(self, targets: Sequence[StoredSource], rebuild: bool) -> IngestSummary:
        locations = {source.id: self.location(source) for source in self.writer.sources()}
        bases = {id: base_folder(path) for id, path in locations.items() if os.path.exists(path)}

        def is_on_disk(source_id: int, path: str) -> bool:
            return source_id in bases and os.path.exists(os.path.join(bases[source_id], path))

        read_projects(self.writer.projects, self.database)
        is_all_stale = summarise.install(self.connection, force=rebuild)
        for stale in self.writer.finish(is_on_disk, is_all_stale=is_all_stale):
            summarise.refresh(self.connection, *stale)
        added, changed, removed = self.writer.counts()
        formats = runs_by_format(self.connection, [source.id for source in targets])
        problems = project_problems(self.writer.projects, self.database)
        problems += conflict_advice(self.database)
        for source in targets:
            base = os.path.relpath(base_folder(self.location(source)))
            problems += (
                dataclasses.replace(one, path=os.path.normpath(os.path.join(base, one.path)))
                for one in self.writer.problems(source.path)
            )
        walks = [self.walks[source.id] for source in targets]
        return IngestSummary(
            formats=formats,
            columns=tuple(dict.fromkeys(text for walked in walks for text in walked.layouts)),
            passed_over=sum(walked.passed_over for walked in walks),
            added=added,
            changed=changed,
            removed=removed,
            unchanged=max(0, sum(formats.values()) - added - changed),
            problems=tuple(dict.fromkeys(problems)),
        )

    def location(self, source: StoredSource) -> str:
        return os.path.realpath(self.database.parent / source.path)

    def _exists(self, source: StoredSource) -> bool:
        return os.path.exists(self.location(source))

    def _walk(self, source: StoredSource, skips: Callable[[str], bool] = lambda _: False) -> Walked:
        if not self._exists(source):
            return Walked([])
        mappings = {self.location(one): one.mapping for one in self.writer.sources()}
        return walk(self.location(source), source.chosen_suite, self.readers, mappings, skips)

    def _mirror(self, source: StoredSource, others: Sequence[StoredSource]) -> None:
        """Where another source holds the very same files, its copies are kept in step."""
        location = self.location(source)
        base = base_folder(location)
        checkouts = Checkouts(base)
        shortcut = Shortcut(self.writer, source.id, checkouts, self.cache, self.readers)
        with checkouts.asking_meanwhile():
            stored = self.writer.unit_digests(source.id)
            if base == location:
                shortcut.prepare(stored)
            self.walks[source.id] = self._walk(source, shortcut.skips)
        outdated = with_moved_commits(self.writer, source.id, self.walks[source.id].units)
        if not shortcut.holds_for(self.walks[source.id].units, outdated):
            self.walks[source.id] = self._walk(source)
        units = self.walks[source.id].units
        settings = {id(one.unit.scope): one.unit.scope.settings for one in units}.values()
        note_projects(self.writer.projects, self.database, source.id, base, settings)
        overlapping = [
            other
            for other in others
            if is_within(self.location(other), location)
            or is_within(location, self.location(other))
        ]
        shared: set[str] = set()
        if overlapping:
            shared = {found.unit.path for found in units}
            shared.update(_joined(base, path) for path, _ in stored)
        mirror(
            self.writer,
            source.id,
            checkouts,
            units,
            stored,
            self.cache,
            self.progress,
            outdated,
            shortcut.concerns,
        )
        shortcut.remember(units)
        for other in overlapping:
            self._mirror_overlap(other, location, shared)

    def _mirror_overlap(self, other: StoredSource, ingested: str, shared: set[str]) -> None:
        location = self.location(other)
        stored = self.writer.unit_digests(other.id)
        # The source may be gone, and then only its units tell that it was a file.
        was_file = any(path == Path(location).name for path, _ in stored)
        base = base_folder(location) if was_file or self._exists(other) else location

        def concerns(path: str) -> bool:
            unit = _joined(base, path)
            return unit in shared or (is_within(ingested, location) and is_within(unit, ingested))

        try:
            units = self._walk(other).units
        except InputError:
            # That source is refused when it is next ingested itself.
            return
        outdated = with_moved_commits(self.writer, other.id, units)
        mirror(
            self.writer,
            other.id,
            Checkouts(base),
            units,
            stored,
            self.cache,
            self.progress,
            outdated,
            concerns,
        )


def _refuse_unless_new_tree(location: str, typed: _PathLike, passed_over: Sequence[Unit]) -> None:
    """A tree whose cards/ or runs/ is there but empty is one that has nothing yet."""
    settings = load_settings(location)
    if settings.root is None:
        remedy = (
            "Name a table (CSV, JSON lines), run folders, or results of AILANG, Harbor, "
            "Inspect, lm-eval, promptfoo or SWE-bench. Or start one with `benchdb init`."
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


def _joined(base: str, path: str) -> str:
    return os.path.normpath(os.path.join(base, path))


def _no_bar(steps: Iterator[None], total: int) -> Iterable[None]:
    return steps


def _bar(steps: Iterator[None], total: int) -> Iterable[None]:
    from tqdm import tqdm

    # Without its monitor thread, beside which the readers could not be forked.
    tqdm.monitor_interval = 0
    return tqdm(steps, "Reading", total, leave=False, unit=" results", disable=None)

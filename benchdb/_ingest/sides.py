"""Turns what a user typed for a side into its runs."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from benchdb._analysis.comparisons.alignment import with_common_names
from benchdb._analysis.comparisons.as_ranked import (
    Scope,
    at_latest_versions,
    current,
    in_last_try,
    with_superseded,
    without_incidents,
)
from benchdb._analysis.comparisons.baselines import baseline_names, baseline_path, load_baseline
from benchdb._analysis.comparisons.comparison import compare_selections, compare_sides
from benchdb._analysis.comparisons.fields import narrowed
from benchdb._analysis.comparisons.reading import (
    EVERYTHING,
    SideReader,
    kind_of,
    with_version_clues,
)
from benchdb._analysis.comparisons.results import Comparison, Options, Stated
from benchdb._analysis.comparisons.rolling import without_outdated
from benchdb._analysis.comparisons.scales import with_common_metrics
from benchdb._analysis.comparisons.sides import Kind, Side
from benchdb._analysis.opening import open_results
from benchdb._analysis.selection import NAMED_KINDS, Selection, parse_selector, unknown_name
from benchdb._core.errors import BenchdbError, InputError, NothingToIngest
from benchdb._core.git import git
from benchdb._core.metric_settings import parse_metric_flag
from benchdb._core.metrics import SuiteMetric, read_metrics
from benchdb._core.questions import Question
from benchdb._core.settings import SETTINGS_NAMES
from benchdb._core.text_tables import plain
from benchdb._ingest import ingest
from benchdb._ingest.recalling import (
    Said,
    for_other_files,
    hand_on_reviews,
    said_at_ingest,
    with_more,
)
from benchdb._ingest.snapshots import snapshot
from benchdb._ingest.staleness import changes_since
from benchdb._ingest.walk import base_folder
from benchdb._store.database import explained_failures
from benchdb._store.scoring import typed_names

_SOURCE_OF_A_RUN = "select path from sources where id = (select source_id from runs where run = ?)"


class Sources:
    """Sides read their criteria on demand, so their databases stay open as long as this does."""

    def __init__(
        self,
        resources: ExitStack,
        db: Path,
        root: Path,
        within: Selection,
        reading: Mapping[str, Any],
    ) -> None:
        self._resources, self._db, self._root, self._within = resources, db, root, within
        self._reading = dict(reading)
        # What was said earlier of either side's files.
        self._said: Said = {}
        # By side: the files that gave its runs.
        self._files: dict[str, list[Path]] = {}
        # By side: the database into which those were read.
        self._own: dict[str, sqlite3.Connection] = {}

    def compare(self, base: str, head: str, options: Options) -> Comparison:
        kinds = {_kind(base), _kind(head)}
        if kinds == {"database"}:
            selections = parse_selector(base), parse_selector(head)
            connection = self._open(self._db)
            options = replace(options, stated=self._stated(connection))
            return compare_selections(
                connection, *selections, self._within, options, explained=True
            )
        # As in ingest, it may also describe the metric, and of two files name the main one.
        if options.metric and (kinds == {"folder"} or ":" in options.metric):
            self._reading["metrics"] = [options.metric]
            options = replace(options, metric=parse_metric_flag(options.metric)[0])
        is_now = _kind(base) in ("baseline", "ref")
        if _kind(head) == "folder":
            self._said = said_at_ingest(self._db, Path(head))
        old = self._side(base, is_base=True)
        self._said = dict(old.read_with)
        new = self._side(head, is_now=is_now)
        if old.kind == "ref":
            old = without_outdated(old)
        if is_now and new.kind in ("folder", "ref"):
            new = in_last_try(new)
        if new.kind == "folder" and not any(run.moment for run in new.runs):
            new = replace(new, is_written_anew=self._is_written_anew(new, old))
        old, new = with_common_names(old, new)
        old, new = narrowed(with_common_metrics(old, new), self._narrowing(old, new))
        if is_now and new.kind == "folder":
            changes = changes_since(self._root, new, old, set(self._files.get(new.label, ())))
            new = replace(new, staleness=tuple(changes))
        if (
            source := self._open(self._db)
            if _kind(head) == "database"
            else self._own.get(new.label)
        ):
            options = replace(options, stated=self._stated(source))
        return compare_sides(old, new, options)

    def side(self, text: str) -> Side:
        """The runs that count."""
        side = self._side(text, is_now=True)
        side = without_outdated(side) if side.kind in ("folder", "ref") else side
        return narrowed([side], self._narrowing(side))[0].counted()

    def _stated(self, connection: sqlite3.Connection) -> Stated:
        @cache
        def known() -> list[SuiteMetric]:
            """One benchdb.yml may serve suites that are evaluated apart."""
            saved = (load_baseline(self._root, name)[0] for name in baseline_names(self._root))
            databases = [connection, *map(self._open, filter(Path.is_file, [self._db]))]
            return [*chain(*map(read_metrics, databases), *(side.metrics for side in saved))]

        problems = _problems(connection, has_runs=True)
        return Stated(
            names=typed_names(connection),
            faults=[one for one in problems if Path(one.partition(":")[0]).name in SETTINGS_NAMES],
            elsewhere=lambda suites: [
                (m.suite, m.metric) for m in known() if m.suite not in suites
            ],
            is_subset=replace(self._within, suite=None) != EVERYTHING,
        )

    def _is_written_anew(self, head: Side, base: Side) -> bool:
        """Undated results may be stale or a deterministic rerun's. Only their files can tell."""
        files = self._files.get(head.label, [])
        if base.kind == "folder":
            return set(files).isdisjoint(self._files.get(base.label, []))
        if not files or base.is_yet_to_come or base.kind not in ("baseline", "ref"):
            return False
        oldest, earlier = min(files, key=os.path.getmtime), []
        if base.kind == "baseline":
            earlier.append(baseline_path(self._root, base.label.partition(":")[2]))
        # A checkout writes every tracked file, and then the index.
        if git(oldest.parent, "--literal-pathspecs", "ls-files", "--", oldest.name):
            index = git(oldest.parent, "rev-parse", "--git-path", "index") or b""
            earlier.append(oldest.parent / os.fsdecode(index).strip())
        return all(os.path.getmtime(oldest) > os.path.getmtime(one) for one in earlier)

    def _narrowing(self, *sides: Side) -> Selection:
        """As in ingest, --suite may merely name a folder's one suite."""
        suites = {run.suite for side in sides for run in side.runs}
        is_one = len(suites) == 1 and any(side.kind == "folder" for side in sides)
        return replace(self._within, suite=None) if is_one else self._within

    def _side(self, text: str, *, is_base: bool = False, is_now: bool = False) -> Side:
        """With is_now, a tree stands for its latest state and not for its whole history."""
        kind, name = _kind(text), text.partition(":")[2].strip()
        if kind == "baseline":
            return self._baseline(name, is_base)
        if kind == "ref":
            tree = snapshot(self._root, name, self._scratch())
            return self._ingested(tree, f"ref:{name}", "ref", is_base, is_now or is_base)
        if kind == "folder":
            return self._ingested(Path(text), text, "folder", is_base, is_now)
        selection, connection = parse_selector(text), self._open(self._db)
        reader = SideReader(connection, Selection(suite=self._within.suite))
        side = reader.side(selection, kind_of(selection))
        side = (
            without_incidents(connection, side, Scope(*selection.days()))
            if side.kind == "date"
            else side
        )
        for run in side.runs[-1:]:
            (path,) = connection.execute(_SOURCE_OF_A_RUN, (run.run,)).fetchone()
            said = said_at_ingest(self._db, self._db.resolve().parent / path)
            side = replace(side, read_with=said)
        return with_version_clues(connection, reader.with_earlier(side, before=side))

    def _baseline(self, name: str, is_base: bool) -> Side:
        """Only before the first baseline is saved is a name that does not exist no mistake."""
        path = baseline_path(self._root, name)
        if os.path.lexists(path):
            return load_baseline(self._root, name)[0]
        if saved := baseline_names(self._root):
            raise unknown_name("baseline", name, saved)
        message = (
            f"No baseline is saved yet in {path.parent}. Save one with `benchdb baseline save`."
        )
        if not is_base:
            raise BenchdbError(plain(message))
        return Side(
            label=f"baseline:{name}", kind="baseline", is_yet_to_come=True, warnings=(message,)
        )

    def _ingested(self, source: Path, label: str, kind: Kind, is_base: bool, is_now: bool) -> Side:
        db = self._scratch() / "side.db"
        # So that its metrics hold for both sides, wherever they lie.
        for settings in filter(Path.is_file, (self._root / name for name in SETTINGS_NAMES)):
            shutil.copy(settings, db.parent)
        hand_on_reviews(self._db, db.parent)
        own = said_at_ingest(self._db, self._root if kind == "ref" else source)
        reading = with_more(self._said | own, self._reading)
        try:
            ingest([source], db=db, history=False, summaries=is_now, **reading)
        except Question as error:
            raise InputError(error.path, _own_advice(error.message)) from None
        except NothingToIngest as error:
            if kind == "ref" or (is_base and source.is_dir()):
                notes = (f"No results were found in {label}.",)
                return Side(label=label, kind=kind, is_yet_to_come=kind == "ref", notes=notes)
            # What follows the first line says why each file was passed over.
            why = "".join(error.message.partition("\n")[1:]) or " Name a file or folder of results."
            raise InputError(source, f"no results were read here.{_own_advice(why)}") from None
        connection = self._own[label] = self._open(db)
        side = replace(SideReader(connection).side(EVERYTHING, kind), label=label)
        side = replace(side, read_with=for_other_files(reading))
        folder = Path(base_folder(os.path.realpath(source)))
        paths = connection.execute("select path from _units where id in (select unit_id from runs)")
        self._files[label] = [file for (path,) in paths if (file := folder / path).exists()]
        problems = list(_problems(connection, has_runs=bool(side.runs)))
        if problems and not side.runs and kind != "ref":
            lines = (plain(line) for problem in problems[:5] for line in problem.splitlines())
            raise BenchdbError("\n".join([f"No runs could be read from {plain(label)}.", *lines]))
        if is_now:
            side = with_superseded(
                connection, at_latest_versions(current(connection, side, Scope()))
            )
        unreadable = tuple(_problems(connection, has_runs=True))
        is_yet_to_come = kind == "ref" and not side.runs and not unreadable
        side = replace(side, unreadable=unreadable, is_yet_to_come=is_yet_to_come)
        return with_version_clues(connection, side)

    def _open(self, db: Path) -> sqlite3.Connection:
        if db == self._db:
            self._resources.enter_context(explained_failures(db))
        return self._resources.enter_context(closing(open_results(db)))

    def _scratch(self) -> Path:
        return Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="benchdb-")))


@contextmanager
def sources(db: Path, root: Path, within: Selection, **reading: Any) -> Iterator[Sources]:
    """`reading` holds arguments of ingest, for sides that are files."""
    with ExitStack() as resources:
        yield Sources(resources, db, root, within, reading)


def selector_to_store(text: str, within: Selection) -> str:
    """A folder is recorded by its name alone, since a baseline is committed."""
    name = Path(text).resolve().name if _kind(text) == "folder" and os.path.isabs(text) else text
    flags = [f"--{key}={value}" for key, value in within.given().items()]
    return " ".join([name, *flags, *(f"--where={key}={value}" for key, value in within.where)])


def _kind(text: str) -> str:
    prefix, colon, _ = text.partition(":")
    prefix = prefix.strip().lower() if colon else ""
    if prefix in ("ref", "baseline"):
        return prefix
    if prefix not in (*NAMED_KINDS, "date") and os.path.exists(text):
        return "folder"
    # A mistyped path is refused here, before a missing database could take the blame.
    parse_selector(text)
    return "database"


def _problems(connection: sqlite3.Connection, *, has_runs: bool) -> Iterator[str]:
    """Errors, and without any run also the warnings, which then say why."""
    query = "select distinct path, line, message from problems where severity = 'error' or not ?"
    for path, line, message in connection.execute(query, (has_runs,)):
        yield str(InputError(path, _own_advice(message), line))


def _own_advice(message: str) -> str:
    """These commands take the options with which ingest is told how to read a table."""
    return message.replace("to `benchdb ingest`", "to the command")

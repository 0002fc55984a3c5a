"""Turns what a user typed for a side into its runs."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from benchdb._analysis.comparisons.alignment import with_common_names
from benchdb._analysis.comparisons.as_ranked import current
from benchdb._analysis.comparisons.baselines import baseline_names, baseline_path, load_baseline
from benchdb._analysis.comparisons.comparison import compare_selections, compare_sides
from benchdb._analysis.comparisons.matching import kind_of_selection
from benchdb._analysis.comparisons.measures import Tolerances
from benchdb._analysis.comparisons.reading import EVERYTHING, SideReader, with_version_clues
from benchdb._analysis.comparisons.results import Comparison
from benchdb._analysis.comparisons.sides import Kind, Side
from benchdb._analysis.opening import open_results
from benchdb._analysis.selection import Selection, parse_selector, unknown_name
from benchdb._core.errors import InputError, NothingToIngest
from benchdb._core.wording import some
from benchdb._ingest import ingest
from benchdb._ingest.snapshots import snapshot
from benchdb._store.database import explained_failures

_IN_DATABASE = ("batch", "model", "harness", "date")


class Sources:
    """Sides read their criteria on demand, so their databases stay open as long as this does."""

    def __init__(self, resources: ExitStack, db: Path, root: Path, within: Selection) -> None:
        self._resources = resources
        self._db = db
        self._root = root
        self._tag = within.tag and within.tag.lower()
        # A side may know its cards' tags only from the other, so a tag narrows last.
        self._within = replace(within, tag=None)

    def compare(self, base: str, head: str, limits: Tolerances) -> Comparison:
        if _split(base)[0] in _IN_DATABASE and _split(head)[0] in _IN_DATABASE:
            selections = parse_selector(base), parse_selector(head)
            within = replace(self._within, tag=self._tag)
            return compare_selections(
                self._open(self._db), *selections, within, limits=limits, explained=True
            )
        old, new = with_common_names(self._side(base, is_base=True), self._side(head))
        return compare_sides(self._tagged(old), self._tagged(new), limits)

    def side(self, text: str) -> Side:
        """The runs that count."""
        return self._tagged(self._side(text)).counted()

    def _tagged(self, side: Side) -> Side:
        if self._tag is not None and self._tag not in side.tags:
            raise unknown_name("tag", self._tag, sorted(side.tags))
        return side.narrowed(Selection(tag=self._tag))

    def _side(self, text: str, *, is_base: bool = False) -> Side:
        """A base that holds nothing yet is no mistake: it gives the verdict no-baseline."""
        kind, name = _split(text)
        if kind == "baseline":
            return self._baseline(name, is_base)
        if kind == "ref":
            tree = snapshot(self._root, name, self._scratch())
            return self._ingested(tree, f"ref:{name}", "ref", is_base)
        if kind not in _IN_DATABASE and os.path.exists(text):
            return self._ingested(Path(text), text, "folder", is_base)
        selection = parse_selector(text)
        connection = self._open(self._db)
        side = SideReader(connection, self._within).side(selection, kind_of_selection(selection))
        return with_version_clues(connection, side)

    def _baseline(self, name: str, is_base: bool) -> Side:
        path = baseline_path(self._root, name)
        if os.path.lexists(path):
            return load_baseline(self._root, name)[0].narrowed(self._within)
        saved = some(baseline_names(self._root)) or "none"
        message = (
            f"there is no such baseline (saved: {saved}). Save it with `benchdb baseline save`."
        )
        if not is_base:
            raise InputError(path, message)
        return Side(label=f"baseline:{name}", kind="baseline", warnings=(f"{path}: {message}",))

    def _ingested(self, source: Path, label: str, kind: Kind, is_base: bool) -> Side:
        db = self._scratch() / "side.db"
        try:
            ingest([source], db=db, history=False)
        except NothingToIngest:
            if kind == "ref" or (is_base and source.is_dir()):
                return Side(label=label, kind=kind, notes=(f"No results were found in {label}.",))
            message = "no results were found here. Name a folder that holds runs."
            raise InputError(source, message) from None
        connection = self._open(db)
        side = replace(SideReader(connection).side(EVERYTHING, kind), label=label)
        side = with_version_clues(connection, side)
        if kind == "ref" and is_base:
            side = current(connection, side)

        within = self._within
        suites = {run.suite for run in side.runs}
        if kind == "folder" and len(suites) == 1 and within.suite not in suites:
            # As in ingest, --suite then names the folder's suite.
            within = replace(within, suite=None)
        return replace(side.narrowed(within), unreadable=tuple(_unreadable(connection)))

    def _open(self, db: Path) -> sqlite3.Connection:
        if db == self._db:
            self._resources.enter_context(explained_failures(db))
        return self._resources.enter_context(closing(open_results(db)))

    def _scratch(self) -> Path:
        return Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="benchdb-")))


@contextmanager
def sources(db: Path, root: Path, within: Selection) -> Iterator[Sources]:
    with ExitStack() as resources:
        yield Sources(resources, db, root, within)


def selector_to_store(text: str, within: Selection) -> str:
    """A folder is recorded by its name alone, since a baseline is committed."""
    is_path = _split(text)[0] not in (*_IN_DATABASE, "ref", "baseline")
    name = Path(text).resolve().name if is_path and os.path.isabs(text) else text
    return " ".join([name, *(f"--{key}={value}" for key, value in within.given().items())])


def _split(text: str) -> tuple[str | None, str]:
    kind, colon, name = text.partition(":")
    return kind.strip().lower() if colon else None, name.strip()


def _unreadable(connection: sqlite3.Connection) -> Iterator[str]:
    query = "select path, line, message from problems where severity = 'error'"
    for path, line, message in connection.execute(query):
        yield str(InputError(path, message, line))

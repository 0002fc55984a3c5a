"""Walks a source and asks each format for its units."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import PurePath
from typing import Literal, NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, Scope, is_within, list_folder
from benchdb._core.reading.documents import Entries
from benchdb._core.reading.fields import Fields
from benchdb._core.records import Problem, Record
from benchdb._core.settings import Settings, find_settings, load_settings, settings_name
from benchdb._formats.cards import FORMAT as CARDS
from benchdb._formats.discovery import Format, Unit, Unread
from benchdb._formats.tables import FORMAT as TABLES
from benchdb._formats.tables.choosing import choose_tables, matching, tables_among
from benchdb._formats.tables.mapping import TableMapping, mappings_in
from benchdb._formats.tables.paths import SUFFIXES
from benchdb._version import VERSION

Reader = tuple[Format, str]


class Found(NamedTuple):
    format: Format
    reader_version: str
    unit: Unit


class Walked(NamedTuple):
    units: list[Found]
    # How many files looked like results and are not read.
    passed_over: int = 0

    @property
    def reasons(self) -> list[Unit]:
        return [found.unit for found in self.units if found.format is _PASSED_OVER]


@dataclasses.dataclass(frozen=True)
class Obstacle:
    """Stands as the format of what the walk could not enter, so that it is listed as a problem."""

    severity: Literal["error", "warning"]
    name: str = "walk"

    def find(self, folder: Folder) -> Iterable[Unit]:
        return ()

    def read(self, unit: Unit) -> Iterable[Record]:
        yield Problem(path=unit.path, severity=self.severity, message=unit.context)


_PASSED_OVER: Format = Obstacle("warning", "passed over")  # type: ignore[assignment]
OBSTACLES = (Obstacle.name, _PASSED_OVER.name)


def obstacle(path: str, scope: Scope, severity: Literal["error", "warning"], why: str) -> Found:
    return Found(Obstacle(severity), "", Unit(path, (), scope, why))  # type: ignore[arg-type]


def barred_path(found: Found) -> str | None:
    """The folder or file that the walk failed to look into."""
    is_barred = isinstance(found.format, Obstacle) and found.format.severity == "error"
    return found.unit.path if is_barred else None


def joined(base: str, stored_path: str) -> str:
    return os.path.normpath(os.path.join(base, stored_path))


def base_folder(source: str) -> str:
    """What a source's paths are relative to."""
    return source if os.path.isdir(source) else os.path.dirname(source)


def walk(
    source: str,
    chosen_suite: str | None,
    readers: Sequence[Reader],
    sources: Mapping[str, str | None],
) -> Walked:
    return Walker(readers, sources).walk(source, chosen_suite)


class Walker:
    """Paths are absolute and have no link in them."""

    def __init__(
        self,
        readers: Sequence[Reader],
        sources: Mapping[str, str | None],
        overwritten: Container[str] = (),
    ) -> None:
        """sources gives the table mapping of each of the database's sources.

        A file that is known to be overwritten is read even where it now equals another.
        """
        self._readers, self._sources, self._overwritten = readers, sources, overwritten
        self.settings_near = cache(find_settings)
        self._named_files: dict[object, Mapping[str, list[Found]]] = {}

    def walk(self, source: str, chosen_suite: str | None) -> Walked:
        base = base_folder(source)
        scope = Scope(base, _settings_above(source, self.settings_near(base)), chosen_suite)
        if base != source:
            key = base, chosen_suite, scope.settings.root
            if key not in self._named_files:
                self._named_files[key] = self._files_named_beside(source, scope)
            return _walked(self._named_files[key].get(source, []))
        files: dict[str, Scope] = {}
        units = _units_below(source, scope, self._readers, files)
        if (mapping := self._sources[source]) and (root := load_settings(source)).root:
            patterns = TableMapping.from_json(mapping).files
            files |= matching(patterns, source, dataclasses.replace(scope, settings=root))
        return _walked(self._with_tables(units, files))

    def _files_named_beside(self, source: str, scope: Scope) -> Mapping[str, list[Found]]:
        """The units of each, found together: `ingest results/*.csv` names them by the thousand."""
        folder = list_folder(scope.source, scope)
        named = {os.path.join(folder.path, name) for name in folder.files} & self._sources.keys()
        offered = _offers(folder, self._readers)
        units = [one for one in offered if not named.isdisjoint((one.unit.path, *one.unit.files))]
        tables = {path: scope for path in (source, *named) if path.lower().endswith(SUFFIXES)}
        by_path = defaultdict(list)
        for found in self._with_tables(units, tables):
            for path in {found.unit.path, *found.unit.files}:
                by_path[path].append(found)
        return by_path

    def _with_tables(self, units: list[Found], files: dict[str, Scope]) -> list[Found]:
        """Adds the units of those files that no other format took."""
        units = _related(units, self._readers)
        for found in units if files else ():
            for path in (found.unit.path, *found.unit.files):
                files.pop(path, None)
        # A pattern may have reached into a run's own folder.
        taken = (
            {found.unit.path for found in units if found.format is not CARDS} if files else set()
        )
        parents = {os.path.dirname(path) for path in files} if taken else set()
        inside = {
            one for one in parents if not taken.isdisjoint((one, *map(str, PurePath(one).parents)))
        }
        files = {
            path: scope for path, scope in files.items() if os.path.dirname(path) not in inside
        }
        others = [
            one.unit
            for one in (units if files else ())
            if not (isinstance(one.format, Obstacle) or isinstance(one.unit, Unread))
        ]
        tables = choose_tables(files, self._sources, others, self._overwritten)
        return [*units, *(Found(TABLES, VERSION, unit) for unit in tables)]


def _walked(units: list[Found]) -> Walked:
    unread = [one.unit for one in units if isinstance(one.unit, Unread) and one.unit.context]
    read = [one for one in units if not isinstance(one.unit, Unread)]
    reasons = (
        Found(_PASSED_OVER, "", Unit(one.path, (), one.scope, one.context)) for one in unread
    )
    return Walked([*read, *reasons], sum(len(one.files) for one in unread))


def _related(units: list[Found], readers: Sequence[Reader]) -> list[Found]:
    for reader, version in readers:
        relate = getattr(reader, "relate", None)
        if relate and (own := [found.unit for found in units if found.format is reader]):
            units = [found for found in units if found.format is not reader]
            units += (Found(reader, version, unit) for unit in relate(own))
    return units


def _units_below(
    source: str,
    scope: Scope,
    readers: Sequence[Reader],
    files: dict[str, Scope],
) -> list[Found]:
    """Adds to files those that could be tables, unless their whole folder is taken."""
    units: dict[tuple[str, str], Found] = {}
    pending, seen = [(source, scope)], set()
    links: list[tuple[str, Scope]] = []
    card_folders: tuple[str, ...] = ()
    while pending:
        path, scope = pending.pop()
        if path in seen:
            continue
        seen.add(path)
        # The cards below a card folder are its own, but other results may lie among them.
        is_among_cards = path.startswith(card_folders)
        asked = [one for one in readers if one[0] is not CARDS] if is_among_cards else readers
        try:
            folder = list_folder(path, scope)
            if "pyvenv.cfg" in folder.files and path != source:
                continue
            if settings_name(folder.files):
                scope = dataclasses.replace(scope, settings=load_settings(path))
                found, below = _named_folders(path, scope, readers)
                for entry in mappings_in(scope.settings):
                    tables = matching(entry.files, path, scope)
                    files |= tables
                    if not (tables or entry.skip):
                        where = os.path.join(path, settings_name(folder.files) or "")
                        why = f"`tables` names {entry.files[0]}, and no table fits. Correct that."
                        found.append(obstacle(where, scope, "warning", why))
            else:
                found, below = _visit(folder, asked)
                links += ((os.path.join(path, name), scope) for name in folder.unfollowed_links)
            takers = [one.format for one in found if one.unit.path == path]
            if takers == [CARDS]:
                card_folders += (os.path.join(path, ""),)
            if takers in ([], [CARDS]):
                files |= {os.path.join(path, name): scope for name in tables_among(folder.files)}
        except OSError as error:
            why = f"cannot be read ({error.strerror}). Check its permissions."
            found, below = [obstacle(path, scope, "error", why)], []
        for one in found:
            units.setdefault((one.unit.path, one.format.name), one)
        pending += reversed(below)
    # A link to a folder that was read anyway, such as `latest`, loses nothing.
    lost = [_unfollowed(path, scope) for path, scope in links if os.path.realpath(path) not in seen]
    return [*units.values(), *lost]


def _settings_above(source: str, settings: Settings) -> Settings:
    """A benchdb.yml speaks for what it names, and not for a download beside that."""
    folder = base_folder(source)
    if settings.root is None:
        return settings
    named = (os.path.normpath(settings.root / name) for name in settings.folders)
    applies = os.fspath(settings.root) == folder or any(is_within(folder, path) for path in named)
    if not applies:
        patterns = [pattern for entry in mappings_in(settings) for pattern in entry.files]
        tables = matching(patterns, os.fspath(settings.root), Scope(folder, settings))
        applies = any(is_within(path, source) for path in tables)
    if applies:
        return settings
    # Which way a score points holds wherever its results lie.
    directions = settings.fields.names("lower_is_better")
    return Settings(fields=Fields(Entries({"lower_is_better": directions} if directions else {})))


def _named_folders(
    root: str, scope: Scope, readers: Sequence[Reader]
) -> tuple[list[Found], list[tuple[str, Scope]]]:
    found: list[Found] = []
    below: list[tuple[str, Scope]] = []
    for name in scope.settings.folders:
        path = os.path.normpath(os.path.join(root, name))
        if path == root:
            here, inside = _visit(list_folder(root, scope), readers)
            found += here
            below += inside
        elif os.path.realpath(path) != path:
            found.append(_unfollowed(path, scope))
        elif os.path.isdir(path):
            below.append((path, scope))
        elif name not in Settings().folders:
            why = "benchdb.yml names this folder, which does not exist. Correct `folders` there."
            found.append(obstacle(path, scope, "warning", why))
    return found, below


def _visit(
    folder: Folder, readers: Sequence[Reader]
) -> tuple[list[Found], list[tuple[str, Scope]]]:
    found = list(_offers(folder, readers))
    if found and any(one.unit.path == folder.path and one.format is not CARDS for one in found):
        return found, []
    prefix = os.path.join(folder.path, "")
    return found, [(prefix + name, folder.scope) for name in folder.folders]


def _offers(folder: Folder, readers: Sequence[Reader]) -> Iterator[Found]:
    claimed: set[str] = set()
    for reader, version in readers:
        try:
            units = [*reader.find(folder)]
        except InputError as error:
            yield obstacle(error.path, folder.scope, "error", error.message)
            continue
        if units:
            units = [unit for unit in units if unit.path not in claimed]
            for unit in units:
                claimed.add(unit.path)
                yield Found(reader, version, unit)
            if reader is not CARDS and folder.path in [unit.path for unit in units]:
                return


def _unfollowed(path: str, scope: Scope) -> Found:
    why = "this link is not followed. Copy its target here, or ingest that as a source of its own."
    return obstacle(path, scope, "warning", why)

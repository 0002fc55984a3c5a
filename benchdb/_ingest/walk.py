"""Walks a source and asks each format for its units."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, Scope, list_folder
from benchdb._core.records import Problem, Record
from benchdb._core.settings import Settings, find_settings, load_settings, settings_name
from benchdb._formats.discovery import Format, Unit

Reader = tuple[Format, str]


class Found(NamedTuple):
    format: Format
    reader_version: str
    unit: Unit


@dataclasses.dataclass(frozen=True)
class _Obstacle:
    """Stands as the format of what the walk could not enter, so that it is listed as a problem."""

    severity: Literal["error", "warning"]
    name: str = "walk"

    def find(self, folder: Folder) -> Iterable[Unit]:
        return ()

    def read(self, unit: Unit) -> Iterable[Record]:
        yield Problem(path=unit.path, severity=self.severity, message=unit.context)


def _obstacle(path: str, scope: Scope, severity: Literal["error", "warning"], why: str) -> Found:
    return Found(_Obstacle(severity), "", Unit(path, (), scope, why))  # type: ignore[arg-type]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def base_folder(source: str) -> str:
    """What a source's paths are relative to."""
    return source if os.path.isdir(source) else os.path.dirname(source)


def walk(source: str, chosen_suite: str | None, readers: Sequence[Reader]) -> list[Found]:
    """The units in a file or folder, whose path is absolute and has no link in it."""
    base = base_folder(source)
    scope = Scope(base, _settings_above(base), chosen_suite)
    if base != source:
        offered = _offers(list_folder(base, scope), readers)
        return [found for found in offered if source in (found.unit.path, *found.unit.files)]
    units: dict[tuple[str, str], Found] = {}
    pending, seen = [(source, scope)], set()
    links: list[tuple[str, Scope]] = []
    while pending:
        path, scope = pending.pop()
        if path in seen:
            continue
        seen.add(path)
        try:
            folder = list_folder(path, scope)
            if "pyvenv.cfg" in folder.files and path != source:
                continue
            if settings_name(folder.files):
                found, below = _named_folders(path, scope, readers)
            else:
                found, below = _visit(folder, readers)
                links += ((os.path.join(path, name), scope) for name in folder.unfollowed_links)
        except OSError as error:
            why = f"cannot be read ({error.strerror}). Check its permissions."
            found, below = [_obstacle(path, scope, "error", why)], []
        for one in found:
            units.setdefault((one.unit.path, one.format.name), one)
        pending += reversed(below)
    # A link to a folder that was read anyway, such as `latest`, loses nothing.
    lost = [_unfollowed(path, scope) for path, scope in links if os.path.realpath(path) not in seen]
    return [*units.values(), *lost]


def _settings_above(folder: str) -> Settings:
    """A benchdb.yml speaks for the folders that it names, and not for a download beside them."""
    settings = find_settings(folder)
    if settings.root is None:
        return settings
    named = (os.path.normpath(settings.root / name) for name in settings.folders)
    applies = os.fspath(settings.root) == folder or any(is_within(folder, path) for path in named)
    return settings if applies else Settings()


def _named_folders(
    root: str, outer: Scope, readers: Sequence[Reader]
) -> tuple[list[Found], list[tuple[str, Scope]]]:
    scope = dataclasses.replace(outer, settings=load_settings(root))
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
            found.append(_obstacle(path, scope, "warning", why))
    return found, below


def _visit(
    folder: Folder, readers: Sequence[Reader]
) -> tuple[list[Found], list[tuple[str, Scope]]]:
    found = list(_offers(folder, readers))
    if found and any(one.unit.path == folder.path for one in found):
        return found, []
    prefix = os.path.join(folder.path, "")
    return found, [(prefix + name, folder.scope) for name in folder.folders]


def _offers(folder: Folder, readers: Sequence[Reader]) -> Iterator[Found]:
    claimed: set[str] = set()
    for reader, version in readers:
        try:
            units = [unit for unit in reader.find(folder) if unit.path not in claimed]
        except InputError as error:
            yield _obstacle(error.path, folder.scope, "error", error.message)
            continue
        for unit in units:
            claimed.add(unit.path)
            yield Found(reader, version, unit)
        if folder.path in claimed:
            return


def _unfollowed(path: str, scope: Scope) -> Found:
    why = "this link is not followed. Copy its target here, or ingest that as a source of its own."
    return _obstacle(path, scope, "warning", why)

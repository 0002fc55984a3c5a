"""How a format says which files it will read."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from benchdb._core.folders import Folder, Scope
from benchdb._core.records import Record

# In the warning of a reader that leaves a whole file out. Ingest counts those.
PASSED_OVER = "and was passed over"


@dataclass(frozen=True, slots=True)
class Unit:
    """Files that are read together, and again whenever one of them or the context changes."""

    # A file, or a folder. The listed folder itself as path claims all that is below it.
    path: str
    # Every file that reading depends on, the main one first. Content is read from these and names
    # are taken from path: for an earlier version of a file, this is a temporary copy of it.
    files: tuple[str, ...]
    scope: Scope
    # Whatever else reading depends on. It must not hold an absolute path.
    context: str = ""


class Unread(Unit):
    """Files that a format knows and takes no run from. Any context says why, and what to do."""

    __slots__ = ()


def file_unit(folder: Folder, name: str, context: str = "") -> Unit:
    path = os.path.join(folder.path, name)
    return Unit(path, (path,), folder.scope, context)


class Format(Protocol):
    """Recognises one tool's files and yields their records.

    Where units depend on each other across folders, a format may also have `relate(units)`. It
    is given all that were found in a source, and returns those to read.
    """

    name: str

    def find(self, folder: Folder) -> Iterable[Unit]:
        """The units in this folder. Called for every folder at every ingest, so it is quick."""

    def read(self, unit: Unit) -> Iterable[Record]:
        """The unit's records. Raising InputError leaves the whole unit out, as one problem."""

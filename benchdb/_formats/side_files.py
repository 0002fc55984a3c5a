"""Files that a tool writes beside its results, which would otherwise be taken for tables."""

import os
from collections.abc import Iterable, Iterator

from benchdb._core.folders import Folder
from benchdb._formats.discovery import Unit


class SideFile(Unit):
    """A summary, a copy or a configuration. Its format reads nothing from it."""

    __slots__ = ()


def side_files(folder: Folder, names: Iterable[str]) -> Iterator[Unit]:
    for name in names:
        if name in folder.files:
            yield SideFile(os.path.join(folder.path, name), (), folder.scope)

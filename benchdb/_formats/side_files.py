"""Files that a tool writes beside its results, which would otherwise be taken for tables."""

import os
from collections.abc import Iterable

from benchdb._core.folders import Folder
from benchdb._formats.discovery import Unread


def side_files(folder: Folder, names: Iterable[str]) -> list[Unread]:
    paths = (os.path.join(folder.path, name) for name in names if name in folder.files)
    return [Unread(path, (), folder.scope) for path in paths]

"""The files that could be tables, by their names."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from benchdb._core.annotations import ANNOTATIONS_NAMES
from benchdb._core.folders import Scope, list_folder
from benchdb._formats.tables.files import SUFFIXES
from benchdb._formats.tables.mapping import fits, may_fit_below


def tables_among(names: Iterable[str]) -> list[str]:
    return [
        name
        for name in names
        # A dot or `~$` starts the shadow files of macOS and Excel.
        if name.lower().endswith(SUFFIXES)
        and not name.startswith((".", "~$"))
        and name.lower() not in ANNOTATIONS_NAMES
    ]


def matching(patterns: Sequence[str], root: str, scope: Scope) -> dict[str, Scope]:
    """A pattern reaches beyond the folders that benchdb.yml names, but through no link."""
    found: dict[str, Scope] = {}
    pending = [""] if patterns else []
    while pending:
        prefix = pending.pop()
        with suppress(OSError):
            folder = list_folder(os.path.normpath(os.path.join(root, prefix)), scope)
            for name in tables_among(folder.files):
                if any(fits(pattern, prefix + name) for pattern in patterns):
                    found[os.path.join(folder.path, name)] = scope
            for name in folder.folders:
                if any(may_fit_below(pattern, prefix + name) for pattern in patterns):
                    pending.append(f"{prefix}{name}/")
    return found

"""Names what a unit's files hold, and gets that back after they were overwritten."""

import dataclasses
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from benchdb._ingest.committed import Commit, committed_content
from benchdb._ingest.digests import DigestCache
from benchdb._ingest.inherited import INHERITED
from benchdb._ingest.walk import Found

# A unit's content is its main file's id in git, then a line for each other file: id, space, path.
_BETWEEN = "\n"


def content_of(found: Found, ids: Mapping[str, str]) -> str:
    """ids are by path, for the main file and any of the others."""
    main, *others = found.unit.files
    folder = os.path.dirname(main)
    lines = (f"{ids[path]} {os.path.relpath(path, folder)}" for path in others if path in ids)
    return _BETWEEN.join([ids[main], *lines])


def ids_in(content: str) -> list[str]:
    return [line.partition(" ")[0] for line in content.split(_BETWEEN)]


def commits_of(found: Found, by_file: Mapping[str, Sequence[Commit]]) -> list[Commit]:
    """Those that changed any of the unit's files, each with the whole unit's content."""
    changes = sorted((one, path) for path in found.unit.files for one in by_file.get(path, ()))
    ids: dict[str, str] = {}
    commits = []
    for _, together in groupby(changes, key=lambda change: change[0].id):
        for commit, path in together:
            ids[path] = commit.content
        if found.unit.path in ids:
            commits.append(commit._replace(content=content_of(found, ids)))
    return commits


@contextmanager
def restored(found: Found, content: str, cache: DigestCache) -> Iterator[Found | None]:
    """The unit as it was when it had this content, from git or the cache. None if that is lost."""
    # A plugin's format may read the unit's path, and not its files.
    if not type(found.format).__module__.startswith("benchdb.") or content.startswith(INHERITED):
        yield None
        return
    folder, main = os.path.split(found.unit.path)
    with tempfile.TemporaryDirectory(prefix="benchdb-") as scratch:
        files = []
        for id, _, name in (line.partition(" ") for line in content.split(_BETWEEN)):
            data = cache.copy_of(id) or committed_content(folder, id)
            if data is None:
                yield None
                return
            # Readers go by the names of a file's folders too.
            place = Path(os.path.normpath(os.path.join(folder, name or main)))
            file = Path(scratch, *place.parts[1:])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            files.append(str(file))
        yield found._replace(unit=dataclasses.replace(found.unit, files=tuple(files)))

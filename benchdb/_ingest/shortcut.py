"""Lets a walk pass over the run folders that git knows to be as the last ingest left them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchdb._core.git import git
from benchdb._formats.card_units import CardUnit
from benchdb._ingest.committed import Checkouts, with_parents
from benchdb._ingest.digests import DigestCache
from benchdb._ingest.mirror import describe
from benchdb._ingest.reading import relative
from benchdb._ingest.walk import Found, Reader
from benchdb._store.rows import stable_id
from benchdb._store.writer import Writer

# With fewer folders, looking at each is quicker than asking git.
_WORTH_ASKING = 1000
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
# In `git ls-files -v -s`, a file that git is told not to watch, a link, or a submodule.
_UNWATCHED = re.compile(rb"\0(?!H 100)[^\t\0]*\t([^\0]*)")
_ATTRIBUTES = b".gitattributes\0"


class Shortcut:
    """Losing what it remembers, or any doubt, only costs the time of a whole walk.

    A run also depends on settings and cards outside its folder. Those are the same for
    neighbours, so one folder among each set of neighbours is still visited, and speaks for all.
    """

    def __init__(
        self,
        writer: Writer,
        source_id: int,
        checkouts: Checkouts,
        cache: DigestCache,
        readers: Sequence[Reader],
    ) -> None:
        self._writer, self._source_id, self._checkouts = writer, source_id, checkouts
        self._base, self._cache = checkouts.source, cache
        self._readers = [(reader.name, version) for reader, version in readers]
        self._commit = os.fsdecode(git(self._base, "rev-parse", "--verify", "HEAD") or b"").strip()
        self._unsure: list[str] | None = None
        self._neighbours: dict[str, int] = {}
        # As stored: relative to the source.
        self._skipped: set[str] = set()

    def skips(self, path: str) -> bool:
        return path[len(self._base) + 1 :] in self._skipped

    def concerns(self, stored_path: str) -> bool:
        return stored_path not in self._skipped

    def prepare(self, stored: Iterable[tuple[str, str]]) -> None:
        """stored gives the path and format of each of the source's units."""
        earlier = self._cache.recall(self._source_id)
        if not self._commit or earlier.get("state") != self._state():
            return
        moved = self._changed_since(str(earlier["commit"]))
        self._unsure = self._unsure_paths()
        if moved is None or self._unsure is None:
            return
        doubted = {*moved, *self._unsure, *earlier["unsure"]}
        touched = {folder for path in doubted for folder in with_parents(path)}
        self._neighbours = {
            parent: facts
            for parent, facts in earlier["neighbours"].items()
            if doubted.isdisjoint(with_parents(parent))
        }
        visited = set()
        for path in (path for path, name in stored if name == earlier["format"]):
            parent = path.rpartition("/")[0]
            if parent in visited and path not in touched:
                self._skipped.add(path)
            elif parent in self._neighbours and path not in touched:
                visited.add(parent)

    def holds_for(self, units: Sequence[Found], outdated: Iterable[str]) -> bool:
        """Whether the visited neighbours are as they were, and no outdated folder was skipped.

        If not, nothing is skipped any more.
        """
        now = self._neighbours_of(units) if self._skipped else {}
        parents = {path.rpartition("/")[0] for path in self._skipped}
        is_as_before = all(now.get(parent) == self._neighbours[parent] for parent in parents)
        if is_as_before and self._skipped.isdisjoint(outdated):
            return True
        self._skipped.clear()
        return False

    def remember(self, units: Sequence[Found]) -> None:
        """To be called once the source is mirrored."""
        formats = {one.format.name for one in units if isinstance(one.unit, CardUnit)}
        if not self._commit or len(formats) != 1 or len(units) + len(self._skipped) < _WORTH_ASKING:
            return
        unsure = self._unsure_paths() if self._unsure is None else self._unsure
        if unsure is not None:
            memory: dict[str, Any] = {"commit": self._commit, "state": self._state()}
            memory |= {"format": formats.pop(), "neighbours": self._neighbours_of(units)}
            self._cache.remember(self._source_id, memory | {"unsure": unsure})

    def _state(self) -> int:
        """Tells when the database is no longer the one that was left, as after a `git pull`."""
        return stable_id(self._writer.units_fingerprint(self._source_id), ascii(self._readers))

    def _neighbours_of(self, units: Iterable[Found]) -> dict[str, int]:
        """By parent folder, all that its runs depend on besides their files, where they agree."""
        facts: defaultdict[str, set[tuple[object, ...]]] = defaultdict(set)
        described: dict[int, tuple[int, ...]] = {}
        for _, _, unit in units:
            if isinstance(unit, CardUnit) and unit.path != self._base:
                if id(unit.scope) not in described:
                    described[id(unit.scope)] = describe(unit.scope)
                around = (described[id(unit.scope)], unit.scope.suite(unit.path))
                parent = relative(unit.path, self._base).rpartition("/")[0]
                facts[parent].add((*around, unit.context, unit.card, unit.wider_context))
        return {parent: stable_id(ascii(one)) for parent, one in facts.items() if len(one) == 1}

    def _changed_since(self, commit: str) -> list[str] | None:
        if not _COMMIT.fullmatch(commit):
            return None
        options = ("-r", "-z", "--name-only", "--no-renames", "--relative")
        listing = git(self._base, "diff-tree", *options, commit, self._commit)
        return None if listing is None else os.fsdecode(listing).split("\0")[:-1]

    def _unsure_paths(self) -> list[str] | None:
        """Files and folders that may differ from the commit. None if that may be any."""
        listing = git(self._base, "ls-files", "-z", "-v", "-s")
        if not listing or self._has_filter(listing):
            return None
        unwatched = map(os.fsdecode, _UNWATCHED.findall(b"\0" + listing))
        # Asked last, since git takes longest over this and is already at it.
        if (uncommitted := self._checkouts.uncommitted()) is None:
            return None
        return sorted({*unwatched, *(relative(path, self._base) for path in uncommitted)})

    def _has_filter(self, listing: bytes) -> bool:
        """Git LFS can swap a pointer for its content, which git does not call a change."""
        asked, end = ["."], 0
        while (end := listing.find(_ATTRIBUTES, end) + 1) > 0:
            asked.append(os.fsdecode(listing[listing.rfind(b"\t", 0, end) + 1 : end - 1]))
        folders = {os.path.normpath(os.path.join(self._base, folder)) for folder in asked}
        for folder in folders.union(with_parents(self._base)):
            path = os.path.join(folder, ".gitattributes")
            if os.path.isfile(path) and b"filter=" in Path(path).read_bytes():
                return True
        return False

"""Tells whether git holds a unit's files as they are now."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from benchdb._core.git import git
from benchdb._formats.discovery import Unit


@dataclass(frozen=True, slots=True)
class _Status:
    # Modified, deleted and untracked paths, and every folder above one of them.
    touched: frozenset[str]
    # Untracked or ignored files and folders, of which git holds nothing.
    unknown: frozenset[str]
    # Every path that git listed.
    listed: frozenset[str]


class Checkouts:
    """Asks git once for each checkout that a source lies in or holds."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._status_in: dict[str, _Status | None] = {}
        self._under_way: list[Future[_Status | None]] = []

    @contextmanager
    def asking_meanwhile(self) -> Iterator[None]:
        """Lets git go through the source's own checkout while the caller does."""
        with ThreadPoolExecutor(1) as pool:
            self._under_way = [pool.submit(self._status, self.source)]
            yield

    def is_committed(self, unit: Unit) -> bool | None:
        """None outside a checkout."""
        if not unit.files:
            return None
        main_file = unit.files[0]
        parent = (unit.path if unit.path != self.source else main_file).rpartition(os.sep)[0]
        status = self._status(parent or os.sep)
        if status is None:
            return None
        if unit.path in status.touched or not status.touched.isdisjoint(unit.files):
            return False
        return status.unknown.isdisjoint((main_file, unit.path, *with_parents(parent)))

    def uncommitted(self) -> frozenset[str] | None:
        """The files and folders that are not as HEAD holds them. None outside a checkout."""
        wait(self._under_way)
        status = self._status(self.source)
        return None if status is None else status.listed

    def _status(self, folder: str) -> _Status | None:
        if folder not in self._status_in:
            parent = os.path.dirname(folder)
            if os.path.exists(os.path.join(folder, ".git")):
                self._status_in[folder] = _read_status(folder, max(folder, self.source, key=len))
            else:
                self._status_in[folder] = self._status(parent) if parent != folder else None
        return self._status_in[folder]


def _read_status(root: str, within: str) -> _Status | None:
    listing = git(
        root,
        *_without_own_filters(root),
        # An edit can keep a file's size and modification time, but not its change time.
        *("-c", "core.trustctime=true", "-c", "core.checkStat=default"),
        "--literal-pathspecs",
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=normal",
        "--ignored=matching",
        "--ignore-submodules=all",
        "--",
        within,
    )
    if listing is None:
        return None
    touched: set[str] = set()
    unknown: set[str] = set()
    listed: set[str] = set()
    for entry in os.fsdecode(listing).split("\0")[:-1]:
        code, path = entry[:2], os.path.normpath(os.path.join(root, entry[3:]))
        listed.add(path)
        if code in ("??", "!!"):
            unknown.add(path)
        if code != "!!":
            touched.update(with_parents(path))
    return _Status(frozenset(touched), frozenset(unknown), frozenset(listed))


def _without_own_filters(root: str) -> list[str]:
    """`git status` would run the filter programs that a downloaded repository's config names."""
    names = git(root, "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\.")
    fields = os.fsdecode(names or b"").split("\0")
    return [
        f"--config-env={name}=BENCHDB_EMPTY"
        for scope, name in zip(fields[::2], fields[1::2], strict=False)
        if scope not in ("system", "global")
    ]


@lru_cache(maxsize=256)
def with_parents(path: str) -> tuple[str, ...]:
    paths = []
    while path:
        paths.append(path)
        path = path.rpartition(os.sep)[0]
    return tuple(paths)

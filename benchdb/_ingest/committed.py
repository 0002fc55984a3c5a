"""Tells whether git holds a unit's files as they are now, and which commits changed a file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from benchdb._core.git import git
from benchdb._formats.discovery import Unit

# As many digits of git's id for a file's content as a 64-bit digest has.
CONTENT_DIGITS = 16
# In `git log --raw -z`: a commit's line, a rename, or any other change to a file.
_LOG_ENTRY = re.compile(
    r"\x01(\w+) (\d+) ?([\w ]*)\0|:\d+ \d+ \w+ \w+ R\d+\0([^\0]*)\0([^\0]*)\0"
    r"|:\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0"
)


class Commit(NamedTuple):
    # Grows from each commit to the next.
    order: int
    id: str
    time: float
    # Of the file, after this commit.
    content: str


@dataclass(frozen=True, slots=True)
class _Status:
    root: str
    # Modified, deleted and untracked paths, and every folder above one of them.
    touched: frozenset[str]
    # Untracked or ignored files and folders, of which git holds nothing.
    unknown: frozenset[str]


class Checkouts:
    """Asks git once for each checkout that a source lies in or holds."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._status_in: dict[str, _Status | None] = {}
        self._log = cache(_read_log)

    @contextmanager
    def asking_meanwhile(self) -> Iterator[None]:
        """Lets git go through the source's own checkout while the caller does."""
        with ThreadPoolExecutor(1) as pool:
            if self.source not in self._status_in:
                pool.submit(self._status, self.source)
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
        return status.unknown.isdisjoint((main_file, unit.path, *_with_parents(parent)))

    def commits(self, files: Iterable[str]) -> dict[str, list[Commit]]:
        """For each file, those of the checked-out branch's own line, oldest first."""
        by_root = defaultdict(list)
        for file in files:
            status = self._status(os.path.dirname(file))
            if status and status.unknown.isdisjoint(_with_parents(file)):
                by_root[status.root].append(file)
        commits: dict[str, list[Commit]] = {}
        for root, tracked in by_root.items():
            within = max(root, self.source, key=len)
            is_deep = any(os.path.dirname(file) != within for file in tracked)
            endings = frozenset(os.path.splitext(file)[1] for file in tracked)
            log = self._log(root, within, endings, is_deep)
            commits |= {file: log[file[len(root) + 1 :].replace(os.sep, "/")] for file in tracked}
        return commits

    def _status(self, folder: str) -> _Status | None:
        if folder not in self._status_in:
            parent = os.path.dirname(folder)
            if os.path.exists(os.path.join(folder, ".git")):
                self._status_in[folder] = _read_status(folder, max(folder, self.source, key=len))
            else:
                self._status_in[folder] = self._status(parent) if parent != folder else None
        return self._status_in[folder]


def committed_content(folder: str, content: str) -> bytes | None:
    return git(folder, "cat-file", "blob", content)


def is_on_a_branch(folder: str, commit: str) -> bool:
    return bool(git(folder, "for-each-ref", "--count=1", f"--contains={commit}"))


def _read_log(
    root: str, within: str, endings: frozenset[str], is_deep: bool
) -> dict[str, list[Commit]]:
    """By path in the checkout, for all files with these endings, so that renames are followed."""
    folder = re.sub(r"[][*?\\]", r"\\\g<0>", within[len(root) + 1 :].replace(os.sep, "/"))
    depth = "**/" if is_deep else ""
    listing = git(
        root,
        *("log", "--reverse", "--first-parent", "--diff-merges=first-parent", "--root"),
        *("--no-follow", "--raw", "-z", "-M100%", "--no-abbrev", "--format=%x01%H %at %P", "--"),
        *(f":(glob){folder and folder + '/'}{depth}*{ending}" for ending in endings),
    )
    # A shallow clone's first commit seems to add every file, and says nothing of when.
    is_shallow = git(root, "rev-parse", "--is-shallow-repository") == b"true\n"
    commits: defaultdict[str, list[Commit]] = defaultdict(list)
    order, commit, time = 0, None, 0.0
    for id, at, parents, old, new, mode, content, path in _LOG_ENTRY.findall(
        os.fsdecode(listing or b"")
    ):
        if id:
            order += 1
            commit, time = id if parents or not is_shallow else None, float(at)
        elif old:
            commits[new] += commits.pop(old, [])
        elif commit and mode.startswith("100"):
            earlier = commits[path]
            if not earlier or earlier[-1].content != content[:CONTENT_DIGITS]:
                earlier.append(Commit(order, commit, time, content[:CONTENT_DIGITS]))
    return commits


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
    for entry in os.fsdecode(listing).split("\0")[:-1]:
        code, path = entry[:2], os.path.normpath(os.path.join(root, entry[3:]))
        if code in ("??", "!!"):
            unknown.add(path)
        if code != "!!":
            touched.update(_with_parents(path))
    return _Status(root, frozenset(touched), frozenset(unknown))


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
def _with_parents(path: str) -> tuple[str, ...]:
    paths = []
    while path:
        paths.append(path)
        path = path.rpartition(os.sep)[0]
    return tuple(paths)

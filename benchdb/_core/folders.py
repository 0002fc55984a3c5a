"""A source's folders, as a format is shown them."""

import os
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from benchdb._core.settings import Settings

_Value = TypeVar("_Value")
# Folders that arrange a project's benchmarks and say nothing about which project it is.
_LAYOUT_FOLDERS = frozenset(
    {"baselines", "benchmarks", "cards", "eval_results", "jobs", "logs", "prompts", "runs"}
)
_DEEPEST_BELOW_LAYOUT = 3
_HEAD_BYTES = 4096
_NEVER_ENTERED = frozenset(
    {".git", ".hg", ".venv", ".tox", ".benchdb-cache", "__pycache__", "node_modules"}
)


@dataclass(frozen=True, slots=True)
class Scope:
    """What holds for a folder, beyond its own files."""

    # The folder that was named to ingest, or the folder of the file that was.
    source: str
    # From the benchdb.yml that names this folder or one above it, else the defaults.
    settings: Settings
    chosen_suite: str | None = None
    # Where formats keep what they work out once for many folders. It lasts for one ingest.
    cache: dict[Any, Any] = field(default_factory=dict, compare=False)

    def once(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        if key not in self.cache:
            self.cache[key] = compute()
        value: _Value = self.cache[key]
        return value

    def suite(self, path: str, *, declared: str | None = None, own: str | None = None) -> str:
        """The suite of the file or folder at path.

        declared is the suite that its card names; own is the format's dataset or task name.
        """
        named = self.chosen_suite or declared or self.settings.suite or own
        return named or project_name(self, path)

    def project(self, path: str) -> str:
        """The project's folder for a file or run folder, whichever sub-folder was ingested."""
        if self.settings.root is not None and not self.settings.is_beside_results:
            return os.fspath(self.settings.root)
        folder = path.rpartition(os.sep)[0]
        return self.once((Scope.project, folder, self.source), lambda: self._above_layout(folder))

    def _above_layout(self, folder: str) -> str:
        for _ in range(_DEEPEST_BELOW_LAYOUT + 1):
            if os.path.basename(folder).lower() in _LAYOUT_FOLDERS:
                while _is_layout(folder):
                    folder = os.path.dirname(folder)
                return folder
            folder = os.path.dirname(folder)
        return self.source


def _is_layout(folder: str) -> bool:
    name = os.path.basename(folder).lower()
    # A repository may itself be called benchmarks. One called runs is a submodule.
    is_project = name not in ("cards", "runs") and os.path.exists(os.path.join(folder, ".git"))
    return name in _LAYOUT_FOLDERS and not is_project


@dataclass(frozen=True, slots=True)
class Folder:
    """One folder's regular files and sub-folders, by sorted name. Paths are absolute."""

    path: str
    files: tuple[str, ...]
    folders: tuple[str, ...]
    scope: Scope
    # Links to folders, and links that are broken or leave the source.
    unfollowed_links: tuple[str, ...] = ()
    # Every format looks at the same files.
    _heads: dict[tuple[str, int], bytes] = field(default_factory=dict, compare=False, repr=False)

    def head(self, name: str, size: int = _HEAD_BYTES) -> bytes:
        """The first bytes of a file, to recognise it by; none if it cannot be opened."""
        if head := self._heads.get((name, size)):
            return head
        try:
            with open(os.path.join(self.path, name), "rb", buffering=0) as file:
                head = file.read(size)
        except OSError:
            return b""
        if size <= _HEAD_BYTES:
            self._heads[name, size] = head
        return head

    def child(self, name: str) -> "Folder":
        return list_folder(os.path.join(self.path, name), self.scope)

    def files_below(self) -> Iterator[str]:
        """The path of every regular file in and below this folder."""
        pending = [self]
        while pending:
            folder = pending.pop()
            for name in folder.files:
                yield f"{folder.path}{os.sep}{name}"
            pending.extend(folder.child(name) for name in reversed(folder.folders))


def project_name(scope: Scope, path: str) -> str:
    return os.path.basename(scope.project(path)) or "benchmarks"


def project_above_model(scope: Scope, path: str) -> str:
    """For a file in a folder that is named for its model. Rivals' folders must share a suite."""
    if os.path.dirname(path) == scope.source:
        scope = replace(scope, source=os.path.dirname(scope.source))
    return project_name(scope, path)


def result_files(folder: Folder, *suffixes: str) -> list[str]:
    """The files with one of these endings. A run folder has none: its files are the run's."""
    if "meta.yaml" in folder.files:
        return []
    return [name for name in folder.files if name.lower().endswith(suffixes)]


def list_folder(path: str, scope: Scope) -> Folder:
    """Leaves out pipes and devices, links to folders, and links that leave the source."""
    files: list[str] = []
    folders: list[str] = []
    links: list[str] = []
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                files.append(entry.name)
            elif entry.is_dir(follow_symlinks=False):
                if entry.name not in _NEVER_ENTERED:
                    folders.append(entry.name)
            elif entry.is_symlink():
                (files if is_file_within(entry.path, scope.source) else links).append(entry.name)
    return Folder(path, tuple(sorted(files)), tuple(sorted(folders)), scope, tuple(sorted(links)))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def is_file_within(path: str, folder: str) -> bool:
    """Whether path leads to a regular file that is, links resolved, inside folder."""
    target = os.path.realpath(path)
    return target.startswith(os.path.join(folder, "")) and os.path.isfile(target)

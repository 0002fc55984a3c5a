"""Finds the run folders in a tree."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.folders import Folder, Scope, list_folder
from benchdb._core.settings import Settings, load_settings
from benchdb._execute.record.recorded import Trees
from benchdb._formats.native.folder import is_run_folder
from benchdb._formats.native.scores import read_score


def folders_of_runs(root: str | Path) -> list[str]:
    """The folders of a tree in which its runs may lie."""
    settings = load_settings(root)
    names = settings.folders if settings.root else ("runs", "benchmarks/runs")
    paths = (os.path.normpath(os.path.join(root, name)) for name in names)
    return [path for path in paths if os.path.isdir(path)]


def walk_runs(paths: Iterable[str], scope: Scope) -> Iterator[tuple[Folder, bool]]:
    """Each folder at or below these in order, and whether it is a run. A run is not entered."""
    pending = [list_folder(path, scope) for path in paths][::-1]
    while pending:
        folder = pending.pop()
        is_run = is_run_folder(folder)
        yield folder, is_run
        if not is_run:
            pending.extend(map(folder.child, reversed(folder.folders)))


def runs_in(folders: Iterable[Path]) -> list[Path]:
    """Each run at or below these folders, once."""
    runs: list[Path] = []
    for folder in folders:
        found = _below(os.path.realpath(folder))
        if not found:
            raise BenchdbError(f"{folder} holds no run. Name a folder with a meta.yaml.")
        runs += found
    return list(dict.fromkeys(runs))


def pending_runs(root: Path) -> list[Path]:
    """A run that cannot be read is among them, so that its fault is told."""
    trees = Trees(root)
    pending = []
    for run in (run for path in folders_of_runs(os.path.realpath(root)) for run in _below(path)):
        recorded = trees.open(run)
        try:
            is_pending = read_score(recorded.files, recorded.meta).status == "pending"
        except InputError:
            is_pending = True
        pending += [run] * is_pending
    return list(dict.fromkeys(pending))


def _below(path: str) -> list[Path]:
    walked = walk_runs([path], Scope(path, Settings()))
    return [Path(folder.path) for folder, is_run in walked if is_run]

"""Which run folders a call means."""

import os
from collections.abc import Iterable
from pathlib import Path

from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.folders import Scope
from benchdb._core.settings import Settings
from benchdb._execute.record.recorded import Trees, folders_of_runs, walk_runs
from benchdb._formats.native.scores import read_score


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

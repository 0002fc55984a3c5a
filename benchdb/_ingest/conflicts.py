"""Two branches that both ingested conflict on results.db, and an ingest is the way to merge it."""

import os
from pathlib import Path

from benchdb._core.git import git
from benchdb._core.records import Problem

_UNDER_WAY = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "AUTO_MERGE")


def conflict_advice(database: Path) -> list[Problem]:
    folder = str(database.parent)
    git_folder = os.fsdecode(git(folder, "rev-parse", "--absolute-git-dir") or b"").strip()
    # Looking at the index is slow in a large checkout, so it waits for a sign of a merge.
    if not (git_folder and any(Path(git_folder, name).exists() for name in _UNDER_WAY)):
        return []
    if not git(folder, "--literal-pathspecs", "ls-files", "--unmerged", "--", database.name):
        return []
    path = os.path.relpath(database)
    message = (
        "git lists this file as a merge conflict. It now mirrors the merged folders, so resolve "
        f"any other conflict, ingest again, and run `git add {path}`."
    )
    return [Problem(path=path, severity="warning", message=message)]

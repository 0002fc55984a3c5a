"""Whether a tree's runs were made with the code that is checked out."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from benchdb._analysis.comparisons.sides import Side
from benchdb._core.git import OUTPUTS, git
from benchdb._core.wording import some

_HASH = re.compile("[0-9a-f]{7,64}")
# These say how runs are judged, and have no part in making them.
_JUDGING = ("**/baselines/*.jsonl", "**/annotations.yml")


def changes_since(root: Path, head: Side, base: Side, results: Collection[Path]) -> Iterator[str]:
    """Any file may be a prompt, so git cannot tell a harmless edit, and this fails no --gate."""
    in_base = {run.common_name for run in base.runs}
    own = (run for run in head.counted().runs if run.common_name not in in_base)
    stacks = [dict(stack) for stack in {run.stack for run in own if not run.is_superseded}]
    for commit, had_edits in sorted({(s.get("commit", ""), "uncommitted" in s) for s in stacks}):
        if _HASH.fullmatch(commit) and (files := _changed(root, commit, had_edits, results)):
            yield (
                f"The head ran at commit {commit}, and later commits changed {some(files)}. "
                "Those changes were not tested: run the evaluation again."
            )


def _changed(root: Path, commit: str, had_edits: bool, results: Collection[Path]) -> list[str]:
    if had_edits:
        # Those are taken to have been committed by the time that the runs were.
        logged = git(root, "rev-list", "-1", f"{commit}..HEAD", "--", ":(top,glob)**/runs/**")
        if not (commit := (logged or b"").decode().strip()):
            return []
    ignored = (*OUTPUTS, *(f":(top,exclude,glob){one}" for one in _JUDGING))
    listed = git(root, "diff-tree", "-r", "-z", "--name-only", commit, "HEAD", "--", ":/", *ignored)
    top = Path(os.fsdecode(git(root, "rev-parse", "--show-toplevel") or b"").rstrip("\n"))
    names = filter(None, os.fsdecode(listed or b"").split("\0"))
    return [name for name in names if top / name not in results]

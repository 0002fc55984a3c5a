"""Which folders are runs, and what each of their files is."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder

DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)_.+_.")
_META_NAMES = frozenset({"meta.yaml", "meta.yml"})
_SCORE_NAMES = frozenset({"score.md", "score.json"})
_WEIGHTED_NAMES = frozenset({"scorecard.json", "results/scorecard.json", "evidence.json"})
# The richest form first.
_TRANSCRIPT_NAMES = ("transcript.jsonl", "transcript.json", "transcript.md", "transcript.txt")
_OWN_KEY = re.compile(
    rb"""(?im)(?:^|[\r{,\xbf])\s{0,4}["']?(benchmark|card|model|harness)["']? *:"""
)


def is_run_folder(folder: Folder) -> bool:
    """Opens a file only where names leave a doubt: conda and MLflow also write meta.yaml."""
    names = {name.lower(): name for name in folder.files}
    meta = names.get("meta.yaml") or names.get("meta.yml")
    has_score = not _SCORE_NAMES.isdisjoint(names)
    if meta is None:
        # Such a run cannot be read, which its owner must be told.
        return has_score and _WEIGHTED_NAMES.isdisjoint(names) and _lies_like_a_run(folder.path)
    if folder.folders and _holds_runs(folder):
        # A template beside the runs must not turn them into its artifacts.
        return False
    if "score.md" in names or _lies_like_a_run(folder.path):
        return True
    keys = {key.lower() for key in _OWN_KEY.findall(folder.head(meta, 65536))}
    return b"model" in keys and len(keys) > 1


def _holds_runs(folder: Folder) -> bool:
    if any(map(DATED_NAME.match, folder.folders)):
        return True
    is_card_folder = os.path.basename(os.path.dirname(folder.path)) == "runs"
    return is_card_folder and any("meta.yaml" in folder.child(sub).files for sub in folder.folders)


def _lies_like_a_run(path: str) -> bool:
    parent, name = os.path.split(path)
    return bool(DATED_NAME.match(name)) or os.path.basename(os.path.dirname(parent)) == "runs"


def unit_files(folder: Folder) -> tuple[str, ...]:
    """meta.yaml first. Hidden files are an editor's or a file manager's, not the run's."""
    prefix = folder.path + os.sep
    names = sorted(folder.files, key=lambda name: name.lower() not in _META_NAMES)
    paths = [prefix + name for name in names if name[0] != "."]
    for name in folder.folders:
        below = folder.child(name).files_below() if name[0] != "." else ()
        paths.extend(path for path in below if f"{os.sep}." not in path[len(prefix) :])
    return tuple(paths)


@dataclass(slots=True, kw_only=True)
class RunFiles:
    folder: str
    meta: str
    score_md: str | None
    score_json: str | None
    is_weighted: bool
    transcripts: list[str]
    # Every other file.
    artifacts: list[str]

    @classmethod
    def of(cls, folder: str, paths: Sequence[str]) -> "RunFiles":
        known: dict[str, str] = {}
        artifacts = []
        is_weighted = False
        for path in paths:
            name = path[len(folder) + 1 :].lower().replace("meta.yml", "meta.yaml")
            if name in _META_NAMES or name in _SCORE_NAMES or name in _TRANSCRIPT_NAMES:
                if known.setdefault(name, path) != path:
                    other = os.path.basename(known[name])
                    raise InputError(path, f"stands beside {other}. Keep one of the two.")
            else:
                artifacts.append(path)
                is_weighted = is_weighted or name in _WEIGHTED_NAMES
        if "meta.yaml" not in known:
            message = "has a score but no meta.yaml. Add one with benchmark, model and harness."
            raise InputError(folder, message)
        return cls(
            folder=folder,
            meta=known["meta.yaml"],
            score_md=known.get("score.md"),
            score_json=known.get("score.json"),
            is_weighted=is_weighted,
            transcripts=[known[name] for name in _TRANSCRIPT_NAMES if name in known],
            artifacts=artifacts,
        )

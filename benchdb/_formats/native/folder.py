"""Which folders are runs, and what each of their files is."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder
from benchdb._core.records import Problem

DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)_.+_.")
_META_NAMES = frozenset({"meta.yaml", "meta.yml"})
_SCORE_NAMES = frozenset({"score.md", "score.json"})
_WEIGHTED_NAMES = frozenset({"scorecard.json", "results/scorecard.json", "evidence.json"})
# The richest form first.
_TRANSCRIPT_NAMES = ("transcript.jsonl", "transcript.json", "transcript.md", "transcript.txt")
_FURTHER_SHEET = re.compile(r"score\.[^/\\]*[^/\\\s][^/\\]*\.md")
_NEARLY_META = re.compile(r"meta(?:data)?(?:[ _-].{0,12})?\.ya?ml.*|meta(?:\.\w+)?")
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
        has_results = has_score or not names.keys().isdisjoint(_TRANSCRIPT_NAMES)
        return _lies_like_a_run(folder.path) and (
            has_results or bool(DATED_NAME.match(os.path.basename(folder.path)))
        )
    if "score.md" in names or _lies_like_a_run(folder.path):
        return True
    keys = {key.lower() for key in _OWN_KEY.findall(folder.head(meta, 65536))}
    return b"model" in keys and len(keys) > 1


def stray_run(folder: Folder) -> Problem | None:
    """Why a folder that is no run folder, but has a run's transcript or score, does not count."""
    names = {name.lower(): name for name in folder.files}
    result = next((names[n] for n in (*_TRANSCRIPT_NAMES, *sorted(_SCORE_NAMES)) if n in names), "")
    is_dated = DATED_NAME.match(os.path.basename(folder.path))
    if not result and not is_dated:
        return None
    prefix = folder.path + os.sep
    meta = next((name for lower, name in names.items() if _NEARLY_META.fullmatch(lower)), None)
    if meta and meta.lower() in _META_NAMES:
        message = (
            "stands above other runs, so it is taken for a template and does not count. "
            "If it is a run, move the others out of its folder."
            if _holds_runs(folder)
            else "does not name a model and its card, so it is no run. Add `model` and `benchmark`."
        )
        return Problem.warning(prefix + meta, message)
    if meta and (meta.lower().startswith("meta.y") or (result and _lies_like_a_run(folder.path))):
        message = "is not called meta.yaml, so this run is left out. Rename it."
        return Problem(path=prefix + meta, message=message)
    if result and _lies_like_a_run(folder.path) and _WEIGHTED_NAMES.isdisjoint(names):
        message = "has no meta.yaml beside it, so it is no run. Add one with model and harness."
        return Problem.warning(prefix + result, message)
    return None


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
    # Each score.NAME.md.
    further_sheets: list[str]
    is_weighted: bool
    transcripts: list[str]
    # Every other file.
    artifacts: list[str]
    # The meta.yaml of each run folder that lies within this one.
    inner_runs: list[str]

    @classmethod
    def of(cls, folder: str, paths: Sequence[str]) -> "RunFiles":
        known: dict[str, str] = {}
        artifacts, further_sheets = [], []
        is_weighted = False
        for path in paths:
            name = path[len(folder) + 1 :].lower().replace("meta.yml", "meta.yaml")
            if name in _META_NAMES or name in _SCORE_NAMES or name in _TRANSCRIPT_NAMES:
                if known.setdefault(name, path) != path:
                    other = os.path.basename(known[name])
                    raise InputError(path, f"stands beside {other}. Keep one of the two.")
            elif _FURTHER_SHEET.fullmatch(name):
                further_sheets.append(path)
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
            further_sheets=further_sheets,
            is_weighted=is_weighted,
            transcripts=[known[name] for name in _TRANSCRIPT_NAMES if name in known],
            artifacts=artifacts,
            inner_runs=_inner_runs(artifacts) if artifacts else [],
        )


def _inner_runs(paths: Sequence[str]) -> list[str]:
    split = [(*os.path.split(path), path) for path in paths]
    results = {*_SCORE_NAMES, *_TRANSCRIPT_NAMES}
    with_results = {folder for folder, name, _ in split if name.lower() in results}
    return [
        path
        for folder, name, path in split
        if name.lower() in _META_NAMES
        and (folder in with_results or DATED_NAME.match(os.path.basename(folder)))
    ]

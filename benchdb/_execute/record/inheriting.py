"""What a new field's suite takes from an existing tree: its method, and none of its content."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from benchdb._cards import Card, find_cards
from benchdb._cards.lock import LOCK_FILE
from benchdb._core.errors import BenchdbError
from benchdb._core.folders import Scope, list_folder
from benchdb._core.reading.files import read_text
from benchdb._core.settings import DEFAULT_FOLDERS, SETTINGS_FILE, load_settings
from benchdb._execute.record.folders import slug
from benchdb._execute.record.starting import quoted, starter
from benchdb._execute.record.yaml_text import edit_yaml

# Each file that is copied, with its class and its name in the new tree.
_COPIED = {
    "benchdb.yml": ("settings", SETTINGS_FILE),
    "benchdb.yaml": ("settings", SETTINGS_FILE),
    "harnesses.yaml": ("settings", "harnesses.yaml"),
    "harnesses.yml": ("settings", "harnesses.yaml"),
    "protocol.md": ("protocol", "PROTOCOL.md"),
    "docs/protocol.md": ("protocol", "PROTOCOL.md"),
    "agents.md": ("protocol", "AGENTS.md"),
}
_RUN_FOLDERS = {"runs", "eval_results", "jobs"}
_TRAITS = ("mode", "difficulty")


class ClassedFile(NamedTuple):
    path: str
    # settings, protocol, card, run, report, baseline, database, lock or other.
    kind: str
    # Its name in the new tree, or that of the blank which stands for it. None: left behind.
    becomes: str | None


@dataclass(frozen=True, slots=True)
class Inheritance:
    # By name in the new tree.
    files: dict[str, str]
    classed: list[ClassedFile]


def inherit(tree: Path, suite: str) -> Inheritance:
    tree = Path(os.path.realpath(tree))
    settings = load_settings(tree)
    cards, errors = find_cards(tree, settings)
    if not cards and settings.root is None:
        raise BenchdbError(f"{tree} has no cards and no {SETTINGS_FILE}. Name a benchmark tree.")
    files, blank_of = _blanks(cards)
    unreadable_cards = {Path(error.path) for error in errors}
    paths = map(Path, list_folder(os.fspath(tree), Scope(os.fspath(tree), settings)).files_below())
    classed = []
    # Where the tree sits in benchmarks/, the files in there are the ones about benchmarking.
    for path in sorted(paths, key=lambda path: path.relative_to(tree).parts[0] != "benchmarks"):
        name = path.relative_to(tree).as_posix()
        kind, becomes = _COPIED.get(name.lower().removeprefix("benchmarks/"), (None, None))
        if path in blank_of or path in unreadable_cards:
            kind, becomes = "card", blank_of.get(path)
        elif becomes in files:
            becomes = None
        elif becomes is not None:
            files[becomes] = read_text(path)
        classed.append(ClassedFile(name, kind or _left_behind(PurePosixPath(name)), becomes))
    if SETTINGS_FILE in files:
        changes: dict[str, object] = {"suite": suite}
        if settings.folders != DEFAULT_FOLDERS:
            changes["folders"] = list(DEFAULT_FOLDERS)
        files[SETTINGS_FILE] = edit_yaml(files[SETTINGS_FILE], tree / SETTINGS_FILE, changes)
    return Inheritance(files, sorted(classed))


def _left_behind(path: PurePosixPath) -> str:
    folders = {part.lower() for part in path.parts[:-1]}
    if folders & _RUN_FOLDERS:
        return "run"
    if "baselines" in folders or path.stem.lower() == "baselines":
        return "baseline"
    if "reports" in folders or path.name.lower() == "results.md":
        return "report"
    if path.suffix.lower() in (".db", ".db-journal", ".sqlite"):
        return "database"
    return "lock" if path.name == LOCK_FILE else "other"


def _blanks(cards: list[Card]) -> tuple[dict[str, str], dict[Path, str]]:
    """One blank for each difficulty and mode; and which blank stands for each card."""
    files: dict[str, str] = {}
    names: dict[str, str] = {}
    blank_of = {}
    for card in cards:
        traits = {key: text.lower() for key in _TRAITS if (text := card.fields.text(key))}
        card_id = slug("-".join(traits.values()) or "general")
        if card_id not in names:
            suffix = "yml" if card.is_yaml else "md"
            names[card_id] = f"cards/{card_id}.{suffix}"
            lines = "".join(f"{key}: {quoted(value)}\n" for key, value in traits.items())
            files[names[card_id]] = starter(f"blank.{suffix}", id=quoted(card_id), traits=lines)
        blank_of[card.path] = names[card_id]
    return files, blank_of

"""Where a project keeps its cards."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchdb._cards.card import Card, load_card, looks_like_card, may_be_card
from benchdb._cards.datasets import (
    WHAT_A_DATASET_IS,
    load_dataset,
    looks_like_dataset,
    looks_like_settings,
    may_be_dataset,
    settings_paths,
)
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.folders import Folder, Scope, list_folder
from benchdb._core.reading.files import FilePath, read_bytes
from benchdb._core.settings import Settings, load_settings

CARD_FOLDER_NAMES = ("cards", "prompts")
# Cards lie directly in this folder, or in a card folder within it.
TREE_FOLDER_NAME = "benchmarks"
_ENOUGH_TO_RECOGNISE = 256 * 1024


def card_folders(settings: Settings) -> list[str]:
    """The folders that may hold cards at any depth, relative to the project."""
    if settings.root is None:
        bases = ["", f"{TREE_FOLDER_NAME}/"]
        return [base + name for base in bases for name in CARD_FOLDER_NAMES]
    folders = []
    for folder in settings.folders:
        if os.path.basename(folder).lower() in CARD_FOLDER_NAMES:
            folders.append(folder)
        elif os.path.basename(folder).lower() != "runs":
            base = "" if folder == "." else f"{folder}/"
            folders.extend(base + name for name in CARD_FOLDER_NAMES)
    return folders


def loose_card_folders(settings: Settings) -> list[str]:
    """The folders that may hold cards beside other things, relative to the project."""
    if settings.root is None:
        return [TREE_FOLDER_NAME]
    special = (*CARD_FOLDER_NAMES, "runs")
    return [name for name in settings.folders if os.path.basename(name).lower() not in special]


def card_files_in(folder: Folder, *, at_any_depth: bool) -> Iterator[str]:
    for name in folder.files:
        path = os.path.join(folder.path, name)
        if may_be_card(name):
            if looks_like_card(path, folder.head(name, _ENOUGH_TO_RECOGNISE)):
                yield path
        elif may_be_dataset(path) and (
            dataset_settings(path) or looks_like_dataset(folder.head(name, _ENOUGH_TO_RECOGNISE))
        ):
            yield path
    for name in folder.folders if at_any_depth else ():
        yield from card_files_in(folder.child(name), at_any_depth=True)


def dataset_settings(path: FilePath) -> str | None:
    """The path of a dataset's settings, if it has any."""
    for candidate in settings_paths(path) if may_be_dataset(os.fspath(path)) else ():
        with suppress(InputError):
            if looks_like_settings(candidate, read_bytes(candidate)):
                return candidate
    return None


def load_cards(path: FilePath) -> list[Card]:
    """The one card of a card's file, or those of a dataset."""
    if may_be_card(os.path.basename(path)):
        return [load_card(path)]
    return load_dataset(path, dataset_settings(path))


def card_files(root: FilePath, settings: Settings | None = None) -> list[Path]:
    """Every file of the project that is meant as a card or a dataset, broken ones too."""
    root = os.path.realpath(root)
    settings = settings or load_settings(root)
    scope = Scope(root, settings)
    places = [(name, True) for name in card_folders(settings)]
    places += [(name, False) for name in loose_card_folders(settings)]
    found: set[str] = set()
    for name, at_any_depth in places:
        path = os.path.normpath(os.path.join(root, name))
        if os.path.isdir(path) and os.path.realpath(path) == path:
            found.update(card_files_in(list_folder(path, scope), at_any_depth=at_any_depth))
    return [Path(path) for path in sorted(found)]


def find_cards(
    root: FilePath, settings: Settings | None = None
) -> tuple[list[Card], list[InputError]]:
    """The project's cards, and an error for each that cannot be read."""
    cards, errors = [], []
    for path in card_files(root, settings):
        try:
            cards += load_cards(path)
        except InputError as error:
            errors.append(error)
    return cards, errors


def find_card(root: FilePath, name: str, settings: Settings | None = None) -> Card:
    """The card that a user means by an id, by `suite/id` or by the path of its file."""
    for path in (os.path.join(root, name), name):
        if may_be_card(os.path.basename(path)) and os.path.isfile(path):
            return load_card(os.path.abspath(path))
    settings = settings or load_settings(root)
    cards, errors = find_cards(root, settings)
    default_suite = settings.suite or os.path.basename(os.path.realpath(root))
    matches = [c for c in cards if name in (c.id, f"{c.suite or default_suite}/{c.id}")]
    if len(matches) == 1:
        return matches[0]
    if matches:
        paths = ", ".join(os.path.relpath(card.path, root) for card in matches)
        raise BenchdbError(
            f"Several cards are called {name}: {paths}. Give one as SUITE/ID, or its path."
        )
    known = ", ".join(sorted({card.id for card in cards})[:20])
    remedy = f"Choose one of: {known}." if known else "Add one in cards/, or pass --root."
    if any(path.stem == name for path in Path(root, "cards").glob("*")):
        remedy += f" {WHAT_A_DATASET_IS}"
    broken = "".join(f"\nThis card cannot be read: {error}" for error in errors)
    raise BenchdbError(f"There is no card called {name}. {remedy}{broken}")

"""Turns the cards that a call names into tasks that can be run."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from benchdb._cards import Card, find_card, find_cards
from benchdb._cards.datasets import WHAT_A_DATASET_IS, may_be_dataset
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.settings import Settings
from benchdb._execute.record.languages import (
    Language,
    card_languages,
    choose_language,
    load_languages,
)
from benchdb._execute.run.oneshots import ResultTask, load_result_task
from benchdb._execute.run.programs import ProgramTask, load_program_task
from benchdb._execute.run.rubrics import RubricTask, load_rubric_task

Task = ProgramTask | ResultTask | RubricTask


class UnfitError(BenchdbError):
    """A valid card that this call cannot run."""


def choose_tasks(
    root: Path,
    settings: Settings,
    names: Sequence[str],
    *,
    tags: Sequence[str],
    asked_languages: Sequence[str],
    every_language: bool,
    tell: Callable[[str], None],
) -> list[Task]:
    """An unfit card is refused where it was named, and passed over where its folder was."""
    languages, resolved = load_languages(settings), cache(Path.resolve)
    tasks: dict[tuple[Path, str, str | None], Task] = {}
    for card, is_named in _tagged(list(_cards(root, settings, names or [str(root)])), tags):
        asked: Sequence[str | None] = asked_languages
        if every_language and not asked:
            listed = card_languages(card)
            asked = [key for key in listed if key in languages and languages[key].command]
        for key in asked or [None]:
            try:
                task = load_task(card, key, languages)
            except UnfitError as error:
                if is_named:
                    raise
                tell(f"Skipped: {error}")
            else:
                tasks[resolved(card.path), card.id, language_key(task)] = task
    return list(tasks.values())


def _tagged(cards: list[tuple[Card, bool]], tags: Sequence[str]) -> list[tuple[Card, bool]]:
    """Those that have any of the tags."""
    if not tags:
        return cards
    known = sorted({tag for card, _ in cards for tag in card.tags})
    for tag in tags:
        if tag.lower() not in known:
            remedy = f"Choose from: {', '.join(known)}." if known else "Give the cards `tags`."
            raise BenchdbError(f"None of these cards has the tag {tag}. {remedy}")
    wanted = set(map(str.lower, tags))
    return [pair for pair in cards if wanted.intersection(pair[0].tags)]


def language_key(task: Task) -> str | None:
    return task.language.key if isinstance(task, ProgramTask) else None


def _cards(root: Path, settings: Settings, names: Sequence[str]) -> Iterator[tuple[Card, bool]]:
    cards, errors = find_cards(root, settings)
    files = {card.path for card in cards} | {Path(error.path) for error in errors}
    for name in names:
        matches = [card for card in cards if card.id == name]
        # A folder, or a dataset by its path or its name.
        stems = sorted(path for path in files if path.stem == name)
        places = [path for path in (root / name, Path(name)) if os.path.isdir(path)]
        places += [p for p in (root / name, Path(name), *stems) if _is_dataset(p)]
        if matches or not places:
            yield matches[0] if len(matches) == 1 else find_card(root, name, settings), True
            continue
        place = places[0].resolve()
        for error in errors:
            if (path := Path(error.path)).is_relative_to(place) or path.stem == place.stem:
                raise error
        within = [card for card in cards if card.path.is_relative_to(place)]
        if not within and place.is_file():
            raise InputError(name, f"is no dataset. {WHAT_A_DATASET_IS}")
        if not within:
            raise InputError(name, "holds none of this tree's cards. Check the folder and --root.")
        yield from ((card, False) for card in within)


def _is_dataset(path: Path) -> bool:
    return may_be_dataset(os.path.abspath(path)) and os.path.isfile(path)


def load_task(card: Card, key: str | None, languages: dict[str, Language]) -> Task:
    if not card.prompt:
        raise UnfitError(f"{card.id} has no prompt. Record its evidence with `benchdb new-run`.")
    if card.kind in ("rubric", "weighted"):
        return load_rubric_task(card)
    if card.kind == "oneshot":
        return load_result_task(card)
    try:
        language = choose_language(card, key, languages)
    except BenchdbError as error:
        raise UnfitError(str(error)) from error
    if not language.command:
        setting = f"languages.{language.key}.command"
        raise UnfitError(
            f"{card.id} cannot run in {language.name}. Set `{setting}` in benchdb.yml."
        )
    return load_program_task(card, language)

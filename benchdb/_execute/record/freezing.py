"""Holds each card to its version: by its own hash, by VERSIONS.lock and by git history."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from benchdb._cards import Card, find_cards
from benchdb._cards.card import by_id
from benchdb._cards.datasets import MAX_DATASET_BYTES
from benchdb._cards.edits import successor, unversioned_edits
from benchdb._cards.history import CardHistory
from benchdb._cards.lock import LOCK_FILE, LockEntry, load_lock, lock_path, parse_hash
from benchdb._core.errors import InputError
from benchdb._core.grouping import grouped
from benchdb._core.reading.files import read_text
from benchdb._core.records import Problem
from benchdb._core.settings import Settings
from benchdb._core.writing import write_edited
from benchdb._execute.record.findings import finding
from benchdb._execute.record.stamp import version_value
from benchdb._execute.record.yaml_text import Appended, edit_yaml

_NEW_LOCK = "# Frozen card versions. `benchdb check --freeze` appends; never edit an entry.\n"


def version_findings(
    root: Path, settings: Settings, *, only: Card | None = None, will_freeze: bool = False
) -> Iterator[Problem]:
    cards, _ = find_cards(root, settings)
    history = CardHistory(root, settings)
    cards_of, entries_of = by_id(cards), _lock_reader()
    for card in cards:
        if only is not None and (card.id != only.id or card.path != only.path.resolve()):
            continue
        try:
            yield from _against_history(card, history, cards_of[card.id])
            yield from _against_own_hash(card)
            entries = entries_of(card)
            yield from _against_lock(card, entries)
            if not will_freeze:
                yield from _not_frozen(card, entries)
        except InputError as error:
            yield Problem.of(error)


def _lock_reader() -> Callable[[Card], list[LockEntry]]:
    """Gives a card's entries, and reads each lock once."""

    entries_in = cache(lambda lock: grouped(load_lock(lock), lambda entry: entry.card))
    lock_of = cache(lock_path)
    return lambda card: [e for e in entries_in(lock_of(card.path))[card.id] if e.is_for(card)]


def _against_history(card: Card, history: CardHistory, cards: Sequence[Card]) -> Iterator[Problem]:
    revisions = [r for r in history.revisions_of(card.id) if successor(r.card, cards) is card]
    first = next((each.card for each in revisions if each.card.label == card.label), card)
    for edit in unversioned_edits(card, revisions):
        # History cannot be mended. Once the version is raised or restored, a warning remains.
        is_open = edit.label == card.label and first.card_hash != card.card_hash
        line = card.fields.line("version")
        yield finding(card.path, line, edit.message, "error" if is_open else "warning")


def _against_own_hash(card: Card) -> Iterator[Problem]:
    if card.fields.parsed(parse_hash, "prompt_sha256") not in (None, card.prompt_hash):
        yield finding(
            card.path,
            card.fields.line("prompt_sha256"),
            "the prompt no longer has this hash. Restore the prompt, or raise `version` and "
            f"set `prompt_sha256: {card.prompt_hash}`.",
        )


def _against_lock(card: Card, entries: Sequence[LockEntry]) -> Iterator[Problem]:
    for entry in entries:
        if entry.label == card.label and not entry.holds(card):
            is_prompt = entry.prompt_hash != card.prompt_hash
            message = (
                f"the {'prompt' if is_prompt else 'rubric'} of {card.id} differs from version "
                f"{card.label} as frozen in {LOCK_FILE}, line {entry.line}. "
                "Restore it, or raise `version` and call `benchdb check --freeze`."
            )
            line = card.prompt_line if is_prompt else card.fields.line("version")
            yield finding(card.path, line, message)


def _not_frozen(card: Card, entries: Sequence[LockEntry]) -> Iterator[Problem]:
    """Freezing is a team's choice, card by card. A card that was frozen once stays so."""
    if any(entry.label == card.label for entry in entries):
        return
    line = card.fields.line("version")
    if card.label is None and entries:
        message = f"{card.id} is frozen in {LOCK_FILE} but has no `version`. Give it one."
        yield finding(card.path, line, message)
    elif card.label is not None and (entries or "prompt_sha256" in card.fields):
        message = (
            f"version {card.label} of {card.id} is not in {LOCK_FILE}. "
            "Call `benchdb check --freeze`."
        )
        yield finding(card.path, line, message, "error" if entries else "warning")


def freeze(valid: Sequence[Card], cards: Sequence[Card]) -> list[Card]:
    """Appends the versions of the valid cards to their locks, and returns those that were new."""
    cards_of, entries_of, lock_of = by_id(cards), _lock_reader(), cache(lock_path)
    new = [c for c in valid if c.label not in (None, *(e.label for e in entries_of(c)))]
    changes: defaultdict[Path, dict[str, Appended]] = defaultdict(dict)
    for card in new:
        entry = {
            "version": version_value(card.label),
            "prompt_sha256": card.prompt_hash,
            "card_hash": card.card_hash,
        }
        # The next dataset's rows may well be numbered from 1 too.
        if card.suite is not None and (len(cards_of[card.id]) > 1 or card.dataset is not None):
            entry["suite"] = card.suite
        changes[lock_of(card.path)].setdefault(card.id, Appended()).append(entry)
    for path, entries in changes.items():
        text = read_text(path, MAX_DATASET_BYTES) if path.exists() else _NEW_LOCK
        write_edited(path, edit_yaml(text, path, entries))
    return new

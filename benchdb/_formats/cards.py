"""Card versions, from card files, VERSIONS.lock and git history."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchdb._cards.card import Card, by_id
from benchdb._cards.edits import successor, unversioned_edits
from benchdb._cards.history import CardHistory, Revision
from benchdb._cards.lock import LOCK_FILE, LockEntry, load_lock, lock_path
from benchdb._cards.project import Project, project_of
from benchdb._cards.tree import (
    CARD_FOLDER_NAMES,
    TREE_FOLDER_NAME,
    card_files_in,
    dataset_settings,
    load_cards,
)
from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, is_file_within
from benchdb._core.records import CardVersion, Criterion, Problem, Record
from benchdb._formats.discovery import Unit

_RUN_FILES = frozenset({"meta.yaml", "meta.yml", "score.md"})
_OWN_COLUMNS = ("id", "version", "suite", "title", "prompt", "task_prompt", "prompt_sha256")
_ById = defaultdict[str, list[Card]]


class CardsFormat:
    name = "cards"

    def find(self, folder: Folder) -> Iterator[Unit]:
        if not _RUN_FILES.isdisjoint(folder.files):
            return
        name = os.path.basename(folder.path).lower()
        # A whole project may be called prompts, too.
        is_card_folder = name in CARD_FOLDER_NAMES and "runs" not in folder.folders
        files = list(card_files_in(folder, at_any_depth=is_card_folder))
        if not files and not is_card_folder:
            return
        files += list(filter(None, map(dataset_settings, files)))
        within = os.path.join(folder.path, LOCK_FILE)
        project = project_of(folder.scope, within)
        lock = os.fspath(lock_path(within))
        has_runs = os.path.isdir(os.path.join(os.path.dirname(folder.path), "runs"))
        if (files or has_runs) and is_file_within(lock, project.root):
            files.append(lock)
        if not files and has_runs and project.history.digest:
            # Only the history is left to read. Any file can stand for the folder.
            files = list(folder.files_below())[:1]
        if files:
            history = _history(project, folder.path, files)
            context = f"{project.digest} {history.digest} {sorted(project.card_ids)}"
            path = folder.path if is_card_folder else files[0]
            yield Unit(path, tuple(files), folder.scope, context)

    def read(self, unit: Unit) -> Iterator[Record]:
        return _CardFolder(unit).records()


def _history(project: Project, folder: str, files: Sequence[str]) -> CardHistory:
    """The project's history, unless the cards lie where it does not look."""
    if project.history.covers(folder):
        return project.history
    also = [os.path.relpath(path, project.root) for path in files]
    return CardHistory(project.root, project.settings, also)


class _CardFolder:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._folder = os.path.dirname(unit.path) if unit.path in unit.files else unit.path
        self._within = os.path.join(self._folder, LOCK_FILE)
        self._project = project_of(unit.scope, self._within)
        self._problems: list[Problem] = []
        self._versions: dict[tuple[str, str, str | None, str], CardVersion] = {}

    def records(self) -> Iterator[Record]:
        cards = self._load_cards()
        current: dict[tuple[str, str], Card] = {}
        for card in sorted(cards, key=_newest_last, reverse=True):
            newest = current.setdefault((self._suite(card.suite), card.id), card)
            if card is not newest:
                self._warn_of_duplicate(card, newest)
            self._add(self._version(card, self._suite(card.suite), is_current=card is newest))
        cards_of = by_id(cards)
        self._add_history(cards_of, current)
        for path in self._unit.files:
            if os.path.basename(path) == LOCK_FILE:
                self._add_lock(path, cards_of)
        yield from self._versions.values()
        yield from self._problems

    def _load_cards(self) -> list[Card]:
        cards = []
        for path in self._unit.files:
            folder = Folder(os.path.dirname(path), (os.path.basename(path),), (), self._unit.scope)
            if any(card_files_in(folder, at_any_depth=False)):
                try:
                    loaded = load_cards(path)
                    cards += loaded
                    for card in loaded:
                        _criteria(card)
                except InputError as error:
                    self._problems.append(Problem.of(error))
        return cards

    def _suite(self, declared: str | None) -> str:
        return self._unit.scope.suite(self._within, declared=declared)

    def _add(self, version: CardVersion) -> None:
        """The first source of a version describes it; history adds where it began."""
        key = (version.suite, version.card, version.label, version.card_hash)
        known = self._versions.setdefault(key, version)
        if known.commit is None and version.commit is not None:
            self._versions[key] = replace(
                known, commit=version.commit, committed_at=version.committed_at
            )

    def _version(self, card: Card, suite: str, *, is_current: bool = False) -> CardVersion:
        criteria: Sequence[Criterion] = ()
        with suppress(InputError):
            criteria = _criteria(card)
        texts = {"prose": card.prose, "expected": card.expected}
        return CardVersion(
            suite=suite,
            card=card.id,
            label=card.label,
            card_hash=card.card_hash,
            prompt_hash=card.prompt_hash,
            rubric_hash=card.rubric_hash,
            title=card.title,
            prompt=card.prompt or None,
            rubric=criteria,
            is_current=is_current,
            path=os.fspath(card.path),
            tags=card.tags,
            cluster=card.cluster,
            details=card.fields.to_data(without=_OWN_COLUMNS)
            | {k: v for k, v in texts.items() if v},
        )

    def _add_history(self, cards: _ById, current: dict[tuple[str, str], Card]) -> None:
        revisions = _history(self._project, self._folder, self._unit.files).revisions
        last_paths = {(r.card.id, r.card.suite): r.card.path for r in revisions}
        by_card: dict[tuple[str, str], list[Revision]] = {}
        for revision in revisions:
            old = revision.card
            suites = self._project.suites_of(old.id)
            if today := successor(old, cards[old.id]):
                suite = today.suite
            elif self._owns_deleted(old, last_paths[old.id, old.suite]):
                suite = next(iter(suites)) if old.suite is None and len(suites) == 1 else old.suite
            else:
                continue
            by_card.setdefault((self._suite(suite), old.id), []).append(revision)
        for (suite, card_id), own in by_card.items():
            for revision in own:
                version = self._version(revision.card, suite)
                self._add(
                    replace(version, commit=revision.commit, committed_at=revision.committed_at)
                )
            card = current.get((suite, card_id))
            path, line = (card.path, card.prompt_line) if card else (own[-1].card.path, None)
            for edit in unversioned_edits(card, own) if self._holds(path) else ():
                self._warn(path, line, edit.message)

    def _owns_deleted(self, old: Card, last_path: Path) -> bool:
        """Whether a card that none of these files holds any more is this folder's to report."""
        if os.path.basename(self._folder).lower() not in (*CARD_FOLDER_NAMES, TREE_FOLDER_NAME):
            return False
        return self._holds(last_path) or old.id not in self._project.card_ids

    def _holds(self, path: Path) -> bool:
        if self._unit.path == self._folder:
            return path.is_relative_to(self._folder)
        return path.parent == Path(self._folder)

    def _add_lock(self, path: str, cards: _ById) -> None:
        try:
            entries = load_lock(path)
        except InputError as error:
            self._problems.append(Problem.of(error))
            return
        known = {(v.suite, v.card, v.label, v.prompt_hash) for v in self._versions.values()}
        own_ids = {version.card for version in self._versions.values()}
        for entry in entries:
            owners = [card for card in cards[entry.card] if entry.is_for(card)]
            suites = self._project.suites_of(entry.card) | {card.suite for card in owners}
            if entry.suite is None and len(suites) > 1:
                # An entry that fits several suites' cards would invent versions for the others.
                continue
            if suites and not owners and entry.card not in own_ids:
                # The entry's card belongs to another folder's unit, or to none.
                continue
            suite = self._suite(entry.suite or next(iter(suites), None))
            if entry.card_hash or (suite, entry.card, entry.label, entry.prompt_hash) not in known:
                self._add(_frozen_version(entry, suite, path))
            for card in owners:
                if card.label == entry.label and not entry.holds(card):
                    message = (
                        f"{card.id} differs from version {entry.label} as frozen in {LOCK_FILE}. "
                        "Scores are kept apart. Raise `version`, or undo the edit."
                    )
                    self._warn(card.path, card.prompt_line, message)

    def _warn_of_duplicate(self, card: Card, newest: Card) -> None:
        other = os.path.relpath(newest.path, self._folder)
        message = (
            f"the id {card.id} is also that of {other}, which counts as the current card. "
            "Give each card its own id or suite, or delete one."
        )
        self._warn(card.path, card.fields.line("id"), message)

    def _warn(self, path: Path, line: int | None, message: str) -> None:
        self._problems.append(Problem.warning(path, message, line))


def _frozen_version(entry: LockEntry, suite: str, path: str) -> CardVersion:
    return CardVersion(
        suite=suite,
        card=entry.card,
        label=entry.label,
        card_hash=entry.card_hash or entry.prompt_hash,
        prompt_hash=entry.prompt_hash,
        path=path,
    )


def _newest_last(card: Card) -> tuple[list[int], Path]:
    return [int(digits) for digits in re.findall(r"\d{1,18}", card.label or "")], card.path


def _criteria(card: Card) -> Sequence[Criterion]:
    if card.kind != "weighted":
        return card.criteria
    from benchdb._cards.weighted.loading import load_rubric

    rubric = load_rubric(card.fields)
    return rubric.criteria() if rubric else ()


FORMAT = CardsFormat()

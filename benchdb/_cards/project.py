"""What a run needs to know of its project's cards, worked out once for each ingest."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from benchdb._cards.card import Card, by_id, card_fields, may_be_card
from benchdb._cards.edits import successor
from benchdb._cards.history import CardHistory
from benchdb._cards.tree import card_files, find_cards, load_cards
from benchdb._core.errors import InputError
from benchdb._core.folders import Scope
from benchdb._core.grouping import grouped
from benchdb._core.reading.fields import fold_key
from benchdb._core.reading.files import read_text
from benchdb._core.records import VersionClues
from benchdb._core.settings import Settings


class Project:
    def __init__(self, root: str, settings: Settings) -> None:
        self.root = root
        self.settings = settings
        self.history = CardHistory(root, settings)
        self._digests: dict[str, str] = {}

    @cached_property
    def cards(self) -> list[Card]:
        return find_cards(self.root, self.settings)[0]

    @cached_property
    def by_id(self) -> defaultdict[str, list[Card]]:
        return by_id(self.cards)

    @cached_property
    def digest(self) -> str:
        """Changes whenever suites_of or the history may answer differently."""
        declared = sorted(
            (card_id, sorted(suite or "" for suite in suites))
            for card_id, suites in self._declared_suites.items()
        )
        facts = [declared, self.history.digest, self.history.is_cut_short]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]

    def digest_of(self, card_id: str) -> str:
        """Changes whenever a run of this card, however it spells the id, may be read otherwise."""
        if card_id not in self._digests:
            key = fold_key(card_id)
            suites = [
                (one, sorted(suite or "" for suite in self._declared_suites[one]))
                for one in sorted(self._spellings.get(key, ()))
            ]
            facts = [suites, self.history.files_of(key), self.history.is_cut_short]
            self._digests[card_id] = hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
        return self._digests[card_id]

    def suites_of(self, card_id: str) -> set[str | None]:
        """The suites that cards of this id declare; for a deleted card, the last that it did."""
        if card_id in self._declared_suites:
            return self._declared_suites[card_id]
        return self._last_suites.get(card_id, set())

    @property
    def card_ids(self) -> Collection[str]:
        return self._declared_suites.keys()

    def card_id(self, typed: str) -> str:
        """The id as its card spells it, where only case, hyphens and underscores differ."""
        if typed in self._declared_suites:
            return typed
        alike = self._spellings.get(fold_key(typed), ())
        return alike[0] if len(alike) == 1 and not self.suites_of(typed) else typed

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return grouped(self._declared_suites, fold_key)

    def had_card(self, card_id: str, suite: str) -> bool:
        """Whether the suite had a card of this id that was deleted, not moved to another suite."""
        return (card_id, suite) in self._deleted

    @cached_property
    def _deleted(self) -> set[tuple[str, str | None]]:
        earlier = (revision.card for revision in self.history.revisions)
        return {(old.id, old.suite) for old in earlier if not successor(old, self.by_id[old.id])}

    @cached_property
    def _declared_suites(self) -> dict[str, set[str | None]]:
        suites: dict[str, set[str | None]] = {}
        for path in card_files(self.root, self.settings):
            # The format that reads cards reports the broken ones.
            with suppress(InputError):
                if may_be_card(path.name):
                    fields = card_fields(read_text(path), path)
                    declared = [(fields.required_text("id"), fields.text("suite"))]
                else:
                    declared = [(card.id, card.suite) for card in load_cards(path)]
                for card_id, suite in declared:
                    suites.setdefault(card_id, set()).add(suite)
        return suites

    @cached_property
    def _last_suites(self) -> dict[str, set[str | None]]:
        return {revision.card.id: {revision.card.suite} for revision in self.history.revisions}

    def card_at(self, commit: str | None, card_id: str, suite: str | None) -> Card | None:
        """The card as it was at a run's recorded commit. suite tells apart cards of one id."""
        cards = self.history.cards_at(commit, card_id) if commit else []
        if len(cards) > 1 or len(self.suites_of(card_id)) > 1:
            cards = [card for card in cards if card.suite == suite]
        return cards[0] if len({card.card_hash for card in cards}) == 1 else None

    def with_commit(self, clues: VersionClues, commit: str | None, card_id: str) -> VersionClues:
        """Notes what card_at was asked, where its answer can change with no change to the card."""
        if not (commit and self.history.files_of(fold_key(card_id))):
            return clues
        return replace(clues, commit=commit, is_commit_known=self.history.knows(commit))


def project_of(scope: Scope, path: str) -> Project:
    """The project of a file or a run folder."""
    root, settings = scope.project(path), scope.settings
    return scope.once((Project, root, settings.root), lambda: Project(root, settings))

"""A suite's cards and their versions, numbered as the statistics want them."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.counting import COUNTABLE
from benchdb._core.totals import TOTALS_CARD
from benchdb._stats.cells import Indexes, Mask
from benchdb._store.versions import label_numbers


class ListedVersion(NamedTuple):
    card: str
    card_version_id: int
    card_version: str | None
    card_hash: str | None
    is_current: int
    oracle: str | None
    cluster: str | None
    group: str | None
    # Of a retired version's last run.
    last_moment: str | None


class Catalogue:
    """Cards are numbered by name. A version's number is its place in `versions`."""

    def __init__(
        self, connection: sqlite3.Connection, suite: str, cards: Sequence[str] | None = None
    ) -> None:
        self.connection, self.suite = connection, suite
        named = "" if cards is None else "and card in (select value from json_each(:cards))"
        query = sql.named("standings/queries.versions").format(countable=COUNTABLE, cards=named)
        rows = connection.execute(query, {"suite": suite, "cards": json.dumps(cards)})
        self.versions = list(map(ListedVersion._make, rows))
        if not all(one.is_current for one in self.versions):
            self.versions.sort(key=_oldest_first)
        self.cards = list(dict.fromkeys(version.card for version in self.versions))
        self.card_of = _numbered([one.card for one in self.versions])
        self.cluster_of = self._joined([one.cluster for one in self.versions])
        self.group_of = self._joined([one.group for one in self.versions])
        # For each card, its current version.
        self.current: Indexes = self.card_of.searchsorted(np.arange(len(self.cards)), "right") - 1
        self.is_current: Mask = np.array([one.is_current for one in self.versions], bool)
        self.is_total: Mask = np.array([one.card == TOTALS_CARD for one in self.versions], bool)
        self.is_broken: Mask = np.array([one.oracle == "broken" for one in self.versions], bool)
        self.ids: Indexes = np.array([one.card_version_id for one in self.versions], np.int64)

    def _joined(self, names: list[str | None]) -> Indexes:
        """A number for each name, and for each card without one."""
        pairs = zip(names, self.card_of.tolist(), strict=True)
        return _numbered([name or card for name, card in pairs]) if any(names) else self.card_of

    @cached_property
    def shuffled(self) -> Indexes:
        """The cards in a fixed order that has nothing to do with their names."""
        return np.argsort([zlib.crc32(card.encode()) for card in self.cards], kind="stable")


def _numbered(keys: Sequence[object]) -> Indexes:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _oldest_first(version: ListedVersion) -> tuple[object, ...]:
    """The current version is the newest. The others go by their numbers, then by their last run."""
    if version.is_current:
        return version.card, True
    numbers = label_numbers(version.card_version)
    return version.card, False, numbers, version.last_moment or "", version.card_version_id

"""A suite's cards, versions and tags, numbered as the statistics want them."""

import sqlite3
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from benchdb._analysis import sql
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
    last_moment: str | None


class Catalogue:
    """Cards are numbered by name. A version's number is its place in `versions`."""

    def __init__(self, connection: sqlite3.Connection, suite: str) -> None:
        self._connection, self._suite = connection, suite
        rows = connection.execute(sql.named("standings/grid.versions"), {"suite": suite})
        self.versions = sorted(map(ListedVersion._make, rows), key=_oldest_first)
        self.cards = list(dict.fromkeys(version.card for version in self.versions))
        self.numbers = {card: number for number, card in enumerate(self.cards)}
        self.card_of: Indexes = np.array([self.numbers[v.card] for v in self.versions], np.int64)
        clusters: dict[object, int] = {}
        keys = (version.cluster or self.numbers[version.card] for version in self.versions)
        self.cluster_of: Indexes = np.array(
            [clusters.setdefault(key, len(clusters)) for key in keys], np.int64
        )
        self.is_broken: Mask = np.array([v.oracle == "broken" for v in self.versions], bool)
        self.ids: Indexes = np.array([v.card_version_id for v in self.versions], np.int64)
        self._by_id = np.argsort(self.ids)

    def numbers_of(self, card_version_ids: Indexes) -> Indexes:
        return self._by_id[np.searchsorted(self.ids, card_version_ids, sorter=self._by_id)]

    @cached_property
    def tags(self) -> dict[str, list[int]]:
        """Each tag's cards."""
        cards = defaultdict(list)
        given = {"suite": self._suite, "tag": None}
        for tag, card in self._connection.execute(sql.named("standings/grid.tags"), given):
            cards[tag].append(self.numbers[card])
        return dict(sorted(cards.items()))


def _oldest_first(version: ListedVersion) -> tuple[object, ...]:
    """The current version is the newest. The others go by their numbers, then by their last run."""
    if version.is_current:
        return version.card, True
    numbers = label_numbers(version.card_version)
    return version.card, False, numbers, version.last_moment, version.card_version_id

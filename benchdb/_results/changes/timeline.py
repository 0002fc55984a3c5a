"""A suite's scored runs in order of time, arranged as series for change detection."""

import datetime as dt
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from benchdb._results import sql
from benchdb._stats.permutation import Codes
from benchdb._stats.scan import Runs
from benchdb._stats.shifts import LONG_SERIES

Key = TypeVar("Key", bound=Hashable)


class Setting(NamedTuple):
    """What must be equal for two runs' scores to be compared."""

    variant: str
    model: str
    harness: str
    card: str
    card_version_id: int


class Timeline:
    """Each array has one entry a run, oldest first. A run's index there is its row."""

    def __init__(self, connection: sqlite3.Connection, suite: str) -> None:
        found = connection.execute(sql.text("changes/dated_runs"), (suite,)).fetchall()
        self.rowid = np.array([run[0] for run in found], np.int64)
        self.moments: list[str] = [run[7] for run in found]
        self.score = np.array([run[8] for run in found], float)
        self.setting, settings = _coded(run[1:6] for run in found)
        self.settings = [Setting(*setting) for setting in settings]
        self.batch, self.day = _places_in_time([run[6] for run in found], self.moments)
        self.model = self.codes(lambda setting: setting.model)
        self.card = self.codes(lambda setting: setting.card)
        self._succession = self._harnesses_in_succession()

    def codes(self, key: Callable[[Setting], Hashable]) -> Codes:
        return np.asarray(_coded(map(key, self.settings))[0][self.setting])

    def series(self, *, by_model: bool, by_card: bool) -> Runs:
        """A series for each variant, and within it for each model, card version or both."""

        def harness(setting: Setting) -> str | None:
            # A model that moved to another harness goes on in one series, so that the move can be
            # a suspect. Across all models it would look like a suite-wide change, and end ranks.
            return None if by_model and setting[:2] in self._succession else setting.harness

        def series_of(setting: Setting) -> Hashable:
            model = (setting.model, harness(setting)) if by_model else None
            return setting.variant, model, setting.card_version_id if by_card else None

        series = self.codes(series_of)
        cell = self.codes(lambda one: (*one[:2], harness(one), one.card_version_id))
        span = len(series)
        days = np.bincount(np.unique(series * span + self.day) // span)
        point = np.where(days[series] >= LONG_SERIES, self.day, self.batch)
        runs = Runs(series, cell, point, self.batch, self.score, np.arange(span))
        runs = runs.take(np.lexsort((self.batch, cell)))
        if by_model:
            return runs
        models = np.bincount(np.unique(series * span + self.model) // span)
        return runs.take(models[runs.series] > 1)

    def _harnesses_in_succession(self) -> set[tuple[str, ...]]:
        """Each variant and model that never went back to a harness after taking up another."""
        contender, names = _coded(setting[:3] for setting in self.settings)
        first, last = np.full(len(names), len(self.batch)), np.zeros(len(names), np.int64)
        np.minimum.at(first, contender[self.setting], self.batch)
        np.maximum.at(last, contender[self.setting], self.batch)
        spans = defaultdict(list)
        for name, *span in zip(names, first.tolist(), last.tolist(), strict=True):
            spans[name[:2]].append(span)
        return {
            model
            for model, own in spans.items()
            if all(earlier[1] < later[0] for earlier, later in pairwise(sorted(own)))
        }


def _places_in_time(batches: Sequence[str | None], moments: Sequence[str]) -> tuple[Codes, Codes]:
    """Each run's batch as its place by start time, and the place of that day's first batch.

    Batches that start at the same moment share a place, since their order is unknown. A batch may
    run past midnight; a name that is used for longer, such as "nightly", is a batch each day.
    """
    piece, pieces = _coded(zip(batches, (moment[:10] for moment in moments), strict=True))
    starts = [moments[row] for row in np.unique(piece, return_index=True)[1].tolist()]
    by_name = defaultdict(list)
    for index, (name, _) in enumerate(pieces):
        by_name[name].append(index)
    for first, *later in by_name.values():
        if len(later) == 1:
            one_day, other_day = (dt.date.fromisoformat(pieces[i][1]) for i in (first, later[0]))
            if (other_day - one_day).days == 1:
                starts[later[0]] = starts[first]
    place = {start: index for index, start in enumerate(sorted(set(starts)))}
    place_of_day = {start[:10]: index for start, index in reversed(place.items())}
    batch = np.array([place[start] for start in starts], np.int64)
    day = np.array([place_of_day[start[:10]] for start in starts], np.int64)
    return batch[piece], day[piece]


def _coded(keys: Iterable[Key]) -> tuple[Codes, list[Key]]:
    """A number for each key, in order of first appearance, and the distinct keys."""
    numbers: dict[Key, int] = {}
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
    return codes, list(numbers)

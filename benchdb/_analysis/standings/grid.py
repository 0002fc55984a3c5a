"""Adds up the runs that count, for each model on each card version of a scope."""

import datetime as dt
import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchdb._analysis import sql
from benchdb._analysis.counting import COUNTABLE, RankScope, Window, Windows
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._stats.cells import Cells, Indexes, Mask, Numbers, by_group, renumbered
from benchdb._stats.intervals import trials_of_run, trials_of_runs

_AMOUNTS = (
    "runs",
    "errors",
    "passes",
    "score_sum",
    "squares",
    "inverse_trials",
    "cost_usd",
    "runs_with_cost",
    "scored_cost_usd",
    "scored_runs_with_cost",
    "estimated_costs",
)
_LISTS = ("judge_list", "stack_list")
SUMS = np.dtype(
    [
        ("card_version_id", np.int64),
        *((name, float) for name in _AMOUNTS),
        *((name, object) for name in _LISTS),
    ]
)
_NAMED_CARDS = "and card in (select value from json_each(:cards))"
_IN_RANGE = "and date between :date_from and :date_to"
Sums = NDArray[np.void]
Row = dict[str, Any]


class Contender(NamedTuple):
    model: str
    harness: str


class RunInScope(NamedTuple):
    run: str
    card_version_id: int
    moment: str | None
    status: str
    batch: str | None


@dataclass(frozen=True)
class Reader:
    """Reads one scope. With no dates it takes the sums that the leaderboard has stored."""

    connection: sqlite3.Connection
    scope: RankScope
    windows: Windows
    # None for all of the suite's.
    cards: Sequence[str] | None = None

    def sums(self, contender: Contender) -> Sums:
        """One entry for each card version with a run that counts."""
        if not self.scope.has_dates:
            found: Sums = np.fromiter(self._select("stored_sums", contender), SUMS)
            return found[np.flatnonzero(found["runs"] + found["errors"])]
        usual = self.window(contender, None)
        others = {one: self.window(contender, one) for one in self.windows.exceptions()}
        split_days = json.dumps(sorted(self._split_days({usual, *others.values()})))
        starts = {
            one: self._first_day(window)
            for one, window in others.items()
            if window.since != usual.since
        }
        whole = self._select(
            "sums_of_whole_days",
            contender,
            start=self._first_day(usual),
            other_starts=json.dumps(starts),
            split_days=split_days,
        )
        return _added_up(np.fromiter([*whole, *self._runs_of_days(contender, split_days)], SUMS))

    def runs(self, contender: Contender) -> list[RunInScope]:
        """Oldest first, whether in their window or not."""
        return list(map(RunInScope._make, self._select("runs_of_contender", contender)))

    def window(self, contender: Contender, card_version_id: int | None) -> Window:
        return self.windows.of(self.scope.variant, *contender, card_version_id)

    def _first_day(self, window: Window) -> str:
        return max((window.since or "")[:10], self.scope.date_from or "")

    def _split_days(self, windows: set[Window]) -> Iterator[str]:
        """The days of the range on which some runs may count and others not."""
        spans = {span for window in windows for span in window.incidents}
        spans |= {(window.since, window.since) for window in windows if window.since}
        days: set[int] = set()
        for span in spans:
            first, last = (dt.date.fromisoformat(moment[:10]).toordinal() for moment in span)
            days.update(range(first, last + 1))
        given = self._given
        named = (dt.date.fromordinal(day).isoformat() for day in days)
        return (day for day in named if given["date_from"] <= day <= given["date_to"])

    def _runs_of_days(self, contender: Contender, days: str) -> Iterator[tuple[object, ...]]:
        runs = self._select("runs_of_split_days", contender, split_days=days)
        for version, moment, score, samples, error, cost, is_estimated, *lists in runs:
            if self.window(contender, version).why_left_out(moment):
                continue
            costs = cost or 0, cost is not None
            if score is None:
                yield version, 0, 1, 0, 0, 0, 0, *costs, 0, 0, is_estimated, *lists
            else:
                scores = score == 100, score, score**2, 1 / trials_of_run(score, samples, error)
                yield version, 1, 0, *scores, *costs, *costs, is_estimated, *lists

    @cached_property
    def _given(self) -> Row:
        return {
            "suite": self.scope.suite,
            "variant": self.scope.variant,
            "date_from": self.scope.date_from or "0000-01-01",
            "date_to": self.scope.date_to or "9999-12-31",
            "cards": None if self.cards is None else json.dumps(self.cards),
        }

    def _select(self, query: str, contender: Contender, **more: str) -> sqlite3.Cursor:
        statement = sql.named(f"standings/grid.{query}").format(
            countable=COUNTABLE,
            cards="" if self.cards is None else _NAMED_CARDS,
            dates=_IN_RANGE if self.scope.has_dates else "",
        )
        cursor = self.connection.cursor()
        cursor.row_factory = None
        return cursor.execute(statement, self._given | contender._asdict() | more)


def _added_up(parts: Sums) -> Sums:
    versions, first, place = np.unique(
        parts["card_version_id"], return_index=True, return_inverse=True
    )
    if len(versions) == len(parts):
        return parts
    sums = parts[first]
    for name in _AMOUNTS:
        sums[name] = np.bincount(place, parts[name])
    groups = by_group(place, len(versions))
    for name in _LISTS:
        sums[name] = [",".join(filter(None, parts[name][group])) for group in groups]
    return sums


@dataclass(frozen=True)
class Grid:
    """`cells` and `sums` have an entry for each model on each version, and are in that order."""

    reader: Reader
    catalogue: Catalogue
    contenders: list[Contender]
    cells: Cells
    sums: Sums

    @classmethod
    def read(cls, reader: Reader, catalogue: Catalogue, contenders: list[Contender]) -> "Grid":
        """Without what was left behind on retired versions."""
        parts = []
        for contender in contenders:
            sums = reader.sums(contender)
            retired = reader.windows.retired
            if outdated := [one for one in retired if reader.window(contender, one).is_outdated]:
                sums = sums[~np.isin(sums["card_version_id"], outdated)]
            parts.append(sums[np.argsort(catalogue.numbers_of(sums["card_version_id"]))])
        sums = np.concatenate(parts) if parts else np.zeros(0, SUMS)
        model = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return cls(reader, catalogue, contenders, _cells(sums, model, catalogue), sums)

    def part(self, positions: Indexes | Mask, reader: Reader) -> "Grid":
        """Some cells, and only the models that they belong to."""
        cells = self.cells.take(positions)
        contenders = [self.contenders[model] for model in np.unique(cells.model)]
        cells = replace(cells, model=renumbered(cells.model))
        return Grid(reader, self.catalogue, contenders, cells, self.sums[positions])

    def by_contender(self, is_chosen: Mask) -> Iterator[tuple[Contender, Indexes]]:
        """Each one, with the positions of its chosen cells."""
        chosen = np.flatnonzero(is_chosen)
        groups = by_group(self.cells.model[chosen], len(self.contenders))
        return zip(self.contenders, (chosen[group] for group in groups), strict=True)

    def heading(self, contender: Contender, positions: Indexes) -> Row:
        """The columns that every summary of a model's cells has."""
        scope, since = self.reader.scope, self.reader.window(contender, None).since
        judges, stacks = (
            {
                item
                for items in set(self.sums[name][positions])
                if items
                for item in items.split(",")
            }
            for name in _LISTS
        )
        return {
            "suite": scope.suite,
            "variant": scope.variant,
            **contender._asdict(),
            "since": since and since[:10],
            "cards": int(np.count_nonzero(self.cells.runs[positions])),
            "runs": int(self.cells.runs[positions].sum()),
            "judges": len(judges),
            "stacks": len(stacks),
        }


def scores_of(sums: Sums) -> tuple[Indexes, Numbers, Numbers, Numbers]:
    """Each entry's runs, mean, variance and trials, as `Cells` has them."""
    runs = sums["runs"].astype(np.int64)
    mean = np.divide(sums["score_sum"], runs, out=np.full(len(runs), np.nan), where=runs > 0)
    squares = sums["squares"] - np.nan_to_num(mean) * sums["score_sum"]
    variance = (squares / np.maximum(runs - 1, 1)).round(6).clip(0) * (runs > 1)
    trials = runs.astype(float)
    for cell in np.flatnonzero(sums["inverse_trials"] != runs):
        inverse_trials = sums["inverse_trials"][cell]
        trials[cell] = trials_of_runs(mean[cell], runs[cell], variance[cell], inverse_trials)
    return runs, mean, variance, trials


def _cells(sums: Sums, model: Indexes, catalogue: Catalogue) -> Cells:
    version = catalogue.numbers_of(sums["card_version_id"])
    runs, mean, variance, trials = scores_of(sums)
    return Cells(
        model=model,
        card=catalogue.card_of[version],
        cluster=catalogue.cluster_of[version],
        version=version,
        runs=runs,
        errors=sums["errors"].astype(np.int64),
        mean=mean,
        variance=variance,
        trials=trials,
    )

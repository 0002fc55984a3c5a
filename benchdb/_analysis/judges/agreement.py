"""Compares each pair of a suite's judges, on the runs that both have finished."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.counting import COUNTABLE, Windows
from benchdb._stats.agreement import agreement_and_kappa, bias
from benchdb._stats.cells import of_runs
from benchdb._stats.ranking import rank

Row = tuple[Any, ...]


class _Paired(NamedTuple):
    judge_a: str
    judge_b: str
    run: str
    variant: str
    model: str
    harness: str
    moment: str | None
    card_version_id: int
    card: str
    is_current: int
    score_a: float
    score_b: float


@dataclass
class _Tally:
    # Awards are shares of their row's maximum, so that full marks are one award on every row.
    awards: Counter[tuple[float, float]] = field(default_factory=Counter)
    # In score points, one for each run.
    differences: Counter[float] = field(default_factory=Counter)
    # The score points that these rows can give, summed over runs.
    at_stake: float = 0

    def figures(self) -> Row:
        runs = self.differences.total()
        agreement, kappa = agreement_and_kappa(self.awards, runs)
        figures = (*agreement, *kappa, *bias(self.differences, self.at_stake / runs))
        return runs, *_rounded(figures)


def refresh_judges(connection: sqlite3.Connection, suite: str, windows: Windows) -> None:
    runs_query = sql.named("judges/agreement.runs").format(countable=COUNTABLE)
    runs = [_Paired(*row) for row in connection.execute(runs_query, {"suite": suite})]
    tables: dict[str, list[Row]] = {"_judge_agreement": [], "_judge_ranks": []}
    if runs:
        awards = connection.execute(sql.named("judges/agreement.awards"), {"suite": suite})
        tables["_judge_agreement"] += _agreement(runs, awards)
        tables["_judge_ranks"] += _ranks(runs, windows)
    for table, rows in tables.items():
        connection.execute(f"delete from {table} where suite = ?", (suite,))
        if rows:
            insert = f"insert into {table} values (?{', ?' * len(rows[0])})"
            connection.executemany(insert, [(suite, *row) for row in rows])


def _agreement(runs: Sequence[_Paired], awards: Iterable[Row]) -> Iterator[Row]:
    whole = (None, None, None, None)
    tallies: defaultdict[Row, _Tally] = defaultdict(_Tally)
    for judge_a, judge_b, *criterion, a, b, at_stake, count in awards:
        for place in (whole, criterion):
            tally = tallies[*place, judge_a, judge_b]
            tally.awards[a, b] += count
            tally.at_stake += at_stake * count
        tally.differences[(b - a) * at_stake] += count
    for run in runs:
        if of_suite := tallies.get((*whole, run.judge_a, run.judge_b)):
            of_suite.differences[run.score_b - run.score_a] += 1
    return ((*key, *tally.figures()) for key, tally in tallies.items())


def _ranks(runs: Sequence[_Paired], windows: Windows) -> Iterator[Row]:
    groups: defaultdict[Row, list[_Paired]] = defaultdict(list)
    for run in runs:
        if windows.counts(run.variant, run.model, run.harness, run.card_version_id, run.moment):
            groups[run.variant, run.judge_a, run.judge_b].append(run)
    for key, group in sorted(groups.items()):
        yield from ((*key, *row) for row in _ranked_twice(_on_ranking_versions(group)))


def _on_ranking_versions(runs: Sequence[_Paired]) -> list[_Paired]:
    """Of each card, the newest version on which two models were judged."""
    models = defaultdict(set)
    for run in runs:
        models[run.card_version_id].add((run.model, run.harness))
    shared = (run for run in runs if len(models[run.card_version_id]) > 1)
    oldest_first = sorted(shared, key=lambda run: (run.is_current, run.moment or "", run.run))
    newest = {run.card: run.card_version_id for run in oldest_first}
    return [run for run in runs if newest.get(run.card) == run.card_version_id]


def _ranked_twice(runs: Sequence[_Paired]) -> Iterator[Row]:
    if not runs:
        return
    models = {key: n for n, key in enumerate(sorted({(run.model, run.harness) for run in runs}))}
    cards = {card: n for n, card in enumerate(sorted({run.card for run in runs}))}
    model = np.array([models[run.model, run.harness] for run in runs])
    card = np.array([cards[run.card] for run in runs])
    by_a, by_b = (
        rank(of_runs(model, card, scores), len(models), len(cards)).standings
        for scores in np.array([(run.score_a, run.score_b) for run in runs]).T
    )
    for key, count, a, b in zip(models, np.bincount(model), by_a, by_b, strict=True):
        means = (_rounded((one.mean, *(one.interval or (None, None)))) for one in (a, b))
        yield *key, int(count), a.rank, b.rank, *chain(*means), a.cards_estimated


def _rounded(figures: Iterable[float | None]) -> Row:
    return tuple(figure and round(figure, 9) for figure in figures)

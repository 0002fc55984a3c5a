"""Compares each pair of a suite's judges, on the runs that both have finished."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.counting import COUNTABLE
from benchdb._analysis.standings.columns import Columns, insert
from benchdb._analysis.standings.grid import Grid
from benchdb._analysis.standings.measure import Measure
from benchdb._core.metrics import SuiteMetric
from benchdb._stats.agreement import agreement_and_kappa, bias

Row = tuple[Any, ...]
_SCORE = SuiteMetric(
    suite="", metric="score", better="higher", minimum=0, maximum=100, is_main=True
)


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
        higher = (
            sum(n for d, n in self.differences.items() if sign * d > 1e-9) for sign in (-1, 1)
        )
        return runs, *(figure and round(figure, 9) for figure in figures), *higher


def store_judges(main: Measure) -> None:
    connection, given = main.runs.connection, {"suite": main.runs.suite}
    query = sql.named("judges/agreement.runs").format(countable=COUNTABLE)
    runs = connection.execute(query, given).fetchall()
    awards = connection.execute(sql.named("judges/agreement.awards"), given) if runs else ()
    reviews = sql.named("judges/agreement.reviews").format(countable=COUNTABLE)
    rows = [
        (main.runs.suite, *row)
        for row in _agreement(runs, awards, connection.execute(reviews, given))
    ]
    connection.executemany(f"insert into _judge_agreement values (?{', ?' * 16})", rows)
    for (judge_a, judge_b), own in groupby(runs, lambda run: run[:2]):
        for columns in _ranked_twice(main, *list(zip(*own, strict=True))[2:]):
            insert(connection, "_judge_ranks", columns | {"judge_a": judge_a, "judge_b": judge_b})


def _agreement(runs: Sequence[Row], awards: Iterable[Row], reviews: Iterable[Row]) -> Iterator[Row]:
    whole = (None, None)
    tallies: defaultdict[Row, _Tally] = defaultdict(_Tally)
    for judge_a, judge_b, *criterion, a, b, at_stake, count in awards:
        for place in (whole, criterion):
            tally = tallies[*place, judge_a, judge_b]
            tally.awards[a, b] += count
            tally.at_stake += at_stake * count
        tally.differences[(b - a) * at_stake] += count
    for judge_a, judge_b, _, score_a, score_b in runs:
        if of_suite := tallies.get((*whole, judge_a, judge_b)):
            of_suite.differences[score_b - score_a] += 1
    for metric, *verdicts in reviews:
        (judge_a, a), (judge_b, b) = sorted([verdicts[:2], verdicts[2:]])
        tally = tallies[None, metric, judge_a, judge_b]
        tally.awards[a, b] += 1
        tally.differences[100 * (b - a)] += 1
        tally.at_stake += 100
    return ((*key, *tally.figures()) for key, tally in tallies.items())


def _ranked_twice(
    main: Measure, rowids: Sequence[int], *scores: Sequence[float]
) -> Iterator[Columns]:
    positions, grids = main.runs.positions(rowids), []
    for own in scores:
        values = np.full(len(main.values), np.nan)
        values[positions] = own
        by_judge = replace(main, metric=_SCORE, values=values)
        grids.append(Grid.of_variants(by_judge, main.in_slice(np.sort(positions))))
    for by_a, by_b in zip(*grids, strict=True):
        if by_a.ranking.rank.any():
            shared = ("suite", *by_a.names, "runs", "cards_estimated")
            yield {name: by_a.columns[name] for name in shared} | {
                f"{name}_{side}": grid.columns[name]
                for side, grid in (("a", by_a), ("b", by_b))
                for name in ("rank", "mean", "ci_low", "ci_high")
            }

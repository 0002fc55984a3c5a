"""Follows `benchdb plan` on seeded synthetic suites, and counts what it costs to find the best.

Run `python -m bench.planning` for the table of docs/statistics.md.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from bench.rates import seeded
from benchdb._core.text_tables import table
from benchdb._stats.cells import Cells, Indexes
from benchdb._stats.next_runs import Board, Placing, Race
from benchdb._stats.ranking import rank

MODELS = 8
FIRST_CARDS = 20
RUNS_A_ROUND = 60


class Trial(NamedTuple):
    is_settled: bool
    # As a share of the full grid, which has one run of each model on each card.
    runs: float
    # Whether the best model leads: when half of the grid is spent at the latest, and in the end.
    is_right_by_half: bool
    is_right: bool
    # Whether it would lead on the full grid.
    is_grid_right: bool


def follow_plan(rng: np.random.Generator, cards: int, *, repeats_vary: bool) -> Trial:
    """Where repeats vary, the best model has the highest true pass rate; else the most passes."""
    ability, difficulty = rng.normal(0, 1.5, (MODELS, 1)), rng.normal(0, 2.5, cards)
    chance = 1 / (1 + np.exp(rng.lognormal(0, 0.3, cards) * (difficulty - ability)))
    first = rng.random(chance.shape) < chance
    if not repeats_vary:
        chance = first.astype(float)
    is_best = chance.mean(axis=1) == chance.mean(axis=1).max()
    runs = np.zeros(chance.shape, np.int64)
    runs[:, :FIRST_CARDS] = 1
    passes = runs * first
    while True:
        race = _race(runs, passes)
        if runs.mean() <= 0.5:
            is_right_by_half = bool(is_best[race.leader])
        if not (chosen := list(islice(race.choices(), RUNS_A_ROUND))):
            break
        for model, card, _ in chosen:
            again = rng.random() < chance[model, card]
            passes[model, card] += again if runs[model, card] else first[model, card]
            runs[model, card] += 1
    is_right, is_grid_right = (bool(is_best[one]) for one in (race.leader, first.sum(1).argmax()))
    return Trial(race.is_settled(), float(runs.mean()), is_right_by_half, is_right, is_grid_right)


def _race(runs: Indexes, passes: Indexes) -> Race:
    model, card = np.nonzero(runs)
    counts = runs[model, card]
    mean = 100 * passes[model, card] / counts
    cells = Cells(
        system=model,
        card=card,
        cluster=card,
        group=card,
        version=card,
        missing=0 * counts,
        runs=counts,
        errors=0 * counts,
        mean=mean,
        variance=mean * (100 - mean) * counts / np.maximum(counts - 1, 1),
        trials=counts.astype(float),
    )
    ranking, current = rank(cells, *runs.shape), np.arange(runs.shape[1])
    lead, ranks = ranking.lead, ranking.rank.tolist()
    against = iter(lead.vs_leader if lead else ())
    places = [
        Placing(place, next(against), lead.word if place == 1 else None, mean, mean)
        if lead and place
        else Placing(None, None, None, mean, mean)
        for place, mean in zip(ranks, ranking.mean.tolist(), strict=True)
    ]
    return Race(Board.of(cells, MODELS, current), places, ranking.versions, current, current >= 0)


def plan_rates(cards: int, trials: int, *, repeats_vary: bool) -> dict[str, float]:
    """Each field of `Trial`, as its mean in percent."""
    # A seed for each trial, so that a change to the plan meets the same suites.
    found = [
        follow_plan(seeded("plan", cards, trial), cards, repeats_vary=repeats_vary)
        for trial in range(trials)
    ]
    return dict(zip(Trial._fields, (100 * np.mean(found, axis=0)).tolist(), strict=True))


if __name__ == "__main__":
    rows = [
        [
            cards,
            varies,
            *(f"{one:.1f}" for one in plan_rates(cards, 400, repeats_vary=varies).values()),
        ]
        for varies in (False, True)
        for cards in (200, 400)
    ]
    print(table(["cards", "repeats vary", *Trial._fields], rows, "markdown"))

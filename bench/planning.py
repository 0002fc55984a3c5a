"""Follows `benchdb plan` on seeded synthetic suites, and counts what it costs to find the best.

Run `python -m bench.planning` for the table of docs/statistics.md.
"""

from itertools import islice

import numpy as np

from bench.rates import seeded
from benchdb._core.text_tables import table
from benchdb._stats.cells import Cells, Indexes
from benchdb._stats.next_runs import Board, Place, Race
from benchdb._stats.ranking import rank

MODELS = 8
FIRST_CARDS = 20
RUNS_A_ROUND = 60


def follow_plan(rng: np.random.Generator, cards: int) -> tuple[bool, float, float]:
    """Whether it settles, how far its leader is below the best, and its share of the full grid.

    The best has the highest true pass rate on these cards. The full grid has one run of each.
    """
    ability, difficulty = rng.normal(0, 1.5, (MODELS, 1)), rng.normal(0, 2.5, cards)
    chance = 1 / (1 + np.exp(rng.lognormal(0, 0.3, cards) * (difficulty - ability)))
    first = rng.random(chance.shape) < chance
    runs = np.zeros(chance.shape, np.int64)
    runs[:, :FIRST_CARDS] = 1
    passes = runs * first
    while True:
        race = _race(runs, passes)
        if not (chosen := list(islice(race.choices(), RUNS_A_ROUND))):
            break
        for model, card, _ in chosen:
            is_repeat = runs[model, card] > 0
            passes[model, card] += (
                rng.random() < chance[model, card] if is_repeat else first[model, card]
            )
            runs[model, card] += 1
    truth = 100 * chance.mean(axis=1)
    return race.is_settled(), float(truth.max() - truth[race.leader]), float(runs.mean())


def _race(runs: Indexes, passes: Indexes) -> Race:
    model, card = np.nonzero(runs)
    counts = runs[model, card]
    mean = 100 * passes[model, card] / counts
    cells = Cells(
        model=model,
        card=card,
        cluster=card,
        version=card,
        runs=counts,
        errors=0 * counts,
        mean=mean,
        variance=mean * (100 - mean) * counts / np.maximum(counts - 1, 1),
        trials=counts.astype(float),
    )
    ranking, current = rank(cells, *runs.shape), np.arange(runs.shape[1])
    places = [Place(one.rank, one.verdict.vs_leader, one.verdict.lead) for one in ranking.standings]
    return Race(Board.of(cells, MODELS, current), places, ranking.versions, current, current >= 0)


def plan_rates(cards: int, trials: int) -> dict[str, float]:
    rng = seeded("plan", cards)
    settled, shortfall, share = np.array([follow_plan(rng, cards) for _ in range(trials)]).T
    return {
        "Settled": 100 * settled.mean(),
        "Found the best": 100 * (shortfall == 0).mean(),
        "Largest miss, in points": shortfall.max(),
        "Mean share of the grid": 100 * share.mean(),
        "Median share": 100 * float(np.median(share)),
    }


if __name__ == "__main__":
    found = {cards: plan_rates(cards, 200) for cards in (200, 300, 400)}
    rows = [[cards, *(f"{one:.1f}" for one in rates.values())] for cards, rates in found.items()]
    print(table(["Cards", *found[200]], rows, "markdown"))

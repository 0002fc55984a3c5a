"""How well ranks hold on ragged results: seeded trials on synthetic suites.

Run it as `python -m bench.ranking`. It prints the tables of docs/statistics.md.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import Mask, Numbers, one_run_each
from benchdb._stats.ranking import rank

MODELS, CARDS = 12, 100
Pattern = Callable[[np.random.Generator, Numbers, Numbers], Mask]


def _weak_ran_easy(rng: np.random.Generator, strength: Numbers, hardness: Numbers) -> Mask:
    return np.asarray((strength[:, None] < 0.5) & (hardness > 0.4))


def _each_ran_half(rng: np.random.Generator, strength: Numbers, hardness: Numbers) -> Mask:
    start = strength[:, None] / 2
    return np.asarray((hardness < start) | (hardness > start + 0.5))


# What is hidden, given each model's and each card's place from 0 to 1.
PATTERNS: dict[str, Pattern] = {
    "10% at random": lambda rng, *_: rng.random((MODELS, CARDS)) < 0.1,
    "50% at random": lambda rng, *_: rng.random((MODELS, CARDS)) < 0.5,
    "Weak models ran only easy cards": _weak_ran_easy,
    "The stronger the model, the harder its half": _each_ran_half,
}


class Accuracy(NamedTuple):
    """Errors are in score points, and the rest are percentages."""

    ranked: float
    error: float
    own_mean_error: float
    pairs_in_order: float
    interval_holds: float
    pairs_apart: float
    apart_but_wrong: float


def accuracy(pattern: Pattern, trials: int, *, passes: bool = True) -> Accuracy:
    """Against the means that the same results give with nothing hidden."""
    rng = np.random.default_rng(1)
    totals = np.zeros(7)
    for _ in range(trials):
        ability, difficulty = rng.normal(0, 1, MODELS), rng.normal(0, 1.5, CARDS)
        logits = rng.lognormal(0, 0.5, CARDS) * (ability[:, None] - difficulty)
        if passes:
            complete = 100.0 * (rng.logistic(size=logits.shape) < logits)
        else:
            complete = 100 / (1 + np.exp(rng.normal(0, 0.5, logits.shape) - logits))
        hidden = pattern(rng, _places(ability), _places(difficulty))
        found = rank(one_run_each(np.where(hidden, np.nan, complete)), MODELS, CARDS)
        ranked = [model for model, one in enumerate(found.standings) if one.rank]
        truth = complete[ranked][:, found.versions >= 0].mean(axis=1)
        standings = [found.standings[model] for model in ranked]
        mean, own = np.array([(one.mean, one.own_mean) for one in standings]).T
        low, high = np.array([one.interval for one in standings]).T
        best, worst = np.array([(o.verdict.rank_best, o.verdict.rank_worst) for o in standings]).T
        is_behind = np.array([one.verdict.vs_leader == "behind" for one in standings])
        is_apart = (low[:, None] > high) | (worst[:, None] < best)
        is_apart[mean.argmax()] |= is_behind
        is_better = truth[:, None] > truth
        totals += [
            len(ranked) / MODELS,
            np.abs(mean - truth).mean(),
            np.abs(own - truth).mean(),
            (mean[:, None] > mean)[is_better].mean(),
            ((low <= truth) & (truth <= high)).mean(),
            is_apart.sum() / (MODELS * (MODELS - 1) / 2),
            (is_apart & is_better.T).sum() / (MODELS * (MODELS - 1) / 2),
        ]
    totals[6] *= trials / totals[5]
    return Accuracy(*(totals / trials * [100, 1, 1, 100, 100, 100, 100]))


def _places(values: Numbers) -> Numbers:
    return np.asarray(values.argsort().argsort() / (len(values) - 1))


def clear_leads(
    models: int, cards: int, repeats: int, lead: float, trials: int, *, passes: bool = True
) -> float:
    """The percentage of trials with a clear lead, when one model is so many points better."""
    rng = np.random.default_rng(1)
    clear = 0
    for _ in range(trials):
        level = np.tile(rng.uniform(30, 70, cards), (models, 1))
        level[0] += lead
        shape = (repeats, models, cards)
        if passes:
            scores = 100.0 * (100 * rng.random(shape) < level)
        else:
            scores = np.clip(rng.normal(level, 10, shape), 0, 100)
        cells = one_run_each(scores.mean(axis=0))
        if repeats > 1:
            variance = scores.var(axis=0, ddof=1).ravel()
            runs = cells.runs * repeats
            cells = replace(cells, runs=runs, trials=1.0 * runs, variance=variance)
        clear += any(one.verdict.lead == "clear" for one in rank(cells, models, cards).standings)
    return 100 * clear / trials


def main() -> None:
    print("| Hidden | " + " | ".join(Accuracy._fields) + " |")
    for name, pattern in PATTERNS.items():
        both = zip(accuracy(pattern, 200), accuracy(pattern, 200, passes=False), strict=True)
        print(f"| {name} | " + " | ".join(f"{one:.1f} / {other:.1f}" for one, other in both) + " |")
    print("\n| Models, cards, repeats | All equal | One leads by 15 | By 30 |")
    for shape in ((2, 4, 3), (2, 4, 10), (2, 20, 1), (2, 20, 3), (2, 200, 1), (8, 20, 1)):
        cells = [
            " / ".join(
                f"{clear_leads(*shape, lead, 2000 if lead == 0 else 500, passes=kind):.1f}"
                for kind in (True, False)
            )
            for lead in (0, 15, 30)
        ]
        print(f"| {', '.join(map(str, shape))} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

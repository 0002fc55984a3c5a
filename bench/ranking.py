"""How well ranks hold on ragged results: seeded trials on synthetic suites.

Run it as `python -m bench.ranking`. It prints the tables of docs/statistics.md.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import Mask, Numbers, one_run_each
from benchdb._stats.intervals import card_intervals, means_over_cards
from benchdb._stats.ranking import rank
from benchdb._stats.scale import Scale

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
        assert found.lead
        ranked = np.flatnonzero(found.rank)
        truth = complete[ranked][:, found.versions >= 0].mean(axis=1)
        mean, own, low, high = (
            one[ranked] for one in (found.mean, found.own_mean, found.ci_low, found.ci_high)
        )
        best, worst = found.lead.rank_best, found.lead.rank_worst
        is_behind = np.array(found.lead.vs_leader) == "behind"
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
    models: int, cards: int, repeats: int, lead: float, trials: int, *, kind: str = "passes"
) -> float:
    """The percentage of trials with a clear lead, when one system is so many points better.

    Values of the kind "unbounded" are skewed like latencies, and the ranking knows no scale.
    """
    rng = np.random.default_rng(1)
    scale = Scale(minimum=None, maximum=None, tolerance=None) if kind == "unbounded" else Scale()
    clear = 0
    for _ in range(trials):
        level = np.tile(rng.uniform(30, 70, cards), (models, 1))
        level[0] += lead
        shape = (repeats, models, cards)
        if kind == "passes":
            scores = 100.0 * (100 * rng.random(shape) < level)
        elif kind == "partial":
            scores = np.clip(rng.normal(level, 10, shape), 0, 100)
        else:
            scores = level * rng.lognormal(0, 0.3, shape)
        cells = one_run_each(scores.mean(axis=0))
        if repeats > 1:
            variance = scores.var(axis=0, ddof=1).ravel()
            runs = cells.runs * repeats
            cells = replace(cells, runs=runs, trials=runs.astype(float), variance=variance)
        found = rank(cells, models, cards, scale).lead
        clear += bool(found and found.word == "clear")
    return 100 * clear / trials


def _crashing(rng: np.random.Generator, level: Numbers, runs: int) -> Numbers:
    return _partial(rng, level, runs) * (rng.random((len(level), runs)) > 0.2)


def _passing(rng: np.random.Generator, level: Numbers, runs: int) -> Numbers:
    return np.where(100 * rng.random((len(level), runs)) < level[:, None], 100.0, 0.0)


def _partial(rng: np.random.Generator, level: Numbers, runs: int) -> Numbers:
    return np.clip(rng.normal(level[:, None], 10, (len(level), runs)), 0, 100)


# Each gives a row of runs for each level, from 0 to 100.
RUNS: dict[str, Callable[[np.random.Generator, Numbers, int], Numbers]] = {
    "Pass or fail": _passing,
    "Partial": _partial,
    "5 or 95": lambda rng, level, runs: 5 + 0.9 * _passing(rng, level, runs),
    "Partial, a fifth crash to 0": _crashing,
}


def card_coverage(kind: str, runs: int) -> tuple[float, float]:
    """How often a card's interval holds its true mean, and its width in percent of Wilson's."""
    rng = np.random.default_rng(1)
    level = 100 * rng.beta(2.1, 0.9, 200)
    truth = np.repeat(RUNS[kind](rng, level, 4000).mean(axis=1), 20)
    scores = RUNS[kind](rng, np.repeat(level, 20), runs)
    mean, count = scores.mean(axis=1), np.full(len(truth), runs)
    low, high = card_intervals(mean, count, scores.var(axis=1, ddof=1), 1.0 * count)
    wilson = card_intervals(mean, count, np.full(len(truth), np.inf), 1.0 * count)
    holds = (low <= truth) & (truth <= high)
    return 100 * holds.mean(), 100 * (high - low).mean() / (wilson[1] - wilson[0]).mean()


def mean_coverage(kind: str, cards: int, runs: int = 3, trials: int = 2000) -> float:
    """How often the interval of a mean over cards holds the mean of all cards like them."""
    rng = np.random.default_rng(1)
    truth = RUNS[kind](rng, 100 * rng.beta(2.1, 0.9, 200_000), 1).mean()
    means = RUNS[kind](rng, 100 * rng.beta(2.1, 0.9, trials * cards), runs).mean(axis=1)
    _, low, high = means_over_cards(one_run_each(means.reshape(trials, cards)), trials, (0, 100))
    return float(100 * ((low <= truth) & (truth <= high)).mean())


def main() -> None:
    print("| Runs | One card, 3 runs | 5 | 10 | 30 | Mean of 4 cards | 20 | 200 |")
    for kind in RUNS:
        cells = ["{:.0f} ({:.0f})".format(*card_coverage(kind, runs)) for runs in (3, 5, 10, 30)]
        cells += [f"{mean_coverage(kind, cards):.0f}" for cards in (4, 20, 200)]
        print(f"| {kind} | {' | '.join(cells)} |")
    print("\n| Hidden | " + " | ".join(Accuracy._fields) + " |")
    for name, pattern in PATTERNS.items():
        both = zip(accuracy(pattern, 200), accuracy(pattern, 200, passes=False), strict=True)
        print(f"| {name} | " + " | ".join(f"{one:.1f} / {other:.1f}" for one, other in both) + " |")
    print("\n| Models, cards, repeats | All equal | One leads by 15 | By 30 |")
    for shape in ((2, 4, 3), (2, 4, 10), (2, 20, 1), (2, 20, 3), (2, 200, 1), (8, 20, 1)):
        cells = [
            " / ".join(
                f"{clear_leads(*shape, lead, 1000 if lead == 0 else 200, kind=kind):.1f}"
                for kind in ("passes", "partial", "unbounded")
            )
            for lead in (0, 15, 30)
        ]
        print(f"| {', '.join(map(str, shape))} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

"""Measures how often benchdb's statistics are right, on seeded synthetic scores.

Run `python bench/rates.py` for the tables of docs/statistics.md, or name some of its parts:
gate, luck, stated, series, suites, intervals.
"""

import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchdb._analysis.comparisons.sides import Kind
from benchdb._core.text_tables import table
from benchdb._stats.decision import Decision, decide
from benchdb._stats.intervals import card_interval, suite_interval
from benchdb._stats.paired import Cell

Floats = NDArray[np.floating[Any]]
Generator = np.random.Generator
Rates = dict[str, float]

NAIVE_FALL = 0.8


def mixed(rng: Generator, size: int) -> Floats:
    """Pass rates with a mean of 70%: some cards nearly always pass, and some seldom do."""
    return rng.beta(2.1, 0.9, size)


def steady(rng: Generator, size: int) -> Floats:
    return np.full(size, 0.95)


def flaky(rng: Generator, size: int) -> Floats:
    return np.full(size, 0.6)


def up_to_95(rng: Generator, size: int) -> Floats:
    return rng.uniform(0.3, 0.95, size)


@dataclass(frozen=True)
class Suite:
    """Pass/fail cards, or scored ones where run_sd is given."""

    rates: Callable[[Generator, int], Floats] = mixed
    cards: int = 20
    base_repeats: int = 3
    head_repeats: int = 3
    run_sd: float = 0
    # Luck that all runs of one day share, in points.
    day_sd: float = 0
    # Each has base_repeats runs of every card, and its own luck.
    base_batches: int = 1

    def __str__(self) -> str:
        kind = f"scored (sd {self.run_sd:g})" if self.run_sd else self.rates.__name__
        luck = f", day sd {self.day_sd:g}" if self.day_sd else ""
        batches = f"{self.base_batches} batches of " if self.base_batches > 1 else ""
        return f"{self.cards} {kind}, {batches}{self.base_repeats} v {self.head_repeats}{luck}"

    def levels(self, rng: Generator) -> Floats:
        return rng.uniform(0.5, 0.8, self.cards) if self.run_sd else self.rates(rng, self.cards)

    def scores(self, rng: Generator, levels: Floats, repeats: int) -> Floats:
        expected = levels[:, None] + rng.normal(0, self.day_sd / 100)
        if self.run_sd:
            return np.clip(rng.normal(100 * expected, self.run_sd, (self.cards, repeats)), 0, 100)
        return 100.0 * (rng.random((self.cards, repeats)) < expected)


def seeded(*names: object) -> Generator:
    return np.random.default_rng(zlib.crc32(" ".join(map(str, names)).encode()))


def compare(base: Floats, head: Floats, kind: Kind = "batch") -> Decision[int]:
    """The product's decision on two arrays of batches by cards by repeats."""
    sides = [side.swapaxes(0, 1).reshape(side.shape[1], -1).tolist() for side in (base, head)]
    cells = [Cell(card, *both) for card, both in enumerate(zip(*sides, strict=True))]
    batches = [np.repeat(range(len(side)), side.shape[2]).tolist() for side in (base, head)]
    for cell in cells:
        cell.batches = batches[0], batches[1]
    cards = {card: [cell] for card, cell in enumerate(cells)}
    return decide(cells, {}, cards, across_cards=kind == "model")


def gate_rates(suite: Suite, drop: float, trials: int, kind: Kind = "batch") -> Rates:
    """Percentages of trials. All cards fall in proportion, by `drop` points on average."""
    rng, hits = seeded(suite, drop, kind), Counter[str]()
    for _ in range(trials):
        levels = suite.levels(rng)
        base, head, change = _sides(rng, suite, levels, drop)
        found = compare(base, head, kind)
        hits[found.verdict] += 1
        before, after = base.mean(axis=(0, 2)), head.mean(axis=(0, 2))
        hits["total fell"] += after.mean() <= NAIVE_FALL * before.mean()
        hits["a card fell"] += any((after <= NAIVE_FALL * before) & (before > 0))
        if found.interval:
            hits["covered"] += found.interval.low <= change <= found.interval.high
    return _percentages(hits, trials)


def stated_drop_rates(suite: Suite, trials: int, kind: Kind = "batch") -> tuple[float, float]:
    """The mean drop that `no-change` says it would have caught, and how often it then is."""
    rng, stated, caught = seeded("stated", suite), [], 0
    for _ in range(trials):
        levels = suite.levels(rng)
        if drop := compare(*_sides(rng, suite, levels, 0)[:2], kind).detectable:
            stated.append(drop)
            caught += compare(*_sides(rng, suite, levels, drop)[:2], kind).verdict == "regression"
    return float(np.mean(stated)), 100 * caught / len(stated)


def _sides(
    rng: Generator, suite: Suite, levels: Floats, drop: float
) -> tuple[Floats, Floats, float]:
    """The base's scores, the head's, and the true difference."""
    lowered = levels * max(1 - drop / 100 / levels.mean(), 0)
    base = [suite.scores(rng, levels, suite.base_repeats) for _ in range(suite.base_batches)]
    head = [suite.scores(rng, lowered, suite.head_repeats)]
    return np.array(base), np.array(head), 100 * (lowered - levels).mean()


def interval_rates(suite: Suite, trials: int) -> Rates:
    """Coverage of one card's true mean, and of the mean of all cards like these."""
    rng, hits = seeded("intervals", suite), Counter[str]()
    truth = 100 * np.mean([suite.levels(rng) for _ in range(5000)])
    for _ in range(trials):
        levels = suite.levels(rng)
        means = suite.scores(rng, levels, suite.base_repeats).mean(axis=1)
        low, high = card_interval(means[0], suite.base_repeats)
        hits["card"] += low <= 100 * levels[0] <= high
        runs = suite.cards * suite.base_repeats
        low, high = suite_interval(means.mean(), means.var(ddof=1), suite.cards, runs)
        hits["suite"] += low <= truth <= high
    return _percentages(hits, trials)


def _percentages(hits: Counter[str], trials: int) -> Rates:
    return defaultdict(float, {name: 100 * int(count) / trials for name, count in hits.items()})


def _joined(rates: list[Rates], name: str) -> str:
    return " / ".join(f"{one[name]:.{0 if one[name] >= 10 else 1}f}" for one in rates)


def gate_table() -> Iterator[list[str]]:
    yield ["Cards, repeats", "benchdb", "Total fell 20%", "Any card fell 20%", "Interval covers"]
    suites = [Suite(), Suite(steady), Suite(mixed, 20, 1, 1), Suite(cards=4), Suite(cards=50)]
    cases: list[tuple[Suite, Kind]] = [(suite, "batch") for suite in [*suites, Suite(run_sd=10)]]
    for suite, kind in [*cases, (Suite(), "model")]:
        rates = [gate_rates(suite, drop, 1000, kind) for drop in (0, 15, 25)]
        names = ("regression", "total fell", "a card fell", "covered")
        label = f"{suite}, two models" if kind == "model" else str(suite)
        yield [label, *(_joined(rates, name) for name in names)]


def luck_table() -> Iterator[list[str]]:
    yield ["Cards, repeats", "No change / 15 / 25", "Interval covers"]
    for cards, batches, day_sd in (
        (20, 1, 5),
        (20, 5, 5),
        (20, 10, 5),
        (20, 5, 0),
        (20, 5, 10),
        (200, 1, 5),
        (200, 5, 5),
    ):
        suite = Suite(cards=cards, base_batches=batches, day_sd=day_sd)
        trials = 2000 if (batches, day_sd) == (5, 5) else 500
        many = (trials, 500, trials) if cards == 20 else (trials, 200, 200)
        rates = [gate_rates(suite, *both) for both in zip((0, 15, 25), many, strict=True)]
        yield [str(suite), _joined(rates, "regression"), _joined(rates[:1], "covered")]


def stated_table() -> Iterator[list[str]]:
    yield ["Cards, repeats", "Mean drop stated", "Caught"]
    suites = [Suite(), Suite(steady), Suite(mixed, 20, 1, 1), Suite(cards=4, run_sd=10)]
    cases: list[tuple[Suite, Kind]] = [(suite, "batch") for suite in suites]
    for suite, kind in [*cases, (Suite(base_batches=5, day_sd=5), "batch"), (Suite(), "model")]:
        label = f"{suite}, two models" if kind == "model" else str(suite)
        yield [label, *(f"{figure:.0f}" for figure in stated_drop_rates(suite, 400, kind))]


def intervals_table() -> Iterator[list[str]]:
    yield ["Cards, repeats", "One card", "Mean of cards"]
    suites = [
        Suite(mixed, cards, runs, runs) for cards, runs in ((4, 3), (20, 1), (20, 3), (200, 5))
    ]
    for suite in [*suites, Suite(steady), Suite(flaky), Suite(run_sd=10)]:
        rates = [interval_rates(suite, 10_000)]
        label = str(suite).partition(" v ")[0]
        yield [label, f"{rates[0]['card']:.1f}", f"{rates[0]['suite']:.1f}"]


TABLES = {
    "gate": gate_table,
    "luck": luck_table,
    "stated": stated_table,
    "intervals": intervals_table,
}

if __name__ == "__main__":
    from bench import drift

    TABLES |= drift.TABLES
    if unknown := set(sys.argv[1:]) - TABLES.keys():
        sys.exit(f"There is no part {min(unknown)}. Choose from: {', '.join(TABLES)}.")
    for part in sys.argv[1:] or TABLES:
        header, *rows = TABLES[part]()
        print(f"{part}, in % of trials\n\n{table(header, rows, 'markdown')}\n", flush=True)

"""Measures how often benchdb's statistics are right, on seeded synthetic scores.

Run `python bench/rates.py` for the tables of the manual, or name some of its parts:
gate, days, metrics, tags, broken, stated, series, suites.
"""

import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from benchdb._core.text_tables import table
from benchdb._stats.batch_effects import History
from benchdb._stats.decision import SMALLEST_CHANGE, Decision, Rules, decide
from benchdb._stats.multiplicity import Share, shares
from benchdb._stats.paired import Layout, Paired
from benchdb._stats.power import detectable_drop

Floats = NDArray[np.floating[Any]]
Generator = np.random.Generator
Rates = dict[str, float]
Kind = Literal["batch", "model"]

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
    # What all runs of one day share, in points.
    day_sd: float = 0
    # Each has base_repeats runs of every card, and its own day.
    base_batches: int = 1
    # Like the base's, but only in the database.
    earlier_batches: int = 0

    def __str__(self) -> str:
        kind = f"scored (sd {self.run_sd:g})" if self.run_sd else self.rates.__name__
        days = f", day sd {self.day_sd:g}" if self.day_sd else ""
        days += f", {self.earlier_batches} earlier" if self.earlier_batches else ""
        batches = f"{self.base_batches} batches of " if self.base_batches > 1 else ""
        return f"{self.cards} {kind}, {batches}{self.base_repeats} v {self.head_repeats}{days}"

    def levels(self, rng: Generator) -> Floats:
        return rng.uniform(0.5, 0.8, self.cards) if self.run_sd else self.rates(rng, self.cards)

    def scores(self, rng: Generator, levels: Floats, repeats: int) -> Floats:
        expected = levels[:, None] + rng.normal(0, self.day_sd / 100)
        if self.run_sd:
            return np.clip(rng.normal(100 * expected, self.run_sd, (self.cards, repeats)), 0, 100)
        return 100.0 * (rng.random((self.cards, repeats)) < expected)


def seeded(*names: object) -> Generator:
    return np.random.default_rng(zlib.crc32(" ".join(map(str, names)).encode()))


def paired(base: Floats, head: Floats) -> Paired:
    """From two arrays of batches by cards by repeats."""
    card, batch = (
        np.concatenate([np.indices(side.shape)[axis].ravel() for side in (base, head)])
        for axis in (1, 0)
    )
    order, cards = np.argsort(card, kind="stable"), np.arange(base.shape[1])
    layout = Layout(
        cell=card[order],
        is_head=order >= base.size,
        batch=batch[order],
        card=cards,
        group=cards,
        cluster=cards,
    )
    return Paired(layout, np.concatenate((base.ravel(), head.ravel()))[order])


def compare(base: Floats, head: Floats, kind: Kind = "batch", earlier: int = 0) -> Decision:
    """The product's decision. The base's first few batches are only earlier ones."""
    batch, card, _ = (axis.ravel() for axis in np.indices(base.shape))
    history = History(cell=card, batch=batch, stack=0 * card, points=base.ravel())
    rules = Rules(across_cards=kind == "model", history=history if len(base) > 1 else None)
    return decide(paired(base[earlier:], head), {}, {}, [np.arange(base.shape[1])], rules)


def gate_rates(suite: Suite, drop: float, trials: int, kind: Kind = "batch") -> Rates:
    """Percentages of trials. All cards fall in proportion, by `drop` points on average."""
    rng, hits = seeded(suite, drop, kind), Counter[str]()
    for _ in range(trials):
        levels = suite.levels(rng)
        base, head, change = _sides(rng, suite, levels, drop)
        found = compare(base, head, kind, suite.earlier_batches)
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
        sides = _sides(rng, suite, levels, 0)[:2]
        found, runs = compare(*sides, kind), paired(*sides)
        variance = found.batch_effect.variance(runs) if found.batch_effect else 0
        drop = detectable_drop(
            runs, found.limit, SMALLEST_CHANGE, variance, across_cards=kind == "model"
        )
        if found.verdict == "no-change" and drop:
            stated.append(drop)
            caught += compare(*_sides(rng, suite, levels, drop)[:2], kind).verdict == "regression"
    return float(np.mean(stated)), 100 * caught / len(stated)


def metrics_rate(
    metrics: int, correlation: float, drop: float, trials: int, cards: int = 100, tags: int = 0
) -> float:
    """How often the gate fails, at one run a card, where the first of the metrics falls.

    Every other metric is a verdict, and the rest are marks with a standard deviation of 20 points.
    Tags overlap and have 20 cards each. With tags, only the cards of the first one fall.
    """
    rng, failed = seeded("metrics", metrics, correlation, drop), 0
    tagged = [seeded("tag", tag).permutation(cards)[:20] for tag in range(tags)]
    rows = [np.flatnonzero(np.isin(np.arange(2 * cards) // 2, own)) for own in tagged]
    falling = tagged[0] if tags else slice(None)

    def correlated() -> Floats:
        own, shared = rng.normal(size=(metrics, cards)), rng.normal(size=cards)
        return np.asarray(correlation**0.5 * shared + (1 - correlation) ** 0.5 * own)

    def side(ease: Floats, fall: float) -> Floats:
        normal = (ease + correlated()) / 2**0.5
        values = np.clip(70 + 20 * normal, 0, 100).round()
        values[::2] = 100.0 * (normal[::2] > NormalDist().inv_cdf(0.3))
        values[0, falling] = 100.0 * (normal[0, falling] > NormalDist().inv_cdf(0.3 + fall / 100))
        return np.asarray(values[:, None, :, None])

    def fails(own: Paired, share: Share) -> bool:
        parts: dict[Hashable, Paired] = dict(enumerate(map(own.take, rows)))
        return (
            decide(own, {}, parts, [np.arange(cards)], Rules(share=share)).verdict == "regression"
        )

    for _ in range(trials):
        ease = correlated()
        runs = list(map(paired, side(ease, 0), side(ease, drop)))
        failed += any(
            fails(own, share)
            for own, share in zip(runs, shares(runs, [False] * metrics), strict=True)
            # The others cannot be a regression, and leaving them out halves the time.
            if tags or own.delta <= -SMALLEST_CHANGE
        )
    return 100 * failed / trials


def _sides(
    rng: Generator, suite: Suite, levels: Floats, drop: float
) -> tuple[Floats, Floats, float]:
    """The base's scores, the head's, and the true difference."""
    lowered = levels * max(1 - drop / 100 / levels.mean(), 0)
    batches = suite.earlier_batches + suite.base_batches
    base = [suite.scores(rng, levels, suite.base_repeats) for _ in range(batches)]
    head = [suite.scores(rng, lowered, suite.head_repeats)]
    return np.array(base), np.array(head), 100 * (lowered - levels).mean()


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


def days_table() -> Iterator[list[str]]:
    yield ["Cards, repeats", "No change / 10 / 20", "Interval covers"]
    cases = [(200, earlier, 5) for earlier in (0, 2, 5, 10)] + [(200, 2, 0), (200, 10, 0)]
    for cards, earlier, day_sd in [*cases, (200, 10, 10), (20, 0, 5), (20, 5, 5), (20, 5, 0)]:
        suite = Suite(cards=cards, earlier_batches=earlier, day_sd=day_sd)
        rates = [gate_rates(suite, *both) for both in ((0, 1000), (10, 200), (20, 200))]
        yield [str(suite), _joined(rates, "regression"), _joined(rates[:1], "covered")]


def metrics_table() -> Iterator[list[str]]:
    yield ["Metrics", "Correlation", "No change / 10 / 20 in one"]
    for metrics, correlation in ((1, 0), (5, 0.3), (5, 0.8), (12, 0.3), (12, 0.8)):
        cases = ((0, 1000), (10, 300), (20, 300))
        rates = [{"": metrics_rate(metrics, correlation, *both)} for both in cases]
        yield [str(metrics), str(correlation), _joined(rates, "")]


def tags_table() -> Iterator[list[str]]:
    yield ["Metrics", "Tags", "No change / 50 / 69 in one tag of 20 cards, among 500"]
    for metrics, tags in ((1, 5), (1, 50), (5, 25), (12, 25)):
        cases = ((0, 1000), (50, 200), (69, 200))
        rates = [{"": metrics_rate(metrics, 0.3, *both, 500, tags)} for both in cases]
        yield [str(metrics), str(tags), _joined(rates, "")]


def broken_table() -> Iterator[list[str]]:
    yield ["The other 96 cards", "Four cards that break are caught"]
    for rates in (steady, mixed):
        suite, rng, caught = Suite(rates, cards=100), seeded("broken", rates.__name__), 0
        for _ in range(300):
            base, head, _change = _sides(rng, suite, suite.levels(rng), 0)
            base[0, :4], head[0, :4] = 100, 0
            caught += compare(base, head).verdict == "regression"
        yield [rates.__name__, f"{caught / 3:.0f}"]


def stated_table() -> Iterator[list[str]]:
    yield ["Cards, repeats", "Mean drop stated", "Caught"]
    suites = [Suite(), Suite(steady), Suite(mixed, 20, 1, 1), Suite(cards=4, run_sd=10)]
    cases: list[tuple[Suite, Kind]] = [(suite, "batch") for suite in suites]
    for suite, kind in [*cases, (Suite(base_batches=5, day_sd=5), "batch"), (Suite(), "model")]:
        label = f"{suite}, two models" if kind == "model" else str(suite)
        yield [label, *(f"{figure:.0f}" for figure in stated_drop_rates(suite, 400, kind))]


TABLES = {
    "gate": gate_table,
    "days": days_table,
    "metrics": metrics_table,
    "tags": tags_table,
    "broken": broken_table,
    "stated": stated_table,
}

if __name__ == "__main__":
    from bench import drift

    TABLES |= drift.TABLES
    if unknown := set(sys.argv[1:]) - TABLES.keys():
        sys.exit(f"There is no part {min(unknown)}. Choose from: {', '.join(TABLES)}.")
    for part in sys.argv[1:] or TABLES:
        header, *rows = TABLES[part]()
        print(f"{part}, in % of trials\n\n{table(header, rows, 'markdown')}\n", flush=True)

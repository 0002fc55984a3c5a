"""Measures how often benchdb's statistics are right, on seeded synthetic scores.

Run `python bench/rates.py` for the tables of docs/statistics.md, or name some of its parts:
gate, luck, stated, series, suites, intervals.
"""

import datetime as dt
import sqlite3
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchdb._compare.sides import Kind
from benchdb._core.text_tables import table
from benchdb._results.changes.detecting import refresh_changes
from benchdb._stats.decision import Decision, decide
from benchdb._stats.intervals import card_interval, suite_interval
from benchdb._stats.paired import Cell
from benchdb._store.migrations import migrate

Floats = NDArray[np.floating[Any]]
Generator = np.random.Generator
Rates = dict[str, float]

FIRST_DAY = dt.date(2026, 1, 1)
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


def stated_drop_rates(suite: Suite, trials: int) -> tuple[float, float]:
    """The mean drop that `no-change` says it would have caught, and how often it then is."""
    rng, stated, caught = seeded("stated", suite), [], 0
    for _ in range(trials):
        levels = suite.levels(rng)
        if drop := compare(*_sides(rng, suite, levels, 0)[:2]).detectable:
            stated.append(drop)
            caught += compare(*_sides(rng, suite, levels, drop)[:2]).verdict == "regression"
    return float(np.mean(stated)), 100 * caught / len(stated)


def _sides(
    rng: Generator, suite: Suite, levels: Floats, drop: float
) -> tuple[Floats, Floats, float]:
    """The base's scores, the head's, and the true difference."""
    lowered = levels * max(1 - drop / 100 / levels.mean(), 0)
    base = [suite.scores(rng, levels, suite.base_repeats) for _ in range(suite.base_batches)]
    head = [suite.scores(rng, lowered, suite.head_repeats)]
    return np.array(base), np.array(head), 100 * (lowered - levels).mean()


def detect(scores: Floats) -> list[tuple[int | None, str | None, int]]:
    """The card, model and day of each change in an array of days by models by cards by repeats."""
    days = [str(FIRST_DAY + dt.timedelta(day)) for day in range(len(scores))]
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db)
        for card in range(scores.shape[2]):
            db.execute(
                "insert into cards (id, suite, suite_key, card) values (?1, 's', 's', ?1)", (card,)
            )
            db.execute(
                "insert into card_versions (id, card_id, is_current) values (?1, ?1, 1)", (card,)
            )
        db.executemany(
            "insert into runs (run, card_version_id, model, batch, date, moment, score, variant, "
            "harness, status, is_oracle, format, source_id, path) "
            "values (?1, ?2, ?3, ?4, ?4, ?4, ?5, '', 'synthetic', 'scored', 0, 'synthetic', 0, '')",
            (
                (number, card, f"model-{model}", days[day], float(score))
                for number, ((day, model, card, _), score) in enumerate(np.ndenumerate(scores))
            ),
        )
        refresh_changes(db, "s")
        found = db.execute("select card_version_id, model, date from _changes").fetchall()
    return [(card, model, days.index(date)) for card, model, date in found]


def series_rates(sigmas: float, trials: int, *, at: int = 15, correlation: float = 0) -> Rates:
    """One run a day for 30 days, at a level of 70 with a sigma of 5, stepping down on day `at`."""
    rng, hits = seeded("series", sigmas, at, correlation), Counter[str]()
    for _ in range(trials):
        noise = rng.normal(size=30)
        for day in range(1, 30):
            noise[day] = correlation * noise[day - 1] + (1 - correlation**2) ** 0.5 * noise[day]
        scores = 70 + 5 * (noise - sigmas * (np.arange(30) >= at))
        found = [day for _, _, day in detect(scores.reshape(-1, 1, 1, 1))]
        naive = np.flatnonzero(scores[1:] <= NAIVE_FALL * scores[:-1]) + 1
        for rule, days in (("", found), ("naive ", naive.tolist())):
            hits[f"{rule}flagged"] += bool(days)
            hits[f"{rule}placed"] += any(abs(day - at) <= 2 for day in days)
    return _percentages(hits, trials)


def suite_rates(
    suite: Suite, trials: int, *, days: int = 90, drop: float = 0, hit: int = 5
) -> Rates:
    """Five models, each card once a day. Halfway through, `hit` models lose `drop` points."""
    rng, hits = seeded(suite, days, drop, hit), Counter[str]()
    for _ in range(trials):
        levels = np.stack([suite.levels(rng) for _ in range(5)])
        expected = np.tile(levels, (days, 1, 1))
        expected[days // 2 :, :hit] *= 1 - drop / 100 / levels[:hit].mean()
        expected += rng.normal(0, suite.day_sd / 100, (days, 1, 1))
        scores = 100.0 * (rng.random(expected.shape) < expected)
        found = detect(scores[..., None])
        means = scores.mean(axis=2)
        hits["any"] += bool(found)
        hits["suite-wide"] += any(change[:2] == (None, None) for change in found)
        hits["own"] += any(change[:2] == (None, "model-0") for change in found)
        hits["naive"] += (means[1:] <= NAIVE_FALL * means[:-1]).any()
    return _percentages(hits, trials)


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


def series_table() -> Iterator[list[str]]:
    yield ["Series", "benchdb", "Fell 20% in a day"]
    for label, correlation in (
        ("Steady", 0),
        ("Steady, each day correlated 0.5 with the last", 0.5),
    ):
        rates = [series_rates(0, 2000, correlation=correlation)]
        yield [label, _joined(rates, "flagged"), _joined(rates, "naive flagged")]
    for sigmas, at in ((2, 15), (1, 15), (2, 25), (6, 27), (6, 29)):
        rates = [series_rates(sigmas, 500, at=at)]
        both = [
            f"{_joined(rates, f'{r}flagged')} ({_joined(rates, f'{r}placed')})"
            for r in ("", "naive ")
        ]
        yield [f"{sigmas}-sigma step on day {at + 1}", *both]


def suites_table() -> Iterator[list[str]]:
    yield ["Suite", "Any change", "For all models", "For the first model", "Fell 20% in a day"]
    spread = Suite(up_to_95)
    for label, rates in (
        ("Steady, pass rates 30 to 95%", suite_rates(spread, 200)),
        ("Steady, all 95%", suite_rates(Suite(steady), 200)),
        ("Steady, day sd 5", suite_rates(Suite(up_to_95, day_sd=5), 200)),
        ("Steady, 5 days only", suite_rates(spread, 200, days=5)),
        ("Steady, 5 days only, day sd 5", suite_rates(Suite(up_to_95, day_sd=5), 200, days=5)),
        ("All models lose 5 points", suite_rates(spread, 100, drop=5)),
        ("All models lose 10 points", suite_rates(spread, 100, drop=10)),
        ("One model loses 10 points", suite_rates(spread, 100, drop=10, hit=1)),
        ("One model loses 50 points", suite_rates(spread, 100, drop=50, hit=1)),
    ):
        yield [label, *(_joined([rates], name) for name in ("any", "suite-wide", "own", "naive"))]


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
    for suite in [*suites, Suite(base_batches=5, day_sd=5)]:
        yield [str(suite), *(f"{figure:.0f}" for figure in stated_drop_rates(suite, 400))]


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
    "series": series_table,
    "suites": suites_table,
    "intervals": intervals_table,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - TABLES.keys():
        sys.exit(f"There is no part {min(unknown)}. Choose from: {', '.join(TABLES)}.")
    for part in sys.argv[1:] or TABLES:
        header, *rows = TABLES[part]()
        print(f"{part}, in % of trials\n\n{table(header, rows, 'markdown')}\n", flush=True)

"""Measures how often change detection is right, on seeded synthetic scores.

bench/rates.py prints these tables as its parts `series` and `suites`.
"""

import datetime as dt
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any

import numpy as np

from bench.rates import NAIVE_FALL, Floats, Rates, Suite, seeded, up_to_95
from benchdb._analysis import summarise
from benchdb._analysis.changes.detecting import refresh_changes
from benchdb._store.migrations import migrate

FIRST_DAY = dt.date(2026, 1, 1)
# In an array of scores: the run erred, and the run was not made.
ERROR = -1.0
NOT_RUN = np.nan


def database(scores: Floats) -> sqlite3.Connection:
    """Holds the runs of an array of days by models by cards by repeats, and no summary yet."""
    db = sqlite3.connect(":memory:")
    _empty().backup(db)
    db.row_factory = sqlite3.Row
    days = [str(FIRST_DAY + dt.timedelta(day)) for day in range(len(scores))]
    cards = [(card,) for card in range(scores.shape[2])]
    db.executemany(
        "insert into cards (id, suite, suite_key, card) values (?1, 's', 's', ?1)", cards
    )
    db.executemany("insert into card_versions (id, card_id, is_current) values (?1, ?1, 1)", cards)
    db.executemany(
        "insert into runs (run, card_version_id, model, system, batch, date, moment, score, "
        "main_value, status, format, source_id, path) "
        "values (?1, ?2, ?3, ?3, ?4, ?4, ?4, nullif(?5, -1), nullif(?5, -1), "
        "iif(?5 < 0, 'error', 'scored'), 'synthetic', 0, '')",
        (
            (number, card, f"model-{model}", days[day], float(score))
            for number, ((day, model, card, _), score) in enumerate(np.ndenumerate(scores))
            if not np.isnan(score)
        ),
    )
    return db


@cache
def _empty() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    migrate(db)
    summarise.install(db, force=True)
    db.execute(
        "insert into metrics (suite, metric, better, minimum, maximum, is_main, is_verdict, "
        "is_quality, tolerance) values ('s', 'score', 'higher', 0, 100, 1, 0, 1, 5)"
    )
    db.commit()
    return db


def changes_in(scores: Floats) -> list[dict[str, Any]]:
    """The rows of the view `changes`."""
    with closing(database(scores)) as db:
        refresh_changes(db, "s")
        return [dict(row) for row in db.execute("select * from changes")]


def detect(scores: Floats) -> list[tuple[int | None, str | None, int]]:
    """The card, model and day of each change."""
    return [
        (
            row["card"] and int(row["card"]),
            row["model"],
            (dt.date.fromisoformat(row["date"]) - FIRST_DAY).days,
        )
        for row in changes_in(scores)
    ]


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


def _percentages(hits: Counter[str], trials: int) -> Rates:
    return defaultdict(float, {name: 100 * int(count) / trials for name, count in hits.items()})


def _joined(rates: list[Rates], name: str) -> str:
    return " / ".join(f"{one[name]:.{0 if one[name] >= 10 else 1}f}" for one in rates)


def series_table() -> Iterator[list[str]]:
    yield ["Series", "benchdb", "Fell 20% in a day"]
    for label, correlation in (
        ("Steady", 0),
        ("Steady, each day correlated 0.5 with the last", 0.5),
    ):
        rates = [series_rates(0, 1000, correlation=correlation)]
        yield [label, _joined(rates, "flagged"), _joined(rates, "naive flagged")]
    for sigmas, at in ((2, 15), (2, 25), (6, 29)):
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
        ("Steady, pass rates 30 to 95%", suite_rates(spread, 100)),
        ("Steady, day sd 5", suite_rates(Suite(up_to_95, day_sd=5), 100)),
        ("Steady, 5 days only, day sd 5", suite_rates(Suite(up_to_95, day_sd=5), 100, days=5)),
        ("All models lose 10 points", suite_rates(spread, 100, drop=10)),
        ("One model loses 10 points", suite_rates(spread, 100, drop=10, hit=1)),
    ):
        yield [label, *(_joined([rates], name) for name in ("any", "suite-wide", "own", "naive"))]


TABLES = {"series": series_table, "suites": suites_table}

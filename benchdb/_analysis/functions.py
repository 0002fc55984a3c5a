"""SQL functions for the summaries. The views need none: they read what these computed."""

import json
import sqlite3
import statistics
from functools import lru_cache
from typing import Any

from benchdb._analysis.counting import Windows
from benchdb._stats.intervals import (
    card_interval,
    mean_interval,
    trials_of_run,
    trials_of_runs,
    variance_of_runs,
)

DECIMALS = 9


def register_functions(connection: sqlite3.Connection, windows: Windows) -> None:
    def since(variant: str, model: str, harness: str, card_version_id: int) -> str | None:
        return windows.of(variant, model, harness, card_version_id).since

    for name, arity, function in (
        ("card_ci", 3, _card_ci),
        ("trials_of_run", 3, trials_of_run),
        ("trials_of_runs", 4, _trials_of_runs),
        ("distinct_items", 1, _distinct_items),
        ("count_distinct_items", 1, count_distinct_items),
        ("is_in_window", 5, windows.counts),
        ("window_start", 4, since),
    ):
        connection.create_function(name, arity, function, deterministic=True)
    aggregates: list[tuple[str, int, Any]] = [
        ("interval_of_mean", 4, _IntervalOfMean),
        ("median", 1, _Median),
    ]
    for aggregate in aggregates:
        connection.create_aggregate(*aggregate)


@lru_cache(maxsize=8192)
def _card_ci(side: int, mean: float | None, trials: float) -> float | None:
    """One bound of a card's interval: side 0 is the low one and side 1 the high one."""
    return None if mean is None else round(card_interval(mean, trials)[side], DECIMALS)


@lru_cache(maxsize=8192)
def _trials_of_runs(runs: int, score_sum: float, squares: float, inverse_trials: float) -> float:
    if inverse_trials == runs:
        return runs
    variance = variance_of_runs(runs, score_sum, squares)
    return trials_of_runs(score_sum / runs, runs, variance, inverse_trials)


@lru_cache(maxsize=256)
def _distinct_items(items: str | None) -> str | None:
    """SQLite's own `distinct` opens a table for each group, which a wide suite cannot afford."""
    return ",".join(sorted(set(items.split(",")))) if items else None


@lru_cache(maxsize=256)
def count_distinct_items(items: str | None) -> int:
    """Distinct counts cannot be added up, so lists are joined with commas and counted here."""
    return len(set(items.split(","))) if items else 0


class _IntervalOfMean:
    """Takes each card's mean, cluster, runs and trials, and gives both bounds as a JSON list."""

    def __init__(self) -> None:
        self._cards: list[tuple[Any, ...]] = []

    def step(self, *card: Any) -> None:
        self._cards.append(card)

    def finalize(self) -> str | None:
        scored = [card for card in self._cards if card[0] is not None]
        if not scored:
            return None
        means, clusters, runs, trials = zip(*scored, strict=True)
        units = [cluster or number for number, cluster in enumerate(clusters)]
        bounds = mean_interval(means, units, runs, trials)
        return json.dumps([round(bound, DECIMALS) for bound in bounds])


class _Median:
    def __init__(self) -> None:
        self._scores: list[float] = []

    def step(self, score: float) -> None:
        self._scores.append(score)

    def finalize(self) -> float:
        return statistics.median(self._scores)

"""SQL functions for the summaries. The views need none: they read what these computed."""

import math
import sqlite3
from functools import lru_cache

from benchdb._stats.intervals import Interval, card_interval, suite_interval

_DECIMALS = 9


def register_functions(connection: sqlite3.Connection) -> None:
    for name, arity, function in (
        ("card_ci", 3, _card_ci),
        ("suite_ci", 5, _suite_ci),
        ("count_distinct_items", 1, _count_distinct_items),
        ("chance_all_among", 3, _chance_all_among),
    ):
        connection.create_function(name, arity, function, deterministic=True)


@lru_cache(maxsize=8192)
def _card_ci(side: int, mean: float | None, runs: int) -> float | None:
    """One bound of a card's interval: side 0 is the low one and side 1 the high one."""
    return None if mean is None else round(card_interval(mean, runs)[side], _DECIMALS)


def _suite_ci(
    side: int, mean: float | None, mean_square: float, cards: int, runs: int
) -> float | None:
    """One bound for a mean over cards, given the mean and the mean square of the card means."""
    if mean is None:
        return None
    return round(_suite_interval(mean, mean_square, cards, runs)[side], _DECIMALS)


@lru_cache(maxsize=8192)
def _suite_interval(mean: float, mean_square: float, cards: int, runs: int) -> Interval:
    variance = None
    if cards > 1:
        # Rounded, so that equal card means give exactly 0 and not the noise of a subtraction.
        variance = max(0.0, round(mean_square - mean * mean, 6)) * cards / (cards - 1)
    return suite_interval(mean, variance, cards, runs)


def _count_distinct_items(items: str | None) -> int:
    """Distinct counts cannot be added up, so lists are joined with commas and counted here."""
    return len(set(items.split(","))) if items else 0


def _chance_all_among(among: int, runs: int, k: int) -> float | None:
    """The chance that k runs, drawn without replacement, all come from `among` of them."""
    return math.comb(among, k) / math.comb(runs, k) if runs >= k else None

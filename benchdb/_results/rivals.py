"""Which ranked models cannot be told apart from the leader."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from benchdb._stats.decision import RIVALS_LIMIT
from benchdb._stats.paired import TIE, Cell, delta, two_sided_p
from benchdb._stats.permutation import holm

# A model and its harness.
Contender = tuple[str, str]

_RANKED = """
select model, harness from _overall where suite = ? and variant = ? and rank is not null
order by rank, model, harness
"""
_SINCE_LAST_CHANGE = """
select model, harness, card, current_mean from _leaderboard
where suite = ? and variant = ? and is_current and current_runs > 0
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rival:
    """A ranked model against the leader of its suite and variant, on the cards that rank them."""

    model: str
    harness: str
    leader_model: str
    leader_harness: str
    cards: int
    # This model's mean minus the leader's.
    delta: float
    # Two-sided, and adjusted by Holm's method for the number of rivals.
    p: float
    is_distinguishable: bool
    # So few cards differ that, among this many rivals, no outcome could have told them apart.
    too_few_cards: bool


def rivals_of_leader(connection: sqlite3.Connection, suite: str, variant: str) -> list[Rival]:
    """The other ranked models in order of rank, tested on the cards and runs that rank them."""
    ranked = [tuple(row) for row in connection.execute(_RANKED, (suite, variant))]
    rows = connection.execute(_SINCE_LAST_CHANGE, (suite, variant))
    means: dict[Contender, dict[str, float]] = defaultdict(dict)
    for model, harness, card, mean in rows:
        means[model, harness][card] = mean
    return rivals_among(ranked, means)


@lru_cache(maxsize=1024)
def _p(means: tuple[tuple[float, float], ...]) -> float:
    """Kept, because every visit to the overview asks the same until the next ingest."""
    return two_sided_p([Cell(str(card), [own], [other]) for card, (own, other) in enumerate(means)])


def rivals_among(
    ranked: Sequence[Contender], means: Mapping[Contender, Mapping[str, float]]
) -> list[Rival]:
    """The same from figures at hand: the leader first, and each one's means by card."""
    if len(ranked) < 2:
        return []

    leader, *others = ranked
    shared = sorted(set.intersection(*(set(means[one]) for one in ranked)))
    contests = [
        [Cell(card, [means[leader][card]], [means[other][card]]) for card in shared]
        for other in others
    ]
    adjusted = holm(
        [_p(tuple((cell.base[0], cell.head[0]) for cell in cells)) for cells in contests]
    )
    differing = [sum(abs(cell.delta) > TIE for cell in cells) for cells in contests]
    at_best = holm([2 * 0.5**cards for cards in differing])
    return [
        Rival(
            model=model,
            harness=harness,
            leader_model=leader[0],
            leader_harness=leader[1],
            cards=len(shared),
            delta=delta(cells),
            p=p,
            is_distinguishable=p <= 2 * RIVALS_LIMIT,
            too_few_cards=best_p > 2 * RIVALS_LIMIT,
        )
        for (model, harness), cells, p, best_p in zip(
            others, contests, adjusted, at_best, strict=True
        )
    ]

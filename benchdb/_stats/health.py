"""Which cards tell systems apart, and which only cost runs."""

from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import Cells, Indexes, Mask, Numbers, ratio, sums
from benchdb._stats.intervals import student_quantiles

_SYSTEMS_NEEDED = 3
# Two systems will do if they have this many runs between them.
_RUNS_NEEDED = 6
_REPEATS_NEEDED = 6
_SYSTEMS_FOR_DISCRIMINATION = 4
# Every system's mean is within this many points of 0, or of 100.
_MARGIN = 5
_FLAKY_FROM = 1 / 3
_INVERTED_FROM = -0.5
# The usual floor of item analysis, and how many systems it takes to tell a card under it.
_NOISY_UNDER, _SYSTEMS_FOR_NOISE = 0.2, 10
_TINY = 1e-9


class CardHealth(NamedTuple):
    """Each field has an entry for each card. Unknown is NaN."""

    # The correlation of systems' scores on the card with their means on the other cards.
    discrimination: Numbers
    # For passes and failures, the chance that two runs of one system disagree.
    flakiness: Numbers
    health: list[str]


def card_health(scored: Cells, elsewhere: Numbers, cards: int, *, has_scale: bool) -> CardHealth:
    """The cells are in points, of one version a card. `elsewhere` is NaN for unranked systems.

    A card is "ok" only on evidence: its repeats agree, or it orders systems as other cards do.
    """

    def totals(values: Numbers | Indexes | Mask) -> Numbers:
        return sums(scored.card, values, cards)

    systems, repeats = np.bincount(scored.card, minlength=cards), totals(scored.runs - 1)
    flakiness = 2 * ratio(totals(scored.variance * (scored.runs - 1)), repeats * has_scale) / 100**2
    is_known = ~np.isnan(elsewhere)
    discrimination, compared = _correlations(scored.take(is_known), elsewhere[is_known], cards)
    is_significant, is_defined = np.zeros(cards, bool), ~np.isnan(discrimination)
    freedom, square = compared[is_defined] - 2, discrimination[is_defined] ** 2
    limit = student_quantiles(freedom, 0.95)
    is_significant[is_defined] = square * freedom > limit**2 * (1 - square)
    looks_inverted = discrimination <= _INVERTED_FROM
    has_evidence = (systems >= _SYSTEMS_NEEDED) | (systems > 1) & (
        totals(scored.trials) >= _RUNS_NEEDED
    )
    is_repeated = (repeats >= _REPEATS_NEEDED) & has_scale
    # One app has no others to be compared with, so its repeats are all the evidence.
    is_known_alone = is_repeated & (len(np.unique(scored.system)) == 1)
    is_steady = is_repeated | (totals(scored.trials <= scored.runs) == 0)
    in_order = [
        ("saturated", has_evidence & has_scale & (totals(scored.mean < 100 - _MARGIN) == 0)),
        (
            "unsolved",
            (has_evidence | is_known_alone) & has_scale & (totals(scored.mean > _MARGIN) == 0),
        ),
        ("inverted", looks_inverted & is_significant),
        ("flaky", is_repeated & (flakiness >= _FLAKY_FROM)),
        ("ok", is_significant & (discrimination > 0) | has_evidence & is_steady & ~looks_inverted),
        ("ok", is_known_alone),
        ("noisy", (discrimination < _NOISY_UNDER) & (compared >= _SYSTEMS_FOR_NOISE)),
    ]
    health = np.select([holds for _, holds in in_order], [word for word, _ in in_order], "unknown")
    return CardHealth(discrimination, flakiness, health.tolist())


def _correlations(scored: Cells, elsewhere: Numbers, cards: int) -> tuple[Numbers, Indexes]:
    systems = np.bincount(scored.card, minlength=cards)
    here, there = (
        values - ratio(np.bincount(scored.card, values, cards), systems)[scored.card]
        for values in (scored.mean, elsewhere)
    )
    joint, spread_here, spread_there = (
        np.bincount(scored.card, product, cards) for product in (here * there, here**2, there**2)
    )
    varies = np.minimum(spread_here, spread_there) > _TINY
    varies &= systems >= _SYSTEMS_FOR_DISCRIMINATION
    return np.clip(ratio(joint, np.sqrt(spread_here * spread_there) * varies), -1, 1), systems

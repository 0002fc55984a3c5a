"""Which cards tell models apart, and which only cost runs."""

from typing import NamedTuple

import numpy as np

from benchdb._stats.cells import Cells, Indexes, Mask, Numbers
from benchdb._stats.intervals import student_quantile

_MODELS_NEEDED = 3
# Two models will do if they have this many runs between them.
_RUNS_NEEDED = 6
_REPEATS_NEEDED = 6
_MODELS_FOR_DISCRIMINATION = 4
# Every model's mean is within this many points of 0, or of 100.
_MARGIN = 5
_FLAKY_FROM = 1 / 3
_INVERTED_FROM = -0.5
# The one-sided 5% quantile is at most this share of the two-sided one, and close to it.
_ONE_SIDED = 0.84
_TINY = 1e-9


class CardHealth(NamedTuple):
    """Each field has an entry for each card. Unknown is NaN."""

    models: Indexes
    runs: Indexes
    mean: Numbers
    # The correlation of models' scores on the card with their means on the other cards.
    discrimination: Numbers
    # For passes and failures, the chance that two runs of one model disagree.
    flakiness: Numbers
    health: list[str]


def card_health(scored: Cells, mean_elsewhere: Numbers, cards: int) -> CardHealth:
    """The cells are those of one version a card. mean_elsewhere is NaN for unranked models."""

    def totals(values: Numbers | Indexes | Mask) -> Numbers:
        return np.asarray(np.bincount(scored.card, values, cards), float)

    models, runs = np.bincount(scored.card, minlength=cards), totals(scored.runs).astype(np.int64)
    repeats = runs - models
    flakiness = 2 * _ratio(totals(scored.variance * (scored.runs - 1)), repeats) / 100**2
    is_known = ~np.isnan(mean_elsewhere)
    discrimination, compared = _correlations(scored.take(is_known), mean_elsewhere[is_known], cards)
    looks_inverted = discrimination <= _INVERTED_FROM
    is_inverted = np.zeros(cards, bool)
    for card in np.flatnonzero(looks_inverted):
        freedom, square = int(compared[card]) - 2, discrimination[card] ** 2
        limit = _ONE_SIDED * student_quantile(freedom)
        is_inverted[card] = square * freedom > limit**2 * (1 - square)
    has_evidence = (models >= _MODELS_NEEDED) | (models > 1) & (
        totals(scored.trials) >= _RUNS_NEEDED
    )
    in_order = [
        ("unknown", ~has_evidence),
        ("saturated", totals(scored.mean < 100 - _MARGIN) == 0),
        ("unsolved", totals(scored.mean > _MARGIN) == 0),
        ("inverted", is_inverted),
        ("flaky", (flakiness >= _FLAKY_FROM) & (repeats >= _REPEATS_NEEDED)),
        ("unknown", looks_inverted),
    ]
    health = np.select([holds for _, holds in in_order], [word for word, _ in in_order], "ok")
    mean = _ratio(totals(scored.mean), models)
    return CardHealth(models, runs, mean, discrimination, flakiness, health.tolist())


def _correlations(scored: Cells, elsewhere: Numbers, cards: int) -> tuple[Numbers, Indexes]:
    models = np.bincount(scored.card, minlength=cards)
    here, there = (
        values - _ratio(np.bincount(scored.card, values, cards), models)[scored.card]
        for values in (scored.mean, elsewhere)
    )
    joint, spread_here, spread_there = (
        np.bincount(scored.card, product, cards) for product in (here * there, here**2, there**2)
    )
    varies = (np.minimum(spread_here, spread_there) > _TINY) & (
        models >= _MODELS_FOR_DISCRIMINATION
    )
    return np.clip(_ratio(joint, np.sqrt(spread_here * spread_there) * varies), -1, 1), models


def _ratio(above: Numbers | Indexes, below: Numbers | Indexes) -> Numbers:
    return np.asarray(np.divide(above, below, out=np.full(len(below), np.nan), where=below > 0))

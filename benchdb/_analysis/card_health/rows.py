"""The rows of `card_health`."""

from collections.abc import Iterable

import numpy as np

from benchdb._analysis.standings.grid import Grid, Row
from benchdb._analysis.standings.overall_rows import figures, rounded
from benchdb._stats.cells import NO_VERSION, newest_versions
from benchdb._stats.health import card_health
from benchdb._stats.intervals import card_interval
from benchdb._stats.ranking import Ranking

WAITING = "waiting"


def card_rows(grid: Grid, ranking: Ranking, listed: Iterable[int]) -> list[Row]:
    """One for each of the listed cards, whether or not any of its runs counts."""
    catalogue, scope = grid.catalogue, grid.reader.scope
    cards = len(catalogue.cards)
    is_ranking = ranking.versions != NO_VERSION
    shown = np.where(is_ranking, ranking.versions, newest_versions(grid.cells, cards, 1))
    current = np.searchsorted(catalogue.card_of, np.arange(cards), side="right") - 1
    shown = np.where(shown == NO_VERSION, current, shown)
    scored = grid.cells.take((grid.cells.version == shown[grid.cells.card]) & (grid.cells.runs > 0))
    means = np.array([one.mean if one.rank else np.nan for one in ranking.standings], float)
    others = is_ranking.sum() - 1
    elsewhere = np.full(len(scored.mean), np.nan)
    if others > 0:
        own_part = (scored.mean - means[scored.model]) * is_ranking[scored.card] / others
        elsewhere = means[scored.model] - own_part
    health = card_health(scored, elsewhere, cards)
    models, runs, mean, discrimination, flakiness = (np.asarray(of).tolist() for of in health[:-1])
    # One model's runs stand alone; of several, each counts once.
    trials = np.where(
        health.models > 1, health.models, np.bincount(scored.card, scored.trials, cards)
    )
    standing = np.select(
        [~is_ranking, shown == current], [WAITING, "ranked"], "needs rerun"
    ).tolist()
    rows = []
    for card in listed:
        version = catalogue.versions[shown[card]]
        interval = card_interval(mean[card], float(trials[card])) if models[card] else None
        rows.append(
            {
                "suite": scope.suite,
                "variant": scope.variant,
                "card": version.card,
                "health": health.health[card],
                **figures(mean[card], interval),
                "models": models[card],
                "runs": runs[card],
                "discrimination": rounded(discrimination[card]),
                "flakiness": rounded(flakiness[card]),
                "standing": standing[card],
                "card_version": version.card_version,
                "card_hash": version.card_hash,
                "oracle": version.oracle,
                "card_version_id": version.card_version_id,
            }
        )
    return rows

"""The rows of `card_health`."""

from dataclasses import replace

import numpy as np

from benchdb._analysis.standings.columns import Columns
from benchdb._analysis.standings.grid import Grid
from benchdb._stats.cells import NO_VERSION, Indexes, Mask, newest_versions, ratio, rounded, sums
from benchdb._stats.health import card_health
from benchdb._stats.intervals import card_intervals


def listed_cards(grid: Grid, *, with_unrun: bool = True) -> Mask:
    """Those that were run in the variant. One that nobody has run waits in every variant."""
    runs = grid.measure.runs
    is_listed = ~grid.measure.has_been_run & with_unrun
    is_listed[runs.catalogue.card_of[runs.version[grid.positions]]] = True
    return is_listed


def card_columns(grid: Grid, *, with_unrun: bool = True) -> Columns:
    measure, ranking, catalogue = grid.measure, grid.ranking, grid.measure.runs.catalogue
    listed = np.flatnonzero(listed_cards(grid, with_unrun=with_unrun))
    cells, cards = replace(grid.cells, card=listed.searchsorted(grid.cells.card)), len(listed)
    versions, current = ranking.versions[listed], catalogue.current[listed]
    is_ranking = versions != NO_VERSION
    shown: Indexes = np.where(is_ranking, versions, newest_versions(cells, cards, 1))
    shown = np.where(shown == NO_VERSION, current, shown)
    scored = cells.take((cells.version == shown[cells.card]) & (cells.runs > 0))

    systems = np.bincount(scored.card, minlength=cards)
    runs, trials, within, total = (
        sums(scored.card, values, cards)
        for values in (scored.runs, scored.trials, scored.variance, scored.mean)
    )
    mean = ratio(total, systems)
    between = ratio(
        np.bincount(scored.card, (scored.mean - mean[scored.card]) ** 2, cards), systems - 1
    )
    # One system's runs stand alone; of several, each counts once.
    is_shared = systems > 1
    count = np.where(is_shared, systems, runs).astype(np.int64)
    variance, trials = np.where(is_shared, between, within), np.where(is_shared, systems, trials)
    low, high = card_intervals(mean, count, variance, trials, measure.scale.bounds)

    points = measure.scale.points_for(scored)
    means = (np.where(ranking.rank > 0, ranking.mean, np.nan) - points.worst)[scored.system]
    scored, means = points.of(scored), means / points.step
    own_part = ratio((scored.mean - means) * is_ranking[scored.card], is_ranking.sum() - 1)
    has_scale = measure.scale.is_known and not measure.withheld
    health = card_health(scored, means - own_part, cards, has_scale=has_scale)
    return {
        "suite": measure.runs.suite,
        "variant": grid.variant,
        "card": [catalogue.cards[card] for card in listed.tolist()],
        "health": health.health,
        **measure.shown(mean=mean, ci_low=low, ci_high=high),
        "models": systems,
        "runs": runs.astype(np.int64),
        "discrimination": rounded(health.discrimination, 9),
        "flakiness": rounded(health.flakiness, 9),
        "standing": np.select(
            [~is_ranking, catalogue.is_current[shown]], ["waiting", "ranked"], "needs rerun"
        ),
        "card_version_id": catalogue.ids[shown],
    }

"""Ranks systems that did not all run the same cards, on a metric with or without a scale.

Every ranked system's mean covers the same cards. A value that was seen stays as it is and only gaps
are estimated, so no system's gaps can reorder two systems that have none.
"""

from dataclasses import dataclass, replace

import numpy as np

from benchdb._stats.cells import (
    NO_VERSION,
    Cells,
    Indexes,
    Mask,
    Numbers,
    one_run_each,
    own_newest,
    places,
    ratio,
    renumbered,
    sums,
)
from benchdb._stats.contests import Contests
from benchdb._stats.eligibility import ALONE, NO_SCORES, RETIRED, eligible
from benchdb._stats.estimates import Estimates, fill_gaps
from benchdb._stats.intervals import group_weights, means_over_cards
from benchdb._stats.leads import Lead, Unscored, judge_lead
from benchdb._stats.scale import SCORE, Scale


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranking:
    """The columns of `overall`, with an entry for each system. Unknown is NaN or None."""

    # For each card, the version at which it ranks; NO_VERSION while it waits.
    versions: Indexes
    # Which cells stand behind the figures.
    is_counted: Mask
    # 0 for none. An unranked system's mean is its own, over the cards that it ran.
    rank: Indexes
    unranked: list[str | None]
    mean: Numbers
    ci_low: Numbers
    ci_high: Numbers
    own_mean: Numbers
    # Errors count as the worst value, so this needs a scale.
    mean_with_errors: Numbers
    cards: Indexes
    cards_estimated: Indexes
    # Its entries are those of the ranked systems only.
    lead: Lead | None = None


def rank(
    cells: Cells,
    systems: int,
    cards: int,
    scale: Scale = SCORE,
    withheld: str | None = None,
    is_retired: Mask | None = None,
) -> Ranking:
    """`withheld` is a reason to rank nobody. The means still cover the same cards.

    A retired system keeps its own mean, and has no part in the others' ranks.
    """
    is_retired = np.zeros(systems, bool) if is_retired is None else is_retired
    is_running = ~is_retired[cells.system]
    versions, reasons = eligible(cells.take(is_running & (cells.runs > 0)), systems, cards)
    reasons = [RETIRED if is_out else one for is_out, one in zip(is_retired, reasons, strict=True)]
    is_ranked = np.array([reason is None for reason in reasons], bool)
    is_counted = counted_cells(cells, versions, is_ranked)
    counted = cells.take(is_counted)
    own = _own_figures(counted, systems, scale)
    found = Ranking(
        versions=versions,
        is_counted=is_counted,
        rank=np.zeros(systems, np.int64),
        unranked=[
            one if one in (ALONE, NO_SCORES, RETIRED) else withheld or one for one in reasons
        ],
        mean=own[0].copy(),
        ci_low=own[1],
        ci_high=own[2],
        own_mean=own[0],
        mean_with_errors=own[3],
        cards=np.bincount(counted.system[counted.runs > 0], minlength=systems),
        cards_estimated=np.zeros(systems, np.int64),
    )
    if not is_ranked.any():
        return found

    points, row_of = scale.points_for(cells), np.cumsum(is_ranked) - 1
    is_ranking = versions != NO_VERSION
    column_of = np.where(is_ranking, np.cumsum(is_ranking) - 1, -1)
    ranked = counted.take(is_ranked[counted.system])
    ranked = replace(ranked, system=row_of[ranked.system], card=column_of[ranked.card])
    seen = ranked.take(ranked.runs > 0)
    cluster, group = np.zeros((2, is_ranking.sum()), np.int64)
    cluster[seen.card], group[seen.card] = renumbered(seen.cluster), renumbered(seen.group)
    weights = group_weights(group)
    evidence = points.of(cells.take(is_ranked[cells.system] & (cells.runs > 0)))
    estimates = _filled_grid(evidence, row_of, versions[is_ranking], weights)
    if (gaps := len(weights) - found.cards[is_ranked]).any():
        whole = _with_estimates(seen, points.values(estimates.scores), cluster, group)
        variance = estimates.variance() * points.step**2
        filled = means_over_cards(whole, len(gaps), scale.bounds, variance)
        found.mean[is_ranked], found.ci_low[is_ranked], found.ci_high[is_ranked] = filled
        found.cards_estimated[is_ranked] = gaps
    unscored = Unscored(points.of(ranked), estimates.scores, weights)
    if scale.is_known:
        found.mean_with_errors[is_ranked] = points.values(unscored.means(ranked.errors, 0))
    if withheld:
        return found

    means = found.mean[is_ranked]
    found.rank[is_ranked] = ranks = places(scale.sign * means, np.zeros(len(means), np.int64))
    close = scale.tolerance or scale.tolerance_share * abs(means[ranks.argmin()])
    is_other = (~is_ranked & ~is_retired)[counted.system]
    others = counted.take(is_other & (counted.version == versions[counted.card]))
    others = replace(points.of(others), card=column_of[others.card])
    contests = Contests(
        points.of(seen),
        estimates,
        cluster,
        weights,
        close / abs(points.step),
        has_scale=scale.is_known,
    )
    lead = judge_lead(contests, unscored, others, ranks == 1, is_ranked)
    gap = means - means[lead.leader]
    return replace(found, lead=replace(lead, gap=gap, reach=lead.reach * abs(points.step)))


def counted_cells(cells: Cells, versions: Indexes, is_ranked: Mask) -> Mask:
    """A ranked system's cells on the ranking versions, and any other's newest on each card.

    Runs without a value that keep a card waiting must not vanish with it, so those count too.
    """
    is_own = own_newest(cells)
    ranking = versions[cells.card]
    is_unscored = is_own & (cells.runs == 0) & (ranking == NO_VERSION)
    return np.where(is_ranked[cells.system], (cells.version == ranking) | is_unscored, is_own)


def _own_figures(cells: Cells, systems: int, scale: Scale) -> tuple[Numbers, ...]:
    mean, low, high = means_over_cards(cells.take(cells.runs > 0), systems, scale.bounds)
    with_errors = np.full(systems, np.nan)
    if scale.is_known:
        tried = cells.take(cells.runs + cells.errors > 0)
        points = scale.points_for(tried)
        zeroed = np.nan_to_num(points.of(tried).mean) * ratio(tried.runs, tried.runs + tried.errors)
        totals = points.values(sums(tried.system, zeroed * tried.weights(systems), systems))
        with_errors[tried.system] = totals[tried.system]
    return mean, low, high, with_errors


def _filled_grid(
    evidence: Cells, row_of: Indexes, ranking_versions: Indexes, weights: Numbers
) -> Estimates:
    """Other versions that two ranked systems scored link them, and enter no mean."""
    is_link = np.bincount(evidence.version) > 1
    is_link[ranking_versions] = False
    in_order = np.concatenate([ranking_versions, np.flatnonzero(is_link)])
    column_of = np.full(len(is_link), -1)
    column_of[in_order] = np.arange(len(in_order))
    used = evidence.take(column_of[evidence.version] >= 0)
    scores = np.full((row_of[-1] + 1, len(in_order)), np.nan)
    scores[row_of[used.system], column_of[used.version]] = used.mean
    return fill_gaps(scores, weights)


def _with_estimates(seen: Cells, values: Numbers, cluster: Indexes, group: Indexes) -> Cells:
    """A cell for each system on each card. An estimated one has no runs."""
    whole = one_run_each(values)
    for name in ("runs", "trials"):
        getattr(whole, name)[:] = 0
    for name in ("mean", "runs", "variance", "trials"):
        getattr(whole, name)[seen.system * len(group) + seen.card] = getattr(seen, name)
    return replace(whole, cluster=cluster[whole.card], group=group[whole.card])

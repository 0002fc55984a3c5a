"""Ranks models that did not all run the same cards.

Every ranked model's mean covers the same cards. A score that was seen stays as it is and only gaps
are estimated, so no model's gaps can reorder two models that have none.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from benchdb._stats.cells import (
    NO_VERSION,
    Cells,
    Indexes,
    Mask,
    Numbers,
    by_group,
    newest_versions,
    own_newest,
    renumbered,
)
from benchdb._stats.contests import Contests
from benchdb._stats.eligibility import reasons_not_to_rank
from benchdb._stats.estimates import Estimates, fill_gaps
from benchdb._stats.intervals import Interval, mean_interval
from benchdb._stats.leads import LeadVerdict, verdicts

# Means that agree to this many decimals differ by rounding, and tie.
RANK_DECIMALS = 6


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """One model's place. Unranked, its `mean` is its own, over the cards that it ran."""

    rank: int | None = None
    unranked: str | None = None
    mean: float | None = None
    interval: Interval | None = None
    own_mean: float | None = None
    mean_with_errors: float | None = None
    cards: int = 0
    cards_estimated: int = 0
    verdict: LeadVerdict = field(default_factory=LeadVerdict)


@dataclass(frozen=True, slots=True)
class Ranking:
    # One for each model.
    standings: list[Standing]
    # For each card, the version at which it ranks; NO_VERSION while it waits.
    versions: Indexes
    # Which cells stand behind the standings.
    is_counted: Mask
    # A row for each ranked model and a column for each ranking card, estimates included.
    scores: Numbers


def rank(cells: Cells, models: int, cards: int) -> Ranking:
    """Each card counts at its newest version that two models have scored."""
    versions = newest_versions(cells, cards, models_needed=2)
    reasons = reasons_not_to_rank(cells.take(cells.runs > 0), versions, models)
    is_ranked = np.array([reason is None for reason in reasons], bool)
    is_evidence = is_ranked[cells.model] & (cells.runs > 0)
    versions[~np.isin(versions, cells.version[is_evidence])] = NO_VERSION
    is_counted = counted_cells(cells, versions, is_ranked)
    counted = cells.take(is_counted)
    standings = [
        _own_standing(counted.take(own), reason)
        for own, reason in zip(by_group(counted.model, models), reasons, strict=True)
    ]
    if not is_ranked.any():
        return Ranking(standings, versions, is_counted, np.zeros((0, 0)))

    row_of = np.cumsum(is_ranked) - 1
    estimates = _filled_grid(cells.take(is_evidence), row_of, versions[versions != NO_VERSION])
    seen = cells.take(is_counted & is_evidence)
    seen = replace(seen, model=row_of[seen.model], card=renumbered(seen.card))
    contests = Contests(seen, estimates)
    with_errors = _with_errors(counted.take(is_ranked[counted.model]), row_of, versions, estimates)
    errors, runs = (np.bincount(counted.model, of, models) for of in (counted.errors, counted.runs))
    error_share = (errors / np.maximum(errors + runs, 1))[is_ranked]
    unranked = _on_ranking_cards(counted.take(~is_ranked[counted.model]), versions)
    judged = verdicts(contests, estimates, seen, with_errors, error_share, unranked)
    rounded = contests.means.round(RANK_DECIMALS)
    places = 1 + np.searchsorted(np.sort(-rounded), -rounded)
    intervals = _intervals(seen, estimates, contests.unit_of_card)
    for row, model in enumerate(np.flatnonzero(is_ranked)):
        standings[model] = replace(
            standings[model],
            rank=int(places[row]),
            mean=float(contests.means[row]),
            interval=intervals[row],
            mean_with_errors=float(with_errors[row]),
            cards_estimated=estimates.scores.shape[1] - standings[model].cards,
            verdict=judged[row],
        )
    return Ranking(standings, versions, is_counted, estimates.scores)


def counted_cells(cells: Cells, versions: Indexes, is_ranked: Mask) -> Mask:
    """A ranked model's cells on the ranking versions, and any other's newest on each card.

    Errors that keep a card waiting must not vanish with that card, so those count too.
    """
    is_own = own_newest(cells)
    ranking = versions[cells.card]
    only_erred = is_own & (cells.runs == 0) & (ranking == NO_VERSION)
    return np.where(is_ranked[cells.model], (cells.version == ranking) | only_erred, is_own)


def interval_of(scored: Cells) -> Interval:
    """For the plain mean of one model's cells, one a card."""
    means, units = scored.mean.tolist(), scored.cluster.tolist()
    return mean_interval(means, units, scored.runs.tolist(), scored.trials.tolist())


def _own_standing(cells: Cells, unranked: str | None) -> Standing:
    scored = cells.take(cells.runs > 0)
    mean = float(scored.mean.mean()) if len(scored.mean) else None
    interval = None
    if unranked and mean is not None:
        interval = interval_of(scored)
    return Standing(
        unranked=unranked,
        mean=mean,
        interval=interval,
        own_mean=mean,
        mean_with_errors=float(_zeroed(cells).mean()) if len(cells.mean) else None,
        cards=len(scored.mean),
    )


def _zeroed(cells: Cells) -> Numbers:
    """Each cell's mean with its errors as 0."""
    return np.asarray(np.nan_to_num(cells.mean) * cells.runs / (cells.runs + cells.errors))


def _filled_grid(evidence: Cells, row_of: Indexes, ranking_versions: Indexes) -> Estimates:
    """Other versions that two ranked models scored link them, and enter no mean."""
    is_link = np.bincount(evidence.version) > 1
    is_link[ranking_versions] = False
    in_order = np.concatenate([ranking_versions, np.flatnonzero(is_link)])
    column_of = np.full(len(is_link), -1)
    column_of[in_order] = np.arange(len(in_order))
    used = evidence.take(column_of[evidence.version] >= 0)
    scores = np.full((row_of[-1] + 1, len(in_order)), np.nan)
    scores[row_of[used.model], column_of[used.version]] = used.mean
    return fill_gaps(scores, len(ranking_versions))


def _on_ranking_cards(cells: Cells, versions: Indexes) -> Numbers:
    """A row for each model that ran any of them, with NaN for its gaps."""
    is_ranking = versions != NO_VERSION
    own = cells.take(cells.version == versions[cells.card])
    models, row = np.unique(own.model, return_inverse=True)
    scores = np.full((len(models), is_ranking.sum()), np.nan)
    scores[row, (np.cumsum(is_ranking) - 1)[own.card]] = own.mean
    return scores


def _with_errors(counted: Cells, row_of: Indexes, versions: Indexes, filled: Estimates) -> Numbers:
    is_ranking = versions != NO_VERSION
    on_grid = counted.take(is_ranking[counted.card])
    scores = filled.scores.copy()
    scores[row_of[on_grid.model], (np.cumsum(is_ranking) - 1)[on_grid.card]] = _zeroed(on_grid)
    lost = np.bincount(row_of[counted.model[~is_ranking[counted.card]]], minlength=len(scores))
    return np.asarray(scores.sum(axis=1) / (scores.shape[1] + lost))


def _intervals(seen: Cells, estimates: Estimates, unit_of_card: Indexes) -> list[Interval]:
    runs, trials = np.zeros(estimates.scores.shape, np.int64), np.zeros(estimates.scores.shape)
    runs[seen.model, seen.card], trials[seen.model, seen.card] = seen.runs, seen.trials
    units = unit_of_card.tolist()
    return [
        mean_interval(scores.tolist(), units, runs[row].tolist(), trials[row].tolist(), variance)
        for row, (scores, variance) in enumerate(
            zip(estimates.scores, estimates.variance().tolist(), strict=True)
        )
    ]

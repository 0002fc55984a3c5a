"""The rows of `overall` and `tag_scores`."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from benchdb._analysis.counting import DURING_AN_INCIDENT
from benchdb._analysis.functions import DECIMALS
from benchdb._analysis.standings.grid import Contender, Grid, Reader, Row, Sums
from benchdb._core.wording import some
from benchdb._stats.cells import by_group
from benchdb._stats.eligibility import NO_SCORES
from benchdb._stats.intervals import Interval
from benchdb._stats.leads import LeadVerdict
from benchdb._stats.ranking import Ranking, rank

_COST_DECIMALS = 12


def rank_grid(grid: Grid) -> Ranking:
    return rank(grid.cells, len(grid.contenders), len(grid.catalogue.cards))


def overall_rows(grid: Grid, ranking: Ranking) -> list[Row]:
    """In the order of the view."""
    rows = []
    counted = grid.by_contender(ranking.is_counted)
    for (contender, own), standing in zip(counted, ranking.standings, strict=True):
        verdict, scored = standing.verdict, own[grid.cells.runs[own] > 0]
        unranked = standing.unranked
        rows.append(
            grid.heading(contender, own)
            | {
                "rank": standing.rank,
                **figures(standing.mean, standing.interval),
                "vs_leader": verdict.vs_leader,
                "rank_best": verdict.rank_best,
                "rank_worst": verdict.rank_worst,
                "unranked": _why_none(grid.reader, contender)
                if unranked == NO_SCORES
                else unranked,
                "cards_estimated": standing.cards_estimated,
                "errors": int(grid.cells.errors[own].sum()),
                "own_mean": rounded(standing.own_mean),
                "mean_with_errors": rounded(standing.mean_with_errors),
                "vs_leader_in_general": verdict.vs_leader_in_general,
                **figures(verdict.gap, verdict.gap_interval, ("gap", "gap_low", "gap_high")),
                **_lead(grid.reader, contender, verdict),
                **_costs(grid.sums[own]),
                "broken_cards": int(grid.catalogue.is_broken[grid.cells.version[scored]].sum()),
            }
        )
    return sorted(rows, key=lambda r: (r["rank"] is None, r["rank"], r["model"], r["harness"]))


def tag_rows(grid: Grid) -> Iterator[Row]:
    """Each tag's cards are ranked as a suite of their own, by the models with runs that count."""
    if not grid.catalogue.tags:
        return
    names, reader = grid.catalogue.cards, grid.reader
    of_card = by_group(grid.cells.card, len(names))
    for tag, cards in grid.catalogue.tags.items():
        positions = np.sort(np.concatenate([of_card[card] for card in cards]))
        if len(positions):
            narrowed = dataclasses.replace(reader, cards=[names[card] for card in cards])
            part = grid.part(positions, narrowed)
            yield from (row | {"tag": tag} for row in overall_rows(part, rank_grid(part)))


def figures(
    mean: float | None,
    interval: Interval | None,
    names: tuple[str, str, str] = ("mean", "ci_low", "ci_high"),
) -> Row:
    return dict(zip(names, map(rounded, (mean, *(interval or (None, None)))), strict=True))


def rounded(value: float | None) -> float | None:
    """Unknown, as None or NaN, is None."""
    return None if value is None or value != value else round(float(value), DECIMALS) + 0.0


def _lead(reader: Reader, contender: Contender, verdict: LeadVerdict) -> Row:
    if verdict.lead == "clear" and (doubt := _doubt(reader, contender)):
        return {"lead": "qualified", "lead_reason": doubt}
    return {"lead": verdict.lead, "lead_reason": verdict.lead_reason}


def _doubt(reader: Reader, leader: Contender) -> str | None:
    """What the sums of the scores do not show."""
    windows, variant = reader.windows, reader.scope.variant
    # Recent errors can be few among a long history's runs, and still be all that it now gives.
    if since := windows.erring_since(variant, *leader):
        return f"the leader's errors rose on {since}"
    down = sorted(model for own, model in windows.in_outages if own == variant)
    if rivals := [model for model in down if model != leader.model]:
        return f"scores of {some(rivals)} look like an outage"
    return None


def _costs(sums: Sums) -> Row:
    with_cost = int(sums["runs_with_cost"].sum())
    # Errors often cost nothing, and would make a model look cheap.
    costs, runs = (
        sums[of][sums["runs"] > 0] for of in ("scored_cost_usd", "scored_runs_with_cost")
    )
    # Unknown unless every card has a cost: leaving dear cards out would flatter the model.
    is_known = len(runs) > 0 and runs.all()
    return {
        "cost_usd": round(float(sums["cost_usd"].sum()), _COST_DECIMALS) if with_cost else None,
        "runs_with_cost": with_cost,
        "cost_per_run_usd": round(float((costs / runs).mean()), _COST_DECIMALS)
        if is_known
        else None,
        "is_cost_estimated": int(sums["estimated_costs"].any()),
    }


def _why_none(reader: Reader, contender: Contender) -> str:
    """Why none of a model's scores counts, going by the last that it has."""
    runs = reader.runs(contender) if reader.windows.changes else []
    scored = [run for run in runs if run.status == "scored"]
    if not scored:
        return NO_SCORES
    last = scored[-1]
    window = reader.window(contender, last.card_version_id)
    if window.why_left_out(last.moment) == DURING_AN_INCIDENT:
        start = max(start for start, _ in window.incidents if start <= (last.moment or ""))
        return f"ran only during the incident of {start[:10]}"
    suite_change = reader.windows.last_suite_change(reader.scope.variant)
    if suite_change and (runs[-1].moment or "") < suite_change:
        return f"not run since the suite-wide change of {suite_change[:10]}"
    since = max(window.since or "", reader.window(contender, None).since or "")
    return f"{NO_SCORES} since the change of {since[:10]}"

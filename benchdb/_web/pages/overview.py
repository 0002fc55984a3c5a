"""Who leads, how sure that is, what changed, and what to run next. For one app: what moved."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from benchdb._analysis.plans.stored import stored_plan
from benchdb._output.standings import long_ago
from benchdb._web.components import standings
from benchdb._web.components.changes import changes
from benchdb._web.components.charts import cost_chart
from benchdb._web.components.filters import Filters, read_filters
from benchdb._web.components.measures import Measure
from benchdb._web.components.paging import page_of
from benchdb._web.components.series import series
from benchdb._web.components.verdicts import headline
from benchdb._web.pages.empty import empty
from benchdb._web.pages.one_app import one_app
from benchdb._web.visit import Row, Visit

_SYSTEMS_ON_A_PAGE = 50
_MOST_METRICS = 8
_MOST_CELLS = 500
_CARDS_IN_HEAT_MAP = (10, 25)


def build(visit: Visit) -> Row:
    filters = read_filters(visit)
    if filters is None or not visit.row("overview.any_run", filters.parameters):
        return empty(visit, filters)
    found = visit.if_allowed(changes, visit, filters)
    page = one_app if len(filters.systems) == 1 else _several_systems
    return page(visit, filters, found) | {
        "filters": filters,
        "changes": found,
        "unscored": visit.if_allowed(visit.rows, "overview.unscored", filters.parameters),
        "problems": visit.if_allowed(visit.rows, "overview.problems"),
    }


def in_place_of_system(visit: Visit) -> Row:
    """One app that names no model has no page of its own: the overview is that."""
    visit.page = "overview"
    return {"page": "overview", "template": "overview"} | build(visit)


def _several_systems(visit: Visit, filters: Filters, found: Row | None) -> Row:
    scope = standings.scope_of(filters)
    everyone = standings.ranking(visit, scope)
    if not filters.measure.sign:
        everyone = sorted(everyone, key=lambda row: (row["mean"] is None, -(row["mean"] or 0)))
    shown = page_of(visit, standings.in_harness(everyone, filters), _SYSTEMS_ON_A_PAGE, "rows")
    running_first = sorted(shown.items, key=lambda row: bool(long_ago(row, everyone)))
    visit.styles.tell_apart([row["system"] for row in running_first])
    cards = visit.if_allowed(standings.cards, visit, scope)
    has_costs = filters.measure.is_main and any(one.name == "cost_usd" for one in filters.metrics)
    return {
        "everyone": everyone,
        "card_changes": _card_changes(filters, found),
        "standings": shown,
        "headline": headline(visit, scope, filters.metric),
        "scorecard": visit.if_allowed(_scorecard, visit, filters),
        "depends_on_judge": visit.if_allowed(
            visit.row, "overview.other_leader", filters.parameters
        ),
        "card_standings": Counter(card["standing"] for card in cards or ()),
        "plan": visit.if_allowed(_plan, visit, scope.suite, scope.variant),
        "series": visit.if_allowed(series, visit, filters, found),
        "heat_map": cards and visit.if_allowed(_heat_map, visit, filters, cards, shown.items),
        "costs": has_costs and visit.if_allowed(cost_chart, visit, filters),
    }


def _card_changes(filters: Filters, found: Row | None) -> list[Row]:
    """The last lasting change of one system on one card, from which alone its runs there count."""
    latest = {
        (row["system"], row["card"]): dict(row)
        for event in (found["each"][::-1] if found else ())
        for row in event.rows
        if row["card"] and row["system"] and not row["recovered"] and row["review"] != "dismissed"
        if row["measure"] == "score" or (row["metric"] and row["metric"] == filters.measure.name)
    }
    return list(latest.values())


def _scorecard(visit: Visit, filters: Filters) -> list[tuple[Measure, dict[str, Row]]]:
    """A column for each metric, with its rows by system. One metric needs only a ranking."""
    if sum(bool(one.metric and one.metric.is_quality) for one in filters.metrics) < 2:
        return []
    scope = standings.scope_of(filters)
    columns = (
        (one, {r["system"]: r for r in standings.ranking(visit, replace(scope, metric=one.name))})
        for one in filters.metrics
        if one.is_prominent
    )
    filled = (own for own in columns if any(row["mean"] is not None for row in own[1].values()))
    return list(islice(filled, _MOST_METRICS))


def _plan(visit: Visit, suite: str, variant: str) -> Row:
    plan = visit.call(stored_plan, suite, variant)
    return {"runs": Counter(plan.runs), "reason": plan.outlook}


def _heat_map(visit: Visit, filters: Filters, cards: list[Row], ranking: Sequence[Row]) -> Row:
    """Systems in the order of the ranking, and the hardest cards first."""
    fewest, most = _CARDS_IN_HEAT_MAP
    # With few systems the map is narrow, and runs on in blocks that stand side by side.
    blocks = 2 if len(ranking) <= 3 else 1
    size = blocks * min(most, max(fewest, _MOST_CELLS // max(1, len(ranking))))
    sign = filters.measure.sign or 1
    scored = [card for card in cards if card["mean"] is not None]
    page = page_of(
        visit, sorted(scored, key=lambda card: (sign * card["mean"], card["card"])), size
    )
    names = tuple(card["card"] for card in page.items)
    cells: dict[str, dict[str, Row]] = defaultdict(dict)
    for cell in standings.cells(visit, standings.scope_of(filters), names=names):
        cells[cell["card"]][cell["system"]] = cell
    present = {entry for row in cells.values() for entry in row}
    columns = [row for row in ranking if row["rank"] or row["system"] in present]
    return {
        "columns": columns,
        "measure": filters.measure.fitted(cell for row in cells.values() for cell in row.values()),
        "absent": len(ranking) - len(columns),
        "page": page,
        "cells": cells,
        "block_size": max(8, -(-len(names) // blocks)),
    }

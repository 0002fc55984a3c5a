"""Who leads, how sure that is, what changed, and what to run next."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from benchdb._analysis.plans.stored import stored_plan
from benchdb._analysis.standings.scopes import cheapest_close
from benchdb._web.components import standings
from benchdb._web.components.changes import changes
from benchdb._web.components.charts import cost_chart
from benchdb._web.components.filters import Filters, read_filters
from benchdb._web.components.paging import page_of
from benchdb._web.components.series import series
from benchdb._web.pages.empty import empty
from benchdb._web.visit import Row, Visit

_MODELS_ON_A_PAGE = 50
_MOST_CELLS = 500
_CARDS_IN_HEAT_MAP = (10, 25)


def build(visit: Visit) -> Row:
    filters = read_filters(visit)
    if filters is None or not visit.row("overview.any_run", filters.parameters):
        return empty(visit, filters)
    scope = standings.scope_of(filters)
    everyone = standings.ranking(visit, scope)
    shown = page_of(visit, standings.in_harness(everyone, filters), _MODELS_ON_A_PAGE, "rows")
    found = visit.if_allowed(changes, visit, filters)
    cards = visit.if_allowed(standings.cards, visit, scope)
    return {
        "filters": filters,
        "everyone": everyone,
        "standings": shown,
        "leaders": [row for row in everyone if row["rank"] == 1],
        "depends_on_judge": visit.if_allowed(
            visit.row, "overview.other_leader", filters.parameters
        ),
        "cheapest": cheapest_close(everyone),
        "card_standings": Counter(card["standing"] for card in cards or ()),
        "changes": found,
        "plan": visit.if_allowed(_plan, visit, scope.suite, scope.variant),
        "series": visit.if_allowed(series, visit, filters, found, shown),
        "heat_map": None
        if cards is None
        else visit.if_allowed(_heat_map, visit, filters, cards, shown.items),
        "costs": visit.if_allowed(cost_chart, visit, filters),
        "unscored": visit.if_allowed(visit.rows, "overview.unscored", filters.parameters),
        "problems": visit.if_allowed(visit.rows, "overview.problems"),
    }


def _plan(visit: Visit, suite: str, variant: str) -> Row:
    plan = visit.call(stored_plan, suite, variant)
    return {"runs": Counter(plan.runs), "reason": plan.outlook}


def _heat_map(visit: Visit, filters: Filters, cards: list[Row], ranking: Sequence[Row]) -> Row:
    """Models in the order of the ranking, and the hardest cards first."""
    fewest, most = _CARDS_IN_HEAT_MAP
    # With few models the map is narrow, and runs on in blocks that stand side by side.
    blocks = 3 if len(ranking) == 1 else 2 if len(ranking) <= 3 else 1
    size = blocks * min(most, max(fewest, _MOST_CELLS // max(1, len(ranking))))
    scored = [card for card in cards if card["mean"] is not None]
    page = page_of(visit, sorted(scored, key=lambda card: (card["mean"], card["card"])), size)
    names = tuple(card["card"] for card in page.items)
    cells: dict[str, dict[tuple[str, str], Row]] = defaultdict(dict)
    for cell in standings.cells(visit, standings.scope_of(filters), names=names):
        cells[cell["card"]][cell["model"], cell["harness"]] = cell
    present = {entry for row in cells.values() for entry in row}
    columns = [row for row in ranking if row["rank"] or (row["model"], row["harness"]) in present]
    return {
        "columns": columns,
        "absent": len(ranking) - len(columns),
        "page": page,
        "cells": cells,
        "block_size": max(8, -(-len(names) // blocks)),
    }

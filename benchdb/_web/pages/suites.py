"""Every suite, with its verdict, its last run and what got worse."""

from benchdb._analysis.changes.coverage import lacking
from benchdb._analysis.counting import RankScope
from benchdb._web.components.changes import standing_drops
from benchdb._web.components.filters import usual_variant
from benchdb._web.components.paging import page_of
from benchdb._web.components.verdicts import headline
from benchdb._web.pages.empty import empty
from benchdb._web.pages.one_app import latest_moves
from benchdb._web.visit import Row, Visit


def build(visit: Visit) -> Row:
    suites = visit.rows("filters.suites", card=None, model=None, system=None)
    if not suites:
        return empty(visit, None)
    for row in suites:
        row["drops"] = visit.if_allowed(standing_drops, visit, row["suite"])
    suites.sort(key=lambda row: not row["drops"])
    page = page_of(visit, suites, 50)
    for row in page.items:
        scope = RankScope(row["suite"], usual_variant(visit, row["suite"]))
        row["variant"] = scope.variant
        row["headline"] = headline(visit, scope) | visit.remembered(latest_moves, scope)
        row["lacking"] = visit.if_allowed(visit.call, lacking, row["suite"])
    return {"suites": page}

"""Every suite, with its leaders, its last run and the drops that still stand."""

from collections import defaultdict

from benchdb._analysis.changes.coverage import lacking
from benchdb._web.components.changes import standing_drops
from benchdb._web.components.paging import page_of
from benchdb._web.pages.empty import empty
from benchdb._web.visit import Row, Visit


def build(visit: Visit) -> Row:
    suites = visit.rows("filters.suites", card=None, model=None)
    if not suites:
        return empty(visit, None)
    last_days = visit.remembered(_last_days)
    leaders: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in visit.rows("overview.leaders"):
        leaders[row["suite"]][row["variant"]].append(row)
    for row in suites:
        row["last_day"] = last_days.get(row["suite"])
        row["leaders"] = leaders[row["suite"]]
        row["drops"] = visit.if_allowed(standing_drops, visit, row["suite"])
        row["lacking"] = visit.if_allowed(visit.call, lacking, row["suite"])
    suites.sort(key=lambda row: not row["drops"])
    return {"suites": page_of(visit, suites, 100)}


def _last_days(visit: Visit) -> dict[str, str | None]:
    return {row["suite"]: row["date"] for row in visit.rows("overview.last_days")}

"""Detected changes, folded into events, each with a link to the comparison behind it."""

from dataclasses import replace

from benchdb._results.changes.coverage import lacking
from benchdb._results.changes.events import Event, fold, most_pressing
from benchdb._web.filters import Filters
from benchdb._web.paging import page_of
from benchdb._web.series import scored_days
from benchdb._web.visit import Row, Visit

_SHOWN = 5
_DAYS_COMPARED = 5
_ANY_CARD = {"card": None, "card_version": None, "card_hash": None}


def changes(
    visit: Visit, filters: Filters, *, model: str | None = None, version: Row | None = None
) -> Row:
    """Drops that still stand come first. The list covers every variant, so that none hides one."""
    rows = visit.rows("changes.changes", filters.parameters, version or _ANY_CARD, model=model)
    own = most_pressing(fold([row for row in rows if row["variant"] == filters.variant]))
    others = most_pressing(fold([row for row in rows if row["variant"] != filters.variant]))
    page = page_of(visit, most_pressing([*own, *others]), _SHOWN, "changes")
    return {
        "own": own,
        "standing_elsewhere": sum(event.is_standing for event in others),
        "page": page,
        "comparisons": [visit.if_allowed(_comparison, visit, event) for event in page.items],
        "lacking": None if own or version else _lacking(visit, filters, model),
    }


def standing_drops(visit: Visit, suite: str) -> list[Event]:
    events = most_pressing(fold(visit.rows("changes.of_suite", suite=suite)))
    return [event for event in events if event.is_standing]


def _lacking(visit: Visit, filters: Filters, model: str | None) -> str | None:
    """Changes are sought in all of a suite's runs, which may say nothing of the ones shown."""
    if filters.has_dates or filters.tag:
        days = scored_days(visit, replace(filters, first=None), model)
        if not days or days[-1] < (filters.first or ""):
            return "No scored run with a date matches these filters."
        if len(days) == 1:
            return "These runs are all of one day, with none before it."
    return visit.call(lacking, filters.suite, filters.variant, model, filters.harness)


def _comparison(visit: Visit, event: Event) -> str | None:
    """A named batch against the one before it; otherwise the days on either side."""
    change = event.lead
    within = {name: change[name] for name in ("suite", "variant", "card", "model", "harness")}
    if change["batch"] != change["date"] and (before := visit.row("changes.batch_before", change)):
        sides = {"base": f"batch:{before['batch']}", "head": f"batch:{change['batch']}"}
        return visit.links.exactly("compare", within | sides)
    days = [row["date"] for row in visit.rows("changes.days", change)]
    start, end = change["date"] or "", change["recovered"] or "9"
    earlier = [day for day in days if day < start][-_DAYS_COMPARED:]
    later = [day for day in days if start <= day < end][:_DAYS_COMPARED]
    if not earlier or not later:
        return None
    sides = {"base": f"date:{earlier[0]}..{earlier[-1]}", "head": f"date:{later[0]}..{later[-1]}"}
    return visit.links.exactly("compare", within | sides)

"""Detected changes, folded into events, each with a link to the comparison behind it."""

from dataclasses import replace

from benchdb._analysis.changes.coverage import lacking
from benchdb._analysis.changes.events import Event, fold, most_pressing, with_companions
from benchdb._output.changes import searched
from benchdb._web.components.filters import Filters
from benchdb._web.components.paging import page_of
from benchdb._web.components.series import scored_days
from benchdb._web.visit import Row, Visit

_SHOWN = 5
_DAYS_COMPARED = 20
_ANY_CARD = {"card": None, "card_version": None, "card_hash": None}


def changes(
    visit: Visit,
    filters: Filters,
    *,
    model: str | None = None,
    system: str | None = None,
    version: Row | None = None,
) -> Row:
    """Drops that still stand come first. The list covers every variant, so that none hides one."""
    who = {"model": model, "system": system}
    each = fold(visit.rows("changes.changes", filters.parameters, version or _ANY_CARD, who))
    events = most_pressing(with_companions(each))
    own = [event for event in events if event.lead["variant"] == filters.variant]
    others = [event for event in events if event.lead["variant"] != filters.variant]
    page = page_of(visit, most_pressing([*own, *others]), _SHOWN, "changes")
    return {
        "own": own,
        # With an event for each metric that moved.
        "each": [event for event in each if event.lead["variant"] == filters.variant],
        "standing_elsewhere": sum(event.is_standing for event in others),
        "page": page,
        "comparisons": [visit.if_allowed(_comparison, visit, event) for event in page.items],
        "lacking": None if own or version else _lacking(visit, filters, who),
        "searched": visit.call(searched, filters.suite),
    }


def standing_drops(visit: Visit, suite: str) -> list[Event]:
    events = most_pressing(with_companions(fold(visit.rows("changes.of_suite", suite=suite))))
    return [event for event in events if event.is_standing]


def _lacking(visit: Visit, filters: Filters, who: Row) -> str | None:
    """Changes are sought in all of a suite's runs, which may say nothing of the ones shown."""
    if filters.has_dates or filters.tag:
        days = scored_days(visit, replace(filters, first=None), who)
        if not days or days[-1] < (filters.first or ""):
            return "No scored run with a date matches these filters."
        if len(days) == 1:
            return "These runs are all of one day, with none before it."
    return visit.call(lacking, filters.suite, filters.variant, harness=filters.harness, **who)


def _comparison(visit: Visit, event: Event) -> str | None:
    """The days on either side. Where those are one each, or one and the same, two batches."""
    change = event.lead
    within = {name: change[name] for name in ("suite", "variant", "card", "system", "tag")}
    within["metric"] = change["metric"] if change["measure"] == "metric" else None
    earlier, later = _days_around(visit, event)
    before = change["batch"] != change["date"] and visit.row("changes.batch_before", change)
    if before and (before["date"] == change["date"] or max(len(earlier), len(later)) < 2):
        sides = {"base": f"batch:{before['batch']}", "head": f"batch:{change['batch']}"}
    elif earlier and later:
        sides = {
            side: f"date:{days[0]}..{days[-1]}"
            for side, days in (("base", earlier), ("head", later))
        }
    else:
        return None
    return visit.links.exactly("compare", within | sides)


def _days_around(visit: Visit, event: Event) -> tuple[list[str], list[str]]:
    """Up to the neighbouring changes, whose runs would blur this one."""
    change = event.lead
    days = [row["date"] for row in visit.rows("changes.days", change)]
    turns = [row["day"] for row in visit.rows("changes.turning_days", change)]
    day = change["date"] or ""
    start = max((turn for turn in turns if turn < day), default="")
    end = min((turn for turn in (*turns, change["recovered"] or "9") if turn > day), default=day)
    earlier, later = [d for d in days if start <= d < day], [d for d in days if day <= d < end]
    return earlier[-_DAYS_COMPARED:], later[:_DAYS_COMPARED]

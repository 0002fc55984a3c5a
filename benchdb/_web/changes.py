"""Detected changes, each with a link to the comparison behind it."""

from benchdb._web.filters import Filters
from benchdb._web.paging import Page, page_of
from benchdb._web.visit import Row, Visit

_SHOWN = 5
_DAYS_COMPARED = 5


def changes(
    visit: Visit, filters: Filters, *, model: str | None = None, version: Row | None = None
) -> list[Row]:
    """Newest first, in every variant: a regression must not hide behind the variant switch."""
    card = version or {"card": None, "card_version": None, "card_hash": None}
    found = visit.rows("changes.changes", filters.parameters, card, model=model)
    # Models that moved with their whole suite are one event, unless the page is about one of them.
    wholes = {_event(row): row for row in found if row["model"] is None and model is None}
    events = []
    for row in found:
        row.setdefault("models", [])
        if row["model"] is not None and _event(row) in wholes:
            wholes[_event(row)].setdefault("models", []).append(row)
        else:
            events.append(row)
    return events


def _event(change: Row) -> tuple[object, ...]:
    return tuple(change[name] for name in ("variant", "card", "date", "batch", "is_drop"))


def in_variant(found: list[Row] | None, filters: Filters) -> list[Row]:
    return [change for change in found or () if change["variant"] == filters.variant]


def listed(visit: Visit, found: list[Row] | None) -> Page[Row] | None:
    if found is None:
        return None
    page = page_of(visit, found, _SHOWN, "changes")
    for change in page.items:
        change["comparison"] = visit.if_allowed(_comparison, visit, change)
    return page


def _comparison(visit: Visit, change: Row) -> str | None:
    """A named batch against the one before it; otherwise the days on either side."""
    within = {name: change[name] for name in ("suite", "variant", "card", "model", "harness")}
    if change["batch"] != change["date"] and (before := visit.row("changes.batch_before", change)):
        base, head = f"batch:{before['batch']}", f"batch:{change['batch']}"
        return visit.links.page("compare", within, base=base, head=head)
    days = [row["date"] for row in visit.rows("changes.days", change)]
    earlier = [day for day in days if day < (change["date"] or "")][-_DAYS_COMPARED:]
    later = [day for day in days if day >= (change["date"] or "")][:_DAYS_COMPARED]
    if not earlier or not later:
        return None
    base, head = f"date:{earlier[0]}..{earlier[-1]}", f"date:{later[0]}..{later[-1]}"
    return visit.links.page("compare", within, base=base, head=head)

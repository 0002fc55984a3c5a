"""Why runs failed: their causes, commonest first."""

from benchdb._web.components.answers import openings
from benchdb._web.components.causes import causes
from benchdb._web.components.filters import read_open_filters
from benchdb._web.components.paging import page_of
from benchdb._web.visit import Row, Visit

_PAGE_SIZE = 50
_MOST_BATCHES = 300


def build(visit: Visit) -> Row:
    filters = read_open_filters(visit)
    given = {name: visit.text(name) for name in ("system", "model", "card", "batch")}
    found = causes(visit, filters.parameters | given)
    page = page_of(visit, found["rows"], _PAGE_SIZE)
    batches = visit.if_allowed(
        visit.rows, "compare.batches", filters.parameters, limit=_MOST_BATCHES
    )
    return {
        "filters": filters,
        "given": given,
        "causes": found,
        "rows": page,
        "texts": visit.if_allowed(openings, visit, [row["example_run"] for row in page.items])
        or {},
        "batches": [row["batch"] for row in batches or ()],
    }

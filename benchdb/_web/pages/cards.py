"""The cards of a suite."""

from benchdb._web.filters import read_filters
from benchdb._web.paging import page_of
from benchdb._web.visit import Row, Visit


def build(visit: Visit) -> Row:
    filters = read_filters(visit)
    if filters is None:
        return {"template": "empty", "problems": None}
    return {
        "filters": filters,
        "cards": page_of(visit, visit.rows("card.all", filters.parameters), 200),
    }

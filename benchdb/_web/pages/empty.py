"""What stands in for a page while there is no run: the command that comes next."""

from benchdb._web.components.filters import Filters
from benchdb._web.visit import Row, Visit


def empty(visit: Visit, filters: Filters | None) -> Row:
    first = filters and visit.row("overview.first_card", filters.parameters)
    return {
        "template": "empty",
        "filters": filters,
        "card": first and first["card"],
        "problems": visit.if_allowed(visit.rows, "overview.problems"),
    }

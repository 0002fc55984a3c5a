"""The cards of a suite."""

from benchdb._web.filters import read_scope
from benchdb._web.paging import page_of
from benchdb._web.visit import Row, Visit


def build(visit: Visit) -> Row:
    scope = read_scope(visit)
    if scope is None:
        return {"template": "empty", "problems": None}
    return {"scope": scope, "cards": page_of(visit, visit.rows("card.all", scope.filters), 200)}

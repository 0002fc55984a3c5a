"""Causes of failure under a page's filters, each with the address of its runs."""

from benchdb._analysis.failures.causes import count_runs, list_causes
from benchdb._analysis.selection import Selection
from benchdb._web.visit import Row, Visit

_NAMES = {"from": "date_from", "to": "date_to"}


def selection_of(parameters: Row) -> Selection:
    """From an address's parameters."""
    given = {_NAMES.get(name, name): value for name, value in parameters.items()}
    return Selection(**{name: value for name, value in given.items() if name != "metric"})


def causes(visit: Visit, parameters: Row) -> Row:
    """`behind` holds the parameters of the list of all these runs, failed or not."""
    rows, runs, failed = visit.remembered(_causes, selection_of(parameters))
    behind = {**parameters, "metric": None, "counted": "all_time"}
    return {"rows": rows, "runs": runs, "failed": failed, "behind": behind}


def _causes(visit: Visit, selection: Selection) -> tuple[list[Row], int, int]:
    runs, failed = visit.call(count_runs, selection)
    return visit.call(list_causes, selection) if failed else [], runs, failed

"""Every suite, with its leader, its last run and the drops that still stand."""

from benchdb._web.visit import Row, Visit


def build(visit: Visit) -> Row:
    return {"suites": visit.rows("filters.suites", card=None, model=None)}

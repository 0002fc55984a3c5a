"""A list of runs: all of them, or those behind a figure."""

from typing import Any

from benchdb._core.errors import BenchdbError
from benchdb._web.components import reviews
from benchdb._web.components.answers import openings
from benchdb._web.components.filters import read_open_filters
from benchdb._web.components.measures import usual_measure
from benchdb._web.components.paging import page_of
from benchdb._web.components.run_lists import STATUSES, condition, read_list
from benchdb._web.visit import Row, Visit, statement

_PAGE_SIZE = 50
# Up to this many runs, a list has a mean, and sorting it beats walking all runs by date.
_SHORT_LIST = 20_000
_MOST_OPTIONS = 401
_NEWEST = "runs.date desc, runs.moment desc"
_ORDERS = {
    "newest": ("newest", _NEWEST),
    "oldest": ("oldest", "runs.date, runs.moment"),
    "lowest": ("lowest", f"{{value}} nulls last, {_NEWEST}"),
    "highest": ("highest", f"{{value}} desc, {_NEWEST}"),
    "dearest": ("highest cost", "runs.cost_usd desc"),
    "slowest": ("longest time", "runs.duration_s desc"),
}


def build(visit: Visit) -> Row:
    filters = read_open_filters(visit)
    given = read_list(visit, filters)
    sort = visit.text("sort") or "newest"
    if sort not in _ORDERS:
        raise BenchdbError(f"“sort” must be one of {', '.join(_ORDERS)}, not “{sort}”.")
    is_large = any(
        row["runs"] > _SHORT_LIST for row in filters.suites if row["suite"] == filters.suite
    )
    # Where there is one suite, naming it narrows nothing and would only slow the queries.
    narrowed = {**given, "suite": filters.suite if len(filters.suites) > 1 else None}
    totals = visit.remembered(_totals, tuple(narrowed.items()), is_large)
    page = page_of(visit, range(totals["runs"]), _PAGE_SIZE)
    is_long = totals["runs"] > _SHORT_LIST
    # The index by date holds the rowid, so a long list in order of time needs no sorting.
    last = "runs.run" if not is_long else "runs.rowid" if sort == "oldest" else "runs.rowid desc"
    sql = statement("runs.page").format(
        condition=condition(narrowed, is_wide=is_long or is_large),
        order=f"{_ORDERS[sort][1]}, {last}".format(value=given["value"]),
    )
    runs = visit.remembered(_runs, sql, tuple(given.items()), page.start - 1)
    narrowing = {"suite": filters.suite, "limit": _MOST_OPTIONS}
    return {
        "filters": filters,
        "given": given,
        "among": reviews.among(visit),
        "sort": sort,
        "sorts": {name: label for name, (label, _) in _ORDERS.items()},
        "statuses": list(STATUSES),
        "totals": totals,
        "pages": page,
        "runs": runs,
        "texts": visit.if_allowed(openings, visit, [run["run"] for run in runs]) or {},
        "measures": {
            suite: filters.measure if filters.metric else usual_measure(visit, suite)
            for suite in {run["suite"] for run in runs}
        },
        "options": {
            name: [row[name] for row in visit.if_allowed(visit.rows, query, narrowing) or ()]
            for name, query in [
                ("card", "runs.cards"),
                ("batch", "runs.batches"),
            ]
        },
    }


def _runs(visit: Visit, sql: str, given: tuple[tuple[str, Any], ...], offset: int) -> list[Row]:
    return visit.select(sql, {**dict(given), "limit": _PAGE_SIZE, "offset": offset})


def _totals(visit: Visit, parameters: tuple[tuple[str, Any], ...], is_wide: bool) -> Row:
    given = dict(parameters)
    where = {"condition": condition(given, is_wide=is_wide), "value": given["value"]}
    (total,) = visit.select(statement("runs.count").format(**where), given)
    if not 0 < total["runs"] <= _SHORT_LIST:
        return {**total, "mean": None, "scored": None, "blank": None}
    (totals,) = visit.select(statement("runs.totals").format(**where), given)
    return total | totals

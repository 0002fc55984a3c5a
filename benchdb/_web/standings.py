"""Scores as the views give them, or over the visitor's dates by the same rules."""

import json

from benchdb._results.standings import standings_between
from benchdb._stats.intervals import card_interval
from benchdb._web.filters import Filters
from benchdb._web.visit import Row, Visit


def standings(visit: Visit, filters: Filters) -> list[Row]:
    """Rows of `overall` for every harness: a filter hides rows, and changes no rank."""
    if filters.has_dates:
        return standings_of_days(visit, filters.parameters)
    return visit.rows("standings.overall", filters.parameters)


def standings_of_days(visit: Visit, filters: Row) -> list[Row]:
    arguments = (filters[name] for name in ("suite", "variant", "from", "to"))
    return [dict(row) for row in visit.call(standings_between, *arguments)]


def cells_of(ranking: list[Row]) -> list[Row]:
    """The figures on each card that rows of `standings_of_days` carry."""
    return [
        {**cell, "model": row["model"], "harness": row["harness"], "since": None}
        for row in ranking
        for cell in json.loads(row["cells"])
    ]


def in_harness(rows: list[Row], filters: Filters) -> list[Row]:
    return [row for row in rows if filters.harness in (None, row["harness"])]


def cells(
    visit: Visit, filters: Filters, ranking: list[Row], *, model: str | None = None
) -> list[Row]:
    """Each model's mean on each current card version, in every harness."""
    if not filters.has_dates:
        return visit.rows("standings.cells", filters.parameters, model=model)
    return with_intervals(cells_of([row for row in ranking if model in (None, row["model"])]))


def with_intervals(rows: list[Row]) -> list[Row]:
    """Adds ci_low and ci_high to rows that each hold the mean of some runs of one card."""
    for row in rows:
        bounds = (None, None) if row["mean"] is None else card_interval(row["mean"], row["runs"])
        row["ci_low"], row["ci_high"] = bounds
    return rows

"""Every model, and where it stands in each suite."""

from dataclasses import replace

from benchdb._web.components import standings
from benchdb._web.components.filters import read_open_filters
from benchdb._web.components.paging import page_of
from benchdb._web.visit import Row, Visit


def build(visit: Visit) -> Row:
    filters = read_open_filters(visit)
    rows = visit.rows("model.all", suite=filters.suite)
    if filters.has_dates or filters.tag:
        scope, places = standings.scope_of(filters), {(r["suite"], r["variant"]) for r in rows}
        rows = []
        for suite, variant in places:
            ranking = standings.ranking(visit, replace(scope, suite=suite, variant=variant))
            ranked = sum(row["rank"] is not None for row in ranking)
            rows += [{**row, "ranked": ranked} for row in ranking]
    rows.sort(key=lambda row: (row["model"], row["suite"], row["variant"], row["harness"]))
    return {"filters": filters, "rows": page_of(visit, standings.in_harness(rows, filters), 100)}

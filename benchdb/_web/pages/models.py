"""Every system, and where it stands in each suite."""

from dataclasses import replace

from benchdb._core.systems import UNNAMED_SYSTEM
from benchdb._web.components import standings
from benchdb._web.components.filters import read_open_filters
from benchdb._web.components.measures import usual_measure
from benchdb._web.components.paging import page_of
from benchdb._web.pages.overview import in_place_of_system
from benchdb._web.visit import Row, Visit


def build(visit: Visit) -> Row:
    # Suites share no metric, so this page shows the usual one of each.
    visit.arguments = {name: value for name, value in visit.arguments.items() if name != "metric"}
    filters = read_open_filters(visit)
    rows, measures, apps = [], {}, 0
    for place in visit.rows("model.rankings", suite=filters.suite):
        measure = measures[place["suite"]] = usual_measure(visit, place["suite"])
        scope = replace(standings.scope_of(filters), **place, metric=measure.name)
        ranking = standings.ranking(visit, scope)
        if [row["system"] for row in ranking] == [UNNAMED_SYSTEM]:
            apps += 1
            continue
        ranked = sum(row["rank"] is not None for row in ranking)
        rows += [{**row, "ranked": ranked} for row in ranking]
    if apps and not rows:
        return in_place_of_system(visit)
    if len({(row["suite"], row["variant"]) for row in rows}) > 1:
        rows.sort(key=lambda row: (row["system"], row["suite"], row["variant"]))
    page = page_of(visit, standings.in_harness(rows, filters), 100)
    return {"filters": filters, "rows": page, "measures": measures}

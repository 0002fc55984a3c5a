"""One model: its series, its strongest and weakest tags and cards, and its harnesses."""

from collections import defaultdict
from statistics import fmean

from benchdb._web.components import standings
from benchdb._web.components.changes import changes
from benchdb._web.components.filters import Filters, read_filters
from benchdb._web.components.series import series
from benchdb._web.components.versions import about
from benchdb._web.visit import MissingError, Row, Visit

_AT_EACH_END = 5


def build(visit: Visit) -> Row:
    model = visit.text("model")
    if model is None or not visit.row("model.has_runs", model=model):
        raise MissingError(f"There is no model “{model or ''}”.")
    filters = read_filters(visit, model=model)
    if filters is None:
        return {"model": model}
    scope = standings.scope_of(filters)
    everyone = standings.ranking(visit, scope)
    found = visit.if_allowed(changes, visit, filters, model=model)
    cells = visit.if_allowed(standings.cells, visit, scope, model=model)
    own = [cell for cell in standings.in_harness(cells or [], filters) if cell["runs"]]
    cards = _ends(own, "mean", "card")
    return {
        "model": model,
        "filters": filters,
        "standings": [
            row for row in standings.in_harness(everyone, filters) if row["model"] == model
        ],
        "ranked": sum(row["rank"] is not None for row in everyone),
        "series": visit.if_allowed(series, visit, filters, found, model=model),
        "changes": found,
        "cards": cards,
        "about": about(visit, [*cards["all"][: 2 * _AT_EACH_END], *cards["weakest"]]),
        "tags": _ends(visit.if_allowed(_tags, visit, filters, model) or [], "edge", "tag"),
        "harnesses": visit.if_allowed(
            visit.rows, "model.harnesses", filters.parameters, model=model
        ),
    }


def _tags(visit: Visit, filters: Filters, model: str) -> list[Row]:
    """A tag that is easy for all is nobody's strength, so each is set against the other models."""
    own, others = [], defaultdict(list)
    for row in visit.rows("model.tags", filters.parameters):
        if row["model"] == model:
            own.append(row)
        elif row["rank"]:
            others[row["tag"]].append(row)
    own = standings.in_harness(own, filters)
    if not others:
        return [{**row, "edge": row["mean"], "others": None} for row in own]
    rest = {
        tag: {name: fmean(row[name] for row in rows) for name in ("mean", "cards_estimated")}
        for tag, rows in others.items()
    }
    return [
        {**row, "edge": row["mean"] - rest[row["tag"]]["mean"], "others": rest[row["tag"]]}
        for row in own
        if row["rank"] and row["tag"] in rest
    ]


def _ends(rows: list[Row], measure: str, name: str) -> Row:
    """A row that ties with the worst is not among the strongest, and the other way round."""
    ordered = sorted(rows, key=lambda row: (-row[measure], row[name]))
    size = min(_AT_EACH_END, len(ordered) // 2)
    return {
        "all": ordered,
        "strongest": [row for row in ordered[:size] if row[measure] > ordered[-1][measure]],
        "weakest": [row for row in ordered[::-1][:size] if row[measure] < ordered[0][measure]],
    }

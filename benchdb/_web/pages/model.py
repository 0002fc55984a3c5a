"""One system, or all those of a model: its history, its strong and weak points, its harnesses."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from benchdb._core.systems import UNNAMED_SYSTEM
from benchdb._web.components import standings
from benchdb._web.components.changes import changes
from benchdb._web.components.filters import Filters, read_filters
from benchdb._web.components.series import series
from benchdb._web.components.versions import about
from benchdb._web.pages.overview import in_place_of_system
from benchdb._web.visit import MissingError, Row, Visit

_AT_EACH_END = 5


def build(visit: Visit) -> Row:
    kind = "system" if visit.text("system") else "model"
    name = visit.text(kind)
    subject = {kind: name}
    who = {"model": None, "system": None} | subject
    if not visit.row("model.is_known", who):
        raise MissingError(f"There is no {kind} “{name or ''}”.")
    filters = read_filters(visit, **who)
    if filters is None:
        return {"title": name, "subject": subject}
    if filters.systems == [UNNAMED_SYSTEM]:
        visit.arguments = {**visit.arguments, "suite": filters.suite or ""}
        return in_place_of_system(visit)
    scope = standings.scope_of(filters)
    everyone = standings.ranking(visit, scope)
    rows = [row for row in standings.in_harness(everyone, filters) if row[kind] == name]
    visit.styles.tell_apart([row["system"] for row in rows])
    found = visit.if_allowed(changes, visit, filters, **who)
    cells = visit.if_allowed(standings.cells, visit, scope, **who)
    sign = filters.measure.sign
    own = [cell for cell in standings.in_harness(cells or [], filters) if cell["runs"]]
    cards = _ends(own, "mean", "card", sign)
    return {
        "title": name,
        "subject": subject,
        "filters": filters,
        "standings": rows,
        "latest": max((row["last_date"] or "" for row in everyone), default=None),
        "ranked": sum(row["rank"] is not None for row in everyone),
        "series": visit.if_allowed(series, visit, filters, found, **who),
        "changes": found,
        "cards": cards,
        "about": about(visit, [*cards["all"][: 2 * _AT_EACH_END], *cards["weakest"]]),
        "tags": _ends(
            visit.if_allowed(_tags, visit, filters, kind, name) or [], "edge", "slice", sign
        ),
        "harnesses": visit.if_allowed(
            visit.rows, "model.harnesses", filters.parameters, model=rows[0]["model"]
        )
        if rows and filters.measure.is_score
        else [],
    }


def _tags(visit: Visit, filters: Filters, kind: str, name: str | None) -> list[Row]:
    """A tag that is easy for all is nobody's strength, so each is set against the others."""
    own, others = [], defaultdict(list)
    for row in standings.slices(visit, replace(standings.scope_of(filters), tag=None)):
        if row["mean"] is None:
            continue
        if row[kind] == name:
            own.append(row)
        elif row["rank"]:
            others[row["slice"]].append(row)
    own = standings.in_harness(own, filters)
    if not others:
        return [{**row, "edge": row["mean"], "others": None} for row in own]
    rest = {
        tag: {one: fmean(row[one] for row in rows) for one in ("mean", "cards_estimated")}
        for tag, rows in others.items()
    }
    return [
        {**row, "edge": row["mean"] - rest[row["slice"]]["mean"], "others": rest[row["slice"]]}
        for row in own
        if row["rank"] and row["slice"] in rest
    ]


def _ends(rows: list[Row], measure: str, name: str, sign: int) -> Row:
    """A row that ties with the worst is not among the strongest, and the other way round."""
    ordered = sorted(rows, key=lambda row: (-sign * row[measure], row[name]))
    size = min(_AT_EACH_END, len(ordered) // 2 * abs(sign))
    return {
        "all": ordered,
        "strongest": [row for row in ordered[:size] if row[measure] != ordered[-1][measure]],
        "weakest": [row for row in ordered[::-1][:size] if row[measure] != ordered[0][measure]],
    }

"""The data of the charts that static/charts.js draws. It travels inside the page."""

from collections.abc import Iterable
from dataclasses import replace

from benchdb._core import wording
from benchdb._core.systems import system_name
from benchdb._web.components import display, standings
from benchdb._web.components.filters import Filters
from benchdb._web.components.measures import Measure
from benchdb._web.styles import GREY, Styles
from benchdb._web.visit import Row, Visit


def lines_of(styles: Styles, rows: Iterable[Row]) -> dict[str, Row]:
    """How to draw and name each system. A harness that all of them share is left out."""
    systems = {row["system"]: row for row in rows}
    has_harnesses = len({row["harness"] for row in systems.values()}) > 1
    lines = {}
    for place, (system, row) in enumerate(sorted(systems.items())):
        is_whole = has_harnesses or not row["model"]
        name = system if is_whole else system_name(row["model"], "", row["setup"])
        style = styles[system]
        looks = {"colour": style.colour} if style == GREY else style._asdict()
        lines[system] = {"place": place, "name": name, "is_faint": style == GREY, **looks}
        if style != GREY:
            lines[system]["system"] = system
    return lines


def chart(kind: str, measure: Measure, lines: dict[str, Row], points: list[Row]) -> Row:
    return {
        "kind": kind,
        "bounds": measure.bounds,
        "is_share": bool(measure.definition and measure.definition.is_verdict),
        "limits": measure.limits,
        "lines": list(lines.values()),
        "points": points,
    }


def point(row: Row, measure: Measure, line: Row, x: float, href: str, heading: Row) -> Row:
    tip = {**heading, "Mean": measure.mean(row)}
    if interval := measure.interval(row):
        tip["95% interval"] = interval
    tip["Runs"] = f"{row['runs']:,}"
    if row.get("cards", 1) > 1:
        tip["Runs"] += f" of {wording.count(row['cards'], 'card')}"
    if row.get("cards_estimated"):
        tip["Estimated"] = wording.count(row["cards_estimated"], "card")
    if row.get("errors"):
        tip["Errors, left out"] = str(row["errors"])
    if (row.get("judges") or 0) > 1:
        tip["Judges"] = str(row["judges"])
    mean, low, high = (
        float(f"{row['mean'] if row[name] is None else row[name]:.5g}")
        for name in ("mean", "ci_low", "ci_high")
    )
    return {"line": line["place"], "x": x, "mean": mean, "low": low, "high": high} | {
        "href": href,
        "tip": tip,
    }


def cost_chart(visit: Visit, filters: Filters) -> Row:
    """Of the main metric. Ranked systems only: the others' means cover other cards."""
    main = filters.measure
    scope = replace(standings.scope_of(filters), date_from=None, date_to=None, tag=None)
    figures = {row["system"]: row for row in standings.ranking(visit, scope)}
    rows = [
        figures[row["system"]] | row for row in visit.rows("overview.costs", filters.parameters)
    ]
    placed = [row for row in rows if row["on_frontier"] is not None]
    frontier = [row for row in placed if row["on_frontier"]]
    # This chart has no lines to follow, so its colours go to the frontier first.
    styles = Styles([])
    styles.update(visit.styles)
    styles.tell_apart(list(dict.fromkeys(row["system"] for row in (*frontier[::-1], *placed))))
    lines = lines_of(styles, placed)
    points = []
    for row in placed:
        entry = {name: row[name] for name in ("suite", "variant", "system")}
        entry["metric"] = filters.metric
        href = visit.links.exactly("runs", entry | {"counted": "overall", "status": "scored"})
        heading = {"Cost per run": display.cost(row)}
        found = point(row, main, lines[row["system"]], row["cost_per_run_usd"], href, heading)
        points.append({**found, "on_frontier": row["on_frontier"]})
    return {
        "data": chart("cost", main, lines, points),
        "frontier": frontier,
        "estimated": [row["system"] for row in placed if row["is_cost_estimated"]],
        "estimated_scores": [row["system"] for row in placed if row["cards_estimated"]],
        "unranked": sum(row["rank"] is None for row in rows),
        "without_cost": [row for row in rows if row["rank"] and row["on_frontier"] is None],
    }

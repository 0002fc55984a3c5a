"""The data of the charts that static/site.js draws. It travels inside the page."""

from collections import Counter
from collections.abc import Iterable

from benchdb._core import wording
from benchdb._web.components import display
from benchdb._web.components.filters import Filters
from benchdb._web.visit import Row, Visit

# A model has one colour, so its harnesses differ by stroke.
_DASHES = ([1, 0], [6, 3], [2, 3], [9, 3, 2, 3])


def lines_of(
    visit: Visit, rows: Iterable[Row], *, has_strokes: bool = True
) -> dict[tuple[str, str], Row]:
    """How to draw and name each model and harness. Without strokes, harnesses differ by symbol."""
    entries = sorted({(row["model"], row["harness"]) for row in rows})
    has_harnesses = len({harness for _, harness in entries}) > 1
    harness_counts = Counter(model for model, _ in entries)
    drawn: Counter[str] = Counter()
    lines = {}
    for place, (model, harness) in enumerate(entries):
        lines[model, harness] = {
            "place": place,
            "model": model,
            "harness": harness if harness_counts[model] > 1 else None,
            "name": f"{model} ({harness})" if has_harnesses else model,
            "dashes": _DASHES[drawn[model] % len(_DASHES)],
            **visit.styles[model].shifted(0 if has_strokes else drawn[model])._asdict(),
        }
        drawn[model] += 1
    return lines


def point(row: Row, line: Row, x: float, href: str, heading: dict[str, str]) -> Row:
    tip = {
        **heading,
        "Score": display.mean(row),
        "95% interval": display.interval(row["ci_low"], row["ci_high"]),
        "Runs": f"{row['runs']:,}",
    }
    if "cards" in row:
        tip["Runs"] += f" of {wording.count(row['cards'], 'card')}"
    if row.get("cards_estimated"):
        tip["Estimated"] = wording.count(row["cards_estimated"], "card")
    if row.get("errors"):
        tip["Errors, left out"] = str(row["errors"])
    if mixed := [name for name in ("judges", "stacks") if (row.get(name) or 0) > 1]:
        tip["Mixes"] = " and ".join(f"{row[name]} {name}" for name in mixed)
    return {
        "line": line["place"],
        "x": x,
        "mean": round(row["mean"], 2),
        "low": round(row["ci_low"], 2),
        "high": round(row["ci_high"], 2),
        "href": href,
        "tip": tip,
    }


def cost_chart(visit: Visit, filters: Filters) -> Row:
    """Ranked models only: the others' means cover other cards."""
    rows = visit.rows("overview.costs", filters.parameters)
    placed = [row for row in rows if row["on_frontier"] is not None]
    lines = lines_of(visit, placed, has_strokes=False)
    points = []
    for row in placed:
        entry = {name: row[name] for name in ("suite", "variant", "model", "harness")}
        heading = {"Cost per run": display.cost(row)}
        href = visit.links.exactly("runs", entry | {"counted": "overall", "status": "scored"})
        line = lines[row["model"], row["harness"]]
        found = point(row, line, row["cost_per_run_usd"], href, heading)
        points.append({**found, "on_frontier": row["on_frontier"]})
    return {
        "data": {"kind": "cost", "lines": list(lines.values()), "points": points},
        "frontier": [row for row in placed if row["on_frontier"]],
        "estimated": [row["model"] for row in placed if row["is_cost_estimated"]],
        "estimated_scores": [row["model"] for row in placed if row["cards_estimated"]],
        "unranked": sum(row["rank"] is None for row in rows),
        "without_cost": [row for row in rows if row["rank"] and row["on_frontier"] is None],
    }

"""Scores over time, by day or by batch, with what may explain them."""

import datetime as dt
import json
from collections import defaultdict
from typing import Any

from benchdb._core.errors import BenchdbError
from benchdb._stats.intervals import card_interval, suite_interval
from benchdb._web.components import display, marks
from benchdb._web.components.charts import lines_of, point
from benchdb._web.components.filters import Filters
from benchdb._web.components.paging import Page, page_of
from benchdb._web.visit import Row, Visit, statement

_MOST_POINTS = 500
_FEWEST_STEPS = 10
_MOST_BATCHES = 40
_EPOCH = dt.date(1970, 1, 1)


def series(
    visit: Visit,
    filters: Filters,
    changes: Row | None,
    ranking: Page[Row] | None = None,
    *,
    model: str | None = None,
    version: Row | None = None,
) -> Row:
    """The series of a suite, of one model on it, or of one card version.

    Where a ranking runs over several pages, only the models on the one shown are drawn.
    """
    is_cut = ranking is not None and bool(ranking.previous or ranking.next)
    models = json.dumps([row["model"] for row in ranking.items]) if ranking and is_cut else None
    given = {**filters.parameters, "model": model, "models": models, **(version or {})}
    # Batches are summarised over all cards, so a tag's series goes by day.
    has_batches = not filters.tag and visit.row("series.named_batch", given) is not None
    axis = _axis(visit, given, has_batches)
    source = f"{'card' if version else 'tag' if filters.tag else 'suite'}_by_{axis}"
    page, rows = _page_of_rows(visit, given, source)
    shown = list(page.items[::-1])
    drawn = [_with_interval(row) for row in rows if row["mean"] is not None]
    positions = {
        step: place if axis == "batch" else (dt.date.fromisoformat(step) - _EPOCH).days
        for place, step in enumerate(shown)
    }
    lines = lines_of(visit, drawn)

    headings = {s: {"Batch": s} if axis == "batch" else {"Day": display.day(s)} for s in shown}
    stretches = [0] * len(drawn) if version else _stretches(visit, given, axis, drawn)
    behind = _runs_behind(axis, version)
    points = []
    for row, stretch in zip(drawn, stretches, strict=True):
        step, line = row["step"], lines[row["model"], row["harness"]]
        days = None if axis == "batch" else step
        when = {"batch": None if days else step, "from": days, "to": days}
        href = visit.links.page("runs", behind, when, model=row["model"], harness=row["harness"])
        found = point(row, line, positions[step], href, headings[step])
        points.append({**found, "stretch": stretch})

    stack = visit.if_allowed(marks.stack_changes, visit, given, axis, shown) if model else None
    notes = visit.if_allowed(marks.notes, visit, given, axis, shown) or []
    events = changes["own"] if changes else []
    marked = marks.of_changes(events, axis, positions, has_card=bool(version))
    marked += marks.of_stack(stack["marked"] if stack else {}, positions)
    marked += marks.of_notes(notes, positions)
    return {
        "axis": axis,
        "has_batches": has_batches,
        "page": page,
        "stack": stack,
        "notes": notes,
        "is_cut": is_cut,
        "has_gaps": any(stretches),
        "unscored": len(rows) - len(drawn),
        "data": {
            "kind": "series",
            "batches": shown if axis == "batch" else None,
            "bands": bool(model),
            "lines": list(lines.values()),
            "points": points,
            "marks": sorted(marked, key=lambda mark: mark["x"]),
        },
    }


def scored_days(visit: Visit, filters: Filters, model: str | None) -> list[str]:
    """Oldest first."""
    given = {**filters.parameters, "model": model}
    source = "tag_by_day" if filters.tag else "suite_by_day"
    return [row["step"] for row in _rows(visit, "scored_steps", source, given)]


def _runs_behind(axis: str, version: Row | None) -> Row:
    """The parameters that the lists behind all points share."""
    if version:
        card = {"card": version["card"], "version": display.version_key(version), "tag": None}
        return {**card, "counted": "model_days", "status": "scored"}
    if axis == "day":
        return {"counted": "suite_days", "status": "scored"}
    return {"counted": "batch_summary", "status": "scored"}


def _with_interval(row: Row) -> Row:
    """Rows that are added up on request come without one."""
    if "ci_low" in row:
        return row
    mean, cards = row["mean"], row.get("cards", 1)
    if cards > 1:
        variance = max(row["mean_square"] - mean * mean, 0) * cards / (cards - 1)
        low, high = suite_interval(mean, variance, cards, row["runs"])
    else:
        low, high = card_interval(mean, row["runs"])
    return {**row, "ci_low": low, "ci_high": high}


def _axis(visit: Visit, given: Row, has_batches: bool) -> str:
    """Batches, where they are few and cover the suite as days do: two releases can share a day."""
    chosen = visit.text("by")
    if chosen not in (None, "day", "batch"):
        raise BenchdbError(f"“by” must be day or batch, not “{chosen}”.")
    if chosen or not has_batches:
        return "day" if given["tag"] else chosen or "day"
    (shape,) = visit.rows("series.shape", given)
    are_broad = shape["cards_in_batch"] >= 0.75 * (shape["cards_in_day"] or 0)
    return "batch" if are_broad and 1 < shape["batches"] <= _MOST_BATCHES else "day"


def _page_of_rows(visit: Visit, given: Row, source: str) -> tuple[Page[str], list[Row]]:
    """A page of steps, latest first, and their rows. Only these are read into memory."""
    steps = _rows(visit, "steps", source, given)
    size = max(_FEWEST_STEPS, _MOST_POINTS // max((step["lines"] for step in steps), default=1))
    page = page_of(visit, [step["step"] for step in steps], size, "earlier")
    return page, _rows(visit, "rows", source, {**given, "steps": json.dumps(page.items)})


def _rows(visit: Visit, query: str, source: str, given: Row) -> list[Row]:
    sql = statement(f"series.{query}").format(series=statement(f"series.{source}"))
    if source.startswith("tag"):
        return visit.remembered(_select, sql, tuple(given.items()))
    return visit.select(sql, given)


def _select(visit: Visit, sql: str, given: tuple[tuple[str, Any], ...]) -> list[Row]:
    return visit.select(sql, dict(given))


def _stretches(visit: Visit, given: Row, axis: str, rows: list[Row]) -> list[int]:
    """Numbers the unbroken parts of each line.

    A line from one set of cards to another would show a rise or fall that never happened, so it
    breaks between points that share less than half of their cards.
    """
    steps = json.dumps(sorted({row["step"] for row in rows}))
    keys = tuple((row["model"], row["harness"], row["step"]) for row in rows)
    # A line of one point has nothing to join.
    if len({key[:2] for key in keys}) == len(keys):
        return [0] * len(rows)
    versions = visit.rows("series.versions_run", given, axis=axis)[0]["versions"]
    # Two points that each cover three quarters of the cards must share half.
    if all(4 * row["cards"] >= 3 * versions for row in rows):
        return [0] * len(rows)
    return visit.remembered(_breaks, axis, (*given.items(), ("steps", steps)), keys)


def _breaks(
    visit: Visit,
    axis: str,
    given: tuple[tuple[str, Any], ...],
    points: tuple[tuple[str, str, str], ...],
) -> list[int]:
    cards = defaultdict(set)
    for row in visit.rows(f"series.cards_by_{axis}", dict(given)):
        cards[row["model"], row["harness"], row["step"]].update(row["versions"].split(","))
    last: dict[tuple[str, str], tuple[int, set[str]]] = {}
    stretches = []
    for model, harness, step in points:
        line, own = (model, harness), cards[model, harness, step]
        stretch, before = last.get(line, (0, own))
        stretch += 2 * len(own & before) < max(len(own), len(before))
        last[line] = stretch, own
        stretches.append(stretch)
    return stretches

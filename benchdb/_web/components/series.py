"""A metric over time, by batch or by day, with what may explain it."""

import datetime as dt
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchdb._core.errors import BenchdbError
from benchdb._stats.intervals import card_interval, mean_over_cards
from benchdb._web.components import charts, display, marks
from benchdb._web.components.filters import Filters
from benchdb._web.components.measures import Measure
from benchdb._web.components.paging import page_by_weight
from benchdb._web.components.run_lists import condition
from benchdb._web.visit import Row, Visit, statement

_MOST_POINTS = 600
_LONGEST_LABEL = 16
_ANY_CARD: Row = {"card": None, "version": "current", "version_id": None}
_EPOCH = dt.date(1970, 1, 1)


def series(
    visit: Visit,
    filters: Filters,
    changes: Row | None,
    *,
    model: str | None = None,
    system: str | None = None,
    version: Row | None = None,
    most: int | None = None,
) -> Row:
    """The series of a suite, of a model or system on it, or of one card version."""
    measure = filters.measure
    given = {**filters.parameters, "metric": measure.name, "model": model, "system": system}
    given |= _ANY_CARD
    if version:
        given |= {"card": version["card"], "version_id": version["id"]}
        given["version"] = display.version_key(version)
    axis = _axis(visit, given)
    is_stored = not (version or filters.tag or (measure.name and axis == "day"))
    source = _stored(axis, measure) if is_stored else _added_up(axis, measure, given)
    steps = _rows(visit, "steps", source, given)
    page = page_by_weight(
        visit, steps, [step["lines"] for step in steps], most or _MOST_POINTS, "earlier"
    )
    shown = {step["step"]: step for step in page.items[::-1]}
    rows = _rows(visit, "rows", source, {**given, "steps": json.dumps(list(shown))})
    drawn = [_with_interval(row, measure) for row in rows if row["mean"] is not None]
    # Days stand at their dates. Batches stand in their order, so two of one day are two points.
    is_in_a_row = any(step != row["date"] for step, row in shown.items())
    positions = {
        step: place if is_in_a_row else (dt.date.fromisoformat(step) - _EPOCH).days
        for place, step in enumerate(shown)
    }
    drawn.sort(key=lambda row: positions[row["step"]])
    lines = charts.lines_of(visit.styles, drawn)

    behind = {"status": "scored", "metric": measure.name, "harness": None}
    if is_stored:
        behind["counted"] = "suite_days" if axis == "day" else "batch_summary"
    else:
        behind |= {"counted": "all_time", "version": given["version"]}
        behind |= {"card": given["card"], "tag": filters.tag}
    # A stored point is a whole batch. One added up here is only the part within the dates.
    days = {name: None if is_stored else given[name] for name in ("from", "to")}
    stretches = [0] * len(drawn) if version else _stretches(visit, given, axis, drawn)
    points: list[Row] = []
    for row, stretch in zip(drawn, stretches, strict=True):
        step, date = row["step"], shown[row["step"]]["date"]
        when = {"batch": step, **days} if axis == "batch" else {"from": step, "to": step}
        href = visit.links.page("runs", behind, when, system=row["system"])
        heading = {"Day": display.day(date)} if date else {}
        heading |= {"Batch": step} if step != date else {}
        found = charts.point(row, measure, lines[row["system"]], positions[step], href, heading)
        # A batch with no date has no place in time, so no line leads to it.
        points.append({**found, "stretch": stretch if date else -1 - len(points)})

    order = list(shown)
    stack = (
        visit.if_allowed(marks.stack_changes, visit, given, axis, order)
        if model or system
        else None
    )
    notes = visit.if_allowed(marks.notes, visit, given, axis, order) or []
    events = [event for event in changes["each"] if marks.is_of(event, measure)] if changes else []
    marked = marks.of_changes(events, axis, positions, has_card=bool(version))
    marked += marks.of_stack(stack["marked"] if stack else {}, positions)
    marked += marks.of_notes(notes, positions)
    return {
        "axis": axis,
        "has_batches": visit.row("series.named_batch", given) is not None,
        "table": _table(axis, measure) if is_stored else None,
        "page": page,
        "latest": drawn[-1] | {"href": points[-1]["href"]} if drawn else None,
        "stack": stack,
        "notes": notes,
        "labels": dict(zip(shown, _labels(shown), strict=True)),
        "has_gaps": any(stretches),
        "unscored": len(rows) - len(drawn),
        "data": charts.chart("series", measure, lines, points)
        | {"batches": _labels(shown) if is_in_a_row else None}
        | {"marks": sorted(marked, key=lambda mark: mark["x"])},
    }


def scored_days(visit: Visit, filters: Filters, who: Row) -> list[str]:
    """Oldest first."""
    given = {**filters.parameters, **who, **_ANY_CARD}
    measure = filters.measure
    source = (
        _added_up("day", measure, given) if filters.tag or measure.name else _stored("day", measure)
    )
    return sorted(row["step"] for row in _rows(visit, "steps", source, given) if row["runs"])


def _axis(visit: Visit, given: Row) -> str:
    """Batches, unless each covers so little of the suite that only a day's mean says much.

    Days leave out earlier card versions, so they will not do where many runs are of those.
    """
    chosen = visit.text("by")
    if chosen not in (None, "day", "batch"):
        raise BenchdbError(f"“by” must be day or batch, not “{chosen}”.")
    if chosen or given["card"]:
        return chosen or "batch"
    (shape,) = visit.remembered(
        _select, statement("series.shape"), _frozen(given, "suite", "variant")
    )
    return "batch" if shape["prefers_batches"] else "day"


def _table(axis: str, measure: Measure) -> str:
    return "suite_days" if axis == "day" else "metric_series" if measure.name else "batch_summary"


def _stored(axis: str, measure: Measure) -> str:
    return statement(f"series.{_table(axis, measure)}")


def _added_up(axis: str, measure: Measure, given: Row) -> str:
    """What no summary holds: one card version, or the current versions of some cards."""
    step = "runs.date" if axis == "day" else "runs.batch"
    return statement("series.added_up").format(
        step=step, value=measure.sql, condition=condition(given)
    )


def _rows(visit: Visit, query: str, source: str, given: Row) -> list[Row]:
    sql = statement(f"series.{query}").format(series=source)
    return visit.remembered(_select, sql, _frozen(given))


def _frozen(given: Row, *names: str) -> tuple[tuple[str, Any], ...]:
    return tuple((name, given[name]) for name in names or given)


def _select(visit: Visit, sql: str, given: tuple[tuple[str, Any], ...]) -> list[Row]:
    return visit.select(sql, dict(given))


def _with_interval(row: Row, measure: Measure) -> Row:
    """Rows that are added up on request come without one."""
    if "ci_low" in row:
        return row
    means = np.array(json.loads(row["means"]), float)
    means = means[~np.isnan(means)]
    interval: Sequence[float | None] | None = None
    if len(means) > 1:
        _, interval = mean_over_cards(means, runs=row["runs"] // len(means), bounds=measure.bounds)
    elif measure.bounds:
        least, most = measure.bounds
        ends = card_interval(100 * (row["mean"] - least) / (most - least), row["runs"])
        interval = [least + end * (most - least) / 100 for end in ends]
    low, high = interval or (None, None)
    return {**row, "ci_low": low, "ci_high": high}


def _labels(steps: dict[str, Row]) -> list[str]:
    """A short name, such as a release's, says most. A long one is an id, and its date says more."""
    dates = [step["date"] for step in steps.values()]
    labels = []
    for name, step in steps.items():
        date, began = step["date"], step["began"] or ""
        if not date or (len(name) <= _LONGEST_LABEL and not name.startswith(date[:4])):
            labels.append(name if len(name) <= _LONGEST_LABEL else f"…{name[-_LONGEST_LABEL:]}")
        else:
            time = began[11:16] if dates.count(date) > 1 and ":" in began else ""
            labels.append(f"{display.day(date)} {time}".strip())
    return labels


def _stretches(visit: Visit, given: Row, axis: str, rows: Sequence[Row]) -> list[int]:
    """Numbers the unbroken parts of each line.

    A line from one set of cards to another would show a rise or fall that never happened, so it
    breaks between points that share less than half of their cards.
    """
    steps = json.dumps(sorted({row["step"] for row in rows}))
    keys = tuple((row["system"], row["step"]) for row in rows)
    # A line of one point has nothing to join.
    if len({system for system, _ in keys}) == len(keys):
        return [0] * len(rows)
    cards = visit.rows("series.versions", given)[0]["versions"]
    # Two points that each cover three quarters of the cards must share half.
    if all(4 * row["cards"] >= 3 * cards for row in rows):
        return [0] * len(rows)
    return visit.remembered(_breaks, axis, _frozen({**given, "steps": steps}), keys)


def _breaks(
    visit: Visit, axis: str, given: tuple[tuple[str, Any], ...], points: tuple[tuple[str, str], ...]
) -> list[int]:
    narrowed = condition({**dict(given), "from": None, "to": None, "version": None}, is_wide=True)
    step = "runs.date" if axis == "day" else "runs.batch"
    cards = defaultdict(set)
    for row in _select(
        visit, statement("series.cards_run").format(step=step, condition=narrowed), given
    ):
        cards[row["system"], row["step"]].update(row["versions"].split(","))
    last: dict[str, tuple[int, set[str]]] = {}
    stretches = []
    for system, step in points:
        own = cards[system, step]
        stretch, before = last.get(system, (0, own))
        stretch += 2 * len(own & before) < max(len(own), len(before))
        last[system] = stretch, own
        stretches.append(stretch)
    return stretches

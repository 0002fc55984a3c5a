"""Scores over time, by day or by batch, marked with detected changes and stack changes."""

import datetime as dt
import json
from collections import defaultdict
from itertools import pairwise

from benchdb._core.errors import BenchdbError
from benchdb._web import display
from benchdb._web.charts import lines_of, point
from benchdb._web.filters import Filters
from benchdb._web.paging import Page, page_of
from benchdb._web.standings import with_intervals
from benchdb._web.visit import Row, Visit, statement

_MOST_POINTS = 600
_FEWEST_STEPS = 10
_MOST_BATCHES = 40
# An entry that changes more often than this, as a commit does, would bury the chart in marks.
_MOST_MARKS_OF_AN_ENTRY = 8
_EPOCH = dt.date(1970, 1, 1)


def series(
    visit: Visit,
    filters: Filters,
    changes: list[Row] | None,
    *,
    model: str | None = None,
    version: Row | None = None,
) -> Row:
    """The series of a suite, of one model on it, or of one card version."""
    given = {**filters.parameters, "model": model, **(version or {})}
    has_batches = visit.row("series.named_batch", given) is not None
    axis = _axis(visit, given, has_batches)
    page, rows = _page_of_rows(visit, given, axis, version)
    shown = list(page.items[::-1])
    drawn = [row for row in rows if row["mean"] is not None]
    if version and axis == "batch":
        with_intervals(drawn)
    positions = {
        step: place if axis == "batch" else (dt.date.fromisoformat(step) - _EPOCH).days
        for place, step in enumerate(shown)
    }
    lines = lines_of(visit, drawn)

    card = {"card": version["card"], "version": display.version_key(version)} if version else {}
    current = {"version": "current"} if axis == "day" else {}
    link_filters = {"suite": filters.suite, "variant": filters.variant, **current, **card}
    headings = {s: {"Batch": s} if axis == "batch" else {"Day": display.day(s)} for s in shown}
    stretches = [0] * len(drawn) if version else _stretches(visit, given, axis, drawn)
    points = []
    for row, stretch in zip(drawn, stretches, strict=True):
        step, line = row["step"], lines[row["model"], row["harness"]]
        when = {"batch": step} if axis == "batch" else {"from": step, "to": step}
        href = visit.links.page(
            "runs", link_filters, when, model=row["model"], harness=row["harness"]
        )
        found = point(row, line, positions[step], href, headings[step])
        points.append({**found, "stretch": stretch})

    stack = visit.if_allowed(_stack_changes, visit, given, axis, shown) if model else None
    marks = _change_marks(changes or [], axis, positions, has_card=bool(version))
    marks += _stack_marks(stack["marked"] if stack else {}, positions)
    return {
        "axis": axis,
        "has_batches": has_batches,
        "page": page,
        "stack": stack,
        "has_gaps": any(stretches),
        "unscored": len(rows) - len(drawn),
        "data": {
            "kind": "series",
            "batches": shown if axis == "batch" else None,
            "bands": bool(model),
            "lines": list(lines.values()),
            "points": points,
            "marks": sorted(marks, key=lambda mark: mark["x"]),
        },
    }


def _axis(visit: Visit, given: Row, has_batches: bool) -> str:
    """Batches, where they are few and cover the suite as days do: two releases can share a day."""
    chosen = visit.text("by")
    if chosen not in (None, "day", "batch"):
        raise BenchdbError(f"“by” must be day or batch, not “{chosen}”.")
    if chosen or not has_batches:
        return chosen or "day"
    (shape,) = visit.rows("series.shape", given)
    are_broad = shape["cards_in_batch"] >= 0.75 * (shape["cards_in_day"] or 0)
    return "batch" if are_broad and 1 < shape["batches"] <= _MOST_BATCHES else "day"


def _page_of_rows(
    visit: Visit, given: Row, axis: str, version: Row | None
) -> tuple[Page[str], list[Row]]:
    """A page of steps, latest first, and their rows. Only these are read into memory."""
    series_sql = statement(f"series.{'card' if version else 'suite'}_by_{axis}")
    steps = visit.select(statement("series.steps").format(series=series_sql), given)
    size = max(_FEWEST_STEPS, _MOST_POINTS // max((step["lines"] for step in steps), default=1))
    page = page_of(visit, [step["step"] for step in steps], size, "earlier")
    chosen = {**given, "steps": json.dumps(page.items)}
    return page, visit.select(statement("series.rows").format(series=series_sql), chosen)


def _stretches(visit: Visit, given: Row, axis: str, rows: list[Row]) -> list[int]:
    """Numbers the unbroken parts of each line.

    A line from one set of cards to another would show a rise or fall that never happened, so it
    breaks between points that share less than half of their cards.
    """
    versions = visit.rows("series.versions_run", given, axis=axis)[0]["versions"]
    # Two points that each cover three quarters of the cards must share half.
    if all(4 * row["cards"] >= 3 * versions for row in rows):
        return [0] * len(rows)
    steps = json.dumps(list({row["step"] for row in rows}))
    cards = defaultdict(set)
    for row in visit.rows(f"series.cards_by_{axis}", given, steps=steps):
        cards[row["model"], row["harness"], row["step"]].update(row["versions"].split(","))
    last: dict[tuple[str, str], tuple[int, set[str]]] = {}
    stretches = []
    for row in rows:
        line = row["model"], row["harness"]
        own = cards[*line, row["step"]]
        stretch, before = last.get(line, (0, own))
        stretch += 2 * len(own & before) < max(len(own), len(before))
        last[line] = stretch, own
        stretches.append(stretch)
    return stretches


def _change_marks(
    changes: list[Row], axis: str, positions: dict[str, int], *, has_card: bool
) -> list[Row]:
    """One mark for the changes of one step. A single card's shift marks that card's chart only."""
    by_step = defaultdict(list)
    for change in changes:
        step = change["batch" if axis == "batch" else "date"]
        if step in positions and (has_card or change["card"] is None):
            by_step[step].append(change)
    marks = []
    for step, found in by_step.items():
        is_drop = any(change["is_drop"] for change in found)
        moves = "; ".join(
            f"{change['model'] or 'the whole suite'}: "
            f"{display.score(change['before'])} → {display.score(change['after'])}"
            for change in found
        )
        marks.append(
            {
                "x": positions[step],
                "kind": "drop" if is_drop else "rise",
                "label": "▼ drop" if is_drop else "▲ rise",
                "tip": {"title": f"Detected change, {step}", "Moved": moves},
            }
        )
    return marks


def _stack_changes(visit: Visit, given: Row, axis: str, steps: list[str]) -> Row:
    """Versions that the model's runs used at one step and not at the one before."""
    used: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in visit.rows("series.stacks", given, axis=axis):
        used[row["harness"], row["name"]][row["step"]].add(row["version"])
    moves: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
    for (_, name), versions in sorted(used.items()):
        seen = [step for step in steps if step in versions]
        for before, after in pairwise(seen):
            if new := versions[after] - versions[before]:
                text = f"{name} {', '.join(sorted(versions[before]))} → {', '.join(sorted(new))}"
                moves[name][after, text] = None
    restless = [name for name, found in moves.items() if len(found) > _MOST_MARKS_OF_AN_ENTRY]
    marked = defaultdict(list)
    for name, found in moves.items():
        for step, text in found if name not in restless else ():
            marked[step].append(text)
    return {"marked": {s: marked[s] for s in steps if s in marked}, "restless": restless}


def _stack_marks(marked: dict[str, list[str]], positions: dict[str, int]) -> list[Row]:
    return [
        {
            "x": positions[step],
            "kind": "stack",
            "label": "◇ stack",
            "tip": {
                "title": f"Stack change, {step}",
                "Changed": display.short_hashes("; ".join(texts)),
            },
        }
        for step, texts in marked.items()
    ]

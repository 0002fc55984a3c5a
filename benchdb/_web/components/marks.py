"""What is marked on a series: detected changes, annotations' notes and stack changes."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from benchdb._analysis.changes.events import Event
from benchdb._web.components import display
from benchdb._web.components.measures import Measure
from benchdb._web.components.run_lists import condition
from benchdb._web.visit import Row, Visit, statement

# An entry that changes more often than this, as a commit does, would bury the chart in marks.
_MOST_MARKS_OF_AN_ENTRY = 8
_LONGEST_LABEL, _LONGEST_SHORT_LABEL = 22, 10
_LABELS = {"drop": "▼ drop", "incident": "◆ incident", "rise": "▲ rise"}


def of_changes(
    events: Iterable[Event], axis: str, positions: dict[str, int], *, has_card: bool
) -> list[Row]:
    """One mark for the events of one step. A single card's shift marks that card's chart only."""
    by_step = defaultdict(list)
    for event in events:
        step = event.lead["batch" if axis == "batch" else "date"]
        is_wide = has_card or event.lead["card"] is None
        if step in positions and is_wide and event.review != "dismissed":
            by_step[step].append(event)
    found = []
    for step, own in by_step.items():
        kind = min(map(kind_of, own), key=list(_LABELS).index)
        tip = {"title": f"Detected change, {step}", "What": " ".join(e.sentence for e in own[:3])}
        found.append({"x": positions[step], "kind": kind, "label": _LABELS[kind], "tip": tip})
    return found


def is_of(event: Event, measure: Measure) -> bool:
    """A rise in errors belongs with the main metric."""
    own = measure.metric and measure.metric.metric
    return event.metric == own or (event.metric is None and measure.is_main)


def kind_of(event: Event) -> str:
    return "incident" if event.recovered else "drop" if event.is_worse else "rise"


def notes(visit: Visit, given: Row, axis: str, steps: list[str]) -> list[Row]:
    """The annotations that name runs of this series, each with the first step that it covers."""
    rows = visit.rows("series.notes", given, axis=axis)
    for row in rows:
        covered = set(json.loads(row["steps"]))
        row["step"] = next((step for step in steps if step in covered), None)
    return rows


def of_notes(rows: list[Row], positions: dict[str, int]) -> list[Row]:
    by_step = defaultdict(list)
    for row in rows:
        if row["step"]:
            by_step[row["step"]].append(row["note"])
    return [
        {
            "x": positions[step],
            "kind": "note",
            "label": "✎ note",
            "tip": {"title": f"Note, {step}", "Says": "; ".join(texts[:3])},
        }
        for step, texts in by_step.items()
    ]


def stack_changes(visit: Visit, given: Row, axis: str, steps: list[str]) -> Row:
    """Versions that a system's runs used at one step and not at the one before."""
    used: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    table, column = ("batch_summary", "batch") if axis == "batch" else ("suite_days", "date")
    narrowed = condition({name: given[name] for name in ("suite", "variant")}, is_wide=True)
    sql = statement("series.stacks").format(table=table, column=column, condition=narrowed)
    for row in visit.select(sql, {**given, "steps": json.dumps(steps)}):
        used[row["system"], row["name"]][row["step"]].add(row["version"])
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


def _label(moves: list[str], room: int) -> str:
    """Such as "prompt v3", of "prompt v2 → v3"."""
    name, new = moves[0].partition(" ")[0], display.short_hashes(moves[0].rpartition(" → ")[2])
    fitting = (text for text in (f"{name} {new}", new) if len(text) <= room)
    return next(fitting, "version") if len(moves) == 1 else "versions"


def of_stack(marked: dict[str, list[str]], positions: dict[str, int]) -> list[Row]:
    return [
        {
            "x": positions[step],
            "kind": "stack",
            "label": f"◇ {_label(texts, _LONGEST_LABEL)}",
            "short": f"◇ {_label(texts, _LONGEST_SHORT_LABEL)}",
            "tip": {
                "title": f"New versions, {step}",
                "Changed": display.short_hashes("; ".join(texts)),
            },
        }
        for step, texts in marked.items()
    ]

"""A base run beside a head run, with their differences marked."""

from collections.abc import Iterator
from itertools import zip_longest

from benchdb._store.transcripts import read_steps
from benchdb._web.components.answers import side_by_side
from benchdb._web.components.differences import aligned, differing_spans
from benchdb._web.components.measures import metrics_of
from benchdb._web.components.paging import Page, page_by_weight, page_of
from benchdb._web.components.steps import ROOM_ON_A_PAGE, ShownStep, in_reading_order
from benchdb._web.pages.run import evidence_of, read_run
from benchdb._web.visit import Row, Visit

_CRITERIA_ON_A_PAGE = 50
_ROOM_FOR_EVIDENCE = 30_000
_ROOM_FOR_A_ROW = 2000
_LONGEST_COMPARED = 20_000
_StepRow = tuple[bool, ShownStep | None, ShownStep | None]


def pair_of(visit: Visit, base: str, head: str) -> Row:
    runs = [read_run(visit, selector.removeprefix("run:")) for selector in (base, head)]
    first, second = (run["answer"] for run in runs)
    return {
        "runs": runs,
        "metrics": metrics_of(visit, runs[0]["suite"]),
        "criteria": _criteria(visit, runs),
        "stack": _by_name([run["stack"] or [] for run in runs], "name"),
        "answers": None if first is None or second is None else side_by_side(first, second),
        "steps": visit.if_allowed(_steps, visit, runs),
    }


def _criteria(visit: Visit, runs: list[Row]) -> Page[tuple[Row | None, Row | None]]:
    named = _by_name([run["criteria"] or [] for run in runs], "criterion")
    pairs = [pair for both in named.values() for pair in zip_longest(*both)]
    page = page_of(visit, pairs, _CRITERIA_ON_A_PAGE, "criteria")
    for row in (row for pair in page.items for row in pair if row):
        room = min(_ROOM_FOR_A_ROW, _ROOM_FOR_EVIDENCE // len(page.items))
        row["excerpt"] = evidence_of(row, room)
    return page


def _by_name(sides: list[list[Row]], key: str) -> dict[str, tuple[list[Row], list[Row]]]:
    """Each side's rows under their name, which a rubric can repeat."""
    named: dict[str, tuple[list[Row], list[Row]]] = {}
    for side, rows in enumerate(sides):
        for row in rows:
            named.setdefault(row[key], ([], []))[side].append(row)
    return named


def _steps(visit: Visit, runs: list[Row]) -> Page[_StepRow]:
    rows = list(_rows(*(in_reading_order(visit.call(read_steps, run["run"])) for run in runs)))
    # Marks can double a step's size.
    sizes = (2 * sum(shown.size for shown in pair if shown) for _, *pair in rows)
    page = page_by_weight(visit, rows, sizes, ROOM_ON_A_PAGE, "page")
    for is_equal, one, other in page.items:
        if one and other and not is_equal and len(one.text + other.text) < _LONGEST_COMPARED:
            one.marks, other.marks = differing_spans(one.text, other.text)
    return page


def _rows(base: list[ShownStep], head: list[ShownStep]) -> Iterator[_StepRow]:
    """Equal steps share a row. Between them, steps of one kind and tool do."""
    content = [
        [(shown.step.kind, shown.step.tool, shown.has_failed, shown.step.text) for shown in side]
        for side in (base, head)
    ]
    for _, left, right in aligned(*content):
        kinds = [content[0][n][:2] for n in left], [content[1][n][:2] for n in right]
        for _, ones, others in aligned(*kinds):
            for one, other in zip_longest((left[n] for n in ones), (right[n] for n in others)):
                if one is None or other is None:
                    yield (
                        False,
                        (None if one is None else base[one]),
                        (None if other is None else head[other]),
                    )
                else:
                    yield content[0][one] == content[1][other], base[one], head[other]

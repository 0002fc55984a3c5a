"""The rows that one run has in other tables than `runs`."""

import marshal
import re

from benchdb._core.causes import fault_of
from benchdb._core.records import Criterion, Judgement, Run, Step
from benchdb._store.tool_use import tool_use
from benchdb._store.transcripts import pack_steps, without_colour
from benchdb._store.values import Row, as_json, real, storable

# By table, only those in which the run has rows.
Parts = dict[str, list[Row]]

# Each table's columns after `run`.
PART_TABLES = {
    "rubric_scores": "position, criterion, kind, description, points, max_points, weight, evidence",
    "stack_versions": "name, version",
    "artifacts": "name, size_bytes, content",
    "_texts": "kind, steps, text",
    "_tool_use": "tool, calls, errors, repeated_calls, error_texts",
    "judgements": "judge, score, points, max_points, details",
    "judgement_awards": "judge, position, criterion, kind, points, max_points, evidence",
    "_faults": "fault",
}
_CASE = ("prompt", "answer", "expected", "reason")
# A run with none of these fields has no parts.
PART_FIELDS = frozenset(
    {
        *_CASE,
        "contexts",
        "outcome",
        "notes",
        "criteria",
        "judgements",
        "stack",
        "steps",
        "artifacts",
    }
)
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf]")
_CRITERION_KINDS = frozenset({"machine", "judged", "gate", "metric"})


def share_of(points: float | None, max_points: float | None) -> float | None:
    return round(100 * points / max_points, 12) if points is not None and max_points else None


def parts_of(run: Run) -> Parts:
    """Raises ValueError for a run that breaks the rules of its record."""
    parts: Parts = {}
    if run.criteria or run.judgements:
        _check(run)
        parts["rubric_scores"] = [_criterion(n, one) for n, one in enumerate(run.criteria, 1)]
        parts["judgements"] = [_judgement(one) for one in run.judgements]
        parts["judgement_awards"] = [
            (one.judge, n, c.name, c.kind, real(c.points), real(c.max_points), c.evidence)
            for one in run.judgements
            for n, c in enumerate(one.criteria, 1)
        ]
    if run.stack:
        parts["stack_versions"] = sorted(run.stack.items())
    if run.artifacts:
        artifacts = {a.name: (a.name, a.size_bytes, a.content) for a in run.artifacts}
        parts["artifacts"] = list(artifacts.values())
    if run.steps:
        parts["_tool_use"] = [tuple(tool) for tool in tool_use(run.steps)]
    parts["_texts"] = _texts(run)
    if fault := fault_of(run):
        parts["_faults"] = [(fault,)]
    parts = {table: rows for table, rows in parts.items() if rows}
    if _SURROGATE.search(marshal.dumps(parts, 2)):
        return {
            table: [tuple(storable(v) if isinstance(v, str) else v for v in row) for row in rows]
            for table, rows in parts.items()
        }
    return parts


def _check(run: Run) -> None:
    if len({one.judge for one in run.judgements}) < len(run.judgements):
        raise ValueError("two of its judgements are by one judge")
    if not all(0 <= (share_of(one.points, one.max_points) or 0) <= 100 for one in run.judgements):
        raise ValueError("a judgement's points are out of range")
    rows = [*run.criteria, *(row for one in run.judgements for row in one.criteria)]
    if any(row.kind not in _CRITERION_KINDS for row in rows):
        raise ValueError("a criterion is not of the kind machine, judged, gate or metric")


def _texts(run: Run) -> list[Row]:
    texts: list[Row] = [(kind, None, text) for kind in _CASE if (text := getattr(run, kind))]
    if run.answer == "":
        # Or the transcript's last reply would stand for it.
        texts.append(("answer", None, ""))
    evidence = [f"{row.name}: {row.evidence}" for row in run.criteria if row.evidence]
    if run.judgements:
        counted = "\n".join(evidence)
        evidence += [
            f"{row.name}: {one.judge}: {row.evidence}"
            for one in run.judgements
            for row in one.criteria
            if row.evidence and row.evidence not in counted
        ]
    if evidence:
        texts.append(("evidence", None, "\n".join(evidence)))
    if run.outcome or run.notes:
        texts.append(("notes", None, "\n".join(filter(None, (run.outcome, run.notes)))))
    texts = [(kind, None, without_colour(text)) for kind, _, text in texts]
    if run.steps:
        texts.append(("transcript", *pack_steps(run.steps, storable)))
    if run.contexts:
        texts.append(("contexts", *pack_steps([Step("user", c) for c in run.contexts], storable)))
    return texts


def _criterion(position: int, row: Criterion) -> Row:
    amounts = real(row.points), real(row.max_points), real(row.weight)
    return position, row.name, row.kind, row.description, *amounts, row.evidence


def _judgement(one: Judgement) -> Row:
    details = as_json(dict(one.details)) if one.details else None
    points, max_points = real(one.points), real(one.max_points)
    return one.judge, share_of(points, max_points), points, max_points, details

"""A run's score, worked out from its criteria wherever it has any."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchdb._cards.rubric import Rubric, parse_rubric
from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields, load_json
from benchdb._core.reading.files import FilePath, read_text, refuse_conflict_markers
from benchdb._core.reading.values import parse_number
from benchdb._core.records import Criterion, Problem, Status, VersionClues, rubric_shape
from benchdb._formats.native.folder import RunFiles
from benchdb._formats.native.meta import RecordedStatus, recorded_status

# Metrics are stored at four decimals and totals at two, and each may have been rounded.
_ROUNDING = 0.0101


@dataclass(slots=True, kw_only=True)
class Score:
    status: Status
    points: float | None = None
    max_points: float | None = None
    outcome: str | None = None
    criteria: Sequence[Criterion] = ()
    rubric_shape: str | None = None
    # Set where the score's own file says which card version it was made from.
    version: VersionClues | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    problems: Sequence[Problem] = ()


def read_score(files: RunFiles, meta: Fields) -> Score:
    status = recorded_status(meta)
    if status == "error":
        return Score(status="error")
    is_oneshot = (meta.text("kind") or "").lower() == "oneshot"
    if files.score_json and (is_oneshot or not files.score_md):
        return _from_gates_and_metrics(load_json(files.score_json), meta)
    if files.score_md:
        return _from_rubric(files.score_md, meta, status)
    if files.is_weighted and (score := _from_scorecard(files.folder, meta)):
        return score
    return _from_meta(meta, status)


def load_score_sheet(path: FilePath) -> Rubric:
    """The rows of a score.md. Those not yet scored have no points."""
    text = read_text(path)
    refuse_conflict_markers(text, path)
    rubric = parse_rubric(text, path, scored=True)
    if not any(row.max_points for row in rubric.rows):
        message = (
            "has no rubric rows with points. "
            "Add a table headed `| # | Criterion | Max | Awarded | Evidence |`."
        )
        raise InputError(path, message)
    return rubric


def _from_rubric(path: str, meta: Fields, status: RecordedStatus | None) -> Score:
    rubric = load_score_sheet(path)
    criteria = [row.criterion() for row in rubric.rows]
    shape = rubric_shape(criteria)
    maximum = _sum([row.max_points for row in rubric.rows])
    blank = [row for row in rubric.rows if row.points is None]
    if blank and status == "complete" and _stored_total(meta) is not None:
        message = (
            f"{blank[0].name} has no award, though meta.yaml gives a score. "
            "Fill it in, or set `status: pending`."
        )
        raise InputError(path, message, blank[0].line)
    if status == "failed" and len(blank) == len(criteria):
        # Nobody fills in a sheet for an agent that gave nothing, and failures are data.
        return Score(
            status="scored", points=0, max_points=maximum, criteria=criteria, rubric_shape=shape
        )
    if blank:
        outcome = f"{len(blank)} of {len(criteria)} rows have no award"
        return Score(status="pending", outcome=outcome, criteria=criteria, rubric_shape=shape)

    points = _sum([row.points for row in rubric.rows])
    problems = list(_disagreements(meta, points, maximum, "score.md"))
    if meta.is_section("score"):
        stored = meta.section("score")
        for kind in ("machine", "judged"):
            part = _sum([row.points for row in rubric.rows if row.kind == kind])
            typed = stored.parsed(_parse_score, kind)
            if typed is not None and abs(typed[0] - part) > _ROUNDING:
                source = f"the {kind} rows of score.md"
                problems.append(
                    _disagreement(stored.path, stored.line(kind), typed[0], part, source)
                )
    if total := rubric.total:
        for typed_total, summed in ((total.points, points), (total.max_points, maximum)):
            if typed_total is not None and abs(typed_total - summed) > _ROUNDING:
                problems.append(_disagreement(path, total.line, typed_total, summed, "the rows"))
    return Score(
        status="scored",
        points=points,
        max_points=maximum,
        criteria=criteria,
        rubric_shape=shape,
        problems=problems,
    )


def _sum(amounts: list[Any]) -> float:
    # Without the rounding, 0.1 and 0.2 would not tie with 0.3.
    return round(math.fsum(amounts), 9)


def _from_gates_and_metrics(scores: Fields, meta: Fields) -> Score:
    scores.refuse_later_format()
    gates = [_gate(gate) for gate in scores.sections("gates")]
    failed = next((gate for gate in gates if not gate.points), None)
    metrics = [_metric(metric, required=failed is None) for metric in scores.sections("metrics")]
    stored = scores.number("score")
    if not gates and not metrics:
        if stored is None or not 0 <= stored <= 100:
            message = "has no gates, metrics or score from 0 to 100. Score the run again."
            raise InputError(scores.path, message)
        points = stored
    elif failed or not metrics:
        points = 0.0
    else:
        points = round(100 * _sum([metric.points for metric in metrics]) / len(metrics), 2)
        if stored is not None and abs(stored - points) <= _ROUNDING and 0 <= stored <= 100:
            # The scorer had the metrics before they were rounded.
            points = stored
    problems = list(_disagreements(meta, points, 100, "the gates and metrics of score.json"))
    if stored is not None and abs(stored - points) > _ROUNDING:
        problems.append(_disagreement(scores.path, None, stored, points, "its gates and metrics"))
    failure = ": ".join(filter(None, (failed.name, failed.evidence))) if failed else None
    known = ("gates", "metrics", "score", "reason", "card", "version", "prompt_sha256", "model")
    remaining = scores.to_data(without=(*known, "harness", "date", "format_version"))
    return Score(
        status="scored",
        points=points,
        max_points=100,
        outcome=scores.text("reason") or failure,
        criteria=gates + metrics,
        details={"score_json": remaining} if remaining else {},
        problems=problems,
    )


def _gate(gate: Fields) -> Criterion:
    name, passed = gate.required_text("name"), gate.boolean("passed")
    if passed is None:
        raise gate.error("passed", f"the gate `{name}` has no `passed`. Write true or false.")
    evidence = gate.text("reason", "detail")
    return Criterion(name=name, kind="gate", max_points=1, points=int(passed), evidence=evidence)


def _metric(metric: Fields, *, required: bool) -> Criterion:
    name, value = metric.required_text("name"), metric.number("value")
    if required if value is None else not 0 <= value <= 1:
        raise metric.error("value", f"the metric `{name}` has no value from 0 to 1. Give it one.")
    is_text = not isinstance(metric.get("detail"), Fields | list)
    evidence = metric.text("detail") if is_text else str(metric.to_data().get("detail"))
    return Criterion(name=name, kind="metric", max_points=1, points=value, evidence=evidence)


def _from_scorecard(folder: str, meta: Fields) -> Score | None:
    from benchdb._formats.scorecard import read_scorecard

    scorecard = read_scorecard(folder)
    if scorecard is None:
        return None
    problems = list(scorecard.problems)
    if scorecard.points is not None:
        problems += _disagreements(meta, scorecard.points, scorecard.max_points, "the scorecard")
    return Score(
        status="pending" if scorecard.points is None else "scored",
        points=scorecard.points,
        max_points=None if scorecard.points is None else scorecard.max_points,
        outcome=scorecard.verdict,
        criteria=scorecard.criteria,
        version=scorecard.version,
        details=scorecard.details,
        problems=problems,
    )


def _from_meta(meta: Fields, status: RecordedStatus | None) -> Score:
    stored = _stored_total(meta)
    if status == "pending" or (stored is None and status != "failed"):
        return Score(status="pending")
    points, maximum = stored or (0.0, None)
    problems = []
    if maximum is None and meta.is_section("score") and points:
        message = (
            "has a rubric's total but no score.md, so it is taken as out of 100. Add score.md."
        )
        problems.append(_warning(meta.path, meta.line("score"), message))
    maximum = maximum or 100
    if not 0 <= points <= maximum:
        raise meta.error("score", f"the score {points:g} is not from 0 to {maximum:g}. Correct it.")
    return Score(status="scored", points=points, max_points=maximum, problems=problems)


def _stored_total(meta: Fields) -> tuple[float, float | None] | None:
    """meta.yaml's points, and their maximum where it gives one."""
    if not meta.is_section("score"):
        score, total = meta, meta.parsed(_parse_score, "score")
    else:
        score = meta.section("score")
        total = score.parsed(_parse_score, "total")
    return total and (total[0], total[1] or score.number("max", "max_points"))


def _parse_score(text: str) -> tuple[float, float | None]:
    points, slash, maximum = text.replace("%", "/100").partition("/")
    if slash and parse_number(maximum) <= 0:
        raise ValueError("has no maximum above 0. Correct it.")
    return parse_number(points), parse_number(maximum) if slash else None


def _disagreements(meta: Fields, points: float, maximum: float, source: str) -> Iterator[Problem]:
    if stored := _stored_total(meta):
        # A bare score is a percentage, and a total is in points.
        is_total = meta.is_section("score")
        scale = (stored[1] or (maximum if is_total else 100)) / maximum
        readings = [points * scale] if stored[1] else [points * scale, points]
        if all(abs(stored[0] - reading) > _ROUNDING for reading in readings):
            line = meta.section("score").line("total") if is_total else meta.line("score")
            yield _disagreement(meta.path, line, stored[0], points * scale, source)


def _disagreement(path: str, line: int | None, stored: float, found: float, source: str) -> Problem:
    message = (
        f"{os.path.basename(path)} says {stored:g}, but the total from {source} is {found:g}, "
        "which counts. Correct one of the two."
    )
    return _warning(path, line, message)


def _warning(path: str, line: int | None, message: str) -> Problem:
    return Problem(path=path, line=line, severity="warning", message=message)

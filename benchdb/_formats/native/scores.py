"""A run's score, worked out from its criteria wherever it has any."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from benchdb._cards.rubric import Rubric
from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields, load_json
from benchdb._core.records import (
    PANEL_JOINT,
    Criterion,
    Judgement,
    Problem,
    Status,
    VersionClues,
    rubric_shape,
)
from benchdb._formats.native.folder import RunFiles
from benchdb._formats.native.meta import RecordedStatus, recorded_judge, recorded_status
from benchdb._formats.native.sheets import (
    UNNAMED_JUDGE,
    has_judged,
    judgement_of,
    judges_stack,
    mean_criteria,
    read_judgements,
    total,
)
from benchdb._formats.native.sheets import load_score_sheet as load_score_sheet
from benchdb._formats.native.stated import meant_total, parse_score, stated_total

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
    # Set where further sheets give the score: their judges, and how these were set up.
    judge: str | None = None
    stack: Mapping[str, str] = field(default_factory=dict)
    judgements: Sequence[Judgement] = ()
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
        return _from_sheets(files, load_score_sheet(files.score_md), meta, status)
    if files.is_weighted and (score := _from_scorecard(files.folder, meta)):
        return score
    score = _from_meta(meta, status)
    if files.further_sheets and score.status == "pending":
        return _from_sheets(files, Rubric((), None), meta, status)
    return score


def _from_sheets(
    files: RunFiles, rubric: Rubric, meta: Fields, status: RecordedStatus | None
) -> Score:
    """By score.md where that is filled in, else by the mean of the finished other judgements."""
    path = files.score_md or files.meta
    if not files.further_sheets:
        return _from_rubric(path, rubric, meta, status)
    problems: list[Problem] = []
    judge = recorded_judge(meta)
    others = read_judgements(files.further_sheets, rubric.rows, judge, problems)
    finished = [one for one in others if one.points is not None]
    is_filled = rubric.rows and all(row.points is not None for row in rubric.rows)
    if finished and not is_filled:
        score = _from_mean(finished)
        if score.points is not None and score.max_points:
            problems += _disagreements(meta, score.points, score.max_points, "its judgements")
    elif rubric.rows:
        score = _from_rubric(path, rubric, meta, status)
    else:
        score = Score(status="pending", outcome="no judgement is finished")
    if has_judged(rubric.rows):
        own = [row.criterion() for row in rubric.rows]
        others.insert(0, judgement_of(judge or UNNAMED_JUDGE, own, {}))
    return replace(score, judgements=others, problems=[*score.problems, *problems])


def _from_mean(judgements: Sequence[Judgement]) -> Score:
    judgements = sorted(judgements, key=lambda one: one.judge)
    criteria = mean_criteria(judgements)
    return Score(
        status="scored",
        points=round(total(one.points for one in judgements) / len(judgements), 9),
        max_points=judgements[0].max_points,
        criteria=criteria,
        rubric_shape=rubric_shape(criteria),
        judge=PANEL_JOINT.join(one.judge for one in judgements),
        stack=judges_stack(judgements),
    )


def _from_rubric(path: str, rubric: Rubric, meta: Fields, status: RecordedStatus | None) -> Score:
    criteria = [row.criterion() for row in rubric.rows]
    shape = rubric_shape(criteria)
    maximum = total([row.max_points for row in rubric.rows])
    blank = [row for row in rubric.rows if row.points is None]
    if blank and status == "complete" and stated_total(meta) is not None:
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

    points = total([row.points for row in rubric.rows])
    problems = list(_disagreements(meta, points, maximum, "score.md"))
    if meta.is_section("score"):
        stored = meta.section("score")
        for kind in ("machine", "judged"):
            part = total([row.points for row in rubric.rows if row.kind == kind])
            typed = stored.parsed(parse_score, kind)
            if typed is not None and abs(typed[0] - part) > _ROUNDING:
                source = f"the {kind} rows of score.md"
                problems.append(
                    _disagreement(stored.path, stored.line(kind), typed[0], part, source)
                )
    if row := rubric.total:
        for typed_total, summed in ((row.points, points), (row.max_points, maximum)):
            if typed_total is not None and abs(typed_total - summed) > _ROUNDING:
                problems.append(_disagreement(path, row.line, typed_total, summed, "the rows"))
    return Score(
        status="scored",
        points=points,
        max_points=maximum,
        criteria=criteria,
        rubric_shape=shape,
        problems=problems,
    )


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
        points = round(100 * total([metric.points for metric in metrics]) / len(metrics), 2)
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
    problems: list[Problem] = []
    stated = meant_total(meta, problems)
    if status == "pending" and stated and stated.points:
        message = "has a score, which `status: pending` keeps from counting. Set it to complete."
        problems = [Problem.warning(meta.path, message, meta.line("status"))]
    if status == "pending" or (stated is None and status != "failed"):
        return Score(status="pending", problems=problems)
    points, maximum = stated or (0.0, None)
    maximum = maximum or 100
    if not 0 <= points <= maximum:
        raise meta.error("score", f"the score {points:g} is not from 0 to {maximum:g}. Correct it.")
    return Score(status="scored", points=points, max_points=maximum, problems=problems)


def _disagreements(meta: Fields, points: float, maximum: float, source: str) -> Iterator[Problem]:
    if stored := stated_total(meta):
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
    return Problem.warning(path, message, line)

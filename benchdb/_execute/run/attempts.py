"""What one attempt came to, and the run folder that records it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from benchdb._core.records import Status
from benchdb._core.wording import percent
from benchdb._execute.record.folders import create_run, folder_name

_KEPT_CHARACTERS = 16_000


@dataclass(frozen=True, slots=True)
class Gate:
    name: str
    passed: bool
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    # From 0 to 1.
    value: float
    detail: str | None = None


@dataclass(frozen=True, slots=True)
class CheckedRows:
    """What a rubric's checks awarded."""

    points: float
    max_points: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Grade:
    gates: Sequence[Gate] = ()
    metrics: Sequence[Metric] = ()
    # The kind of failure, and its particulars; None for full marks.
    failure: str | None = None
    cause: str | None = None
    # The infrastructure gave no valid score.
    is_error: bool = False
    # A judge or a person has yet to score it.
    is_pending: bool = False
    # For a card with a rubric, in place of gates and metrics.
    sheet: CheckedRows | None = None

    @property
    def status(self) -> Status:
        return "error" if self.is_error else "pending" if self.is_pending else "scored"

    @property
    def score(self) -> float | None:
        if self.status != "scored":
            return None
        if self.sheet:
            return percent(self.sheet.points, self.sheet.max_points)
        if not self.metrics or not all(gate.passed for gate in self.gates):
            return 0.0
        return round(100 * fmean(metric.value for metric in self.metrics), 2)

    @property
    def reason(self) -> str | None:
        if self.failure and not self.cause:
            return self.failure.replace("_", " ")
        return f"{self.failure}: {self.cause}" if self.failure else None

    def reworded(self, change: Callable[[str], str]) -> "Grade":
        return replace(
            self,
            gates=[replace(g, reason=g.reason and change(g.reason)) for g in self.gates],
            metrics=[replace(m, detail=m.detail and change(m.detail)) for m in self.metrics],
            cause=self.cause and change(self.cause),
        )


def no_score(failure: str, cause: object) -> Grade:
    return Grade(failure=failure, cause=str(cause), is_error=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    verdict: Grade
    seconds: float | None = None
    tokens_in: int | None = None
    tokens_cached: int | None = None
    tokens_out: int | None = None
    cost_usd: float | None = None
    turns: int | None = None
    # By their paths within the run folder.
    files: Mapping[str, str | bytes] = field(default_factory=dict)
    stack: Mapping[str, str] = field(default_factory=dict)
    # More keys for meta.yaml.
    details: Mapping[str, Any] = field(default_factory=dict)


def transcript(messages: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """The file that holds chat messages, one on each line."""
    lines = (json.dumps(message) + "\n" for message in messages)
    return {"transcript.jsonl": "".join(lines)}


def shortened(output: str, most: int = _KEPT_CHARACTERS) -> str:
    """Keeps both ends, because a fault is named at one or the other."""
    if len(output) <= most:
        return output
    left_out = len(output) - most
    return f"{output[: most // 2]}\n[{left_out} characters left out]\n{output[-(most // 2) :]}"


def write_run(
    runs: Path, head: Mapping[str, Any], attempt: Attempt, dataset: str | None = None
) -> Path:
    """head is how meta.yaml starts."""
    verdict = attempt.verdict
    files = dict(attempt.files)
    if dataset:
        # These come by the thousand, so they get a folder of their own and one file less.
        runs /= folder_name(dataset)
        if len(verdict.metrics) > 1:
            head = {**head, "metrics": {one.name: bool(one.value) for one in verdict.metrics}}
    elif verdict.status == "scored" and not verdict.sheet:
        files["score.json"] = json.dumps(_score_document(head, verdict), indent=2) + "\n"
    return create_run(runs, _meta(head, attempt), files)


def _meta(head: Mapping[str, Any], attempt: Attempt) -> dict[str, Any]:
    verdict, sheet = attempt.verdict, attempt.verdict.sheet
    status: str = verdict.status
    score: object = verdict.score
    if status == "scored":
        is_unfinished = any(gate.name == "finished" and not gate.passed for gate in verdict.gates)
        status = "failed" if is_unfinished or (sheet and verdict.failure) else "complete"
    if sheet and status == "complete":
        score = {"machine": sheet.points, "judged": 0, "total": sheet.points}
    elif sheet:
        score = None
    return {
        "format_version": 1,
        **head,
        **({} if sheet or verdict.is_pending else {"kind": "oneshot"}),
        "stack": {**head["stack"], **attempt.stack},
        **attempt.details,
        "run": {
            "wall_seconds": None if attempt.seconds is None else round(attempt.seconds, 4),
            "tokens_in": attempt.tokens_in,
            **({} if attempt.tokens_cached is None else {"tokens_cached": attempt.tokens_cached}),
            "tokens_out": attempt.tokens_out,
            "cost_usd": attempt.cost_usd,
            "turns": attempt.turns,
        },
        "status": status,
        "error_category": verdict.failure or "none",
        "reason": verdict.reason,
        "score": score,
    }


def _score_document(head: Mapping[str, Any], verdict: Grade) -> dict[str, Any]:
    return {
        "card": head["benchmark"],
        "version": head.get("prompt_version"),
        "prompt_sha256": head.get("prompt_sha256"),
        "model": head["model"],
        "harness": head["harness"],
        "date": head["date"],
        "gates": [asdict(gate) for gate in verdict.gates],
        "metrics": [asdict(metric) for metric in verdict.metrics],
        "score": verdict.score,
        "reason": verdict.reason,
    }

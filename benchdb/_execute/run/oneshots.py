"""Scores what an agent left in its folder, by the card's checks and its scorer command."""

import asyncio
import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchdb._cards import Card
from benchdb._core.errors import InputError
from benchdb._core.folders import is_file_within
from benchdb._core.processes import Finished
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import as_number, as_object, as_text
from benchdb._core.reading.limits import MAX_TYPED_BYTES
from benchdb._execute.record.check_kinds import CheckTimedOut
from benchdb._execute.record.checks import Check, load_checks
from benchdb._execute.record.commands import fill, read_command
from benchdb._execute.record.prompts import RESULT_FILE, needs_result_file
from benchdb._execute.record.replies import without_thinking
from benchdb._execute.run.attempts import Gate, Grade, Metric, no_score
from benchdb._execute.run.sandbox import SETUP_LIMITS, Sandbox, scratch_folder

_DEFAULT_RUN_SECONDS = 900
# A card's own gates and metrics cannot take these names.
OWN_GATES = ("run_budget", "finished")
_SCORER_SHAPE = '{"gates": [{"name", "passed"}], "metrics": [{"name", "value" from 0 to 1}]}'


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultTask:
    """A one-shot card, whose answer is result.json and whatever else the agent leaves."""

    card: Card
    checks: Sequence[Check]
    scorer: Sequence[str]
    # A file or folder to lay over the workspace, or a command to run in it.
    solution: Path | Sequence[str] | None

    async def score(self, work: Path, reply: str, sandbox: Sandbox) -> Grade:
        no_reply = None if without_thinking(reply).strip() else "there is no reply"
        if fault := _result_fault(work) if needs_result_file(self.card) else no_reply:
            return Grade(gates=[Gate("finished", False, fault)], failure="no_result", cause=fault)
        if not self.checks and not self.scorer:
            return Grade(is_pending=True)
        gates, metrics = [Gate("finished", True)], []
        for check in self.checks:
            try:
                passed, evidence = await asyncio.to_thread(check.run, work, reply)
            except CheckTimedOut as error:
                return no_score("scorer_error", error.message)
            if check.is_gate:
                gates.append(Gate(check.name, passed, evidence))
            else:
                metrics.append(Metric(check.name, float(passed), evidence))
        if self.scorer and all(gate.passed for gate in gates):
            finished = await self.run_beside_card(self.scorer, work, sandbox)
            if finished.overrun or finished.exit_code != 0:
                return no_score("scorer_error", finished.overrun or finished.last_words)
            try:
                more_gates, more_metrics = _read_scores(finished.stdout)
            except ValueError as error:
                return no_score("scorer_error", error)
            gates += more_gates
            metrics += more_metrics
        verdict = _judged(gates, metrics)
        if self.card.dataset is not None and verdict.failure:
            return replace(verdict, failure="wrong_answer", cause=None)
        return verdict

    async def run_beside_card(
        self, template: Sequence[str], work: Path, sandbox: Sandbox
    ) -> Finished:
        """In a new sandbox, the only kind that holds a copy of the card's folder."""
        folder = self.card.path.parent
        with scratch_folder() as scratch:
            shutil.copytree(folder, scratch / "card", symlinks=True)
            place = sandbox.place(scratch)
            template = [
                f"{{card_dir}}/{name}" if _is_beside(name, folder) else name for name in template
            ]
            values = {"card_dir": place / "card", "workdir": place / "work"}
            work.replace(scratch / "work")
            try:
                return await sandbox.run(
                    fill(sandbox.resolve(template), values),
                    scratch,
                    limits=replace(SETUP_LIMITS, seconds=max(run_seconds(self.card), 120)),
                    network=self.card.has_network,
                )
            finally:
                (scratch / "work").replace(work)


def _is_beside(name: str, folder: Path) -> bool:
    return not os.path.isabs(name) and ".." not in name and os.path.isfile(folder / name)


def run_seconds(card: Card) -> float:
    return card.fields.section("budget").positive("run_seconds", _DEFAULT_RUN_SECONDS)


def load_result_task(card: Card) -> ResultTask:
    fields = card.fields
    checks, scorer = load_checks(fields), read_command(fields, "scorer")
    if checks and not scorer and all(check.is_gate for check in checks):
        raise fields.error("checks", "has only gates, so it can only score 0. Add a metric check.")
    for check in checks:
        if check.name in OWN_GATES:
            message = f"`{check.name}` is the name of a built-in gate. Rename the check."
            raise InputError(card.path, message, check.line)
    solution: Path | Sequence[str] | None = None
    if isinstance(fields.get("solution"), list):
        solution = read_command(fields, "solution")
    elif name := fields.text("solution"):
        solution = card.path.parent / name
        if not os.path.exists(solution):
            message = f"the solution {name} is not beside the card. Write a command as a list."
            raise fields.error("solution", message)
    return ResultTask(card=card, checks=checks, scorer=scorer, solution=solution)


def _result_fault(work: Path) -> str | None:
    if not is_file_within(str(work / RESULT_FILE), str(work)):
        return f"there is no {RESULT_FILE}"
    try:
        result = read_json(work / RESULT_FILE, MAX_TYPED_BYTES)
    except InputError as error:
        return f"{RESULT_FILE} {error.message.partition('. ')[0]}"
    return None if isinstance(result, dict) else f"{RESULT_FILE} holds no JSON object"


def _judged(gates: list[Gate], metrics: list[Metric]) -> Grade:
    names = [gate.name for gate in gates] + [metric.name for metric in metrics]
    if len(set(names)) < len(names) or "run_budget" in names:
        return no_score("scorer_error", "two gates or metrics have one name")
    verdict = Grade(gates=gates, metrics=metrics)
    for gate in gates:
        if not gate.passed:
            cause = f"{gate.name}: {gate.reason}" if gate.reason else gate.name
            return replace(verdict, failure="gate_failed", cause=cause)
    if not metrics:
        return no_score("scorer_error", "the scorer gave no metric")
    short = ", ".join(metric.name for metric in metrics if metric.value < 1)
    return replace(verdict, failure="below_full_marks", cause=short) if short else verdict


def _read_scores(printed: str) -> tuple[list[Gate], list[Metric]]:
    """From the whole output, else from its last line, below whatever the scorer logged."""
    for text in (printed, printed.strip().rpartition("\n")[2]):
        try:
            document = as_object(json.loads(text))
        except (ValueError, RecursionError):
            continue
        gates, metrics = document.get("gates", []), document.get("metrics", [])
        if (gates or metrics) and isinstance(gates, list) and isinstance(metrics, list):
            return list(map(_gate, gates)), list(map(_metric, metrics))
    raise ValueError(f"the scorer must print JSON: {_SCORER_SHAPE}")


def _gate(item: Any) -> Gate:
    name, passed = as_text(as_object(item).get("name")), as_object(item).get("passed")
    if name is None or not isinstance(passed, bool):
        raise ValueError(f"the gate {name or ''} needs a name, and `passed` as true or false")
    return Gate(name, passed, as_text(item.get("reason")))


def _metric(item: Any) -> Metric:
    name, value = as_text(as_object(item).get("name")), as_object(item).get("value")
    number = float(value) if isinstance(value, bool) else as_number(value)
    if name is None or number is None or not 0 <= number <= 1:
        raise ValueError(f"the metric {name or ''} needs a name, and a `value` from 0 to 1")
    return Metric(name, round(number, 4), as_text(item.get("detail")))

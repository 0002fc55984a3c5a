"""One trial folder as a run."""

import os
from collections.abc import Iterator
from dataclasses import asdict

from benchdb._core.errors import InputError
from benchdb._core.metric_names import sense_of
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_number,
    as_object,
    as_objects,
    as_text,
    as_time,
    at,
    first_known,
    required_text,
    seconds_between,
    sum_of_known,
)
from benchdb._core.reading.limits import LONGEST_OUTCOME
from benchdb._core.records import Criterion, Metric, Record, Run, VersionClues
from benchdb._formats.discovery import Unit
from benchdb._formats.harbor import outputs
from benchdb._formats.harbor.layout import JobContext
from benchdb._formats.harbor.result import (
    ORACLE,
    batch_row_of,
    exceptions_of,
    has_valid_reward,
    load_result,
    recorded_rewards,
    rewards_of,
    score_key,
)
from benchdb._formats.redaction import Redactor


def read_trial(unit: Unit) -> Iterator[Record]:
    path, job = unit.files[0], JobContext.of(unit)
    result = load_result(path)
    task = required_text(result, "task_name", path)
    row = batch_row_of(result, path, unit.scope, job.project)
    redactor = Redactor(result.get("config"))

    is_valid = has_valid_reward(result)
    criteria = list(_criteria(result, unit, redactor)) if is_valid else []
    rewards = recorded_rewards(result) if is_valid else {}
    main = score_key(list(rewards))
    for name, value in rewards_of(result).items() if is_valid else ():
        # A reward is there to be maximised, but verifiers also record counts and error rates.
        sense = sense_of(name)
        is_merit = 0 <= value <= 1 and sense.is_quality and sense.better is None
        yield Metric(
            suite=row.suite, name=name, better="higher" if is_merit else None, is_main=name == main
        )
    outcome = _failure(result, unit, redactor)
    regraded = as_text(at(result, "config", "source_trial", "trial_id"))

    steps = as_objects(result.get("step_results"))
    transcript, problems = outputs.transcript(unit, [_name(step) for step in steps])
    yield from problems
    parts = [result] if result.get("agent_result") or not steps else steps
    usages = [as_object(part.get("agent_result")) for part in parts]
    cost = sum_of_known(as_amount(usage.get("cost_usd")) for usage in usages)
    tokens_in = sum_of_known(as_count(usage.get("n_input_tokens")) for usage in usages)
    tokens_out = sum_of_known(as_count(usage.get("n_output_tokens")) for usage in usages)
    tokens_cached = sum_of_known(as_count(usage.get("n_cache_tokens")) for usage in usages)
    episodes = (as_count(at(usage, "metadata", "n_episodes")) for usage in usages)
    run = Run(
        run=f"{task}/{required_text(result, 'id', path)}",
        card=task,
        version=VersionClues(card_hash=_checksum(result, unit)),
        **asdict(row),
        is_batch_unfinished=job.is_job_unfinished,
        started_at=as_time(result.get("started_at")),
        status="scored" if is_valid else "error",
        metrics={name: as_number(value) for name, value in rewards.items()},
        outcome=outcome or (None if is_valid else "no valid reward was recorded"),
        is_oracle=row.harness == ORACLE,
        cost_usd=first_known(cost, transcript.cost_usd),
        duration_s=None if regraded else _duration(result),
        tokens_in=first_known(tokens_in, transcript.tokens_in),
        tokens_cached=first_known(tokens_cached, transcript.tokens_cached),
        tokens_out=first_known(tokens_out, transcript.tokens_out),
        turns=first_known(sum_of_known(episodes), transcript.turns),
        tags=job.tags,
        prompt=next((redactor.text(s.text) for s in transcript.steps if s.kind == "user"), None),
        reason=outputs.test_output(unit, None, redactor) if rewards.get(main or "") != 1 else None,
        criteria=criteria,
        stack=_stack(result, row.harness, job),
        steps=redactor.steps(transcript.steps),
        artifacts=outputs.artifacts(unit, redactor),
        details=redactor.data(_details(result)),
    )
    if regraded:
        # It grades the earlier trial's work again, and repeats that trial's cost.
        run.result, run.revised_at = f"regrade of {regraded}", run.started_at
        if is_valid:
            run.supersedes = [f"{task}/{regraded}"]
        else:
            run.cost_usd = run.tokens_in = run.tokens_cached = run.tokens_out = None
    yield run


def _criteria(result: JsonObject, unit: Unit, redactor: Redactor) -> Iterator[Criterion]:
    steps = as_objects(result.get("step_results"))
    for step, fields in [(None, result), *((_name(step), step) for step in steps)]:
        rewards = rewards_of(fields)
        main = score_key(list(rewards))
        for name, value in rewards.items():
            yield Criterion(
                name=name if step is None else f"{step}/{name}",
                kind="metric",
                points=value,
                evidence=outputs.test_output(unit, step, redactor) if name == main else None,
            )


def _name(step: JsonObject) -> str:
    return as_text(step.get("step_name")) or "step"


def _failure(result: JsonObject, unit: Unit, redactor: Redactor) -> str | None:
    for exception in exceptions_of(result):
        parts = (as_text(exception.get(name)) for name in ("exception_type", "exception_message"))
        return redactor.text(": ".join(filter(None, parts)))[:LONGEST_OUTCOME] or None
    exit_code = outputs.exit_code(unit)
    return exit_code and f"the agent or solution exited with code {exit_code}"


def _checksum(result: JsonObject, unit: Unit) -> str:
    """Harbor plans to drop task_checksum for the digest in the lock file."""
    lock = os.path.join(unit.path, "lock.json")
    checksum = as_text(result.get("task_checksum"))
    if checksum is None and lock in unit.files:
        checksum = as_text(at(read_json(lock), "task", "digest"))
    if checksum is None:
        message = "has no `task_checksum`. Restore the file as Harbor wrote it."
        raise InputError(unit.files[0], message)
    return checksum.removeprefix("sha256:")


def _duration(result: JsonObject) -> float | None:
    """The agent's own time. Building the environment can take longer, and is not its doing."""
    parts = [result, *as_objects(result.get("step_results"))]
    phases = [as_object(part.get("agent_execution")) for part in parts]
    timed = [phase for phase in phases if phase] or [result]
    return sum_of_known(
        seconds_between(phase.get("started_at"), phase.get("finished_at")) for phase in timed
    )


def _stack(result: JsonObject, harness: str, job: JobContext) -> dict[str, str]:
    versions = {
        harness: as_text(at(result, "agent_info", "version")),
        "harbor": job.release,
    }
    return {name: version for name, version in versions.items() if version and version != "unknown"}


def _details(result: JsonObject) -> JsonObject:
    """All but the trial's address on the machine that ran it, and its token ids."""
    details = {name: value for name, value in result.items() if name != "trial_uri"}
    for part in [details, *as_objects(details.get("step_results"))]:
        as_object(part.get("agent_result")).pop("rollout_details", None)
    return details

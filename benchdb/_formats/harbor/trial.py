"""One trial folder as a run."""

import os
from collections.abc import Iterator
from dataclasses import asdict

from benchdb._core.errors import InputError
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_object,
    as_objects,
    as_text,
    as_time,
    first_known,
    seconds_between,
    sum_of_known,
)
from benchdb._core.records import Criterion, Problem, Record, Run, Status, VersionClues
from benchdb._formats import scales
from benchdb._formats.discovery import Unit
from benchdb._formats.harbor import outputs
from benchdb._formats.harbor.layout import Surroundings
from benchdb._formats.harbor.result import (
    ORACLE,
    competitor_of,
    exceptions_of,
    has_valid_reward,
    load_result,
    recorded_rewards,
    required_text,
    rewards_of,
    score_key,
)
from benchdb._formats.redaction import Redactor

_LONGEST_OUTCOME = 500


def read_trial(unit: Unit) -> Iterator[Record]:
    path, surroundings = unit.files[0], Surroundings.of(unit)
    result = load_result(path)
    task = required_text(result, "task_name", path)
    competitor = competitor_of(result, path, unit.scope, surroundings.project)
    redactor = Redactor(result.get("config"))

    is_valid = has_valid_reward(result)
    criteria = list(_criteria(result, unit, surroundings, redactor)) if is_valid else []
    key = score_key(list(recorded_rewards(result)))
    score = next((criterion for criterion in criteria if criterion.name == key), None)
    outcome = _failure(result, unit, redactor)
    status: Status = "scored"
    if not is_valid:
        status, outcome = "error", outcome or "no valid reward was recorded"
    elif score is None:
        status, outcome = "pending", "none of its rewards is named `reward`"
    elif score.max_points is None:
        status, outcome = "pending", scales.UNKNOWN_SCALE
    if not surroundings.has_job and (message := scoring_warning(result, unit, surroundings)):
        yield Problem(path=path, severity="warning", message=message)

    steps = as_objects(result.get("step_results"))
    transcript, problems = outputs.transcript(unit, [_name(step) for step in steps])
    yield from problems
    parts = [result] if result.get("agent_result") or not steps else steps
    usages = [as_object(part.get("agent_result")) for part in parts]
    cost = sum_of_known(as_amount(usage.get("cost_usd")) for usage in usages)
    tokens_in = sum_of_known(as_count(usage.get("n_input_tokens")) for usage in usages)
    tokens_out = sum_of_known(as_count(usage.get("n_output_tokens")) for usage in usages)
    tokens_cached = sum_of_known(as_count(usage.get("n_cache_tokens")) for usage in usages)
    episodes = (as_count(as_object(usage.get("metadata")).get("n_episodes")) for usage in usages)
    yield Run(
        run=f"{task}/{required_text(result, 'id', path)}",
        card=task,
        version=VersionClues(card_hash=_checksum(result, unit)),
        **asdict(competitor),
        started_at=as_time(result.get("started_at")),
        status=status,
        points=score.points if score else None,
        max_points=score.max_points if score else None,
        outcome=outcome,
        is_oracle=competitor.harness == ORACLE,
        cost_usd=first_known(cost, transcript.cost_usd),
        duration_s=_duration(result),
        tokens_in=first_known(tokens_in, transcript.tokens_in),
        tokens_cached=first_known(tokens_cached, transcript.tokens_cached),
        tokens_out=first_known(tokens_out, transcript.tokens_out),
        turns=first_known(sum_of_known(episodes), transcript.turns),
        tags=surroundings.tags,
        criteria=criteria,
        stack=_stack(result, competitor.harness, surroundings),
        steps=redactor.steps(transcript.steps),
        artifacts=outputs.artifacts(unit, redactor),
        details=redactor.data(_details(result)),
    )


def scoring_warning(result: JsonObject, unit: Unit, surroundings: Surroundings) -> str | None:
    """Why a trial with a valid reward has no score."""
    if not has_valid_reward(result):
        return None
    key = score_key(list(recorded_rewards(result)))
    if key is None:
        return (
            "has trials with several rewards and none named `reward`, so they stay pending and "
            "their rewards are kept as criteria. Have the verifier write a `reward` key."
        )
    values = [rewards_of(result)[key], *surroundings.extremes.get(key, ())]
    if scales.scale_of(key, values, unit.scope.settings).maximum is None:
        return scales.out_of_range_message(key, values)
    return None


def _criteria(
    result: JsonObject, unit: Unit, surroundings: Surroundings, redactor: Redactor
) -> Iterator[Criterion]:
    steps = as_objects(result.get("step_results"))
    for step, fields in [(None, result), *((_name(step), step) for step in steps)]:
        rewards = rewards_of(fields)
        key = score_key(list(rewards))
        for name, value in rewards.items():
            values = [value, *surroundings.extremes.get(name, ())]
            scale = scales.scale_of(name, values, unit.scope.settings)
            test_output = outputs.test_output(unit, step, redactor) if name == key else None
            yield Criterion(
                name=name if step is None else f"{step}/{name}",
                kind="metric",
                points=scale.points(value),
                max_points=scale.maximum,
                evidence="\n".join(filter(None, (scale.remark(value), test_output))) or None,
            )


def _name(step: JsonObject) -> str:
    return as_text(step.get("step_name")) or "step"


def _failure(result: JsonObject, unit: Unit, redactor: Redactor) -> str | None:
    for exception in exceptions_of(result):
        parts = (as_text(exception.get(name)) for name in ("exception_type", "exception_message"))
        return redactor.text(": ".join(filter(None, parts)))[:_LONGEST_OUTCOME] or None
    exit_code = outputs.exit_code(unit)
    return exit_code and f"the agent or solution exited with code {exit_code}"


def _checksum(result: JsonObject, unit: Unit) -> str:
    """Harbor plans to drop task_checksum for the digest in the lock file."""
    lock = os.path.join(unit.path, "lock.json")
    checksum = as_text(result.get("task_checksum"))
    if checksum is None and lock in unit.files:
        checksum = as_text(as_object(as_object(read_json(lock)).get("task")).get("digest"))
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


def _stack(result: JsonObject, harness: str, surroundings: Surroundings) -> dict[str, str]:
    versions = {
        harness: as_text(as_object(result.get("agent_info")).get("version")),
        "harbor": surroundings.release,
    }
    return {name: version for name, version in versions.items() if version and version != "unknown"}


def _details(result: JsonObject) -> JsonObject:
    """All but the trial's address on the machine that ran it, and its token ids."""
    details = {name: value for name, value in result.items() if name != "trial_uri"}
    for part in [details, *as_objects(details.get("step_results"))]:
        as_object(part.get("agent_result")).pop("rollout_details", None)
    return details

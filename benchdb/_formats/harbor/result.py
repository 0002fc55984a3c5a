"""What one trial's result.json says: who ran, under which settings, and whether it counts."""

import os
import re
from dataclasses import dataclass
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.folders import Scope
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import (
    JsonObject,
    as_number,
    as_object,
    as_objects,
    as_text,
    at,
)
from benchdb._formats.redaction import Redactor
from benchdb._formats.variants import setup_of, variant_of
from benchdb._formats.weights import model_name, without_weights

RESULT = "result.json"
ORACLE = "oracle"
MAIN_REWARD = "reward"

# A local dataset is named after its folder, and unrelated projects all have these.
_NO_DATASET = frozenset({"", "adhoc", "dataset", "datasets", "tasks"})
# The exceptions after which Harbor 0.26 calls a reward invalid. Earlier releases record no
# verdict, and are held to the same rule so that their means compare.
_INFRASTRUCTURE_FAULTS = frozenset(
    """
    AddTestsDirError AgentAuthenticationError AgentSetupTimeoutError ApiConnectionClosedError
    ApiConnectionError APIConnectionError ApiError APIError ApiInternalServerError
    ApiOverloadedError ApiProviderResourceNotFoundError ApiRateLimitError ApiResponseStalledError
    APIResponseValidationError ApiUsageLimitError AuthenticationError BadRequestError
    BudgetExceededError CancelledError DownloadVerifierDirError DspyImportError
    EnvironmentStartTimeoutError GKEExecStreamClosedError GKEPodNotFoundError HealthcheckError
    InternalServerError MemoryLimitExceededError MissingExtraError ModelNotFoundError
    NetworkConnectionError NotFoundError PermissionDeniedError RateLimitError RegradeError
    RewardFileEmptyError RewardFileNotFoundError RuntimeRequestError SandboxBuildFailedError
    SandboxLikelyOutOfMemoryError ServiceOperationsUnsupportedError ServiceUnavailableError
    SSHAccessError Timeout UnknownApiError UnprocessableEntityError
    UnsupportedModelParametersError UnsupportedParamsError VercelScopeError
    VerifierOutputParseError VerifierTimeoutError
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchRow:
    """The row of batch_summary that a trial belongs to."""

    suite: str
    batch: str | None
    variant: str
    model: str
    harness: str
    setup: str


def load_result(path: str) -> JsonObject:
    """A job's or a trial's result file."""
    result = read_json(path)
    if not isinstance(result, dict):
        raise InputError(path, "is not a Harbor result. Restore the file.")
    version = as_number(result.get("schema_version")) or 1
    if version > 1:
        message = (
            f"has schema_version {version:g}, and this benchdb reads up to 1. Upgrade benchdb."
        )
        raise InputError(path, message)
    return result


def has_dataset_name(source: str | None) -> bool:
    return (source or "").lower() not in _NO_DATASET


def batch_row_of(result: JsonObject, path: str, scope: Scope, project: str | None) -> BatchRow:
    config, agent = as_object(result.get("config")), as_object(result.get("agent_info"))
    harness = as_text(agent.get("name"))
    if harness is None:
        raise InputError(path, "has no `agent_info.name`. Restore the file as Harbor wrote it.")
    source = as_text(result.get("source"))
    dataset = source if has_dataset_name(source) else project or "adhoc"
    arguments, conditions = Redactor(config).data([_agent_settings(config), _conditions(config)])
    model = model_name(_model(agent, config), arguments, scope.settings)
    return BatchRow(
        suite=scope.suite(os.path.dirname(path), own=f"harbor:{dataset}"),
        batch=_batch(config),
        variant=variant_of(conditions, scope.settings.ignored_arguments),
        model=ORACLE if harness == ORACLE else model,
        harness=harness,
        setup=setup_of(without_weights(arguments), scope.settings.ignored_arguments),
    )


def rewards_of(fields: JsonObject) -> dict[str, float]:
    """The finite rewards of a trial or of one of its steps."""
    numbers = {name: as_number(value) for name, value in recorded_rewards(fields).items()}
    return {name: number for name, number in numbers.items() if number is not None}


def recorded_rewards(fields: JsonObject) -> JsonObject:
    return as_object(at(fields, "verifier_result", "rewards"))


def score_key(names: list[str]) -> str | None:
    """Which reward is the main one. Several, with none called `reward`, are equals."""
    return MAIN_REWARD if MAIN_REWARD in names else names[0] if len(names) == 1 else None


def exceptions_of(result: JsonObject) -> list[JsonObject]:
    parts = [result, *as_objects(result.get("step_results"))]
    return as_objects([part.get("exception_info") for part in parts])


def has_valid_reward(result: JsonObject) -> bool:
    rewards = rewards_of(result)
    key = score_key(list(recorded_rewards(result)))
    if not rewards or (key is not None and key not in rewards):
        return False
    verdict = result.get("reward_valid")
    if isinstance(verdict, bool):
        return verdict
    kinds = (as_text(exception.get("exception_type")) for exception in exceptions_of(result))
    return _INFRASTRUCTURE_FAULTS.isdisjoint(kinds)


def _batch(config: JsonObject) -> str | None:
    """From the trial alone, since its job's files may be absent. Job names are not unique."""
    job_id = as_text(config.get("job_id"))
    return job_id and f"{_last_part(config.get('trials_dir')) or 'job'}_{job_id[:8]}"


def _model(agent: JsonObject, config: JsonObject) -> str:
    # One release splits provider/name where another keeps it whole.
    model = as_object(agent.get("model_info"))
    name, provider = as_text(model.get("name")), as_text(model.get("provider"))
    if name is None:
        return as_text(at(config, "agent", "model_name")) or "unknown"
    return f"{provider}/{name}" if provider else name


def _conditions(config: JsonObject) -> JsonObject:
    """What makes the task harder or easier for any agent."""
    agent = as_object(config.get("agent"))
    multiplier = config.get("agent_timeout_multiplier") or config.get("timeout_multiplier")
    return {
        "timeout_multiplier": None if multiplier == 1 else multiplier,
        "timeout_sec": agent.get("override_timeout_sec"),
        "max_timeout_sec": agent.get("max_timeout_sec"),
        "user_agent": at(config, "user_agent", "model_name"),
    }


def _agent_settings(config: JsonObject) -> JsonObject:
    agent = as_object(config.get("agent"))
    skills = agent.get("skills")
    servers = as_objects(agent.get("mcp_servers"))
    arguments = {
        "skills": sorted(map(_last_part, skills)) if isinstance(skills, list) else None,
        "mcp_servers": sorted(as_text(server.get("name")) or "" for server in servers),
        "extra_instructions": _extra_instructions(config),
        **as_object(agent.get("kwargs")),
    }
    # The first is the agent's release, a stack entry. The second is a table of prices.
    return {
        name: value for name, value in arguments.items() if name not in ("version", "model_info")
    }


def _extra_instructions(config: JsonObject) -> list[Any]:
    texts, paths = config.get("extra_instructions"), config.get("extra_instruction_paths")
    names = [_last_part(path) for path in paths] if isinstance(paths, list) else []
    return [*texts, *names] if isinstance(texts, list) else names


def _last_part(path: Any) -> str:
    return re.split(r"[/\\]", (as_text(path) or "").rstrip("/\\"))[-1]

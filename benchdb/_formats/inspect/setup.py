"""How a log's task was set up: its harness, setup, variant and stack."""

from benchdb._core.reading.json_values import (
    JsonObject,
    as_list,
    as_object,
    as_objects,
    as_text,
    at,
)
from benchdb._core.settings import Settings
from benchdb._formats.inspect.scorers import result_entries
from benchdb._formats.redaction import Redactor
from benchdb._formats.variants import digest, settings_among, setup_of, variant_of
from benchdb._formats.weights import model_name

_SETUP = (
    *("effort", "reasoning_effort", "reasoning_mode", "reasoning_tokens"),
    *("fallback_models", "system_message"),
)
_LIMITS = (
    "cost_limit",
    "message_limit",
    "time_limit",
    "token_limit",
    "turn_limit",
    "working_limit",
)
# These are versions, so that history stays one line and a drop can name them.
_SAMPLING = ("max_tokens", "temperature", "top_k", "top_p")


def safe_header(header: JsonObject, redactor: Redactor) -> JsonObject:
    """The set-up without its secrets. Score names such as `api_key` must stay as they are."""
    safe: JsonObject = redactor.data(
        {name: header.get(name) for name in ("status", "eval", "plan", "error")}
    )
    results = as_object(header.get("results"))
    for entry in as_objects([results.get("scorer")]) + as_objects(results.get("scores")):
        entry["params"] = redactor.data(entry.get("params"))
    return {**safe, "results": results}


def release(header: JsonObject) -> str | None:
    return as_text(at(header, "eval", "packages", "inspect_ai"))


def model(header: JsonObject, name: str, settings: Settings) -> str:
    arguments = {
        "model_args": at(header, "eval", "model_args"),
        "extra_body": _generation(header).get("extra_body"),
    }
    return model_name(name, arguments, settings)


def metric_arguments(header: JsonObject, name: str) -> list[str]:
    """What the log's metrics were given under this name, such as the `cluster` of stderr."""
    pending = [
        at(header, "eval", "metrics"),
        *(scorer.get("metrics") for scorer in as_objects(at(header, "eval", "scorers"))),
        *(entry.get("metrics") for entry in result_entries(header)),
    ]
    found = set()
    # Metrics come as lists, as dicts by score key, and wrapped in one another.
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            found.add(as_text(item.get(name)))
            pending += item.values()
        elif isinstance(item, list):
            pending += item
    return sorted(filter(None, found))


def harness(header: JsonObject) -> str:
    chosen = as_text(at(header, "eval", "solver"))
    if chosen:
        # One chosen on the command line may be spelled path/to/file.py@name.
        return chosen.rpartition("@")[2]
    solvers = (as_text(step.get("solver")) for step in _plan_steps(header))
    return "+".join(filter(None, solvers)) or "generate"


def setup(header: JsonObject, settings: Settings) -> str:
    generation = _generation(header)
    arguments = {name: generation.get(name) for name in _SETUP}
    _add(arguments, header, "solver_args")
    return setup_of(arguments, settings.ignored_arguments)


def variant(header: JsonObject, settings: Settings) -> str:
    arguments = {name: at(header, "eval", "config", name) for name in _LIMITS}
    for role, player in as_object(at(header, "eval", "model_roles")).items():
        # The grader is the judge. Any other role, such as a simulated user, shapes the task.
        if role != "grader":
            players = as_objects(as_list(player))
            arguments[role] = ",".join(as_text(each.get("model")) or "" for each in players) or None
    _add(arguments, header, "task_args")
    return variant_of(arguments, settings.ignored_arguments)


def _add(arguments: JsonObject, header: JsonObject, source: str) -> None:
    for name, value in as_object(at(header, "eval", source)).items():
        is_taken = arguments.get(name) not in (None, value)
        arguments[f"{source}.{name}" if is_taken else name] = value


def stack(header: JsonObject, settings: Settings) -> dict[str, str]:
    # A solver's parameters hold its system prompt and tools. Defaults change between releases.
    passed = [step.get("params_passed", step.get("params")) for step in _plan_steps(header)]
    parameters = settings_among(passed, settings.ignored_arguments)
    versions = {
        **as_object(at(header, "eval", "packages")),
        "commit": at(header, "eval", "revision", "commit"),
        "solver_parameters": parameters and digest(parameters)[:8],
        **{name: settings_among(_generation(header).get(name)) for name in _SAMPLING},
    }
    return {name: str(version) for name, version in versions.items() if version is not None}


def details(header: JsonObject) -> JsonObject:
    """Stored with each run, so without the list of all samples."""
    specification = as_object(header.get("eval"))
    dataset = as_object(specification.get("dataset"))
    dataset = {name: value for name, value in dataset.items() if name != "sample_ids"}
    return {
        "status": header.get("status"),
        "error": at(header, "error", "message"),
        "eval": {**specification, "dataset": dataset},
        "plan": header.get("plan"),
    }


def _plan_steps(header: JsonObject) -> list[JsonObject]:
    return as_objects(at(header, "plan", "steps"))


def _generation(header: JsonObject) -> JsonObject:
    for_task = as_object(at(header, "plan", "config"))
    return {
        **as_object(at(header, "eval", "model_generate_config")),
        **{name: value for name, value in for_task.items() if value is not None},
    }

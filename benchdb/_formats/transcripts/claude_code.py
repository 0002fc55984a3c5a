"""What `claude -p --output-format stream-json` prints."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_list,
    as_object,
    as_text,
    sum_of_known,
)
from benchdb._core.records import Step, StepKind
from benchdb._formats.transcripts.chat import part_steps
from benchdb._formats.transcripts.transcript import Transcript, content_text, last_reply, said

# The counts of `usage`, and their names in `modelUsage`.
_COUNTS = {
    "input_tokens": "inputTokens",
    "cache_creation_input_tokens": "cacheCreationInputTokens",
    "cache_read_input_tokens": "cacheReadInputTokens",
    "output_tokens": "outputTokens",
}
_INPUT_COUNTS = tuple(_COUNTS)[:3]


def is_event(event: JsonObject) -> bool:
    kind = event.get("type")
    if kind in ("assistant", "user"):
        return isinstance(event.get("message"), dict)
    return kind in ("system", "result") and ("subtype" in event or "num_turns" in event)


def parse(events: Sequence[JsonObject]) -> Transcript:
    steps: list[Step] = []
    tools: dict[str | None, str] = {}
    results: list[JsonObject] = []
    # The usage of each response that no result event has summed up yet. One response spans
    # several events, which repeat its id and usage.
    open_responses: dict[str | int, Any] = {}
    start: JsonObject = {}
    final_text = error = None
    models: dict[str | None, None] = {}
    for position, event in enumerate(events):
        kind, message = event.get("type"), as_object(event.get("message"))
        if kind == "system" and event.get("subtype") == "init":
            start = start or event
        elif kind == "system" and event.get("subtype") == "api_retry":
            error = _retry(event)
            steps.extend(said("error", error))
        elif kind == "user":
            steps.extend(_message_steps("user", message, tools))
        elif kind == "assistant" and event.get("error"):
            # The harness words a failed request as if the model had said it.
            steps.extend(said("error", message.get("content")))
        elif kind == "assistant":
            response = list(_message_steps("assistant", message, tools))
            steps.extend(response)
            error = None
            if not event.get("parent_tool_use_id"):
                open_responses[as_text(message.get("id")) or position] = message.get("usage")
                final_text = last_reply(response) or final_text
                models[as_text(message.get("model"))] = None
        elif kind == "result":
            results.append(event)
            open_responses.clear()
            error = _failure(event)
            closing = said("error", error) if error else said("assistant", event.get("result"))
            if closing and closing[0].text != (steps[-1].text if error and steps else final_text):
                steps.extend(closing)
            final_text = last_reply(closing) or final_text

    processes = _processes(results)
    usages = [usage for process in processes for usage in _usages(process)]
    inputs = [*usages, *map(as_object, open_responses.values())]
    costs = (_cost(process) for process in processes)
    # Messages that the harness makes up have a name in angle brackets.
    served = [name for name in models if name and not name.startswith("<")]
    turns = [as_count(result.get("num_turns")) for result in results]
    # Until a result event comes, output counts are partial and the cost is not given.
    is_cut_off = bool(open_responses)
    return Transcript(
        steps=steps,
        turns=sum_of_known([*turns, len(open_responses) or None]),
        tokens_in=_total(inputs, *_INPUT_COUNTS),
        tokens_cached=_total(inputs, "cache_read_input_tokens"),
        tokens_out=None if is_cut_off else _total(usages, "output_tokens"),
        cost_usd=None if is_cut_off else sum_of_known(costs),
        final_text=final_text,
        error=error,
        is_waiting=_is_waiting(events, steps),
        model=", ".join(served) or as_text(start.get("model")),
        harness_version=as_text(start.get("claude_code_version")),
    )


def _is_waiting(events: Sequence[JsonObject], steps: Sequence[Step]) -> bool:
    """A subagent's call stays open while it works, so its own calls tell."""
    running = {step.call_id for step in steps if step.kind == "tool_call"}
    running -= {step.call_id for step in steps if step.kind == "tool_result"}
    running -= set(filter(None, (as_text(event.get("parent_tool_use_id")) for event in events)))
    return not running and events[-1].get("type") != "result"


def _message_steps(
    speaker: StepKind, message: JsonObject, tools: dict[str | None, str]
) -> Iterator[Step]:
    for part in as_list(message.get("content")):
        yield from part_steps(speaker, part, tools, marks_failures=True)


def _failure(result: JsonObject) -> str | None:
    subtype = as_text(result.get("subtype")) or ""
    if result.get("is_error") is not True and not subtype.startswith("error"):
        return None
    return as_text(result.get("result")) or content_text(result.get("errors")) or subtype or "error"


def _retry(event: JsonObject) -> str:
    status = as_count(event.get("error_status"))
    cause = f"HTTP {status}, {as_text(event.get('error')) or 'unknown'}" if status else "no answer"
    return f"The request to the API failed ({cause}); retry {as_count(event.get('attempt')) or 1}"


def _processes(results: Sequence[JsonObject]) -> list[list[JsonObject]]:
    """One process reports running totals in each result; the next one may start from zero.

    The cost and modelUsage run on while usage does not, which tells the two cases apart.
    """
    processes: list[list[JsonObject]] = []
    for result in results:
        if processes and _runs_on(processes[-1], result):
            processes[-1].append(result)
        else:
            processes.append([result])
    return processes


def _runs_on(process: Sequence[JsonObject], result: JsonObject) -> bool:
    cost = as_amount(result.get("total_cost_usd"))
    if cost is not None and cost < (_cost(process) or 0):
        return False
    before, now = (_total(_by_model(each), "output_tokens") for each in (process[-1], result))
    own = _total([as_object(result.get("usage"))], "output_tokens")
    return now is None or now >= (before or 0) + (own or 0)


def _cost(process: Sequence[JsonObject]) -> float | None:
    costs = (as_amount(result.get("total_cost_usd")) for result in reversed(process))
    return next((cost for cost in costs if cost is not None), None)


def _usages(process: Sequence[JsonObject]) -> list[JsonObject]:
    """Only modelUsage holds what subagents and helper models used, which the cost includes."""
    own = [as_object(result.get("usage")) for result in process]
    return max(_by_model(process[-1]), own, key=lambda usages: _total(usages, *_COUNTS) or 0)


def _by_model(result: JsonObject) -> list[JsonObject]:
    models = map(as_object, as_object(result.get("modelUsage")).values())
    return [{name: model.get(key) for name, key in _COUNTS.items()} for model in models]


def _total(usages: Iterable[JsonObject], *names: str) -> int | None:
    return sum_of_known(as_count(usage.get(name)) for usage in usages for name in names)

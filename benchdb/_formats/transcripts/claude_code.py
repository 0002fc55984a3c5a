"""What `claude -p --output-format stream-json` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_object,
    as_objects,
    as_text,
    sum_of_known,
)
from benchdb._core.records import Step, StepKind
from benchdb._formats.transcripts.transcript import (
    UNNAMED_TOOL,
    Transcript,
    content_text,
    last_reply,
    said,
    tool_call,
)

_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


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
    for position, event in enumerate(events):
        kind, message = event.get("type"), as_object(event.get("message"))
        if kind == "system" and event.get("subtype") == "init":
            start = start or event
        elif kind == "user":
            steps.extend(_message_steps("user", message, tools))
        elif kind == "assistant" and event.get("error"):
            # The harness words a failed request as if the model had said it.
            steps.extend(said("error", message.get("content")))
        elif kind == "assistant":
            response = list(_message_steps("assistant", message, tools))
            steps.extend(response)
            if not event.get("parent_tool_use_id"):
                open_responses[as_text(message.get("id")) or position] = message.get("usage")
                final_text, error = last_reply(response) or final_text, None
        elif kind == "result":
            results.append(event)
            open_responses.clear()
            error = _failure(event)
            closing = said("error", error) if error else said("assistant", event.get("result"))
            if closing and closing[0].text != (steps[-1].text if error and steps else final_text):
                steps.extend(closing)
            final_text = last_reply(closing) or final_text

    usages = [result.get("usage") for result in results]
    turns = [as_count(result.get("num_turns")) for result in results]
    # Until a result event comes, output counts are partial and the cost is not given.
    is_cut_off = bool(open_responses)
    tokens_out = sum_of_known(as_count(as_object(usage).get("output_tokens")) for usage in usages)
    return Transcript(
        steps=steps,
        turns=sum_of_known([*turns, len(open_responses) or None]),
        tokens_in=sum_of_known(
            as_count(as_object(usage).get(name))
            for usage in [*usages, *open_responses.values()]
            for name in _INPUT_COUNTS
        ),
        tokens_out=None if is_cut_off else tokens_out,
        cost_usd=None if is_cut_off else _cost(results),
        final_text=final_text,
        error=error,
        model=as_text(start.get("model")),
        harness_version=as_text(start.get("claude_code_version")),
    )


def _message_steps(
    speaker: StepKind, message: JsonObject, tools: dict[str | None, str]
) -> Iterator[Step]:
    content = message.get("content")
    if isinstance(content, str):
        yield from said(speaker, content)
    for block in as_objects(content):
        kind = as_text(block.get("type")) or ""
        # Tools that the API runs itself have types such as server_tool_use.
        if kind.endswith("tool_use"):
            tool = as_text(block.get("name")) or UNNAMED_TOOL
            tools[as_text(block.get("id"))] = tool
            yield tool_call(tool, block.get("input"))
        elif kind.endswith("tool_result"):
            tool = tools.get(as_text(block.get("tool_use_id")), UNNAMED_TOOL)
            output = content_text(block.get("content"))
            yield Step("tool_result", output, tool, block.get("is_error") is True)
        elif kind.endswith("thinking"):
            yield from said("thinking", block.get("thinking"))
        else:
            yield from said(speaker, block)


def _failure(result: JsonObject) -> str | None:
    subtype = as_text(result.get("subtype")) or ""
    if result.get("is_error") is not True and not subtype.startswith("error"):
        return None
    return as_text(result.get("result")) or content_text(result.get("errors")) or subtype or "error"


def _cost(results: Sequence[JsonObject]) -> float | None:
    """One process reports a running total in each result; the next one may start from zero.

    modelUsage runs on in the same way while usage does not, which tells the two cases apart.
    """
    costs: list[float] = []
    output_before = 0
    for result in results:
        cost = as_amount(result.get("total_cost_usd"))
        if cost is None:
            continue
        models = as_object(result.get("modelUsage")).values()
        output = sum(as_count(as_object(model).get("outputTokens")) or 0 for model in models)
        own_output = as_count(as_object(result.get("usage")).get("output_tokens")) or 0
        if costs and cost >= costs[-1] and (not models or output >= output_before + own_output):
            costs.pop()
        costs.append(cost)
        output_before = output
    return sum_of_known(costs)

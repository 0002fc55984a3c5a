"""The Agent Trajectory Interchange Format, which Harbor's agents write as trajectory.json."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_object,
    as_objects,
    as_text,
    at,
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
    tool_result,
)

_Number = TypeVar("_Number", int, float)
_SPEAKERS: dict[str | None, StepKind] = {"user": "user", "agent": "assistant"}


def is_trajectory(document: Any) -> bool:
    return (as_text(as_object(document).get("schema_version")) or "").startswith("ATIF")


def parse(trajectory: JsonObject) -> Transcript:
    entries = as_objects(trajectory.get("steps"))
    # A continued trajectory repeats earlier steps as context. They did not happen again.
    entries = [entry for entry in entries if not entry.get("is_copied_context")]
    steps = [step for entry in entries for step in _entry_steps(entry)]

    def total(name: str, convert: Callable[[Any], _Number | None]) -> _Number | None:
        stated = convert(at(trajectory, "final_metrics", f"total_{name}"))
        if stated is not None:
            return stated
        return sum_of_known(convert(at(entry, "metrics", name)) for entry in entries)

    agent = as_object(trajectory.get("agent"))
    return Transcript(
        steps=steps,
        turns=sum(map(_responses, entries)) or None,
        tokens_in=total("prompt_tokens", as_count),
        tokens_cached=total("cached_tokens", as_count),
        tokens_out=total("completion_tokens", as_count),
        cost_usd=total("cost_usd", as_amount),
        final_text=last_reply(steps),
        model=as_text(agent.get("model_name")),
        harness_version=as_text(agent.get("version")),
    )


def _responses(entry: JsonObject) -> int:
    stated = as_count(entry.get("llm_call_count"))
    return 0 if entry.get("source") != "agent" else 1 if stated is None else stated


def _entry_steps(entry: JsonObject) -> Iterator[Step]:
    yield from said("thinking", entry.get("reasoning_content"))
    yield from said(_SPEAKERS.get(as_text(entry.get("source")), "system"), entry.get("message"))
    tools: dict[str | None, str] = {}
    tool = None
    for call in as_objects(entry.get("tool_calls")):
        tool = as_text(call.get("function_name")) or UNNAMED_TOOL
        call_id = as_text(call.get("tool_call_id"))
        tools[call_id] = tool
        yield tool_call(tool, call.get("arguments"), call_id)
    results = as_objects(at(entry, "observation", "results"))
    about_calls = as_object(at(entry, "extra", "tool_call_details"))
    about_only_call = entry.get("extra") if len(results) == 1 else None
    for result in results:
        if tool is None:
            yield from said("system", result.get("content"))
            continue
        # A terminal agent sees one screen for all of a step's calls, which names none of them.
        call_id = as_text(result.get("source_call_id"))
        answered = tools.get(call_id, tool)
        remarks = [result.get("extra"), about_calls.get(call_id or ""), about_only_call]
        marks = [mark for remark in remarks for mark in _marks_of_failure(as_object(remark))]
        output = content_text(result.get("content"))
        yield tool_result(answered, output, call_id, any(marks) if marks else None)


def _marks_of_failure(remark: JsonObject) -> Iterator[bool]:
    """The format has no field for a failed call, so each agent has its own under `extra`."""
    command = as_object(remark.get("metadata") or remark.get("tool_metadata"))
    for name in ("is_error", "tool_result_is_error"):
        if isinstance(remark.get(name), bool):
            yield remark[name]
    # Codex calls a command "completed" whatever its exit code.
    if remark.get("status") == "failed":
        yield True
    if command.get("exit_code") is not None:
        yield bool(command["exit_code"])

"""What `codex exec --json` prints."""

from collections.abc import Sequence

from benchdb._core.reading.json_values import (
    JsonObject,
    as_count,
    as_object,
    as_text,
    at,
    sum_of_known,
)
from benchdb._core.records import Step, StepKind
from benchdb._formats.transcripts.transcript import (
    UNNAMED_TOOL,
    Transcript,
    content_text,
    count_responses,
    last_reply,
    said,
    tool_call,
)

EVENT_TYPES = frozenset(
    {"thread.started", "turn.started", "turn.completed", "turn.failed", "item.completed"}
)
_SPOKEN_ITEMS: dict[str, StepKind] = {
    "agent_message": "assistant",
    "plan": "assistant",
    "reasoning": "thinking",
    "error": "error",
}
# The field that holds the arguments, for each type of item that is a tool call.
_ARGUMENTS = {
    "command_execution": "command",
    "file_change": "changes",
    "mcp_tool_call": "arguments",
    "collab_tool_call": "prompt",
    "web_search": "query",
}


def parse(events: Sequence[JsonObject]) -> Transcript:
    steps: list[Step] = []
    running_calls: dict[str | None, int] = {}
    # Usage is a running total of its thread, also after the thread is resumed.
    usage_by_thread: dict[str | None, JsonObject] = {}
    thread = error = None
    for event in events:
        kind = event.get("type")
        if kind in ("item.started", "item.completed"):
            item = as_object(event.get("item"))
            _add_item(item, kind == "item.completed", steps, running_calls)
            if _is_from_model(item, has_begun=kind == "item.started"):
                # So Codex has got over the fault.
                error = None
        elif kind == "thread.started":
            thread = as_text(event.get("thread_id"))
            running_calls.clear()
        elif kind == "turn.completed":
            usage_by_thread[thread] = as_object(event.get("usage"))
            error = None
        elif kind in ("error", "turn.failed"):
            error = as_text(as_object(event.get("error", event)).get("message")) or "turn failed"
            # A failed turn repeats the error event before it.
            if steps[-1:] != said("error", error):
                steps.extend(said("error", error))
    usages = usage_by_thread.values()
    return Transcript(
        steps=steps,
        turns=count_responses(steps),
        # The cached count is a part of input_tokens.
        tokens_in=sum_of_known(as_count(usage.get("input_tokens")) for usage in usages),
        tokens_cached=sum_of_known(as_count(usage.get("cached_input_tokens")) for usage in usages),
        tokens_out=sum_of_known(as_count(usage.get("output_tokens")) for usage in usages),
        final_text=last_reply(steps),
        error=error,
        is_waiting=not running_calls and events[-1].get("type") != "turn.completed",
    )


def _is_from_model(item: JsonObject, *, has_begun: bool) -> bool:
    """A command may also end while Codex waits for its API."""
    return item.get("type") != "error" and (has_begun or item.get("type") != "command_execution")


def _add_item(
    item: JsonObject, is_complete: bool, steps: list[Step], running_calls: dict[str | None, int]
) -> None:
    kind = as_text(item.get("type")) or ""
    if kind in _SPOKEN_ITEMS and is_complete:
        steps.extend(said(_SPOKEN_ITEMS[kind], item.get("text") or item.get("message")))
    if kind not in _ARGUMENTS:
        return
    tool = _tool_name(kind, item)
    item_id = as_text(item.get("id"))
    call = tool_call(tool, item.get(_ARGUMENTS[kind]), item_id)
    position = running_calls.pop(item_id, len(steps))
    # A search learns its query only as it completes, so the later event replaces the earlier.
    steps[position : position + 1] = [call]
    if not is_complete:
        running_calls[item_id] = position
        return
    output = (
        as_text(item.get("aggregated_output"))
        or as_text(at(item, "error", "message"))
        or content_text(at(item, "result", "content"))
    )
    has_failed = item.get("status") in ("failed", "declined") or bool(item.get("exit_code"))
    steps.append(Step("tool_result", output, tool, has_failed, item_id))


def _tool_name(kind: str, item: JsonObject) -> str:
    if not kind.endswith("tool_call"):
        return kind
    names = (as_text(item.get("server")), as_text(item.get("tool")))
    return ".".join(filter(None, names)) or UNNAMED_TOOL

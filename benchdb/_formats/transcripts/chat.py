"""Chat messages with a role and content, as chat APIs, Inspect and `benchdb run` write them."""

from collections.abc import Iterator, Sequence
from typing import Any

from benchdb._core.reading.json_values import JsonObject, as_list, as_object, as_objects, as_text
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

_SPEAKERS: dict[str | None, StepKind] = {"user": "user", "assistant": "assistant", "error": "error"}
_ATTACHMENT = "attachment://"


def parse(messages: Sequence[JsonObject], attachments: Any = None) -> Transcript:
    steps: list[Step] = []
    tools: dict[str | None, str] = {}
    for message in with_attachments(list(messages), as_object(attachments)):
        steps.extend(_message_steps(message, tools))
    # Assistant messages that came with the input are worked examples, not responses.
    turns = sum(
        message.get("role") == "assistant" and message.get("source") != "input"
        for message in messages
    )
    return Transcript(steps=steps, turns=turns or None, final_text=last_reply(steps))


def with_attachments(value: Any, attachments: JsonObject) -> Any:
    """Puts back the long texts that Inspect keeps once per sample and refers to by hash."""
    if not attachments:
        return value
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, list):
        return [with_attachments(item, attachments) for item in value]
    if isinstance(value, dict):
        return {key: with_attachments(item, attachments) for key, item in value.items()}
    return value


def _message_steps(message: JsonObject, tools: dict[str | None, str]) -> Iterator[Step]:
    role, content = as_text(message.get("role")), message.get("content")
    if role in ("tool", "function"):
        call_id = as_text(message.get("tool_call_id"))
        called = tools.get(call_id, UNNAMED_TOOL)
        tool = as_text(message.get("function")) or as_text(message.get("name")) or called
        error = message.get("error") or message.get("tool_error")
        texts = (content_text(as_object(error).get("message", error)), content_text(content))
        output = "\n".join(dict.fromkeys(filter(None, texts)))
        has_failed = error or message.get("status") == "error"
        yield tool_result(tool, output, call_id, True if has_failed else _mark(message))
        return
    yield from said("thinking", message.get("reasoning"))
    for part in as_list(content):
        yield from part_steps(_SPEAKERS.get(role, "system"), part, tools)
    for call in as_objects(message.get("tool_calls")):
        # Inspect gives the function's name, where chat APIs give its name and arguments.
        function = as_object(call.get("function")) or {**call, "name": call.get("function")}
        tool = as_text(function.get("name")) or UNNAMED_TOOL
        call_id = as_text(call.get("id"))
        tools[call_id] = tool
        yield tool_call(tool, function.get("arguments"), call_id)


def part_steps(
    speaker: StepKind, part: Any, tools: dict[str | None, str], *, marks_failures: bool = False
) -> list[Step]:
    """With marks_failures, a result that is not marked as failed has succeeded."""
    fields = as_object(part)
    kind = as_text(fields.get("type")) or ""
    if kind == "reasoning":
        # Redacted reasoning is ciphertext.
        readable = None if fields.get("redacted") else fields.get("reasoning")
        return said("thinking", readable or fields.get("summary"))
    # Anthropic's API also has redacted_thinking, and server_tool_use for tools that it runs itself.
    if kind.endswith("thinking"):
        return said("thinking", fields.get("thinking"))
    if kind.endswith("tool_result"):
        call_id, output = as_text(fields.get("tool_use_id")), content_text(fields.get("content"))
        mark = fields.get("is_error") is True if marks_failures else _mark(fields)
        return [tool_result(tools.get(call_id, UNNAMED_TOOL), output, call_id, mark)]
    if kind.endswith("tool_use"):
        call_id = as_text(fields.get("id"))
        tool = tools[call_id] = as_text(fields.get("name")) or UNNAMED_TOOL
        if "input" in fields or marks_failures:
            return [tool_call(tool, fields.get("input"), call_id)]
        # Inspect's record of a tool that the provider ran holds its result too.
        error = as_text(fields.get("error"))
        output = error or content_text(fields.get("result"))
        result = tool_result(tool, output, call_id, error is not None)
        return [tool_call(tool, fields.get("arguments"), call_id), result]
    return said(speaker, part)


def _mark(result: JsonObject) -> bool | None:
    return None if result.get("is_error") is None else bool(result["is_error"])

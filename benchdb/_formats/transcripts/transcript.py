"""What every form of transcript is turned into."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchdb._core.reading.json_values import as_object, as_text
from benchdb._core.records import Step, StepKind

# Stands for the tool where a transcript does not name it.
UNNAMED_TOOL = "tool"
_MODEL_OUTPUT = frozenset({"assistant", "thinking", "tool_call"})
# How a result begins when a tool refuses a call, or a command fails.
_OPENS_AS_FAILURE = re.compile(
    r"""\s*(?: (?:tool[ ])?error(?::|[ ](?:executing|calling|running|in)\b) | <tool_use_error>
      | [\w.]+(?:error|exception):
      | \{\s*["']error["']\s*:\s*(?!\s|null|none|false|["']{2}|[{\[][}\]])
      | exit[ ]code:?[ ][1-9] )""",
    re.IGNORECASE | re.VERBOSE,
)
# What a shell or a harness prints, anywhere on a screen, when a command fails.
_SHOWS_A_FAILURE = re.compile(
    r"(?:: (?:command not found|No such file or directory|Permission denied|syntax error\b.*)"
    r"|\^ syntax error|Traceback \(most recent call last\):|xited with (?:exit )?code [1-9]\d*\W?)"
    r"\r?$|<returncode>-?[1-9]",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Transcript:
    """A run's steps, and the totals that its transcript can tell. Unknown ones are None."""

    steps: Sequence[Step] = ()
    # Responses of the model.
    turns: int | None = None
    # Cached tokens included.
    tokens_in: int | None = None
    # The part of tokens_in that was read from a cache.
    tokens_cached: int | None = None
    tokens_out: int | None = None
    cost_usd: float | None = None
    # The last thing that the model said. Never an error message of the harness.
    final_text: str | None = None
    # Set where the harness says that its last turn failed.
    error: str | None = None
    # Whether it breaks off while the harness waits for its API, and not for a tool.
    is_waiting: bool = False
    model: str | None = None
    harness_version: str | None = None


def count_responses(steps: Sequence[Step]) -> int | None:
    """Counts unbroken stretches of model output, for forms that do not mark responses."""
    count, was_model = 0, False
    for step in steps:
        is_model = step.kind in _MODEL_OUTPUT
        count += is_model and not was_model
        was_model = is_model
    return count or None


def last_reply(steps: Sequence[Step]) -> str | None:
    return next((step.text for step in reversed(steps) if step.kind == "assistant"), None)


def said(kind: StepKind, content: Any) -> list[Step]:
    """One step, or none where nothing was said."""
    text = content_text(content)
    return [Step(kind, text, is_error=kind == "error")] if text.strip() else []


def tool_call(tool: str, arguments: Any, call_id: str | None = None) -> Step:
    """Keys are sorted, so that identical calls have identical text."""
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments or {}, ensure_ascii=False, sort_keys=True)
    return Step("tool_call", arguments, tool, call_id=call_id)


def tool_result(tool: str, output: str, call_id: str | None, mark: bool | None) -> Step:
    """mark is the transcript's own word on whether the call failed. Without one, the text tells."""
    if mark is None:
        mark = bool(_OPENS_AS_FAILURE.match(output) or _SHOWS_A_FAILURE.search(output))
    return Step("tool_result", output, tool, mark, call_id)


def content_text(content: Any) -> str:
    """The text of a string or a list of parts. Images and other media leave only their type."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_part_text, content)))
    return _part_text(content)


def _part_text(part: Any) -> str:
    if isinstance(part, str):
        return part
    fields = as_object(part)
    kind = as_text(fields.get("type"))
    return as_text(fields.get("text")) or (f"[{kind}]" if kind and kind != "text" else "")

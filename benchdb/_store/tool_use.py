"""Counts how a run used its tools."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from benchdb._core.records import Step

_UNNAMED_TOOL = "(unknown)"
_GIST_LENGTH = 160
_NAMES_A_FAULT = re.compile(r"error|exception|fail|denied|not found|no such|timed out", re.I)
_VARIES_BY_RUN = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{12,}\b|\d{4,}", re.I)


class ToolUse(NamedTuple):
    tool: str
    calls: int
    errors: int | None
    repeated_calls: int
    error_texts: str | None


def tool_use(steps: Sequence[Step]) -> list[ToolUse]:
    calls: defaultdict[str, list[str]] = defaultdict(list)
    errors: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for step in steps:
        if step.kind == "tool_call":
            calls[step.tool or _UNNAMED_TOOL].append(step.text)
        elif step.kind == "tool_result" and step.is_error:
            errors[step.tool or _UNNAMED_TOOL][_gist(step.text)] += 1
    # One result may answer several calls, so an unmarked one leaves every tool's count open.
    marks = [step.is_error for step in steps if step.kind == "tool_result"]
    without_failure = 0 if marks and None not in marks else None
    return [
        ToolUse(
            tool,
            calls=len(calls[tool]),
            errors=errors[tool].total() or without_failure,
            repeated_calls=len(calls[tool]) - len(set(calls[tool])),
            error_texts=json.dumps(errors[tool], ensure_ascii=False) if errors[tool] else None,
        )
        for tool in sorted(calls.keys() | errors.keys())
    ]


def _gist(output: str) -> str:
    """The line that says what went wrong, without ids, so that like errors count together."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["(no output)"]
    # The last such line, since a traceback ends with its cause.
    line = next((line for line in reversed(lines) if _NAMES_A_FAULT.search(line)), lines[0])
    return _VARIES_BY_RUN.sub("#", line[:_GIST_LENGTH])

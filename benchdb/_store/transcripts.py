"""Keeps a transcript once: as the text that is searched, with the place of each step in it."""

import json
import re
import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from benchdb._core.records import Step

_compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def without_colour(text: str) -> str:
    return _COLOUR_CODE.sub("", text)


def as_read(step: Step) -> str:
    """What a person sees, and so searches for. In JSON, "\\nfoo" would be indexed as "nfoo"."""
    return without_colour(as_lines(step.text) if step.kind == "tool_call" else step.text)


def as_lines(text: str) -> str:
    """A JSON object as "name: value" lines, with strings unescaped; any other text as it is."""
    try:
        lines = "\n".join(_lines(json.loads(text), "")) if text.startswith("{") else text
    except (ValueError, RecursionError):
        return text
    # JSON can spell half of a character, which no page can hold.
    return lines.encode(errors="replace").decode()


def _lines(values: dict[str, Any] | list[Any], prefix: str) -> Iterator[str]:
    for name, value in values.items() if isinstance(values, dict) else enumerate(values, 1):
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict | list) and "\\" in text:
            yield from _lines(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}: {text}"


def pack_steps(steps: Sequence[Step], clean: Callable[[str], str]) -> tuple[str, str]:
    """The `steps` and `text` columns of a transcript's row."""
    texts = [clean(as_read(step)) for step in steps]
    places, start = [], 0
    for step, text in zip(steps, texts, strict=True):
        place = (step.kind, step.tool, step.is_error, start, len(text))
        # Format 1 stored no id.
        places.append((*place, step.call_id) if step.call_id else place)
        start += len(text) + 1
    return _compact_json(places), "\n".join(texts)


def step_at(packed_steps: str, position: int) -> int:
    """The number, from 1, of the step that holds this character of the text."""
    return bisect_right([place[3] for place in json.loads(packed_steps)], position)


def read_steps(connection: sqlite3.Connection, run: str) -> list[Step]:
    """A run's transcript; no steps where it has none."""
    row = connection.execute(
        "select steps, text from _texts where run = ? and kind = 'transcript'", (run,)
    ).fetchone()
    if row is None:
        return []
    text = row[1]
    return [
        Step(kind, text[start : start + length], tool, is_error, *call_id)
        for kind, tool, is_error, start, length, *call_id in json.loads(row[0])
    ]

"""The fields that few tables have: tags, a stack, a transcript and the like."""

import datetime as dt
import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from benchdb._core.reading.json_values import as_objects
from benchdb._core.reading.values import day_of, version_label
from benchdb._core.records import Run, Step, VersionClues
from benchdb._formats.tables import cells
from benchdb._formats.tables.rows import key_of
from benchdb._formats.tags import tags_among
from benchdb._formats.transcripts import chat, parse_transcript

_LARGEST_REPEAT = 9999


def _date(run: Run, moment: dt.date) -> None:
    run.date = day_of(moment)
    run.started_at = moment if isinstance(moment, dt.datetime) else None


def _card_version(run: Run, label: str) -> None:
    run.version = _clues(label)


@lru_cache(maxsize=256)
def _clues(label: str) -> VersionClues:
    return VersionClues(label=version_label(label))


def _duration_ms(run: Run, milliseconds: float) -> None:
    run.duration_s = milliseconds / 1000


def _standard_error(run: Run, error: float) -> None:
    run.standard_error = 100 * error / run.max_points if run.max_points and error else None


def _repeat(run: Run, text: str) -> None:
    run.details = {**run.details, "repeat": text}
    if text.isdecimal() and len(text) <= len(str(_LARGEST_REPEAT)):
        run.repeat = int(text)


def _tags(run: Run, given: str | dict[str, Any]) -> None:
    labels = {}
    for column, cell in ({"tags": given} if isinstance(given, str) else given).items():
        key = "tags" if key_of(column) == "tag" else key_of(column)
        if key == "tags" and isinstance(cell, str):
            cell = [part.strip("[]'\" ") for part in re.split(r"[,;|]", cell)]
        parts = cell if isinstance(cell, list) else [cell]
        labels[key] = [cells.text(part) for part in parts if not cells.is_blank(part)]
    run.tags = tags_among(labels, labels)


def _stack(run: Run, given: dict[str, Any]) -> None:
    run.stack = {key_of(name): text for name, cell in given.items() if (text := cells.text(cell))}


def _prompt(run: Run, text: str) -> None:
    run.steps = [Step("user", text)]


def _answer(run: Run, text: str) -> None:
    run.details = {**run.details, "answer": text}
    run.steps = [*run.steps, Step("assistant", text)]


def _transcript(run: Run, given: str | dict[str, Any]) -> None:
    (cell,) = given.values() if isinstance(given, dict) else [given]
    if any("role" in message for message in as_objects(cell)):
        run.steps = chat.parse(as_objects(cell)).steps
    elif cell and not cells.is_blank(cell):
        text = cell if isinstance(cell, str) else json.dumps(cell, default=str)
        run.steps = parse_transcript(text).steps


def _detail(name: str) -> Callable[[Run, str], None]:
    def keep(run: Run, text: str) -> None:
        run.details = {**run.details, name: text}

    return keep


# In this order: a whole transcript replaces the one made of a prompt and an answer.
SETTERS: dict[str, Callable[[Run, Any], None]] = {
    "date": _date,
    "card_version": _card_version,
    "duration_ms": _duration_ms,
    "standard_error": _standard_error,
    "repeat": _repeat,
    "tags": _tags,
    "stack": _stack,
    "status": _detail("status"),
    "expected": _detail("expected"),
    "prompt": _prompt,
    "answer": _answer,
    "transcript": _transcript,
}

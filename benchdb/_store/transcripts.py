"""Keeps a transcript once: as the text that is searched, with the place of each step in it."""

import json
import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Sequence

from benchdb._core.records import Step

_compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack_steps(steps: Sequence[Step], clean: Callable[[str], str]) -> tuple[str, str]:
    """The `steps` and `text` columns of a transcript's row."""
    texts = [clean(step.text) for step in steps]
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

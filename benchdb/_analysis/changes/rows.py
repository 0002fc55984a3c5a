"""A change as it is stored, what annotations say of it, and which rows tell of one event."""

import datetime as dt
import hashlib
import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.changes.measures import Kind
from benchdb._stats.permutation import Codes

# One card has few runs, so noise may put its change this many days from another card's.
_DAYS_APART = 2


@dataclass(frozen=True, slots=True)
class Change:
    """A row of _changes."""

    variant: str
    measure: Kind
    moment: str
    date: str | None
    batch: str | None
    model: str | None = None
    harness: str | None = None
    setup: str | None = None
    system: str | None = None
    card_version_id: int | None = None
    tag: str | None = None
    metric: str | None = None
    before: float | None = None
    after: float = 0.0
    value_before: float | None = None
    value_after: float = 0.0
    is_worse: bool | None = None
    explanation: str | None = None
    runs_before: int = 0
    runs_after: int = 0
    p: float | None = None
    suspects: str | None = None
    until: str | None = None
    recovered: str | None = None
    recovered_batch: str | None = None
    is_standing: bool = False
    review: str | None = None
    note: str | None = None
    annotation_id: int | None = None
    event: int | None = None

    def reviewed_as(self, other: "Change") -> "Change":
        return replace(
            self,
            review=other.review,
            note=other.note,
            annotation_id=other.annotation_id,
            is_standing=self.is_standing and other.review != "dismissed",
        )


class Reviews:
    """The annotations that acknowledge or dismiss a change. Of several, the last one holds."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        found = connection.execute(sql.named("changes/queries.reviews"))
        self._entries = [
            (number, review, note, set(json.loads(selector)), np.array(json.loads(rowids)))
            for number, review, note, selector, rowids in found
        ]

    def applied(self, change: Change, rowids: Codes) -> Change:
        """An entry must name one of these runs, and be no narrower than the change."""
        of_all = {"model", "harness", "setup", "system"} if change.model is None else set()
        of_all |= {"card"} if change.card_version_id is None else set()
        for number, review, note, fields, named in reversed(self._entries):
            if not fields & of_all and np.isin(rowids, named).any():
                return change.reviewed_as(
                    replace(change, review=review, note=note, annotation_id=number)
                )
        return change


def numbered_events(suite: str, findings: list[list[Change]]) -> list[Change]:
    """Gives one number to the findings that went the same way at the same time.

    The number comes from what happened, so it stays the same when later runs arrive.
    """
    events: dict[tuple[object, ...], list[list[Change]]] = defaultdict(list)
    for rows in sorted(findings, key=lambda rows: rows[0].moment):
        lead = rows[0]
        is_up = lead.after > (lead.before or 0)
        measure = lead.metric if lead.measure == "metric" else lead.measure
        alike = events[lead.variant, measure, is_up, lead.until is None, lead.review, lead.tag]
        if alike and _belongs(lead, alike[-1]):
            alike[-1] += rows
        else:
            alike.append(list(rows))
    numbered = []
    for kind, alike in events.items():
        for rows in alike:
            first = rows[0]
            name = [
                suite,
                *kind[:3],
                first.moment,
                first.model,
                first.harness,
                first.card_version_id,
                *filter(None, (first.setup, first.tag)),
            ]
            number = int.from_bytes(hashlib.sha256(json.dumps(name).encode()).digest()[:5])
            numbered += [replace(row, event=number) for row in rows]
    return numbered


def _belongs(change: Change, event: list[Change]) -> bool:
    first = event[0]
    is_of_cards = None not in (change.card_version_id, first.card_version_id)
    leeway = _DAYS_APART if is_of_cards and change.system == first.system else 0
    if _days_apart(change.moment, first.moment) > leeway:
        return False
    if change.until and first.until and _days_apart(change.until, first.until) > leeway:
        return False
    series = change.system, change.card_version_id
    return all(series != (row.system, row.card_version_id) for row in event)


def _days_apart(one: str, other: str) -> int:
    return abs((dt.date.fromisoformat(one[:10]) - dt.date.fromisoformat(other[:10])).days)

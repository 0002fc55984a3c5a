"""The detected changes of a database, chosen and laid out for the terminal."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from benchdb._analysis.changes.coverage import lacking
from benchdb._analysis.changes.events import Event, fold, most_pressing
from benchdb._analysis.selection import Selection, refuse_unknown_names
from benchdb._core import text_tables
from benchdb._core.wording import count, p_text, some

_OF_ALL = ("model", "harness", "card")


def read_changes(connection: sqlite3.Connection, within: Selection) -> list[dict[str, Any]]:
    """Oldest first. A change of all models or cards is also one of the one that is asked for."""
    refuse_unknown_names(connection, within)
    given = within.given()
    conditions = [
        f"coalesce({name} = :{name}, true)" if name in _OF_ALL else f"{name} = :{name}"
        for name in given
    ]
    if within.card is not None:
        conditions.append("suite in (select suite from cards where card = :card)")
    cursor = connection.execute(
        f"select * from changes where {' and '.join(['true', *conditions])}", given
    )
    return [dict(row) for row in cursor]


def changes_text(connection: sqlite3.Connection, within: Selection, output_format: str) -> str:
    changes = read_changes(connection, within)
    if output_format == "json":
        return json.dumps(changes, indent=2)
    is_markdown = output_format == "markdown"
    escape = text_tables.markdown if is_markdown else text_tables.plain
    events = most_pressing(fold(changes))
    suites = connection.execute(
        "select distinct suite from cards "
        "where coalesce(suite = ?, true) and coalesce(card = ?, true) order by suite",
        (within.suite, within.card),
    )
    blocks = []
    for (suite,) in suites.fetchall():
        blocks.append(f"{'## ' if is_markdown else ''}Suite {escape(suite)}")
        own = [event for event in events if event.lead["suite"] == suite]
        if not own:
            missing = lacking(connection, suite, within.variant, within.model, within.harness)
            blocks.append(f"Not tested. {missing}" if missing else "No change was detected.")
        for event in own:
            first, *details = map(escape, _lines(event))
            indent = "\n  - " if is_markdown else "\n  "
            blocks.append(indent.join([f"- {first}", *details]))
    return "\n\n".join(blocks) or "No runs yet."


def event_details(event: Event) -> Iterator[str]:
    """What a reader needs after the event's sentence."""
    if event.lead["suspects"]:
        yield f"Suspects: {event.lead['suspects']}"
    if event.review:
        yield f"{event.review.capitalize()}: {event.lead['note']}"


def _lines(event: Event) -> Iterator[str]:
    lead = event.lead
    yield f"{event.sentence}{' This still stands.' if event.is_standing else ''}"
    yield from event_details(event)
    for label, names in (("Models", event.models), ("Cards", event.cards)):
        if any(name not in event.title for name in names):
            yield f"{label}: {some(names)}"
    runs = f"{count(lead['runs_before'], 'run')} before, {lead['runs_after']:,}"
    tested = "" if lead["p"] is None else f", {p_text(lead['p'])}"
    yield f"Evidence: {runs} {'during it' if event.recovered else 'after'}{tested}"

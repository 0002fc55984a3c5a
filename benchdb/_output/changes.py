"""The detected changes of a database, chosen and laid out for the terminal."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from benchdb._analysis.changes.coverage import lacking
from benchdb._analysis.changes.events import Event, fold, most_pressing, with_companions
from benchdb._analysis.selection import Selection, refuse_unknown_names
from benchdb._analysis.spoken import spoken
from benchdb._core import text_tables
from benchdb._core.metrics import read_metrics
from benchdb._core.wording import count, p_text, some
from benchdb._output.failures import move_sentence, turned_lines

_OF_ALL = ("model", "harness", "setup", "system", "card")


def read_changes(connection: sqlite3.Connection, within: Selection) -> list[dict[str, Any]]:
    """Oldest first. A change of all systems or cards is also one of the one that is asked for."""
    refuse_unknown_names(connection, within)
    given = within.given()
    conditions = [
        f"coalesce({name} = :{name}, true)" if name in _OF_ALL else f"{name} = :{name}"
        for name in given
    ]
    if within.card is not None:
        conditions.append("suite in (select suite from cards where card = :card)")
        conditions.append("(tag is null or card is not null)")
    cursor = connection.execute(
        f"select * from changes where {' and '.join(['true', *conditions])}", given
    )
    return [dict(row) for row in cursor]


def changes_text(connection: sqlite3.Connection, within: Selection, output_format: str) -> str:
    changes = read_changes(connection, within)
    if output_format == "json":
        return json.dumps(changes, indent=2)
    is_markdown = output_format == "markdown"
    escape = text_tables.escaper(output_format)
    events = most_pressing(with_companions(fold(changes)))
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
            whose = within.variant, within.model, within.harness, within.system
            missing = lacking(connection, suite, *whose)
            calm = f"No change was detected in {searched(connection, suite)}."
            blocks.append(f"Not tested. {missing}" if missing else escape(calm))
        for event in own:
            first, *details = map(escape, _lines(connection, event))
            indent = "\n  - " if is_markdown else "\n  "
            blocks.append(indent.join([f"- {first}", *details]))
    return "\n\n".join(blocks) or "No runs yet."


def searched(connection: sqlite3.Connection, suite: str) -> str:
    """What the search for changes covered, such as "faithfulness, cost or errors"."""
    names = [spoken(one.metric) for one in read_metrics(connection, suite) if not one.question]
    return f"{some(names)} or errors" if names else "errors"


def event_details(event: Event) -> Iterator[str]:
    """What a reader needs after the event's sentence."""
    if event.companions:
        yield f"Also: {'; '.join(f'{one.title} {one.figures}' for one in event.companions)}"
    if event.lead["suspects"]:
        yield f"Suspects: {event.lead['suspects']}"
    yield from map(move_sentence, event.causes)
    if event.review:
        yield f"{event.review.capitalize()}: {event.lead['note']}"


def _lines(connection: sqlite3.Connection, event: Event) -> Iterator[str]:
    lead = event.lead
    yield f"{event.sentence}{' This still stands.' if event.is_standing else ''}"
    yield from event_details(event)
    if event.is_worse:
        yield from turned_lines(connection, *event.turned)
    for label, names in (("Systems", event.systems), ("Cards", event.cards)):
        if len(names) > 2 or any(name.split(" (")[0] not in event.title for name in names):
            yield f"{label}: {some(names)}"
    runs = f"{count(lead['runs_before'], 'run')} before, {lead['runs_after']:,}"
    tested = "" if lead["p"] is None else f", {p_text(lead['p'])}"
    yield f"Evidence: {runs} {'during it' if event.recovered else 'after'}{tested}"

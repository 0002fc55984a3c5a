"""Warnings of what shows only among many runs."""

import sqlite3

from benchdb._analysis.cautions.outages import outage_warnings
from benchdb._analysis.cautions.shuffled_cards import shuffle_warnings
from benchdb._analysis.cautions.spellings import spelling_warnings
from benchdb._store.values import put_rows

_TOPICS = {"outage": outage_warnings, "shuffled": shuffle_warnings, "spelling": spelling_warnings}


def refresh_cautions(connection: sqlite3.Connection) -> None:
    """Needs fresh summaries."""
    for topic, find in _TOPICS.items():
        rows = [
            (topic, source, path, None, "warning", text) for source, path, text in find(connection)
        ]
        put_rows(connection, "_notices", {"topic": topic}, rows)

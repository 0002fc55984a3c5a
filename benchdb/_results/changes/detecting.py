"""Keeps the shifts that are detected in a suite's scores."""

import sqlite3
from collections.abc import Iterator
from itertools import product

import numpy as np

from benchdb._results.changes.suspects import Suspects
from benchdb._results.changes.timeline import Timeline
from benchdb._stats.permutation import Codes, Flags
from benchdb._stats.scan import Runs, numbered
from benchdb._stats.shifts import find_shifts, most_moved, on_both_sides

# With enough runs any shift is significant, and each one restarts a rank's window.
_SMALLEST_SHIFT = 1.0


def refresh_changes(connection: sqlite3.Connection, suite: str) -> None:
    """Replaces the suite's rows in _changes, within the caller's transaction."""
    found = [(suite, *change) for change in _changes(connection, suite)]
    connection.execute("delete from _changes where suite = ?", (suite,))
    connection.executemany(
        f"insert into _changes values ({', '.join('?' * 14)}, null, null, 'score', null, null)",
        found,
    )


def _changes(connection: sqlite3.Connection, suite: str) -> Iterator[tuple[object, ...]]:
    timeline = Timeline(connection, suite)
    if not timeline.batch.any():
        return
    suspects = Suspects(connection, timeline)
    for by_card, by_model in product((False, True), repeat=2):
        for shift in find_shifts(timeline.series(by_model=by_model, by_card=by_card)):
            runs = shift.runs.take(on_both_sides(shift.runs, shift.runs.batch >= shift.at))
            is_after = runs.batch >= shift.at
            if not is_after.any():
                continue
            before, after = (_mean(runs, side, timeline.card) for side in (~is_after, is_after))
            if abs(after - before) < _SMALLEST_SHIFT:
                continue
            if not by_model and not most_moved(runs, is_after, timeline.model[runs.row]):
                continue
            first = int(shift.runs.row[shift.runs.batch >= shift.at].min())
            setting = timeline.settings[timeline.setting[first]]
            date, batch = connection.execute(
                "select date, batch from runs where rowid = ?", (int(timeline.rowid[first]),)
            ).fetchone()
            yield (
                setting.card_version_id if by_card else None,
                setting.variant,
                *((setting.model, setting.harness) if by_model else (None, None)),
                timeline.moments[first],
                date,
                batch,
                before,
                after,
                int((~is_after).sum()),
                int(is_after.sum()),
                float(f"{shift.p:.3g}"),
                suspects.near(runs, shift.at),
            )


def _mean(runs: Runs, is_side: Flags, card_of_row: Codes) -> float:
    """Over one side of paired runs. Cards weigh the same, as do the cells within a card."""
    cell = numbered(runs.cell)
    cell_means = np.bincount(cell, runs.score * is_side) / np.bincount(cell, is_side)
    card_of_cell = card_of_row[runs.row[np.unique(cell, return_index=True)[1]]]
    card = np.unique(card_of_cell, return_inverse=True)[1]
    return round(float((np.bincount(card, cell_means) / np.bincount(card)).mean()), 9)

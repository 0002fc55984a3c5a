"""Why runs got worse or better at a change: their causes, and the cards that turned."""

import json
import sqlite3
from collections import Counter
from dataclasses import asdict

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.changes.timeline import Timeline
from benchdb._analysis.failures.moves import cause_moves
from benchdb._stats.breadth import Sides
from benchdb._stats.permutation import Codes
from benchdb._stats.scan import numbered

_CAUSES_KEPT = 3
_CARDS_KEPT = 3


def explanation(connection: sqlite3.Connection, timeline: Timeline, sides: Sides) -> str | None:
    """JSON: `causes` that moved most, how many `cards` turned from pass to fail, and examples."""
    rowids = timeline.rowid[sides.runs.row]
    failed = connection.execute(sql.named("changes/queries.causes"), (json.dumps(rowids.tolist()),))
    causes: dict[int, str] = dict(failed.fetchall())
    before, after = (rowids[side].tolist() for side in (~sides.is_after, sides.is_after))
    moves = cause_moves(
        Counter(causes[one] for one in before if one in causes),
        len(before),
        Counter(causes[one] for one in after if one in causes),
        len(after),
    )
    came = [move for move in moves if move.kind != "gone"][:_CAUSES_KEPT]
    went = [move for move in moves if move.kind == "gone"][:_CAUSES_KEPT]
    turned = _turned(sides, np.isin(rowids, list(causes)))
    cards, firsts = np.unique(timeline.card[sides.runs.row[turned]], return_index=True)
    query = "select run from runs where rowid = ?"
    pairs = [
        [connection.execute(query, (int(rowids[at]),)).fetchone()[0] for at in (index - 1, index)]
        for index in turned[firsts[:_CARDS_KEPT]]
    ]
    if not (came or went or pairs):
        return None
    moved = [asdict(move) for move in came + went]
    return json.dumps({"causes": moved, "cards": len(cards), "runs": pairs}, ensure_ascii=False)


def _turned(sides: Sides, has_failed: np.ndarray) -> Codes:
    """Where a cell that mostly passed, and now mostly fails, has its first failure after a pass."""
    cell, is_after = numbered(sides.runs.cell), sides.is_after
    earlier, later = (
        np.bincount(cell, has_failed & side) / np.bincount(cell, side)
        for side in (~is_after, is_after)
    )
    is_turn = (is_after & has_failed)[1:] & ~has_failed[:-1] & (np.diff(cell) == 0)
    return np.flatnonzero(is_turn & ((earlier < 0.5) & (later > 0.5))[cell[1:]]) + 1

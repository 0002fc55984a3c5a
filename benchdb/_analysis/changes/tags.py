"""The runs of each tag, whether the tag is their card's or their own."""

import json
import sqlite3
from collections import defaultdict

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.changes.timeline import Timeline, distinct
from benchdb._stats.cells import by_group
from benchdb._stats.permutation import Codes

# Each tag costs a search, and makes the others' tests stricter. The largest are kept.
_MOST_TAGS = 100


def rows_by_tag(connection: sqlite3.Connection, suite: str, timeline: Timeline) -> dict[str, Codes]:
    """Only tags that span several cards and leave some runs out can tell more than cards do."""
    members: dict[str, list[Codes]] = defaultdict(list)
    clues_ids, clues = np.unique(timeline.clues_id, return_inverse=True)
    for query, ids, codes in (
        ("card_tags", timeline.version_ids, timeline.version),
        ("run_tags", clues_ids.tolist(), clues),
    ):
        tagged = connection.execute(sql.named(f"changes/queries.{query}"), (suite,)).fetchall()
        rows = dict(zip(ids, by_group(codes, len(ids)), strict=True)) if tagged else {}
        for tag, own_ids in tagged:
            members[tag] += [rows[one] for one in json.loads(own_ids) if one in rows]
    found: dict[bytes, tuple[str, Codes]] = {}
    for tag in sorted(tag for tag, parts in members.items() if len(parts) > 1):
        own = np.unique(np.concatenate(members[tag]))
        if 0 < len(own) < len(timeline.card) and distinct(0 * own, timeline.card[own])[0] > 1:
            found.setdefault(own.tobytes(), (tag, own))
    return dict(sorted(found.values(), key=lambda one: -len(one[1]))[:_MOST_TAGS])

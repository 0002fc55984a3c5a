"""What single runs recorded that no public table shows, for comparisons."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence

from benchdb._analysis import sql
from benchdb._store.tool_use import ToolUse


def version_clues(connection: sqlite3.Connection, run: str) -> str:
    """As JSON."""
    return str(connection.execute(sql.named("recorded.clues"), (run,)).fetchone()[0])


def tools_used(connection: sqlite3.Connection, runs: Sequence[str]) -> dict[str, list[ToolUse]]:
    found = defaultdict(list)
    for run, *use in connection.execute(sql.named("recorded.tool_use"), (json.dumps(list(runs)),)):
        found[run].append(ToolUse(*use))
    return found

"""The detected shifts of a database, chosen and laid out for the terminal."""

import json
import sqlite3
from typing import Any

from benchdb._core.text_tables import table
from benchdb._core.wording import p_text, signed
from benchdb._results.selection import Selection, refuse_unknown_names

_HEADER = ("Date", "Batch", "Suite", "Variant", "Model", "Card", "Before", "After", "Change")


def read_changes(connection: sqlite3.Connection, within: Selection) -> list[dict[str, Any]]:
    """Oldest first. A change of all models is also a change of the one that is asked for."""
    refuse_unknown_names(connection, within)
    given = within.given()
    conditions = [
        f"coalesce({name} = :{name}, true)" if name in ("model", "harness") else f"{name} = :{name}"
        for name in given
    ]
    cursor = connection.execute(
        f"select * from changes where {' and '.join(['true', *conditions])}", given
    )
    return [dict(row) for row in cursor]


def changes_text(changes: list[dict[str, Any]], within: Selection, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(changes, indent=2)
    if not changes and within.card is not None:
        return "No change was detected in this card alone. Leave out --card for the whole suite's."
    if not changes:
        return "No change was detected. It takes runs of the same cards in at least two batches."
    rows = [
        (
            change["date"],
            change["batch"] if change["batch"] != change["date"] else "",
            change["suite"],
            change["variant"],
            "all" if change["model"] is None else f"{change['model']} ({change['harness']})",
            "all"
            if change["card"] is None
            else f"{change['card']} ({change['card_version'] or '-'})",
            f"{change['before']:.1f}",
            f"{change['after']:.1f}",
            signed(change["after"] - change["before"]),
            f"{change['runs_before']} v {change['runs_after']}",
            p_text(change["p"]).removeprefix("p = ").removeprefix("p "),
            change["suspects"],
        )
        for change in changes
    ]
    header = (*_HEADER, "Runs", "p", "Suspects")
    used = [index for index in range(len(header)) if any(row[index] != "" for row in rows)]
    kept = [[row[index] for index in used] for row in rows]
    return table([header[index] for index in used], kept, output_format)

"""A card's versions: finding one, and how each differs from the one before."""

import difflib
import json
from collections.abc import Iterable
from itertools import islice

from benchdb._web.components import display
from benchdb._web.visit import Row, Visit

# Comparing texts takes time that grows faster than their length.
_MOST_LINES_COMPARED = 2000


def matching_versions(versions: list[Row], key: str | None) -> list[Row]:
    """By their key, else by their label; with neither, all. The current one comes first."""
    newest_first = versions[::-1]
    matches = [row for row in newest_first if key in (None, "current", display.version_key(row))]
    return matches or [row for row in newest_first if row["card_version"] == key]


def about(visit: Visit, rows: Iterable[Row]) -> dict[int, Row]:
    """The label, title and tags of each row's card version."""
    ids = json.dumps([row["card_version_id"] for row in rows])
    return {row["id"]: row for row in visit.rows("card.about", versions=ids)}


def described(version: Row, versions: list[Row]) -> Row:
    """With its rubric, its prose, and its differences from the last one whose text is known."""
    details = json.loads(version["details"] or "{}")
    prose = details.pop("prose") if isinstance(details.get("prose"), str) else None
    earlier = [row for row in versions[: versions.index(version)] if row["prompt"] is not None]
    previous = earlier[-1] if earlier and version["prompt"] is not None else None
    return {
        **version,
        "rubric": _rubric(version),
        "prose": prose,
        "details": json.dumps(details) if details else None,
        "previous": previous,
        "differences": previous and _differences(previous, version),
    }


def _differences(old: Row, new: Row) -> list[str] | None:
    before, after = _lines(old), _lines(new)
    if max(len(before), len(after)) > _MOST_LINES_COMPARED:
        return None
    return list(islice(difflib.unified_diff(before, after, lineterm="", n=2), 2, None))


def _rubric(version: Row) -> list[Row]:
    return list(json.loads(version["rubric"] or "[]"))


def _lines(version: Row) -> list[str]:
    rubric = [
        f"{row['name']} ({display.number(row.get('max_points'))} points"
        + (f", weight {row['weight']}" if row.get("weight") is not None else "")
        + f"): {row.get('description') or ''}"
        for row in _rubric(version)
    ]
    return [*version["prompt"].splitlines(), *(["", "Rubric", *rubric] if rubric else [])]

"""One card: what it asks, how it changed, and how models do on one version of it."""

import difflib
import json
from itertools import islice, pairwise

from benchdb._web import display
from benchdb._web.changes import changes, in_variant, listed
from benchdb._web.filters import Filters, read_filters
from benchdb._web.series import series
from benchdb._web.standings import in_harness, with_intervals
from benchdb._web.visit import MissingError, Row, Visit

# Comparing texts takes time that grows faster than their length.
_MOST_LINES_COMPARED = 2000


def build(visit: Visit) -> Row:
    card = visit.text("card") or ""
    filters = read_filters(visit, card=card) if card else None
    if filters is None:
        raise MissingError(f"There is no card “{card}”.")
    versions = visit.rows("card.versions", suite=filters.suite, card=card)
    for row in versions:
        row["rubric"] = json.loads(row["rubric"] or "[]")
    _add_differences(versions)
    version = find_version(versions, visit.text("version"))
    found = visit.if_allowed(changes, visit, filters, version=version)
    return {
        "filters": filters,
        "version": version,
        "versions": versions[::-1],
        "leaderboard": _leaderboard(visit, filters, version),
        "series": visit.if_allowed(
            series, visit, filters, in_variant(found, filters), version=version
        ),
        "changes": listed(visit, found),
        "failures": visit.if_allowed(visit.rows, "card.failures", filters.parameters, version),
    }


def find_version(versions: list[Row], key: str | None) -> Row:
    """By its key, else by its label; with neither, the current one."""
    newest_first = versions[::-1]
    matches = [row for row in newest_first if key in (None, "current", display.version_key(row))]
    matches = matches or [row for row in newest_first if row["card_version"] == key]
    if not matches:
        raise MissingError(f"This card has no version “{key}”.")
    return matches[0]


def _leaderboard(visit: Visit, filters: Filters, version: Row) -> list[Row]:
    if filters.has_dates:
        rows = with_intervals(visit.rows("card.leaderboard_between", filters.parameters, version))
    else:
        rows = visit.rows("card.leaderboard", filters.parameters, version)
    return in_harness(rows, filters)


def _add_differences(versions: list[Row]) -> None:
    """Gives each version whose text is known its differences from the last such one before it."""
    for old, new in pairwise(row for row in versions if row["prompt"] is not None):
        before, after = _lines(old), _lines(new)
        new["previous"] = old
        new["differences"] = None
        if max(len(before), len(after)) <= _MOST_LINES_COMPARED:
            differences = difflib.unified_diff(before, after, lineterm="", n=2)
            new["differences"] = list(islice(differences, 2, None))


def _lines(version: Row) -> list[str]:
    rubric = [
        f"{row['name']} ({display.number(row.get('max_points'))} points"
        + (f", weight {row['weight']}" if row.get("weight") is not None else "")
        + f"): {row.get('description') or ''}"
        for row in version["rubric"]
    ]
    return [*version["prompt"].splitlines(), *(["", "Rubric", *rubric] if rubric else [])]

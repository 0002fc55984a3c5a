"""Keeps runs that git does not hold off a published site, where nobody could trace them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchdb._analysis.opening import open_results
from benchdb._core.errors import BenchdbError
from benchdb._core.folders import Scope
from benchdb._core.settings import Settings
from benchdb._formats.discovery import Unit
from benchdb._ingest.committed import Checkouts
from benchdb._ingest.walk import base_folder
from benchdb._store.database import explained_failures

_MOST_LISTED = 10


def check_committed(db: Path) -> int:
    """Refuses uncommitted runs, and returns how many runs lie outside a checkout.

    The database says what git showed at the last ingest, so git is asked again now.
    """
    uncommitted: set[str] = set()
    stale: set[str] = set()
    unchecked = 0
    with closing(open_results(db)) as connection, explained_failures(db):
        for path, runs, at_ingest, now in _places(connection, db.resolve().parent):
            if now is False or (at_ingest == 0 and now is None):
                uncommitted.add(path)
            elif at_ingest != 1 and now:
                # It may have been edited between that ingest and the commit.
                stale.add(path)
            elif at_ingest is None:
                unchecked += runs
    if uncommitted:
        raise BenchdbError(
            f"These runs are not committed:\n{_listed(uncommitted)}\n"
            "Commit them and run `benchdb ingest` again, or pass --allow-uncommitted."
        )
    if stale:
        raise BenchdbError(
            f"These runs were not committed at the last ingest:\n{_listed(stale)}\n"
            "Run `benchdb ingest` again, so that the database holds what git does."
        )
    return unchecked


def _places(
    connection: sqlite3.Connection, folder: Path
) -> Iterator[tuple[str, int, int | None, bool | None]]:
    """Each file or folder of runs: its path, its runs, and whether committed then and now."""
    for source_id, source in connection.execute("select id, path from sources").fetchall():
        base = base_folder(os.path.realpath(folder / source))
        checkouts, scope = Checkouts(base), Scope(base, Settings())
        for path, runs, at_ingest in connection.execute(
            "select path, count(*), min(is_committed) from runs where source_id = ? group by path",
            (source_id,),
        ):
            place = os.path.normpath(os.path.join(base, path))
            unit = Unit(path=place, files=(place,), scope=scope)
            now = checkouts.is_committed(unit) if os.path.exists(place) else None
            yield place, runs, at_ingest, now


def _listed(paths: set[str]) -> str:
    lines = [f"  {os.path.relpath(path)}" for path in sorted(paths)[:_MOST_LISTED]]
    if len(paths) > _MOST_LISTED:
        lines.append(f"  and {len(paths) - _MOST_LISTED:,} more")
    return "\n".join(lines)

"""Tells benchdb's databases from the others that a Datasette serves."""

import sqlite3
import sys
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from benchdb._core.errors import BenchdbError
from benchdb._store.database import APPLICATION_ID, open_for_reading
from benchdb._web.host.live_database import LiveDatabase

_APPLICATION_ID_AT = 68
_VERDICTS: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()


def is_ours(database: Any) -> bool:
    """Whether this release can read the file, whatever it is called. Checked once."""
    if isinstance(database, LiveDatabase):
        return True
    if database not in _VERDICTS:
        _VERDICTS[database] = not database.is_memory and _can_read(Path(database.path))
    return _VERDICTS[database]


def _can_read(path: Path) -> bool:
    try:
        # By its header, another program's file is neither locked nor touched.
        with path.open("rb") as file:
            header = file.read(_APPLICATION_ID_AT + 4)
        # The header is written last, so a first ingest that was killed leaves none.
        is_unfinished = not any(header) and Path(f"{path.resolve()}-journal").exists()
        if int.from_bytes(header[_APPLICATION_ID_AT:]) != APPLICATION_ID and not is_unfinished:
            return False
        open_for_reading(path).close()
    except BenchdbError as error:
        print(f"benchdb: {error}", file=sys.stderr)
        return False
    except (OSError, sqlite3.Error):
        return False
    return True


def our_names(datasette: Any) -> tuple[str, ...]:
    return tuple(name for name, database in datasette.databases.items() if is_ours(database))


def serves_only_ours(datasette: Any) -> bool:
    return {*our_names(datasette), "_internal"} == set(datasette.databases)


def follow_our_files(datasette: Any) -> None:
    """Every database is added again, which keeps their order."""
    if ours := our_names(datasette):
        for name, database in list(datasette.databases.items()):
            datasette.remove_database(name)
            served = LiveDatabase(database) if name in ours else database
            datasette.add_database(served, name, database.route)

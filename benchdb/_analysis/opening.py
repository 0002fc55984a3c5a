"""Opens a database for reading, with the views and figures of this release.

A file that another release summarised is not touched. It is read through an upgraded copy, so no
query needs to know an earlier format and no corrected figure is shown in its old form.
"""

import atexit
import os
import shutil
import sqlite3
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from benchdb._analysis import summarise
from benchdb._store.database import explained_failures, open_for_reading, writing

# By the original's path: its size and times when it was copied, and the copy.
_copies: dict[Path, tuple[tuple[int, ...], Path]] = {}
_copying = threading.Lock()


def open_results(path: str | os.PathLike[str]) -> sqlite3.Connection:
    """A connection that cannot write, with rows by name. The caller closes it."""
    return open_for_reading(current_file(path))


def current_file(path: str | os.PathLike[str]) -> Path:
    """The file itself where it is up to date, else a copy that lasts as long as this process."""
    with closing(open_for_reading(path)) as connection, explained_failures(path):
        if summarise.is_installed(connection):
            return Path(path)
        original = Path(path).resolve()
        stat = original.stat()
        state = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        with _copying:
            copied_state, outdated = _copies.get(original, (None, None))
            if copied_state != state:
                _copies[original] = state, _upgraded_copy(connection, original.name)
                if outdated:
                    shutil.rmtree(outdated.parent, ignore_errors=True)
            return _copies[original][1]


def _upgraded_copy(original: sqlite3.Connection, name: str) -> Path:
    folder = tempfile.mkdtemp(prefix="benchdb-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, name)
    with closing(sqlite3.connect(copy)) as target:
        original.backup(target)
    with writing(copy) as connection:
        summarise.install(connection, force=True)
        suites = connection.execute("select distinct suite from _suites order by suite")
        for (suite,) in suites.fetchall():
            cards = connection.execute("select card from cards where suite = ?", (suite,))
            summarise.refresh(connection, suite, [card for (card,) in cards], None)
    return copy

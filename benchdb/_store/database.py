"""Opens the file, refuses what is not ours, and holds the one transaction of an ingest."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from benchdb._core.errors import InputError
from benchdb._store.migrations import FORMAT_VERSION as FORMAT_VERSION
from benchdb._store.migrations import migrate, missing_tables, restore_tables, stored_views

APPLICATION_ID = 0x62656E63  # "benc"
_READER_WAIT_S = 60
_WRITER_WAIT_S = 3600
# Readers are locked out from the first page that a writer spills, so changes are held in memory
# up to this size. A new file has no readers to protect.
_UNSPILLED_KIB = 400 * 1024
_NEW_FILE_CACHE_KIB = 32 * 1024
_REMEDIES = {
    sqlite3.SQLITE_NOTADB: (
        "it is not an SQLite database. Name another file with --db. If a git merge left it so, "
        "take either side with `git checkout --ours`, then ingest again."
    ),
    sqlite3.SQLITE_CORRUPT: "it is damaged. Move it away and run `benchdb ingest` again.",
    sqlite3.SQLITE_FULL: "the disk is full. Nothing was changed; free some space and try again.",
    sqlite3.SQLITE_IOERR: "the disk failed or is full. Nothing was changed; check it and retry.",
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Close that program and try again.",
    sqlite3.SQLITE_READONLY: "it cannot be written. Check the file's and its folder's permissions.",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check that its folder exists and is writable.",
}


def open_for_reading(path: str | os.PathLike[str]) -> sqlite3.Connection:
    """A connection that cannot write, with rows by name. The caller closes it."""
    if not os.path.isfile(path):
        raise InputError(path, "there is no such database. Run `benchdb ingest` first.")
    with explained_failures(path):
        # Not mode=ro, which could not roll back the journal that a killed ingest leaves.
        address = f"{Path(path).resolve().as_uri()}?mode=rw"
        connection = sqlite3.connect(address, uri=True, timeout=_READER_WAIT_S)
        try:
            connection.execute("pragma query_only = on")
            version = _format_version(connection, path)
            if version == 0:
                raise InputError(path, "this database is empty. Run `benchdb ingest` first.")
            _refuse_missing_tables(connection, version, path)
        except BaseException:
            connection.close()
            raise
    connection.row_factory = sqlite3.Row
    return connection


@contextmanager
def writing(
    path: Path, *, rebuild: bool = False, warn: Callable[[str], object] = lambda _: None
) -> Iterator[sqlite3.Connection]:
    """One transaction on an up-to-date file. If it writes nothing, the bytes stay the same."""
    file = path.resolve()
    is_new = not file.exists()
    try:
        with (
            explained_failures(path),
            closing(sqlite3.connect(file, isolation_level=None, timeout=_WRITER_WAIT_S)) as db,
        ):
            db.execute(f"pragma cache_size = -{_NEW_FILE_CACHE_KIB if is_new else _UNSPILLED_KIB}")
            # Or a deleted run's text would stay in the file's free space.
            db.execute("pragma secure_delete = on")
            db.execute("begin immediate")
            version = _format_version(db, path)
            if rebuild and missing_tables(db, version):
                restore_tables(db, version)
            _refuse_missing_tables(db, version, path)
            if version < FORMAT_VERSION:
                for message in migrate(db, version):
                    warn(message)
                db.execute(f"pragma application_id = {APPLICATION_ID}")
                db.execute(f"pragma user_version = {FORMAT_VERSION}")
                if version:
                    # Imported late: opening a database to read it needs no writer.
                    from benchdb._store.writer import Writer

                    Writer(db).score_all()
            for name, definition in stored_views().items():
                db.execute(definition.replace(name, f"if not exists {name}", 1))
            yield db
            db.execute("commit")
            if 0 < version < FORMAT_VERSION:
                # Gives back the earlier tables' space. The upgrade holds even if this fails.
                with suppress(sqlite3.OperationalError):
                    db.execute("vacuum")
    except sqlite3.OperationalError as error:
        raise InputError(
            path,
            f"{error}. If one of benchdb's tables was altered, undo that, or move the "
            "file away and ingest again. Nothing was changed.",
        ) from error
    finally:
        if is_new and file.is_file() and file.stat().st_size == 0:
            file.unlink()


@contextmanager
def explained_failures(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turns SQLite's complaints about the file itself into errors with a remedy."""
    try:
        yield
    except sqlite3.Error as error:
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if remedy is None:
            raise
        raise InputError(path, remedy) from error


def _refuse_missing_tables(
    connection: sqlite3.Connection, version: int, path: str | os.PathLike[str]
) -> None:
    if missing := missing_tables(connection, version):
        message = f"the table {missing[0]} was dropped. Run `benchdb ingest --rebuild`."
        raise InputError(path, message)


def _format_version(connection: sqlite3.Connection, path: str | os.PathLike[str]) -> int:
    """0 for a database with nothing in it."""
    application, version, objects = connection.execute(
        "select application_id, user_version, (select count(*) from sqlite_master) "
        "from pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or version or objects):
        raise InputError(path, "this is not a benchdb database. Name another file with --db.")
    if version > FORMAT_VERSION:
        raise InputError(
            path,
            f"a later benchdb wrote this database (format {version}; this release reads up to "
            f"{FORMAT_VERSION}). Upgrade benchdb.",
        )
    return int(version)

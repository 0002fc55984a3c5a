"""Notices stored tables that somebody dropped, and makes them again for a rebuild."""

import re
import sqlite3
from contextlib import closing
from functools import cache

from benchdb._store import sql

# Without one of these, what is left of a run can no longer be told from a stray row.
_BACKBONE = frozenset({"sources", "cards", "runs", "_units", "_copies"})
_SEARCH_INDEX = "_texts_fts"


@cache
def _stored_tables(version: int) -> frozenset[str]:
    schema = "".join(sql.text(f"format_{number}") for number in range(1, version + 1))
    created = re.findall(r"^create (?:virtual )?table (\w+)", schema, re.MULTILINE)
    # That one has since become a summary, which any ingest makes again.
    return frozenset(created) - {"_changes"}


def missing_tables(connection: sqlite3.Connection, version: int) -> list[str]:
    present = connection.execute("select name from sqlite_master where type = 'table'")
    return sorted(_stored_tables(version).difference(name for (name,) in present))


def restore_tables(connection: sqlite3.Connection, version: int) -> None:
    """Empty, as that format version had them."""
    from benchdb._store.migrations import migrate

    missing = missing_tables(connection, version)
    with closing(sqlite3.connect(":memory:")) as fresh:
        migrate(fresh, version)
        for table, definition in fresh.execute(
            "select tbl_name, sql from sqlite_master where sql is not null order by type desc"
        ):
            if table in missing:
                connection.execute(definition)
    if not _BACKBONE.isdisjoint(missing):
        for table in sorted(_stored_tables(version) - {"sources", _SEARCH_INDEX}):
            connection.execute(f"delete from {table}")
    connection.execute(f"insert into {_SEARCH_INDEX} ({_SEARCH_INDEX}) values ('rebuild')")

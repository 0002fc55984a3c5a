"""A source's stored units, by their ids."""

import sqlite3

from benchdb._store.runs import Place

Stored = dict[int, tuple[Place, int]]


def stored_units(connection: sqlite3.Connection, source_id: int) -> Stored:
    """Each one's place and digest."""
    query = "select id, format, path, digest from _units where source_id = ?"
    return {
        id: (Place(id, format, source_id, path, None), digest)
        for id, format, path, digest in connection.execute(query, (source_id,))
    }


def date_runs(
    connection: sqlite3.Connection, unit_id: int, started_at: str, batch: str, file: str
) -> bool:
    """Dates the undated runs of a unit that cannot be read again. True if there were any.

    A batch that was only named after the file takes the new name.
    """
    return bool(
        connection.execute(
            "update runs set batch = iif(batch is null or instr(?4, batch || '.'), ?2, batch), "
            "date = substr(?1, 1, 10), "
            "started_at = ?1, moment = ?1 where unit_id = ?3 and date is null",
            (started_at, batch, unit_id, file),
        ).rowcount
    )

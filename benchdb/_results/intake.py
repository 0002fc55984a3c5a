"""What an ingest says of the runs that its sources gave."""

import json
import sqlite3


def runs_by_format(connection: sqlite3.Connection, source_ids: list[int]) -> dict[str, int]:
    """Copies count once."""
    return dict(
        connection.execute(
            "select units.format, count(distinct copies.run) from _units as units "
            "inner join _copies as copies on units.id = copies.unit_id "
            "where units.source_id in (select value from json_each(?)) group by units.format",
            (json.dumps(source_ids),),
        )
    )

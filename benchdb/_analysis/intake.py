"""What an ingest says of the runs that its sources gave."""

import json
import sqlite3

# A run is counted by its spares only where these sources do not hold the copy that counts.
_RUNS_BY_FORMAT = """
with units as (
    select id, format from _units where source_id in (select value from json_each(:sources))
)
select format, sum(runs) from (
    select format, (select count(*) from runs where unit_id = units.id) as runs from units
    union all
    select units.format, count(distinct run)
    from _spares cross join units on _spares.unit_id = units.id cross join runs using (run)
    where runs.unit_id not in (select id from units)
    group by units.format
)
where runs != 0
group by format
"""


def runs_by_format(connection: sqlite3.Connection, source_ids: list[int]) -> dict[str, int]:
    """Copies count once."""
    return dict(connection.execute(_RUNS_BY_FORMAT, {"sources": json.dumps(source_ids)}))

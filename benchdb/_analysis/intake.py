"""What an ingest says of the runs that its sources gave."""

import json
import sqlite3

# Only a run with a spare can stand twice, so the others are counted without comparing their names.
_RUNS_BY_FORMAT = """
select format, sum(runs) from (
    select format, (select count(*) from _copies where unit_id = _units.id) as runs
    from _units
    where source_id in (select value from json_each(:sources))
    union all
    select format, count(distinct run) - count(*)
    from _copies cross join _units on _copies.unit_id = _units.id
    where
        run in (select run from _copies where spare is not null)
        and source_id in (select value from json_each(:sources))
    group by format
)
where runs != 0
group by format
"""


def runs_by_format(connection: sqlite3.Connection, source_ids: list[int]) -> dict[str, int]:
    """Copies count once."""
    return dict(connection.execute(_RUNS_BY_FORMAT, {"sources": json.dumps(source_ids)}))

"""What runs measured before a person corrected them.

People review a few runs of their choice, mostly failures. So a corrected batch stands above an
unreviewed one that is no worse, and a move between the two must show without the corrections.
"""

import sqlite3
from typing import NamedTuple

_CORRECTIONS = """
    select runs.rowid, run, metric, not is_carried, coalesce(
        (
            select by_model.value from reviews as by_model
            where (by_model.run, by_model.metric) = (reviews.run, reviews.metric) and is_by_model
            order by by_model.rowid desc
        ),
        recorded_value
    ) as uncorrected
    from reviews
    cross join runs using (run)
    where is_in_force and not is_by_model and uncorrected is not null
"""


class Correction(NamedTuple):
    """Also where it only confirms the value."""

    rowid: int
    run: str
    metric: str
    # The person saw this very run, and not just another with its answer.
    is_own: bool
    # A model judge's value, else the file's.
    uncorrected: float


def corrections(connection: sqlite3.Connection) -> list[Correction]:
    return list(map(Correction._make, connection.execute(_CORRECTIONS)))

"""Figures for a range of days, by the same rules as the views."""

import sqlite3

from benchdb._results import sql
from benchdb._results.functions import register_functions
from benchdb._results.summarise import with_ranking


def standings_between(
    connection: sqlite3.Connection,
    suite: str,
    variant: str,
    first_date: str | None,
    last_date: str | None,
) -> list[sqlite3.Row]:
    """Rows with the columns of `overall`. The range stands in for the window since a change.

    One more, `cells`, lists the row's runs and mean on each current card as JSON, which saves
    adding up the range a second time.
    """
    register_functions(connection)
    cursor = connection.cursor()
    cursor.row_factory = sqlite3.Row  # type: ignore[assignment, unused-ignore]
    return cursor.execute(
        with_ranking(sql.text("standings_between")),
        {
            "suite": suite,
            "variant": variant,
            "first_date": first_date or "0000-01-01",
            "last_date": last_date or "9999-12-31",
        },
    ).fetchall()

"""The causes of some runs' failures, commonest first."""

import sqlite3
from typing import Any

from benchdb._analysis import sql
from benchdb._analysis.counting import COUNTABLE
from benchdb._analysis.selection import (
    Selection,
    refuse_unknown_field,
    refuse_unknown_names,
    slice_join,
    unknown_name,
)
from benchdb._core.errors import BenchdbError
from benchdb._core.metrics import read_metrics
from benchdb._core.text_tables import plain
from benchdb._core.totals import TOTALS_CARD
from benchdb._store.failing import pass_mark


def list_causes(
    connection: sqlite3.Connection,
    selection: Selection,
    metric: str | None = None,
    by: str | None = None,
) -> list[dict[str, Any]]:
    """The view `failure_causes` for these runs. With `by`, one row for each value, in `slice`."""
    refuse_unknown_names(connection, selection)
    if by:
        refuse_unknown_field(connection, by)
    condition, given = selection.sql()
    if metric:
        misses, more = _misses(connection, selection.suite, metric)
        condition, given = f"{condition} and ({misses})", [*given, *more]
    query = sql.text("failures/causes").format(
        countable=COUNTABLE,
        condition=condition,
        slice="slice.value" if by else "null",
        slice_join=slice_join(by) if by else "",
    )
    if selection == Selection(suite=selection.suite) and not (metric or by):
        query = f"select * from failure_causes {'where suite = ?' * len(given)}"
    cursor = connection.execute(query, given)
    names = [column[0] for column in cursor.description if by or column[0] != "slice"]
    return [dict(zip(names, row, strict=False)) for row in cursor]


def count_runs(connection: sqlite3.Connection, selection: Selection) -> tuple[int, int]:
    """How many of these runs could have failed, as a total or a mean cannot, and how many did."""
    condition, given = selection.sql()
    totals = "select own.id from cards cross join card_versions as own on card_id = cards.id"
    is_single = f"samples is null and card_version_id not in ({totals} where card = ?)"
    runs, failed = connection.execute(
        f"select count(*), count(cause) from runs where {COUNTABLE} and {condition} "
        f"and (status = 'error' or status = 'scored' and {is_single})",
        [*given, TOTALS_CARD],
    ).fetchone()
    return runs, failed


def _misses(connection: sqlite3.Connection, suite: str | None, name: str) -> tuple[str, list[Any]]:
    """SQL for the runs that fall short on one metric, by each suite's own mark."""
    known = read_metrics(connection, suite)
    named = [one for one in known if one.metric.casefold() == name.casefold()]
    if not named:
        raise unknown_name("metric", name, sorted({one.metric for one in known}))
    marked = [one for one in named if pass_mark(one) is not None]
    if not marked:
        raise BenchdbError(
            f"`{plain(name)}` has no mark to fail. Give it `better` and a `floor` or `ceiling` "
            "under `metrics` in benchdb.yml."
        )
    tests = (
        f"(cards.suite = ? and json_extract(runs.metrics, ?) {'<>'[one.better == 'lower']} ?)"
        for one in marked
    )
    given = [value for one in marked for value in (one.suite, f'$."{one.metric}"', pass_mark(one))]
    return " or ".join(tests), given

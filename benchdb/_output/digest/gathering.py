"""The digest as JSON values."""

import datetime as dt
import re
import sqlite3
from contextlib import suppress
from typing import Any

from benchdb._analysis.changes.coverage import lacking
from benchdb._analysis.changes.events import Event, fold, most_pressing
from benchdb._analysis.counting import RankScope
from benchdb._analysis.plans.plan import next_runs
from benchdb._analysis.selection import Selection, refuse_unknown_names
from benchdb._analysis.standings.scopes import Standings
from benchdb._core.errors import BenchdbError
from benchdb._core.reading.values import day_of, parse_moment
from benchdb._core.sql import SqlFiles
from benchdb._core.text_tables import plain
from benchdb._output.plan import plan_values

Row = dict[str, Any]

sql = SqlFiles(__file__)
_RUNS_SUGGESTED = 3
_DAYS_IN = {"d": 1, "w": 7}
_OF_A_CHANGE = ("variant", "measure", "date", "batch", "before", "after", "suspects", "recovered")


def first_day(since: str, today: dt.date) -> dt.date:
    """From a span such as 7d or 2w, or from a date."""
    with suppress(ValueError, OverflowError):
        if span := re.fullmatch(r"(\d+) ?(d|w)(?:ays?|eeks?)?", since.strip().lower()):
            day = today - dt.timedelta(int(span[1]) * _DAYS_IN[span[2]])
        else:
            day = day_of(parse_moment(since))
        if day > dt.date.min:
            return day
    raise BenchdbError(f"`{plain(since)}` is not a span or a day. Write 7d, 2w or 2026-01-31.")


def gather_digest(connection: sqlite3.Connection, since: dt.date, suite: str | None) -> Row:
    # One snapshot, in case an ingest commits between two queries.
    connection.execute("begin")
    refuse_unknown_names(connection, Selection(suite=suite))
    suites = connection.execute(sql.named("queries.suites"), {"suite": suite}).fetchall()
    return {
        "format_version": 1,
        "since": since.isoformat(),
        "suites": [_suite(connection, name, since) for (name,) in suites],
    }


def _suite(connection: sqlite3.Connection, suite: str, since: dt.date) -> Row:
    def rows(query: str) -> list[Row]:
        given = {"suite": suite, "since": since.isoformat()}
        return list(map(dict, connection.execute(sql.named(f"queries.{query}"), given)))

    variants = [row["variant"] for row in rows("variants")]
    untested = {variant: lacking(connection, suite, variant) for variant in variants}
    return {
        "suite": suite,
        **rows("totals")[0],
        "is_any_repeated": bool(rows("repeated")[0]["is_any_repeated"]),
        "last_run": rows("last_run")[0]["day"],
        "leaders": [_leaders(connection, suite, variant, since) for variant in variants],
        "changes": [_change(event) for event in most_pressing(fold(rows("changes")))],
        "untested": [{"variant": one, "reason": why} for one, why in untested.items() if why],
        "new_models": [row["name"] for row in rows("new_models")],
        "new_cards": [row["name"] for row in rows("new_cards")],
        "commonest_errors": rows("commonest_errors"),
        "plan": plan_values(next_runs(connection, suite, runs=_RUNS_SUGGESTED)),
    }


def _leaders(connection: sqlite3.Connection, suite: str, variant: str, since: dt.date) -> Row:
    def leaders(last_day: str | None) -> list[Row]:
        standings = Standings(connection, RankScope(suite, variant, date_to=last_day))
        names = ("model", "harness", "mean", "cards_estimated", "lead", "lead_reason")
        return [{name: row[name] for name in names} for row in standings.rows if row["rank"] == 1]

    eve = (since - dt.timedelta(1)).isoformat()
    return {"variant": variant, "now": leaders(None), "before": leaders(eve)}


def _change(event: Event) -> Row:
    return {
        "event": event.id,
        "text": event.sentence,
        "is_standing": event.is_standing,
        **{name: event.lead[name] for name in (*_OF_A_CHANGE, "review", "note")},
        "models": event.models,
        "cards": event.cards,
    }

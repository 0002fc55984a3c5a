"""The digest as JSON values."""

import datetime as dt
import re
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from benchdb._analysis.changes.coverage import lacking
from benchdb._analysis.changes.events import Event, fold, most_pressing, with_companions
from benchdb._analysis.counting import RankScope
from benchdb._analysis.failures.moves import cause_moves
from benchdb._analysis.plans.plan import next_runs
from benchdb._analysis.selection import Selection, refuse_unknown_names
from benchdb._analysis.standings.scopes import Standings
from benchdb._core.errors import BenchdbError
from benchdb._core.metrics import SuiteMetric, format_value, read_metrics
from benchdb._core.reading.values import day_of, parse_moment
from benchdb._core.sql import SqlFiles
from benchdb._core.text_tables import plain
from benchdb._output.changes import event_details
from benchdb._output.failures import move_sentence, turned_lines
from benchdb._output.plan import plan_values

Row = dict[str, Any]

sql = SqlFiles(__file__)
_RUNS_SUGGESTED = 3
_DAYS_IN = {"d": 1, "w": 7}
_OF_A_CHANGE = ("variant", "measure", "date", "batch", "before", "after", "suspects", "recovered")
_CAUSES_TOLD = 3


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
    metrics = {metric.metric: metric for metric in read_metrics(connection, suite)}
    main = next((metric for metric in metrics.values() if metric.is_main), None)
    latest = {(row["variant"], row["metric"]): row for row in rows("latest")}
    events = most_pressing(with_companions(fold(rows("changes"))))
    return {
        "suite": suite,
        **rows("totals")[0],
        "is_any_repeated": bool(rows("repeated")[0]["is_any_repeated"]),
        "last_run": rows("last_run")[0]["day"],
        "leaders": [
            _leaders(connection, RankScope(suite, variant), main, since) for variant in variants
        ],
        "changes": [_change(connection, event) for event in events],
        "causes": _causes(rows("causes")),
        "latest": _shown(latest.values(), metrics),
        "best": _shown(rows("best"), metrics),
        "untested": [{"variant": one, "reason": why} for one, why in untested.items() if why],
        "new_models": [row["name"] for row in rows("new_models")],
        "new_cards": [row["name"] for row in rows("new_cards")],
        "commonest_errors": rows("commonest_errors"),
        "plan": plan_values(next_runs(connection, suite, runs=_RUNS_SUGGESTED)),
    }


def _leaders(
    connection: sqlite3.Connection, scope: RankScope, main: SuiteMetric | None, since: dt.date
) -> Row:
    def leaders(rows: Iterable[Row]) -> list[Row]:
        names = ("model", "harness", "setup", "system", "mean", "cards_estimated", "lead")
        unit = None if main is None or main.is_score else main
        return [
            {name: row[name] for name in (*names, "lead_reason")}
            | {"shown": format_value(row["mean"], unit)}
            for row in rows
            if row["rank"] == 1
        ]

    now = Standings(connection, scope).rows
    before = Standings(connection, replace(scope, date_to=str(since - dt.timedelta(1)))).rows
    return {
        "variant": scope.variant,
        "is_ranking": main is not None and len(now) > 1,
        "now": leaders(now),
        "before": leaders(before),
    }


def _shown(rows: Iterable[Row], metrics: dict[str, SuiteMetric]) -> list[Row]:
    """In the order of the metrics, each with its mean as people read it."""
    order = list(metrics)
    return [
        row | {"shown": format_value(row["mean"], metrics[row["metric"]])}
        for row in sorted(rows, key=lambda row: (row["variant"], order.index(row["metric"])))
    ]


def _causes(rows: list[Row]) -> list[Row]:
    before, after = ({r["cause"]: r["runs"] for r in rows if r["is_new"] == n} for n in (0, 1))
    moves = cause_moves(before, sum(before.values()), after, sum(after.values()))
    return [
        asdict(move) | {"text": move_sentence(move)}
        for is_gone in (False, True)
        for move in [one for one in moves if (one.kind == "gone") == is_gone][:_CAUSES_TOLD]
    ]


def _change(connection: sqlite3.Connection, event: Event) -> Row:
    return {
        "event": event.id,
        "text": event.sentence,
        "is_standing": event.is_standing,
        **{name: event.lead[name] for name in (*_OF_A_CHANGE, "review", "note", "metric", "tag")},
        "details": [
            *event_details(event),
            *(turned_lines(connection, *event.turned) if event.is_standing else ()),
        ],
        "systems": event.systems,
        "models": event.models,
        "cards": event.cards,
    }

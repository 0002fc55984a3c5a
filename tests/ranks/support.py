"""Synthetic results as one table, which is quicker to write and read than run folders."""

import datetime as dt
import json
import sqlite3
from contextlib import closing, contextmanager

import benchdb as api
from benchdb._analysis.counting import RankScope
from benchdb._analysis.standings.scopes import Standings
from tests.support import rows, write


def day(number):
    return str(dt.date(2026, 1, 1) + dt.timedelta(number - 1))


def results(model, scores, *, first=0, days=(1,), repeats=1, **more):
    """A run for each score, on cards numbered from `first`. None is an error."""
    return [
        {"model": model, "harness": "rig", "card": f"c{card:02}", "date": day(number)}
        | {"card_version": "1", "score": score, "max_points": 100}
        | {"status": "error" if score is None else "scored"}
        | more
        for number in days
        for card, score in enumerate(scores, first)
        for _ in range(repeats)
    ]


def ingested(root, *parts, name="results"):
    lines = "".join(json.dumps(row) + "\n" for part in parts for row in part)
    db = root / "results.db"
    summary = api.ingest(write(root / f"{name}.jsonl", lines), db=db, suite="lab")
    assert summary.problems == ()
    return db


def overall(db):
    return {row["model"]: row for row in rows(db, "select * from overall")}


def column(table, name):
    return {key: row[name] for key, row in table.items()}


def health(db):
    return {row["card"]: row for row in rows(db, "select * from card_health")}


@contextmanager
def standings(db, **scope):
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("pragma query_only = on")
        yield Standings(connection, RankScope("lab", **scope))

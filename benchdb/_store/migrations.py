"""Brings stored tables up to the current format. Add steps; never edit a released one."""

import json
import sqlite3

from sqlite_utils import Database, Migrations

from benchdb._store import sql

_migrations = Migrations("benchdb")


@_migrations()
def format_1(db: Database) -> None:
    db.executescript(sql.text("format_1"))


@_migrations()
def format_2(db: Database) -> None:
    runs = db.table("runs")
    for column, kind in (
        ("recorded_cost_usd", float),
        ("tokens_cached", int),
        ("samples", int),
        ("standard_error", float),
        ("excluded", str),
    ):
        runs.add_column(column, kind)
    db.execute("alter table runs add column is_cost_estimated integer not null default 0")
    db.table("cards").add_column("cluster", str)
    db.table("sources").add_column("mapping", str)
    db.table("_copies").add_column("traits", str)
    db.table("_copies").add_column("revised_at", str)
    db.executescript(sql.text("format_2"))
    db.execute(
        "update runs set recorded_cost_usd = cost_usd, "
        "cost_usd = iif(cost_usd = 0 and (tokens_in > 0 or tokens_out > 0), null, cost_usd) "
        "where cost_usd is not null"
    )
    spares = db.execute("select run, unit_id, spare from _copies where spare is not null")
    for run, unit_id, spare in spares.fetchall():
        tables, is_committed = json.loads(spare)
        tables["runs"][0] += [None, None, None]
        db.execute(
            "update _copies set spare = ? where run = ? and unit_id = ?",
            [json.dumps([tables, is_committed]), run, unit_id],
        )


def migrate(connection: sqlite3.Connection, version: int | None = None) -> None:
    """Applies the pending steps, up to a version or all, inside the caller's transaction."""
    stop_before = None if version is None else f"format_{version + 1}"
    _migrations.apply(Database(connection, execute_plugins=False), stop_before=stop_before)

"""Keeps the first few runs of each plan, which are slow to work out on a wide suite."""

import dataclasses
import json
import sqlite3
from typing import NamedTuple

from benchdb._analysis.plans.plan import PlannedRun, next_runs

_RUNS_KEPT = 5


class PlanStart(NamedTuple):
    outlook: str | None
    runs: list[PlannedRun]


def store_plans(connection: sqlite3.Connection, suite: str) -> None:
    variants = connection.execute("select distinct variant from _overall where suite = ?", (suite,))
    for (variant,) in variants.fetchall():
        plan = next_runs(connection, suite, variant, runs=_RUNS_KEPT)
        runs = json.dumps([dataclasses.asdict(run) for run in plan.runs])
        connection.execute(
            "insert into _next_runs values (?, ?, ?, ?)",
            (suite, variant, plan.rankings[0].reason, runs),
        )


def stored_plan(connection: sqlite3.Connection, suite: str, variant: str) -> PlanStart:
    outlook, runs = connection.execute(
        "select outlook, runs from _next_runs where suite = ? and variant = ?", (suite, variant)
    ).fetchone() or (None, "[]")
    return PlanStart(outlook, [PlannedRun(**run) for run in json.loads(runs)])

"""Keeps the first few runs of each plan, which are slow to work out on a wide suite."""

import dataclasses
import json
import sqlite3
from itertools import islice
from typing import NamedTuple

from benchdb._analysis.plans.plan import PlannedRun, Planner
from benchdb._analysis.standings.grid import Grid

_RUNS_KEPT = 5


class PlanStart(NamedTuple):
    outlook: str | None
    runs: list[PlannedRun]


def store_plan(grid: Grid) -> None:
    planner, runs = Planner(grid), grid.measure.runs
    first = json.dumps([dataclasses.asdict(run) for run in islice(planner.runs(), _RUNS_KEPT)])
    runs.connection.execute(
        "insert into _next_runs values (?, ?, ?, ?)",
        (runs.suite, grid.variant, planner.state(), first),
    )


def stored_plan(connection: sqlite3.Connection, suite: str, variant: str) -> PlanStart:
    outlook, runs = connection.execute(
        "select outlook, runs from _next_runs where suite = ? and variant = ?", (suite, variant)
    ).fetchone() or (None, "[]")
    return PlanStart(outlook, [PlannedRun(**run) for run in json.loads(runs)])

"""Warns of failures that used no tokens, many in a row: an outage that reads as a score of 0."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from benchdb._analysis import sql
from benchdb._core.wording import some

_FEWEST_IN_A_ROW = 10
_MOST_ENTRIES_OFFERED = 5


class _Run(NamedTuple):
    date: str | None
    batch: str | None
    has_points: bool
    is_silent: bool | None
    moment: str | None
    source: str
    path: str


def outages(
    connection: sqlite3.Connection, only: str | None = None
) -> dict[str, list[tuple[str, list[_Run]]]]:
    """For each suite, or only one, its models' streaks."""
    streaks: defaultdict[str, list[tuple[str, list[_Run]]]] = defaultdict(list)
    given = {"fewest": _FEWEST_IN_A_ROW, "suite": only}
    suspects = connection.execute(sql.named("cautions/outages.suspects"), given)
    for suite, model in suspects.fetchall():
        rows = connection.execute(
            sql.named("cautions/outages.history"), {"suite": suite, "model": model}
        )
        streaks[suite] += ((model, runs) for runs in _streaks([_Run(*row) for row in rows]))
    return streaks


def outage_warnings(connection: sqlite3.Connection) -> Iterator[tuple[str, str, str]]:
    """One for each suite, with a source and a path. Only an annotation excludes anything."""
    for suite, streaks in outages(connection).items():
        if streaks:
            first = streaks[0][1][0]
            yield first.source, first.path, _message(suite, streaks)


def _streaks(history: list[_Run]) -> Iterator[list[_Run]]:
    # Where passes have 0 tokens too, 0 only means that nobody counted.
    if any(run.has_points and run.is_silent for run in history):
        return
    # Whole days or batches, since an annotation can name no less without naming good runs too.
    periods = [list(runs) for _, runs in groupby(history, lambda run: run.date or run.batch)]
    for is_down, group in groupby(periods, _may_be_down):
        runs = [run for period in group for run in period]
        if is_down and sum(bool(run.is_silent) for run in runs) >= _FEWEST_IN_A_ROW:
            yield runs


def _may_be_down(period: list[_Run]) -> bool:
    """An outage may begin before anyone records tokens."""
    return all(not run.has_points and (run.is_silent or run.is_silent is None) for run in period)


def _message(suite: str, streaks: list[tuple[str, list[_Run]]]) -> str:
    models_by_time: defaultdict[str, list[str]] = defaultdict(list)
    for model, runs in sorted(streaks, key=lambda streak: -len(streak[1])):
        models_by_time[_when(runs)].append(model)
    entries = [
        f"- {{suite: {json.dumps(suite)}, {_who(models)}{when}note: Outage, exclude: true}}"
        for when, models in list(models_by_time.items())[:_MOST_ENTRIES_OFFERED]
    ]
    silent = [run.is_silent for _, runs in streaks for run in runs]
    unknown = silent.count(None)
    beside = f", as did {unknown:,} beside them whose tokens are not recorded" if unknown else ""
    return (
        f"{len(silent) - unknown:,} runs of {some(model or suite for model, _ in streaks)} used "
        f"no tokens and failed in a row{beside}. That looks like an outage, and counts as a "
        "score of 0. If it was one, put this in annotations.yml beside the database, and ingest "
        "again:\n" + "\n".join(entries)
    )


def _who(models: list[str]) -> str:
    return f"model: {json.dumps(models)}, " if all(models) else ""


def _when(runs: list[_Run]) -> str:
    if runs[0].date and runs[-1].date:
        return f"date: {runs[0].date}..{runs[-1].date}, "
    batches = sorted({run.batch for run in runs if run.batch})
    return f"batch: {json.dumps(batches)}, " if batches else ""

"""Leaves out of a side the runs that the ranks leave out."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from benchdb._analysis.comparisons.records import query
from benchdb._analysis.comparisons.sides import (
    EXCLUDED,
    SYSTEM_FIELDS,
    Side,
    SideRun,
    line_of,
    system_of,
)
from benchdb._analysis.counting import BEFORE_A_CHANGE, DURING_AN_INCIDENT, Window, Windows
from benchdb._core.metrics import RESOURCES
from benchdb._core.systems import system_name

_IN_OTHER_CONDITIONS = "made in conditions in which the other side did not run"
_OLDER = "made with earlier versions"
_EARLIER = "of earlier batches"
_try = attrgetter("suite", "variant", *SYSTEM_FIELDS, "is_oracle", "batch")
_place = attrgetter("suite", "variant", *SYSTEM_FIELDS)
_moment = attrgetter("moment")


class Scope(NamedTuple):
    date_from: str | None = None
    date_to: str | None = None
    # Its changes count beside those of the main metric.
    metric: str | None = None


def current(connection: sqlite3.Connection, side: Side, scope: Scope) -> Side:
    """For a side that stands for "as it is now", or as it was on the last of those days."""
    windows = _windows(connection, side.runs, scope)

    def marked(run: SideRun) -> SideRun:
        window = _window(windows, run)
        reason = BEFORE_A_CHANGE if window.is_outdated else window.why_left_out(run.moment)
        return run._replace(left_out=reason) if reason else run

    return replace(side, runs=list(map(marked, side.runs))) if windows else side


def at_latest_versions(side: Side) -> Side:
    """A tree holds its whole history, of which only the present state is wanted."""
    dated, last = [run for run in side.runs if run.moment and not run.left_out], _last_batches(side)
    stacks = {(line_of(r), r.stack) for r in dated if r.batch == last[line_of(r), r.is_oracle]}
    older = {run.run for run in dated if (line_of(run), run.stack) not in stacks}
    runs = [run._replace(left_out=_OLDER) if run.run in older else run for run in side.runs]
    return replace(side, runs=runs)


def in_last_batch(side: Side) -> Side:
    """Each system's last batch of each card."""
    last = _last_batches(side)
    runs = [
        run
        if last.get((line_of(run), run.is_oracle), run.batch) == run.batch or run.left_out
        else run._replace(left_out=_EARLIER)
        for run in side.runs
    ]
    return replace(side, runs=runs)


def in_last_try(side: Side) -> Side:
    """Earlier tries would dilute the last one, or fill in for it if it stopped early."""
    runs, last = in_last_batch(side).runs, _last_batches(side)
    # A run may be left out already, for its versions or for a change, and still end its try.
    replaced = {
        _try(run)
        for run in runs
        if run.status == "scored" and run.left_out != EXCLUDED
        if run.batch != last.get((line_of(run), run.is_oracle), run.batch)
    }
    return replace(
        side,
        runs=[
            run._replace(left_out=run.left_out or _EARLIER) if _try(run) in replaced else run
            for run in runs
        ],
    )


def with_superseded(connection: sqlite3.Connection, side: Side) -> Side:
    """A system's last try starts after the last batch of which it ran a card again.

    A card that the try lacks is retired, unless it still has a card file. Its runs stay, since the
    try may have been of a subset.
    """
    last = _last_batches(replace(side, runs=[r for r in side.runs if not r.is_batch_unfinished]))
    dated = [run for run in side.runs if run.moment and not run.is_oracle]
    repeated = [
        run
        for run in sorted(dated, key=_moment)
        if run.status == "scored" and run.batch != last.get((line_of(run), False), run.batch)
        if not run.is_batch_unfinished and run.left_out != EXCLUDED
    ]
    if not repeated:
        return side
    tries, ends = set(map(_try, repeated)), {_place(run): _moment(run) for run in repeated}
    filed = set(map(tuple, connection.execute(query("queries.cards_with_files"))))
    superseded = {
        run.run
        for run in dated
        if _try(run) in tries or _moment(run) < ends.get(_place(run), "")
        if run[:2] not in filed or run.batch != last.get((line_of(run), False))
    }
    runs = [run._replace(is_superseded=True) if run.run in superseded else run for run in side.runs]
    return replace(side, runs=runs)


def _last_batches(side: Side) -> dict[object, str | None]:
    dated = sorted((run for run in side.runs if run.moment and not run.left_out), key=_moment)
    return {(line_of(run), run.is_oracle): run.batch for run in dated}


def without_incidents(connection: sqlite3.Connection, side: Side, scope: Scope) -> Side:
    """For a range of days, which keeps its runs from before a lasting change."""
    windows = _windows(connection, side.runs, scope)

    def marked(run: SideRun) -> SideRun:
        window = _window(windows, run)
        is_during = window.incidents and Window(None, window.incidents).why_left_out(run.moment)
        return run._replace(left_out=DURING_AN_INCIDENT) if is_during else run

    has_any = any(change.until for own in windows.values() for change in own.changes)
    return replace(side, runs=list(map(marked, side.runs))) if has_any else side


def current_rivals(
    connection: sqlite3.Connection, sides: Sequence[Side], scope: Scope
) -> Sequence[Side]:
    """Where that leaves nothing to pair, they meet in the last conditions in which both ran."""
    sides = [_in_each_metrics_window(connection, side, scope) for side in sides]
    marked = [current(connection, side, scope) for side in sides]
    if all(one is side for one, side in zip(marked, sides, strict=True)):
        return sides
    do_meet = bool(set.intersection(*map(_places, marked)))
    kept = marked if do_meet else _in_last_shared_period(connection, sides, scope)
    result = "that is left out" if do_meet else "this shows earlier conditions only"
    warnings = [
        tuple(
            f"{side.label} has not run since a detected change or incident"
            f"{f' in variant {variant}' * bool(variant)}, so {result}."
            for _, variant in sorted(_places(side) - _places(now))
        )
        for side, now in zip(sides, marked, strict=True)
    ]
    return [replace(side, warnings=own) for side, own in zip(kept, warnings, strict=True)]


def _in_each_metrics_window(connection: sqlite3.Connection, side: Side, scope: Scope) -> Side:
    """As in its own ranking, a metric that changed by itself counts from then on."""
    for metric in (one for one in side.metrics if not one.is_main and scope.metric is None):
        name = metric.metric
        if not connection.execute(query("queries.own_change"), (metric.suite, name)).fetchone():
            continue
        windows = {metric.suite: Windows(connection, metric.suite, *scope._replace(metric=name))}
        runs = [
            _without(run, name) if _window(windows, run).why_left_out(run.moment) else run
            for run in side.runs
        ]
        if runs != side.runs:
            note = f"For {side.label}, {name} counts since its last change, and outside incidents."
            side = replace(side, runs=runs, notes=(*side.notes, note))
    return side


def _without(run: SideRun, metric: str) -> SideRun:
    blank: dict[str, Any] = (
        {metric: None} if metric in RESOURCES else {"metrics": {**run.metrics, metric: None}}
    )
    return run._replace(**blank)


def _in_last_shared_period(
    connection: sqlite3.Connection, sides: Sequence[Side], scope: Scope
) -> list[Side]:
    windows = _windows(connection, [*sides[0].runs, *sides[1].runs], scope)
    task = attrgetter("suite", "variant", "version_id")

    def period(run: SideRun) -> int:
        own = windows.get(run.suite)
        return own.period(run.variant, run.version_id, run.moment) if own else 0

    ran = [{(task(run), period(run)) for run in side.runs if not run.left_out} for side in sides]
    last = dict(sorted(ran[0] & ran[1]))

    def marked(run: SideRun) -> SideRun:
        is_kept = run.left_out or period(run) == last.get(task(run))
        return run if is_kept else run._replace(left_out=_IN_OTHER_CONDITIONS)

    return [replace(side, runs=list(map(marked, side.runs))) for side in sides]


def _windows(
    connection: sqlite3.Connection, runs: Iterable[SideRun], scope: Scope
) -> dict[str, Windows]:
    """Of the suites that have any change."""
    suites = set(map(attrgetter("suite"), runs))
    found = {suite: Windows(connection, suite, *scope) for suite in suites}
    return {suite: own for suite, own in found.items() if own.changes}


def _window(windows: dict[str, Windows], run: SideRun) -> Window:
    if run.left_out or run.is_oracle or run.suite not in windows:
        return Window()
    return windows[run.suite].of(run.variant, system_name(*system_of(run)), run.version_id)


def _places(side: Side) -> set[tuple[str, str]]:
    return {(r.suite, r.variant) for r in side.runs if r.status == "scored" and not r.left_out}

"""Narrows a side that stands for "as it is now" to the runs that count for a rank."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from benchdb._analysis.comparisons.sides import Side, SideRun
from benchdb._analysis.counting import BEFORE_A_CHANGE, Windows
from benchdb._analysis.selection import Selection
from benchdb._core.systems import system_name

# A suite and a variant.
_Place = tuple[str, str]


def current(connection: sqlite3.Connection, side: Side) -> Side:
    windows = {suite: Windows(connection, suite) for suite in {run.suite for run in side.runs}}
    return replace(side, runs=[_marked(run, windows[run.suite]) for run in side.runs])


def current_rivals(
    connection: sqlite3.Connection, sides: Sequence[Side], within: Selection
) -> Sequence[Side]:
    """Where that leaves nothing to pair, they meet in the earlier conditions in which both ran."""
    windows = {
        suite: Windows(connection, suite, *within.days())
        for suite in {run.suite for side in sides for run in side.runs}
    }
    if not any(own.changes for own in windows.values()):
        return sides
    marked = [[_marked(run, windows[run.suite]) for run in side.runs] for side in sides]
    do_meet = bool(set.intersection(*map(_places, marked)))
    return [
        replace(
            side,
            runs=runs if do_meet else [_in_its_period(run, windows) for run in side.runs],
            warnings=(*side.warnings, *_warnings(side, runs, do_meet)),
        )
        for side, runs in zip(sides, marked, strict=True)
    ]


def _marked(run: SideRun, windows: Windows, *, own_only: bool = False) -> SideRun:
    if run.left_out or run.is_oracle:
        return run
    system = system_name(run.model, run.harness, "")
    window = windows.of(run.variant, system, run.version_id, own_only=own_only)
    is_outdated = window.is_outdated and not own_only
    reason = BEFORE_A_CHANGE if is_outdated else window.why_left_out(run.moment)
    return run._replace(left_out=reason) if reason else run


def _in_its_period(run: SideRun, windows: Mapping[str, Windows]) -> SideRun:
    own = windows[run.suite]
    period = own.period(run.variant, run.version_id, run.moment)
    return _marked(run, own, own_only=True)._replace(period=period)


def _places(runs: Sequence[SideRun]) -> set[_Place]:
    return {(r.suite, r.variant) for r in runs if r.score is not None and not r.left_out}


def _warnings(side: Side, marked: Sequence[SideRun], do_meet: bool) -> Iterator[str]:
    for _, variant in sorted(_places(side.runs) - _places(marked)):
        where = f" in variant {variant}" if variant else ""
        result = "that is left out" if do_meet else "this shows earlier conditions only"
        yield f"{side.label} has not run since a detected change or incident{where}, so {result}."

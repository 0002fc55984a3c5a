"""Keeps the changes that are detected in a suite's scores and errors."""

import datetime as dt
import sqlite3
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchdb._analysis.changes.finding import Finder, Finding
from benchdb._analysis.changes.power import coverage
from benchdb._analysis.changes.rows import Change, Measure, Reviews, numbered_events
from benchdb._analysis.changes.suspects import Suspects
from benchdb._analysis.changes.timeline import Timeline, distinct
from benchdb._stats.breadth import Sides
from benchdb._stats.permutation import Codes

# A model that has done nothing but err over this many days, and on several, needs no test.
_DAYS_OF_ERRORS = 10
_FEWEST_TRIES = 3


def refresh_changes(connection: sqlite3.Connection, suite: str) -> None:
    """Replaces the suite's changes, within the caller's transaction."""
    connection.execute("delete from _changes where suite = ?", (suite,))
    connection.execute("delete from _change_coverage where suite = ?", (suite,))
    if (timeline := Timeline.read(connection, suite)) is None:
        return
    detection = _Detection(connection, timeline)
    changes = numbered_events(suite, [*detection.of_scores(), *detection.of_errors()])
    columns = ", ".join(f'"{name}"' for name in Change.__slots__)
    connection.executemany(
        f"insert into _changes (suite, {columns}) values (?{', ?' * len(Change.__slots__)})",
        [(suite, *(getattr(one, name) for name in Change.__slots__)) for one in changes],
    )
    connection.executemany(
        "insert into _change_coverage values (?, ?, ?, ?, ?, ?)",
        [(suite, *row) for row in coverage(timeline)],
    )


class _Detection:
    """Each list of rows that it yields is of one finding, the widest first."""

    def __init__(self, connection: sqlite3.Connection, timeline: Timeline) -> None:
        self._connection = connection
        self._timeline = timeline
        self._suspects = Suspects(connection, timeline)
        self._reviews = Reviews(connection)

    def of_scores(self) -> Iterator[list[Change]]:
        finder = Finder(self._timeline, self._timeline.score, ~self._timeline.is_error)
        for finding in finder.findings:
            yield self._rows(finder, finding, "score")

    def of_errors(self) -> Iterator[list[Change]]:
        timeline = self._timeline
        if not timeline.is_error.any():
            return
        everything = np.ones_like(timeline.is_error)
        finder = Finder(timeline, np.where(timeline.is_error, 0.0, 100.0), everything)
        is_after_a_rise, is_told = ~everything, ~everything
        for finding in sorted(finder.findings, key=lambda one: one.at):
            later = finding.scope.row[finding.scope.batch >= finding.at]
            # Fewer errors are news only after more errors were.
            if finding.is_fall or is_after_a_rise[later].any():
                yield self._rows(finder, finding, "errors")
            if finding.is_fall and finding.until is None:
                is_after_a_rise[later] = True
                is_told[later] |= not finding.by_card
        for contender in np.unique(timeline.contender[timeline.is_error]).tolist():
            rows = np.flatnonzero(timeline.contender == contender)
            if not is_told[rows].any():
                yield from self._only_errors(rows)

    def _only_errors(self, rows: Codes) -> Iterator[list[Change]]:
        timeline = self._timeline
        last_score = timeline.batch[rows[~timeline.is_error[rows]]].max(initial=-1)
        is_after = timeline.batch[rows] > last_score
        earlier, later = rows[~is_after], rows[is_after]
        if not len(later) or distinct(np.zeros_like(later), timeline.day[later])[0] < _FEWEST_TRIES:
            return
        first, last = (
            dt.date.fromisoformat(timeline.moments[pick(timeline.moment[later])][:10])
            for pick in (np.min, np.max)
        )
        if (last - first).days + 1 >= _DAYS_OF_ERRORS:
            change = replace(
                self._naming(self._start(later, "errors"), timeline.first(later), by_model=True),
                before=100 * float(timeline.is_error[earlier].mean()) if len(earlier) else None,
                after=100.0,
                runs_before=len(earlier),
                runs_after=len(later),
                is_standing=True,
            )
            yield [self._reviews.applied(change, timeline.rowid[self._first_batch(later)])]

    def _rows(self, finder: Finder, finding: Finding, measure: Measure) -> list[Change]:
        timeline, scope, sides = self._timeline, finding.scope, finding.sides
        later = scope.row[scope.batch >= finding.at]
        common = replace(
            self._start(later, measure), suspects=self._suspects.near(sides.runs, finding.at)
        )
        reviewed = self._first_batch(later)
        if finding.until is not None:
            end = self._start(scope.row[scope.batch >= finding.until], measure)
            common = replace(
                common, until=end.moment, recovered=end.date, recovered_batch=end.batch
            )
            reviewed = scope.between(finding.at, finding.until).row
        is_standing = (
            finding.is_fall
            and finding.until is None
            and not finder.has_been_made_up(sides, *sides.means(timeline.card))
        )

        def row(own: Sides, p: float, by_model: bool, by_card: bool) -> Change:
            before, after = own.means(timeline.card)
            first = timeline.first(own.runs.row[own.is_after])
            return replace(
                self._naming(common, first, by_model=by_model, by_card=by_card),
                before=before if measure == "score" else round(100 - before, 9),
                after=after if measure == "score" else round(100 - after, 9),
                runs_before=int((~own.is_after).sum()),
                runs_after=int(own.is_after.sum()),
                p=float(f"{p:.3g}"),
                # A drop on a version that has been replaced is history.
                is_standing=is_standing
                and bool(not by_card or timeline.is_current[timeline.version[first]]),
            )

        parts = [sides]
        if finding.by_card:
            parts = list(sides.split(timeline.version, np.unique(timeline.version[sides.runs.row])))
        found = []
        for part in parts:
            whole = row(part, finding.p, finding.by_model, finding.by_card)
            own = reviewed
            if finding.by_card:
                own = reviewed[timeline.version[reviewed] == timeline.version[part.runs.row[0]]]
            whole = self._reviews.applied(whole, timeline.rowid[own])
            members = []
            if not finding.by_model:
                members += [
                    row(*one, True, finding.by_card) for one in part.movers(timeline.contender)
                ]
            if not finding.by_card:
                members += [
                    row(*one, finding.by_model, True) for one in part.movers(timeline.version)
                ]
            found += [whole, *(member.reviewed_as(whole) for member in members)]
        return found

    def _start(self, rows: Codes, measure: Measure) -> Change:
        """A change that begins with the first of these runs."""
        timeline = self._timeline
        first = timeline.first(rows)
        date, batch = self._connection.execute(
            "select date, batch from runs where rowid = ?", (int(timeline.rowid[first]),)
        ).fetchone()
        variant = timeline.variants[timeline.variant[first]]
        return Change(variant, measure, timeline.moment_of(first), date, batch)

    def _naming(self, change: Change, row: int, *, by_model: bool, by_card: bool = False) -> Change:
        timeline = self._timeline
        return replace(
            change,
            model=timeline.models[timeline.model[row]] if by_model else None,
            harness=timeline.harnesses[timeline.harness[row]] if by_model else None,
            card_version_id=timeline.version_ids[timeline.version[row]] if by_card else None,
        )

    def _first_batch(self, rows: Codes) -> Codes:
        return np.asarray(rows[self._timeline.batch[rows] == self._timeline.batch[rows].min()])

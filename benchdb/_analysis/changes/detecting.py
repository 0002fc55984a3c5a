"""Keeps the changes that are detected in a suite's metrics and errors."""

import datetime as dt
import sqlite3
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.changes.explaining import explanation
from benchdb._analysis.changes.finding import Finder, Finding
from benchdb._analysis.changes.measures import Kind, Measure
from benchdb._analysis.changes.power import coverage
from benchdb._analysis.changes.rows import Change, Reviews, numbered_events
from benchdb._analysis.changes.suspects import Suspects
from benchdb._analysis.changes.tags import rows_by_tag
from benchdb._analysis.changes.timeline import Timeline, distinct
from benchdb._analysis.corrections import corrections
from benchdb._core.metrics import SuiteMetric, read_metrics
from benchdb._stats.breadth import Sides
from benchdb._stats.permutation import Codes

# A model that has done nothing but err over this many days, and on several, needs no test.
_DAYS_OF_ERRORS = 10
_FEWEST_TRIES = 3
# Each is a column of one query, and SQLite allows 2,000.
_MOST_METRICS = 500


def refresh_changes(connection: sqlite3.Connection, suite: str) -> None:
    """Replaces the suite's changes, within the caller's transaction."""
    connection.execute("delete from _changes where suite = ?", (suite,))
    connection.execute("delete from _change_coverage where suite = ?", (suite,))
    # While its scale is in question, a metric's fall may be only another file's way to write it.
    metrics = [one for one in read_metrics(connection, suite) if not one.question][:_MOST_METRICS]
    if (timeline := Timeline.read(connection, suite, metrics)) is None:
        return
    detection = _Detection(connection, timeline, rows_by_tag(connection, suite, timeline))
    changes = numbered_events(suite, [*detection.of_metrics(metrics), *detection.of_errors()])
    columns = ", ".join(f'"{name}"' for name in Change.__slots__)
    connection.executemany(
        f"insert into _changes (suite, {columns}) values (?{', ?' * len(Change.__slots__)})",
        [(suite, *(getattr(one, name) for name in Change.__slots__)) for one in changes],
    )
    connection.executemany(
        sql.named("changes/queries.add_coverage"),
        [(suite, *row) for row in coverage(timeline)],
    )


class _Detection:
    """Each list of rows that it yields is of one finding, the widest first."""

    def __init__(
        self, connection: sqlite3.Connection, timeline: Timeline, tags: dict[str, Codes]
    ) -> None:
        self._tags = tags
        self._connection = connection
        self._timeline = timeline
        self._suspects = Suspects(connection, timeline)
        self._reviews = Reviews(connection)
        self._corrections = corrections(connection)

    def of_metrics(self, metrics: list[SuiteMetric]) -> Iterator[list[Change]]:
        """The main metric has its own budget of false alarms, and all the others share one."""
        measures = list(filter(None, map(Measure.of_metric, metrics, self._timeline.values)))
        others = sum(measure.kind == "metric" for measure in measures)
        for measure in measures:
            sharing = others if measure.kind == "metric" else 1
            finder = Finder(self._timeline, measure, self._tags, sharing)
            for finding in self._not_made_by_reviews(finder, sharing):
                yield self._rows(finder, finding)

    def _not_made_by_reviews(self, finder: Finder, sharing: int) -> list[Finding]:
        """A change must show without corrections too, unless it is a fall that a person saw."""
        measure, timeline = finder.measure, self._timeline
        own = [c for c in self._corrections if measure.metric and c.metric == measure.metric.metric]
        if not (finder.findings and own):
            return finder.findings
        (worst, best), points = measure.ends, measure.points.copy()
        before = {one.rowid: 100 * (one.uncorrected - worst) / (best - worst) for one in own}
        rows = np.flatnonzero(np.isin(timeline.rowid, list(before)) & ~np.isnan(points))
        points[rows] = [before[rowid] for rowid in timeline.rowid[rows].tolist()]
        recorded = Finder(timeline, replace(measure, points=points), self._tags, sharing).findings
        is_seen = np.isin(timeline.rowid, [one.rowid for one in own if one.is_own])

        def stands(found: Finding) -> bool:
            first = found.scope.row[found.scope.batch == found.at]
            return bool(found.is_fall and is_seen[first].any()) or any(
                one.is_fall == found.is_fall
                and np.isin(first, one.sides.runs.row[one.sides.is_after]).any()
                for one in recorded
            )

        return list(filter(stands, finder.findings))

    def of_errors(self) -> Iterator[list[Change]]:
        timeline = self._timeline
        if not timeline.is_error.any():
            return
        finder = Finder(timeline, Measure.of_errors(timeline.is_error), {})
        is_after_a_rise, is_told = np.zeros((2, len(timeline.is_error)), bool)
        for finding in sorted(finder.findings, key=lambda one: one.at):
            later = finding.scope.row[finding.scope.batch >= finding.at]
            # Fewer errors are news only after more errors were.
            if finding.is_fall or is_after_a_rise[later].any():
                yield self._rows(finder, finding)
            if finding.is_fall and finding.until is None:
                is_after_a_rise[later] = True
                is_told[later] |= not finding.by_card
        for system in np.unique(timeline.system[timeline.is_error]).tolist():
            rows = np.flatnonzero(timeline.system == system)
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
            before = 100 * float(timeline.is_error[earlier].mean()) if len(earlier) else None
            change = replace(
                self._naming(self._start(later, "errors"), timeline.first(later), by_system=True),
                before=before,
                after=100.0,
                value_before=before,
                value_after=100.0,
                is_worse=True,
                runs_before=len(earlier),
                runs_after=len(later),
                is_standing=True,
            )
            yield [self._reviews.applied(change, timeline.rowid[self._first_batch(later)])]

    def _rows(self, finder: Finder, finding: Finding) -> list[Change]:
        measure = finder.measure
        timeline, scope, sides = self._timeline, finding.scope, finding.sides
        later = scope.row[scope.batch >= finding.at]
        common = replace(
            self._start(later, measure.kind),
            suspects=self._suspects.near(sides.runs, finding.at),
            metric=measure.metric.metric if measure.metric else None,
            tag=finding.tag,
            is_worse=finding.is_fall if measure.has_direction else None,
        )
        reviewed = self._first_batch(later)
        if finding.until is not None:
            end = self._start(scope.row[scope.batch >= finding.until], measure.kind)
            common = replace(
                common, until=end.moment, recovered=end.date, recovered_batch=end.batch
            )
            reviewed = scope.between(finding.at, finding.until).row
        is_standing = (
            finding.is_fall
            and measure.has_direction
            and measure.is_quality
            and finding.until is None
            and not finder.has_been_made_up(sides, *sides.means(timeline.card))
        )

        def row(own: Sides, p: float, by_system: bool, by_card: bool) -> Change:
            before, after = own.means(timeline.card)
            first = timeline.first(own.runs.row[own.is_after])
            return replace(
                self._naming(common, first, by_system=by_system, by_card=by_card),
                before=measure.figure(before),
                after=measure.figure(after),
                value_before=measure.value(before),
                value_after=measure.value(after),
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
        if finding.tag:
            whole = row(sides, finding.p, finding.by_system, False)
            found.append(self._reviews.applied(whole, timeline.rowid[reviewed]))
        for part in parts:
            whole = row(part, finding.p, finding.by_system, finding.by_card)
            own = reviewed
            if finding.by_card:
                own = reviewed[timeline.version[reviewed] == timeline.version[part.runs.row[0]]]
            whole = self._reviews.applied(whole, timeline.rowid[own])
            members = []
            if not finding.by_system:
                members += [
                    row(*one, True, finding.by_card) for one in part.movers(timeline.system)
                ]
            if not finding.by_card and measure.is_quality:
                members += [
                    row(*one, finding.by_system, True) for one in part.movers(timeline.version)
                ]
            found += [whole, *(member.reviewed_as(whole) for member in members)]
        if measure.is_quality:
            why = explanation(self._connection, timeline, sides)
            found[0] = replace(found[0], explanation=why)
        return found

    def _start(self, rows: Codes, measure: Kind) -> Change:
        """A change that begins with the first of these runs."""
        timeline = self._timeline
        first = timeline.first(rows)
        date, batch = self._connection.execute(
            "select date, batch from runs where rowid = ?", (int(timeline.rowid[first]),)
        ).fetchone()
        variant = timeline.variants[timeline.variant[first]]
        return Change(variant, measure, timeline.moment_of(first), date, batch)

    def _naming(
        self, change: Change, row: int, *, by_system: bool, by_card: bool = False
    ) -> Change:
        timeline = self._timeline
        if by_card:
            change = replace(change, card_version_id=timeline.version_ids[timeline.version[row]])
        if not by_system:
            return change
        model, harness, setup, system = self._connection.execute(
            "select model, harness, setup, system from runs where rowid = ?",
            (int(timeline.rowid[row]),),
        ).fetchone()
        return replace(change, model=model, harness=harness, setup=setup, system=system)

    def _first_batch(self, rows: Codes) -> Codes:
        return np.asarray(rows[self._timeline.batch[rows] == self._timeline.batch[rows].min()])

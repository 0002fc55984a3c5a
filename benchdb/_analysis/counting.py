"""When runs count: since the last lasting change, and outside incidents.

The view `counted_runs` holds the outcome for the main metric as of now. A range of dates, another
metric and a comparison ask here.
"""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from benchdb._analysis import sql

# The view `eligible_runs`, as a condition on the table runs.
COUNTABLE = "runs.excluded is null and not runs.is_oracle"
BEFORE_A_CHANGE = "from before the last detected change"
DURING_AN_INCIDENT = "made during an incident"


@dataclass(frozen=True, slots=True)
class RankScope:
    """What is ranked together. Both dates are included, and None sets no limit."""

    suite: str
    variant: str = ""
    date_from: str | None = None
    date_to: str | None = None
    tag: str | None = None
    # None for the main metric, as a score where its scale is known.
    metric: str | None = None
    # More SQL conditions on the table runs, each with its one parameter.
    conditions: tuple[tuple[str, str], ...] = ()


class Window(NamedTuple):
    """When the runs of one system on one card version count."""

    since: str | None = None
    # The moment at which each began, and the one from which runs were back to normal.
    incidents: tuple[tuple[str, str], ...] = ()
    # The version was retired before a change. Its runs still count on that version, but say
    # nothing of the system as it is now.
    is_outdated: bool = False

    def spans_left_out(self) -> list[tuple[str, str]]:
        """The first moment of each, and the one from which runs count again."""
        return [*([("", self.since)] if self.since else []), *self.incidents]

    def why_left_out(self, moment: str | None) -> str | None:
        """None where a run of that moment counts. An undated run is older than any change."""
        moment = moment or ""
        if self.since and moment < self.since:
            return BEFORE_A_CHANGE
        for start, until in self.incidents:
            if start <= moment < until:
                return DURING_AN_INCIDENT
        return None


class WindowEdge(NamedTuple):
    variant: str
    # None stands for all systems, or all cards.
    system: str | None
    card_version_id: int | None
    moment: str
    # None for a lasting change.
    until: str | None


_ALWAYS = Window()


class Windows:
    """A suite's windows, as of the last day of a range. They follow the changes of the main metric,
    and those of the one named.

    An incident is left out unless the range holds nothing else of its series, since whoever asks
    for just those days wants to see them.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        suite: str,
        date_from: str | None = None,
        date_to: str | None = None,
        metric: str | None = None,
    ) -> None:
        given = {"suite": suite, "date_from": date_from or None, "date_to": date_to or None}
        rows = connection.execute(sql.named("counting.changes"), given | {"metric": metric})
        self.changes = [WindowEdge(*row) for row in rows]
        if date_from:
            others = sql.named("counting.run_outside_incident")
            self.changes = [
                change
                for change in self.changes
                if not change.until
                or connection.execute(others, given | change._asdict()).fetchone()
            ]
        self._by_series: defaultdict[tuple[object, ...], list[WindowEdge]] = defaultdict(list)
        for change in self.changes:
            self._by_series[change.variant, change.system, change.card_version_id].append(change)
        self._named_versions = {change.card_version_id for change in self.changes}
        # The moment of each retired version's last run.
        self.retired: dict[int, str] = {}
        if self.changes:
            rows = connection.execute(sql.named("counting.retired_versions"), given)
            self.retired = dict(rows)
        self._in_errors = connection.execute(
            sql.named("counting.changes_in_errors"), given
        ).fetchall()
        self._known: dict[tuple[object, ...], Window] = {}

    def of(self, variant: str, system: str | None, card_version_id: int | None) -> Window:
        if not self.changes:
            return _ALWAYS
        last_moment = self.retired.get(card_version_id) if card_version_id else None
        # Most of a wide suite's cards have no change of their own, and share one answer.
        version = card_version_id if card_version_id in self._named_versions else None
        key = variant, system, version, last_moment
        if key not in self._known:
            shared = self._in_series(variant, None, version)
            own = self._in_series(variant, system, version) if system else []
            self._known[key] = _window(shared + own, last_moment)
        return self._known[key]

    def exceptions(self) -> set[int]:
        """The card versions whose windows may differ from those of the suite's other cards."""
        return {version for version in (*self._named_versions, *self.retired) if version}

    def period(self, variant: str, card_version_id: int | None, moment: str | None) -> int:
        """Equal for runs that were made in the same conditions, as far as all systems show.

        It counts the lasting changes before the moment, and is negative during an incident.
        """
        shared = self._in_series(variant, None, card_version_id)
        for number, change in enumerate(shared, 1):
            if change.until and change.moment <= (moment or "") < change.until:
                return -number
        return bisect_right(sorted(one.moment for one in shared if not one.until), moment or "")

    def erring_since(self, variant: str, system: str) -> str | None:
        """The day of a rise in a system's errors that has lasted, so that its scores may be old."""
        since = None
        for own_variant, own_system, date, is_rise in self._in_errors:
            if own_variant == variant and own_system in (None, system):
                since = date if is_rise else None
        return since

    def _in_series(self, variant: str, system: str | None, version: int | None) -> list[WindowEdge]:
        versions = (None,) if version is None else (None, version)
        return [c for one in versions for c in self._by_series.get((variant, system, one), ())]


def _window(changes: list[WindowEdge], last_moment: str | None) -> Window:
    """last_moment is that of a retired version's last run."""
    lasting = [change.moment for change in changes if not change.until]
    met = [moment for moment in lasting if last_moment is None or moment <= last_moment]
    incidents = {(change.moment, change.until) for change in changes if change.until}
    return Window(max(met, default=None), tuple(sorted(incidents)), len(met) < len(lasting))

"""Which runs count. Summaries, ranges of dates, comparisons and lists of runs all ask here."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from benchdb._analysis import sql
from benchdb._store.outages import outages

# On the table runs. Every figure starts from these; ranks then narrow them by `Windows`.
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

    @property
    def has_dates(self) -> bool:
        return bool(self.date_from or self.date_to)


class Window(NamedTuple):
    """When the runs of one model and harness on one card version count."""

    since: str | None = None
    # The moment at which each began, and the one from which runs were back to normal.
    incidents: tuple[tuple[str, str], ...] = ()
    # The version was retired before a change. Its runs still count on that version, but say
    # nothing of the model as it is now.
    is_outdated: bool = False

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
    # None stands for all models, harnesses or cards.
    model: str | None
    harness: str | None
    card_version_id: int | None
    moment: str
    # None for a lasting change.
    until: str | None


_ALWAYS = Window()


class Windows:
    """A suite's windows, as of the last day of a range.

    An incident is left out unless the range holds nothing else of its series, since whoever asks
    for just those days wants to see them.
    """

    def __init__(
        self,
        connection: sqlite3.Connection,
        suite: str,
        date_from: str | None = None,
        date_to: str | None = None,
    ) -> None:
        self._connection, self._suite = connection, suite
        self._days = date_from or "", date_to or "9"
        given = {"suite": suite, "date_from": date_from or None, "date_to": date_to or None}
        rows = connection.execute(sql.named("counting.changes"), given)
        self.changes = [WindowEdge(*row) for row in rows]
        if date_from:
            others = sql.named("counting.run_outside_incident").format(countable=COUNTABLE)
            self.changes = [
                change
                for change in self.changes
                if not change.until
                or connection.execute(others, given | change._asdict()).fetchone()
            ]
        self._by_series: defaultdict[tuple[object, ...], list[WindowEdge]] = defaultdict(list)
        for change in self.changes:
            self._by_series[change.variant, change.model, change.card_version_id].append(change)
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

    def of(
        self,
        variant: str,
        model: str | None,
        harness: str | None,
        card_version_id: int | None,
        *,
        own_only: bool = False,
    ) -> Window:
        """With own_only, only the changes that the model did not share with all models."""
        if not self.changes:
            return _ALWAYS
        last_moment = self.retired.get(card_version_id) if card_version_id else None
        # Most of a wide suite's cards have no change of their own, and share one answer.
        version = card_version_id if card_version_id in self._named_versions else None
        key = variant, model, harness, version, last_moment, own_only
        if key not in self._known:
            shared = self._in_series(variant, None, version)
            own = [
                change
                for change in (self._in_series(variant, model, version) if model else ())
                if change.harness in (None, harness)
            ]
            days = {change.moment[:10] for change in shared}
            changes = [c for c in own if c.moment[:10] not in days] if own_only else shared + own
            self._known[key] = _window(changes, last_moment)
        return self._known[key]

    def counts(
        self, variant: str, model: str, harness: str, card_version_id: int, moment: str | None
    ) -> bool:
        return self.of(variant, model, harness, card_version_id).why_left_out(moment) is None

    def exceptions(self) -> set[int]:
        """The card versions whose windows may differ from those of the suite's other cards."""
        return {version for version in (*self._named_versions, *self.retired) if version}

    def period(self, variant: str, card_version_id: int | None, moment: str | None) -> int:
        """Equal for runs that were made in the same conditions, as far as all models show.

        It counts the lasting changes before the moment, and is negative during an incident.
        """
        shared = self._in_series(variant, None, card_version_id)
        for number, change in enumerate(shared, 1):
            if change.until and change.moment <= (moment or "") < change.until:
                return -number
        return bisect_right(sorted(one.moment for one in shared if not one.until), moment or "")

    def last_suite_change(self, variant: str) -> str | None:
        """The moment of the last lasting change of all models on all cards."""
        return self.of(variant, None, None, None).since

    def erring_since(self, variant: str, model: str, harness: str) -> str | None:
        """The day of a rise in a model's errors that has lasted, so that its scores may be old."""
        since = None
        for *series, date, is_rise in self._in_errors:
            if all(
                one in (None, own)
                for one, own in zip(series, (variant, model, harness), strict=True)
            ):
                since = date if is_rise else None
        return since

    @cached_property
    def in_outages(self) -> set[tuple[str, str]]:
        """The variants and models with runs that count, although they look like an outage."""
        return {
            (run.variant, model)
            for model, streak in outages(self._connection).get(self._suite, ())
            for run in streak
            if self._days[0] <= (run.date or "") <= self._days[1]
            and self.counts(run.variant, model, run.harness, run.card_version_id, run.moment)
        }

    def _in_series(self, variant: str, model: str | None, version: int | None) -> list[WindowEdge]:
        versions = (None,) if version is None else (None, version)
        return [c for one in versions for c in self._by_series.get((variant, model, one), ())]


def _window(changes: list[WindowEdge], last_moment: str | None) -> Window:
    """last_moment is that of a retired version's last run."""
    lasting = [change.moment for change in changes if not change.until]
    met = [moment for moment in lasting if last_moment is None or moment <= last_moment]
    incidents = {(change.moment, change.until) for change in changes if change.until}
    return Window(max(met, default=None), tuple(sorted(incidents)), len(met) < len(lasting))

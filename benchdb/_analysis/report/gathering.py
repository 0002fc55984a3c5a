"""The report's figures. Each part is read when first asked for, since a terminal shows few."""

import sqlite3
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from benchdb._analysis import sql
from benchdb._analysis.changes.events import Event, fold, most_pressing
from benchdb._analysis.counting import RankScope
from benchdb._analysis.selection import (
    Selection,
    refuse_unknown_field,
    refuse_unknown_names,
    unknown_name,
)
from benchdb._analysis.standings.columns import Row, select
from benchdb._analysis.standings.scopes import Standings
from benchdb._core.metrics import SuiteMetric, read_metrics

if TYPE_CHECKING:
    from benchdb._analysis.report.progress import Progress


class Report:
    """The selection may name a suite, variant, card and tag, and have `where`."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        selection: Selection,
        metric: str | None = None,
        by: str | None = None,
    ) -> None:
        # One snapshot, in case an ingest commits between two queries.
        connection.execute("begin")
        refuse_unknown_names(connection, selection)
        if by:
            refuse_unknown_field(connection, by)
        self.connection, self.selection, self.by = connection, selection, by
        self.metrics: dict[str, list[SuiteMetric]] = {}
        for one in read_metrics(connection, selection.suite):
            if metric is None or one.metric.casefold() == metric.casefold():
                self.metrics.setdefault(one.suite, []).append(one)
        if metric and not self.metrics:
            known = {one.metric for one in read_metrics(connection, selection.suite)}
            raise unknown_name("metric", metric, sorted(known))
        self.is_of_one_metric = metric is not None
        query = "select count(*) from problems where severity = 'error'"
        self.input_errors: int = connection.execute(query).fetchone()[0]

    @cached_property
    def sections(self) -> list["Section"]:
        """The one that ran last comes first."""
        found = [
            Section(self, **row)
            for row in ([] if self.selection.card else self.select("rankings"))
            if row["suite"] in self.metrics or not self.is_of_one_metric
        ]
        is_narrowed = self.selection.tag or self.selection.where
        return [one for one in found if not is_narrowed or one.overall]

    @cached_property
    def cards(self) -> list[Row]:
        """None where the report is narrowed in a way that a card's leaderboard cannot follow."""
        return [] if self.selection.where or self.is_of_one_metric else self.select("cards")

    def card(self, card: Row) -> Row:
        leaderboard = self.select("leaderboard", **card)
        for row in leaderboard:
            del row["card_version_id"]
        runs = self.select("runs", **card)
        runs = [run for run in runs if self.selection.variant in (None, run["variant"])]
        kept = [run for run in runs if run["excluded"] is None]
        return {
            "card": card["card"],
            "title": card["title"],
            "leaderboard": leaderboard,
            "runs": [run for run in kept if run["status"] == "scored"],
            "unscored": [run for run in kept if run["status"] != "scored"],
            "excluded": [run for run in runs if run["excluded"] is not None],
        }

    def select(self, query: str, **more: object) -> list[Row]:
        given = {
            name: getattr(self.selection, name) for name in ("suite", "variant", "card", "tag")
        }
        return select(self.connection, sql.named(f"report/queries.{query}"), given | more)


@dataclass(frozen=True)
class Section:
    """One suite and variant."""

    report: Report
    suite: str
    variant: str

    @property
    def metrics(self) -> list[SuiteMetric]:
        return self.report.metrics.get(self.suite, [])

    @property
    def named_metric(self) -> SuiteMetric | None:
        return self.metrics[0] if self.report.is_of_one_metric else None

    @cached_property
    def overall(self) -> list[Row]:
        """On the main metric, or on the one that was named."""
        return self._standings(self.named_metric).rows

    @cached_property
    def unit(self) -> SuiteMetric | None:
        """The metric that leads the section, unless a score says the same in the same words."""
        main = next((one for one in self.metrics if one.is_main), None)
        is_plain = main and main.is_score and (main.metric, main.better) == ("score", "higher")
        return self.named_metric or (None if is_plain else main)

    @cached_property
    def rows(self) -> list[Row]:
        """`overall` in that unit."""
        return self._standings(self.unit).rows if self.unit else self.overall

    @cached_property
    def summary(self) -> list[Row]:
        """Rows of `metric_summary`."""
        about = ("metric", "better", "unit", "is_main", "is_quality")
        return [
            {name: getattr(metric, name) for name in about} | row
            for metric in self.metrics
            for row in self._standings(metric).rows
        ]

    @cached_property
    def slices(self) -> list[Row]:
        """For --by: on the main or the named metric, or else on each quality metric."""
        if not self.report.by:
            return []
        leading = [one for one in self.metrics if one.is_main or self.named_metric]
        return [
            row | {"metric": metric.metric}
            for metric in leading or [one for one in self.metrics if one.is_quality]
            for row in self._standings(metric).slices(self.report.by)
        ]

    @cached_property
    def drops(self) -> list[Event]:
        """Those that still stand, the worst first. Their figures are not a narrowed report's."""
        if self.report.selection.tag or self.report.selection.where:
            return []
        events = fold(self.report.select("changes", suite=self.suite, variant=self.variant))
        named = self.named_metric and self.named_metric.metric
        return most_pressing(e for e in events if e.is_standing and named in (None, e.metric))

    @cached_property
    def progress(self) -> "Progress | None":
        """None for several systems."""
        if len(self.overall) != 1:
            return None
        from benchdb._analysis.report.progress import progress

        names = {"suite": self.suite, "variant": self.variant, "system": self.overall[0]["system"]}
        within, metric = replace(self.report.selection, **names), self.named_metric
        return progress(
            self.report.connection, within, metric.metric if metric else None, self.report.by
        )

    @cached_property
    def _known(self) -> dict[RankScope, Standings]:
        return {}

    def _standings(self, metric: SuiteMetric | None) -> Standings:
        selection = self.report.selection
        scope = RankScope(
            self.suite,
            self.variant,
            tag=selection.tag,
            metric=metric.metric if metric else None,
            conditions=tuple(Selection(where=selection.where).conditions()),
        )
        return self._known.setdefault(scope, Standings(self.report.connection, scope))

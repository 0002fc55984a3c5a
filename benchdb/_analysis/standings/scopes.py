"""The ranks of any scope, with the figures and the runs behind them."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.card_health.rows import card_columns
from benchdb._analysis.counting import RankScope
from benchdb._analysis.selection import Selection
from benchdb._analysis.standings.columns import Row, select, taken, to_rows
from benchdb._analysis.standings.grid import Grid
from benchdb._analysis.standings.leaderboard import leaderboard, why_unranked
from benchdb._analysis.standings.means import in_all_harnesses, of_days, on_newest_versions
from benchdb._analysis.standings.measure import Measure
from benchdb._analysis.standings.suite_runs import follows_cards
from benchdb._core.systems import system_name
from benchdb._stats.leads import MANY_MISSING

_OF_A_CELL = ("runs", "missing", "errors", "mean", "ci_low", "ci_high")
_NAMES = ("system", "model", "harness", "setup", "card_version_id", "since")


class Standings:
    """Each part is read from a view where one holds it, and else worked out from the runs."""

    def __init__(self, connection: sqlite3.Connection, scope: RankScope) -> None:
        self._connection = connection
        self.scope = scope
        self._is_narrowed = bool(scope.date_from or scope.date_to or scope.conditions)

    @cached_property
    def rows(self) -> list[Row]:
        """With the columns of `overall`, in its order."""
        tag, metric = self.scope.tag, self.scope.metric
        if self._is_narrowed or (tag and metric):
            return in_order(to_rows(self._grid.columns))
        return self._select("metric_summary" if metric else "tag_scores" if tag else "overall")

    def slices(self, field: str = "tag") -> list[Row]:
        """Rows of `overall` for each value of a field, which is their "slice"."""
        if field == "tag" and not (self._is_narrowed or self.scope.tag or self.scope.metric):
            return [row | {"slice": row["tag"]} for row in self._select("tag_scores")]
        has_tags = sql.named("standings/queries.has_tags")
        if (
            field == "tag"
            and not self._connection.execute(has_tags, (self.scope.suite,)).fetchone()
        ):
            return []
        has_rowids = self.scope.tag or self.scope.conditions
        is_enough = has_rowids or follows_cards(self._connection, self.scope.suite, field)
        measure = self._measure if is_enough else self._read(with_rowids=True)
        return [
            row | {"slice": value}
            for value, positions in measure.runs.slices(field)
            for grid in Grid.of_variants(measure, measure.in_slice(positions))
            for row in in_order(to_rows(grid.columns))
        ]

    @cached_property
    def cards(self) -> list[Row]:
        """With the columns of `card_health`, by name."""
        if not (self._is_narrowed or self.scope.tag or self.scope.metric):
            return self._select("card_health")
        catalogue = self._grid.measure.runs.catalogue
        versions = {version.card_version_id: version for version in catalogue.versions}
        rows = to_rows(card_columns(self._grid, with_unrun=not self.scope.tag))
        for row in rows:
            version = versions[row["card_version_id"]]
            row |= {
                name: getattr(version, name) for name in ("card_version", "card_hash", "oracle")
            }
        return rows

    def cells(
        self,
        model: str | None = None,
        cards: Sequence[str] | None = None,
        system: str | None = None,
    ) -> list[Row]:
        """Each system's counted runs on the version of each card that `cards` gives."""
        is_stored = not (self._is_narrowed or self.scope.tag or self.scope.metric)
        if is_stored and cards is not None:
            listed = self._select("named_cards", cards=json.dumps(cards))
        else:
            listed = [row for row in self.cards if cards is None or row["card"] in cards]
        versions = {row["card_version_id"]: row for row in listed}
        measure = self._read(cards, model=model, system=system)
        is_listed = np.isin(measure.runs.catalogue.ids, list(versions))[measure.runs.version]
        board = leaderboard(measure, measure.in_slice(np.flatnonzero(is_listed)))
        board |= taken(measure.runs.entrants, board["entrant"])
        rows = to_rows({name: board[name] for name in (*_NAMES, *_OF_A_CELL)})
        for row in rows:
            card = versions[row["card_version_id"]]
            row["card"], row["oracle"] = card["card"], card["oracle"]
        return rows

    def on_card(self, card_version_id: int) -> list[Row]:
        """The columns of `leaderboard` that follow the window, in its order."""
        measure = self._read(self._card_of(card_version_id))
        board = leaderboard(measure, measure.eligible)
        rows = to_rows(board | taken(measure.runs.entrants, board["entrant"]))
        wanted = (*_NAMES, "rank", *(f"current_{name}" for name in _OF_A_CELL))
        return in_order(
            [
                {name: row[name] for name in wanted}
                | {"unranked": why_unranked(row, measure.withheld)}
                for row in rows
                if row["card_version_id"] == card_version_id
            ]
        )

    def runs_behind(
        self,
        view: str,
        model: str,
        harness: str,
        card_version_id: int | None = None,
        *,
        batch: str | None = None,
        setup: str = "",
    ) -> list[str]:
        """The ids of the runs behind a row of a view, oldest first, with or without a value.

        For `suite_days` and `model_days`, the scope's dates are the day. For `leaderboard` they are
        the runs of its current_ columns.
        """
        system, read = system_name(model, harness, setup), partial(self._read, with_rowids=True)
        if view in ("overall", "metric_summary"):
            if not (self._is_narrowed or self.scope.tag or self.scope.metric):
                return [row["run"] for row in self._select("counted_runs", system=system)]
            measure = read()
            chosen = self._ranked(measure).counted
        elif view in ("leaderboard", "model_days"):
            measure = read(self._card_of(card_version_id), system=system)
            runs, chosen = measure.runs, measure.eligible
            chosen = chosen[runs.catalogue.ids[runs.version[chosen]] == card_version_id]
            chosen = chosen[measure.is_in_window[chosen]] if view == "leaderboard" else chosen
        elif view == "suite_days":
            measure = read(system=system)
            chosen = of_days(measure, measure.eligible)
        elif view in ("batch_summary", "metric_series"):
            measure = read(system=system, batch=batch)
            chosen = measure.eligible[measure.runs.batch.equal_to(batch)[measure.eligible]]
            chosen = on_newest_versions(measure, chosen)
        else:
            measure = read(model=model)
            chosen = measure.in_slice(np.flatnonzero(~np.isnan(measure.values)))
            chosen = in_all_harnesses(measure, chosen)[0] if view == "model_harnesses" else chosen
            chosen = on_newest_versions(measure, chosen)
        runs = measure.runs
        return runs.names(chosen[(runs.entrants["system"] == system)[runs.entrant[chosen]]])

    @cached_property
    def _measure(self) -> Measure:
        return self._read()

    @cached_property
    def _grid(self) -> Grid:
        return self._ranked(self._measure)

    def _ranked(self, measure: Measure) -> Grid:
        """A tag lists the systems with runs that count, and a range those with any run."""
        return Grid(
            measure, measure.in_slice(measure.eligible) if self.scope.tag else measure.eligible
        )

    def _read(
        self, cards: Sequence[str] | None = None, *, with_rowids: bool = False, **names: Any
    ) -> Measure:
        within = Selection(variant=self.scope.variant, **names)
        return Measure.read(self._connection, self.scope, within, cards, with_rowids=with_rowids)

    def _card_of(self, card_version_id: int | None) -> list[str]:
        found = self._select("card_of_version", card_version_id=card_version_id)
        return [row["card"] for row in found]

    def _select(self, query: str, **more: object) -> list[Row]:
        given = asdict(self.scope) | more
        return select(self._connection, sql.named(f"standings/queries.{query}"), given)


def in_order(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row["rank"] is None, row["rank"], row["system"]))


def cheapest_close(rows: Sequence[Row]) -> Row | None:
    """Of rows of `overall`, the cheapest that is shown to be close to the leader and costs less."""
    priced = [row for row in rows if row["cost_per_run_usd"] is not None]
    of_leaders = [row["cost_per_run_usd"] for row in priced if row["vs_leader"] == "leader"]
    cheaper = [
        row
        for row in priced
        if row["vs_leader"] == "close"
        and row["cost_per_run_usd"] < min(of_leaders, default=0)
        # Runs without a score are in neither its mean nor its cost, so with many it is no bargain.
        and row["missing"] < MANY_MISSING * (row["runs"] + row["missing"])
    ]
    return min(cheaper, key=lambda row: row["cost_per_run_usd"], default=None)

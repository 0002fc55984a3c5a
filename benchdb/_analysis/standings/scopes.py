"""The ranks of any scope, with the figures and the runs behind them."""

import dataclasses
import json
import sqlite3
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from benchdb._analysis import sql
from benchdb._analysis.card_health.rows import WAITING, card_rows
from benchdb._analysis.counting import RankScope, Windows
from benchdb._analysis.standings.breakdowns import cells_of_harnesses, cells_of_pass_at_k
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._analysis.standings.grid import Contender, Grid, Reader, Row, Sums, scores_of
from benchdb._analysis.standings.overall_rows import figures, overall_rows, rank_grid
from benchdb._stats.cells import NO_VERSION, Indexes, Mask
from benchdb._stats.eligibility import ALONE, NO_SCORES
from benchdb._stats.intervals import card_interval
from benchdb._stats.leads import MANY_ERRORS
from benchdb._stats.ranking import RANK_DECIMALS, Ranking, counted_cells

_OF_A_CELL = ("runs", "errors", "mean", "ci_low", "ci_high")


class Standings:
    """Each part is worked out when first asked for. With no dates, the summaries hold most."""

    def __init__(self, connection: sqlite3.Connection, scope: RankScope) -> None:
        self._connection = connection
        self.scope = scope

    @cached_property
    def rows(self) -> list[Row]:
        """With the columns of `overall`, in its order."""
        if not self.scope.has_dates:
            return self._select("tag_scores" if self.scope.tag else "overall")
        return overall_rows(self._grid, self._ranking)

    @cached_property
    def cards(self) -> list[Row]:
        """With the columns of `card_health`, by name."""
        return self._cards_named(None)

    def cells(self, model: str | None = None, cards: Sequence[str] | None = None) -> list[Row]:
        """Each model's counted runs on the version of each card that `cards` gives."""
        versions = {row["card_version_id"]: row for row in self._cards_named(cards)}
        named = self._reader.cards if cards is None else [row["card"] for row in versions.values()]
        reader = dataclasses.replace(self._reader, cards=named)
        rows, ids = [], np.array(list(versions), np.int64)
        for contender in self._contenders:
            if model not in (None, contender.model):
                continue
            sums = self._sums(reader, contender)
            for cell in self._figures(contender, sums[np.isin(sums["card_version_id"], ids)]):
                card = versions[cell["card_version_id"]]
                if not reader.window(contender, cell["card_version_id"]).is_outdated:
                    rows.append(cell | {"card": card["card"], "oracle": card["oracle"]})
        return rows

    def on_card(self, card_version_id: int) -> list[Row]:
        """The columns of `leaderboard` that follow the window, in its order."""
        reader = self._reader_of(card_version_id)
        rows: list[Row] = []
        for contender in self._contenders:
            sums = reader.sums(contender)
            cells = self._figures(contender, sums[sums["card_version_id"] == card_version_id])
            cell = cells[0] if cells else {"runs": 0, "errors": 0, **figures(None, None)}
            unranked = None if cell["runs"] else _why_none(reader, contender, card_version_id)
            if cell["runs"] or unranked:
                since = reader.window(contender, card_version_id).since
                rows.append(
                    contender._asdict()
                    | {"rank": None, "unranked": unranked, "since": since and since[:10]}
                    | {f"current_{name}": cell[name] for name in _OF_A_CELL}
                )
        scored = [row for row in rows if row["current_runs"]]
        levels = np.array([-round(row["current_mean"], RANK_DECIMALS) for row in scored])
        for row, ahead in zip(scored, np.searchsorted(np.sort(levels), levels), strict=True):
            row.update({"rank": 1 + int(ahead)} if len(scored) > 1 else {"unranked": ALONE})
        return sorted(rows, key=lambda row: (row["rank"] is None, row["rank"]))

    def runs_behind(
        self,
        view: str,
        model: str,
        harness: str,
        card_version_id: int | None = None,
        *,
        batch: str | None = None,
    ) -> list[str]:
        """The ids of the scored runs and errors behind a row of a view, oldest first.

        For `suite_days` and `model_days`, the scope's dates are the day. For `leaderboard` they are
        the runs of its current_ columns.
        """
        contender = Contender(model, harness)
        is_of_card = view in ("leaderboard", "model_days")
        reader = self._reader_of(card_version_id) if is_of_card else self._reader
        runs = [run for run in reader.runs(contender) if run.status != "pending"]
        if view == "batch_summary":
            found = self._select("other_versions", **contender._asdict(), batch=batch)
            others = {int(one) for row in found for one in _items(row["other_versions"])}
            return [r.run for r in runs if r.batch == batch and r.card_version_id not in others]
        if is_of_card:
            versions = {card_version_id}
        elif view == "suite_days":
            versions = {one.card_version_id for one in self._catalogue.versions if one.is_current}
        else:
            versions = self._versions_behind(view, contender)
        runs = [run for run in runs if run.card_version_id in versions]
        if view in ("suite_days", "model_days"):
            return [run.run for run in runs]
        return [
            run.run
            for run in runs
            if not reader.window(contender, run.card_version_id).why_left_out(run.moment)
        ]

    def _versions_behind(self, view: str, contender: Contender) -> set[int | None]:
        if view == "overall" and (self.scope.has_dates or self.scope.tag):
            grid, is_chosen = self._grid, self._ranking.is_counted
        else:
            own = [one for one in self._contenders if one.model == contender.model]
            grid = Grid.read(self._reader, self._catalogue, own)
            choose = {"model_harnesses": cells_of_harnesses, "pass_at_k": cells_of_pass_at_k}
            is_chosen = (self._cells_of_overall if view == "overall" else choose[view])(grid)
        positions = dict(grid.by_contender(is_chosen)).get(contender, np.zeros(0, int))
        return set(grid.sums["card_version_id"][positions].tolist())

    def _cells_of_overall(self, grid: Grid) -> Mask:
        """From the stored ranks, which saves reading every other model."""
        ids = [row["card_version_id"] for row in self.cards if row["standing"] != WAITING]
        ranking = grid.catalogue.numbers_of(np.array(ids, np.int64))
        versions = np.full(len(grid.catalogue.cards), NO_VERSION)
        versions[grid.catalogue.card_of[ranking]] = ranking
        ranked = {(row["model"], row["harness"]) for row in self.rows if row["rank"]}
        is_ranked = np.array([one in ranked for one in grid.contenders], bool)
        return counted_cells(grid.cells, versions, is_ranked)

    def _cards_named(self, cards: Sequence[str] | None) -> list[Row]:
        in_scope = self._reader.cards
        if in_scope is not None:
            cards = in_scope if cards is None else sorted({*cards} & {*in_scope})
        if cards is None:
            stored = self._select("card_health")
        else:
            stored = self._select("named_cards", cards=json.dumps(cards))
        if not self.scope.has_dates:
            return stored
        numbers = [self._catalogue.numbers[row["card"]] for row in stored]
        return card_rows(self._grid, self._ranking, numbers)

    def _sums(self, reader: Reader, contender: Contender) -> Sums:
        if not self.scope.has_dates:
            return reader.sums(contender)
        return self._grid.sums[self._positions.get(contender, np.zeros(0, int))]

    def _figures(self, contender: Contender, sums: Sums) -> list[Row]:
        rows, names = [], contender._asdict()
        counts, means, _, worth = scores_of(sums)
        columns = sums["card_version_id"], counts, sums["errors"].astype(int), means, worth
        for version, runs, errors, mean, trials in zip(*(c.tolist() for c in columns), strict=True):
            since = self._reader.window(contender, version).since
            rows.append(
                {
                    **names,
                    "card_version_id": version,
                    "since": since and since[:10],
                    "runs": runs,
                    "errors": errors,
                    **(_of_cell(mean, trials) if runs else figures(None, None)),
                }
            )
        return rows

    @cached_property
    def _reader(self) -> Reader:
        scope = self.scope
        windows = Windows(self._connection, scope.suite, scope.date_from, scope.date_to)
        cards = None
        if scope.tag:
            tagged = self._connection.execute(
                sql.named("standings/grid.tags"), dataclasses.asdict(scope)
            )
            cards = [card for _, card in tagged]
        return Reader(self._connection, scope, windows, cards)

    def _reader_of(self, card_version_id: int | None) -> Reader:
        found = self._select("card_of_version", card_version_id=card_version_id)
        return dataclasses.replace(self._reader, cards=[row["card"] for row in found])

    @cached_property
    def _contenders(self) -> list[Contender]:
        return [Contender(**row) for row in self._select("contenders")]

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._connection, self.scope.suite)

    @cached_property
    def _grid(self) -> Grid:
        """A tag lists the models with runs that count, and a range those with any run."""
        grid = Grid.read(self._reader, self._catalogue, self._contenders)
        is_listed = np.bincount(grid.cells.model, minlength=len(grid.contenders)) > 0
        if not self.scope.tag:
            for absent in np.flatnonzero(~is_listed):
                is_listed[absent] = bool(self._reader.runs(grid.contenders[absent]))
        contenders = [one for one, listed in zip(grid.contenders, is_listed, strict=True) if listed]
        cells = dataclasses.replace(grid.cells, model=(np.cumsum(is_listed) - 1)[grid.cells.model])
        return dataclasses.replace(grid, contenders=contenders, cells=cells)

    @cached_property
    def _positions(self) -> dict[Contender, Indexes]:
        return dict(self._grid.by_contender(np.ones(len(self._grid.sums), bool)))

    @cached_property
    def _ranking(self) -> Ranking:
        return rank_grid(self._grid)

    def _select(self, query: str, **more: object) -> list[Row]:
        given = dataclasses.asdict(self.scope) | more
        cursor = self._connection.execute(sql.named(f"standings/scopes.{query}"), given)
        columns = [name for name, *_ in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor]


def cheapest_close(rows: Sequence[Row]) -> Row | None:
    """Of rows of `overall`, the cheapest that is shown to be close to the leader and costs less."""
    priced = [row for row in rows if row["cost_per_run_usd"] is not None]
    of_leaders = [row["cost_per_run_usd"] for row in priced if row["vs_leader"] == "leader"]
    cheaper = [
        row
        for row in priced
        if row["vs_leader"] == "close"
        and row["cost_per_run_usd"] < min(of_leaders, default=0)
        # Errors are in neither its mean nor its cost, so with many it is no bargain.
        and row["errors"] < MANY_ERRORS * (row["runs"] + row["errors"])
    ]
    return min(cheaper, key=lambda row: row["cost_per_run_usd"], default=None)


@lru_cache(maxsize=1024)
def _of_cell(mean: float, trials: float) -> Row:
    """A wide suite's thousands of cells have only a few different figures."""
    return figures(mean, card_interval(mean, trials))


def _why_none(reader: Reader, contender: Contender, card_version_id: int) -> str | None:
    """As in the view `leaderboard`. None for a model that did not run this version."""
    runs = [run for run in reader.runs(contender) if run.card_version_id == card_version_id]
    statuses = {run.status for run in runs}
    if "scored" not in statuses:
        return NO_SCORES if "error" in statuses else None
    since = reader.window(contender, card_version_id).since
    return (
        f"{NO_SCORES} since the change of {since[:10]}" if since else "ran only during an incident"
    )


def _items(items: str | None) -> list[str]:
    return items.split(",") if items else []

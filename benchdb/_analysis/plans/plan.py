"""The runs that would do most to settle who leads, each with its reason and likely cost."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, islice, zip_longest

import numpy as np

from benchdb._analysis.card_health.rows import listed_cards
from benchdb._analysis.counting import RankScope
from benchdb._analysis.selection import unknown_name
from benchdb._analysis.standings.columns import Row, to_rows
from benchdb._analysis.standings.grid import Grid
from benchdb._analysis.standings.measure import NO_MAIN, Measure
from benchdb._core.errors import BenchdbError
from benchdb._core.metrics import read_metrics
from benchdb._core.wording import count, some
from benchdb._stats.cells import Numbers, ratio
from benchdb._stats.decision import FALSE_ALARMS, PARTS_LIMIT, SMALLEST_CHANGE
from benchdb._stats.next_runs import HOPELESS_ERRORS, Board, Placing, Race, Why
from benchdb._stats.power import repeats_to_catch

USUAL_RUNS = 20
USUAL_DROP = 10.0


@dataclass(frozen=True, slots=True)
class PlannedRun:
    suite: str
    card: str
    card_version: str | None
    variant: str
    model: str
    harness: str
    setup: str
    system: str
    reason: str
    cost_usd: float | None


@dataclass(frozen=True, slots=True)
class Outlook:
    """Where the ranking of one suite and variant stands."""

    suite: str
    variant: str
    settled: bool
    leader: str | None
    harness: str | None
    system: str | None
    reason: str
    # Of each card on each side of a comparison. None where no number would do, or none has scored.
    repeats_needed: int | None
    # No card was repeated, so the most noise that its scores allow was assumed.
    is_noise_assumed: bool
    # Without a scale and a direction there are no points to drop.
    has_points: bool


@dataclass(frozen=True, slots=True)
class Plan:
    runs: list[PlannedRun]
    rankings: list[Outlook]
    drop: float
    # Runs that a budget could not hold, because nothing says what they cost.
    runs_without_cost: int = 0

    @property
    def settled(self) -> bool:
        return bool(self.rankings) and all(one.settled for one in self.rankings)

    @property
    def leader(self) -> str | None:
        leaders = {one.leader for one in self.rankings}
        return leaders.pop() if len(leaders) == 1 else None

    @property
    def cost_usd(self) -> float | None:
        """Unknown unless every run's is known."""
        costs = [run.cost_usd for run in self.runs if run.cost_usd is not None]
        return round(sum(costs), 9) if len(costs) == len(self.runs) else None


def next_runs(
    connection: sqlite3.Connection,
    suite: str | None = None,
    variant: str | None = None,
    *,
    runs: int = USUAL_RUNS,
    budget: float | None = None,
    drop: float = USUAL_DROP,
    metric: str | None = None,
) -> Plan:
    """Several suites or variants take turns. A budget replaces the number of runs."""
    scopes = connection.execute(
        "select distinct suite from _standings where metric = ? "
        "and coalesce(suite = ?, true) and coalesce(variant = ?, true) order by suite",
        (metric or "", suite, variant),
    ).fetchall()
    if metric and not scopes:
        names = {one.metric for one in read_metrics(connection, suite)}
        raise unknown_name("metric", metric, sorted(names))
    planners = [
        Planner(grid)
        for (name,) in scopes
        for measure in [Measure.read(connection, RankScope(name, metric=metric))]
        for grid in Grid.of_variants(measure, measure.eligible)
        if variant in (None, grid.variant)
    ]
    in_turns = filter(None, chain.from_iterable(zip_longest(*(one.runs() for one in planners))))
    plan = Plan([], [one.outlook(drop) for one in planners], drop)
    if budget is None:
        return replace(plan, runs=list(islice(in_turns, runs)))
    chosen, unknown, known = [], 0, 0
    for run in in_turns:
        unknown += run.cost_usd is None
        known += run.cost_usd is not None
        if run.cost_usd is not None and run.cost_usd <= budget + 1e-9:
            chosen.append(run)
            budget -= run.cost_usd
    if unknown and not known:
        raise BenchdbError(
            "Nothing says what these runs cost. Add `prices` to benchdb.yml, or use --runs."
        )
    return replace(plan, runs=chosen, runs_without_cost=unknown)


class Planner:
    def __init__(self, grid: Grid) -> None:
        self._grid, catalogue = grid, grid.measure.runs.catalogue
        self._rows = rows = to_rows(grid.columns | {"name": grid.short_names})
        # Names often sort by topic, and the first few cards of a plan should be a fair sample.
        order = catalogue.shuffled[listed_cards(grid)[catalogue.shuffled]]
        self._column_of = np.zeros(len(catalogue.cards), np.int64)
        self._column_of[order] = np.arange(len(order))
        self._current = current = catalogue.current[order]
        self._points = points = grid.measure.scale.points_for(grid.cells)
        cells = replace(points.of(grid.cells), card=self._column_of[grid.cells.card])
        self._board = Board.of(cells, len(rows), current)
        places = [
            Placing(
                *(row[name] for name in ("rank", "vs_leader", "lead")),
                *(self._in_points(row[name]) for name in ("mean", "mean_with_errors")),
            )._replace(is_retired=is_retired)
            for row, is_retired in zip(rows, grid.is_retired, strict=True)
        ]
        can_run = ~catalogue.is_broken[current] & (not grid.measure.withheld)
        self._race = Race(self._board, places, grid.ranking.versions[order], current, can_run)

    def runs(self) -> Iterator[PlannedRun]:
        runs = self._grid.measure.runs
        for system, card, why in self._race.choices():
            row, version = self._rows[system], runs.catalogue.versions[self._current[card]]
            cost = self._costs[system, card]
            yield PlannedRun(
                runs.suite,
                version.card,
                version.card_version,
                **{name: row[name] for name in ("variant", "model", "harness", "setup", "system")},
                reason=self._reason(system, card, why),
                cost_usd=None if np.isnan(cost) else round(float(cost), 9),
            )

    def outlook(self, drop: float) -> Outlook:
        leader = {} if self._race.leader is None else self._rows[self._race.leader]
        has_points = self._grid.measure.scale.is_known and not self._grid.measure.withheld
        return Outlook(
            self._grid.measure.runs.suite,
            self._grid.variant,
            self._race.is_settled(),
            leader.get("model"),
            leader.get("harness"),
            leader.get("system"),
            self.state(),
            *(self._repeats(drop) if has_points else (None, False)),
            has_points,
        )

    def state(self) -> str:
        race, rows = self._race, self._rows
        leader = {} if race.leader is None else rows[race.leader]
        if len(rows) < 2:
            parts = [f"Only {rows[0]['name']} has run, so there is no lead to settle."]
        elif withheld := self._grid.measure.withheld:
            parts = [f"No run would settle a lead, because {withheld}."]
            parts += ["Name one with --metric."] * (withheld == NO_MAIN)
        elif not leader:
            parts = ["Nobody can be ranked yet: systems must score the same cards."]
        elif leader["lead"] == "clear":
            parts = [f"{leader['name']} has a clear lead{'' if race.is_settled() else ' so far'}."]
        elif len(leaders := [row for row in rows if row["rank"] == 1]) > 1:
            parts = [f"{_names(leaders)} share the lead."]
        else:
            parts = [f"{leader['name']} leads, but {leader['lead_reason']}."]
        if leader.get("lead") == "qualified" and leader["errors"] and not any(race.choices()):
            parts.append("Mend the cause of its errors, or exclude them in annotations.yml.")
        if leader and race.is_newcomer.any():
            parts.append(f"Not ranked yet: {_names(compress(rows, race.is_newcomer))}.")
        is_behind = race.is_out & ~self._grid.is_retired
        if trailing := [row for row in compress(rows, is_behind) if not row["rank"]]:
            parts.append(f"Unranked, and well behind on the cards run: {_names(trailing)}.")
        if pending := int(self._board.pending[~race.is_out].sum()):
            parts.append(f"Not planned again: {count(pending, 'run')} with no score yet.")
        if stuck := int(race.is_hopeless[~race.is_out].any(axis=0).sum()):
            parts.append(
                f"Left out: {count(stuck, 'card')} on which a system erred {HOPELESS_ERRORS} times "
                "or more, and never scored."
            )
        return " ".join(parts)

    def _in_points(self, value: float | None) -> float | None:
        return None if value is None else (value - self._points.worst) / self._points.step

    @cached_property
    def _costs(self) -> Numbers:
        """Each system's mean cost on each card, or else on the variant."""
        grid, runs = self._grid, self._grid.measure.runs
        shape = self._board.runs.shape
        own = grid.positions
        known = own[~np.isnan(runs.cost_usd[own] + grid.measure.values[own])]
        system = grid.entrants.searchsorted(runs.entrant[known])
        place = system * shape[1] + self._column_of[runs.catalogue.card_of[runs.version[known]]]
        spent, paid = (
            np.bincount(place, of, shape[0] * shape[1]).reshape(shape)
            for of in (runs.cost_usd[known], None)
        )
        usual = ratio(spent.sum(axis=1), paid.sum(axis=1))
        return np.where(paid > 0, ratio(spent, paid), usual[:, None])

    def _reason(self, system: int, card: int, why: Why) -> str:
        is_leader = system == self._race.leader
        match why:
            case Why.NEW_VERSION:
                return "The card has a new version, which needs two systems"
            case Why.WAITING if self._board.runs[:, card].any():
                return "The card waits for another system"
            case Why.WAITING:
                return "The card needs two systems"
            case Why.UNRANKED:
                return f"Unranked: {self._rows[system]['unranked']}"
            case Why.ESTIMATED if is_leader:
                return "Its lead rests on an estimate for this card"
            case Why.ESTIMATED:
                return "It may still lead, and this score is an estimate"
            case Why.PARTS_THEM:
                return f"It and {'a rival' if is_leader else 'the leader'} differ on this card"
            case Why.NOISY:
                return "A repeat shows how much of the gap is chance"

    def _repeats(self, drop: float) -> tuple[int | None, bool]:
        """From the noise of the leader, or else of the system with most cards."""
        board, leader = self._board, self._race.leader
        system = int((board.runs > 0).sum(axis=1).argmax()) if leader is None else leader
        is_run = board.runs[system] > 0
        if not is_run.any():
            return None, False
        runs, level, variance = (
            of[system, is_run] for of in (board.runs, board.mean, board.variance)
        )
        is_coarse = np.allclose(variance * (runs - 1) / runs, level * (100 - level), atol=1e-3)
        is_assumed = bool((runs < 2).all())
        if is_assumed:
            level = np.full(len(level), level.mean())
            noise = level * (100 - level)
        else:
            noise = np.where(runs > 1, variance, np.average(variance, weights=runs - 1))
        needed = repeats_to_catch(
            drop,
            level,
            noise,
            is_pass_or_fail=is_coarse,
            limit=FALSE_ALARMS - PARTS_LIMIT,
            least=SMALLEST_CHANGE,
        )
        return needed, is_assumed


def _names(rows: Iterable[Row]) -> str:
    return some(row["name"] for row in rows)

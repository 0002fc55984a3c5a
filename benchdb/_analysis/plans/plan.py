"""The runs that would do most to settle who leads, each with its reason and likely cost."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, zip_longest

import numpy as np

from benchdb._analysis.counting import RankScope, Windows
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._analysis.standings.grid import Contender, Grid, Reader, Row
from benchdb._core.errors import BenchdbError
from benchdb._core.wording import count, some
from benchdb._stats.cells import NO_VERSION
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
    reason: str
    # Of each card on each side of a comparison. None where no number would do, or none has scored.
    repeats_needed: int | None
    # No card was repeated, so the most noise that its scores allow was assumed.
    is_noise_assumed: bool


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
) -> Plan:
    """Several suites or variants take turns. A budget replaces the number of runs."""
    scopes = connection.execute(
        "select distinct suite, variant from overall "
        "where coalesce(suite = ?, true) and coalesce(variant = ?, true) order by suite, variant",
        (suite, variant),
    )
    planners = [_Planner(connection, RankScope(*scope)) for scope in scopes.fetchall()]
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


class _Planner:
    def __init__(self, connection: sqlite3.Connection, scope: RankScope) -> None:
        self._scope = scope
        cursor = connection.execute(
            "select * from overall where suite = ? and variant = ?", (scope.suite, scope.variant)
        )
        names = [column[0] for column in cursor.description]
        rows = [dict(zip(names, row, strict=True)) for row in cursor]
        self._harnesses = Counter(row["model"] for row in rows)
        # Of those that are behind, only the runner-up may be needed, so the others are not read.
        self._rows: list[Row] = rows[:2] + [row for row in rows[2:] if row["vs_leader"] != "behind"]
        catalogue = Catalogue(connection, scope.suite)
        reader = Reader(connection, scope, Windows(connection, scope.suite))
        contenders = [Contender(row["model"], row["harness"]) for row in self._rows]
        grid = Grid.read(reader, catalogue, contenders)

        # Names often sort by topic, and the first few cards of a plan should be a fair sample.
        order = np.argsort([zlib.crc32(card.encode()) for card in catalogue.cards], kind="stable")
        current = np.searchsorted(catalogue.card_of, order, side="right") - 1
        self._versions = [catalogue.versions[number] for number in current.tolist()]
        cells = replace(grid.cells, card=np.argsort(order)[grid.cells.card])
        self._board = Board.of(cells, len(contenders), current)
        listed = connection.execute(
            "select card_version_id, standing != 'waiting' from card_health "
            "where suite = ? and variant = ?",
            (scope.suite, scope.variant),
        )
        ids, ranks = np.array([tuple(row) for row in listed], np.int64).reshape(-1, 2).T
        numbers = catalogue.numbers_of(ids)
        ranking, is_listed = np.full(len(order), NO_VERSION), np.zeros(len(order), bool)
        ranking[catalogue.card_of[numbers]] = np.where(ranks, numbers, NO_VERSION)
        is_listed[catalogue.card_of[numbers]] = True
        places = [Placing(*(row[name] for name in Placing._fields)) for row in self._rows]
        can_run = is_listed[order] & ~catalogue.is_broken[current]
        self._race = Race(self._board, places, ranking[order], current, can_run)

        self._costs = np.zeros((2, *self._board.runs.shape))
        for part, name in zip(
            self._costs, ("scored_cost_usd", "scored_runs_with_cost"), strict=True
        ):
            np.add.at(part, (cells.model, cells.card), grid.sums[name])
        self._totals = self._costs.sum(axis=2)
        for model in np.flatnonzero(self._totals[1] == 0).tolist():
            # Runs that count in no rank still show what a model costs. The plus avoids the index
            # by status, and the order lets SQLite drop the view's own.
            self._totals[:, model] = connection.execute(
                "select total(cost_usd), count(cost_usd) from run_details "
                "where suite = ? and model = ? and harness = ? and +status = 'scored' order by 1",
                (scope.suite, *contenders[model]),
            ).fetchone()[:]

    def runs(self) -> Iterator[PlannedRun]:
        for model, card, why in self._race.choices():
            row, version = self._rows[model], self._versions[card]
            spent, runs = self._costs[:, model, card]
            if not runs:
                spent, runs = self._totals[:, model]
            yield PlannedRun(
                self._scope.suite,
                version.card,
                version.card_version,
                self._scope.variant,
                row["model"],
                row["harness"],
                self._reason(model, card, why),
                round(float(spent / runs), 9) if runs else None,
            )

    def outlook(self, drop: float) -> Outlook:
        race = self._race
        leader = {} if race.leader is None else self._rows[race.leader]
        is_settled = race.is_settled()
        return Outlook(
            self._scope.suite,
            self._scope.variant,
            is_settled,
            leader.get("model"),
            leader.get("harness"),
            self._state(leader, is_settled),
            *self._repeats(drop),
        )

    def _reason(self, model: int, card: int, why: Why) -> str:
        is_leader = model == self._race.leader
        match why:
            case Why.NEW_VERSION:
                return "The card has a new version, which needs two models"
            case Why.WAITING:
                has_one = self._board.runs[:, card].any()
                return (
                    "The card waits for a second model" if has_one else "The card needs two models"
                )
            case Why.UNRANKED:
                return f"Unranked: {self._rows[model]['unranked']}"
            case Why.ESTIMATED if is_leader:
                return "Its lead rests on an estimate for this card"
            case Why.ESTIMATED:
                return "It may still lead, and this score is an estimate"
            case Why.PARTS_THEM:
                return f"This card parts it from {'a close rival' if is_leader else 'the leader'}"
            case Why.NOISY:
                return "A repeat shows how much of the gap is luck"

    def _state(self, leader: Row, is_settled: bool) -> str:
        race, rows = self._race, self._rows
        if len(rows) < 2:
            return f"Only {rows[0]['model']} has run. A ranking needs a second model."
        if not leader:
            parts = ["Nobody can be ranked yet: models must score the same cards."]
        elif leader["lead"] == "clear":
            parts = [f"{self._names([leader])} has a clear lead{'' if is_settled else ' so far'}."]
        elif len(leaders := [row for row in rows if row["rank"] == 1]) > 1:
            parts = [f"{self._names(leaders)} share the lead."]
        else:
            parts = [f"{self._names([leader])} leads, but {leader['lead_reason']}."]
        if leader.get("lead") == "qualified" and leader["errors"] and not any(race.choices()):
            parts.append("Mend the cause of its errors, or exclude them in annotations.yml.")
        if leader and race.is_newcomer.any():
            parts.append(f"Not ranked yet: {self._names(compress(rows, race.is_newcomer))}.")
        if trailing := [row for row in compress(rows, race.is_out) if not row["rank"]]:
            parts.append(f"Unranked, and well behind on the cards run: {self._names(trailing)}.")
        if stuck := int(race.is_hopeless[~race.is_out].any(axis=0).sum()):
            parts.append(
                f"Left out: {count(stuck, 'card')} on which a model erred {HOPELESS_ERRORS} times "
                "or more, and never scored."
            )
        return " ".join(parts)

    def _names(self, rows: Iterable[Row]) -> str:
        """With the harness where a model ran in several."""
        return some(
            row["model"] + (f" ({row['harness']})" if self._harnesses[row["model"]] > 1 else "")
            for row in rows
        )

    def _repeats(self, drop: float) -> tuple[int | None, bool]:
        """From the noise of the leader, or else of the model with most cards."""
        board, leader = self._board, self._race.leader
        model = int((board.runs > 0).sum(axis=1).argmax()) if leader is None else leader
        is_run = board.runs[model] > 0
        if not is_run.any():
            return None, False
        runs, level, variance = (
            of[model, is_run] for of in (board.runs, board.mean, board.variance)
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

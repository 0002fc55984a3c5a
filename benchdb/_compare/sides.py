"""One side of a comparison: its runs, apart from where they were kept."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Literal, NamedTuple

from benchdb._core.errors import BenchdbError
from benchdb._core.sql import SqlFiles
from benchdb._core.text_tables import plain
from benchdb._core.wording import count
from benchdb._results.changes.suspects import Stack, Stacks
from benchdb._results.selection import Selection
from benchdb._store.cards import known_versions
from benchdb._store.versions import KnownVersion, shown_label

Kind = Literal["folder", "batch", "model", "harness", "date", "ref", "baseline"]
# Each run's awards by criterion, as percentages.
Awards = Mapping[str, Mapping[str, float]]

_RUNS = SqlFiles(__file__).text("side_runs")


class Version(NamedTuple):
    label: str | None
    card_hash: str | None
    # JSON of what the run recorded, where its side held no card file that fits.
    clues: str | None = None


class SideRun(NamedTuple):
    """As much of a run as a comparison needs."""

    suite: str
    card: str
    version: Version
    stack: Stack
    run: str
    variant: str
    model: str
    harness: str
    batch: str | None
    moment: str | None
    status: str
    score: float | None
    is_oracle: bool
    cost_usd: float | None
    duration_s: float | None
    judge: str | None
    hardware: str | None
    # How many suite-wide changes came before it, where that must be equal in a pair.
    period: int = 0
    # From before a detected change, so it no longer shows how its model does.
    is_outdated: bool = False


@dataclass(frozen=True, kw_only=True)
class Side:
    label: str
    kind: Kind
    # In order of run id.
    runs: Sequence[SideRun] = ()
    # Read on demand: there may be many more criteria than runs.
    awards: Callable[[Sequence[str]], Awards] = lambda runs: {}
    # The versions that its card files state, by suite and card.
    known: Mapping[tuple[str, str], Sequence[KnownVersion]] = field(default_factory=dict)
    unreadable: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def model_runs(self) -> Counter[tuple[str, str, str, str]]:
        """How many runs it has of each variant, model, harness and status, oracles aside."""
        return Counter(
            (r.variant, r.model, r.harness, r.status) for r in self.runs if not r.is_oracle
        )

    def names(self, field: str) -> set[str]:
        """Its models, or its harnesses."""
        return {model if field == "model" else harness for _, model, harness, _ in self.model_runs}

    def keeping(self, runs: Sequence[SideRun], why_others_go: str) -> "Side":
        if len(runs) == len(self.runs):
            return self
        left_out = count(len(self.runs) - len(runs), "run")
        note = f"Left out of {self.label}: {left_out} {why_others_go}."
        return replace(self, runs=runs, notes=(*self.notes, note))

    def narrowed(self, within: Selection) -> "Side":
        """An oracle stands for its card, so it stays whichever model or harness is chosen."""
        runs = self.runs
        for name, value in within.given().items():
            spared = name in ("model", "harness")
            runs = [r for r in runs if getattr(r, name) == value or (spared and r.is_oracle)]
        return replace(self, runs=runs)


def read_side(
    connection: sqlite3.Connection,
    label: str,
    kind: Kind,
    *selections: Selection,
    most_runs: int | None = None,
) -> Side:
    """The runs that fit every selection. More than most_runs are refused."""
    conditions = [condition for selection in selections for condition in selection.conditions()]
    query = " and ".join([_RUNS, *(condition for condition, _ in conditions)])
    cursor = _plain_cursor(connection)
    cards = {
        version_id: (suite, card, Version(version, card_hash))
        for version_id, suite, card, version, card_hash in cursor.execute(
            "select card_versions.id, suite, card, card_version, card_hash "
            "from card_versions inner join cards on card_id = cards.id"
        )
    }
    parameters = [*(value for _, value in conditions), -1 if most_runs is None else most_runs + 1]
    stack_of = Stacks(connection).of
    runs = [
        SideRun._make((*cards[row[0]], stack_of(row[2], row[1]), *row[2:], 0, False))
        for row in cursor.execute(f"{query} limit ?", parameters)
    ]
    if most_runs is not None and len(runs) > most_runs:
        raise BenchdbError(
            f"{plain(label)} has more than {most_runs:,} runs, too many to compare here. "
            "Narrow it, or call `benchdb compare`, which has no limit."
        )
    runs.sort(key=attrgetter("run"))
    return Side(label=label, kind=kind, runs=runs, awards=partial(_awards, connection))


def with_version_clues(connection: sqlite3.Connection, side: Side) -> Side:
    """Adds what it takes to match this side's card versions to those of another database."""
    cards = {(run.suite, run.card) for run in side.runs}
    known = {
        (suite, card): known_versions(connection, card_id)
        for card_id, suite, card in connection.execute("select id, suite, card from cards")
        if (suite, card) in cards
    }
    stated = {
        (*card, Version(shown_label(version.label, version.card_hash), version.card_hash))
        for card, versions in known.items()
        for version in versions
    }

    def with_clues(run: SideRun) -> SideRun:
        query = "select clues from _copies where run = ? and spare is null"
        (clues,) = connection.execute(query, (run.run,)).fetchone()
        return run._replace(version=run.version._replace(clues=clues))

    runs = [run if run[:3] in stated else with_clues(run) for run in side.runs]
    return replace(side, runs=runs, known=known)


def _plain_cursor(connection: sqlite3.Connection) -> sqlite3.Cursor:
    cursor = connection.cursor()
    cursor.row_factory = None
    return cursor


def _awards(connection: sqlite3.Connection, runs: Sequence[str]) -> Awards:
    awards: dict[str, dict[str, float]] = defaultdict(dict)
    for run, criterion, award in _plain_cursor(connection).execute(
        "select run, criterion, 100.0 * points / max_points from rubric_scores "
        "where run in (select value from json_each(?)) and points is not null and max_points > 0",
        (json.dumps(list(runs)),),
    ):
        awards[run][criterion] = award
    return awards

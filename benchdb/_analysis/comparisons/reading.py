"""Reads sides from a database."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import repeat
from operator import add, attrgetter, itemgetter
from typing import Any, cast

import orjson

from benchdb._analysis.changes.suspects import Stacks
from benchdb._analysis.comparisons.records import DatabaseRecords, plain_cursor, query
from benchdb._analysis.comparisons.sides import EXCLUDED, CardFacts, Kind, Side, SideRun, Version
from benchdb._analysis.corrections import corrections
from benchdb._analysis.selection import NAMED_KINDS, Selection, refuse_unknown_names
from benchdb._core.errors import BenchdbError
from benchdb._core.metrics import read_metrics
from benchdb._core.text_tables import plain
from benchdb._store.cards import known_versions
from benchdb._store.versions import shown_label

EVERYTHING = Selection()
_EARLIER_BATCHES = 12
# So many runs of each earlier batch tell its mean well enough.
_RUNS_OF_AN_EARLIER_BATCH = 1000
# A run's fields from common_name on.
_UNMARKED = tuple(SideRun._field_defaults.values())[-4:]


class SideReader:
    """`within` narrows each side."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        within: Selection = EVERYTHING,
        most_runs: int | None = None,
    ) -> None:
        self._connection, self._cursor = connection, plain_cursor(connection)
        self._most_runs = most_runs
        self._stacks = Stacks(connection)
        self._versions: dict[int, tuple[str, str, Version]] = {}
        self._facts = cache(self._read_facts)
        if len(self._cursor.execute(query("queries.two_suites")).fetchall()) == 1:
            within = replace(within, suite=None)
        # An oracle stands for its card, so it stays whichever system is chosen.
        system = {name: None for name in NAMED_KINDS if name != "batch"}
        chosen = Selection(**{name: getattr(within, name) for name in system}).sql()
        others = replace(within, **cast(Any, system)).sql()
        self._within = f"({chosen[0]} or runs.is_oracle) and {others[0]}", chosen[1] + others[1]

    def side(self, selection: Selection, kind: Kind) -> Side:
        refuse_unknown_names(self._connection, selection)
        most = self._most_runs
        runs = self._runs(*selection.sql(), -1 if most is None else most + 1)
        if most is not None and len(runs) > most:
            raise BenchdbError(
                f"{plain(selection)} has more than {most:,} runs, too many to compare here. "
                "Narrow it, or call `benchdb compare`, which has no limit."
            )
        runs = _with_corrections(self._connection, runs)
        suites = tuple(sorted(set(map(attrgetter("suite"), runs))))
        return Side(
            label=str(selection),
            kind=kind,
            runs=_without_in_setup(runs, {field.lower() for field, _ in selection.where}),
            metrics=[one for suite in suites for one in read_metrics(self._connection, suite)],
            records=DatabaseRecords(self._connection, suites),
            facts=self._facts(suites),
            where=selection.where,
        )

    def with_earlier(self, side: Side, *, before: Side) -> Side:
        """With the last runs of its models and cards from before the other side."""
        start = min(filter(None, map(attrgetter("moment"), before.runs)), default=None)
        batches = len(set(map(attrgetter("batch"), side.runs)))
        if start is None or not 0 < batches < _EARLIER_BATCHES:
            return side
        size = len(side.runs) // batches + 1
        stride = size // _RUNS_OF_AN_EARLIER_BATCH + 1
        versions = sorted(set(map(attrgetter("version_id"), side.runs)))[::stride]
        # Backwards along the index of days, so that a long history is not read.
        condition = (
            "runs.date <= date(?, '+1 day') and +runs.moment < ? and +runs.status = 'scored' "
            "and +runs.card_version_id in (select value from json_each(?)) "
            "and +runs.model in (select value from json_each(?))"
        )
        given = [start[:10], start, json.dumps(versions), json.dumps(sorted(side.names("model")))]
        most = _EARLIER_BATCHES * size // stride
        return replace(side, earlier=self._runs(condition, given, most, "runs.date desc"))

    def _runs(self, condition: str, given: list[str], most: int, order: str = "") -> list[SideRun]:
        conditions = f"{self._within[0]} and {condition}{f' order by {order}' * bool(order)}"
        text = query("queries.runs").format(conditions=conditions)
        rows = self._cursor.execute(text, [*self._within[1], *given, most]).fetchall()
        ids, measured, shared = (list(map(itemgetter(column), rows)) for column in (-3, -2, -1))
        unknown = json.dumps(list(set(ids) - self._versions.keys()))
        for own, suite, card, *version in self._cursor.execute(
            query("queries.card_versions"), (unknown,)
        ):
            self._versions[own] = suite, card, Version(*version)
        texts = list(filter(None, set(measured)))
        metrics = {None: ({},), **dict(zip(texts, zip(_parsed(texts)), strict=True))}
        examples = dict(zip(shared, map(itemgetter(0), rows), strict=True))
        rest = {}
        for (text, run), own in zip(examples.items(), _parsed(examples), strict=True):
            stack_hash, is_excluded, tags, *values = own
            stack, left_out = self._stacks.of(run, stack_hash), EXCLUDED if is_excluded else None
            rest[text] = (
                stack,
                tuple(json.loads(tags)) if tags else (),
                *values,
                left_out,
                *_UNMARKED,
            )
        starts = map(add, map(self._versions.__getitem__, ids), map(itemgetter(slice(-2)), rows))
        ends = map(add, map(metrics.__getitem__, measured), map(rest.__getitem__, shared))
        return list(map(tuple.__new__, repeat(SideRun), map(add, starts, ends)))

    def _read_facts(self, suites: tuple[str, ...]) -> dict[tuple[str, str], CardFacts]:
        rows = self._cursor.execute(query("queries.card_facts"), (json.dumps(suites),))
        facts = cache(lambda tags, *rest: CardFacts(tuple(json.loads(tags)), *rest))
        return {row[:2]: facts(*row[2:]) for row in rows}


def kind_of(one: Selection, other: Selection = EVERYTHING) -> Kind:
    """A side is named for what sets it apart from the other."""
    own = dict(one.given().items() - other.given().items()) or one.given()
    kinds: tuple[Kind, ...] = ("system", "model", "harness", "setup", "batch")
    return next((kind for kind in kinds if kind in own), "field" if one.where else "date")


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
    others = [run.run for run in (*side.runs, *side.earlier) if run[:3] not in stated]
    clues = dict(plain_cursor(connection).execute(query("queries.clues"), (json.dumps(others),)))

    def with_clues(runs: Sequence[SideRun]) -> list[SideRun]:
        return [
            run._replace(version=run.version._replace(clues=clues.get(run.run))) for run in runs
        ]

    return replace(side, runs=with_clues(side.runs), earlier=with_clues(side.earlier), known=known)


def _with_corrections(connection: sqlite3.Connection, runs: list[SideRun]) -> list[SideRun]:
    found = corrections(connection)
    place = {run.run: index for index, run in enumerate(runs)} if found else {}
    for one in found:
        if (index := place.get(one.run)) is not None:
            run = runs[index]
            runs[index] = run._replace(
                uncorrected={**run.uncorrected, one.metric: one.uncorrected},
                is_reviewed=run.is_reviewed or bool(one.is_own),
            )
    return runs


def _parsed(texts: Iterable[str]) -> list[Any]:
    return list(orjson.loads(f"[{','.join(texts)}]"))


def _without_in_setup(runs: list[SideRun], fields: set[str]) -> list[SideRun]:
    """prompt=v2 is set against prompt=v3 at each value of the setups' other parts."""
    if not fields:
        return runs
    others = {
        setup: ", ".join(p for p in setup.split(", ") if p.partition("=")[0].lower() not in fields)
        for setup in {run.setup for run in runs}
    }
    return runs if len(others) < 2 else [run._replace(setup=others[run.setup]) for run in runs]

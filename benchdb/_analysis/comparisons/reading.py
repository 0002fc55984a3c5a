"""Reads sides from a database."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from benchdb._analysis.changes.suspects import Stacks
from benchdb._analysis.comparisons.records import DatabaseRecords, plain_cursor, query
from benchdb._analysis.comparisons.sides import EXCLUDED, Card, Kind, Side, SideRun, Version
from benchdb._analysis.recorded import version_clues
from benchdb._analysis.selection import Selection, refuse_unknown_names
from benchdb._core.errors import BenchdbError
from benchdb._core.text_tables import plain
from benchdb._store.cards import known_versions
from benchdb._store.versions import shown_label

EVERYTHING = Selection()


class SideReader:
    """Reads the cards once, for all sides. `within` narrows each of them."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        within: Selection = EVERYTHING,
        most_runs: int | None = None,
    ) -> None:
        self._connection = connection
        self._within = within
        self._most_runs = most_runs
        cursor, scope = plain_cursor(connection), {"suite": within.suite}
        self._versions = {
            version_id: (suite, card, Version(label, card_hash))
            for version_id, suite, card, label, card_hash in cursor.execute(
                query("queries.card_versions"), scope
            )
        }
        self._has_one_suite = len(cursor.execute(query("queries.two_suites")).fetchall()) == 1
        self._clusters = {
            (suite, card): cluster
            for suite, card, cluster in cursor.execute(query("queries.clusters"), scope)
        }
        self._tags: dict[str, list[Card]] = defaultdict(list)
        for suite, card, tag in cursor.execute(query("queries.tags"), scope):
            self._tags[tag].append((suite, card))

    def side(self, selection: Selection, kind: Kind) -> Side:
        refuse_unknown_names(self._connection, selection)
        runs = self._runs(selection)
        side = Side(
            label=str(selection),
            kind=kind,
            runs=sorted(runs, key=attrgetter("run")),
            records=DatabaseRecords(self._connection, {run.suite for run in runs}),
            clusters=self._clusters,
            tags=self._tags,
        )
        # Models and harnesses are narrowed afterwards, which keeps the oracles.
        return side.narrowed(Selection(model=self._within.model, harness=self._within.harness))

    def _runs(self, selection: Selection) -> list[SideRun]:
        within = replace(self._within, model=None, harness=None)
        if self._has_one_suite:
            within = replace(within, suite=None)
        conditions = [*selection.conditions(), *within.conditions()]
        where = " and ".join(condition for condition, _ in conditions) or "true"
        text = query("queries.runs").format(conditions=where)
        most = self._most_runs
        parameters = [*(value for _, value in conditions), -1 if most is None else most + 1]
        rows = plain_cursor(self._connection).execute(text, parameters).fetchall()
        stacks, versions = Stacks(self._connection), self._versions
        setups = {}
        for setup, run in {row[-1]: row[0] for row in rows}.items():
            *values, is_excluded, stack_hash = json.loads(setup)
            left_out = EXCLUDED if is_excluded else None
            setups[setup] = stacks.of(run, stack_hash), *values, left_out, 0, None
        runs = [SideRun._make(versions[row[-2]] + row[:-1] + setups[row[-1]]) for row in rows]
        if most is not None and len(runs) > most:
            raise BenchdbError(
                f"{plain(selection)} has more than {most:,} runs, too many to compare here. "
                "Narrow it, or call `benchdb compare`, which has no limit."
            )
        return runs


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
        return run._replace(version=run.version._replace(clues=version_clues(connection, run.run)))

    runs = [run if run[:3] in stated else with_clues(run) for run in side.runs]
    return replace(side, runs=runs, known=known)

"""The one way in which an ingest changes the database."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from benchdb._core.metric_settings import parse_metric_flag
from benchdb._core.metrics import SuiteMetric
from benchdb._core.records import Problem
from benchdb._store import sql
from benchdb._store.annotating import apply_annotations
from benchdb._store.cards import Cards, settle_card
from benchdb._store.copies import Copies
from benchdb._store.dependents import models_by_unit, units_with_clues
from benchdb._store.failing import apply_causes
from benchdb._store.pricing import apply_prices
from benchdb._store.projects import Projects
from benchdb._store.rows import RunRows
from benchdb._store.runs import Counts, Place, Runs
from benchdb._store.scoring import Touched, put_metrics, rescore, settle_metrics, warn_of_metrics
from benchdb._store.statements import Statement
from benchdb._store.suites import bare_name, name_suites, stored_names
from benchdb._store.units import stored_units
from benchdb._store.values import as_json, put_rows, stable_id


class StoredSource(NamedTuple):
    id: int
    path: str
    chosen_suite: str | None
    # JSON: how the source's tables are read.
    mapping: str | None


@dataclass(slots=True)
class UnitContent:
    """All that reading a unit gave. Paths are relative to its source."""

    runs: list[RunRows] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # Whether model_aliases renamed any of its models.
    is_aliased: bool = False
    # How many of the files beside a table had a say in its reading.
    neighbours_consulted: int = 0

    def in_suites(self) -> list[RunRows | Statement]:
        return [*self.runs, *self.statements]


class Stale(NamedTuple):
    """What of one suite must be summarised again. None stands for all of its models."""

    suite: str
    cards: set[str]
    models: set[str] | None


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._cards = Cards(connection)
        self._runs = Runs(connection, self._cards)
        self._copies = Copies(connection, self._runs)
        self._have_flags_changed = False
        self._stale_suite_keys: set[str] = set()
        # Those in which any model's figures may have moved.
        self._wholly_stale_keys: set[str] = set()
        self._gone_units: list[int] = []
        self.projects = Projects(connection)
        self.units_with_clues = partial(units_with_clues, connection)
        self.models_by_unit = partial(models_by_unit, connection)

    def sources(self) -> list[StoredSource]:
        rows = self._db.execute("select id, path, chosen_suite, mapping from sources order by path")
        return [StoredSource(*row) for row in rows]

    def put_source(
        self, path: str, chosen_suite: str | None, mapping: str | None = None
    ) -> StoredSource:
        source = StoredSource(stable_id(path), path, chosen_suite, mapping)
        self._db.execute(
            "insert into sources (id, path, chosen_suite, mapping) values (?1, ?2, ?3, ?4) "
            "on conflict (id) do update set chosen_suite = ?3, mapping = ?4 "
            "where (chosen_suite, mapping) is not (?3, ?4)",
            source,
        )
        return source

    def choose_metrics(self, source_id: int, flags: Iterable[str]) -> None:
        """Adds what `ingest --metric` says to what is remembered for the source."""
        query = "select coalesce(metrics, '{}') from sources where id = ?"
        (stored,) = self._db.execute(query, (source_id,)).fetchone()
        chosen = json.loads(stored)
        for name, setting in map(parse_metric_flag, flags):
            for other in chosen.values() if setting.get("main") else ():
                other.pop("main", None)
            chosen[name] = chosen.get(name, {}) | setting
        if chosen != json.loads(stored):
            self._have_flags_changed = True
            update = "update sources set metrics = ? where id = ?"
            self._db.execute(update, (as_json(chosen), source_id))

    def forget_source(self, source_id: int) -> None:
        for place, _ in stored_units(self._db, source_id).values():
            self.remove_unit(place)
        self.projects.put_scopes(source_id, {})
        self._db.execute("delete from sources where id = ?", (source_id,))

    def remove_unit(self, place: Place) -> None:
        self._copies.keep_only((), place)
        self._remove_records(place.unit_id)
        self._db.execute("delete from _units where id = ?", (place.unit_id,))

    def put_unit(self, place: Place, digest: int, content: UnitContent) -> None:
        unit_id, kept = place.unit_id, set()
        new = (unit_id, place.source_id, place.path, place.format, digest)
        if not self._db.execute(
            "insert or ignore into _units values (?, ?, ?, ?, ?)", new
        ).rowcount:
            self._db.execute("update _units set digest = ? where id = ?", (digest, unit_id))
            kept = self._copies.keep_only(content.runs, place)
            self._remove_records(unit_id)
        for position, stated in enumerate(content.statements):
            stated_id = (
                None if stated.card is None else self._cards.id_of(stated.suite, stated.card)
            )
            self._db.execute(
                "insert into _statements values (?, ?, ?, ?, ?, ?)",
                (unit_id, position, stated.kind, stated.suite, stated_id, stated.content),
            )
            self._note_statement(stated.kind, stated.suite, stated_id, stated.content)
        for rows in content.runs:
            # Runs that were kept have been scored by the rule of the suite, and not by this one.
            rule = None if kept else rows.rule
            row = (unit_id, rows.suite, rows.measured, rule)
            self._db.execute("insert into _measured values (?, ?, ?, ?)", row)
            self._stale_suite_keys.add(rows.suite)
            self._copies.add(rows, place, kept)
        for problem in content.problems:
            self._db.execute(
                "insert into _problems values (?, null, ?, ?, ?, ?)",
                (unit_id, problem.path, problem.line, problem.severity, problem.message),
            )

    def finish(self, is_on_disk: Callable[[int, str], bool], *, is_all_stale: bool) -> list[Stale]:
        """Settles copies, metrics, cards and suite names. is_on_disk takes a source and a path."""

        @cache
        def is_gone(unit_id: int, source_id: int, path: str) -> bool:
            return not is_on_disk(source_id, path)

        promoted = self._copies.elect(is_gone)
        rivals = self._db.execute(sql.named("copies.rival_statements"))
        self._gone_units = [unit[0] for unit in rivals if is_gone(*unit)]
        state = [("gone_units", str(stable_id(ascii(self._gone_units))))]
        if put_rows(self._db, "_state", {"name": "gone_units"}, state) or is_all_stale:
            self._cards.stale_ids.update(id for (id,) in self._db.execute("select id from cards"))
            self._wholly_stale_keys.update(stored_names(self._db))
        self._stale_suite_keys |= self._wholly_stale_keys
        if self.projects.has_changed or self._have_flags_changed:
            self._stale_suite_keys.update(stored_names(self._db))
        is_stale = self._cards.stale_ids or self._cards.grown_ids or self._stale_suite_keys
        return self._settle(promoted) if is_stale or self.projects.has_changed else []

    def counts(self) -> Counts:
        return self._runs.counts()

    def score_all(self) -> None:
        """For a file that an earlier format wrote, whose runs have no measurements yet."""
        for key, suite in stored_names(self._db).items():
            put_metrics(self._db, suite, settle_metrics(self._db, key, suite)[0])
            cards = self._db.execute("select card from cards where suite_key = ?", (key,))
            apply_causes(self._db, suite, [card for (card,) in cards])

    def _settle(self, promoted: list[str]) -> list[Stale]:
        stale_ids, gone = self._cards.stale_ids, set(self._gone_units)
        cards = self._db.execute("select id, suite_key, card from cards").fetchall()
        self._stale_suite_keys.update(key for card_id, key, _ in cards if card_id in stale_ids)
        metrics = self._score(self._stale_suite_keys)
        self._note(rescore(self._db, promoted))
        for card_id, key, _ in cards:
            if card_id in stale_ids and settle_card(self._db, card_id, gone):
                self._wholly_stale_keys.add(key)
        stale_ids |= self._cards.grown_ids
        before, after = stored_names(self._db), name_suites(self._db)
        renamed = {key for key in before | after if before.get(key) != after.get(key)}
        reviewed = self._apply_projects(everywhere=bool(renamed))
        self._note(reviewed)
        # A correction or a price may add a metric.
        again = {key for card_id, key, _ in cards if card_id in stale_ids} if reviewed else set()
        metrics |= self._score(again | renamed - metrics.keys())
        for card_id in {card_id for card_id, _, is_oracle in reviewed if is_oracle}:
            settle_card(self._db, card_id, gone)
        self._db.execute("delete from metrics where suite not in (select suite from _suites)")
        for key in metrics.keys() & after.keys():
            if put_metrics(self._db, after[key], metrics[key]):
                renamed.add(key)
        warn_of_metrics(self._db)
        stale_cards: dict[str, set[str]] = {key: set() for key in self._stale_suite_keys | renamed}
        for card_id, key, card in cards:
            if card_id in stale_ids or key in renamed:
                stale_cards.setdefault(key, set()).add(card)
        # A suite's old name is refreshed too, which empties it.
        by_name: defaultdict[str, set[str]] = defaultdict(set)
        wholly_stale = set()
        for key, names in stale_cards.items():
            for suite in filter(None, {before.get(key), after.get(key)}):
                by_name[suite] |= names
                if key in self._wholly_stale_keys or key in renamed:
                    wholly_stale.add(suite)
        given = {"suites": as_json(list(by_name)), "gone": as_json(self._gone_units)}
        for statement in sql.statements("reported_figures"):
            self._db.execute(statement, given)
        for suite, names in by_name.items():
            apply_causes(self._db, suite, names)
        return [
            Stale(suite, names, None if suite in wholly_stale else self._runs.stale_models)
            for suite, names in sorted(by_name.items())
        ]

    def _score(self, suite_keys: Iterable[str]) -> dict[str, list[SuiteMetric]]:
        metrics = {}
        for key in suite_keys:
            metrics[key], touched = settle_metrics(self._db, key, bare_name(key))
            self._note(touched)
        return metrics

    def _note(self, touched: Touched) -> None:
        for card_id, model, _ in touched:
            self._cards.stale_ids.add(card_id)
            self._runs.stale_models.add(model)

    def _apply_projects(self, *, everywhere: bool) -> Touched:
        """Annotations and prices change what counts, and what it cost, with no run read again."""
        is_whole = everywhere or self.projects.has_changed
        self._db.execute("create temp table reviewed_cards (card_id integer primary key)")
        reviewed = (
            self._db.execute("select id from cards") if is_whole else zip(self._cards.stale_ids)
        )
        self._db.executemany("insert into reviewed_cards values (?)", list(reviewed))
        return apply_annotations(self._db) | apply_prices(
            self._db, have_changed=self.projects.have_prices_changed
        )

    def holds_anything(self, source_id: int) -> bool:
        return any(
            self._db.execute(
                f"select 1 from _units where source_id = ? "
                f"and exists (select 1 from {table} where unit_id = _units.id)",
                (source_id,),
            ).fetchone()
            for table in ("_measured", "_statements", "_problems")
        )

    def unit_count(self) -> int:
        return int(self._db.execute("select count(*) from _units").fetchone()[0])

    def problems(self, source_path: str) -> list[Problem]:
        rows = self._db.execute(
            "select path, line, severity, message from problems where source = ?", (source_path,)
        )
        return [
            Problem(path=path, line=line, severity=severity, message=message)
            for path, line, severity, message in rows
        ]

    def _note_statement(self, kind: str, suite_key: str, card_id: int | None, content: str) -> None:
        self._stale_suite_keys.add(suite_key)
        if card_id is not None:
            self._cards.stale_ids.add(card_id)
        if kind == "figure":
            self._runs.stale_models.add(json.loads(content)["model"])

    def _remove_records(self, unit_id: int) -> None:
        for kind, suite, card_id, content in self._db.execute(
            "select kind, suite_key, card_id, content from _statements where unit_id = ?",
            (unit_id,),
        ):
            self._note_statement(kind, suite, card_id, content)
        measured = "delete from _measured where unit_id = ? returning suite_key"
        self._stale_suite_keys.update(key for (key,) in self._db.execute(measured, (unit_id,)))
        self._db.execute("delete from _statements where unit_id = ?", (unit_id,))
        self._db.execute("delete from _problems where unit_id = ? and card_id is null", (unit_id,))

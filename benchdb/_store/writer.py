"""The one way in which an ingest changes the database."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from benchdb._core.records import Problem
from benchdb._store import sql
from benchdb._store.annotating import apply_annotations
from benchdb._store.cards import likely_version, settle_card, settled_version
from benchdb._store.copies import Copies, Counts, Place
from benchdb._store.dependents import models_by_unit, units_with_clues
from benchdb._store.outages import warn_of_outages
from benchdb._store.pricing import apply_prices
from benchdb._store.projects import Projects
from benchdb._store.rows import RunRows, Statement, stable_id
from benchdb._store.shuffled_cards import warn_of_shuffled_cards
from benchdb._store.spellings import warn_of_spellings
from benchdb._store.suites import name_suites, stored_names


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
        self._copies = Copies(connection)
        self._card_ids: dict[tuple[str, str], int] = {}
        self._stale_card_ids = self._copies.stale_card_ids
        # These only gained runs like those that they had, so their versions stay as they are.
        self._grown_card_ids: set[int] = set()
        self._stale_suite_keys: set[str] = set()
        # Those in which any model's figures may have moved.
        self._wholly_stale_keys: set[str] = set()
        self._gone_units: set[int] = set()
        self._likely_version = cache(partial(likely_version, connection))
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
        if source not in self.sources():
            self._db.execute("insert or replace into sources values (?, ?, ?, ?)", source)
        return source

    def forget_source(self, source_id: int) -> None:
        self.clear_source(source_id)
        self.projects.put_scopes(source_id, {})
        self._db.execute("delete from sources where id = ?", (source_id,))

    def clear_source(self, source_id: int) -> None:
        for path, format_name in self.unit_digests(source_id):
            self.remove_unit(place_of(source_id, path, format_name))

    def clear_all(self) -> None:
        """As clearing each source, but without taking runs out of the search index one by one."""
        self._copies.clear()
        self._stale_card_ids.update(id for (id,) in self._db.execute("select id from cards"))
        for source in self.sources():
            self.clear_source(source.id)

    def unit_digests(self, source_id: int) -> dict[tuple[str, str], int]:
        """By path and format."""
        rows = self._db.execute(
            "select path, format, digest from _units where source_id = ?", (source_id,)
        )
        return {(path, format_name): digest for path, format_name, digest in rows}

    def units_fingerprint(self, source_id: int) -> int:
        """Changes with any of the source's units."""
        (total,) = self._db.execute(
            # Two primes keep the sum of millions within 64 bits.
            "select sum((id + digest % 4294967291) % 1099511627689) "
            "from _units where source_id = ?",
            (source_id,),
        ).fetchone()
        return int(total or 0)

    def remove_unit(self, place: Place) -> None:
        self._copies.keep_only((), place)
        self._remove_statements_and_problems(place.unit_id)
        self._db.execute("delete from _units where id = ?", (place.unit_id,))

    def put_unit(self, place: Place, digest: int, content: UnitContent) -> None:
        unit_id, kept = place.unit_id, set()
        if self._db.execute(
            "update _units set digest = ? where id = ?", (digest, unit_id)
        ).rowcount:
            kept = self._copies.keep_only({(rows.run, rows.digest) for rows in content.runs}, place)
            self._remove_statements_and_problems(unit_id)
        else:
            self._db.execute(
                "insert into _units values (?, ?, ?, ?, ?)",
                (unit_id, place.source_id, place.path, place.format, digest),
            )
        for position, stated in enumerate(content.statements):
            stated_id = None if stated.card is None else self._card_id(stated.suite, stated.card)
            self._db.execute(
                "insert into _statements values (?, ?, ?, ?, ?, ?)",
                (unit_id, position, stated.kind, stated.suite, stated_id, stated.content),
            )
            self._note_statement(stated.kind, stated.suite, stated_id, stated.content)
        for rows in content.runs:
            if rows.run not in kept:
                self._add_run(rows, place)
        for problem in content.problems:
            self._db.execute(
                "insert into _problems values (?, null, ?, ?, ?, ?)",
                (unit_id, problem.path, problem.line, problem.severity, problem.message),
            )

    def _add_run(self, rows: RunRows, place: Place) -> None:
        card_id = self._card_id(rows.suite, rows.card)
        version_id = None
        if card_id not in self._stale_card_ids and not rows.is_oracle:
            version_id = settled_version(self._db, card_id, rows.clues, rows.traits)
        if version_id is None:
            self._stale_card_ids.add(card_id)
            version_id = self._likely_version(card_id, rows.clues)
        else:
            self._grown_card_ids.add(card_id)
        self._copies.add(rows, card_id, version_id, place)

    def finish(self, is_on_disk: Callable[[int, str], bool], *, is_all_stale: bool) -> list[Stale]:
        """Settles copies, cards and suite names. is_on_disk takes a source's id and a path."""
        self._copies.flush()
        gone_units_differ = self._note_gone_units(is_on_disk)
        self._copies.elect()
        if is_all_stale or gone_units_differ:
            self._stale_card_ids.update(id for (id,) in self._db.execute("select id from cards"))
            self._wholly_stale_keys.update(stored_names(self._db))
        self._stale_suite_keys |= self._wholly_stale_keys
        is_stale = self._stale_card_ids or self._grown_card_ids or self._stale_suite_keys
        return self._settle() if is_stale or self.projects.has_changed else []

    def counts(self) -> Counts:
        return self._copies.counts()

    def _note_gone_units(self, is_on_disk: Callable[[int, str], bool]) -> bool:
        """What is gone from disk can no longer be corrected, so it yields to any rival.

        True if these are not the units that were gone at the last ingest.
        """
        rivals = self._db.execute(sql.text("rival_units")).fetchall()
        gone = [(id,) for id, source_id, path in rivals if not is_on_disk(source_id, path)]
        self._gone_units = {id for (id,) in gone}
        self._db.execute("create temp table gone_units (id integer primary key)")
        self._db.executemany("insert into gone_units values (?)", gone)
        return bool(
            self._db.execute(
                "insert into _state values ('gone_units', ?1) "
                "on conflict (name) do update set value = ?1 where value != ?1",
                (str(stable_id(ascii(gone))),),
            ).rowcount
        )

    def _settle(self) -> list[Stale]:
        cards = self._db.execute("select id, suite_key, card from cards").fetchall()
        for card_id, key, _ in cards:
            is_stale = card_id in self._stale_card_ids
            if is_stale and settle_card(self._db, card_id, self._gone_units):
                self._wholly_stale_keys.add(key)
        self._stale_card_ids |= self._grown_card_ids
        before, after = stored_names(self._db), name_suites(self._db)
        renamed = {key for key in before | after if before.get(key) != after.get(key)}
        self._apply_projects(everywhere=bool(renamed))
        warn_of_spellings(self._db)
        warn_of_outages(self._db)
        warn_of_shuffled_cards(self._db)
        stale_cards: dict[str, set[str]] = {key: set() for key in self._stale_suite_keys | renamed}
        for card_id, key, card in cards:
            if card_id in self._stale_card_ids or key in renamed:
                stale_cards.setdefault(key, set()).add(card)
        # A suite's old name is refreshed too, which empties it.
        by_name: defaultdict[str, set[str]] = defaultdict(set)
        wholly_stale = set()
        for key, names in stale_cards.items():
            for suite in filter(None, {before.get(key), after.get(key)}):
                by_name[suite] |= names
                if key in self._wholly_stale_keys or key in renamed:
                    wholly_stale.add(suite)
        for suite in by_name:
            for statement in sql.statements("reported_figures"):
                self._db.execute(statement, {"suite": suite})
        return [
            Stale(suite, names, None if suite in wholly_stale else self._copies.stale_models)
            for suite, names in sorted(by_name.items())
        ]

    def _apply_projects(self, *, everywhere: bool) -> None:
        """Annotations and prices change what counts, and what it cost, with no run read again."""
        is_whole = everywhere or self.projects.has_changed
        self._db.execute("create temp table reviewed_cards (card_id integer primary key)")
        reviewed = (
            self._db.execute("select id from cards") if is_whole else zip(self._stale_card_ids)
        )
        self._db.executemany("insert into reviewed_cards values (?)", list(reviewed))
        touched = apply_annotations(self._db) | apply_prices(
            self._db, have_changed=self.projects.have_prices_changed
        )
        for card_id, model, is_oracle in touched:
            self._stale_card_ids.add(card_id)
            self._copies.stale_models.add(model)
            if is_oracle:
                settle_card(self._db, card_id, self._gone_units)

    def holds_anything(self, source_id: int) -> bool:
        self._copies.flush()
        return any(
            self._db.execute(
                f"select 1 from _units where source_id = ? "
                f"and exists (select 1 from {table} where unit_id = _units.id)",
                (source_id,),
            ).fetchone()
            for table in ("_copies", "_statements", "_problems")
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

    def _card_id(self, suite: str, card: str) -> int:
        card_id = self._card_ids.get((suite, card))
        if card_id is None:
            card_id = self._card_ids[suite, card] = stable_id(suite, card)
            self._db.execute(
                "insert or ignore into cards (id, suite, card, suite_key) values (?1, ?2, ?3, ?2)",
                (card_id, suite, card),
            )
        return card_id

    def _note_statement(self, kind: str, suite_key: str, card_id: int | None, content: str) -> None:
        self._stale_suite_keys.add(suite_key)
        if card_id is not None:
            self._stale_card_ids.add(card_id)
        if kind == "figure":
            self._copies.stale_models.add(json.loads(content)["model"])

    def _remove_statements_and_problems(self, unit_id: int) -> None:
        for kind, suite, card_id, content in self._db.execute(
            "select kind, suite_key, card_id, content from _statements where unit_id = ?",
            (unit_id,),
        ):
            self._note_statement(kind, suite, card_id, content)
        self._db.execute("delete from _statements where unit_id = ?", (unit_id,))
        self._db.execute("delete from _problems where unit_id = ? and card_id is null", (unit_id,))


def place_of(
    source_id: int, path: str, format_name: str, is_committed: bool | None = None
) -> Place:
    return Place(
        stable_id(source_id, path, format_name), format_name, source_id, path, is_committed
    )

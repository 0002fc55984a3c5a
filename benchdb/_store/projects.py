"""Keeps each project's annotations and prices, and which runs they hold for."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple

from benchdb._core.annotations import Annotation, Entry
from benchdb._core.metric_settings import Setting
from benchdb._core.prices import Price
from benchdb._core.records import Problem
from benchdb._core.reviews import Review
from benchdb._store.idle_entries import idle_annotations, idle_prices, idle_reviews
from benchdb._store.values import as_json, put_rows, stable_id, storable

# The database's own folder speaks for every run in it, since other tools' folders are not ours.
BESIDE_DATABASE = "."


class Projects:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.has_changed = False
        self.have_prices_changed = False

    def put_scopes(self, source_id: int, prefixes: Mapping[str, str]) -> None:
        rows = [(source_id, project, prefix) for project, prefix in prefixes.items()]
        self.has_changed |= put_rows(self._db, "_projects", {"source_id": source_id}, rows)

    def names(self) -> list[str]:
        named = self._db.execute("select project from _projects")
        return sorted({BESIDE_DATABASE, *(project for (project,) in named)})

    def put(
        self,
        project: str,
        annotations: Sequence[Entry] = (),
        prices: Iterable[Price] = (),
        problems: Iterable[Problem] = (),
        metrics: Mapping[str, Setting] | None = None,
    ) -> None:
        entries = [
            (project, one.line, storable(one.note), int(one.is_excluding), one.change, selector)
            for one in annotations
            if isinstance(one, Annotation)
            for selector in [json.dumps(one.selector)]
        ]
        owner = {"project": project}
        priced = [(project, *astuple(price)) for price in prices]
        self.have_prices_changed |= put_rows(self._db, "_prices", owner, priced)
        said = [(project, storable(name), as_json(one)) for name, one in (metrics or {}).items()]
        self.has_changed |= put_rows(self._db, "_metric_settings", owner, said)
        noted = [(stable_id(*entry), *entry) for entry in entries]
        self.has_changed |= put_rows(self._db, "annotations", owner, noted)
        reviews = [
            (project, position, *place, as_json(one.to_entry()))
            for position, one in enumerate(annotations)
            if not isinstance(one, Annotation)
            for place in [(one.run, one.path, one.line) if isinstance(one, Review) else [None] * 3]
        ]
        self.has_changed |= put_rows(self._db, "_review_entries", owner, reviews)
        self.has_changed |= self.have_prices_changed
        notices = [
            ("project", project, one.path, one.line, one.severity, storable(one.message))
            for one in problems
        ]
        put_rows(self._db, "_notices", {"topic": "project", "source": project}, notices)

    def drop_others(self) -> None:
        stored = self._db.execute(
            "select project from annotations union select project from _prices "
            "union select project from _metric_settings union select project from _review_entries "
            "union select source from _notices where topic = 'project'"
        )
        for project in {project for (project,) in stored}.difference(self.names()):
            self.put(project)

    def warn_of_idle_entries(self, file_names: Callable[[str], tuple[str, str]]) -> None:
        """Needs fresh summaries. file_names gives a project's annotations and its settings."""
        notices = [
            ("unmatched", project, file_names(project)[file], line, "warning", message)
            for file, find in enumerate((idle_annotations, idle_prices))
            for project, line, message in find(self._db)
        ]
        notices += idle_reviews(self._db)
        put_rows(self._db, "_notices", {"topic": "unmatched"}, notices)

    def problems(self) -> list[tuple[str, Problem]]:
        rows = self._db.execute(
            "select source, path, line, severity, message from problems "
            "where lower(path) glob 'annotations.y*ml' or lower(path) glob 'benchdb.y*ml' "
            "or path glob 'judgements/*.jsonl'"
        )
        return [
            (project, Problem(path=path, line=line, severity=severity, message=message))
            for project, path, line, severity, message in rows
        ]

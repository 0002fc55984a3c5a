"""What the files beside a file say about it: whether it repeats one, or is a system of its own."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from benchdb._core.errors import InputError
from benchdb._formats.tables import names
from benchdb._formats.tables.files import load_tables
from benchdb._formats.tables.layouts import Holds, choose_layout
from benchdb._formats.tables.paths import beside, is_richer, label_of
from benchdb._formats.tables.runs import Source, TableRuns

_MOST_KEPT = 64
# A report rounds its figures.
_SAME_MEAN = 0.005


class Outline(NamedTuple):
    holds: Holds
    size: int
    # The card, model and date of each run.
    keys: frozenset[tuple[Any, ...]]
    means: dict[str, float]

    @staticmethod
    def of(runs: TableRuns) -> "Outline":
        size = len(runs.fields["card"])
        columns = (runs.fields.get(name, [None] * size) for name in ("card", "model", "date"))
        means = {}
        for metric in runs.metrics:
            if values := [value for value in metric.values if value is not None]:
                means[names.key_of(metric.name)] = sum(values) / len(values)
        return Outline(runs.layout.holds, size, frozenset(zip(*columns, strict=True)), means)

    def part(self, place: int) -> set[Any]:
        return {key[place] for key in self.keys} - {None}


class Neighbours:
    def __init__(self, runs: TableRuns, source: Source) -> None:
        self._runs, self._source = runs, source
        self._stem, self._suffix = os.path.splitext(source.path)
        self._paths = [beside(source.path, name) for name, _ in source.context.neighbours]
        self.consulted = 0

    def have_cases(self) -> bool:
        return any(other.holds == Holds.CASES for _, other in self._in_turn())

    def original(self) -> str | None:
        """The file that has the same runs in a format that keeps more of them."""
        for path in (one for one in self._paths if is_richer(one, self._source.path)):
            if (other := self._outline(path)) and self._is_same(other):
                return os.path.basename(path)
        return None

    def label(self) -> dict[str, str] | None:
        """`baseline.json` and `rerank.json`, on the same cards and day, are two systems.

        Totals have no cards to tell by, so two tables of models may be of two benchmarks.
        """
        layout = self._runs.layout
        is_named = any(not one.is_outer for one in layout.roles.of("model", "setup"))
        field = "variant" if is_named else "setup"
        if layout.roles.settled & {"model", "setup", field} or (is_named and not layout.is_totals):
            return None
        for path, other in self._in_turn():
            is_twin = not path.endswith(self._suffix) and self._is_same(other)
            are_boards = min(len(other.part(1)), len(self._own.part(1))) > 1
            if not is_twin and (are_boards if is_named else other.keys & self._own.keys):
                is_beside = os.path.dirname(path) == os.path.dirname(self._stem)
                name = os.path.basename(self._stem if is_beside else os.path.dirname(self._stem))
                if label := label_of(name):
                    return {field: label}
        return None

    @cached_property
    def _own(self) -> Outline:
        return Outline.of(self._runs)

    def _is_same(self, other: Outline) -> bool:
        own = self._own
        shared = own.means.keys() & other.means.keys()
        # One may leave out the model or the date, and a report may shorten the questions.
        parts = [(own.part(place), other.part(place)) for place in range(self._suffix == ".md", 3)]
        are_others = [ours != theirs for ours, theirs in parts if ours and theirs]
        return (
            own.size == other.size
            and bool(shared)
            and not any(are_others)
            and all(
                abs(own.means[name] - other.means[name])
                <= _SAME_MEAN * max(abs(own.means[name]), 1)
                for name in shared
            )
        )

    def _in_turn(self) -> Iterator[tuple[str, Outline]]:
        """Those that hold results. A decision rests only on as many as were asked for."""
        for number, path in enumerate([*self._paths, None], 1):
            self.consulted = max(self.consulted, number)
            if path and (outline := self._outline(path)):
                yield path, outline

    def _outline(self, path: str) -> Outline | None:
        """Kept, since every file of a folder asks for it."""
        source = replace(self._source, path=path)
        key = (Outline, source.context.mapping)
        known: dict[str, Outline | None] = source.unit.scope.once(key, dict)
        if path not in known:
            if len(known) > _MOST_KEPT:
                del known[next(iter(known))]
            known[path] = None
            with suppress(InputError):
                tables = load_tables(path)
                layout = choose_layout(tables, source.mapping, source.context.values, path)
                if layout and layout.holds > Holds.PERHAPS:
                    known[path] = Outline.of(TableRuns(layout, source))
        return known[path]

"""Result files that teams made themselves: finds the records, gives each field a role, checks."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, project_name
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import KB, MAX_JSON_BYTES
from benchdb._core.records import Problem, Record
from benchdb._core.wording import some
from benchdb._formats.discovery import Unit
from benchdb._formats.tables import names
from benchdb._formats.tables.choosing import Context
from benchdb._formats.tables.files import SUFFIXES, load_tables
from benchdb._formats.tables.layouts import Holds, Layout, choose_layout
from benchdb._formats.tables.mapping import TableMapping
from benchdb._formats.tables.paths import label_of, stated_by
from benchdb._formats.tables.runs import Source, TableRuns

_NEEDED = ("model", "card", "score", "cards", "models")
_COLUMNS_SHOWN = 40


class TableFormat:
    name = "table"

    def find(self, folder: Folder) -> tuple[()]:
        """Any file could be a table, so `choosing` picks among those that no other format took."""
        return ()

    def read(self, unit: Unit) -> Iterator[Record]:
        context = Context.of(unit)
        mapping = TableMapping.from_json(context.mapping)
        layout = _layout(unit, context, mapping)
        if layout is None:
            return
        if context.held_back or (layout.holds < Holds.CASES and not context.is_named):
            if layout.holds > Holds.PERHAPS and context.held_back:
                yield _passed_over(unit, context.held_back)
            if context.held_back or any(
                one.holds == Holds.CASES for _, one in _neighbours(unit, context, mapping)
            ):
                return
        if layout.question:
            if layout.holds == Holds.PERHAPS and not (
                context.is_named
                or layout.roles["model"]
                or names.RESULTS.search(os.path.basename(unit.path))
            ):
                return
            raise layout.question
        source = _source(unit, unit.path, context, mapping, layout)
        runs = TableRuns(layout, source)
        if context.neighbours and not mapping.files:
            twin, label = _among_neighbours(unit, context, mapping, layout, runs)
            if twin:
                yield _passed_over(unit, f"It repeats {twin}, so its rows count once.")
                return
            if label:
                runs = TableRuns(layout, replace(source, given={**source.given, "setup": label}))
        yield from runs.records()
        if layout.absent and context.is_named and not mapping.files:
            listed = some(f"`{name}`" for name in layout.absent)
            message = f"the mapping names {listed}, and this table has no such column. Correct it."
            yield Problem(path=unit.path, severity="warning", message=message)


def _layout(unit: Unit, context: Context, mapping: TableMapping) -> Layout | None:
    """None for a file that holds no results, unless it was asked for."""
    try:
        tables = load_tables(unit.files[0])
    except InputError as error:
        if context.is_named or (not context.held_back and _starts_like_results(unit.files[0])):
            raise InputError(unit.path, error.message, error.line) from error
        return None
    layout = choose_layout(tables, mapping, context.values, unit.path)
    columns = list(layout.roles.table.columns) if layout else []
    listed = (
        f"Its columns are: {', '.join(columns[:_COLUMNS_SHOWN])}."
        if columns
        else "It has no table."
    )
    lacking = [name for name, field in layout.absent.items() if field in _NEEDED] if layout else []
    if lacking and (
        context.is_named
        or (layout and choose_layout(tables, TableMapping(), {}, unit.path).holds == Holds.CASES)
    ):  # type: ignore[union-attr]
        raise InputError(
            unit.path, f"it has no column `{lacking[0]}`. {listed} Correct the mapping."
        )
    if (
        layout
        and layout.holds > Holds.NOTHING
        and not lacking
        and (layout.question or layout.holds > Holds.PERHAPS)
    ):
        return layout
    if context.is_named and (faults := [fault for table in tables for fault in table.faults]):
        raise InputError(unit.path, f"this row {faults[0][1]}", faults[0][0])
    if context.is_named and not mapping.files:
        remedy = " If one is a result, name it: --column score=NAME" * bool(columns)
        raise InputError(
            unit.path, f"holds no results: nothing in it is a verdict or a score. {listed}{remedy}"
        )
    return None


def _starts_like_results(path: str) -> bool:
    """So that a broken result file is reported, and another program's broken file is not."""
    if names.RESULTS.search(os.path.basename(path)) or path.endswith((".parquet", ".xlsx")):
        return True
    with suppress(InputError):
        start = read_bytes(path, MAX_JSON_BYTES)[: 4 * KB].decode(errors="replace")
        return '"baseline_of"' not in start and any(
            names.main_rank(word) in (0, 3) or names.quality(word) == 2
            for word in re.findall(r"\w+", start)
        )
    return True


def _source(
    unit: Unit, path: str, context: Context, mapping: TableMapping, layout: Layout
) -> Source:
    scope, roles = unit.scope, layout.roles
    given = dict(context.values)
    stated = (
        stated_by(path)
        if "date" not in mapping.columns and "date" not in given and not roles["date"]
        else {}
    )
    given = {field: value for field, value in stated.items() if not roles[field]} | given
    own = f"{FORMAT.name}:{context.project or project_name(scope, unit.path)}"
    return Source(
        path=path,
        mapping=mapping,
        given=given,
        place=context.place,
        chosen_suite=scope.chosen_suite or scope.settings.suite,
        suite=lambda named: scope.suite(unit.path, declared=named, own=own),
        settings=scope.settings,
    )


def _neighbours(
    unit: Unit, context: Context, mapping: TableMapping
) -> Iterator[tuple[str, Layout]]:
    """Those that hold results. The last few are kept, since every file of a folder asks for them."""
    known: dict[str, Layout | None] = unit.scope.cache.setdefault(
        (_neighbours, context.mapping), {}
    )
    for name in context.neighbours:
        path = os.path.normpath(os.path.join(os.path.dirname(unit.path), name))
        if path not in known:
            if len(known) > 20:
                del known[next(iter(known))]
            known[path] = None
            with suppress(InputError):
                known[path] = choose_layout(load_tables(path), mapping, context.values, path)
        if (layout := known[path]) and layout.holds > Holds.PERHAPS:
            yield path, layout


def _among_neighbours(
    unit: Unit, context: Context, mapping: TableMapping, layout: Layout, runs: TableRuns
) -> tuple[str | None, str | None]:
    """The file that this one repeats in another format; and its system, if its name tells that."""
    stem, suffix = os.path.splitext(unit.path)
    names_systems = any(
        not one.is_outer for one in (*layout.roles["model"], *layout.roles["setup"])
    ) or context.values.keys() & {"model", "setup"}
    label = None
    asked = [one for one in context.neighbours if not names_systems or not one.endswith(suffix)]
    for path, other in _neighbours(unit, replace(context, neighbours=asked), mapping):
        with suppress(InputError):
            key = (_among_neighbours, path)
            if key not in unit.scope.cache:
                theirs = TableRuns(other, _source(unit, path, context, mapping, other))
                unit.scope.cache[key] = (_keys(theirs.fields), _means(theirs))
            keys, means = unit.scope.cache[key]
            other_suffix = os.path.splitext(path)[1].lower()
            own = _means(runs)
            is_same = other.roles.table.size == layout.roles.table.size and (
                (shared := own.keys() & means.keys())
                and all(
                    abs(own[name] - means[name]) <= 0.005 * max(abs(own[name]), 1)
                    for name in shared
                )
            )
            if (
                other_suffix != suffix.lower()
                and is_same
                and (suffix == ".md" or {key[0] for key in keys} == set(runs.fields["card"]))
                and _may_be_one_batch(keys, runs)
            ):
                if SUFFIXES.index(other_suffix) < SUFFIXES.index(suffix.lower()):
                    return os.path.basename(path), None
            elif not names_systems and not keys.isdisjoint(_keys(runs.fields)):
                is_beside = os.path.dirname(path) == os.path.dirname(unit.path)
                label = label or label_of(
                    os.path.basename(stem if is_beside else os.path.dirname(stem))
                )
    return None, label


def _may_be_one_batch(keys: set[tuple[Any, ...]], runs: TableRuns) -> bool:
    own = _keys(runs.fields)
    for part in (1, 2):
        ours, theirs = ({key[part] for key in side} - {None} for side in (own, keys))
        if ours and theirs and ours != theirs:
            return False
    return True


def _keys(fields: Mapping[str, Any]) -> set[tuple[Any, ...]]:
    nothing = [None] * len(fields["card"])
    return set(zip(*(fields.get(name, nothing) for name in ("card", "model", "date")), strict=True))


def _means(runs: TableRuns) -> dict[str, float]:
    measured = {
        names.key_of(one.name): [value for value in one.values if value is not None]
        for one in runs.metrics
    }
    return {name: sum(values) / len(values) for name, values in measured.items() if values}


def _passed_over(unit: Unit, reason: str) -> Problem:
    message = f"looks like a table of results, and was passed over. {reason}"
    return Problem(path=unit.path, severity="warning", message=message)


FORMAT = TableFormat()

"""Reads one file, or says why not."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from benchdb._core.errors import InputError
from benchdb._core.questions import Reading
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import KB, MAX_JSON_BYTES
from benchdb._core.records import Problem, Record
from benchdb._core.wording import some
from benchdb._formats.discovery import Unit
from benchdb._formats.tables import names
from benchdb._formats.tables.choosing import Consulted, Context
from benchdb._formats.tables.files import load_tables
from benchdb._formats.tables.layouts import Holds, Layout, choose_layout
from benchdb._formats.tables.mapping import TableMapping
from benchdb._formats.tables.neighbours import Neighbours
from benchdb._formats.tables.runs import Source, TableRuns
from benchdb._formats.tables.table import Table

# A project's older files often lack the newer columns, but none can do without these.
_NEEDED = ("model", "card", "score", "cards", "models")
_COLUMNS_SHOWN = 40


def read(unit: Unit) -> Iterator[Record | Reading | Consulted]:
    context = Context.of(unit)
    source = Source(unit.path, unit, context, TableMapping.from_json(context.mapping))
    layout = _layout(source)
    if layout is None:
        return
    if context.held_back:
        if layout.holds == Holds.CASES or (layout.is_totals and context.is_named):
            yield _passed_over(unit, context.held_back)
        return
    runs = TableRuns(layout, source)
    neighbours = Neighbours(runs, source)
    # Beside the cases, it only sums them up.
    is_summary = layout.holds < Holds.CASES and not context.is_named and neighbours.have_cases()
    label = None if is_summary or source.mapping.files else neighbours.label()
    if neighbours.consulted:
        yield Consulted(neighbours.consulted)
    if is_summary:
        return
    if question := layout.question(unit.path):
        raise question
    if not source.mapping.files and (original := neighbours.original()):
        yield _passed_over(unit, f"It repeats {original}, so its rows count once.")
        return
    yield from (TableRuns(layout, replace(source, label=label)) if label else runs).records()
    if layout.absent and context.is_named and not source.mapping.files:
        listed = some(f"`{name}`" for name in layout.absent)
        message = f"the mapping names {listed}, and this table has no such column. Correct it."
        yield Problem.warning(unit.path, message)


def _layout(source: Source) -> Layout | None:
    """None for a file that holds no results. Raises InputError if such a file was asked for."""
    path, context, content = source.path, source.context, source.unit.files[0]
    try:
        tables = load_tables(content)
    except InputError as error:
        if context.is_named or (not context.held_back and _starts_like_results(content)):
            raise InputError(path, error.message, error.line) from error
        return None
    layout = choose_layout(tables, source.mapping, context.values, path)
    if layout is None:
        if context.is_named and not source.mapping.files:
            export, empty = "is one of benchdb's own exports.", "holds no table or list of records."
            raise InputError(path, export if tables else empty)
        return None
    if lacking := [name for name, field in layout.absent.items() if field in _NEEDED]:
        unmapped = choose_layout(tables, TableMapping(), {}, path)
        if context.is_named or (unmapped and unmapped.holds == Holds.CASES):
            listed = _columns_of(layout.roles.table)
            message = f"it has no column `{lacking[0]}`. {listed} Correct the mapping."
            raise InputError(path, message)
        return None
    is_likely = context.is_named or layout.roles["model"] or _has_title_of_results(path)
    if layout.holds > Holds.PERHAPS or (is_likely and layout.question(path)):
        return layout
    if context.is_named:
        for line, cause in (fault for table in tables for fault in table.faults):
            raise InputError(path, f"this row {cause}", line)
    if context.is_named and not source.mapping.files:
        if not any(table.size for table in tables):
            raise InputError(path, "has no rows yet. Ingest it once the evaluation has run.")
        listed = _columns_of(max(tables, key=lambda table: table.size))
        remedy = "If one is a result, name it: --column score=NAME"
        raise InputError(path, f"holds no verdicts or scores of an evaluation. {listed} {remedy}")
    return None


def _columns_of(table: Table) -> str:
    columns = list(table.columns)
    more = f" and {len(columns) - _COLUMNS_SHOWN:,} more" * (len(columns) > _COLUMNS_SHOWN)
    return f"Its columns are: {', '.join(columns[:_COLUMNS_SHOWN])}{more}."


def _has_title_of_results(path: str) -> bool:
    return names.RESULTS.search(os.path.basename(path)) is not None


def _starts_like_results(path: str) -> bool:
    """So that a broken result file is reported, and another program's broken file is not."""
    with suppress(InputError):
        start = read_bytes(path, MAX_JSON_BYTES)[: 4 * KB].decode(errors="replace")
        words = set(re.findall(r"\w+", start))
        has_scores = any(word.lower() == "score" or names.quality(word) == 2 for word in words)
        is_packed = path.endswith((".parquet", ".xlsx"))
        is_likely = has_scores or is_packed or _has_title_of_results(path)
        return is_likely and "baseline_of" not in words
    return True


def _passed_over(unit: Unit, reason: str) -> Problem:
    message = f"looks like a table of results, and was passed over. {reason}"
    return Problem.warning(unit.path, message)

"""Reads one unit into rows. Whatever goes wrong there costs that unit alone."""

import dataclasses
import os
from typing import TypeVar

from benchdb._core.credentials import without_credentials
from benchdb._core.errors import InputError
from benchdb._core.records import CardVersion, Problem, Record, ReportedFigure, Run
from benchdb._ingest.redaction import redacted_run, redacted_version
from benchdb._ingest.walk import Found
from benchdb._store.rows import RunRows, card_statement, figure_statement, run_rows, storable
from benchdb._store.suites import own_suite_key
from benchdb._store.writer import UnitContent

_WithModel = TypeVar("_WithModel", Run, ReportedFigure)


def relative(path: str, base: str) -> str:
    """A path as it is stored: relative to its source, with forward slashes."""
    if path.startswith(base + os.sep):
        path = path[len(base) + 1 :]
    elif os.path.isabs(path):
        path = os.path.relpath(path, base)
    return storable(path.replace(os.sep, "/"))


def read_unit(found: Found) -> UnitContent:
    unit = found.unit
    try:
        return _content(found)
    except InputError as error:
        problem = Problem(path=error.path, line=error.line, message=error.message)
    except OSError as error:
        message = f"cannot be read ({error.strerror}). Check that it exists, and its permissions."
        problem = Problem(path=os.fspath(error.filename or unit.path), message=message)
    except Exception as error:
        message = (
            f"the {found.format.name} reader failed here ({type(error).__name__}: "
            f"{str(error)[:200]}). If the file is sound, report this as a bug in the reader."
        )
        problem = Problem(path=unit.path, message=message)
    return UnitContent(problems=[_stored(problem, unit.scope.source)])


def _content(found: Found) -> UnitContent:
    unit, base = found.unit, found.unit.scope.source
    content = UnitContent()
    runs: dict[str, RunRows] = {}

    def with_one_name(record: _WithModel) -> _WithModel:
        name = unit.scope.settings.model_aliases.get(record.model)
        if name is None:
            return record
        content.is_aliased = True
        if isinstance(record, Run):
            details = {**record.details, "recorded_model": record.model}
            return dataclasses.replace(record, model=name, details=details)
        return dataclasses.replace(record, model=name)

    def add_run(run: Run) -> None:
        try:
            rows = run_rows(redacted_run(with_one_name(run)))
            if runs.setdefault(rows.run, rows).digest != rows.digest:
                raise ValueError("an earlier run here has the same id and other content")
        except (ValueError, OverflowError) as error:
            add(Problem(path=unit.path, message=f"{run.run} is left out: {error}. Correct that."))

    def add(record: Record) -> None:
        if isinstance(record, Run):
            add_run(record)
        elif isinstance(record, CardVersion):
            path = record.path and relative(record.path, base)
            content.statements.append(card_statement(redacted_version(record), path))
        elif isinstance(record, ReportedFigure):
            content.statements.append(figure_statement(with_one_name(record)))
        elif isinstance(record, Problem):
            content.problems.append(_stored(record, base))

    for record in found.format.read(unit):
        add(record)
    content.runs = list(runs.values())
    if not (unit.scope.chosen_suite or unit.scope.settings.suite):
        for item in content.in_suites():
            item.suite = own_suite_key(found.format.name, item.suite)
    return content


def _stored(problem: Problem, base: str) -> Problem:
    message = storable(without_credentials(problem.message).replace(base + os.sep, ""))
    return dataclasses.replace(problem, path=relative(problem.path, base), message=message)

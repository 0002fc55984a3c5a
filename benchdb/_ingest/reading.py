"""Reads one unit into rows. Whatever goes wrong there costs that unit alone."""

import dataclasses
import os
from collections.abc import Mapping

from benchdb._core.credentials import without_credentials
from benchdb._core.errors import InputError
from benchdb._core.records import CardVersion, Metric, Problem, ReportedFigure, Run, RunColumns
from benchdb._core.systems import one_name
from benchdb._formats.tables.choosing import Consulted
from benchdb._ingest.redaction import redacted
from benchdb._ingest.walk import Found
from benchdb._store.rows import Columns, filled, run_fields, run_rows
from benchdb._store.statements import card_statement, figure_statement
from benchdb._store.suites import own_suite_key
from benchdb._store.values import storable
from benchdb._store.writer import UnitContent


def relative(path: str, base: str) -> str:
    """A path as it is stored: relative to its source, with forward slashes."""
    if path.startswith(base + os.sep):
        path = path[len(base) + 1 :]
    elif os.path.isabs(path):
        path = os.path.relpath(path, base)
    return storable(path.replace(os.sep, "/"))


def read_unit(found: Found) -> UnitContent:
    unit = found.unit
    content = UnitContent()
    try:
        return _filled(content, found)
    except InputError as error:
        problem = Problem.of(error)
    except OSError as error:
        message = f"cannot be read ({error.strerror}). Check that it exists, and its permissions."
        problem = Problem(path=os.fspath(error.filename or unit.path), message=message)
    except Exception as error:
        message = (
            f"the {found.format.name} reader failed here ({type(error).__name__}: "
            f"{str(error)[:200]}). If the file is sound, report this as a bug in the reader."
        )
        problem = Problem(path=unit.path, message=message)
    problems = [_stored(problem, unit.scope.source)]
    return UnitContent(problems=problems, neighbours_consulted=content.neighbours_consulted)


def _filled(content: UnitContent, found: Found) -> UnitContent:
    unit, base = found.unit, found.unit.scope.source
    aliases = unit.scope.settings.model_aliases
    runs, tables, metrics = [], [], []
    for record in map(redacted, found.format.read(unit)):
        if isinstance(record, Run):
            runs.append(record)
        elif isinstance(record, RunColumns):
            tables.append(record)
        elif isinstance(record, Metric):
            metrics.append(record)
        elif isinstance(record, CardVersion):
            path = record.path and relative(record.path, base)
            content.statements.append(card_statement(record, path))
        elif isinstance(record, ReportedFigure):
            model = aliases.get(one_name(record.model), record.model)
            content.is_aliased |= model != record.model
            content.statements.append(figure_statement(dataclasses.replace(record, model=model)))
        elif isinstance(record, Problem):
            content.problems.append(_stored(record, base))
        elif isinstance(record, Consulted):
            content.neighbours_consulted = record.neighbours

    def refuse(run: str, reason: str) -> None:
        problem = Problem(path=unit.path, message=f"{run} is left out: {reason}. Correct that.")
        content.problems.append(_stored(problem, base))

    fields = run_fields(runs, tables)
    content.is_aliased |= _apply_aliases(fields, aliases)
    content.runs = run_rows(fields, metrics, refuse)
    if not (unit.scope.chosen_suite or unit.scope.settings.suite):
        for item in content.in_suites():
            item.suite = own_suite_key(found.format.name, item.suite)
    return content


def _apply_aliases(fields: Columns, aliases: Mapping[str, str]) -> bool:
    """True if any model has one."""
    models = fields.get("model", ()) if aliases else ()
    names = {model: aliases[one_name(model)] for model in set(models) if one_name(model) in aliases}
    if names:
        fields["model"] = [names.get(model, model) for model in models]
        fields["details"] = [
            {**details, "recorded_model": model} if model in names else details
            for model, details in zip(models, filled(fields, "details"), strict=True)
        ]
    return bool(names)


def _stored(problem: Problem, base: str) -> Problem:
    message = storable(without_credentials(problem.message).replace(base + os.sep, ""))
    return dataclasses.replace(problem, path=relative(problem.path, base), message=message)

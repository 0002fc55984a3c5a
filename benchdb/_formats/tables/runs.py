"""A table's rows as runs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

from benchdb._core.folders import project_name
from benchdb._core.questions import Answer, Question, Reading
from benchdb._core.records import Problem, Record, RunColumns
from benchdb._core.wording import count, some
from benchdb._formats.discovery import Unit
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.cells import Spelling, UnknownWord
from benchdb._formats.tables.choosing import Context
from benchdb._formats.tables.fields import Fields
from benchdb._formats.tables.identity import Origin, run_ids
from benchdb._formats.tables.layouts import Layout
from benchdb._formats.tables.mapping import CHOICES, TableMapping
from benchdb._formats.tables.measuring import Measured, measure
from benchdb._formats.tables.paths import stated_by
from benchdb._formats.tables.statuses import statuses
from benchdb._formats.tables.totals import check_totals

Columns = Mapping[str, Sequence[Any]]

_MOST_BAD_ROWS_LISTED = 100
_FEW_ROWS = 10
_WORTHS = (("a failure", 0), ("half a pass", 0.5), ("a pass", 1), ("no valid result", "error"))
_SHOWN = (
    *("card", "model", "harness", "setup", "variant", "suite", "batch", "date", "repeat", "score"),
    *("max_score", "tags", "stack", "prompt", "answer", "expected", "contexts", "error"),
)


@dataclass(frozen=True, slots=True)
class Source:
    """A file, and how it is read."""

    path: str
    unit: Unit
    context: Context
    mapping: TableMapping
    # The field that its name gives, where its neighbours show that it gives one.
    label: Mapping[str, str] | None = None


class TableRuns:
    """Raises Question where a date or a verdict could be read in two ways."""

    def __init__(self, layout: Layout, source: Source) -> None:
        self.layout, self._source = layout, source
        self._roles = roles = layout.roles
        self._given = self._given_fields()
        has_decimal_commas = roles.table.has_decimal_commas
        spelling = Spelling(source.mapping.words, has_decimal_commas, self._is_day_first())
        self._cells = Fields(roles, self._given, spelling)
        self.fields = self._cells.all(source.unit.scope.settings, is_totals=layout.is_totals)
        self.metrics = self._measure(spelling)
        self._main = self.metrics[0] if roles["score"] else None
        self._totals = [] if layout.is_totals else roles.table.totals

    def records(self) -> Iterator[Record | Reading]:
        fields, scope = self.fields, self._source.unit.scope
        graded = [one for one in self.metrics if one.column.quality]
        judging = [self._main] if self._main else graded or self.metrics
        self._ask_about_words(judging)
        # A leaderboard has gaps, and a system keeps the figures that it has.
        if self.layout.is_totals and not self._main:
            judging = self.metrics
        fields["status"], outcomes = self._statuses(judging)
        if any(outcomes):
            fields["outcome"] = outcomes
        named = self._cells.texts("suite")
        path, context = self._source.path, self._source.context
        own = f"table:{context.project or project_name(scope, path)}"
        suites = {name: scope.suite(path, declared=name, own=own) for name in set(named)}
        fields["suite"] = list(map(suites.__getitem__, named))
        is_version = "batch" in self._given.keys() - context.values.keys() and "date" not in fields
        chosen = scope.chosen_suite or scope.settings.suite
        origin = Origin(context.place, chosen, named, is_version)
        fields["run"] = ids = run_ids(fields, self.metrics, self._roles, origin)
        lines = list(self._lines())
        bad = self._bad_rows()
        for row in (*bad, *_rows_with(fields["status"], "skipped")):
            ids[row] = None
        self._add_points()
        values = {one.name: _if_scored(one.values, fields["status"]) for one in self.metrics}
        # A flag such as `answered`, which only tells errors from results, would always be 100%.
        for one in self.metrics:
            is_flag = one not in judging and one.column.is_binary
            if is_flag and len({*values[one.name]} - {None}) == 1 < len(one.column.numbers):
                del values[one.name]
        kept = fields
        if None in ids:
            kept, values = _only(fields, ids), _only(values, ids)
        for one in (one for one in self.metrics if one.name in values):
            stated = one.stated(is_main=one is self._main, threshold=self._threshold(one))
            yield from (replace(stated, suite=suite) for suite in dict.fromkeys(kept["suite"]))
        if kept["run"]:
            yield from _by_metrics_held(kept, values)
        agreements, disagreements = check_totals(self._totals, kept, values, self._main)
        yield Reading(lines=lines, agreements=agreements, disagreements=disagreements)
        yield from self._problems(bad)

    def _given_fields(self) -> dict[str, str]:
        """What holds for every row, by the mapping and by the file's name."""
        source, roles = self._source, self._roles
        given = dict(source.context.values)
        if not roles.has("date"):
            stated = stated_by(source.path, source.context.place)
            given |= {key: one for key, one in stated.items() if not roles.has(key)}
        return {**given, **(source.label or {})}

    def _is_day_first(self) -> bool | None:
        if order := self._given.get("date_order"):
            return order == "day-first"
        orders, ambiguous = cells.day_orders(d for one in self._roles["date"] for d in one.counts)
        if ambiguous and len(orders) != 1:
            question = f"In dates such as {ambiguous}, does the day or the month come first?"
            raise self._choice("date_order", question)
        return orders.pop() if len(orders) == 1 else None

    def _choice(self, field: str, question: str) -> Question:
        answers = [Answer(c.replace("-", " "), ("--set", f"{field}={c}")) for c in CHOICES[field]]
        return Question(self._source.path, question, answers)

    def _measure(self, spelling: Spelling) -> list[Measured]:
        roles = self._roles
        maxima = self._cells.amounts("max_score")
        # With no main metric, a maximum that was set is that of every mark.
        scaled = set(roles["score"] or [one for one in roles.measured if one.quality])
        uses = Counter(names.unwrapped(one.name).lower() for one in roles.measured)
        metrics = []
        for column in roles.measured:
            short = names.unwrapped(column.name)
            name = short if uses[short.lower()] == 1 else column.name
            metrics.append(measure(name, column, spelling, maxima if column in scaled else None))
        return metrics

    def _ask_about_words(self, judging: list[Measured]) -> None:
        """Leaving out the rows that say `partial` would flatter the mean."""
        for one in judging:
            rows = [row for row, error in one.bad.items() if isinstance(error, UnknownWord)]
            is_common = len(rows) * 10 > len(one.values) > _FEW_ROWS
            if rows and (one.column.kind != "number" or is_common):
                word = str(one.column.texts[rows[0]]).lower()
                answers = [Answer(what, ("--word", f"{word}={worth}")) for what, worth in _WORTHS]
                question = f"What is {word!r} worth in `{one.column.name}`?"
                raise Question(self._source.path, question, answers)

    def _statuses(self, judging: list[Measured]) -> tuple[list[str], list[str | None]]:
        """A 0 beside an error is no result if the provider is at fault, or the totals say so."""
        under = partial(statuses, self._cells, judging, self.metrics)
        found = under(self._given.get("errors"))
        if "errors" in self._given or not ((self._totals and any(found[1])) or "error" in found[0]):
            return found
        counted, left_out = under("failures"), under("left-out")

        def checked(status: list[str]) -> tuple[bool, ...]:
            values = {one.name: _if_scored(one.values, status) for one in judging}
            return tuple(map(bool, check_totals(self._totals, self.fields, values, self._main)))

        def reached(status: list[str]) -> set[str]:
            return set(compress(self.fields.get("model", ()), map("scored".__eq__, status)))

        is_at_odds = checked(found[0])[1]
        if is_at_odds and checked(left_out[0]) == (True, False):
            return left_out
        # Beside an outage, a model whose every row has an error may never have been reached.
        is_unsure = counted[0] != found[0] and reached(found[0]) != reached(left_out[0])
        if is_unsure or (is_at_odds and checked(counted[0]) == (True, False)):
            rows = count(left_out[0].count("error") - counted[0].count("error"), "row")
            why = ", which the file's totals count" * is_at_odds
            question = f"An error has a score in {rows}{why}. Are those left out, or failures?"
            raise self._choice("errors", question)
        return found

    def _bad_rows(self) -> dict[int, str]:
        bad, status = dict(self._cells.bad), self.fields["status"]
        for row, error in self._main.bad.items() if self._main else ():
            if status[row] != "error":
                bad.setdefault(row, str(error))
        # A setup may have no model, as a baseline that is a rule has none.
        for field in ("card",) if self._roles["setup"] else ("card", "model"):
            if any(column := self.fields.get(field, ())):
                bad |= dict.fromkeys(_rows_with(column, ""), f"has no {field}. Fill it in.")
        return {row: cause for row, cause in bad.items() if status[row] != "skipped"}

    def _add_points(self) -> None:
        main, errors = self._main, self._cells.amounts("standard_error")
        if main and main.points and main.maxima and main.maximum:
            pairs = zip(_if_scored(main.values, self.fields["status"]), main.maxima, strict=True)
            maxima = [None if value is None else most for value, most in pairs]
            self.fields["max_points"] = maxima
            pairs = zip(main.points, maxima, strict=True)
            self.fields["points"] = [most and min(part or 0.0, most) for part, most in pairs]
        if main and errors:
            whole = main.maximum or (1 if max(filter(None, main.values), default=0) <= 1 else 100)
            self.fields["standard_error"] = [100 * one / whole if one else None for one in errors]

    def _threshold(self, metric: Measured) -> float | None:
        stem = re.sub(r"\.(score|value)$", "", metric.column.name)
        for name in (f"{stem}.threshold", f"{stem}_threshold"):
            if (column := self._roles.table.columns.get(name)) and len(column.numbers) == 1:
                return min(column.numbers)
        return None

    def _lines(self) -> Iterator[str]:
        roles, is_totals = self._roles, self.layout.is_totals
        shown = (field for field in _SHOWN if roles[field] and not (field == "card" and is_totals))
        parts = [f"{field} from {some(f'`{c.name}`' for c in roles[field])}" for field in shown]
        for field, value in self._given.items():
            is_set = field in self._source.mapping.values
            parts.append(f"{field} = {value}" if is_set else f"{field} from the path")
        if parts:
            yield f"Columns: {', '.join(parts)}."
        if is_totals and not roles.of("samples", "standard_error"):
            yield "These are totals with no single cases, so no difference can be told from chance."
        yield from roles.table.notes
        if marked := [f"`{one.name}`" for one in self.metrics if one.has_placeholders]:
            yield f"In {some(marked)}, -1 is taken for no score."
        if None in self.fields["run"]:
            yield "Rows that repeat another's own id, time or measurements count once."
        if "skipped" in self.fields["status"]:
            yield "Skipped rows are left out."

    def _problems(self, bad: Mapping[int, str]) -> Iterator[Problem]:
        path, table = self._source.path, self._roles.table
        faults = table.faults + [
            (table.lines[row], cause) if table.lines else (None, f"(record {row + 1}) {cause}")
            for row, cause in sorted(bad.items())
        ]
        faults = sorted(dict.fromkeys(faults), key=lambda fault: fault[0] or 0)
        for line, cause in faults[:_MOST_BAD_ROWS_LISTED]:
            yield Problem(path=path, line=line, message=f"this row {cause}")
        if rest := faults[_MOST_BAD_ROWS_LISTED:]:
            message = f"{count(len(rest), 'more bad row')} from here on. Correct those above first."
            yield Problem(path=path, line=rest[0][0], message=message)
        for one in self.metrics:
            if one.bad and one is not self._main:
                row, rows = min(one.bad), count(len(one.bad), "row")
                message = f"this row {one.bad[row]} Such a value counts as missing, in {rows}."
                line = table.lines[row] if table.lines else None
                yield Problem.warning(path, message, line)


def _if_scored(values: Sequence[Any], status: Sequence[str]) -> Sequence[Any]:
    if status.count("scored") == len(status):
        return values
    return [value if one == "scored" else None for value, one in zip(values, status, strict=True)]


def _rows_with(column: Sequence[Any], value: str) -> list[int]:
    return [row for row, one in enumerate(column) if one == value] if value in column else []


def _only(columns: Columns, rows: Sequence[Any]) -> dict[str, Sequence[Any]]:
    return {name: list(compress(column, rows)) for name, column in columns.items()}


def _by_metrics_held(fields: Columns, values: Columns) -> Iterator[RunColumns]:
    """A side figure that a setup never has does not apply to it, and so is not missing."""
    setups = fields.get("setup", ())
    holders = {
        name: {setup for setup, value in zip(setups, column, strict=True) if value is not None}
        for name, column in values.items()
        if setups and None in column and names.quality(name) < 2
    }
    order = dict.fromkeys(setups)
    lacking = {one: frozenset(n for n in holders if one not in holders[n]) for one in order}
    if not any(lacking.values()):
        yield RunColumns(fields=fields, metrics=values)
        return
    for absent in dict.fromkeys(lacking.values()):
        rows = [lacking[setup] == absent for setup in setups]
        held = {name: column for name, column in values.items() if name not in absent}
        yield RunColumns(fields=_only(fields, rows), metrics=_only(held, rows))

"""A table's rows as runs."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from benchdb._core.provider_errors import is_provider_error
from benchdb._core.questions import Answer, Question, Reading
from benchdb._core.records import Problem, Record, RunColumns
from benchdb._core.settings import Settings
from benchdb._core.wording import count, some
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.cells import Spelling, UnknownWord
from benchdb._formats.tables.fields import Fields
from benchdb._formats.tables.identity import run_ids
from benchdb._formats.tables.layouts import Layout
from benchdb._formats.tables.mapping import DATE_ORDERS, TableMapping
from benchdb._formats.tables.measuring import Measured, measure
from benchdb._formats.tables.totals import check_totals

_MOST_BAD_ROWS_LISTED = 100
_FEW_ROWS = 10
_WORTHS = (("a failure", 0), ("half a pass", 0.5), ("a pass", 1), ("no valid result", "error"))
_SHOWN = (
    "card",
    "model",
    "harness",
    "setup",
    "variant",
    "suite",
    "batch",
    "date",
    "repeat",
    "score",
)
_SHOWN += ("max_score", "tags", "stack", "prompt", "answer", "expected", "contexts", "error")  # type: ignore[assignment]
# An answer or a judge's reason may discuss an outage. One that reports it starts so.
_ERROR_START = re.compile(r"(?i)\W{0,3}([\w.]+ ){0,2}[\w.]*(error|exception|failed|http)|\d{3}\b")


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """How one file is read."""

    path: str
    mapping: TableMapping
    # From the mapping and the path: what holds for every row.
    given: Mapping[str, str]
    # Tells this file's rows from equal rows of another file.
    place: str
    chosen_suite: str | None
    # The suite for the name in a row, or for none.
    suite: Callable[[str | None], str]
    settings: Settings


class TableRuns:
    """Raises Question where a date or a verdict could be read in two ways."""

    def __init__(self, layout: Layout, source: Source) -> None:
        self._layout, self._source = layout, source
        self._roles = roles = layout.roles
        self._size = roles.table.size
        spelling = Spelling(
            source.mapping.words, roles.table.has_decimal_commas, self._is_day_first()
        )
        self._cells = Fields(roles, source.given, spelling)
        self.fields = self._cells.all(source.settings, is_totals=layout.is_totals)
        maxima = self._cells.amounts("max_score")
        columns = [*roles["score"], *roles["metrics"]]
        short = Counter(names.unwrapped(one.name) for one in columns)
        is_for_all = "max_score" in source.given and not roles["score"]
        self.metrics = [
            measure(
                names.unwrapped(one.name) if short[names.unwrapped(one.name)] == 1 else one.name,
                one,
                spelling,
                maxima
                if one in roles["score"] or (is_for_all and names.quality(one.name))
                else None,
            )
            for one in columns
        ]
        self._main = self.metrics[0] if roles["score"] else None
        self._bad = self._cells.bad
        self._skipped: set[int] = set()
        self._set_statuses()

    def _is_day_first(self) -> bool | None:
        if order := self._source.given.get("date_order"):
            return order == DATE_ORDERS[0]
        orders, ambiguous = cells.day_orders(
            text for one in self._roles["date"] for text in one.counts
        )
        if ambiguous and len(orders) != 1:
            answers = [
                Answer(one.replace("-", " "), ("--set", f"date_order={one}")) for one in DATE_ORDERS
            ]
            raise Question(
                self._source.path,
                f"In dates such as {ambiguous}, does the day or the month come first?",
                answers,
            )
        return orders.pop() if len(orders) == 1 else None

    def _set_statuses(self) -> None:
        judging = (
            [self._main]
            if self._main
            else [one for one in self.metrics if names.quality(one.column.name)] or self.metrics
        )
        self._ask_about_words(judging)
        statuses = ["scored"] * self._size
        outcomes = list(self._cells.texts("outcome"))
        errors = (
            [_error_text(cell) for cell in self._cells.texts("error")]
            if self._cells.columns("error")
            else [None] * self._size
        )
        said = self._cells.texts("status")
        evidence = [
            self.fields[name] for name in ("answer", "reason", "notes") if name in self.fields
        ]
        has_texts = evidence or any(map(self._cells.columns, ("error", "status", "outcome")))
        for row, value in enumerate(judging[0].values):
            if value is None or (has_texts and (value <= 0 or errors[row] or said[row])):
                texts = [
                    text
                    for column in evidence
                    if (text := column[row]) and _ERROR_START.match(text)
                ]
                texts = [text for text in (errors[row], outcomes[row], said[row], *texts) if text]
                fault = next(filter(is_provider_error, texts), None)
                statuses[row] = self._status(row, judging, said[row], errors[row], fault)
                outcomes[row] = (
                    errors[row] or (fault if statuses[row] == "error" else None) or outcomes[row]
                )
        self.fields["status"] = statuses
        if any(outcomes):
            self.fields["outcome"] = outcomes
        for row, error in self._main.bad.items() if self._main else ():
            if statuses[row] != "error":
                self._bad.setdefault(row, str(error))
        for field in ("card", "model"):
            if (
                "" in self.fields.get(field, ())
                and (field == "card" or not self._roles["setup"])
                and any(self.fields[field])
            ):
                self._bad |= {
                    row: f"has no {field}. Fill it in."
                    for row, name in enumerate(self.fields[field])
                    if not name
                }

    def _status(
        self,
        row: int,
        judging: list[Measured],
        said: str | None,
        error: str | None,
        fault: str | None,
    ) -> str:
        values = [one.values[row] for one in judging if one.values[row] is not None]
        words = {cells.form_of(said), *(one.words.get(row) for one in judging if not values)}
        # Harnesses write a 0 for what they skip, and for what never ran.
        if "skipped" in words:
            self._skipped.add(row)
        if fault and max(values, default=0) <= 0:
            return "error"
        is_explained = any(
            self._cells.texts(field)[row]
            for field in ("notes", "reason")
            if self._cells.columns(field)
        )
        if ("error" in words and not (values and is_explained and not error)) or (
            error and not values
        ):
            return "error"
        has_others = any(
            one.values[row] is not None and names.quality(one.column.name) for one in self.metrics
        )
        return "scored" if (values or has_others) and "pending" not in words else "pending"

    def _ask_about_words(self, judging: list[Measured]) -> None:
        """Leaving out the rows that say `partial` would flatter the mean."""
        for one in judging:
            rows = [row for row, error in one.bad.items() if isinstance(error, UnknownWord)]
            if rows and (one.column.kind != "number" or len(rows) * 10 > self._size > _FEW_ROWS):
                word = str(one.column.texts[rows[0]]).lower()
                answers = [
                    Answer(meaning, ("--word", f"{word}={worth}")) for meaning, worth in _WORTHS
                ]
                raise Question(
                    self._source.path, f"What is {word!r} worth in `{one.column.name}`?", answers
                )

    def records(self) -> Iterator[Record]:
        source, fields = self._source, self.fields
        named = self._cells.texts("suite")
        suites = {name: source.suite(name) for name in set(named)}
        fields["suite"] = list(map(suites.__getitem__, named))
        ids = run_ids(
            fields,
            self.metrics,
            self._roles,
            suites=named,
            place=source.place,
            chosen_suite=source.chosen_suite,
        )
        copies = ids.count(None)
        for row in (*self._bad, *self._skipped):
            ids[row] = None
        fields["run"] = ids
        self._add_points()
        values = {one.name: self._if_scored(one.values) for one in self.metrics}
        if None in ids:
            fields = {name: list(compress(column, ids)) for name, column in fields.items()}
            values = {name: list(compress(column, ids)) for name, column in values.items()}
        for suite in dict.fromkeys(fields["suite"]):
            for one in self.metrics:
                yield one.stated(suite, is_main=one is self._main, threshold=self._threshold(one))
        if fields["run"]:
            yield from _by_metrics_held(fields, values)
        agreements, disagreements = (
            check_totals(self._roles.table.totals, fields, values, self._main)
            if not self._layout.is_totals
            else ([], [])
        )
        yield Reading(
            lines=list(self._lines(copies)), agreements=agreements, disagreements=disagreements
        )
        yield from self._problems()

    def _if_scored(self, values: Sequence[Any]) -> Sequence[Any]:
        statuses = self.fields["status"]
        if statuses.count("scored") == len(statuses):
            return values
        return [
            value if status == "scored" else None
            for value, status in zip(values, statuses, strict=True)
        ]

    def _add_points(self) -> None:
        main, errors = self._main, self._cells.amounts("standard_error")
        if main and main.points and main.maxima and main.maximum:
            triples = zip(self._if_scored(main.values), main.points, main.maxima, strict=True)
            points = [
                min(part, whole) if whole and value is not None else None
                for value, part, whole in triples
            ]  # type: ignore[type-var]
            self.fields["points"] = points
            self.fields["max_points"] = [
                None if part is None else whole
                for part, whole in zip(points, main.maxima, strict=True)
            ]
        if main and errors:
            whole = main.maximum or (1 if max(filter(None, main.values), default=0) <= 1 else 100)
            self.fields["standard_error"] = [
                100 * error / whole if error else None for error in errors
            ]

    def _threshold(self, metric: Measured) -> float | None:
        stem = re.sub(r"\.(score|value)$", "", metric.column.name)
        for name in (f"{stem}.threshold", f"{stem}_threshold"):
            if (column := self._roles.table.columns.get(name)) and len(column.counts) == 1:
                return cells.rough_number(next(iter(column.counts)))
        return None

    def _lines(self, copies: int) -> Iterator[str]:
        roles, source = self._roles, self._source
        parts = [
            f"{field} from {some(f'`{one.name}`' for one in roles[field])}"
            for field in _SHOWN
            if roles[field] and not (field == "card" and self._layout.is_totals)
        ]
        parts += [
            f"{field} = {value}" if field in source.mapping.values else f"{field} from the path"
            for field, value in source.given.items()
            if not roles[field]
        ]
        if parts:
            yield f"Columns: {', '.join(parts)}."
        if self._layout.is_totals:
            yield "It holds totals and no single cases, so a difference cannot be told from chance."
        yield from roles.table.notes
        if copies:
            yield "Rows that repeat another's own id, time or measurements count once."
        if self._skipped:
            yield "Skipped rows are left out."

    def _problems(self) -> Iterator[Problem]:
        path, table = self._source.path, self._roles.table
        faults = table.faults + [
            (table.lines[row], cause) if table.lines else (None, f"(record {row + 1}) {cause}")
            for row, cause in sorted(self._bad.items())
            if row not in self._skipped
        ]
        faults = sorted(dict.fromkeys(faults), key=lambda fault: fault[0] or 0)
        for line, cause in faults[:_MOST_BAD_ROWS_LISTED]:
            yield Problem(path=path, line=line, message=f"this row {cause}")
        if rest := faults[_MOST_BAD_ROWS_LISTED:]:
            message = f"{count(len(rest), 'more bad row')} from here on. Correct those above first."
            yield Problem(path=path, line=rest[0][0], message=message)
        for one in self.metrics:
            if one.bad and one is not self._main:
                row = min(one.bad)
                message = f"this row {one.bad[row]} It counts as missing, in {count(len(one.bad), 'row')}."
                yield Problem(
                    path=path,
                    line=table.lines[row] if table.lines else None,
                    severity="warning",
                    message=message,
                )


def _error_text(text: str | None) -> str | None:
    return (
        None
        if text is None or cells.is_blank(text) or text.lower() in ("false", "0", "no")
        else text
    )


def _by_metrics_held(
    fields: Mapping[str, Sequence[Any]], values: Mapping[str, Sequence[Any]]
) -> Iterator[RunColumns]:
    """A column that a system never fills does not apply to it, and so is not missing."""
    setups = fields.get("setup", ())
    gaps = [name for name, column in values.items() if setups and None in column]
    held = {
        name: {
            setup for setup, value in zip(setups, values[name], strict=True) if value is not None
        }
        for name in gaps
    }
    lacking = {
        setup: tuple(
            name for name in gaps if setup not in held[name] and not names.quality(name) == 2
        )
        for setup in set(setups)
    }
    if not any(lacking.values()):
        yield RunColumns(fields=fields, metrics=values)
        return
    for absent in dict.fromkeys(lacking[setup] for setup in setups):
        rows = [lacking[setup] == absent for setup in setups]
        yield RunColumns(
            fields={name: list(compress(column, rows)) for name, column in fields.items()},
            metrics={
                name: list(compress(column, rows))
                for name, column in values.items()
                if name not in absent
            },
        )

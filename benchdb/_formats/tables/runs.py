"""A table's rows as runs."""

import hashlib
import marshal
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from benchdb._core.records import Criterion, Problem, Record, Run
from benchdb._core.settings import Settings
from benchdb._core.wording import count
from benchdb._formats.names import shortened
from benchdb._formats.scales import UNKNOWN_SCALE, Scale
from benchdb._formats.tables import cautions, cells
from benchdb._formats.tables.cells import Mark
from benchdb._formats.tables.columns import Layout, is_total
from benchdb._formats.tables.extras import SETTERS
from benchdb._formats.tables.files import Row, Table
from benchdb._formats.tables.mapping import TableMapping
from benchdb._formats.tables.rows import BadCell, TypedColumns, key_of
from benchdb._formats.tables.scaling import scales_of
from benchdb._formats.weights import model_name, without_weights

NO_HARNESS = "unknown"
_MOST_BAD_ROWS_LISTED = 100
_ROUNDING = 1e-9
_AS_THEY_ARE = (
    *("tokens_in", "tokens_cached", "tokens_out", "turns", "samples", "cost_usd", "duration_s"),
    *("batch", "cluster", "judge", "hardware", "notes"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """How one file is read."""

    path: str
    mapping: TableMapping
    # From the mapping and the path: what holds for every row.
    values: dict[str, str]
    # Tells this file's rows from equal rows of another file.
    place: str
    # The suite for the name in a row, or for none.
    suite: Callable[[str | None], str]
    settings: Settings


class TableRuns:
    def __init__(self, table: Table, layout: Layout, reading: Reading) -> None:
        self._table, self._layout, self._reading = table, layout, reading
        self._columns = columns = TypedColumns(table, layout, reading.mapping)
        # In a wide table, the field that each column of scores gives its name to.
        self._wide = next((field[:-1] for field in ("cards", "models") if field in layout), None)
        scored = layout[f"{self._wide}s" if self._wide else "score"]
        self._marks = {name: columns.marks(name) for name in scored}
        self._totals = self._total_rows()
        for marks in self._marks.values():
            for index in self._totals:
                marks[index] = None
        self._scales = scales_of(self._marks, reading.settings)
        self._criteria = [
            (name, marks, scales_of({name: marks}, reading.settings)[name])
            for name, marks in ((name, columns.marks(name)) for name in layout.get("criteria", ()))
        ]
        self._present = present = {*layout, *reading.values}
        self._plain = [field for field in _AS_THEY_ARE if field in present]
        self._setters = [(field, setter) for field, setter in SETTERS.items() if field in present]
        used = {name for names in layout.values() for name in names}
        self._unused = [column for column in table.columns if column not in used]
        self._weights = [name for name in self._unused if not without_weights({key_of(name): 1})]
        self._seen: dict[str, int] = {}
        self._blank_rows: list[int] = []
        self._bad: list[tuple[int, str]] = []

    def records(self) -> Iterator[Record]:
        columns, table = self._columns, self._table
        fixed = {field: columns.value(field, text) for field, text in self._reading.values.items()}
        if bad := [value for value in fixed.values() if type(value) is BadCell]:
            yield Problem(path=self._reading.path, message=f"its mapping or path {bad[0].cause}")
            return
        yield from map(self._warning, self._cautions())
        totals = self._totals
        rows = columns.fields(fixed)
        self._bad += (one for one in columns.bad_rows.items() if one[0] not in totals)
        left_out = totals.union(columns.bad_rows)
        # Only the cells that no field took are still needed, which frees most of the memory.
        row_details = [_details(row, self._unused) for row in table.rows] if self._unused else []
        row_count, table.rows = len(table.rows), []
        for index, fields in zip(range(row_count), rows, strict=False):
            if index in left_out:
                continue
            for column, marks in self._marks.items():
                if self._wide:
                    fields[self._wide] = column
                details = row_details[index] if row_details else {}
                run = self._run(index, fields, details, marks[index], column)
                if type(run) is Run:
                    yield run
                elif type(run) is BadCell:
                    self._bad.append((index, run.cause))
                elif not self._wide:
                    self._blank_rows.append(index)
        yield from self._problems(totals)

    def _run(
        self, index: int, fields: dict[str, Any], details: Row, mark: Any, column: str
    ) -> Run | BadCell | None:
        """None where the run did not happen."""
        status = None
        if "status" in fields:
            # Harnesses write a 0 for what they skip.
            if cells.is_skipped(fields["status"]):
                return None
            status = cells.status(fields["status"])
        error = fields.get("error")
        if error and (cells.is_blank(error) or error.lower() in ("false", "0")):
            error = None
        if mark is None and (self._wide or not (status or error)):
            return None
        if type(mark) is BadCell and status != "error":
            return mark
        if not (fields["model"] and fields["card"]):
            return BadCell(f"has no {'card' if fields['model'] else 'model'}. Fill it in.")
        run = Run(
            run="",
            suite=self._reading.suite(fields.get("suite")),
            card=shortened(fields["card"]),
            model=fields["model"],
            harness=fields.get("harness") or NO_HARNESS,
            variant=fields.get("variant") or "",
            status=status or (mark.status if mark else "error"),
            outcome=error or fields.get("outcome"),
            details=details,
        )
        if run.status == "scored" and (bad := self._score(run, mark, fields, column)):
            return bad
        if self._criteria and (bad := self._add_criteria(run, index)):
            return bad
        for field in self._plain:
            setattr(run, field, fields[field])
        # People write 0 where they do not know the price. Beside tokens, the store tells.
        if run.cost_usd == 0 and run.tokens_in is None and run.tokens_out is None:
            run.cost_usd = None
        for field, setter in self._setters:
            if fields[field] is not None:
                setter(run, fields[field])
        if self._weights:
            cells_of = ((key_of(name), details.get(name)) for name in self._weights)
            chosen = {key: cells.text(cell) for key, cell in cells_of if not cells.is_blank(cell)}
            run.model = model_name(run.model, chosen, self._reading.settings)
        run.run = self._id(run, fields)
        return run

    def _score(self, run: Run, mark: Mark, fields: dict[str, Any], column: str) -> BadCell | None:
        scale, value = self._scales[column], mark.value or 0.0
        maximum = mark.maximum
        if maximum is None:
            maximum = fields.get("max_score", scale.maximum)
        if maximum is None:
            if "max_score" in fields:
                return BadCell("has no max_score. Fill it in.")
            run.status, run.points, run.outcome = "pending", value, UNKNOWN_SCALE
        elif maximum and value >= 0 and scale.is_lower_better:
            scale = Scale(maximum, True)
            run.points, run.max_points = scale.points(value), maximum
            run.outcome = run.outcome or scale.remark(value)
        elif maximum and 0 <= value <= maximum * (1 + _ROUNDING):
            run.points, run.max_points = min(value, maximum), maximum
        else:
            return BadCell(
                f"has `{column}` {value:g}, which is outside 0 to {maximum:g}. Correct it, or "
                "state the maximum: --set max_score=NUMBER."
            )
        return None

    def _add_criteria(self, run: Run, index: int) -> BadCell | None:
        criteria = []
        for name, marks, scale in self._criteria:
            mark = marks[index]
            if type(mark) is BadCell:
                return mark
            if mark and mark.value is not None:
                maximum = mark.maximum or scale.maximum
                fits = maximum and 0 <= mark.value <= maximum
                own = Scale(maximum if fits else None, scale.is_lower_better)
                criterion = Criterion(name=name, kind="metric", max_points=own.maximum)
                criterion.points, criterion.evidence = (
                    own.points(mark.value),
                    own.remark(mark.value),
                )
                criteria.append(criterion)
        run.criteria = criteria
        return None

    def _id(self, run: Run, fields: dict[str, Any]) -> str:
        """From the row's content and not its line, so that sorting and appending move no id."""
        # A time of day is the same in every copy of a row, and differs between repeats.
        is_timed = run.started_at is not None and "date" in self._layout
        own = fields.get("run") or (
            *(run.status, run.points, run.tokens_in, run.tokens_out, run.duration_s, run.cost_usd),
            ascii(run.details) if run.details else None,
            run.steps[-1].text if run.steps else None,
        )
        facts: Any = (
            *(fields.get("suite"), run.harness, run.variant, run.version.label, run.batch),
            run.started_at.isoformat() if run.started_at else run.date and run.date.toordinal(),
            None if is_timed else self._reading.place,
            own,
        )
        digest = hashlib.blake2s(marshal.dumps(facts, 2), digest_size=5).hexdigest()
        name = f"{run.card}/{run.model}/{digest}"
        self._seen[name] = number = self._seen.get(name, 0) + 1
        return name if number == 1 else f"{name}-{number}"

    def _total_rows(self) -> set[int]:
        """Where the mapping names a column, a card that is called `mean` is taken at its word."""
        found: set[int] = set()
        for field in ("model", "card"):
            if field in self._layout and field not in self._reading.mapping.columns:
                names = self._columns.cells(self._layout[field][0])
                texts = {name for name in names if isinstance(name, str)}
                if totals := list(filter(is_total, texts)):
                    found.update(index for index, name in enumerate(names) if name in totals)
        return found

    def _cautions(self) -> Iterator[str]:
        if self._reading.mapping.columns.get("variant") != []:
            yield from cautions.of_pooling(self._columns, self._layout, self._unused)
        cards = self._columns.cells(self._layout["card"][0]) if "card" in self._layout else None
        yield from cautions.of_spellings(cards or ())
        if "max_score" not in self._present:
            yield from cautions.of_scales(self._scales, self._marks, cards)

    def _problems(self, totals: set[int]) -> Iterator[Problem]:
        path = self._reading.path
        faults = self._table.faults + [
            (self._line(index), cause if self._table.lines else f"(record {index + 1}) {cause}")
            for index, cause in sorted(set(self._bad))
        ]
        faults.sort(key=lambda fault: fault[0] or 0)
        for line, cause in faults[:_MOST_BAD_ROWS_LISTED]:
            yield Problem(path=path, line=line, message=f"this row {cause}")
        if rest := faults[_MOST_BAD_ROWS_LISTED:]:
            message = f"{count(len(rest), 'more bad row')} from here on. Correct those above first."
            yield Problem(path=path, line=rest[0][0], message=message)
        if blank := self._blank_rows:
            yield self._warning(
                f"no score in {count(len(blank), 'row')}, which is taken as not run. "
                "Write 0 for a failure, or `error`.",
                self._line(blank[0]),
            )
        if totals:
            yield self._warning(
                f"a total or an average is no run, which leaves out {count(len(totals), 'row')}. "
                "If a model or card has such a name, name its column with --column.",
                self._line(min(totals)),
            )
        if not (self._seen or faults or blank):
            yield self._warning("this table has no scores yet. Add rows, or check the mapping.")

    def _line(self, index: int) -> int | None:
        return self._table.lines[index] if self._table.lines else None

    def _warning(self, message: str, line: int | None = None) -> Problem:
        return Problem(path=self._reading.path, line=line, severity="warning", message=message)


def _details(row: Row, unused: list[str]) -> Row:
    return {name: cell for name in unused if (cell := row.get(name)) is not None and cell != ""}

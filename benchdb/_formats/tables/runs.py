"""A table's rows as runs."""

import datetime as dt
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from benchdb._core.reading.json_values import as_objects
from benchdb._core.reading.values import day_of, version_label
from benchdb._core.records import Criterion, Problem, Record, Run, Step, VersionClues
from benchdb._core.settings import Settings
from benchdb._core.wording import count, some
from benchdb._formats.names import shortened
from benchdb._formats.scales import UNKNOWN_SCALE, Scale
from benchdb._formats.tables import cells
from benchdb._formats.tables.cells import Mark, Spelling
from benchdb._formats.tables.columns import Layout, fold, getter
from benchdb._formats.tables.files import Row, Table
from benchdb._formats.tables.mapping import TableMapping
from benchdb._formats.tables.scaling import scale_for
from benchdb._formats.tags import tags_among
from benchdb._formats.transcripts import chat, parse_transcript
from benchdb._formats.weights import model_name, without_weights

NO_HARNESS = "unknown"
_MOST_BAD_ROWS_LISTED = 100
_TOTALS = frozenset({"total", "totals", "grand total", "average", "avg", "mean", "overall"})
_SETTING = re.compile(
    r"temperature|(reasoning)?effort|(n|num)?(few)?shots?|(tool|edit)format|condition|config"
    r"|settings?|mode|language|lang|prompt(version|style|variant|name|id)|strategy|thinking|metric"
)
_AMOUNTS = ("max_score", "cost_usd", "duration_s", "duration_ms", "standard_error")
_COUNTS = ("tokens_in", "tokens_cached", "tokens_out", "turns", "samples")
_AS_THEY_ARE = (
    *_COUNTS,
    "cost_usd",
    "duration_s",
    "batch",
    "cluster",
    "judge",
    "hardware",
    "notes",
)
_OWN_HANDLING = ("score", "cards", "models", "criteria", "stack", "tags", "transcript")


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


class _BadCell(Exception):
    pass


class TableRuns:
    def __init__(self, table: Table, layout: Layout, reading: Reading) -> None:
        self._table, self._layout, self._reading = table, layout, reading
        self._columns = frozenset(table.columns)
        dates = map(self._get(layout["date"][0]), table.rows) if "date" in layout else ()
        self._spelling = Spelling(reading.mapping.words, table.has_decimal_commas, dates)
        self._mark = _remembering(self._spelling.mark)
        self._wide = next((field[:-1] for field in ("cards", "models") if field in layout), None)
        scored = layout[f"{self._wide}s" if self._wide else "score"]
        self._scores = [(column, self._get(column)) for column in scored]
        self._readers = [
            (field, names[0], *self._reader(field, names))
            for field, names in layout.items()
            if field not in _OWN_HANDLING
        ]
        used = {name for names in layout.values() for name in names}
        self._unused = [column for column in table.columns if column not in used]
        self._weights = [name for name in self._unused if not without_weights({_key(name): 1})]
        self._seen: Counter[str] = Counter()
        self._blank_lines: list[int | None] = []
        self._totals: list[int | None] = []

    def records(self) -> Iterator[Record]:
        table, faults = self._table, list(self._table.faults)
        yield from self._warn_of_pooling()
        self._scales = self._scales_of(self._scores, "max_score" in self._layout)
        self._criteria = [
            (name, get, self._scales_of([(name, get)], False)[name])
            for name, get in ((name, self._get(name)) for name in self._layout.get("criteria", ()))
        ]
        try:
            fixed = {
                field: _parsed(self._parser(field), field, value)
                for field, value in self._reading.values.items()
            }
        except _BadCell as error:
            yield Problem(path=self._reading.path, message=f"for the whole file, {error}")
            return
        if "max_score" not in fixed:
            yield from self._warn_of_scale()
        for index, row in enumerate(table.rows):
            # Each row is let go once it is read, which halves the memory that a large table needs.
            table.rows[index] = {}
            line = table.lines[index] if table.lines else None
            for run in self._runs(row, fixed, line):
                if isinstance(run, Run):
                    yield run
                else:
                    faults.append((line, run if line else f"(record {index + 1}) {run}"))
        yield from self._problems(faults)

    def _get(self, column: str) -> Callable[[Row], Any]:
        return getter(column, self._columns)

    def _parser(self, field: str) -> Callable[[Any], Any]:
        if field in _AMOUNTS:
            return self._spelling.amount
        if field in _COUNTS:
            return self._spelling.count
        return self._spelling.moment if field == "date" else cells.text

    def _reader(
        self, field: str, names: list[str]
    ) -> tuple[Callable[[Row], Any], Callable[[Any], Any]]:
        if len(names) == 1:
            return self._get(names[0]), _remembering(self._parser(field))
        getters = [(name, self._get(name)) for name in names]

        def joined(row: Row) -> str:
            parts = [(name, part) for name, get in getters if (part := cells.text(get(row)))]
            if field == "card":
                return "/".join(part for _, part in parts)
            return " ".join(f"{_key(name)}={part}" for name, part in parts)

        return joined, cells.text

    def _scales_of(
        self, columns: list[tuple[str, Callable[[Row], Any]]], is_stated: bool
    ) -> dict[str, Scale]:
        """A wide table's columns share one scale, but for those that the settings name."""
        settings, own = self._reading.settings, self._reading.settings.fields.section("max_scores")
        self._bare: list[float] = []
        for name, get in columns:
            for row in self._table.rows if name not in own else ():
                with suppress(ValueError):
                    mark = self._mark(get(row))
                    if mark and mark.value is not None and mark.maximum is None:
                        self._bare.append(mark.value)
        shared = scale_for("", self._bare, settings).maximum
        scales = {}
        for name, _ in columns:
            scale = scale_for(name, (), settings)
            # An error rate of 30 could be out of anything.
            is_guess = is_stated or (scale.is_lower_better and shared != 1)
            scales[name] = (
                scale if name in own else scale._replace(maximum=None if is_guess else shared)
            )
        return scales

    def _runs(self, row: Row, fixed: dict[str, Any], line: int | None) -> Iterator[Run | str]:
        fields = dict(fixed)
        for field, column, get, parse in self._readers:
            cell = get(row)
            try:
                if (value := parse(cell)) is not None:
                    fields[field] = value
            except ValueError as error:
                yield f"has {_shown(column, cell)}, which {error}"
                return
        if str(fields.get("model")).lower() in _TOTALS or (
            str(fields.get("card")).lower() in _TOTALS
        ):
            self._totals.append(line)
            return
        details = {name: row[name] for name in self._unused if row.get(name) not in (None, "")}
        for column, get in self._scores:
            if self._wide:
                fields[self._wide] = column
            try:
                mark = _parsed(self._mark, column, get(row))
                if run := self._run(row, fields, dict(details), mark, column):
                    yield run
                elif not self._wide:
                    self._blank_lines.append(line)
            except _BadCell as error:
                yield f"has {error}"

    def _run(
        self, row: Row, fields: dict[str, Any], details: Row, mark: Mark | None, column: str
    ) -> Run | None:
        status = cells.status(fields["status"]) if "status" in fields else None
        error = fields.get("error")
        if error and (cells.is_blank(error) or error.lower() in ("false", "0")):
            error = None
        if mark is None and (self._wide or not (status or error)):
            return None
        for field in ("model", "card"):
            if not fields.get(field):
                raise _BadCell(f"no {field}. Fill it in, or delete the row.")
        run = Run(
            run="",
            suite=self._reading.suite(fields.get("suite")),
            card=shortened(fields["card"]),
            model=fields["model"],
            harness=fields.get("harness", NO_HARNESS),
            variant=fields.get("variant", ""),
            status=status or (mark.status if mark else "error"),
            outcome=error or fields.get("outcome"),
            details=details,
        )
        if mark and mark.value is not None and run.status != "error":
            self._score(run, mark.value, mark.maximum or fields.get("max_score"), column)
        self._fill(run, row, fields, details)
        run.run = self._id(run, fields)
        return run

    def _score(self, run: Run, value: float, maximum: float | None, column: str) -> None:
        scale = self._scales[column]
        if maximum is not None:
            scale = Scale(maximum, scale.is_lower_better)
        if scale.maximum is None:
            run.status, run.points, run.outcome = "pending", value, UNKNOWN_SCALE
            return
        is_over = value > scale.maximum * (1 + 1e-9) and not scale.is_lower_better
        if value < 0 or is_over or not scale.maximum:
            raise _BadCell(
                f"`{column}` {value:g}, which is outside 0 to {scale.maximum:g}. Correct it, or "
                "state the maximum: --set max_score=NUMBER."
            )
        run.points, run.max_points = scale.points(value), scale.maximum
        run.outcome = run.outcome or scale.remark(value)

    def _fill(self, run: Run, row: Row, fields: dict[str, Any], details: Row) -> None:
        for field, value in fields.items():
            if field in _AS_THEY_ARE:
                setattr(run, field, value)
            elif field == "date":
                run.date = value and day_of(value)
                run.started_at = value if isinstance(value, dt.datetime) else None
            elif field == "card_version":
                run.version = _version(value)
            elif field == "duration_ms":
                run.duration_s = fields.get("duration_s", value / 1000)
            elif field == "standard_error" and run.max_points:
                run.standard_error = 100 * value / run.max_points
            elif field in ("expected", "answer", "status", "repeat"):
                details[field] = value
        if (repeat := fields.get("repeat", "")).isdecimal() and len(repeat) < 5:
            run.repeat = int(repeat)
        if self._weights:
            chosen = {_key(name): details.get(name) for name in self._weights}
            chosen = {name: cells.text(v) for name, v in chosen.items() if not cells.is_blank(v)}
            run.model = model_name(run.model, chosen, self._reading.settings)
        layout = self._layout
        if "tags" in layout or "tags" in fields:
            named = [(name, self._get(name)(row)) for name in layout.get("tags", ())]
            run.tags = [
                tag for pair in [*named, ("tags", fields.get("tags"))] for tag in _tags(*pair)
            ]
        if "stack" in layout:
            versions = {name: cells.text(self._get(name)(row)) for name in layout["stack"]}
            run.stack = {_key(name): version for name, version in versions.items() if version}
        if self._criteria:
            run.criteria = list(self._criteria_of(row))
        if "transcript" in layout:
            run.steps = _steps(self._get(layout["transcript"][0])(row))
        if not run.steps and ("prompt" in fields or "answer" in fields):
            run.steps = [Step("user", fields["prompt"])] if "prompt" in fields else []
            run.steps += [Step("assistant", fields["answer"])] if "answer" in fields else []

    def _criteria_of(self, row: Row) -> Iterator[Criterion]:
        for name, get, scale in self._criteria:
            mark = _parsed(self._mark, name, get(row))
            if mark and mark.value is not None:
                scale = scale._replace(maximum=mark.maximum or scale.maximum)
                points, evidence = scale.points(mark.value), scale.remark(mark.value)
                yield Criterion(
                    name=name,
                    kind="metric",
                    points=points,
                    max_points=scale.maximum,
                    evidence=evidence,
                )

    def _id(self, run: Run, fields: dict[str, Any]) -> str:
        """From the row's content and not its line, so that sorting and appending move no id."""
        facts: list[Any] = [run.harness, run.variant, run.version.label, run.batch]
        facts.append(fields.get("suite"))
        facts.append(str(run.started_at or run.date))
        # A time of day is the same in every copy of a row, and differs between repeats.
        if run.started_at is None or "date" not in self._layout:
            facts.append(self._reading.place)
        if "run" in fields:
            facts.append(fields["run"])
        else:
            facts += (run.status, run.points, run.tokens_in, run.tokens_out, run.duration_s)
            facts += (run.cost_usd, run.details, len(run.steps) and run.steps[-1].text)
        digest = hashlib.blake2b(ascii(facts).encode(), digest_size=5).hexdigest()
        name = f"{run.card}/{run.model}/{digest}"
        self._seen[name] = number = self._seen.get(name, 0) + 1
        return name if number == 1 else f"{name}-{number}"

    def _warn_of_pooling(self) -> Iterator[Problem]:
        if "variant" in self._reading.mapping.columns or "variant" in self._reading.values:
            return
        keys = [get for field, _, get, _ in self._readers if field in ("model", "card", "variant")]
        for column in filter(lambda name: _SETTING.fullmatch(fold(name)), self._unused):
            first: dict[str, Any] = {}
            for row in self._table.rows:
                key = str([get(row) for get in keys])
                if first.setdefault(key, row.get(column)) != row.get(column):
                    yield self._warning(
                        f"rows that differ in `{column}` are pooled as repeats. Keep them apart "
                        f"with --column 'variant={column}', or accept that with --column variant=."
                    )
                    break

    def _warn_of_scale(self) -> Iterator[Problem]:
        unknown = [name for name, scale in self._scales.items() if scale.maximum is None]
        if unknown and "max_score" not in self._layout:
            yield self._warning(
                f"{some(f'`{name}`' for name in unknown)} has no plain scale, so its runs stay "
                "pending. Say what it is out of: --set max_score=NUMBER."
            )

    def _problems(self, faults: list[tuple[int | None, str]]) -> Iterator[Problem]:
        path = self._reading.path
        faults.sort(key=lambda fault: fault[0] or 0)
        for line, cause in faults[:_MOST_BAD_ROWS_LISTED]:
            yield Problem(path=path, line=line, message=f"this row {cause}")
        if rest := faults[_MOST_BAD_ROWS_LISTED:]:
            message = f"{count(len(rest), 'more bad row')} from here on. Correct those above first."
            yield Problem(path=path, line=rest[0][0], message=message)
        if blank := self._blank_lines:
            message = (
                f"no score in {count(len(blank), 'row')}, which is taken as not run. "
                "Write 0 for a failure, or `error`."
            )
            yield self._warning(message, blank[0])
        if self._totals:
            message = (
                f"a total or average is no run, so {count(len(self._totals), 'row')} left out."
            )
            yield self._warning(message, self._totals[0])
        if not (self._seen or faults or blank):
            yield self._warning("this table has no scores yet. Add rows, or check the mapping.")

    def _warning(self, message: str, line: int | None = None) -> Problem:
        return Problem(path=self._reading.path, line=line, severity="warning", message=message)


def _remembering(parse: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Most columns repeat a few values."""
    cached = lru_cache(maxsize=4096, typed=True)(parse)
    return lambda cell: parse(cell) if isinstance(cell, dict | list) else cached(cell)


def _parsed(parse: Callable[[Any], Any], column: str, cell: Any) -> Any:
    try:
        return parse(cell)
    except ValueError as error:
        raise _BadCell(f"{_shown(column, cell)}, which {error}") from None


def _shown(column: str, cell: Any) -> str:
    return f"`{column}` {str(cell)[:60]!r}"


def _key(column: str) -> str:
    return re.sub(r"\W+", "_", column.lower()).strip("_")


@lru_cache(maxsize=256)
def _version(label: str) -> VersionClues:
    return VersionClues(label=version_label(label))


def _tags(column: str, cell: Any) -> list[str]:
    if isinstance(cell, str) and fold(column) in ("tags", "tag"):
        cell = [part.strip("[]'\" ") for part in re.split(r"[,;|]", cell)]
    labels = [cells.text(label) for label in (cell if isinstance(cell, list) else [cell])]
    key = "tags" if fold(column) == "tag" else _key(column)
    return tags_among({key: [label for label in labels if not cells.is_blank(label)]}, [key])


def _steps(cell: Any) -> list[Step]:
    messages = as_objects(cell)
    if any("role" in message for message in messages):
        return list(chat.parse(messages).steps)
    text = cell if isinstance(cell, str) else cell and json.dumps(cell, default=str)
    return list(parse_transcript(text).steps) if text else []

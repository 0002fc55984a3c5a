"""Tells a corrected file from an overwritten one, and keeps one file's evaluations apart."""

import dataclasses
import datetime as dt
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from benchdb._core.credentials import without_credentials
from benchdb._core.records import Problem, Record, ReportedFigure, Run, RunColumns
from benchdb._formats.tables.identity import is_continuous, is_own_id, is_precise
from benchdb._store.values import stable_id

# "moved" and "rerun" start a new evaluation. After "moved", the file's own dates or batches differ.
Change = Literal["same", "appended", "corrected", "moved", "rerun"]
CONTINUING = ("same", "appended", "corrected")
# A correction is made by hand: up to this many rows or this share, and never over a quarter.
_FEW_ROWS, _FEW_SHARE, _MOST_SHARE = 5, 0.05, 0.25
_WHEN = ("batch", "date", "started_at")
_WHO = ("card", "model", "harness", "setup", "variant")
_RESULT = ("status", "points", "duration_s", "cost_usd", "tokens_out", "answer")
_FIELDS = (*_WHEN, "run", *_WHO, *_RESULT)
_SYSTEM = _WHO[1:]
# Fewer results may well come out the same again.
_FEWEST_LEFT_OVER = 5


class Mark(NamedTuple):
    """What a rerun of a row would not repeat: continuous measurements, or what may be an id."""

    who: tuple[str, ...]
    # The id's column. Empty for measurements.
    column: str
    value: str

    def checksum(self) -> int:
        """Wider than a system's, since a file has many rows."""
        return stable_id(*self.who, self.column, self.value)


@dataclass(slots=True)
class Outline:
    """Enough of a file's rows to compare it with its next version, and none of their text."""

    # Two for each row, by either of which it may be known again.
    checksums: "array[int]" = field(default_factory=lambda: array("I"))
    # The batches, else the days, that the file states.
    labels: set[str] = field(default_factory=set)
    # Empty where they are not known.
    metrics: set[str] = field(default_factory=set)
    has_undated_rows: bool = False
    has_untimed_rows: bool = False
    has_errors: bool = False
    # Each system's untimed rows, where the caller asks for them.
    systems: dict[tuple[str, ...], list[tuple[Any, ...]]] | None = None
    # With systems: each untimed row's checksum, by its marks.
    marked: dict[Mark, int] = field(default_factory=dict)

    def add(self, record: Record) -> None:
        if self.systems is not None and isinstance(record, Run | RunColumns):
            for run in record.runs() if isinstance(record, RunColumns) else [record]:
                for mark in _marks(run):
                    self.marked[mark] = _checksum((_result_of(run), *run.metrics.values()))
        if isinstance(record, Run | RunColumns):
            self.metrics.update(record.metrics)
        if isinstance(record, Run):
            row = tuple(getattr(record, name) for name in _FIELDS)
            self._add_rows([(*row, *record.metrics.values())])
        elif isinstance(record, RunColumns):
            columns = [_column(record, name) for name in _FIELDS]
            self._add_rows(zip(*columns, *record.metrics.values(), strict=False))
        elif isinstance(record, ReportedFigure):
            self.labels.add(without_credentials(record.batch))
        elif isinstance(record, Problem):
            self.has_errors |= record.severity == "error"

    def _add_rows(self, rows: Iterable[tuple[Any, ...]]) -> None:
        times, checksums = set(), self.checksums
        for row in rows:
            batch, date, started_at = row[:3]
            times.add((batch, date or (started_at and started_at.date())))
            if started_at:
                # A run that began at the same instant is the same, if it was rescored or renamed.
                checksums.append(_checksum((started_at, *row[4 : 4 + len(_WHO)])))
                checksums.append(_checksum(row[2:4]))
            else:
                self.has_untimed_rows = True
                if self.systems is not None:
                    self.systems.setdefault(row[5 : 4 + len(_WHO)], []).append(row)
                # The second has the first metric alone, for a file that gains or loses another.
                checksums.append(_checksum((batch, date, *row[4:])))
                checksums.append(_checksum((batch, date, *row[4 : len(_FIELDS) + 1])))
        labels = (str(batch or day) for batch, day in times if batch or day)
        self.labels.update(map(without_credentials, labels))
        self.has_undated_rows |= any(day is None for _, day in times)


def change_between(old: Outline, new: Outline) -> Change:
    before, after, shared = _overlap(old, new)
    gone, fresh = before - shared, after - shared
    if not gone:
        return "appended" if fresh else "same"
    if gone == 1 and before > 1:
        return "corrected"
    if old.labels - new.labels and new.labels - old.labels:
        return "moved"
    is_few = min(gone, fresh) <= _few_of(min(before, after))
    # An evaluation that stopped early leaves a few rows, which may well equal earlier ones.
    is_cut_short = 2 * after < before and not old.labels - new.labels
    return "corrected" if is_few and not is_cut_short else "rerun"


def drift_between(old: Outline, new: Outline) -> float:
    """The changed rows, as a share of the most that a correction has.

    It is 0 where a rerun would show otherwise: in a date, a batch or a continuous measurement.
    """
    if new.labels or not all(mark.column for mark in new.marked):
        return 0
    before, after, shared = _overlap(old, new)
    rows = min(before, after)
    return (rows - shared) / max(1, _few_of(rows))


def _few_of(rows: int) -> float:
    return min(max(_FEW_ROWS, rows * _FEW_SHARE), rows * _MOST_SHARE)


def _overlap(old: Outline, new: Outline) -> tuple[int, int, int]:
    """The numbers of rows in each, and in both."""
    is_reshaped = bool(old.metrics) and old.metrics != new.metrics
    ways = (0,) if new.has_untimed_rows and not is_reshaped else (0, 1)
    shared = max(
        (Counter(old.checksums[n::2]) & Counter(new.checksums[n::2])).total() for n in ways
    )
    return len(old.checksums) // 2, len(new.checksums) // 2, shared


def left_over(old: Outline, new: Outline) -> tuple[int, ...]:
    """The systems and the marked rows that stayed in the file while others were run again.

    A system whose results are all alike, such as one that passes everything, would repeat them.
    """
    found = []
    for system, rows in (new.systems or {}).items():
        before = (old.systems or {}).get(system, [])
        is_telling = len(rows) >= _FEWEST_LEFT_OVER and len({r[4 + len(_WHO) :] for r in rows}) > 1
        if is_telling and _counted(rows) == _counted(before):
            found.append(_checksum(system))
    # A column holds the runs' own ids if no two rows share one, and a rerun brought a new one.
    earlier = {(mark.who, mark.column) for mark in old.marked}
    fresh = {one.column for one in new.marked.keys() - old.marked.keys() if one[:2] in earlier}
    uses = Counter((mark.column, mark.value) for mark in new.marked)
    own = fresh - {column for (column, _), rows in uses.items() if rows > 1} | {""}
    found += (
        mark.checksum()
        for mark, row in new.marked.items()
        if mark.column in own and old.marked.get(mark) == row
    )
    return tuple(sorted(found))


def _marks(run: Run) -> list[Mark]:
    if run.started_at:
        return []
    amounts = [one for one in (run.duration_s, run.cost_usd) if one and is_precise(float(one))]
    amounts += (one for one in run.metrics.values() if one and is_continuous(one))
    who = (*_who_of(run), str(run.batch), str(run.date))
    ids = (
        Mark(who, name, text)
        for name, text in run.details.items()
        if name.lower().endswith("id") and isinstance(text, str) and is_own_id(text)
    )
    return [*ids, Mark(who, "", ascii(amounts))] if amounts else [*ids]


def _counted(rows: Iterable[tuple[Any, ...]]) -> Counter[int]:
    return Counter(_checksum((*row[:2], *row[4:])) for row in rows)


class Stamp(NamedTuple):
    """What a file's history adds to the rows of one of its evaluations."""

    # For rows that have no date: when the file was committed or written, and their batch.
    moment: dt.datetime | None
    batch: str
    # Counted from 1, where its ids and batches could be those of an earlier evaluation; else 0.
    rerun: int
    # The sorted checksums of the systems and marks whose rows an earlier evaluation holds.
    left_over: tuple[int, ...] = ()

    def on(self, record: Record) -> Record | None:
        if self.left_over and isinstance(record, Run) and self._is_left_over(record):
            return None
        if self.left_over and isinstance(record, RunColumns):
            record = _rows_of(record, [not self._is_left_over(one) for one in record.runs()])
        names = ("run", *_WHEN, "repeat")
        if isinstance(record, Run) and (self.rerun or not (record.date or record.started_at)):
            values = self._row(*(getattr(record, name) for name in names))
            return dataclasses.replace(record, **dict(zip(names, values, strict=True)))
        if isinstance(record, RunColumns) and record.fields["run"]:
            if not self.rerun and (
                all(_column(record, "date")) or all(_column(record, "started_at"))
            ):
                return record
            rows = map(self._row, *(_column(record, name) for name in names))
            columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
            return dataclasses.replace(record, fields={**record.fields, **columns})
        if isinstance(record, ReportedFigure) and self.rerun:
            return dataclasses.replace(record, batch=f"{record.batch}~{self.rerun}")
        return record

    def _is_left_over(self, run: Run) -> bool:
        own = (_checksum(_system_of(run)), *(mark.checksum() for mark in _marks(run)))
        return any(bisect_left(self.left_over, n) < bisect_right(self.left_over, n) for n in own)

    def _row(
        self,
        run: str,
        batch: str | None,
        date: dt.date | None,
        started_at: dt.datetime | None,
        order: int,
    ) -> tuple[Any, ...]:
        if self.rerun:
            label = batch or date or (started_at and started_at.date())
            batch = f"{label}~{self.rerun}" if label else None
            if started_at is None:
                run, order = f"{run}~{self.rerun}", order + self.rerun
        if date is None and started_at is None:
            batch, started_at = batch or self.batch, self.moment
        return run, batch, date, started_at, order


_DEFAULTS = {one.name: one.default for one in dataclasses.fields(Run)}
_system_of, _who_of, _result_of = attrgetter(*_SYSTEM), attrgetter(*_WHO), attrgetter(*_RESULT)


def _rows_of(columns: RunColumns, is_kept: Sequence[bool]) -> RunColumns:
    fields, metrics = (
        {name: list(compress(cells, is_kept)) for name, cells in own.items()}
        for own in (columns.fields, columns.metrics)
    )
    return dataclasses.replace(columns, fields=fields, metrics=metrics)


def _checksum(values: tuple[Any, ...]) -> int:
    return zlib.crc32(ascii(values).encode())


def _column(columns: RunColumns, name: str) -> Sequence[Any] | Iterable[Any]:
    return columns.fields.get(name) or repeat(_DEFAULTS[name], len(columns.fields["run"]))

"""Turns runs into the columns of `runs`. This runs in the workers, so the writer only inserts."""

import dataclasses
import marshal
import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

from benchdb._core.causes import WRONG_ANSWER
from benchdb._core.metrics import RESOURCES
from benchdb._core.records import Metric, Run, RunColumns, VersionClues
from benchdb._core.systems import system_name
from benchdb._store.parts import PART_FIELDS, Parts, parts_of
from benchdb._store.scoring import Values, first_scoring, metric_name
from benchdb._store.values import Row, as_json, real, stable_id, storable, stored_name, timestamp

Columns = dict[str, Sequence[Any]]

_NAMES = ("suite", "card", "model", "harness", "setup", "variant", "batch", "judge")
_TEXTS = ("run", "outcome", "hardware", "notes")
_REALS = ("points", "max_points", "cost_usd", "duration_s", "standard_error")
_COUNTS = ("tokens_in", "tokens_cached", "tokens_out", "turns", "samples")
_FLAGS = ("is_oracle", "is_batch_unfinished")
# The columns of `runs` that come from a run's file alone, besides its status and metrics.
RECORDED = (
    *(*_TEXTS, *_NAMES[2:], "system", "date", "started_at", "moment", "revised_at", *_FLAGS),
    *("points", "max_points", "recorded_cost_usd", "duration_s", "standard_error", *_COUNTS),
    *("tool_calls", "tool_errors", "stack_hash", "details"),
)
_BLANK = Run(run="", suite="", card="", status=None)  # type: ignore[arg-type]
_DEFAULTS = {field.name: getattr(_BLANK, field.name) for field in dataclasses.fields(Run)}
_fields_of = attrgetter(*_DEFAULTS)
_LARGEST_AMOUNT = 2**62


class CardClues(NamedTuple):
    """What a run recorded about its card: a row of _card_clues."""

    clues: str = "{}"
    tags: str | None = None
    cluster: str | None = None
    group: str | None = None

    def id_for(self, card_id: int) -> int | None:
        return None if self == NO_CLUES else stable_id(card_id, *self)


NO_CLUES = CardClues()


@dataclass(slots=True)
class RunRows:
    """One unit's runs in one suite. An absent column has its default."""

    suite: str
    columns: Columns
    cards: Sequence[str]
    clues: Sequence[CardClues]
    # By run.
    parts: Mapping[str, Parts]
    # Rows of _results, and this unit's content and rule in _measured.
    results: Sequence[Row] = ()
    measured: str = "[]"
    rule: str | None = None

    @property
    def card(self) -> str | None:
        """The one card of all these runs, if there is one."""
        return self.cards[0] if len(set(self.cards)) == 1 else None

    def only(self, indexes: Sequence[int]) -> "RunRows":
        taken = _taken(self.columns | {"card": self.cards, "clues": self.clues}, indexes)
        cards, clues = taken.pop("card"), taken.pop("clues")
        return dataclasses.replace(self, columns=taken, cards=cards, clues=clues)


def run_fields(runs: Sequence[Run], tables: Iterable[RunColumns] = ()) -> Columns:
    """By the names of Run's fields, without those that have their default throughout."""
    blocks: list[Columns] = []
    if runs:
        blocks.append(dict(zip(_DEFAULTS, zip(*map(_fields_of, runs), strict=True), strict=True)))
    for table in tables:
        blocks.append(dict(table.fields))
        if names := list(table.metrics):
            values = zip(*table.metrics.values(), strict=True)
            blocks[-1]["metrics"] = list(map(dict, map(zip, repeat(names), values)))
    joined = blocks[0] if len(blocks) == 1 else {}
    for name in {name for block in blocks for name in block} - joined.keys():
        joined[name] = [value for block in blocks for value in filled(block, name)]
    size = len(joined.get("run", ()))
    return {
        name: column
        for name, column in joined.items()
        if column.count(_DEFAULTS[name]) < size or name == "run"
    }


def run_rows(
    fields: Columns, stated: Sequence[Metric], refuse: Callable[[str, str], object]
) -> list[RunRows]:
    """One for each suite. refuse is told each run that is left out, and why."""
    if not fields.get("run"):
        return []
    for name in fields.keys() & {*_NAMES, *_TEXTS}:
        if not "".join(filter(None, fields[name])).isascii():
            clean = stored_name if name in _NAMES else storable
            fields[name] = [text and clean(text) for text in fields[name]]
    faults = dict(_faults(fields))
    if not PART_FIELDS.isdisjoint(fields):
        fields["parts"] = list(_parts(fields, faults))
    runs, suites = fields["run"], list(filled(fields, "suite"))
    for index, fault in sorted(faults.items()):
        refuse(runs[index], fault)
    groups = {suites[0]: fields}
    if faults or len(set(runs)) < len(runs) or len(set(suites)) > 1:
        first: dict[str, int] = {}
        indexes = defaultdict(list)
        for index, run in enumerate(runs):
            if index in faults:
                continue
            if first.setdefault(run, index) == index:
                indexes[suites[index]].append(index)
            elif any(column[index] != column[first[run]] for column in fields.values()):
                refuse(run, "an earlier run here has the same id and other content")
        groups = {suite: _taken(fields, own) for suite, own in indexes.items()}
    statements = defaultdict(list)
    for metric in stated:
        statements[stored_name(metric.suite)].append(metric)
    return [_rows(suite, own, statements[suite]) for suite, own in groups.items()]


def _faults(fields: Columns) -> Iterator[tuple[int, str]]:
    for name in fields.keys() & {*_REALS[2:], *_COUNTS}:
        for index, amount in enumerate(fields[name]):
            if amount is not None and not 0 <= amount < _LARGEST_AMOUNT:
                yield index, f"its {name} is negative, too large or not a number"
    names = ("status", "points", "max_points", "metrics", "duration_s")
    results = zip(*(filled(fields, name) for name in names), strict=True)
    for index, (status, points, max_points, metrics, duration_s) in enumerate(results):
        if status != "scored":
            if status not in ("pending", "error"):
                yield index, f"its status is {status!r}, not scored, pending or error"
        elif points is None:
            if not metrics and duration_s is None:
                yield index, "it is scored, but has no points and no metric"
        elif not (max_points and 0 <= points <= max_points < math.inf):
            yield index, f"it is scored {points} of {max_points}, which is out of range"
    for name in ("run", "suite", "card"):
        if not all(filled(fields, name)):
            blank = (index for index, text in enumerate(filled(fields, name)) if not text)
            yield from zip(blank, repeat("it lacks an id, a suite or a card"))


def _parts(fields: Columns, faults: dict[int, str]) -> Iterator[Parts]:
    names = [*fields.keys() & {"status", "points", "max_points", *PART_FIELDS}]
    # One record for all, since making each costs more than its parts do.
    run = Run(run="", suite="", card="", status="error")
    for index, values in enumerate(zip(*[fields[name] for name in names], strict=True)):
        for name, value in zip(names, values, strict=True):
            setattr(run, name, value)
        try:
            yield parts_of(run)
        except (ValueError, OverflowError) as error:
            faults[index] = str(error)
            yield {}


def _rows(suite: str, fields: Columns, stated: Sequence[Metric]) -> RunRows:
    runs = fields["run"]
    metrics = _measurements(fields)
    columns = {name: fields[name] for name in (*_TEXTS, *_COUNTS, *_NAMES[2:]) if name in fields}
    for name in fields.keys() & _REALS:
        columns[name] = list(map(real, fields[name]))
    for name in fields.keys() & _FLAGS:
        columns[name] = list(map(int, fields[name]))
    if "judge" in fields:
        columns["judge"] = [judge or None for judge in fields["judge"]]
    if "details" in fields:
        columns["details"] = [as_json(dict(one)) if one else None for one in fields["details"]]
    if "cost_usd" in fields:
        columns["recorded_cost_usd"] = columns["cost_usd"]
        columns["cost_usd"] = known_costs(columns)
    system = (filled(fields, name) for name in ("model", "harness", "setup"))
    columns["system"] = list(map(_system_name, *system))
    columns |= _times(fields)
    parts = fields.get("parts") or ()
    if "stack" in fields or "steps" in fields:
        counted = zip(*map(_from_parts, parts), strict=True)
        columns |= zip(("stack_hash", "tool_calls", "tool_errors"), counted, strict=True)
    clues = [NO_CLUES] * len(runs)
    if not fields.keys().isdisjoint(("version", "tags", "cluster", "group")):
        tags = map(tuple, filled(fields, "tags"))
        others = (filled(fields, name) for name in ("cluster", "group"))
        clues = list(map(_card_clues, filled(fields, "version"), tags, *others))
    # Version 2 of marshal writes equal values as equal bytes, ten times as fast as JSON.
    content = zip(
        *map(columns.get, RECORDED, _ABSENT),
        *(repeat(suite), fields["card"], map(tuple, clues), fields["status"], metrics),
        parts or repeat({}),
        strict=False,
    )
    columns["digest"] = list(map(zlib.crc32, map(marshal.dumps, content, repeat(2))))
    measured, rule, scored = first_scoring(columns, fields["status"], metrics, stated)
    if "score" in scored:
        # A guess, which settling corrects. A row that grows later splits its page.
        faults = (own["_faults"][0][0] if "_faults" in own else WRONG_ANSWER for own in parts)
        guesses = zip(scored["score"], faults if parts else repeat(WRONG_ANSWER), strict=False)
        scored["cause"] = [None if s is None or s >= 50 else fault for s, fault in guesses]
    by_run = {run: own for run, own in zip(runs, parts, strict=False) if own}
    results = list(_results(fields))
    return RunRows(suite, columns | scored, fields["card"], clues, by_run, results, measured, rule)


def known_costs(columns: Columns) -> list[float | None]:
    """Tools write 0 for a model whose price they do not know."""
    tokens = (filled(columns, name) for name in ("tokens_in", "tokens_out"))
    return [
        None if cost == 0 and (tokens_in or tokens_out) else cost
        for cost, tokens_in, tokens_out in zip(columns["recorded_cost_usd"], *tokens, strict=True)
    ]


def _measurements(fields: Columns) -> Sequence[Values]:
    """Cost, time and tokens move to their own fields."""
    given = fields.get("metrics")
    if given is None:
        return [{}] * len(fields["run"])
    names = {name: metric_name(name) for name in sorted(set().union(*given))}
    for name in names.keys() & RESOURCES.keys():
        del names[name]
        pairs = zip(filled(fields, name), (one.get(name) for one in given), strict=True)
        fields[name] = [own if own is not None or not (v or 0) >= 0 else v for own, v in pairs]
    is_finite = math.isfinite
    return [
        {
            names[name]: float(value) if value is not None and is_finite(value) else None
            for name, value in one.items()
            if name in names
        }
        for one in given
    ]


def _times(fields: Columns) -> Columns:
    times: Columns = {}
    if "revised_at" in fields:
        times["revised_at"] = list(map(timestamp, fields["revised_at"]))
    if "date" in fields or "started_at" in fields:
        moments = map(_moment, *(filled(fields, n) for n in ("date", "started_at", "repeat")))
        times |= zip(("date", "started_at", "moment"), zip(*moments, strict=True), strict=True)
        batches = zip(filled(fields, "batch"), times["date"], strict=True)
        times["batch"] = [batch or date for batch, date in batches]
    return times


def _moment(day: Any, start: Any, number: int) -> Row:
    if start is None:
        return _untimed(day, number)
    started_at = timestamp(start) or ""
    is_own_day = day is not None and not started_at.endswith("Z")
    return day.isoformat() if is_own_day else started_at[:10], started_at, started_at


@lru_cache(maxsize=4096)
def _untimed(day: Any, number: int) -> Row:
    return (day.isoformat(), None, f"{day.isoformat()}#{number:04d}") if day else (None,) * 3


def _from_parts(parts: Parts) -> Row:
    stack, tools = parts.get("stack_versions"), parts.get("_tool_use", ())
    known_errors = [errors for _, _, errors, *_ in tools if errors is not None]
    return (
        _stack_hash(tuple(stack)) if stack else None,
        # A transcript that shows no call may be a rendering that left them out.
        sum(calls for _, calls, *_ in tools) if tools else None,
        sum(known_errors) if known_errors else None,
    )


def _results(fields: Columns) -> Iterator[Row]:
    for run, result in zip(fields["run"], fields.get("result", ()), strict=False):
        if result:
            yield storable(result), run, 0
    for run, superseded in zip(fields["run"], fields.get("supersedes", ()), strict=False):
        yield from ((storable(result), run, 1) for result in set(superseded))


def filled(fields: Columns, name: str) -> Iterable[Any]:
    return fields.get(name) or repeat(_DEFAULTS[name], len(fields["run"]))


def _taken(columns: Columns, indexes: Sequence[int]) -> Columns:
    return {name: [column[index] for index in indexes] for name, column in columns.items()}


@lru_cache(maxsize=4096)
def _card_clues(
    version: VersionClues, tags: tuple[str, ...], cluster: str | None, group: str | None
) -> CardClues:
    clues = {name: getattr(version, name) for name in VersionClues.__slots__}
    # In one case, so that `Maths` and `maths` do not each slice half of the runs.
    names = sorted({stored_name(tag.lower()) for tag in tags})
    return CardClues(
        as_json(
            {k: storable(v) if isinstance(v, str) else v for k, v in clues.items() if v is not None}
        ),
        as_json(names) if names else None,
        stored_name(cluster) if cluster else None,
        stored_name(group) if group else None,
    )


@lru_cache(maxsize=4096)
def _stack_hash(stack: tuple[Row, ...]) -> str:
    return f"{stable_id(ascii(list(stack))):014x}"


_system_name = lru_cache(maxsize=4096)(system_name)
STORED_DEFAULTS = dict.fromkeys(_NAMES[2:6], "") | dict.fromkeys(_FLAGS, 0)
_ABSENT = [repeat(STORED_DEFAULTS.get(name)) for name in RECORDED]

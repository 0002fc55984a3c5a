"""Run ids. They come from a row's content, so that sorting and appending move none.

A row with its own time, id or continuous measurement has one id in every file. Equal plain rows
are repeats, told apart by their file and by a number.
"""

import marshal
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2s
from itertools import repeat
from typing import Any, NamedTuple

from benchdb._formats.tables.measuring import Measured
from benchdb._formats.tables.roles import USAGE, Roles

Columns = Mapping[str, Sequence[Any]]

# Annotations and baselines name runs by id, so what goes into one must stay as it is.
_NO_HARNESS = "unknown"
_AMOUNTS = ("tokens_in", "tokens_out", "duration_s", "cost_usd")
_NOT_IN_THE_REST = (
    *("card", "model", "score", "harness", "variant", "suite", "batch", "date", "tags"),
    *("cluster", "prompt", "max_score", "notes", "error", "outcome", "judge", "hardware", "turns"),
    *("card_version", "transcript", "samples", "standard_error", *USAGE),
)
_BY_FIELD = ("repeat", "status", "expected", "answer")
_SHORTEST_OWN_ID = 8
# A share of up to this many items comes out the same again by chance.
_LARGEST_DENOMINATOR = 200


class Origin(NamedTuple):
    # Tells this file's plain rows from equal rows of another file.
    place: str
    # Two suites that were chosen may hold equal rows.
    chosen_suite: str | None
    # The suite that each row names.
    suites: Sequence[str | None]
    # The batch is a version in the file's name, which place covers.
    is_version: bool


def run_ids(
    fields: Columns, metrics: Sequence[Measured], roles: Roles, origin: Origin
) -> list[Any]:
    """None for a row that is a copy of an earlier one."""
    size = roles.table.size

    def column(name: str) -> Sequence[Any]:
        return fields.get(name) or [None] * size

    marks = _own_marks(fields, metrics, roles)
    times, batches = column("started_at"), column("batch")
    if origin.is_version:
        batches = [mark and batch for mark, batch in zip(marks, batches, strict=True)]
    own = (
        [mark or time for mark, time in zip(marks, times, strict=True)] if roles["date"] else marks
    )
    facts = zip(
        origin.suites,
        [harness or _NO_HARNESS for harness in column("harness")],
        fields.get("variant", repeat("")),
        [clues and clues.label for clues in column("version")],
        batches,
        [
            time.isoformat() if time else day and day.toordinal()
            for time, day in zip(times, column("date"), strict=True)
        ],
        [origin.chosen_suite if one else origin.place for one in own],
        _contents(column, metrics, roles, marks),
        strict=False,
    )
    systems = column("model")
    if "setup" in fields:
        systems = [
            "/".join(filter(None, two)) for two in zip(systems, column("setup"), strict=True)
        ]
    ids: list[Any] = [
        f"{card}/{system or 'app'}/{blake2s(marshal.dumps(row, 2), digest_size=5).hexdigest()}"
        for card, system, row in zip(fields["card"], systems, facts, strict=True)
    ]
    if len(set(ids)) < size:
        _number_repeats(ids, own)
    return ids


def _contents(
    column: Callable[[str], Sequence[Any]],
    metrics: Sequence[Measured],
    roles: Roles,
    marks: Sequence[Any],
) -> Any:
    points = (metrics[0].points or metrics[0].values) if roles["score"] else column("points")
    texts = zip(column("steps"), column("answer"), column("prompt"), strict=True)
    last = [steps[-1].text if steps else answer or prompt for steps, answer, prompt in texts]
    rest = _rest(metrics, roles, marks)
    contents = zip(column("status"), points, *map(column, _AMOUNTS), rest, last, strict=True)
    for named in roles["run"]:
        return [name or content for name, content in zip(named.texts, contents, strict=True)]
    return contents


def _rest(metrics: Sequence[Measured], roles: Roles, marks: Sequence[Any]) -> list[Any]:
    """The cells that no other part of the id covers."""
    covered = set(roles.of(*_NOT_IN_THE_REST, *_BY_FIELD))
    rest = [one for one in roles.table if not (one in covered or one.is_file_wide)]
    named = {field: one for field in _BY_FIELD for one in roles[field]}
    if not (rest or named):
        return [None] * roles.table.size
    # A copy that went through pandas has other row numbers, and 1.0 for 1.
    values = {one.column: one.values for one in metrics}
    kept = [values.get(one) or one.texts for one in rest if not one.suggests("row number")]
    kept += (one.texts for one in named.values())
    keys = [*(one.name for one in rest), *named]
    rows = zip(*(one.cells for one in rest), *(one.texts for one in named.values()), strict=True)
    return [
        same if mark else _as_written(keys, row)
        for mark, row, *same in zip(marks, rows, *kept, strict=True)
    ]


def _as_written(keys: list[str], row: tuple[Any, ...]) -> str | None:
    filled = {key: cell for key, cell in zip(keys, row, strict=True) if cell not in (None, "")}
    return ascii(filled) if filled else None


def _number_repeats(ids: list[Any], marks: Sequence[Any]) -> None:
    # A time or a duration that most other rows have too is the batch's, or a placeholder.
    holders = Counter(mark for mark, _ in set(zip(marks, ids, strict=True)))
    most = holders.total() / 2
    seen: Counter[str] = Counter()
    for row, (name, mark) in enumerate(zip([*ids], marks, strict=True)):
        seen[name] += 1
        if seen[name] > 1:
            ids[row] = None if mark and holders[mark] <= most else f"{name}-{seen[name]}"


def _own_marks(fields: Columns, metrics: Sequence[Measured], roles: Roles) -> list[Any]:
    """For each row, a value that no repeat of it would have, or None."""
    tests: list[tuple[Sequence[Any], Callable[[Any], bool]]] = [
        *((one.texts, is_own_id) for one in roles.of("run", "own_id")),
        *((fields[name], is_precise) for name in ("duration_s", "cost_usd") if name in fields),
        *((one.values, is_continuous) for one in metrics if one.column.kind == "number"),
    ]
    marks: list[Any] = [None] * roles.table.size
    for values, test in tests:
        needed = {value for mark, value in zip(marks, values, strict=True) if mark is None}
        if own := {value: value for value in needed if value and test(value)}:
            marks = [mark or own.get(value) for mark, value in zip(marks, values, strict=True)]
    return marks


def is_own_id(text: str) -> bool:
    return len(text) >= _SHORTEST_OWN_ID


def is_precise(amount: float) -> bool:
    return float(f"{amount:.2g}") != amount and not amount.is_integer()


def is_continuous(value: float) -> bool:
    """Whether it has many digits, and is no simple fraction such as 0.66667."""
    if round(value, 4) == value:
        return False
    # The denominators of its continued fraction.
    slack = 6e-6 if round(value, 6) == value else 1e-8
    rest, before, denominator = value % 1, 0, 1
    while denominator <= _LARGEST_DENOMINATOR:
        if abs(value * denominator - round(value * denominator)) <= slack * denominator:
            return False
        whole, rest = divmod(1 / rest, 1)
        before, denominator = denominator, int(whole) * denominator + before
    return True

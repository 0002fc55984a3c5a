"""Run ids. They come from a row's content, so that sorting and appending move none."""

import marshal
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from hashlib import blake2s
from itertools import repeat
from typing import Any

from benchdb._formats.tables import names
from benchdb._formats.tables.measuring import Measured
from benchdb._formats.tables.roles import Roles

# Annotations and baselines name runs by id, so what goes into one must stay as it is.
_NO_HARNESS = "unknown"
_SHORTEST_OWN_ID = 8
# A share of up to this many items comes out the same again by chance.
_LARGEST_DENOMINATOR = 200


def run_ids(
    fields: Mapping[str, Sequence[Any]],
    metrics: Sequence[Measured],
    roles: Roles,
    *,
    suites: Sequence[str | None],
    place: str,
    chosen_suite: str | None,
) -> list[str | None]:
    """None for a row that is a copy of an earlier one.

    A row with its own time, id or continuous measurement has one id in every file. Equal plain
    rows are repeats, told apart by place, which stands for their file, and by a number.
    """
    size = roles.table.size
    nothing = [None] * size

    def column(name: str) -> Sequence[Any]:
        return fields.get(name, nothing)

    marks = _own_marks(fields, metrics, roles)
    main = metrics[0] if roles["score"] else None
    points = (main.points or main.values) if main else nothing
    amounts = map(column, ("tokens_in", "tokens_out", "duration_s", "cost_usd"))
    texts = zip(column("steps"), column("answer"), column("prompt"), strict=True)
    last = [steps[-1].text if steps else answer or prompt for steps, answer, prompt in texts]
    owns: Any = zip(
        column("status"),
        points,
        *amounts,
        _rest(metrics, roles, marks),
        last,
        strict=True,
    )
    if roles["run"]:
        owns = [name or own for name, own in zip(roles["run"][0].texts, owns, strict=True)]
    times = column("started_at")
    moments = [
        time.isoformat() if time else day and day.toordinal()
        for time, day in zip(times, column("date"), strict=True)
    ]
    is_timed = bool(roles["date"])
    facts = zip(
        suites,
        [harness or _NO_HARNESS for harness in column("harness")],
        fields.get("variant", repeat("")),
        [clues and clues.label for clues in column("version")],
        column("batch"),
        moments,
        [
            chosen_suite if mark or (is_timed and time) else place
            for mark, time in zip(marks, times, strict=True)
        ],
        owns,
        strict=False,
    )
    systems = fields.get("model", [""] * size)
    if "setup" in fields:
        systems = [
            "/".join(filter(None, pair)) for pair in zip(systems, fields["setup"], strict=True)
        ]
    ids: list[Any] = [
        f"{card}/{system or 'app'}/{blake2s(marshal.dumps(row, 2), digest_size=5).hexdigest()}"
        for card, system, row in zip(fields["card"], systems, facts, strict=True)
    ]
    if len(set(ids)) < size:
        _number_repeats(ids, [mark or time for mark, time in zip(marks, times, strict=True)])
    return ids


def _number_repeats(ids: list[Any], marks: Sequence[Any]) -> None:
    # A time or a duration that other rows have too is the batch's, or a placeholder.
    holders = Counter(mark for mark, _ in set(zip(marks, ids, strict=True)))
    seen: Counter[str] = Counter()
    for row, (name, mark) in enumerate(zip([*ids], marks, strict=True)):
        seen[name] += 1
        if seen[name] > 1:
            is_copy = mark and holders[mark] * 2 <= holders.total()
            ids[row] = None if is_copy else f"{name}-{seen[name]}"


def _own_marks(
    fields: Mapping[str, Sequence[Any]], metrics: Sequence[Measured], roles: Roles
) -> list[Any]:
    """For each row, a value that no repeat of it would have, or None."""
    tests = [(one.texts, _is_own_id) for one in (*roles["run"], *roles["own_id"])]
    tests += [(fields[name], _is_precise) for name in ("duration_s", "cost_usd") if name in fields]
    tests += [(one.values, _is_continuous) for one in metrics if one.column.kind == "number"]
    marks: list[Any] = [None] * roles.table.size
    for values, test in tests:
        needed = {value for mark, value in zip(marks, values, strict=True) if mark is None}
        if own := {value for value in needed if value and test(value)}:
            marks = [
                mark or (value if value in own else None)
                for mark, value in zip(marks, values, strict=True)
            ]
    return marks


def _is_own_id(text: Any) -> bool:
    return len(text) >= _SHORTEST_OWN_ID


def _is_precise(amount: Any) -> bool:
    return float(f"{amount:.2g}") != amount and not amount.is_integer()


def _is_continuous(value: Any) -> bool:
    if round(value, 3) == value:
        return False
    nearest = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
    return abs(nearest - value) > 0.6 * 10 ** -min(len(repr(value).partition(".")[2]), 9)


def _rest(metrics: Sequence[Measured], roles: Roles, marks: Sequence[Any]) -> list[Any]:
    """The cells that no other part of the id covers."""
    covering = (
        "card",
        "model",
        "score",
        "harness",
        "variant",
        "suite",
        "batch",
        "date",
        "answer",
        "tags",
    )
    covering += (
        "tokens_in",
        "tokens_out",
        "duration_s",
        "duration_ms",
        "cost_usd",
        "cluster",
        "prompt",
    )
    covering += (
        "max_score",
        "notes",
        "error",
        "outcome",
        "judge",
        "hardware",
        "card_version",
        "transcript",
    )
    covering += ("tokens_cached", "turns", "samples", "standard_error")
    covered = {one.name for field in covering for one in roles[field]}
    rest = {
        name: one
        for name, one in roles.table.columns.items()
        if name not in covered and not (one.is_outer and len(one.counts) < 2)
    }
    if not rest:
        return [None] * roles.table.size
    # A copy that went through pandas has other row numbers, and 1.0 for 1.
    values = {one.column.name: one.values for one in metrics}
    kept = [name for name, one in rest.items() if not names.ROW_NUMBER.fullmatch(one.key)]
    alike = (
        zip(*(values.get(name) or rest[name].texts for name in kept), strict=True)
        if kept
        else repeat(None)
    )
    return [
        same
        if mark
        else ascii(
            {
                name: cell
                for name, cell in zip(rest, row, strict=True)
                if cell is not None and cell != ""
            }
        )
        for mark, same, row in zip(
            marks, alike, zip(*(one.cells for one in rest.values()), strict=True), strict=False
        )
    ]

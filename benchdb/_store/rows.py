"""Turns records into rows. This runs in the workers, so that the one writer only inserts."""

import dataclasses
import datetime as dt
import hashlib
import json
import marshal
import math
import re
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any

from benchdb._core.records import (
    CardVersion,
    Criterion,
    Judgement,
    ReportedFigure,
    Run,
    VersionClues,
    rubric_shape,
)
from benchdb._store.tool_use import tool_use
from benchdb._store.transcripts import pack_steps

Row = tuple[Any, ...]
# Each table's columns after `run`. Those that say where a run was found are left to the writer.
RUN_TABLES = {
    "runs": (
        "variant, batch, model, harness, judge, date, started_at, moment, status, score, points, "
        "max_points, outcome, is_oracle, recorded_cost_usd, duration_s, tokens_in, tokens_out, "
        "turns, tool_calls, tool_errors, hardware, stack_hash, notes, details, tokens_cached, "
        "samples, standard_error"
    ),
    "rubric_scores": "position, criterion, kind, description, points, max_points, weight, evidence",
    "stack_versions": "name, version",
    "artifacts": "name, size_bytes, content",
    "_texts": "kind, steps, text",
    "_tool_use": "tool, calls, errors, repeated_calls, error_texts",
    "judgements": "judge, score, points, max_points, details",
    "judgement_awards": "judge, position, criterion, kind, points, max_points, evidence",
}
_SURROGATE = re.compile(rb"\xed[\xa0-\xbf]")
_AMOUNTS = (
    "cost_usd",
    "duration_s",
    "tokens_in",
    "tokens_cached",
    "tokens_out",
    "turns",
    "samples",
    "standard_error",
)
_amounts = attrgetter(*_AMOUNTS)
_LARGEST_AMOUNT = 2**62
_CRITERION_KINDS = frozenset({"machine", "judged", "gate", "metric"})


@dataclass(slots=True)
class RunRows:
    run: str
    suite: str
    card: str
    clues: str
    traits: str | None
    revised_at: str | None
    digest: int
    attempt: int
    status: str
    score: float | None
    is_oracle: bool
    # Only those in which the run has rows.
    tables: dict[str, list[Row]]


@dataclass(slots=True)
class Statement:
    """A card version or a reported figure, as one unit gave it."""

    kind: str
    suite: str
    card: str | None
    content: str


def storable(text: str) -> str:
    """SQLite takes no lone surrogate, which odd file names and JSON escapes can hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def stable_id(*parts: str | int | None) -> int:
    """An id for what the parts name. 53 bits, so that JavaScript and spreadsheets keep it whole."""
    return int.from_bytes(hashlib.sha256(ascii(parts).encode()).digest()[:7]) >> 3


def run_rows(run: Run) -> RunRows:
    """Raises ValueError for a run that breaks the rules of its record."""
    _check(run)
    score = _score(run.points, run.max_points) if run.status == "scored" else None
    tables = _tables(run, score)
    names = [storable(run.run), storable(run.suite), storable(run.card)]
    clues = _clues(run.version)
    traits = _traits(tuple(run.tags), run.cluster)
    revised_at = timestamp(run.revised_at)
    # Version 2 of marshal writes equal values as equal bytes, ten times as fast as JSON.
    content = marshal.dumps([names, clues, traits, revised_at, tables], 2)
    digest = hashlib.sha256(content).digest()
    if b"\xed" in content and _SURROGATE.search(content):
        tables = {
            table: [tuple(storable(v) if isinstance(v, str) else v for v in row) for row in rows]
            for table, rows in tables.items()
        }
    name, suite, card = names
    # The model as it was recorded, since only one of two copies may lie under its alias.
    model = str(run.details.get("recorded_model", run.model))
    attempt = _attempt(model, run.harness)
    return RunRows(
        name,
        suite,
        card,
        clues,
        traits,
        revised_at,
        int.from_bytes(digest[:7]),
        attempt,
        run.status,
        score,
        run.is_oracle,
        tables,
    )


def _score(points: float | None, max_points: float | None) -> float | None:
    return round(100 * points / max_points, 12) if points is not None and max_points else None


def _check(run: Run) -> None:
    if not (run.run and run.suite and run.card and run.model):
        raise ValueError("it lacks an id, a suite, a card or a model")
    if run.status not in ("scored", "pending", "error"):
        raise ValueError(f"its status is {run.status!r}, not scored, pending or error")
    if run.status == "scored" and not (
        run.points is not None and run.max_points and 0 <= run.points <= run.max_points < math.inf
    ):
        raise ValueError(f"it is scored {run.points} of {run.max_points}, which is out of range")
    for amount in _amounts(run):
        if amount is not None and not 0 <= amount < _LARGEST_AMOUNT:
            name = next(name for name in _AMOUNTS if getattr(run, name) is amount)
            raise ValueError(f"its {name} is negative, too large or not a number")
    if not (run.criteria or run.judgements):
        return
    if len({one.judge for one in run.judgements}) < len(run.judgements):
        raise ValueError("two of its judgements are by one judge")
    if not all(0 <= (_score(one.points, one.max_points) or 0) <= 100 for one in run.judgements):
        raise ValueError("a judgement's points are out of range")
    rows = [*run.criteria, *(row for one in run.judgements for row in one.criteria)]
    if any(row.kind not in _CRITERION_KINDS for row in rows):
        raise ValueError("a criterion is not of the kind machine, judged, gate or metric")


def _tables(run: Run, score: float | None) -> dict[str, list[Row]]:
    started_at = timestamp(run.started_at)
    date = run.date.isoformat() if run.date else None
    if started_at and (date is None or started_at.endswith("Z")):
        date = started_at[:10]
    stack = sorted(run.stack.items()) if run.stack else ()
    tools = tool_use(run.steps) if run.steps else ()
    known_errors = [tool.errors for tool in tools if tool.errors is not None] if tools else ()
    row = (
        run.variant,
        run.batch or date,
        run.model,
        run.harness,
        run.judge or None,
        date,
        started_at,
        started_at or (date and f"{date}#{run.repeat:04d}"),
        run.status,
        score,
        _real(run.points),
        _real(run.max_points),
        run.outcome,
        int(run.is_oracle),
        _real(run.cost_usd),
        _real(run.duration_s),
        run.tokens_in,
        run.tokens_out,
        run.turns,
        # A transcript that shows no call may be a rendering that left them out.
        sum(tool.calls for tool in tools) if tools else None,
        sum(known_errors) if known_errors else None,
        run.hardware,
        _stack_hash(tuple(stack)) if stack else None,
        run.notes,
        _json(dict(run.details)) if run.details else None,
        run.tokens_cached,
        run.samples,
        _real(run.standard_error),
    )
    tables: dict[str, list[Row]] = {"runs": [row]}
    if run.criteria:
        tables["rubric_scores"] = [_criterion(n, one) for n, one in enumerate(run.criteria, 1)]
    if stack:
        tables["stack_versions"] = list(stack)
    if run.artifacts:
        artifacts = {a.name: (a.name, a.size_bytes, a.content) for a in run.artifacts}
        tables["artifacts"] = list(artifacts.values())
    if (run.steps or run.criteria or run.outcome or run.notes) and (texts := _texts(run)):
        tables["_texts"] = texts
    if tools:
        tables["_tool_use"] = [tuple(tool) for tool in tools]
    if run.judgements:
        tables["judgements"] = [_judgement(one) for one in run.judgements]
        tables["judgement_awards"] = [
            (one.judge, n, c.name, c.kind, _real(c.points), _real(c.max_points), c.evidence)
            for one in run.judgements
            for n, c in enumerate(one.criteria, 1)
        ]
    return tables


def _texts(run: Run) -> list[Row]:
    texts: list[Row] = [("transcript", *pack_steps(run.steps, storable))] if run.steps else []
    evidence = [f"{row.name}: {row.evidence}" for row in run.criteria if row.evidence]
    if run.judgements:
        counted = "\n".join(evidence)
        evidence += [
            f"{row.name}: {one.judge}: {row.evidence}"
            for one in run.judgements
            for row in one.criteria
            if row.evidence and row.evidence not in counted
        ]
    notes = [text for text in (run.outcome, run.notes) if text]
    return texts + [
        (kind, None, "\n".join(lines))
        for kind, lines in (("evidence", evidence), ("notes", notes))
        if lines
    ]


def _criterion(position: int, row: Criterion) -> Row:
    points, max_points = _real(row.points), _real(row.max_points)
    return (
        position,
        row.name,
        row.kind,
        row.description,
        points,
        max_points,
        row.weight,
        row.evidence,
    )


def _judgement(one: Judgement) -> Row:
    details = _json(dict(one.details)) if one.details else None
    points, max_points = _real(one.points), _real(one.max_points)
    return one.judge, _score(points, max_points), points, max_points, details


def card_statement(version: CardVersion, path: str | None) -> Statement:
    rubric = [
        {
            "name": row.name,
            "kind": row.kind,
            "description": row.description,
            "max_points": row.max_points,
            "weight": row.weight,
        }
        for row in version.rubric
    ]
    content = {
        "label": version.label,
        "card_hash": version.card_hash,
        "prompt_hash": version.prompt_hash,
        "rubric_hash": version.rubric_hash,
        "rubric_shape": rubric_shape(version.rubric) or None,
        "is_current": version.is_current,
        "title": version.title,
        "prompt": version.prompt,
        "rubric": _json(rubric) if rubric else None,
        "path": path,
        "commit": version.commit,
        "committed_at": timestamp(version.committed_at),
        "traits": _traits(tuple(version.tags), version.cluster),
        "details": _json(dict(version.details)) if version.details else None,
    }
    return Statement(
        "card_version", storable(version.suite), storable(version.card), _flat_json(content)
    )


def figure_statement(figure: ReportedFigure) -> Statement:
    content = dataclasses.asdict(figure) | {"started_at": timestamp(figure.started_at)}
    return Statement("figure", storable(figure.suite), None, _flat_json(content))


def timestamp(moment: dt.datetime | None) -> str | None:
    """Of one width, so that text order is time order."""
    if moment is None:
        return None
    if moment.tzinfo is None:
        return moment.isoformat(timespec="microseconds")
    return moment.astimezone(dt.UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


@lru_cache(maxsize=4096)
def _clues(clues: VersionClues) -> str:
    return _flat_json({k: v for k, v in dataclasses.asdict(clues).items() if v is not None})


@lru_cache(maxsize=4096)
def _traits(tags: tuple[str, ...], cluster: str | None) -> str | None:
    return storable(_json([sorted(set(tags)), cluster])) if tags or cluster else None


@lru_cache(maxsize=4096)
def _stack_hash(stack: tuple[tuple[str, str], ...]) -> str:
    return f"{stable_id(ascii(list(stack))):014x}"


_attempt = lru_cache(maxsize=4096)(stable_id)


def _real(number: float | None) -> float | None:
    return None if number is None else float(number)


def _flat_json(content: dict[str, Any]) -> str:
    return _json({k: storable(v) if isinstance(v, str) else v for k, v in content.items()})


_strict_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=str
).encode


def _json(value: object) -> str:
    """JSON that SQLite can read: NaN and the infinities become null."""
    try:
        return _strict_json(value)
    except ValueError:
        return _strict_json(
            json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)
        )

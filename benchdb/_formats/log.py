"""Batch logs: JSON lines that `benchdb.batch`, `pytest --benchdb` or any program appends to."""

import datetime as dt
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from benchdb._cards.hashes import hash_prompt
from benchdb._cards.project import project_of
from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, result_files
from benchdb._core.provider_errors import is_provider_error
from benchdb._core.reading.files import parse_json, read_bytes
from benchdb._core.reading.json_values import JsonObject
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._core.records import CardVersion, Metric, Problem, Record, Run, Status, VersionClues
from benchdb._formats.discovery import Unit, file_unit
from benchdb._formats.log_lines import FORMAT_VERSION, MARK, USAGE, checked_row, checked_start
from benchdb._formats.transcripts import chat

# The verdict of a test, and so a log's main metric.
PASSED = "passed"
_START = re.compile(rb'[^\n]*"%s" *: *"start"' % MARK.encode())
_SYSTEM = ("model", "harness", "setup", "variant")
_AS_GIVEN = (*_SYSTEM, *USAGE, "tags", "cluster", "reason", "stack")


@dataclass
class _Batch:
    start: JsonObject
    rows: list[JsonObject] = field(default_factory=list)
    has_ended: bool = False
    has_lost_rows: bool = False


class LogFormat:
    name = "log"

    def find(self, folder: Folder) -> Iterator[Unit]:
        for name in result_files(folder, ".jsonl"):
            if _START.match(folder.head(name)):
                project = project_of(folder.scope, os.path.join(folder.path, name))
                yield file_unit(folder, name, project.digest if project.card_ids else "")

    def read(self, unit: Unit) -> Iterator[Record]:
        batches: list[_Batch] = []
        # Line by line, because a writer that is killed may stop within a character.
        lines = read_bytes(unit.files[0], MAX_JSON_BYTES).split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    _take(parse_json(line, unit.path), batches)
            except (InputError, ValueError) as error:
                why = error.message if isinstance(error, InputError) else str(error)
                if not batches or (b'"start"' in line and _START.match(line)):
                    raise InputError(unit.path, why, number) from error
                batches[-1].has_lost_rows = True
                if number == len(lines) and isinstance(error, InputError):
                    message = "ends in half a row, which is left out. Its writer was stopped."
                    yield Problem.warning(unit.path, message, number)
                else:
                    yield Problem(path=unit.path, line=number, message=why)
        for batch in batches:
            if not batch.rows:
                message = "holds a batch with no row. See why it stopped, or delete the file."
                yield Problem.warning(unit.path, message)
            yield from _records(batch, unit)


def _take(line: Any, batches: list[_Batch]) -> None:
    """A file may hold several logs, as `cat` leaves them."""
    if not isinstance(line, dict):
        raise ValueError("this line is no JSON object. Mend or delete it.")
    if line.get(MARK) == "start":
        version = line.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(f"has format_version {version}, which is too new. Upgrade benchdb.")
        batches.append(_Batch(checked_start(line)))
    elif not batches:
        raise ValueError(f'must start with a line such as {{"{MARK}": "start", ...}}. Add one.')
    elif line.get(MARK) == "end":
        batches[-1].has_ended = True
    else:
        batches[-1].rows.append(checked_row(line))


def _records(batch: _Batch, unit: Unit) -> Iterator[Record]:
    start, project = batch.start, project_of(unit.scope, unit.path)
    suite = unit.scope.suite(unit.path, declared=start.get("suite"))
    started_at = dt.datetime.fromisoformat(start["started_at"])
    yield from _metrics(batch.rows, suite)
    stated: set[tuple[str, str]] = set()
    # A row that ends in an error often lacks the texts that its card's other rows have.
    fullest = {row["card"]: row for row in sorted(batch.rows, key=_has_texts)}
    cases = (row if all(_has_texts(row)) else fullest[row["card"]] | row for row in batch.rows)
    texts = [(_text(case.get("prompt")), _text(case.get("expected"))) for case in cases]
    # Wordings that a system is asked side by side, such as translations, are no edits of each
    # other. Together they are one version.
    wordings: defaultdict[str, set[str]] = defaultdict(set)
    for row, own in zip(batch.rows, texts, strict=True):
        wordings[_place(row)].add(json.dumps(own))
    hashes = {place: hash_prompt("\n".join(sorted(own))) for place, own in wordings.items()}
    repeats: Counter[str] = Counter()
    for row, (prompt, expected) in zip(batch.rows, texts, strict=True):
        card, own_place = row["card"], _place(row)
        clues = VersionClues(label=row.get("version"))
        if prompt and card in project.card_ids:
            clues = VersionClues(label=clues.label, prompt_hash=hash_prompt(prompt))
        elif (prompt or expected) and not clues.label:
            clues = VersionClues(card_hash=hashes[own_place])
            if clues.card_hash and (card, clues.card_hash) not in stated:
                stated.add((card, clues.card_hash))
                only = prompt if len(wordings[own_place]) == 1 else None
                yield CardVersion(suite=suite, card=card, card_hash=clues.card_hash, prompt=only)
        place = f"{suite}/{start['id']}/{own_place}"
        repeats[place] += 1
        status, given = _status(row), start | row
        transcript = chat.parse(row["transcript"]) if "transcript" in row else None
        yield Run(
            run=f"{place}/{repeats[place]}",
            suite=suite,
            card=card,
            version=clues,
            **{key: given[key] for key in _AS_GIVEN if key in given},
            batch=start.get("batch") or start["id"],
            is_batch_unfinished=batch.has_lost_rows or not batch.has_ended,
            started_at=started_at,
            repeat=repeats[place],
            status=status,
            metrics={} if status == "error" else _measurements(row),
            outcome=row.get("error") or (row.get("reason") if status == "pending" else None),
            turns=transcript.turns if transcript else None,
            prompt=prompt,
            answer=_text(row.get("answer")),
            expected=expected,
            contexts=list(filter(None, map(_text, row.get("contexts", ())))),
            steps=transcript.steps if transcript else (),
            details=start.get("details", {}) | row.get("details", {}),
        )


def _place(row: JsonObject) -> str:
    return "/".join([row["card"], *filter(None, map(row.get, _SYSTEM))])


def _has_texts(row: JsonObject) -> tuple[bool, bool]:
    return "prompt" in row, "expected" in row


def _status(row: JsonObject) -> Status:
    """An app that crashes has failed, if the row says so. Its provider's fault is no result."""
    values = [value for value in row.get("metrics", {}).values() if value is not None]
    if not values:
        return "error" if row.get("error") else "pending"
    return "error" if not all(values) and is_provider_error(row.get("error")) else "scored"


def _measurements(row: JsonObject) -> dict[str, float | None]:
    measured = row.get("metrics", {}).items()
    return {name: None if value is None else float(value) for name, value in measured}


def _metrics(rows: list[JsonObject], suite: str) -> Iterator[Metric]:
    kinds = {(name, type(value)) for row in rows for name, value in row.get("metrics", {}).items()}
    for name in sorted(name for name, kind in kinds if kind is bool):
        if kinds.isdisjoint({(name, int), (name, float)}):
            yield Metric(suite=suite, name=name, is_verdict=True, is_main=name == PASSED)


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


FORMAT = LogFormat()

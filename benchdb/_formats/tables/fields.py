"""The columns of a table as the fields of its runs, all but measurements and status."""

import datetime as dt
import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any

from benchdb._core.reading.json_values import as_objects
from benchdb._core.reading.values import day_of, version_label
from benchdb._core.records import Step, VersionClues
from benchdb._core.settings import Settings
from benchdb._core.totals import TOTALS_CARD
from benchdb._formats.names import shortened
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.cells import Spelling
from benchdb._formats.tables.measuring import parsed, plain_numbers
from benchdb._formats.tables.roles import Roles
from benchdb._formats.tables.table import Column, distinct, rows_of
from benchdb._formats.tags import tags_among
from benchdb._formats.transcripts import chat, parse_transcript
from benchdb._formats.variants import digest
from benchdb._formats.weights import model_name

_TEXTS = ("batch", "cluster", "judge", "hardware", "notes", "prompt", "expected", "answer")
_COUNTS = ("tokens_in", "tokens_cached", "tokens_out", "turns", "samples")
_LARGEST_REPEAT = 9999


class Fields:
    def __init__(self, roles: Roles, given: Mapping[str, str], spelling: Spelling) -> None:
        self._roles, self._given, self._spelling = roles, given, spelling
        self._size = roles.table.size
        # By row, why it cannot be read.
        self.bad: dict[int, str] = {}

    def columns(self, field: str) -> list[Column]:
        if field in self._given and not self._roles[field]:
            return [Column(field, [self._given[field]] * self._size)]
        return self._roles[field]

    def texts(self, field: str) -> Sequence[Any]:
        columns = self.columns(field)
        return columns[0].texts if columns else [None] * self._size

    def amounts(self, field: str, parse: Callable[[Any], Any] | None = None) -> list[Any] | None:
        for column in self.columns(field):
            numbers = field != "date" and plain_numbers(column, int if field in _COUNTS else float)
            if numbers and 0 <= min(numbers) <= max(numbers) <= cells.LARGEST_AMOUNT:
                return numbers
            values, bad = parsed(column, parse or self._spelling.amount)
            for row, error in bad.items():
                self.bad.setdefault(row, f"{error} To do without this column: --column {field}=")
            return values
        return None

    def all(self, settings: Settings, *, is_totals: bool) -> dict[str, Sequence[Any]]:
        roles, spelling = self._roles, self._spelling
        found: dict[str, Any] = {one: self.texts(one) for one in _TEXTS if self.columns(one)}
        found |= {field: self.amounts(field, spelling.count) for field in _COUNTS}
        found |= {field: self._joined(field) for field in ("model", "harness", "setup", "variant")}
        found |= {"card": self._cards(is_totals), "version": self._versions()}
        found |= {"tags": self._tags(), "stack": self._records("stack")}
        found["duration_s"] = self.amounts("duration_s", spelling.seconds)
        found |= {"cost_usd": self.amounts("cost_usd"), "reason": self._reasons()}
        if milliseconds := self.amounts("duration_ms"):
            found["duration_s"] = [value and value / 1000 for value in milliseconds]
        # People write 0 where they do not know the price. Beside tokens, the store tells.
        if costs := found["cost_usd"]:
            tokens = (found[name] or repeat(None) for name in ("tokens_in", "tokens_out"))
            rows = zip(costs, *tokens, strict=False)
            found["cost_usd"] = [None if row == (0, None, None) else row[0] for row in rows]
        if moments := self.amounts("date", spelling.moment):
            found["date"] = Column("date", moments).each(lambda one: one and day_of(one))
            if any(isinstance(one, dt.datetime) for one in set(moments)):
                found["started_at"] = [t if isinstance(t, dt.datetime) else None for t in moments]
            # A time that is stated once for all records is that of one evaluation.
            is_whole = self.columns("date")[0].is_outer or (is_totals and self._is_rerun())
            if "started_at" in found and "batch" not in found and is_whole:
                found["batch"] = [one and f"{one:%Y-%m-%dT%H:%M:%S}" for one in found["started_at"]]
        for column in self.columns("repeat"):
            found["repeat"] = column.each(_repeat)
        for column in self.columns("contexts"):
            found["contexts"] = column.each(_contexts)
        for column in self.columns("transcript"):
            found["steps"] = column.each(_steps)
        if weights := self._records("weights"):
            pairs = zip(found["model"], weights, strict=True)
            found["model"] = [one and model_name(one, chosen, settings) for one, chosen in pairs]
        kept = roles.of("setup", "repeat", "status", "own_id", "weights")
        found["details"] = _details([*roles.free, *kept])
        return {field: values for field, values in found.items() if values is not None}

    def _is_rerun(self) -> bool:
        """Whether one system has two rows on one day."""
        roles = self._roles
        return distinct(*roles.of("model", "harness", "setup"), *roles.days) < self._size

    def _joined(self, field: str) -> Sequence[str] | None:
        columns = self.columns(field)
        if field == "setup" and self._roles["setup"] and "setup" in self._given:
            columns = [Column("file", [self._given["setup"]] * self._size), *columns]
        if not columns:
            return None
        if len(columns) == 1 and (field != "setup" or columns[0].kind == "text"):
            return [text or "" for text in columns[0].texts]
        joint = ", " if field == "setup" else " "
        rows = (zip(columns, row, strict=True) for row in rows_of(*columns))
        return [joint.join(f"{one.key}={text}" for one, text in row if text) for row in rows]

    def _cards(self, is_totals: bool) -> Sequence[str]:
        columns = self.columns("card")
        if "card" not in self._given and (is_totals or not columns):
            return [TOTALS_CARD] * self._size if is_totals else self._numbers()
        if "card" not in self._roles.declared:
            columns = sorted(columns, key=lambda one: len(one.counts))
        card = columns[0]
        if len(columns) > 1:
            card = Column("card", ["/".join(filter(None, row)) for row in rows_of(*columns)])
        return card.each(lambda cell: shortened(cells.text(cell) or ""))

    def _numbers(self) -> list[str]:
        """Rows that nothing names are numbered within each system."""
        systems = [one.texts for one in self._roles.of("model", "setup", "repeat")]
        seen: Counter[Any] = Counter()
        numbers = []
        for _, *system in zip(range(self._size), *systems, strict=True):
            seen[*system,] += 1
            numbers.append(f"row {seen[*system,]}")
        return numbers

    def _versions(self) -> list[VersionClues] | None:
        """Another expected answer makes another version, and so does another question."""
        roles = self._roles
        if self.columns("card_version"):
            stated = self.columns("card_version")[0]
            return stated.each(lambda cell: VersionClues(label=version_label(cells.text(cell))))
        # A column called `prompt` may hold the system's own template.
        questions = (one for one in roles["prompt"] if one.ranks.get("prompt") == 0)
        frozen = roles["expected"] + [one for one in questions if one not in roles["card"]]
        batch = [*roles["card"], *roles["suite"], *roles["batch"], *roles.days]
        frozen = [one for one in frozen if not batch or distinct(*batch, one) == distinct(*batch)]
        if not frozen:
            return None
        texts = Column("texts", list(rows_of(*frozen)))
        return texts.each(lambda row: VersionClues(card_hash=digest(row) if any(row) else None))

    def _reasons(self) -> Sequence[str | None] | None:
        columns = self.columns("reason")
        if len(columns) < 2:
            return columns[0].texts if columns else None
        labels = [re.sub(r"[._ ][^._ ]+$", "", names.unwrapped(one.name)) for one in columns]
        rows = (zip(labels, row, strict=True) for row in rows_of(*columns))
        return ["\n".join(f"{name}: {text}" for name, text in row if text) or None for row in rows]

    def _tags(self) -> list[list[str]] | None:
        columns = [column.each(partial(_tags, column.key)) for column in self.columns("tags")]
        if len(columns) < 2:
            return next(iter(columns), None)
        return [[tag for tags in row for tag in tags] for row in zip(*columns, strict=True)]

    def _records(self, field: str) -> list[dict[str, str]] | None:
        columns = self._roles[field]
        keys = [one.key for one in columns]
        rows = Column(field, list(rows_of(*columns)))

        def record(row: tuple[Any, ...]) -> dict[str, str]:
            return {k: text for k, text in zip(keys, row, strict=True) if not cells.is_blank(text)}

        return rows.each(record) or None


def _repeat(cell: Any) -> int:
    text = cells.text(cell) or ""
    return int(text) if text.isdecimal() and len(text) <= len(str(_LARGEST_REPEAT)) else 1


def _tags(key: str, cell: Any) -> list[str]:
    key = "tags" if key == "tag" else key
    if key == "tags" and isinstance(cell, str):
        cell = [part.strip("[]'\" ") for part in re.split(r"[,;|]", cell)]
    parts = cell if isinstance(cell, list) else [cell]
    texts = [cells.text(part) for part in parts if not cells.is_blank(part)]
    return tags_among({key: texts}, [key])


def _contexts(cell: Any) -> list[str]:
    cell = cells.unpacked(cell)
    return list(filter(None, map(cells.text, cell if isinstance(cell, list) else [cell])))


def _steps(cell: Any) -> Sequence[Step]:
    if any("role" in message for message in as_objects(cell)):
        return chat.parse(as_objects(cell)).steps
    if cells.is_blank(cell):
        return ()
    return parse_transcript(cell if isinstance(cell, str) else json.dumps(cell, default=str)).steps


def _details(columns: list[Column]) -> list[dict[str, Any]] | None:
    columns = [one for one in columns if not one.is_file_wide]
    plain = [
        one.cells
        if one.types <= {str, int, bool, type(None)}
        else json.loads(json.dumps(one.cells, default=str), parse_constant=lambda _: None)
        for one in columns
    ]
    keys = [one.name for one in columns]
    rows = (zip(keys, row, strict=True) for row in zip(*plain, strict=True))
    return [{key: cell for key, cell in row if cell not in (None, "")} for row in rows] or None

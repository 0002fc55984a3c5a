"""A dataset: a table in cards/ whose rows are cards, with settings in a YAML file of its name."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from benchdb._cards.card import Card, is_among_cards, looks_like_card
from benchdb._cards.hashes import hash_card, hash_prompt, hash_rubric
from benchdb._cards.rubric import RubricRow, parse_rubric
from benchdb._core.errors import InputError
from benchdb._core.reading.documents import Entries
from benchdb._core.reading.fields import Fields, fold_key, load_yaml, parse_json_line
from benchdb._core.reading.files import FilePath, read_text, refuse_conflict_markers
from benchdb._core.reading.limits import MB
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.reading.values import version_label

MAX_DATASET_BYTES = 64 * MB
WHAT_A_DATASET_IS = (
    "A dataset is a CSV, TSV or JSON lines file in cards/ with the columns `prompt` and "
    "`expected`, and no results. For other names, put `columns: {prompt: ..., expected: ...}` "
    "in a .yml file of its name."
)
# Excel reads this line as the delimiter's name.
_SEP_LINE = re.compile(r"\Asep=.[,;]*$", re.MULTILINE)
_SUFFIXES = (".csv", ".tsv", ".jsonl")
# The columns that may play each role, the likeliest first.
_COLUMNS = {
    "id": ("id", "card"),
    "prompt": ("prompt", "question", "input", "query"),
    "expected": (
        *("expected", "expected_answer", "expected_output", "ground_truth", "reference"),
        *("target", "ideal", "answer"),
    ),
    "tags": ("tags", "category", "topic", "subject", "difficulty"),
}
# Without these, a question may have no answer.
_PARTS_OF_A_PROMPT = ("instruction", "context", "passage", "choices", "options", "a", "b", "c", "d")
_OF_RESULTS = frozenset({"score", "passed", "pass", "correct", "model", "output", "response"})
_OPTIONS = {
    "exact": ("ignore_case",),
    "contains": ("ignore_case", "whole_words"),
    "number": ("tolerance",),
    "matches": ("ignore_case",),
    "judged": (),
}
_SETTINGS = ("checks", "columns", "system", "suite", "tags", "format_version")
_A_SETTING = re.compile(rb"(?im)^\W{0,4}(?:checks?|columns|system|suite|tags)\W? *:")
_COLUMN_NAME = re.compile(rb'(?:^|[,;\t{]) *"?([\w -]{1,40})"? *(?=[,;\t:]|$)')
_SAME_ANSWER = "The reply gives the same answer as the expected one."


def may_be_dataset(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES) and is_among_cards(path)


def settings_paths(path: FilePath) -> list[str]:
    """Where the dataset's settings may be."""
    return [os.path.splitext(path)[0] + suffix for suffix in (".yml", ".yaml")]


def looks_like_settings(path: str, content: bytes) -> bool:
    return bool(_A_SETTING.search(content)) and not looks_like_card(path, content)


def looks_like_dataset(content: bytes) -> bool:
    """For a table with no settings. Cards' own data, and results, may also lie among cards."""
    lines = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe\r\n").splitlines()
    header = next((line for line in lines if not line.startswith(b"sep=")), b"")
    names = {fold_key(name.decode()) for name in _COLUMN_NAME.findall(header)}
    # A JSON row's texts and inner keys are no columns.
    with suppress(ValueError, TypeError, RecursionError):
        names = set(map(fold_key, {**json.loads(header)}))
    has_roles = all(names & set(map(fold_key, _COLUMNS[role])) for role in ("prompt", "expected"))
    has_results = names & _OF_RESULTS or "metrics" in names or names >= {"answer", "expected"}
    return has_roles and not has_results


def load_dataset(path: FilePath, settings_path: str | None) -> list[Card]:
    settings = load_yaml(settings_path) if settings_path else Fields(path=path)
    return parse_dataset(read_text(path, MAX_DATASET_BYTES), path, settings, {})


def parse_dataset(
    text: str, path: FilePath, settings: Fields, known: dict[str, Card]
) -> list[Card]:
    """known keeps each row's card, for other revisions of the file under the same settings."""
    refuse_conflict_markers(text, path)
    dataset = _Dataset(Path(path), settings)
    cards: dict[str, Card] = {}
    is_json = os.fspath(path).lower().endswith(".jsonl")
    for row in _json_rows(text, path) if is_json else _table_rows(text, path):
        if (key := repr(row)) not in known:
            known[key] = dataset.card(row)
        card = known[key]
        if card.id in cards:
            message = f"repeats the card {card.id}. Give each row an `id` of its own."
            raise InputError(path, message, row.start_line)
        cards[card.id] = card
    return list(cards.values())


def _json_rows(text: str, path: FilePath) -> Iterator[Fields]:
    lines = enumerate(text.split("\n"), 1)
    return (parse_json_line(typed, path, line) for line, typed in lines if typed.strip())


def _table_rows(text: str, path: FilePath) -> Iterator[Fields]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DATASET_BYTES))
    text = _SEP_LINE.sub("", text)
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    # Strict, because a quote that never closes would swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    header: list[str] = []
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]) and header:
                message = (
                    f"has more cells than the header. Quote any cell that holds `{delimiter}`."
                )
                raise InputError(path, message, line)
            if any(map(str.strip, cells)) and header:
                yield Fields(Entries(dict(zip(header, cells, strict=False))), path, line)
            elif any(cells) and not header:
                header = [name.strip() for name in cells]
                if twice := next((n for n in header if n and header.count(n) > 1), None):
                    raise InputError(path, f"has two columns called {twice}. Rename one.", line)
            line = reader.line_num + 1
    except csv.Error as error:
        message = f'is not valid CSV: {error}. Quote the cell, and write each " within it twice.'
        raise InputError(path, message, line) from error


def _prompt_part(row: Fields, column: str) -> str:
    try:
        return "\n".join(row.texts(column)).strip()
    except InputError as error:
        message = f"`{column}` is no text. Give the user's message, and any other as `system`."
        raise row.error(column, message) from error


class _Dataset:
    def __init__(self, path: Path, settings: Fields) -> None:
        settings.refuse_later_format()
        refuse_unknown_keys(settings, _SETTINGS)
        refuse_unknown_keys(settings.section("columns"), tuple(_COLUMNS))
        self._path = path
        self._settings = settings
        self._chosen = {role: settings.section("columns").names(role) for role in _COLUMNS}

    @cached_property
    def _checks(self) -> dict[str, Entries]:
        """Each kind of check that a machine makes, with its options."""
        kinds = self._kinds.keys() - {"judged"}
        section = self._settings.section("checks") if self._settings.is_section("checks") else None
        checks = {}
        for kind in sorted(kinds):
            options = section.section(kind) if section else Fields()
            refuse_unknown_keys(options, _OPTIONS[kind])
            # Otherwise 42 would contain the answer 4, and "know" the answer "no".
            checks[kind] = Entries({"whole_words": "true"} if kind == "contains" else {})
            checks[kind].update({k: v for k in _OPTIONS[kind] if (v := options.text(k))})
        return checks

    @cached_property
    def _kinds(self) -> dict[str, str]:
        """With the criterion of `judged`."""
        settings = self._settings
        section = settings.section("checks") if settings.is_section("checks") else Fields()
        kinds = [kind.lower() for kind in section or settings.names("checks") or ["exact"]]
        for kind in set(kinds) - _OPTIONS.keys():
            message = f"`{kind}` is no kind of check. Choose from: {', '.join(_OPTIONS)}."
            raise settings.error("checks", message)
        return dict.fromkeys(kinds, section.text("judged") or _SAME_ANSWER)

    def _columns(self, row: Fields, role: str) -> list[str]:
        for name in self._chosen[role]:
            if name not in row and role != "tags":
                message = f"has no column {name}, but these: {', '.join(row)}. Correct `columns`."
                raise row.error(name, message)
        return self._chosen[role] or [name for name in _COLUMNS[role] if name in row]

    def card(self, row: Fields) -> Card:
        parts = self._columns(row, "prompt")[: None if self._chosen["prompt"] else 1]
        unsent = [name for name in row if fold_key(name) in _PARTS_OF_A_PROMPT and row[name]]
        if parts and unsent and not self._chosen["prompt"]:
            message = (
                f"has {', '.join(unsent)} beside its {parts[0]}. Say what to send, in "
                f"{self._path.stem}.yml: `columns: {{prompt: [{', '.join(parts + unsent)}]}}` "
                f"or `columns: {{prompt: {parts[0]}}}`."
            )
            raise row.error(unsent[0], message)
        prompt = "\n\n".join(filter(None, (_prompt_part(row, name) for name in parts)))
        if not prompt:
            raise row.error("prompt", "has no prompt. Fill it in, or name it under `columns`.")
        source = self._columns(row, "expected")[:1]
        answers = [text.strip() for name in source for text in row.texts(name) if text.strip()]
        if not answers and (self._checks or self._kinds["judged"] == _SAME_ANSWER):
            message = "has no expected answer. Fill it in, or name it under `columns`."
            raise row.error("expected", message)
        expected = " or ".join(answers) or None
        rubric = self._rubric(expected) if "judged" in self._kinds else ()
        names = [each.name for each in rubric] or self._checks
        checks = {
            name: Entries({kind: answers[0] if len(answers) == 1 else answers, **options})
            for name, (kind, options) in zip(names, self._checks.items(), strict=False)
        }
        # Only these reach the card, so that no cell can name a command or a file.
        own = {
            "system": row.text("system"),
            "cluster": row.text("cluster"),
            "tags": [*self._settings.names("tags"), *self._tags(row)],
            "checks": Entries(checks),
        }
        fields = Fields(Entries({k: v for k, v in own.items() if v}), self._path, row.start_line)
        prompt_hash = hash_prompt(prompt)
        rubric_hash = hash_rubric(rows=rubric, fields=fields)
        card_hash = hash_card(prompt_hash, rubric_hash, fields)
        return Card(
            path=self._path,
            # A row's number would move with every row that is added above it.
            id=row.text(*self._columns(row, "id")) or f"{self._path.stem}-{prompt_hash[:8]}",
            label=version_label(row.text("version")) or card_hash[:12],
            suite=self._settings.text("suite") or self._path.stem,
            title=row.text("title"),
            kind="rubric" if rubric else "oneshot",
            fields=fields,
            prompt=prompt,
            prompt_line=row.start_line,
            expected=expected,
            dataset=self._settings,
            rubric=rubric,
            prompt_hash=prompt_hash,
            rubric_hash=rubric_hash,
            card_hash=card_hash,
        )

    def _tags(self, row: Fields) -> Iterator[str]:
        for column in self._columns(row, "tags"):
            prefix = "" if fold_key(column) == "tags" else f"{column}:"
            yield from (prefix + name for name in row.names(column))

    def _rubric(self, expected: str | None) -> tuple[RubricRow, ...]:
        criterion = self._kinds["judged"] + (
            f" The expected answer: {expected}" if expected else ""
        )
        *checked, judged = self._blank_rubric
        return (*checked, judged._replace(description=" ".join(criterion.split())))

    @cached_property
    def _blank_rubric(self) -> tuple[RubricRow, ...]:
        rows = [
            f"| M{n} | The check `{kind}` passes | 1 |" for n, kind in enumerate(self._checks, 1)
        ]
        table = ["| # | Criterion | Points |", "|---|---|---|", *rows, "| J1 | Judged | 1 |"]
        return parse_rubric("\n".join(table), self._path).rows

"""What a user says about a table, in flags or in benchdb.yml: which column is which field."""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

from benchdb._core.errors import BenchdbError
from benchdb._core.reading.fields import Fields, fold_key
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.settings import Settings

FIELDS = (
    *("model", "card", "score", "max_score", "cards", "models", "suite", "card_version"),
    *("harness", "variant", "batch", "date", "repeat", "run", "status", "error", "outcome"),
    *("cost_usd", "duration_s", "duration_ms", "tokens_in", "tokens_cached", "tokens_out", "turns"),
    *("samples", "standard_error", "tags", "cluster", "criteria", "stack", "judge", "hardware"),
    *("notes", "prompt", "expected", "answer", "contexts", "reason", "transcript"),
    *("setup", "metrics", "date_order", "errors", "table"),
)
# These take several columns.
PLURAL_FIELDS = frozenset(
    {"cards", "models", "card", "setup", "variant", "tags", "metrics", "criteria", "stack"}
)
_ONLY_FROM_COLUMNS = frozenset({"cards", "models", "metrics", "criteria", "stack", "score"})
# The values that these fields take.
CHOICES = {"date_order": ("day-first", "month-first"), "errors": ("left-out", "failures")}
_SPELLINGS = {fold_key(name): name for name in FIELDS} | {
    "startedat": "date",
    "points": "score",
    "metric": "metrics",
    "maxpoints": "max_score",
}
_PATTERN_PART = re.compile(r"(\*\*/|\*+|\?|\{[^{}/]*\})")
_MOST_WILDCARDS = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class TableMapping:
    # Patterns such as results/{model}/*.csv. None stands for every table that fits.
    files: list[str] = field(default_factory=list)
    # A field with no column is not looked for.
    columns: dict[str, list[str]] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    # From a word, in lower case, to the score that it stands for.
    words: dict[str, str] = field(default_factory=dict)
    skip: bool = False

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @staticmethod
    def from_json(text: str) -> "TableMapping":
        return TableMapping(**json.loads(text))

    def match(self, path: str, *, anchored: bool) -> dict[str, str] | None:
        """The fields that a path with forward slashes gives. None if no pattern fits it."""
        for pattern in self.files:
            if found := _expression(pattern, anchored).search(path):
                return found.groupdict()
        return None if self.files else {}


def new_mapping(
    *,
    files: Iterable[str] = (),
    columns: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
    words: Mapping[str, Any] | None = None,
    skip: bool = False,
) -> TableMapping:
    """A column is a name or a list of names. Raises BenchdbError for a wrong field or pattern."""
    named: dict[str, list[str]] = {}
    for key, given in (columns or {}).items():
        names = given if isinstance(given, list | tuple) else [given]
        kept = named.setdefault(_field(key), [])
        kept += (str(name).strip() for name in names if name is not None and str(name).strip())
        if len(kept) > 1 and _field(key) not in PLURAL_FIELDS:
            raise BenchdbError(f"`{key}` is given {len(kept)} columns, and takes one. Choose one.")
    fixed = {_value_field(key): str(value).strip() for key, value in (values or {}).items()}
    if both := [name for name in fixed if named.get(name)]:
        raise BenchdbError(f"`{both[0]}` is given both a column and a value. Keep one.")
    for name, choices in CHOICES.items():
        if fixed.get(name, choices[0]) not in choices:
            raise BenchdbError(f"`{name}` is either {' or '.join(choices)}. Write one.")
    if named.get("cards") and named.get("models"):
        raise BenchdbError("a table's columns are either `cards` or `models`. Keep one.")
    patterns = [posixpath.normpath(pattern.strip().replace("\\", "/")) for pattern in files]
    for pattern in patterns:
        _expression(pattern, True)
    spelled = {str(word).strip().lower(): str(score) for word, score in (words or {}).items()}
    return TableMapping(files=patterns, columns=named, values=fixed, words=spelled, skip=skip)


def mappings_in(settings: Settings) -> list[TableMapping]:
    return [_entry(entry) for entry in settings.fields.sections("tables")]


def fits(pattern: str, path: str) -> bool:
    return _expression(pattern, True).search(path) is not None


def may_fit_below(pattern: str, folder: str) -> bool:
    """Whether a folder, spelled from the pattern's root, needs a visit."""
    parts, names = pattern.split("/")[:-1], folder.split("/")
    for part, name in zip(parts, names, strict=False):
        if part == "**":
            return True
        if not fits(part, name):
            return False
    return len(names) <= len(parts)


def _entry(entry: Fields) -> TableMapping:
    refuse_unknown_keys(entry, ("files", "columns", "set", "words", "skip"))
    if not entry.texts("files"):
        raise entry.error("files", "this entry of `tables` names no `files`. Add them.")
    columns, values, words = map(entry.section, ("columns", "set", "words"))
    arguments: dict[str, Any] = {
        "files": entry.texts("files"),
        "columns": {key: columns.texts(key) for key in columns},
        "values": {key: ", ".join(values.texts(key)) for key in values},
        "words": {key: words.text(key) or "" for key in words},
        "skip": bool(entry.boolean("skip")),
    }
    try:
        return new_mapping(**arguments)
    except BenchdbError as error:
        raise entry.error("files", f"in `tables`, {error}") from None


def _field(key: str) -> str:
    if fold_key(key) not in _SPELLINGS:
        raise BenchdbError(f"`{key}` is no field of a run. Use one of: {', '.join(FIELDS)}.")
    return _SPELLINGS[fold_key(key)]


def _value_field(key: str) -> str:
    if _field(key) in _ONLY_FROM_COLUMNS:
        raise BenchdbError(f"`{key}` can only come from a column. Name that column.")
    return _field(key)


@lru_cache(maxsize=256)
def _expression(pattern: str, anchored: bool) -> re.Pattern[str]:
    if pattern.startswith("/") or ".." in pattern.split("/") or "\0" in pattern or not pattern:
        raise BenchdbError(f"the pattern `{pattern}` leaves its folder. Write a path below it.")
    parts = _PATTERN_PART.split(pattern)
    if len(parts) // 2 > _MOST_WILDCARDS:
        raise BenchdbError(f"the pattern `{pattern}` has over {_MOST_WILDCARDS} wildcards.")
    for number, part in enumerate(parts):
        if number % 2 == 0:
            parts[number] = re.escape(part)
        elif part.startswith("{"):
            parts[number] = f"(?P<{_value_field(part[1:-1])}>[^/]+)"
        else:
            parts[number] = {"**/": "(?:[^/]+/)*", "?": "[^/]"}.get(part, "[^/]*")
    try:
        return re.compile(("^" if anchored else "(?:^|/)") + "".join(parts) + "$")
    except re.error:
        raise BenchdbError(f"the pattern `{pattern}` names one field twice. Keep one.") from None

"""A mapping as people type it, from YAML or JSON, with the line of each key."""

import datetime as dt
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from benchdb._core.errors import InputError
from benchdb._core.reading import values
from benchdb._core.reading.documents import Bare, Entries, parse_json_document, parse_yaml_document
from benchdb._core.reading.files import FilePath, read_text

T = TypeVar("T")

_DOLLARS = re.compile(r"(?i)^(?:US ?)?\$|^USD|(?:\$|USD)$")
_BOOLEANS = {"true": True, "false": False}


@lru_cache(maxsize=4096)
def fold_key(key: str) -> str:
    """One spelling for `Cost USD`, `cost-usd`, `costUsd` and `cost_usd`."""
    return re.sub(r"[\s_-]+", "", key).lower()


class _Spellings(dict[str, str | None]):
    """From a key in any spelling to the typed one, or None. Thousands of runs share their keys."""

    def __init__(self, keys: tuple[str, ...]) -> None:
        self.by_folded = {fold_key(key): key for key in keys}
        self.has_repeats = len(self.by_folded) < len(keys)

    def __missing__(self, key: str) -> str | None:
        typed = self[key] = self.by_folded.get(fold_key(key))
        return typed


_spellings = lru_cache(maxsize=256)(_Spellings)


class Fields(Mapping[str, Any]):
    """Values are None, text as typed, lists and Fields; iteration gives the keys as typed.

    Getters find a key in any case and spacing, give None for a blank or absent one, and raise
    InputError for a wrong value. Given several keys, they take the first that has a value.
    """

    __slots__ = ("_entries", "_spellings", "path", "start_line")

    def __init__(
        self, entries: Entries | None = None, path: FilePath = "", line: int | None = None
    ) -> None:
        self._entries = Entries() if entries is None else entries
        self._spellings = _spellings(tuple(self._entries))
        self.path = os.fspath(path)
        self.start_line = line

    def __getitem__(self, key: str) -> Any:
        if key in self._entries:
            return self._wrap(self._entries[key], key)
        if key not in self:
            raise KeyError(key)
        return self._wrap(self._value(key), key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self._spellings[key] is not None

    def __repr__(self) -> str:
        return f"Fields({dict(self._entries)!r})"

    def line(self, key: str) -> int | None:
        """The key's line, else the line where this mapping starts."""
        typed = key if key in self._entries else self._spellings[key] or key
        return self._entries.lines.get(typed, self.start_line)

    def error(self, key: str, message: str) -> InputError:
        """An error, for the caller to raise, at the key's line."""
        return InputError(self.path, message, self.line(key))

    def text(self, *keys: str) -> str | None:
        """One value, without the space around it."""
        for key in keys:
            value = None if self._spellings[key] is None else self._value(key)
            if isinstance(value, str):
                if text := value.strip():
                    return text
            elif value is not None:
                raise self._not_one_value(key)
        return None

    def verbatim(self, key: str) -> str | None:
        """One value, with its space; empty text stays empty."""
        value = self._value(key)
        if isinstance(value, list | dict):
            raise self._not_one_value(key)
        return None if value is None else str(value)

    def required_text(self, *keys: str) -> str:
        text = self.text(*keys)
        if text is None:
            raise self.error(keys[0], f"`{keys[0]}` is missing or blank. Fill it in.")
        return text

    def parsed(self, parse: Callable[[str], T], *keys: str) -> T | None:
        """One value, through a parser whose ValueError continues "`key: value` ..."."""
        for key in keys:
            text = None if self._spellings[key] is None else self.text(key)
            if text is not None and text.lower() not in values.UNKNOWN:
                try:
                    return parse(text)
                except ValueError as error:
                    raise self.error(key, f"`{key}: {text[:80]}` {error}") from error
        return None

    def number(self, *keys: str) -> float | None:
        return self.parsed(values.parse_number, *keys)

    def positive(self, key: str, default: float) -> float:
        value = self.number(key)
        if value is not None and not 0 < value < 1e9:
            raise self.error(key, f"`{key}` must be above 0 and below a billion. Correct it.")
        return value or default

    def dollars(self, *keys: str) -> float | None:
        return self.parsed(lambda text: values.parse_number(_DOLLARS.sub("", text)), *keys)

    def integer(self, *keys: str) -> int | None:
        return self.parsed(values.parse_integer, *keys)

    def boolean(self, *keys: str) -> bool | None:
        return self.parsed(values.parse_boolean, *keys)

    def moment(self, *keys: str) -> dt.date | dt.datetime | None:
        """A date, or a datetime where a time of day was given."""
        return self.parsed(values.parse_moment, *keys)

    def date(self, *keys: str) -> dt.date | None:
        moment = self.moment(*keys)
        return None if moment is None else values.day_of(moment)

    def texts(self, key: str) -> list[str]:
        """A list of values, as typed. One value alone is a list of one."""
        items = self._items(key)
        if any(isinstance(item, list | dict) for item in items):
            raise self.error(key, f"`{key}` must list plain values. Put each one in quotes.")
        return [str(item) for item in items]

    def names(self, key: str) -> list[str]:
        """Like texts, but `a, b` without brackets is two names."""
        parts = self.texts(key)
        if len(parts) == 1 and not isinstance(self._value(key), list):
            parts = parts[0].split(",")
        return [part.strip() for part in parts if part.strip()]

    def section(self, key: str) -> "Fields":
        """A nested mapping; an empty one where the key is blank or absent."""
        value = self._value(key)
        if value and not isinstance(value, Entries):
            raise self.error(
                key, f"`{key}` must be a mapping. Indent `name: value` lines below it."
            )
        return Fields(value or None, self.path, self.line(key))

    def sections(self, key: str) -> list["Fields"]:
        """A list of mappings. One mapping alone is a list of one."""
        items = self._items(key)
        if not all(isinstance(item, Entries) for item in items):
            raise self.error(key, f"`{key}` must list mappings. Start each with `- name: value`.")
        return [self._wrap(item, key) for item in items]

    def has_any(self, keys: tuple[str, ...]) -> bool:
        return not _folded(keys).isdisjoint(self._spellings.by_folded)

    def is_section(self, key: str) -> bool:
        return isinstance(self._value(key), Entries)

    def refuse_later_format(self, supported: int = 1) -> None:
        version = self.integer("format_version")
        if version is not None and version > supported:
            message = (
                f"has format_version {version}, and this benchdb reads up to {supported}. "
                "Upgrade benchdb."
            )
            raise self.error("format_version", message)

    def to_data(self, *, without: tuple[str, ...] = (), as_typed: bool = True) -> dict[str, Any]:
        """Plain JSON values. Unquoted true, false and numbers become such.

        With as_typed, a number that would be printed differently (1.10, 0123) stays text.
        """
        kept = _kept(tuple(self._entries), without)
        return {key: _to_data(self._entries[key], as_typed) for key in kept}

    def _value(self, key: str) -> Any:
        last = self._spellings[key]
        if last is None:
            return None
        if self._spellings.has_repeats:
            first = next(typed for typed in self._entries if fold_key(typed) == fold_key(key))
            if first != last:
                raise self.error(
                    last, f"`{last}` repeats the key `{first}`. Delete one of the two."
                )
        return self._entries[last]

    def _not_one_value(self, key: str) -> InputError:
        return self.error(key, f"`{key}` must be one value, not a list or a mapping. Quote it.")

    def _items(self, key: str) -> list[Any]:
        value = self._value(key)
        return [
            item for item in (value if isinstance(value, list) else [value]) if item is not None
        ]

    def _wrap(self, value: Any, key: str) -> Any:
        if isinstance(value, Entries):
            return Fields(value, self.path, min(value.lines.values(), default=self.line(key)))
        if isinstance(value, list):
            return [self._wrap(item, key) for item in value]
        return None if value is None else str(value)


@lru_cache(maxsize=64)
def _folded(keys: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(fold_key, keys))


@lru_cache(maxsize=256)
def _kept(keys: tuple[str, ...], without: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys if fold_key(key) not in _folded(without))


def _to_data(value: Any, as_typed: bool) -> Any:
    if isinstance(value, dict):
        return {key: _to_data(item, as_typed) for key, item in value.items()}
    if isinstance(value, list):
        return [_to_data(item, as_typed) for item in value]
    return _bare_value(str(value), as_typed) if isinstance(value, Bare) else value


@lru_cache(maxsize=1024)
def _bare_value(text: str, as_typed: bool) -> Any:
    if values.is_plain_number(text) and len(text) < 40:
        number = int(text) if text.lstrip("+-").isdigit() else float(text)
        if math.isfinite(number) and (not as_typed or repr(number) == text):
            return number
    return _BOOLEANS.get(text.lower(), text)


def parse_yaml(text: str, path: FilePath, first_line: int = 1) -> Fields:
    """first_line is the line of the file at which the text starts."""
    return _as_fields(parse_yaml_document(text, path, first_line), path)


def load_yaml(path: FilePath) -> Fields:
    return parse_yaml(read_text(path), path)


def load_json(path: FilePath) -> Fields:
    """A JSON file that people edit: a repeated key is an error. Its keys have no lines."""
    return _as_fields(parse_json_document(read_text(path), path), path)


def parse_json_line(text: str, path: FilePath, line: int) -> Fields:
    try:
        row = parse_json_document(text, path)
    except InputError as error:
        raise InputError(path, error.message, line) from error
    if not isinstance(row, Entries):
        raise InputError(path, "this line is no JSON object. Mend or delete it.", line)
    return Fields(row, path, line)


def _as_fields(document: Any, path: FilePath) -> Fields:
    if document is not None and not isinstance(document, Entries):
        raise InputError(path, "holds no mapping of keys to values. Write `name: value` pairs.", 1)
    return Fields(document, path)

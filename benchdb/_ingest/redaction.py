"""Takes credentials out of what any format or plugin read, before it is stored.

It goes through every field of a record, so that a new field needs no word here.
"""

import dataclasses
import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, TypeVar

from benchdb._core.credentials import (
    REDACTED,
    holds_credential,
    is_credential,
    name_words,
    without_credentials,
)
from benchdb._core.records import RunColumns

_Value = TypeVar("_Value")
# A table's column may have one of these names and hold no secret.
_ORDINARY_NAMES = frozenset({("key",), ("keys",), ("token",), ("headers",), ("pat",), ("pwd",)})
# Two of these that differ only in a secret must stay two.
_IDENTIFIERS = frozenset({"run", "card"})
_TEXTLESS = frozenset({type(None), bool, int, float})
# No pattern reaches across it.
_BETWEEN = "\n\0\n"


def redacted(record: _Value) -> _Value:
    """One search through all of its text, since nearly every record is clean."""
    if isinstance(record, RunColumns):
        return _redacted_columns(record)  # type: ignore[return-value]
    return _without(record) if _is_tainted([record]) else record


def _redacted_columns(columns: RunColumns) -> RunColumns:
    fields = {
        name: [_field(name, cell) if _is_tainted([cell]) else cell for cell in cells]
        for name, cells in columns.fields.items()
        if _is_tainted(_distinct(cells))
    }
    metrics = {without_credentials(name): cells for name, cells in columns.metrics.items()}
    return dataclasses.replace(columns, fields={**columns.fields, **fields}, metrics=metrics)


def _distinct(cells: Iterable[Any]) -> Iterable[Any]:
    try:
        return set(cells)
    except TypeError:
        return cells


def _is_tainted(values: Iterable[Any]) -> bool:
    """Whether any of their strings holds a credential, or stands in a field named for one."""
    texts: list[str] = []
    # It grows while it is gone through.
    pending = list(values)
    for value in pending:
        kind: type = type(value)
        if kind in _TEXTLESS:
            continue
        if kind is str or isinstance(value, str):
            texts.append(value)
        elif kind is bytes:
            texts.append(value.decode("latin-1"))
        elif parts_of := _parts_getter(kind):
            pending += parts_of(value)
            if parts_of is _keys_and_values and any(map(_names_credential, value, value.values())):
                return True
    return holds_credential(_BETWEEN.join(texts))


@cache
def _parts_getter(kind: type) -> Callable[[Any], Iterable[Any]] | None:
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
        # With one name, the getter would give no tuple.
        return attrgetter(*names, names[0])
    if issubclass(kind, Mapping):
        return _keys_and_values
    return iter if issubclass(kind, list | tuple | set | frozenset) else None


def _keys_and_values(mapping: Mapping[Any, Any]) -> Iterable[Any]:
    return (*mapping, *mapping.values())


def _without(value: Any) -> Any:
    if isinstance(value, str):
        return without_credentials(value)
    if isinstance(value, bytes):
        return without_credentials(value.decode("latin-1")).encode("latin-1")
    if isinstance(value, list | tuple | set | frozenset):
        return (list if isinstance(value, list) else tuple)(map(_without, value))
    if isinstance(value, Mapping):
        return {
            _without(name): REDACTED if _names_credential(name, item) else _without(item)
            for name, item in value.items()
        }
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in dataclasses.fields(value))
        return dataclasses.replace(value, **{n: _field(n, getattr(value, n)) for n in names})
    return value


def _field(name: str, value: Any) -> Any:
    clean = _without(value)
    if name in _IDENTIFIERS and isinstance(value, str) and clean != value:
        return f"{clean}~{hashlib.sha256(ascii(value).encode()).hexdigest()[:6]}"
    return clean


def _names_credential(name: Any, value: Any) -> bool:
    return isinstance(value, str) and value not in ("", REDACTED) and _is_secret_name(name)


@lru_cache(maxsize=4096)
def _is_secret_name(name: Any) -> bool:
    return name_words(str(name)) not in _ORDINARY_NAMES and is_credential(str(name), "text")

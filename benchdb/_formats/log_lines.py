"""What a line of a batch log may hold. The writer and the reader both check it here."""

import dataclasses
import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

from benchdb._core.reading.json_values import as_list

# The key that tells a log's first and last lines from its rows, and a log from other JSON lines.
MARK = "benchdb"
FORMAT_VERSION = 1
USAGE = ("cost_usd", "duration_s", "tokens_in", "tokens_cached", "tokens_out")

_Checks = Mapping[str, Callable[[Any], Any]]
_LARGEST_AMOUNT = 1e12
_DEEPEST = 60


def checked_start(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Plain JSON values, without the blank ones. A ValueError names the field."""
    return _checked(fields, _START, required=("id", "started_at"))


def checked_row(fields: Mapping[str, Any]) -> dict[str, Any]:
    """As checked_start. Cost, time and tokens may also be given among the metrics."""
    metrics = fields.get("metrics")
    if isinstance(metrics, Mapping) and not metrics.keys().isdisjoint(USAGE):
        usage = {name: metrics[name] for name in USAGE if name in metrics}
        rest = {name: value for name, value in metrics.items() if name not in USAGE}
        fields = {**fields, **usage, "metrics": rest}
    return _checked(fields, _ROW, required=("card",))


def _checked(
    fields: Mapping[str, Any], checks: _Checks, required: tuple[str, ...]
) -> dict[str, Any]:
    checked = {}
    for key, value in fields.items():
        if key not in checks:
            raise ValueError(f"`{key}` is no field of a log. Use only: {', '.join(checks)}.")
        if (plain := _plain(value, (key,))) is not None:
            try:
                checked[key] = checks[key](plain)
            except ValueError as error:
                raise ValueError(f"`{key}` {error}") from None
    for key in required:
        if not checked.get(key):
            raise ValueError(f"`{key}` is missing or blank. Give it.")
    return checked


def _plain(value: Any, place: tuple[str, ...]) -> Any:
    """NumPy's, pandas' and pydantic's values are known by their methods, so none is imported."""
    if isinstance(value, Enum):
        value = value.value
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        if math.isinf(value):
            raise ValueError(f"`{'.'.join(place)}` is infinite. Give NaN where there is no value.")
        return None if math.isnan(value) else float(value)
    if len(place) > _DEEPEST:
        raise ValueError(f"`{place[0]}` is nested too deeply, or holds itself. Flatten it.")
    if isinstance(value, Mapping):
        return {str(key): _plain(item, (*place, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, (*place, str(index))) for index, item in enumerate(value)]
    return _plain(_unwrapped(value, place), place)


def _unwrapped(value: Any, place: tuple[str, ...]) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}"
    if isinstance(value, dt.date):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if type(value).__name__ == "UUID":
        return str(value)
    for method in ("to_dict", "tolist", "model_dump"):
        # A mock has every method, but not its class.
        if hasattr(type(value), method):
            inner = getattr(value, method)()
            # NumPy's longest floats have no Python type to become.
            return float(inner) if type(inner) is type(value) else inner
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    kind = type(value).__name__
    raise ValueError(f"`{'.'.join(place)}` is of the type {kind}. Give text, numbers or JSON.")


def _wrong(value: Any, wanted: str) -> ValueError:
    return ValueError(f"is {value!r:.60}. Give {wanted}.")


def _name(value: Any) -> str:
    if isinstance(value, bool | list | dict) or value is None or "\n" in str(value).strip():
        raise _wrong(value, "one line of text, or a number")
    # pandas turns a column of ids into floats once one is missing.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _names(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise _wrong(value, 'a mapping, such as {"prompt": "v3"}')
    return {
        name: str(item) if isinstance(item, bool | float) else _name(item)
        for name, item in value.items()
        if item is not None
    }


def _setting(value: Any) -> str:
    if not isinstance(value, dict):
        return _name(value)
    return ", ".join(f"{name}={item}" for name, item in sorted(_names(value).items()))


def _tags(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}:{item}" for name, item in _names(value).items()]
    return [_name(item) for item in as_list(value) if item not in (None, "")]


def _metrics(value: Any) -> dict[str, bool | float | None]:
    if not isinstance(value, dict):
        raise _wrong(value, 'a mapping, such as {"correct": true}')
    for name, item in value.items():
        if not name.strip() or not name.isprintable():
            raise ValueError(f"has the name {name!r}. Give one line of text.")
        if item is not None and not (isinstance(item, int | float) and abs(item) < 1e300):
            raise ValueError(f"has {name} = {item!r:.60}. Give a finite number, true or false.")
    return value


def _amount(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= _LARGEST_AMOUNT:
        raise _wrong(value, "a number of 0 or more")
    return float(value)


def _count(value: Any) -> int:
    if not _amount(value).is_integer():
        raise _wrong(value, "a whole number")
    return int(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise _wrong(value, "text")
    return value


def _messages(value: Any) -> list[Any]:
    if not isinstance(value, list) or not all(isinstance(m, dict) and "role" in m for m in value):
        raise _wrong(value, 'a list of messages, such as {"role": "user", "content": "Hello"}')
    return value


def _details(value: Any) -> Any:
    if not isinstance(value, dict):
        raise _wrong(value, "a mapping")
    return value


def _time(value: Any) -> str:
    try:
        moment = dt.datetime.fromisoformat(value)
        return (moment.astimezone(dt.UTC) if moment.tzinfo else moment).isoformat()
    except (TypeError, ValueError, OverflowError):
        raise _wrong(value, "a time such as 2026-03-02T14:05:00Z") from None


def _any(value: Any) -> Any:
    return value


_SYSTEM: _Checks = {"model": _name, "harness": _name, "setup": _setting, "variant": _setting}
_START: _Checks = {
    MARK: _any,
    "format_version": _count,
    "id": _name,
    "started_at": _time,
    "suite": _name,
    "batch": _name,
    **_SYSTEM,
    "stack": _names,
    "details": _details,
}
_ROW: _Checks = {
    "card": _name,
    "version": _name,
    **dict.fromkeys(("prompt", "answer", "expected"), _any),
    "contexts": as_list,
    "metrics": _metrics,
    "reason": _text,
    "error": _text,
    "tags": _tags,
    "cluster": _name,
    "transcript": _messages,
    **dict.fromkeys(USAGE[:2], _amount),
    **dict.fromkeys(USAGE[2:], _count),
    **_SYSTEM,
    "details": _details,
}

"""Turns the arguments that another tool recorded into a variant or a setup."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from benchdb._core.credentials import REDACTED, name_words
from benchdb._core.reading.fields import fold_key
from benchdb._formats.redaction import is_environment

_LONGEST_VALUE = 40
_canonical_json = json.JSONEncoder(sort_keys=True).encode
_PLACE_NAMES = frozenset(
    {"address", "dir", "directory", "endpoint", "folder", "host", "path", "port", "uri", "url"}
)
_PLACE = re.compile(
    r"""(?: [/~] | \.\.?[/\\] | [A-Za-z]:[/\\] | \\\\ | [a-z][a-z0-9+]*:// | git@ ) [^\n]*
      | (?: localhost | \d+(?:\.\d+){3} ) (?::\d+)? (?:/\S*)?
      | [\w-]+(?:\.[a-z][\w-]*)+ :\d{2,5}
      | (?=\S*[/\\]) \S+ \.(?:csv|jsonl?|md|parquet|py|toml|tsv|txt|ya?ml)""",
    re.VERBOSE,
)


def variant_of(arguments: Mapping[str, Any], ignored: Collection[str], joint: str = " ") -> str:
    """Such as "cot=true language=de". The arguments must have been through a Redactor."""
    return joint.join(f"{name}={value}" for name, value in spelled(arguments, ignored).items())


def setup_of(arguments: Mapping[str, Any], ignored: Collection[str]) -> str:
    """Such as "effort=high, temperature=0", in which `--where` and `--by` find each field."""
    return variant_of(arguments, ignored, ", ")


def spelled(arguments: Mapping[str, Any], ignored: Collection[str]) -> dict[str, str]:
    kept = settings_among(arguments, ignored) or {}
    return {name: _spelling(value) for name, value in sorted(kept.items())}


def settings_among(value: Any, ignored: Collection[str] = ()) -> Any:
    """Leaves out what differs between machines, what is secret and what is not set."""
    if isinstance(value, dict):
        left_out = {fold_key(name) for name in ignored}
        fields = {
            name: settings_among(item, ignored)
            for name, item in value.items()
            if fold_key(name) not in left_out
            and not _names_a_place(name, item)
            and not is_environment(name, item)
        }
        return {name: item for name, item in fields.items() if item is not None} or None
    if isinstance(value, list):
        items = (settings_among(item, ignored) for item in value)
        return [item for item in items if item is not None] or None
    if isinstance(value, str) and (value == REDACTED or _is_place(value)):
        return None
    # A command line gives 60 where a configuration file gives 60.0.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def digest(value: Any) -> str:
    return hashlib.sha256(_canonical_json(value).encode()).hexdigest()


def _names_a_place(name: str, value: Any) -> bool:
    return not isinstance(value, bool) and not _PLACE_NAMES.isdisjoint(name_words(name)[-1:])


def _is_place(text: str) -> bool:
    # A prompt may start with a command, as in "/no_think Answer briefly".
    is_sentence = " " in text and text.count("/") + text.count("\\") < 2
    return not is_sentence and _PLACE.fullmatch(text) is not None


def _spelling(value: Any) -> str:
    if isinstance(value, str) and re.fullmatch(r"[^\s=\"]+", value):
        text = value
    else:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return text if len(text) <= _LONGEST_VALUE else f"#{digest(value)[:8]}"

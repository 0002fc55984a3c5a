"""Takes the secrets of another tool's configuration, which only its reader knows, out of a run.

Whatever has the shape of a credential is taken out later, by ingest, for every format.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from benchdb._core.credentials import (
    REDACTED,
    is_credential,
    name_words,
    secret_spellings,
    without_credentials,
)
from benchdb._core.reading.limits import MAX_DEPTH
from benchdb._core.records import Step

# Shorter values, such as "1" or "true", also occur in text that has nothing to do with them.
_SHORTEST_CREDENTIAL = 4
_SHORTEST_VARIABLE = 8

_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9_]*(?:=|\Z)")


def is_environment(name: str, value: Any) -> bool:
    """Whether value holds environment variables. A plain `env: staging` is an ordinary setting."""
    words = name_words(name)
    if isinstance(value, str):
        return "env" in words and "=" in value
    if not isinstance(value, dict | list):
        return False
    if "environment" in words:
        return all(_VARIABLE_NAME.match(str(item)) for item in value)
    return any(word in ("env", "envs", "environ") for word in words)


class Redactor:
    """Learns a run's secrets from its configuration, and takes them out of all that it recorded."""

    def __init__(self, configuration: Any) -> None:
        self._secrets = secret_spellings(set(_secrets(configuration, 0)))

    def text(self, text: str) -> str:
        """Also by shape, since a reader may cut this text short or make a name of it."""
        return without_credentials(self._without_secrets(text))

    def content(self, content: bytes) -> bytes:
        text = content.decode("utf-8", "surrogateescape")
        return self._without_secrets(text).encode("utf-8", "surrogateescape")

    def steps(self, steps: Iterable[Step]) -> Sequence[Step]:
        if not self._secrets:
            return list(steps)
        return [replace(step, text=self._without_secrets(step.text)) for step in steps]

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        return text

    def data(self, value: Any, depth: int = 0) -> Any:
        """A copy that is safe to store, and strict JSON."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, float) and not math.isfinite(value):
            return json.dumps(value)
        if isinstance(value, list | dict) and depth >= MAX_DEPTH:
            return "[nested too deeply]"
        if isinstance(value, list):
            return [self.data(item, depth + 1) for item in value]
        if isinstance(value, dict):
            return {name: self._field(name, item, depth + 1) for name, item in value.items()}
        return value

    def _field(self, name: str, value: Any, depth: int) -> Any:
        if _is_ordinary(name):
            return self.data(value, depth)
        if value and is_environment(name, value):
            return dict.fromkeys(value, REDACTED) if isinstance(value, dict) else REDACTED
        return REDACTED if is_credential(name, value) else self.data(value, depth)


@lru_cache(maxsize=4096)
def _is_ordinary(name: str) -> bool:
    """Whether a field of this name is no secret, whatever it holds. Nearly all are such."""
    return not (is_credential(name, "text") or is_environment(name, ["NAME"]))


def _secrets(value: Any, depth: int, shortest: int | None = None) -> Iterator[str]:
    """shortest is set below a field that holds secrets."""
    if depth > MAX_DEPTH:
        return
    if isinstance(value, str) and shortest is not None:
        # "NAME=value" and "Bearer value" are repeated without their first part.
        parts = [value]
        if _VARIABLE_NAME.match(value):
            parts.append(value.partition("=")[2])
        elif value.startswith(("Bearer ", "Basic ")):
            parts.append(value.partition(" ")[2])
        yield from (part for part in parts if len(part) >= shortest)
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, depth + 1, shortest)
    elif isinstance(value, dict):
        for name, item in value.items():
            if is_credential(name, item) and not isinstance(item, dict):
                yield from _secrets(item, depth + 1, _SHORTEST_CREDENTIAL)
            elif is_credential(name, item) or is_environment(name, item):
                yield from _secrets(item, depth + 1, _SHORTEST_VARIABLE)
            else:
                yield from _secrets(item, depth + 1, shortest)

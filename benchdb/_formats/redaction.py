"""Keeps credentials and the values of environment variables out of the database."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from benchdb._core.reading.limits import MAX_DEPTH
from benchdb._core.records import Step

REDACTED = "[redacted]"

# Shorter values, such as "1" or "true", also occur in text that has nothing to do with them.
_SHORTEST_CREDENTIAL = 4
_SHORTEST_VARIABLE = 8

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ALWAYS_SECRET = frozenset(
    {"apikey", "credential", "credentials", "passphrase", "passwd", "password", "secret", "secrets"}
)
_SECRET_AS_LAST_WORD = frozenset(
    {"auth", "authorization", "bearer", "cookie", "cookies", "headers", "key", "keys", "pat"}
    | {"pwd", "token"}
)
# These make a key or token the name of a field, or a piece of text.
_HARMLESS_BEFORE = frozenset(
    {"answer", "bos", "eos", "input", "label", "output", "pad", "prompt", "question", "reward"}
    | {"score", "sort", "stop", "target", "text"}
)
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9_]*(?:=|\Z)")
# What is a credential wherever it stands: in an address, in a header, in an assignment, or by its
# issuer's prefix. Each pattern starts with a literal, which keeps megabytes of text quick.
_CREDENTIAL_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"(://)(?:[^\s/@:]*:[^\s/@]+|[\w-]{20,})(?=@)",
        r"(Bearer )[\w.~+/=-]{16,}",
        r"(=)(?:(?<=KEY=)|(?<=TOKEN=)|(?<=SECRET=)|(?<=PASSWORD=)|(?<=[?&]key=)|(?<=[?&]sig=)"
        r"|(?<=[?&]token=)|(?<=_token=)|(?<=api[_-]key=))[\"']?[\w.~+/=%-]{8,}[\"']?",
        r"sk-()(?<![\w-]sk-)[\w-]{20,}",
        r"gh()[pousr]_[A-Za-z0-9]{30,}",
        r"github_pat_()\w{30,}",
        r"hf_()[A-Za-z0-9]{30,}",
        r"AKIA()[A-Z0-9]{16}",
        r"AIza()[\w-]{35}",
    )
]


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The lower-case words of api_key, apiKey or X-Api-Key."""
    return tuple(word.lower() for word in _WORD.findall(name))


def is_credential(name: str, value: Any) -> bool:
    words = name_words(name)
    if not words or value is None or isinstance(value, bool) or value in ("", [], {}):
        return False
    if _ALWAYS_SECRET.intersection(words):
        return True
    is_harmless = isinstance(value, int | float) or _HARMLESS_BEFORE.intersection(words[-2:-1])
    return words[-1] in _SECRET_AS_LAST_WORD and not is_harmless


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
        secrets = set(_secrets(configuration, 0))
        # Tool calls keep their arguments as JSON text.
        secrets.update([json.dumps(secret, ensure_ascii=False)[1:-1] for secret in secrets])
        self._secrets = sorted(secrets, key=lambda secret: (-len(secret), secret))

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, REDACTED)
        if len(text) > _SHORTEST_VARIABLE:
            for shape in _CREDENTIAL_SHAPES:
                if shape.search(text):
                    text = shape.sub(rf"\g<1>{REDACTED}", text)
        return text

    def content(self, content: bytes) -> bytes:
        text = content.decode("utf-8", "surrogateescape")
        return self.text(text).encode("utf-8", "surrogateescape")

    def steps(self, steps: Iterable[Step]) -> Sequence[Step]:
        return [replace(step, text=self.text(step.text)) for step in steps]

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
        if value and is_environment(name, value):
            return dict.fromkeys(value, REDACTED) if isinstance(value, dict) else REDACTED
        return REDACTED if is_credential(name, value) else self.data(value, depth)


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

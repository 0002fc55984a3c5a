"""Tells a credential by its shape, or by the name of the field that holds it."""

import re
from functools import lru_cache
from typing import Any

REDACTED = "[redacted]"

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


def holds_credential(text: str) -> bool:
    return any(shape.search(text) for shape in _CREDENTIAL_SHAPES)


def without_credentials(text: str) -> str:
    for shape in _CREDENTIAL_SHAPES:
        if shape.search(text):
            text = shape.sub(rf"\g<1>{REDACTED}", text)
    return text

"""Keeps keys out of everything that is written or printed."""

import json
from collections.abc import Iterable
from pathlib import Path

# Local servers take placeholders such as "x" or "EMPTY", which would match ordinary text.
_SHORTEST_SECRET = 8


def redact(text: str, secrets: Iterable[str | None]) -> str:
    for secret in secrets:
        if secret and len(secret) >= _SHORTEST_SECRET:
            for spelling in (secret, json.dumps(secret)[1:-1]):
                text = text.replace(spelling, "[redacted]")
    return text


def redact_file(path: Path, secrets: Iterable[str]) -> bytes:
    """The content. The file is changed too, so that evidence cannot quote part of a key."""
    content = path.read_bytes()
    redacted = redact(content.decode("latin-1"), secrets).encode("latin-1")
    if redacted != content:
        path.unlink()
        path.write_bytes(redacted)
    return redacted

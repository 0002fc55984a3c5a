"""Keeps keys out of everything that is written or printed."""

from collections.abc import Iterable
from pathlib import Path

from benchdb._core.credentials import REDACTED, secret_spellings

# Local servers take placeholders such as "x" or "EMPTY", which would match ordinary text.
_SHORTEST_SECRET = 8


def redact(text: str, secrets: Iterable[str | None]) -> str:
    for spelling in secret_spellings([s for s in secrets if s and len(s) >= _SHORTEST_SECRET]):
        text = text.replace(spelling, REDACTED)
    return text


def redact_file(path: Path, secrets: Iterable[str]) -> bytes:
    """The content. The file is changed too, so that evidence cannot quote part of a key."""
    content = path.read_bytes()
    redacted = redact(content.decode("latin-1"), secrets).encode("latin-1")
    if redacted != content:
        path.unlink()
        path.write_bytes(redacted)
    return redacted

"""Tells whether a unit's files changed: by content, with a cache of file times to skip reading."""

import hashlib
import marshal
import os
import tempfile
import time
from array import array
from collections.abc import Container
from contextlib import suppress
from itertools import chain
from pathlib import Path

from benchdb._core.folders import Scope
from benchdb._core.reading.files import OPEN_FLAGS
from benchdb._core.settings import Settings
from benchdb._formats.discovery import Unit

_CACHE_FOLDER = ".benchdb-cache"
# A second edit within one tick of the file system's clock would leave the times as they are.
_SETTLED_NS = 2_000_000_000
# Larger files are past every reader's limit, so their size is all that is ever stored of them.
_LARGEST_HASHED = 2 * 1024**3
_LARGEST_COPIED = 32 * 1024**2
_CHUNK = 1 << 20
_ANYWHERE = Scope("", Settings())


def _number(digest: bytes) -> int:
    return int.from_bytes(digest[:8], signed=True)


def content_digest(unit: Unit) -> int:
    """The same wherever the tree lies. For one file alone, the start of its id in git."""
    digest = hashlib.sha1(usedforsecurity=False)
    for path in unit.files:
        inside = path.startswith(unit.path)
        name = path[len(unit.path) :] if inside else os.path.relpath(path, unit.path)
        digest.update(os.fsencode(name.replace(os.sep, "/")))
        try:
            descriptor = os.open(path, OPEN_FLAGS)
            try:
                size = os.fstat(descriptor).st_size
                digest.update(b"blob %d\0" % size)
                for _ in range(0, size if size <= _LARGEST_HASHED else 0, _CHUNK):
                    digest.update(os.read(descriptor, min(size, _CHUNK)))
            finally:
                os.close(descriptor)
        except OSError:
            digest.update(b"\0unreadable\0")
    return _number(digest.digest())


class DigestCache:
    """Content digests by file times, and copies of files that git lacks. Losing it loses no run."""

    def __init__(self, db: Path) -> None:
        self._path = db.parent / _CACHE_FOLDER / f"{db.name}.digests"
        self._settled_before = time.time_ns() - _SETTLED_NS
        numbers = array("q")
        with suppress(OSError, ValueError):
            numbers.frombytes(self._path.read_bytes())
        self._loaded = dict(zip(numbers[::2], numbers[1::2], strict=False))
        self._used: dict[int, int] = {}
        self._copies = self._path.with_suffix(".versions")
        self._to_copy: dict[str, str] = {}

    def signature(self, unit: Unit) -> int | None:
        """None where the times cannot be trusted.

        The change time is in it because no edit can keep that, as one can size and mtime.
        """
        facts: list[int] = []
        for path in unit.files:
            try:
                stat = os.stat(path)
            except OSError:
                return None
            if stat.st_ctime_ns > self._settled_before:
                return None
            facts += (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)
        # Version 2 of marshal writes equal values as equal bytes.
        return _number(hashlib.sha256(marshal.dumps((facts, unit.path, unit.files), 2)).digest())

    def get(self, signature: int | None) -> int | None:
        digest = None if signature is None else self._loaded.get(signature)
        self.put(signature, digest)
        return digest

    def put(self, signature: int | None, digest: int | None) -> None:
        if signature is not None and digest is not None:
            self._used[signature] = digest

    def content_at(self, path: str) -> str:
        """The start of git's id for what the file holds."""
        file = Unit(path, (path,), _ANYWHERE)
        signature = self.signature(file)
        digest = self.get(signature) or content_digest(file)
        self.put(signature, digest)
        return digest.to_bytes(8, signed=True).hex()

    def keep_copy(self, path: str, content: str) -> None:
        """So that it can be read again, with other settings, after it was overwritten."""
        self._to_copy[content] = path

    def copy_of(self, content: str) -> bytes | None:
        with suppress(OSError):
            return (self._copies / content).read_bytes()
        return None

    def save(self, units_in_database: int, wanted_copies: Container[str]) -> None:
        with suppress(OSError):
            for name in os.listdir(self._copies):
                if name not in wanted_copies:
                    (self._copies / name).unlink()
        for content, path in self._to_copy.items():
            with suppress(OSError):
                if content in wanted_copies and os.path.getsize(path) <= _LARGEST_COPIED:
                    data = Path(path).read_bytes()
                    blob = hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False)
                    if blob.hexdigest().startswith(content):
                        self._write(self._copies / content, data)
        if self._used.items() <= self._loaded.items():
            return
        # Entries of other sources are kept until the dead ones outnumber the living.
        entries = self._loaded | self._used
        if len(entries) > 2 * units_in_database:
            entries = self._used
        self._write(self._path, array("q", chain.from_iterable(entries.items())).tobytes())

    def _write(self, path: Path, content: bytes) -> None:
        with suppress(OSError):
            if not path.parent.is_dir():
                path.parent.mkdir(parents=True)
                self._path.with_name(".gitignore").write_text("*\n", encoding="utf-8")
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(content)
            os.replace(file.name, path)

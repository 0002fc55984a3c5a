"""Writes files so that a reader never meets half of one."""

import codecs
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from benchdb._core.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Replaces the file in one step. A failure, such as a full disk, leaves the old one."""
    if path.exists() and not path.is_file():
        raise InputError(path, "is not a regular file. Move it away.")
    draft = path.with_name(f".{os.urandom(16).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def write_edited(path: Path, text: str) -> None:
    """For a file that people edit too: it keeps their line ends and byte-order mark."""
    old = path.read_bytes() if path.exists() else b""
    if 2 * old.count(b"\r\n") > old.count(b"\n"):
        text = text.replace("\n", "\r\n")
    write_atomically(path, "\ufeff" + text if old.startswith(codecs.BOM_UTF8) else text)

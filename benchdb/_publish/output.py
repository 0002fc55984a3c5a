"""Builds a folder aside and then moves it into place, so that a refusal leaves nothing behind."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchdb._core.errors import BenchdbError
from benchdb._core.reading.files import read_json

MARKER = "benchdb-published.json"
_FORMAT_VERSION = 1


@contextmanager
def replacing(target: Path, kind: str) -> Iterator[Path]:
    """Yields an empty folder whose entries replace those of the target when the block ends.

    Whatever else the target holds, such as .git or CNAME, stays.
    """
    _check_ours(target, kind)
    with tempfile.TemporaryDirectory(prefix="benchdb-") as scratch:
        folder = Path(scratch)
        yield folder
        target.mkdir(parents=True, exist_ok=True)
        # First, so that a move that was cut short can be repeated.
        marker = json.dumps({"format_version": _FORMAT_VERSION, "kind": kind})
        (target / MARKER).write_text(f"{marker}\n", encoding="utf-8")
        for stale in target.glob("benchdb-*.dist-info"):
            _remove(stale)
        for entry in folder.iterdir():
            _remove(target / entry.name)
            shutil.move(entry, target / entry.name)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1_000_000


def _check_ours(target: Path, kind: str) -> None:
    if (target / MARKER).is_file():
        marker = read_json(target / MARKER)
        if not isinstance(marker, dict) or marker.get("format_version") != _FORMAT_VERSION:
            raise BenchdbError(
                f"{target} was published by a later release. Upgrade benchdb or name a new folder."
            )
        if marker.get("kind") != kind:
            raise BenchdbError(
                f"{target} was made by 'benchdb publish {marker.get('kind')}'. Name a new folder."
            )
    elif target.exists() and any(entry.name != ".git" for entry in target.iterdir()):
        raise BenchdbError(
            f"{target} holds files that benchdb did not publish. Name a new or empty folder."
        )


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

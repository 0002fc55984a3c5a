"""Claims run folders, and writes their files so that a reader never meets half of one."""

import codecs
import datetime as dt
import os
import re
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchdb._core.settings import Settings

# Two names, the date and the mark stay under the 255 bytes that file systems allow.
_LONGEST_NAME_BYTES = 100


def runs_folder(root: Path, settings: Settings) -> Path:
    """Where new runs go, so that ingest finds them."""
    if settings.root is None:
        is_nested = (root / "benchmarks" / "runs").is_dir() and not (root / "runs").is_dir()
        return root / ("benchmarks/runs" if is_nested else "runs")
    named = (name for name in settings.folders if Path(name).name.lower() == "runs")
    return root / next(named, "runs" if "." in settings.folders else f"{settings.folders[0]}/runs")


def claim_run_folder(runs: Path, *, card: str, date: dt.date, model: str, harness: str) -> Path:
    """Makes runs/<card>/<date>_<model>_<harness>_<mark>/."""
    name = f"{date.isoformat()}_{slug(model)}_{slug(harness)}_{unique_mark()}"
    folder = runs / folder_name(card) / name
    folder.mkdir(parents=True)
    return folder


def metas_of(runs: Path, model: str, harness: str) -> list[Path]:
    """The meta.yaml of each run whose folder is named for them, a dataset's included."""
    name = f"*_{slug(model)}_{slug(harness)}*/meta.yaml"
    return [*runs.glob(f"*/{name}"), *runs.glob(f"*/*/{name}")]


def unique_mark() -> str:
    """The UTC time of day, which sorts, and random digits: a counter repeats on another branch."""
    now = dt.datetime.now(dt.UTC)
    return f"{now:%H%M%S}-{now.microsecond // 1000:03}{uuid.uuid4().hex[:5]}"


def folder_name(name: str) -> str:
    return _fit(re.sub(r"[^\w.+-]+", "-", name))


def slug(name: str) -> str:
    """Lower case, dots kept. Underscores go, because they part a folder name's fields."""
    return _fit(re.sub(r"(?:[^\w.]|_)+", "-", name.lower()))


def _fit(name: str) -> str:
    return name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip(".-") or "unnamed"


def write_meta(folder: Path, meta: Mapping[str, Any]) -> None:
    """Write it last: meta.yaml is what makes a folder a run."""
    from benchdb._execute.record.yaml_text import to_yaml

    write_atomically(folder / "meta.yaml", to_yaml(dict(meta)))


def write_edited(path: Path, text: str) -> None:
    """For a file that people edit too: it keeps their line ends and byte-order mark."""
    old = path.read_bytes() if path.exists() else b""
    if 2 * old.count(b"\r\n") > old.count(b"\n"):
        text = text.replace("\n", "\r\n")
    write_atomically(path, "\ufeff" + text if old.startswith(codecs.BOM_UTF8) else text)


def write_atomically(path: Path, text: str) -> None:
    """Replaces the file in one step. A failure, such as a full disk, leaves the old one."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

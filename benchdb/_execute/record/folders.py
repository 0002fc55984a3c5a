"""Names and creates run folders."""

import datetime as dt
import re
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchdb._core.settings import Settings
from benchdb._core.writing import write_atomically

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


def create_run(runs: Path, meta: Mapping[str, Any], files: Mapping[str, str | bytes]) -> Path:
    """meta.yaml is what makes a folder a run, so it is written last."""
    from benchdb._execute.record.yaml_text import to_yaml

    date = dt.date.fromisoformat(meta["date"])
    folder = claim_run_folder(
        runs, card=meta["benchmark"], date=date, model=meta["model"], harness=meta["harness"]
    )
    try:
        write_files(folder, files)
        write_atomically(folder / "meta.yaml", to_yaml(dict(meta)))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content.encode(errors="replace") if isinstance(content, str) else content
        (folder / name).write_bytes(data)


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

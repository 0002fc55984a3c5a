"""Times whole processes, and watches their memory."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BENCHDB = [sys.executable, "-m", "benchdb"]
INGEST = [*BENCHDB, "ingest"]
# What a report script does today. It takes a pattern for the cards.
BASELINE = [
    sys.executable,
    "-c",
    "import pathlib, sys, yaml\n"
    "for path in pathlib.Path('runs').glob(f'{sys.argv[1]}/*/meta.yaml'):\n"
    "    yaml.safe_load(path.read_text())",
]
# Ingest trusts file times only once they are a little old.
SETTLE_S = 2.5
_IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0")
_MEMORY_INTERVAL_S = 0.5


class Usage(NamedTuple):
    seconds: float
    peak_mb: float


def git(root: Path, *arguments: str) -> None:
    subprocess.run(["git", *_IDENTITY, *arguments], cwd=root, check=True, capture_output=True)


def commit(root: Path, path: Path) -> None:
    # One pack is written far more quickly than a file for each object.
    git(root, "-c", "core.bigFileThreshold=0", "-c", "core.compression=0", "add", str(path))
    git(root, "commit", "--quiet", "--message", "Synthetic")


def forget(root: Path) -> None:
    (root / "results.db").unlink(missing_ok=True)
    shutil.rmtree(root / ".benchdb-cache", ignore_errors=True)


def seconds(command: Sequence[str], folder: Path) -> float:
    os.sync()
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed in {folder}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def watched(command: Sequence[str], folder: Path) -> Usage:
    """The memory is that of the process and its workers together, shared pages counted once."""
    os.sync()
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while True:
        with suppress(psutil.NoSuchProcess):
            sizes = [one.memory_full_info() for one in (process, *process.children(recursive=True))]
            peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
        with suppress(psutil.TimeoutExpired):
            if process.wait(_MEMORY_INTERVAL_S):
                raise RuntimeError(f"{command} failed")
            return Usage(time.perf_counter() - start, peak / 1e6)

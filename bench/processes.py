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

INGEST = [sys.executable, "-m", "benchdb", "ingest"]
# What a report script does today.
BASELINE = [
    sys.executable,
    "-c",
    "import pathlib, yaml\n"
    "for path in pathlib.Path('runs').glob('*/*/meta.yaml'): yaml.safe_load(path.read_text())",
]
_MEMORY_INTERVAL_S = 0.5


class Usage(NamedTuple):
    seconds: float
    peak_mb: float


def forget(root: Path) -> None:
    (root / "results.db").unlink(missing_ok=True)
    shutil.rmtree(root / ".benchdb-cache", ignore_errors=True)


def seconds(command: Sequence[str], folder: Path) -> float:
    os.sync()
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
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

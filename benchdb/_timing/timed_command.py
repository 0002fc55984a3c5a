"""Runs one command in a fresh process, and times it from start to exit."""

import asyncio
import os
from pathlib import Path

from benchdb._core.errors import BenchdbError
from benchdb._core.processes import Finished, Limits, run_limited
from benchdb._core.text_tables import plain

OUTPUT_LIMIT_BYTES = 16 * 1024 * 1024
_STDERR_LINES_SHOWN = 10


class CommandFailed(BenchdbError):
    """A timed command gave no result, so its time means nothing."""


def run_timed(side: str, command: str, timeout_s: float) -> Finished:
    limits = Limits(seconds=timeout_s, memory_mb=None, output_kb=OUTPUT_LIMIT_BYTES // 1024)
    finished = asyncio.run(
        run_limited(["/bin/sh", "-c", command], cwd=Path.cwd(), env=os.environ, limits=limits)
    )
    if finished.overrun == "output_limit":
        cause = f"printed more than {OUTPUT_LIMIT_BYTES >> 20} MB. Make it print a summary."
    elif finished.overrun == "timeout":
        cause = f"was stopped after {timeout_s:g} s. Raise --timeout if it needs longer."
    elif finished.exit_code != 0:
        lines = finished.stderr.splitlines()[-_STDERR_LINES_SHOWN:]
        cause = f"exited with status {finished.exit_code}, so nothing was timed."
        cause += "".join(f"\n  {plain(line)}" for line in lines)
    else:
        return finished
    raise CommandFailed(f"The {side} ({plain(command)}) {cause}")

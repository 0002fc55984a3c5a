"""Runs one command in a fresh process, and times it from start to exit.

It does without the runner in _core.processes, whose event loop and threads add milliseconds to
each time, and whose pipes would hold up a command that logs much.
"""

import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from benchdb._core.errors import CommandFailed
from benchdb._core.text_tables import plain

OUTPUT_LIMIT_BYTES = 16 * 1024 * 1024
_STDERR_TAIL_BYTES = 64 * 1024
_STDERR_LINES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Timed:
    seconds: float
    stdout: str
    stderr: str


def run_timed(side: str, command: str, timeout_s: float) -> Timed:
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        with subprocess.Popen(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        ) as process:
            output = _read_until_exit(process, timeout_s)
            seconds = time.perf_counter() - started
        stderr = _tail(errors)
    if len(output) > OUTPUT_LIMIT_BYTES:
        cause = f"printed more than {OUTPUT_LIMIT_BYTES >> 20} MB. Make it print a summary."
    elif seconds >= timeout_s:
        cause = f"was stopped after {timeout_s:g} s. Raise --timeout if it needs longer."
    elif process.returncode != 0:
        lines = stderr.splitlines()[-_STDERR_LINES_SHOWN:]
        cause = f"exited with status {process.returncode}, so nothing was timed."
        cause += "".join(f"\n  {plain(line)}" for line in lines)
    else:
        return Timed(seconds, output.decode(errors="replace"), stderr)
    raise CommandFailed(f"The {side} ({plain(command)}) {cause}")


def _read_until_exit(process: "subprocess.Popen[bytes]", timeout_s: float) -> bytes:
    """A timer enforces the limit, because wait(timeout) polls and would blur short times."""

    def stop() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    assert process.stdout is not None
    timer = threading.Timer(timeout_s, stop)
    timer.start()
    try:
        output = process.stdout.read(OUTPUT_LIMIT_BYTES + 1)
        if len(output) <= OUTPUT_LIMIT_BYTES:
            process.wait()
        return output
    finally:
        timer.cancel()
        # Also ends what it left running, which would slow the other side down.
        stop()


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _STDERR_TAIL_BYTES))
    return file.read().decode(errors="replace")

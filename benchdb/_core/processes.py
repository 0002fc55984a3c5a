"""Runs one command under limits that hold for every process that it starts."""

import asyncio
import heapq
import os
import resource
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import psutil

from benchdb._core.wording import last_words

Overrun = Literal["timeout", "memory_limit", "output_limit", "process_limit"]

MEGABYTE = 1024 * 1024
_MOST_PROCESSES = 256
_LARGEST_FILE_BYTES = 256 * MEGABYTE
_WATCH_EVERY_SECONDS = 0.25
# A process that escaped being killed could hold the pipes open for ever.
_DRAIN_SECONDS = 2
_MOST_PAUSES = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    seconds: float
    memory_mb: int
    output_kb: int

    def describe(self, overrun: Overrun) -> str:
        return {
            "timeout": f"still running after {self.seconds:g} s",
            "memory_limit": f"used more than {self.memory_mb} MB of memory",
            "output_limit": f"printed more than {self.output_kb} KB",
            "process_limit": f"started more than {_MOST_PROCESSES} processes",
        }[overrun]


@dataclass(frozen=True, slots=True, kw_only=True)
class Finished:
    # Negative for a signal.
    exit_code: int
    stdout: str
    stderr: str
    seconds: float
    # The limit for which it was stopped.
    overrun: Overrun | None
    # For how long before its end it had written nothing to standard output.
    silent_seconds: float = 0
    # Its longest earlier silences, each with how many bytes it had written there by then.
    pauses: Sequence[tuple[float, int]] = ()

    @property
    def last_words(self) -> str:
        return last_words(self.stderr) or f"exit status {self.exit_code}"


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self, most_bytes: int) -> None:
        self.output = {1: bytearray(), 2: bytearray()}
        self.room = most_bytes
        self.last_printed = time.monotonic()
        self.pauses = [(0.0, 0)] * _MOST_PAUSES
        self.over = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 1:
            now = time.monotonic()
            heapq.heappushpop(self.pauses, (now - self.last_printed, len(self.output[1])))
            self.last_printed = now
        self.output[fd] += data[: max(self.room, 0)]
        self.room -= len(data)
        if self.room < 0:
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run_limited(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    limits: Limits,
    stdin: str = "",
    use_rlimits: bool = False,
) -> Finished:
    """Leaves no process behind, also when cancelled. Raises OSError if it cannot start."""
    started = time.monotonic()
    transport, collector = await asyncio.get_running_loop().subprocess_exec(
        partial(_Collector, limits.output_kb * 1024),
        *command,
        cwd=cwd,
        env=env,
        start_new_session=True,
        preexec_fn=partial(_set_rlimits, limits) if use_rlimits else None,
    )
    family: set[psutil.Process] = set()
    try:
        pipe = transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        pipe.write(stdin.encode(errors="replace"))
        pipe.close()
        overrun = await _watch(transport.get_pid(), family, collector, limits)
        seconds = time.monotonic() - started
        silent_seconds = time.monotonic() - collector.last_printed
    finally:
        _kill(transport.get_pid(), family)
        with suppress(TimeoutError):
            await asyncio.wait_for(collector.drained.wait(), _DRAIN_SECONDS)
        transport.close()
    exit_code = transport.get_returncode()
    return Finished(
        exit_code=-signal.SIGKILL if exit_code is None else exit_code,
        stdout=collector.output[1].decode(errors="replace"),
        stderr=collector.output[2].decode(errors="replace"),
        seconds=seconds,
        overrun="output_limit" if collector.room < 0 else overrun,
        silent_seconds=silent_seconds,
        pauses=collector.pauses,
    )


def _set_rlimits(limits: Limits) -> None:
    # RLIMIT_AS would also count the address space that Go and JavaScript only reserve.
    for kind, most in (
        (resource.RLIMIT_DATA, limits.memory_mb * MEGABYTE),
        (resource.RLIMIT_FSIZE, _LARGEST_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        # Refused where the limit in force is lower already.
        with suppress(ValueError):
            resource.setrlimit(kind, (most, most))


async def _watch(
    pid: int, family: set[psutil.Process], collector: _Collector, limits: Limits
) -> Overrun | None:
    """Waits for the end. An rlimit holds one process only, so the family is added up here."""
    deadline = time.monotonic() + limits.seconds
    while (left := deadline - time.monotonic()) > 0:
        with suppress(TimeoutError):
            await asyncio.wait_for(collector.over.wait(), min(left, _WATCH_EVERY_SECONDS))
        if collector.over.is_set():
            return None
        _update_family(pid, family)
        if len(family) > _MOST_PROCESSES:
            return "process_limit"
        if sum(map(_resident_bytes, family)) > limits.memory_mb * MEGABYTE:
            return "memory_limit"
    return "timeout"


def _update_family(pid: int, family: set[psutil.Process]) -> None:
    """Keeps those that have since been orphaned, which no longer show as descendants."""
    family -= {member for member in family if not member.is_running()}
    with suppress(psutil.Error):
        leader = psutil.Process(pid)
        family.update([leader, *leader.children(recursive=True)])


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _kill(pid: int, family: set[psutil.Process]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()

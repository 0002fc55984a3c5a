"""The commit, stack and hardware that runs are made with. None of it names a person or a host."""

import os
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchdb._core.git import OUTPUTS, git
from benchdb._core.settings import Settings
from benchdb._execute.record.stack import load_stack_settings, read_stack

_UNCOMMITTED = (
    "The checkout has uncommitted changes, so its commit does not say what was run. "
    "Commit them before you record a run."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Environment:
    """What all runs of one command share."""

    commit: str | None
    # What differs from that commit, as a patch.
    edits: bytes
    stack: Mapping[str, str]
    hardware: Mapping[str, str | int]
    stack_warnings: Sequence[str]

    @property
    def warnings(self) -> list[str]:
        return [*self.stack_warnings, *[_UNCOMMITTED] * bool(self.edits)]


def read_environment(root: Path, settings: Settings) -> Environment:
    """Runs the stack's commands, so call it once for many runs."""
    stack, warnings = read_stack(root, load_stack_settings(settings))
    head = git(root, "rev-parse", "--short=7", "--verify", "HEAD")
    edits = head and git(root, "diff-index", "--patch", "HEAD", "--", ":/", *OUTPUTS)
    return Environment(
        commit=head.decode().strip() if head else None,
        edits=edits or b"",
        stack=stack,
        hardware=_hardware(),
        stack_warnings=warnings,
    )


def _hardware() -> dict[str, str | int]:
    hardware: dict[str, str | int] = {"system": platform.system(), "machine": platform.machine()}
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if cpus:
        hardware["cpu_count"] = cpus
    if hasattr(os, "sysconf"):
        memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        hardware["memory_gb"] = round(memory_bytes / 2**30)
    return hardware

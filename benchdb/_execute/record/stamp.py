"""What a run records about its card and its surroundings. None of it names a person or a host."""

import datetime as dt
import os
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchdb._core.errors import BenchdbError
from benchdb._core.git import git
from benchdb._core.settings import Settings
from benchdb._execute.record.stack import load_stack_settings, read_stack

if TYPE_CHECKING:
    from benchdb._cards import Card

# Recording and ingest write these, so a change to them says nothing about what is benchmarked.
_OUTPUTS = (":(top,exclude,glob)**/runs/**", ":(top,exclude)*.db", ":(top,exclude)*RESULTS.md")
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
    def has_uncommitted_changes(self) -> bool:
        return bool(self.edits)

    @property
    def warnings(self) -> list[str]:
        return [*self.stack_warnings, *[_UNCOMMITTED] * self.has_uncommitted_changes]


def read_environment(root: Path, settings: Settings) -> Environment:
    """Runs the stack's commands, so call it once for many runs."""
    stack, warnings = read_stack(root, load_stack_settings(settings))
    head = git(root, "rev-parse", "--short=7", "--verify", "HEAD")
    edits = head and git(root, "diff-index", "--patch", "HEAD", "--", ":/", *_OUTPUTS)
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


def stamp(
    card: "Card",
    environment: Environment,
    *,
    model: str,
    harness: str,
    setup: str = "",
    variant: str = "",
    batch: str | None = None,
    started_at: dt.datetime | None = None,
) -> dict[str, Any]:
    """The keys that every meta.yaml starts with."""
    for name, value in (("model", model), ("harness", harness)):
        if not value.strip() or not value.isprintable():
            raise BenchdbError(f"The {name}'s name is blank or unprintable. Give one line of text.")
    started_at = (started_at or dt.datetime.now(dt.UTC)).astimezone(dt.UTC)
    meta = {
        "benchmark": card.id,
        # A suite that benchdb.yml names is left out, so that it can be renamed there.
        "suite": card.suite,
        "prompt_version": version_value(card.label),
        "prompt_sha256": card.prompt_hash,
        "card_hash": card.card_hash,
        "expected": card.expected,
        "date": started_at.date().isoformat(),
        "started_at": started_at.isoformat(timespec="seconds"),
        "model": model.strip(),
        "harness": harness.strip(),
        "setup": setup.strip() or None,
        "variant": variant.strip() or None,
        "batch": (batch or "").strip() or None,
        "assistant_sha": environment.commit or "unknown",
        "uncommitted_changes": environment.has_uncommitted_changes or None,
        "stack": dict(environment.stack),
        "hardware": dict(environment.hardware),
    }
    return {key: value for key, value in meta.items() if value is not None}


def version_value(label: str | None) -> int | str | None:
    """The autolens harness expects a whole number, where the label is one."""
    return int(label) if label and label.isdecimal() and str(int(label)) == label else label

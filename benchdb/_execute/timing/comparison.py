"""One whole comparison: the headline, the sweep and the environment."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from benchdb._core.settings import load_settings
from benchdb._execute.record.environment import read_environment
from benchdb._execute.timing.measuring import (
    Crossover,
    Measurement,
    Schedule,
    find_crossover,
    measure,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Timing:
    plan: Schedule
    headline: Measurement
    sweep: tuple[Measurement, ...]
    crossover: Crossover | None
    environment: Mapping[str, Any]
    warnings: tuple[str, ...]

    @property
    def disagrees(self) -> bool:
        return any(each.agreement.agree is False for each in (self.headline, *self.sweep))


def time_commands(plan: Schedule, root: Path) -> Timing:
    environment = read_environment(root, load_settings(root))
    pairs = plan.repeats * len(plan.all_sizes)
    with tqdm(total=pairs, unit="pair", leave=False, disable=None) as progress:
        measured = {size: measure(plan, size, progress.update) for size in plan.all_sizes}
    sizes = sorted(set(plan.sizes))
    return Timing(
        plan=plan,
        headline=measured[plan.headline_size],
        sweep=tuple(measured[size] for size in sizes),
        crossover=find_crossover({size: measured[size].finding for size in sizes}),
        environment={
            "hardware": dict(environment.hardware),
            "runner": _runner_class(),
            "commit": environment.commit,
            "stack": dict(environment.stack),
        },
        warnings=tuple(environment.warnings),
    )


def _runner_class() -> str:
    """GitHub sets RUNNER_ENVIRONMENT to github-hosted or self-hosted."""
    is_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    return os.environ.get("RUNNER_ENVIRONMENT") or ("ci" if is_ci else "local")

"""Interleaved repeats of two commands, at one size or over a sweep of sizes."""

import os
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tqdm import tqdm

from benchdb._cards.weighted.scorecard import FEWEST_REPEATS
from benchdb._core.errors import BenchdbError
from benchdb._core.settings import load_settings
from benchdb._execute.record.environment import read_environment
from benchdb._execute.timing import printed
from benchdb._execute.timing.timed_command import run_timed

SIZE_PLACEHOLDER = "{size}"
# Of two equal commands, one wins all of five pairs in one comparison out of sixteen.
_SMALLEST_CLEAR_RATIO = 1.05

Finding = Literal["faster", "slower", "unclear"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    baseline: str
    candidate: str
    repeats: int
    timeout_s: float
    rtol: float
    atol: float
    # The size that is really used, which gives the headline, and the sizes to sweep over.
    size: int | None = None
    sizes: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        is_sized = self.size is not None or bool(self.sizes)
        for side, command in (("baseline", self.baseline), ("candidate", self.candidate)):
            if not command.strip():
                raise BenchdbError(f"--{side} is empty. Give a command.")
            if is_sized and SIZE_PLACEHOLDER not in command:
                raise BenchdbError(f"Put {SIZE_PLACEHOLDER} in --{side}, where the size goes.")
            if SIZE_PLACEHOLDER in command and not is_sized:
                raise BenchdbError(f"--{side} holds {SIZE_PLACEHOLDER}. Give --size or --sizes.")

    @property
    def headline_size(self) -> int | None:
        return self.size if self.size is not None else next(iter(self.sizes), None)

    @property
    def all_sizes(self) -> list[int | None]:
        return list(dict.fromkeys([self.headline_size, *self.sizes]))


@dataclass(frozen=True, slots=True)
class Spread:
    median: float
    min: float
    max: float
    runs: tuple[float, ...]

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        # No clock repeats to more than four digits, and these figures go into a committed file.
        runs = tuple(float(f"{value:.4g}") for value in values)
        return cls(float(f"{statistics.median(runs):.10g}"), min(runs), max(runs), runs)


@dataclass(frozen=True, slots=True, kw_only=True)
class SideTimes:
    as_used_s: Spread
    # The medians of what the command reported about itself.
    warm_s: float | None
    recompiles: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Measurement:
    size: int | None
    finding: Finding
    # Baseline time over candidate time, within each pair of repeats.
    speedup: Spread
    warm_speedup: float | None
    baseline: SideTimes
    candidate: SideTimes
    agreement: printed.Agreement
    cautions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Crossover:
    """The candidate is faster at size and at every larger one, and not at the one before."""

    size: int
    after: int | None


def measure(plan: Schedule, size: int | None, on_pair: Callable[[], object]) -> Measurement:
    commands = {"baseline": plan.baseline, "candidate": plan.candidate}
    seconds: dict[str, list[float]] = {side: [] for side in commands}
    reports: dict[str, list[tuple[str, float]]] = {side: [] for side in commands}
    fingerprints: dict[str, set[int]] = {side: set() for side in commands}
    agreements = []
    for repeat in range(plan.repeats):
        numbers = {}
        # Each side goes first in turn, so that neither always meets the warmer machine.
        for side in sorted(commands, reverse=repeat % 2 == 1):
            command = commands[side].replace(SIZE_PLACEHOLDER, str(size))
            finished = run_timed(side, command, plan.timeout_s)
            seconds[side].append(finished.seconds)
            reports[side] += printed.reported_figures(f"{finished.stdout}\n{finished.stderr}")
            numbers[side] = printed.results(finished.stdout)
            fingerprints[side].add(hash(tuple(map(str, numbers[side]))))
        agreements.append(printed.compare_results(**numbers, rtol=plan.rtol, atol=plan.atol))
        on_pair()
    baseline, candidate = (_side(seconds[side], reports[side]) for side in commands)
    speedup = Spread.of([old / new for old, new in zip(*seconds.values(), strict=True)])
    cautions = [
        f"The {side}'s own numbers vary between repeats. Seed it, and print timings to stderr."
        for side in commands
        if len(fingerprints[side]) > 1
    ]
    if plan.repeats < FEWEST_REPEATS:
        basis = "a single measurement" if plan.repeats == 1 else "only two measurements"
        cautions.append(f"This rests on {basis}. Use --repeats {FEWEST_REPEATS} or more.")
    return Measurement(
        size=size,
        finding=judge(speedup),
        speedup=speedup,
        warm_speedup=(
            baseline.warm_s / candidate.warm_s if baseline.warm_s and candidate.warm_s else None
        ),
        baseline=baseline,
        candidate=candidate,
        agreement=printed.worst(agreements),
        cautions=tuple(cautions),
    )


def judge(speedup: Spread) -> Finding:
    if speedup.min > 1 and speedup.median >= _SMALLEST_CLEAR_RATIO:
        return "faster"
    if speedup.max < 1 and speedup.median <= 1 / _SMALLEST_CLEAR_RATIO:
        return "slower"
    return "unclear"


def _side(seconds: Sequence[float], reports: Sequence[tuple[str, float]]) -> SideTimes:
    def median(wanted: str) -> float | None:
        values = [value for name, value in reports if name == wanted]
        return statistics.median(values) if values else None

    return SideTimes(
        as_used_s=Spread.of(seconds), warm_s=median("warm_s"), recompiles=median("recompiles")
    )


def find_crossover(findings: dict[int, str]) -> Crossover | None:
    """None where the candidate is not faster at the largest size."""
    last_loss = max((size for size, found in findings.items() if found != "faster"), default=None)
    wins = [size for size in findings if last_loss is None or size > last_loss]
    return Crossover(min(wins), last_loss) if wins else None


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

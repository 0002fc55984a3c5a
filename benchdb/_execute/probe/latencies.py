"""Compares each profile's latency with what was stored for it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchdb._analysis.comparisons.baselines import baseline_path, load_baseline
from benchdb._core.errors import InputError
from benchdb._core.reading.fields import load_yaml
from benchdb._execute.probe.health import Health
from benchdb._execute.probe.recording import CARD
from benchdb._execute.probe.roles import VERSION

_DEFAULT_BASELINE = "probe"
_FLAGGED_PERCENT = 20
_RECENT_PROBES = 5


@dataclass(frozen=True, slots=True)
class Baseline:
    source: str
    # By profile, model and harness.
    latencies: Mapping[tuple[str | None, ...], Sequence[float]]


@dataclass(frozen=True, slots=True, kw_only=True)
class LatencyChange:
    profile: str
    baseline_s: float
    baseline_runs: int
    now_s: float
    change_percent: float
    is_flagged: bool


def load_latencies(root: Path, runs: Path, name: str | None) -> Baseline:
    """The named baseline, else the one called probe, else the latest recorded probes."""
    found: dict[tuple[str | None, ...], list[float]] = defaultdict(list)
    if name or baseline_path(root, _DEFAULT_BASELINE).exists():
        side, _ = load_baseline(root, name or _DEFAULT_BASELINE)
        for run in side.runs:
            if run.card == CARD and run.version.label == str(VERSION) and run.duration_s:
                found[run.variant, run.model, run.harness].append(run.duration_s)
        return Baseline(side.label, found)
    for _, _, key, seconds in sorted(_recorded(runs)):
        found[key] = [*found[key], seconds][-_RECENT_PROBES:]
    return Baseline(f"the last {_RECENT_PROBES} recorded probes", found)


def _recorded(runs: Path) -> Iterable[tuple[str, Path, tuple[str | None, ...], float]]:
    for path in (runs / CARD).glob("*/meta.yaml"):
        try:
            meta = load_yaml(path)
            seconds = meta.section("run").number("wall_seconds")
            if seconds and meta.text("prompt_version") == str(VERSION):
                key = tuple(map(meta.text, ("variant", "model", "harness")))
                yield meta.text("started_at") or "", path, key, seconds
        except InputError:
            continue


def check_latencies(healths: Iterable[Health], baseline: Baseline) -> list[LatencyChange]:
    """Adds a warning to each profile that has slowed."""
    changes = []
    for health in healths:
        profile = health.profile
        stored = baseline.latencies.get((profile.name, profile.model, profile.harness))
        if not stored or health.latency is None:
            continue
        before, now = median(stored), health.latency.round_trip_s
        percent = round(100 * (now / before - 1), 6)
        changes.append(
            LatencyChange(
                profile=profile.name,
                baseline_s=before,
                baseline_runs=len(stored),
                now_s=now,
                change_percent=round(percent, 1),
                is_flagged=percent >= _FLAGGED_PERCENT,
            )
        )
        if changes[-1].is_flagged:
            cause = f"{now:.3f} s is {percent:.0f}% above the baseline's {before:.3f} s"
            health.warn("latency", cause, "See what else is loading the server, and probe again.")
    return changes

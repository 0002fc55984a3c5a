"""A probe's findings, as text, Markdown or JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from benchdb._core.text_tables import bullets, escaper, table
from benchdb._execute.probe.config import Config, Cooldown
from benchdb._execute.probe.health import Finding, Health
from benchdb._execute.probe.latencies import LatencyChange
from benchdb._execute.probe.topology import Chain, Port


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    config: Config
    healths: Sequence[Health]
    chains: Sequence[Chain]
    ports: Sequence[Port]
    # None where the application offers no such state.
    cooldowns: Sequence[Cooldown] | None
    baseline: str
    changes: Sequence[LatencyChange]
    batch: str | None
    # Each profile's run folder.
    paths: Mapping[str, str]

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(health.status for health in self.healths)
        return {status: counts[status] for status in ("healthy", "warning", "failed")}

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """With the name of each one's profile, failures first."""
        found = [(h.profile.name, finding) for h in self.healths for finding in h.findings]
        for role, name in self.config.dangling_routes.items():
            cause = f"the role {role} is routed to it, but it is no profile"
            found.append((name, Finding("failed", "routing", cause, "Add it, or mend the route.")))
        for name in self.config.commands:
            cause = "it is a command with no endpoint, so it was not probed"
            found.append((name, Finding("warning", "provider", cause, "Try it by hand.")))
        return sorted(found, key=lambda pair: pair[1].severity)

    @property
    def has_failure(self) -> bool:
        return any(finding.severity == "failed" for _, finding in self.findings)


def render_report(report: Report, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(_document(report), indent=2)
    return "\n\n".join(_paragraphs(report, output_format))


def _document(report: Report) -> dict[str, Any]:
    return {
        "counts": report.counts,
        "batch": report.batch,
        "profiles": [
            {
                "name": health.profile.name,
                "provider": health.profile.provider,
                "model": health.profile.model,
                "status": health.status,
                "reachable": health.is_reachable if health.was_probed else None,
                "latency": asdict(health.latency) if health.latency else None,
                "roles": {role: health.roles.get(role) for role in health.profile.roles},
                "path": report.paths.get(health.profile.name),
            }
            for health in report.healths
        ],
        "findings": [{"profile": name, **asdict(finding)} for name, finding in report.findings],
        "chains": [asdict(chain) for chain in report.chains],
        "ports": [asdict(port) for port in report.ports],
        "cooldowns": None if report.cooldowns is None else [asdict(c) for c in report.cooldowns],
        "baseline": {"source": report.baseline, "changes": [asdict(c) for c in report.changes]},
    }


def _paragraphs(report: Report, output_format: str) -> Iterator[str]:
    is_markdown, escape = output_format == "markdown", escaper(output_format)

    def section(title: str, header: list[str], rows: list[list[object]], empty: str) -> str:
        if not rows:
            return f"{escape(title)}: {empty}"
        heading = f"### {escape(title)}\n" if is_markdown else escape(title)
        return f"{heading}\n{table(header, rows, output_format)}"

    yield "Profiles: {healthy} healthy, {warning} warning, {failed} failed.".format(**report.counts)
    header = ["profile", "status", "provider", "model", "first token", "round trip", "roles"]
    yield table(header, map(_row, report.healths), output_format)
    if report.findings:
        said = (f"{n}, {f.check} ({f.severity}): {f.cause}. {f.remedy}" for n, f in report.findings)
        yield bullets(said, output_format)
    yield section(
        "Fallback chains",
        ["chain", "status"],
        [[" -> ".join(chain.profiles), chain.status] for chain in report.chains],
        "none.",
    )
    yield section(
        "Ports",
        ["address", "status", "profiles"],
        [[port.address, port.status, ", ".join(port.profiles)] for port in report.ports],
        "none.",
    )
    yield section(
        "Cooldowns",
        ["profile", "left", "reason"],
        [[one.profile, f"{one.seconds_left:.0f} s", one.reason] for one in report.cooldowns or ()],
        "unknown, as no state was given with --cooldowns." if report.cooldowns is None else "none.",
    )
    yield section(
        f"Latency against {report.baseline}",
        ["profile", "baseline", "runs", "now", "change"],
        [_change_row(change) for change in report.changes],
        "nothing to compare.",
    )


def _row(health: Health) -> list[object]:
    profile, latency = health.profile, health.latency
    return [
        profile.name,
        health.status,
        profile.provider,
        profile.model,
        _seconds(latency.first_token_s if latency else None),
        _seconds(latency.round_trip_s if latency else None),
        f"{sum(health.roles.values())} of {len(health.roles)}" if health.roles else None,
    ]


def _change_row(change: LatencyChange) -> list[object]:
    percent = f"{change.change_percent:+.0f}%{' flagged' if change.is_flagged else ''}"
    before, now = _seconds(change.baseline_s), _seconds(change.now_s)
    return [change.profile, before, change.baseline_runs, now, percent]


def _seconds(value: float | None) -> str | None:
    return None if value is None else f"{value:.3f} s"

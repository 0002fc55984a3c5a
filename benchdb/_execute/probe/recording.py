"""Each profile's probe as an ordinary run: its score is its health, its duration its latency."""

from dataclasses import asdict
from pathlib import Path

from benchdb._execute.probe.health import Health
from benchdb._execute.probe.roles import ROLES, VERSION
from benchdb._execute.record.environment import Environment
from benchdb._execute.record.stamp import stamp
from benchdb._execute.run.attempts import (
    Attempt,
    Gate,
    Grade,
    Metric,
    no_score,
    transcript,
    write_run,
)

SUITE = "endpoints"
CARD = "endpoint-probe"


def record(health: Health, runs: Path, environment: Environment, batch: str) -> Path:
    """The profile is the variant: its roles and its server make it unlike any other."""
    profile, latency = health.profile, health.latency
    head = stamp(
        {"benchmark": CARD, "suite": SUITE, "prompt_version": VERSION},
        environment,
        model=profile.model,
        harness=profile.harness,
        variant=profile.name,
        batch=batch,
        started_at=health.started_at,
    )
    roles = {"roles": ",".join(sorted(profile.roles))} if profile.roles else {}
    attempt = Attempt(
        verdict=_verdict(health),
        seconds=latency.round_trip_s if latency else None,
        files=transcript(health.messages) if health.messages else {},
        stack={**profile.request_settings(), **roles, **health.stack},
        details={
            "health": health.status,
            "latency": asdict(latency) if latency else None,
            "findings": [asdict(finding) for finding in health.findings],
        },
    )
    return write_run(runs, head, attempt)


def _verdict(health: Health) -> Grade:
    """The endpoint is what is tested, so one that is down scores 0 and is no error."""
    causes = {f.check: f.cause for f in health.findings if f.severity == "failed"}
    if not health.was_probed:
        return no_score("key", causes["key"])
    gates = [Gate("reachable", health.is_reachable, causes.get("reachable"))]
    if health.is_reachable:
        gates.append(Gate("answers", health.answers, causes.get("answers")))
    metrics = []
    if health.answers:
        metrics = [
            Metric(role, float(health.roles.get(role, 0)), _detail(health, role, causes))
            for role in health.profile.roles
            if role in (*ROLES, "embedding")
        ] or [Metric("replies", 1.0, "no role is routed to it")]
    failed = [gate.name for gate in gates if not gate.passed]
    failed += [metric.name for metric in metrics if not metric.value]
    if not failed:
        return Grade(gates=gates, metrics=metrics)
    if not health.answers:
        return Grade(gates=gates, failure="down", cause=causes[failed[0]])
    return Grade(gates=gates, metrics=metrics, failure="role_failed", cause=", ".join(failed))


def _detail(health: Health, role: str, causes: dict[str, str]) -> str:
    return causes.get(role) or ("passed" if role in health.roles else "not tried after a timeout")

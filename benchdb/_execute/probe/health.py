"""What a probe finds out about one profile."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Any, Literal

from benchdb._execute.run.profiles import Profile


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Literal["failed", "warning"]
    check: str
    cause: str
    remedy: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Latency:
    """Medians, in seconds. An embedding has no first token."""

    round_trip_s: float
    first_token_s: float | None
    samples_s: list[float]


@dataclass(slots=True, kw_only=True)
class Health:
    profile: Profile
    started_at: dt.datetime
    # False where benchdb could not ask at all, so that the endpoint's health is unknown.
    was_probed: bool = True
    is_reachable: bool = False
    # Whether the model gave valid replies to the latency requests.
    answers: bool = False
    # None where the server gave no list.
    models: dict[str, str | None] | None = None
    latency: Latency | None = None
    # Each role that was tried, and whether it passed.
    roles: dict[str, bool] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    messages: list[dict[str, Any]] = field(default_factory=list)
    stack: dict[str, str] = field(default_factory=dict)

    @property
    def status(self) -> str:
        severities = {finding.severity for finding in self.findings}
        return "failed" if "failed" in severities else "warning" if severities else "healthy"

    def fail(self, check: str, cause: str, remedy: str) -> None:
        self.findings.append(Finding("failed", check, cause, remedy))

    def warn(self, check: str, cause: str, remedy: str) -> None:
        self.findings.append(Finding("warning", check, cause, remedy))

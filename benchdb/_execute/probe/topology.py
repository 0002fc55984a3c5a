"""How the profiles stand to one another: their fallbacks, and the ports that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import httpx

from benchdb._core.grouping import grouped
from benchdb._execute.probe.health import Health
from benchdb._execute.run.endpoints import listed_name

_THIS_MACHINE = frozenset({"localhost", "127.0.0.1", "::1", "0.0.0.0"})


@dataclass(frozen=True, slots=True)
class Chain:
    # The profile, then its fallbacks in the order that they are tried.
    profiles: Sequence[str]
    # ok, cycle, missing or unreachable.
    status: str


@dataclass(frozen=True, slots=True)
class Port:
    address: str
    profiles: Sequence[str]
    status: Literal["ok", "shared", "collision"]


def check_chains(healths: Mapping[str, Health], unprobed: Sequence[str]) -> list[Chain]:
    """Adds a finding to each profile whose own fallbacks are at fault."""
    chains = []
    for name, health in healths.items():
        if not health.profile.fallbacks:
            continue
        paths = _paths_from(name, healths)
        cycle = paths.pop(name, None)
        missing = [other for other in paths if other not in healths and other not in unprobed]
        down = [other for other in paths if other in healths and not healths[other].answers]
        if cycle:
            remedy = "Take one of these out of `fallback_profiles`."
            health.fail("fallback", f"its fallbacks form a cycle: {' -> '.join(cycle)}", remedy)
        for other in health.profile.fallbacks:
            if other in missing:
                remedy = "Add it, or correct `fallback_profiles`."
                health.fail("fallback", f"its fallback {other} is no profile", remedy)
            elif other in down:
                health.warn("fallback", f"its fallback {other} does not answer", f"Mend {other}.")
        status = "cycle" if cycle else "missing" if missing else "unreachable" if down else "ok"
        chains.append(Chain(cycle or [name, *paths], status))
    return chains


def _paths_from(start: str, healths: Mapping[str, Health]) -> dict[str, list[str]]:
    """Each name that start falls back to, depth first, with the way there."""
    paths: dict[str, list[str]] = {}
    pending = [[start, name] for name in reversed(healths[start].profile.fallbacks)]
    while pending:
        path = pending.pop()
        if path[-1] not in paths:
            paths[path[-1]] = path
            if path[-1] in healths and path[-1] != start:
                fallbacks = healths[path[-1]].profile.fallbacks
                pending += [[*path, name] for name in reversed(fallbacks)]
    return paths


def check_ports(healths: Mapping[str, Health]) -> list[Port]:
    """Adds a finding to each profile that collides with another."""
    ports = []
    for address, on_port in grouped(healths.values(), _address).items():
        names = [health.profile.name for health in on_port]
        if len({health.profile.model for health in on_port}) == 1:
            ports.append(Port(address, names, "ok"))
        elif _serves_many(on_port):
            ports.append(Port(address, names, "shared"))
        else:
            ports.append(Port(address, names, "collision"))
            for health in on_port:
                others = [
                    o.profile.name for o in on_port if o.profile.model != health.profile.model
                ]
                cause = f"{', '.join(others)} expects another model on the same port"
                health.fail("port", cause, "Give each model a server and a port of its own.")
    return ports


def _address(health: Health) -> str:
    url = httpx.URL(health.profile.base_url)
    host = "localhost" if url.host in _THIS_MACHINE else url.host
    return f"{host}:{url.port or (443 if url.scheme == 'https' else 80)}"


def _serves_many(on_port: Sequence[Health]) -> bool:
    """Ollama does. Another server has to show it, because many answer to any model's name."""
    ollamas = [health for health in on_port if health.profile.provider == "ollama"]
    served = {health.profile.model for health in ollamas}
    return any(health.models for health in ollamas) or all(
        health.profile.model in served or listed_name(health.profile.model, health.models or {})
        for health in on_port
    )

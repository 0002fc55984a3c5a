"""Probes every profile of a config, and records the results."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from benchdb._core.settings import load_settings
from benchdb._execute.probe.config import Config, load_config, load_cooldowns
from benchdb._execute.probe.examining import examine, reach
from benchdb._execute.probe.health import Health
from benchdb._execute.probe.latencies import check_latencies, load_latencies
from benchdb._execute.probe.recording import record
from benchdb._execute.probe.report import Report
from benchdb._execute.probe.topology import check_chains, check_ports
from benchdb._execute.record.environment import read_environment
from benchdb._execute.record.folders import runs_folder
from benchdb._execute.run.resuming import new_batch_name


def probe(
    config_path: Path,
    cooldowns_path: Path | None,
    *,
    root: Path,
    baseline: str | None,
    batch: str | None,
    no_record: bool,
    tell: Callable[[str], None],
) -> Report:
    config = load_config(config_path)
    cooldowns = load_cooldowns(cooldowns_path) if cooldowns_path else None
    settings = load_settings(root)
    runs = runs_folder(root, settings)
    stored = load_latencies(root, runs, baseline)
    environment = None if no_record else read_environment(root, settings)

    healths = asyncio.run(_examine_all(config, tell))
    chains = check_chains(healths, config.commands)
    ports = check_ports(healths)
    changes = check_latencies(healths.values(), stored)
    for cooldown in cooldowns or ():
        if cooldown.profile in healths:
            cause = f"the application is avoiding it for {cooldown.seconds_left:.0f} s more"
            healths[cooldown.profile].warn("cooldown", cause, "Wait, or mend the reason for it.")

    paths = {}
    if environment:
        batch = batch or new_batch_name("probe")
        for name, health in healths.items():
            paths[name] = os.path.relpath(record(health, runs, environment, batch), root)
        tell(f"Recorded {len(paths)} runs in the batch {batch}.")
    return Report(
        config=config,
        healths=list(healths.values()),
        chains=chains,
        ports=ports,
        cooldowns=cooldowns,
        baseline=stored.source,
        changes=changes,
        batch=batch if environment else None,
        paths=paths,
    )


async def _examine_all(config: Config, tell: Callable[[str], None]) -> dict[str, Health]:
    """Dead servers are waited for together. Timing goes in turn, as they may share a machine."""
    healths = await asyncio.gather(*map(reach, config.profiles.values()))
    for health in healths:
        if health.is_reachable:
            tell(f"Probing {health.profile.name}")
            await examine(health)
    return {health.profile.name: health for health in healths}

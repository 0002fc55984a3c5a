import sys
from pathlib import Path
from typing import Any

import click

from benchdb._cli.options import FILE, format_option, root_option
from benchdb._cli.platforms import require_posix
from benchdb._cli.printing import tell


@click.command("probe")
@click.argument("config", type=FILE)
@click.option(
    "--baseline",
    metavar="NAME",
    help="The saved baseline for latencies.  [default: probe, else the latest recorded probes]",
)
@click.option("--cooldowns", type=FILE, help="The profiles that your application now avoids.")
@click.option("--batch", help="The name of the runs' batch.  [default: a new one]")
@click.option("--no-record", is_flag=True, help="Write no run folders.")
@root_option
@format_option
def command(config: Path, cooldowns: Path | None, output_format: str, **options: Any) -> None:
    """Check the health and latency of model endpoints.

    CONFIG is a benchdb.yml with `profiles`, or an aura.config.json. Each profile is recorded
    as a run. The exit status is 1 if a check fails.

    \b
    Example:
      benchdb probe benchdb.yml
    """
    require_posix("probe")

    from benchdb._execute.probe.probe import probe
    from benchdb._execute.probe.report import render_report

    report = probe(config, cooldowns, tell=tell, **options)
    click.echo(render_report(report, output_format))
    if report.has_failure:
        sys.exit(1)

"""benchdb probe"""

import sys
from pathlib import Path

import click

from benchdb._cli.options import format_option, root_option
from benchdb._core.platforms import require_posix

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("probe")
@click.argument("config", type=_FILE)
@click.option(
    "--baseline",
    metavar="NAME",
    help="The saved baseline for latencies.  [default: probe, else the latest recorded probes]",
)
@click.option("--cooldowns", type=_FILE, help="The profiles that your application now avoids.")
@click.option("--batch", help="The name of the runs' batch.  [default: a new one]")
@click.option("--no-record", is_flag=True, help="Write no run folders.")
@root_option
@format_option
def command(
    config: Path,
    baseline: str | None,
    cooldowns: Path | None,
    batch: str | None,
    no_record: bool,
    root: Path,
    output_format: str,
) -> None:
    """Check the health and latency of model endpoints.

    CONFIG is a benchdb.yml with `profiles`, or an aura.config.json. Each profile is recorded
    as a run. The exit status is 1 if a check fails.

    \b
    Example:
      benchdb probe benchdb.yml
    """
    require_posix("probe")

    from benchdb._core.text_tables import plain
    from benchdb._execute.probe.probe import probe
    from benchdb._execute.probe.report import render_report

    report = probe(
        config,
        root=root,
        baseline=baseline,
        cooldowns_path=cooldowns,
        batch=batch,
        should_record=not no_record,
        tell=lambda message: click.echo(plain(message), err=True),
    )
    click.echo(render_report(report, output_format))
    if report.has_failure:
        sys.exit(1)

from pathlib import Path
from typing import Any

import click

from benchdb._cli.narrowing import only
from benchdb._cli.options import db_option, finite, format_option, reading


@click.command()
@only("suite", "variant")
@click.option(
    "--runs", type=click.IntRange(1, 10**9), metavar="N", help="List at most N runs.  [default: 20]"
)
@click.option(
    "--budget",
    type=click.FloatRange(0),
    callback=finite,
    metavar="USD",
    help="List the runs that this much pays for.",
)
@click.option(
    "--drop",
    type=click.FloatRange(0, 100, min_open=True),
    callback=finite,
    default=10,
    show_default=True,
    metavar="POINTS",
    help="Say how many repeats would catch a drop of this size.",
)
@click.option("--metric", metavar="NAME", help="Settle this metric, and not the main one.")
@db_option
@format_option
def command(
    suite: str | None,
    variant: str | None,
    runs: int | None,
    db: Path,
    output_format: str,
    **aims: Any,
) -> None:
    """List the runs that would best settle who leads.

    Systems that are already behind are left out. Save the JSON, and `benchdb run --plan` carries it
    out.

    \b
    Example:
      benchdb plan --budget 5 --format json > plan.json
    """
    from benchdb._analysis.plans.plan import USUAL_RUNS, next_runs
    from benchdb._analysis.selection import Selection, refuse_unknown_names
    from benchdb._output.plan import plan_text

    if runs is not None and aims["budget"] is not None:
        raise click.UsageError("Give --runs or --budget, not both.")
    with reading(db) as connection:
        connection.execute("begin")
        refuse_unknown_names(connection, Selection(suite=suite, variant=variant))
        plan = next_runs(connection, suite, variant, runs=runs or USUAL_RUNS, **aims)
    click.echo(plan_text(plan, output_format))

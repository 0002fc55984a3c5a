import math
from functools import partial
from pathlib import Path

import click

from benchdb._cli.narrowing import narrowing_options, tag_option
from benchdb._cli.options import db_option, format_option, root_option


def _percent(_context: click.Context, _parameter: click.Parameter, value: float) -> float:
    if math.isnan(value):
        raise click.BadParameter("it must be a number.")
    return value


_threshold = partial(
    click.option,
    type=click.FloatRange(min=0, min_open=True),
    callback=_percent,
    default=20,
    show_default=True,
    metavar="PERCENT",
)


@click.command()
@click.argument("base")
@click.argument("head")
@narrowing_options
@tag_option
@click.option(
    "--gate",
    is_flag=True,
    help="Exit 1 on a regression, a failed reference solution or a large rise in errors.",
)
@click.option(
    "--strict",
    is_flag=True,
    help="As --gate, and also exit 1 if the runs cannot decide, or some results are missing.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["cost", "duration"], case_sensitive=False),
    multiple=True,
    help="As --gate, and also exit 1 if this rose too much; repeatable.",
)
@_threshold("--costlier-percent", help="Warn if the mean cost rose this much.")
@_threshold("--slower-percent", help="Warn if the mean duration rose this much.")
@db_option
@root_option
@format_option
def command(
    base: str,
    head: str,
    gate: bool,
    strict: bool,
    fail_on: tuple[str, ...],
    costlier_percent: float,
    slower_percent: float,
    db: Path,
    root: Path,
    output_format: str,
    **narrowing: str | None,
) -> None:
    """Say whether HEAD scores worse than BASE, and what else differs.

    \b
    Each side is a folder or file of results, or one of:
      batch:NAME  model:NAME  harness:NAME  date:FROM..TO   (read from --db)
      ref:GITREF  baseline:NAME                             (read from --root)

    \b
    Example:
      benchdb compare baseline:main batch:pr-128 --gate --format markdown
    """
    from benchdb._analysis.comparisons.measures import Tolerances
    from benchdb._analysis.selection import Selection
    from benchdb._core.text_tables import plain
    from benchdb._ingest.sides import sources
    from benchdb._output.comparison import comparison_text

    limits = Tolerances(
        slower_percent=slower_percent, costlier_percent=costlier_percent, fail_on=fail_on
    )
    with sources(db, root, Selection(**narrowing)) as found:
        comparison = found.compare(base, head, limits)
    click.echo(comparison_text(comparison, output_format))
    if not (gate or strict or fail_on):
        return

    if failures := comparison.failures + (comparison.strict_failures if strict else ()):
        click.echo(plain(f"GATE FAILED: {' '.join(failures)}"), err=True)
        raise SystemExit(1)
    if comparison.verdict in ("inconclusive", "no-baseline"):
        warning = f"the verdict is {comparison.verdict}, so a regression cannot be ruled out."
        click.echo(plain(f"WARNING: {warning} {comparison.reason}"), err=True)
    elif comparison.strict_failures:
        click.echo(plain(f"WARNING: {' '.join(comparison.strict_failures)}"), err=True)

import math
from pathlib import Path

import click

from benchdb._cli.narrowing import narrowing_options
from benchdb._cli.options import db_option, format_option, root_option


@click.command()
@click.argument("base")
@click.argument("head")
@narrowing_options
@click.option(
    "--gate", is_flag=True, help="Exit 1 on a regression, a failed oracle or mostly errors."
)
@click.option(
    "--strict",
    is_flag=True,
    help="As --gate, and also exit 1 without a verdict, or when cards or results were lost.",
)
@click.option(
    "--slower-percent",
    type=click.FloatRange(min=0, min_open=True),
    default=20,
    show_default=True,
    metavar="PERCENT",
    help="Flag a duration this much above the base's.",
)
@db_option
@root_option
@format_option
def command(
    base: str,
    head: str,
    gate: bool,
    strict: bool,
    slower_percent: float,
    db: Path,
    root: Path,
    output_format: str,
    **narrowing: str | None,
) -> None:
    """Say whether HEAD scores worse than BASE, and what else differs.

    \b
    Each side is a folder of results, or one of:
      batch:NAME  model:NAME  harness:NAME  date:FROM..TO   (read from --db)
      ref:GITREF  baseline:NAME                             (read from --root)

    \b
    Example:
      benchdb compare baseline:main batch:pr-128 --gate --format markdown
    """
    from benchdb._compare.comparison_text import comparison_text
    from benchdb._compare.sources import sources
    from benchdb._core.text_tables import plain
    from benchdb._results.selection import Selection

    if math.isnan(slower_percent):
        raise click.BadParameter("it must be a number.", param_hint="--slower-percent")
    with sources(db, root, Selection(**narrowing)) as found:
        comparison = found.compare(base, head, slower_percent=slower_percent)
    click.echo(comparison_text(comparison, output_format))
    if not (gate or strict):
        return

    if failures := comparison.failures + (comparison.strict_failures if strict else ()):
        click.echo(plain(f"GATE FAILED: {' '.join(failures)}"), err=True)
        raise SystemExit(1)
    if comparison.verdict in ("inconclusive", "no-baseline"):
        warning = f"the verdict is {comparison.verdict}, so a regression cannot be ruled out."
        click.echo(plain(f"WARNING: {warning} {comparison.reason}"), err=True)
    elif comparison.strict_failures:
        click.echo(plain(f"WARNING: {' '.join(comparison.strict_failures)}"), err=True)

import gc
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchdb._cli.narrowing import (
    by_option,
    metric_option,
    narrowing_options,
    tag_option,
    where_option,
)
from benchdb._cli.options import (
    db_option,
    finite,
    formats_option,
    root_option,
    table_options,
    table_reading,
)

_SHORT_NAMES = {"cost": "cost_usd", "duration": "duration_s"}


_ABOVE_0 = click.FloatRange(min=0, min_open=True)
_threshold = partial(click.option, type=_ABOVE_0, callback=finite, metavar="PERCENT")


@click.command()
@click.argument("base")
@click.argument("head")
@narrowing_options
@tag_option
@where_option
@by_option
@metric_option
@click.option(
    "--gate",
    is_flag=True,
    help="Exit 1 if a metric got worse or broke its floor, or too little was tested.",
)
@click.option(
    "--strict",
    is_flag=True,
    help="As --gate, and also exit 1 if the runs cannot decide, or any result is missing.",
)
@click.option(
    "--accept-edits",
    is_flag=True,
    help="Cards, systems and metrics that HEAD edited or lacks were meant so, and fail no gate.",
)
@click.option(
    "--fail-on",
    metavar="METRIC",
    multiple=True,
    help="As --gate, and also exit 1 if this rose: cost, duration or another that only warns.",
)
@_threshold("--costlier-percent", help="The smallest rise in cost that matters.  [default: 20]")
@_threshold("--slower-percent", help="The same for duration.  [default: 20]")
@table_options
@db_option
@root_option
@formats_option("text", "markdown", "json", "junit")
def command(
    base: str,
    head: str,
    by: str | None,
    metric: str | None,
    gate: bool,
    strict: bool,
    accept_edits: bool,
    fail_on: tuple[str, ...],
    costlier_percent: float | None,
    slower_percent: float | None,
    db: Path,
    root: Path,
    output_format: str,
    **narrowing: Any,
) -> None:
    """Say whether HEAD is worse than BASE in any metric, and why.

    \b
    Each side is a file or folder of results, or one of:
      batch:NAME  date:FROM..TO  FIELD=VALUE             (read from --db)
      model:NAME  harness:NAME  setup:NAME  system:NAME  (read from --db)
      ref:GITREF  baseline:NAME                          (read from --root)

    \b
    Example:
      benchdb compare baseline:main results.json --gate --format markdown
    """
    # It makes many small objects and few cycles, so collecting often only costs time.
    gc.set_threshold(100_000)
    from benchdb._analysis.comparisons.results import Options
    from benchdb._analysis.selection import Selection
    from benchdb._ingest.sides import sources
    from benchdb._output.comparison import comparison_text, gate_line

    percents = (("cost_usd", costlier_percent), ("duration_s", slower_percent))
    options = Options(
        metric=metric,
        by=by,
        shows_worst=output_format != "json",
        accepts_edits=accept_edits,
        fail_on=tuple(_SHORT_NAMES.get(name.lower(), name) for name in fail_on),
        tolerances=tuple((name, percent / 100) for name, percent in percents if percent),
    )
    tables = table_reading(narrowing)
    with sources(db, root, Selection(**narrowing), **tables) as found:
        comparison = found.compare(base, head, options)
    if output_format == "junit":
        from benchdb._output.comparison_junit import junit_text

        click.echo(junit_text(comparison, is_strict=strict))
    else:
        click.echo(comparison_text(comparison, output_format))
    if (gate or strict or fail_on) and (line := gate_line(comparison, is_strict=strict)):
        click.echo(line, err=True)
        if comparison.failures or (strict and comparison.strict_failures):
            sys.exit(1)

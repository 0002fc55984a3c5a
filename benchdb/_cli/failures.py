from pathlib import Path
from typing import Any

import click

from benchdb._cli.narrowing import (
    by_option,
    metric_option,
    narrowing_options,
    only,
    tag_option,
    where_option,
)
from benchdb._cli.options import db_option, format_option, reading


@click.command()
@narrowing_options
@only("batch")
@tag_option
@where_option
@metric_option
@by_option
@db_option
@format_option
def command(
    db: Path, output_format: str, metric: str | None, by: str | None, **narrowing: Any
) -> None:
    """List why runs failed, commonest cause first.

    \b
    Example:
      benchdb failures --by batch
    """
    from benchdb._analysis.selection import Selection
    from benchdb._output.failures import failures_text

    with reading(db) as connection:
        click.echo(failures_text(connection, Selection(**narrowing), metric, by, output_format))

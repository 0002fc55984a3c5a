from pathlib import Path
from typing import Any

import click

from benchdb._cli.narrowing import narrowing_options
from benchdb._cli.options import db_option, format_option, reading


@click.command()
@narrowing_options
@db_option
@format_option
def command(db: Path, output_format: str, **narrowing: Any) -> None:
    """List the changes found in every metric, and in errors.

    Standing drops, which have not recovered, come first. Suspects are what else changed at the
    time, which does not make them the cause.

    \b
    Example:
      benchdb changes --format markdown
    """
    from benchdb._analysis.selection import Selection
    from benchdb._output.changes import changes_text

    with reading(db) as connection:
        click.echo(changes_text(connection, Selection(**narrowing), output_format))

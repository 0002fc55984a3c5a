import datetime as dt
from pathlib import Path

import click

from benchdb._cli.narrowing import only
from benchdb._cli.options import db_option, format_option, reading


@click.command()
@click.option(
    "--since",
    default="7d",
    show_default=True,
    metavar="SPAN|DATE",
    help="A span back from today, such as 7d or 2w, or the first day.",
)
@only("suite")
@db_option
@format_option
def command(since: str, suite: str | None, db: Path, output_format: str) -> None:
    """Sum up recent results in a few lines.

    It gives standing drops, other changes, who leads, new models and cards, errors, spend
    and what to run next.

    \b
    Example:
      benchdb digest --since 14d --format markdown
    """
    from benchdb._output.digest.gathering import first_day, gather_digest
    from benchdb._output.digest.rendering import render_digest

    day = first_day(since, dt.datetime.now(dt.UTC).date())
    with reading(db) as connection:
        digest = gather_digest(connection, day, suite)
    click.echo(render_digest(digest, output_format))

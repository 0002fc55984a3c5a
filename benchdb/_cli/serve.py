from pathlib import Path

import click

from benchdb._cli.options import FILE, db_option


@click.command()
@db_option
@click.option(
    "--port",
    "-p",
    type=click.IntRange(0, 65535),
    default=8001,
    show_default=True,
    help="The port on 127.0.0.1; 0 picks a free one.",
)
@click.option(
    "--metadata",
    "-m",
    type=FILE,
    help="Your own Datasette metadata, which overrides benchdb's.",
)
def command(db: Path, port: int, metadata: Path | None) -> None:
    """Serve the results as a website, to this machine only.

    This is `datasette results.db` with more time for queries and more rows for charts.
    A later ingest shows up without a restart.

    \b
    Example:
      benchdb serve --db results.db --port 8001
    """
    from benchdb._web.host.metadata import read_metadata
    from benchdb._web.server import listen, serve

    with listen(port) as listener:
        serve(db, listener, read_metadata(metadata) if metadata else None)

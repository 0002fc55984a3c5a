"""`python -m benchdb._demo`: writes a synthetic history to a temporary folder and serves it."""

import signal
import sys
import tempfile
from pathlib import Path

import click

from benchdb._core.errors import BenchdbError
from benchdb._demo.history import write_history
from benchdb._ingest import ingest
from benchdb._web.server import listen, serve

NOTICE = "Synthetic demo data: these models and runs are made up."


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True)
def main(port: int) -> None:
    """Serve a synthetic history with a planted regression. Nothing is kept."""
    # Ending by an exception, unlike by the signal itself, removes the temporary folder.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        with listen(port) as listener, tempfile.TemporaryDirectory(prefix="benchdb-demo-") as name:
            click.echo("Writing and ingesting synthetic runs...", err=True)
            tree, db = Path(name, "tree"), Path(name, "results.db")
            write_history(tree)
            ingest([tree], db=db)
            serve(db, listener, {"plugins": {"benchdb": {"notice": NOTICE}}})
    except BenchdbError as error:
        raise click.UsageError(str(error)) from error


if __name__ == "__main__":
    main()

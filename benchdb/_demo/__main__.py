"""`python -m benchdb._demo`: writes a synthetic history to a temporary folder and serves it."""

import signal
import sys
import tempfile
from pathlib import Path

import click

from benchdb._core.errors import BenchdbError
from benchdb._demo.history import write_history
from benchdb._demo.support_bot import write_support_bot
from benchdb._ingest import ingest
from benchdb._web.server import listen, serve

NOTICE = "Synthetic demo data: these models, this app and their runs are made up."


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True)
def main(port: int) -> None:
    """Serve a made-up leaderboard and a made-up app, each with a planted fall. Nothing is kept."""
    # Ending by an exception, unlike by the signal itself, removes the temporary folder.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        with listen(port) as listener, tempfile.TemporaryDirectory(prefix="benchdb-demo-") as name:
            click.echo("Writing and ingesting synthetic runs...", err=True)
            models, app, db = (Path(name, part) for part in ("models", "app", "results.db"))
            write_history(models)
            write_support_bot(app)
            ingest([models, app], db=db)
            serve(db, listener, {"plugins": {"benchdb": {"notice": NOTICE}}})
    except BenchdbError as error:
        raise click.UsageError(str(error)) from error


if __name__ == "__main__":
    main()

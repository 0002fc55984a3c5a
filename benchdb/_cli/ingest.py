"""benchdb ingest"""

import dataclasses
import gc
import json
import sys
from pathlib import Path

import click

from benchdb._cli.options import db_option, format_option

_MOST_PROBLEMS_SHOWN = 30


@click.command("ingest")
@click.argument("sources", nargs=-1, type=click.Path(path_type=Path), metavar="[SOURCE]...")
@db_option
@click.option("--suite", help="Put everything in these sources into one suite of this name.")
@click.option("--rebuild", is_flag=True, help="Read every source that still exists again.")
@click.option("--forget", is_flag=True, help="Take these sources out of the database instead.")
@format_option
def command(
    sources: tuple[Path, ...],
    db: Path,
    suite: str | None,
    rebuild: bool,
    forget: bool,
    output_format: str,
) -> None:
    """Read cards and results into the database.

    A SOURCE is a folder or a file in any supported format; the default is the current folder.
    The database then mirrors it. The exit status is 1 if something had to be left out.

    Example: benchdb ingest . ../harbor/jobs
    """
    from benchdb import _ingest
    from benchdb._core.text_tables import plain

    if forget and (suite or rebuild or not sources):
        raise click.UsageError("--forget takes at least one SOURCE, and no --suite or --rebuild.")
    # An ingest keeps many small objects and makes few cycles, so collecting often only costs time.
    gc.set_threshold(100_000)
    if not db.exists():
        _load_sqlite_utils_alone()
    if forget:
        summary = _ingest.forget(sources, db=db)
    else:
        summary = _ingest.ingest(
            sources, db=db, suite=suite, rebuild=rebuild, progress=sys.stderr.isatty()
        )
    problems = sorted(summary.problems, key=lambda problem: problem.severity)
    for problem in problems[:_MOST_PROBLEMS_SHOWN]:
        place = problem.path if problem.line is None else f"{problem.path}:{problem.line}"
        click.echo(plain(f"{problem.severity}: {place}: {problem.message}"), err=True)
    if len(problems) > _MOST_PROBLEMS_SHOWN:
        more = len(problems) - _MOST_PROBLEMS_SHOWN
        click.echo(f"... and {more} more, which `benchdb export problems` lists.", err=True)
    if output_format == "json":
        click.echo(json.dumps(dataclasses.asdict(summary), indent=2))
    else:
        click.echo(
            f"{summary.added} added, {summary.changed} changed, {summary.removed} removed, "
            f"{summary.unchanged} unchanged, {len(problems)} problem{'s' * (len(problems) != 1)}"
        )
    sys.exit(1 if any(problem.severity == "error" for problem in problems) else 0)


def _load_sqlite_utils_alone() -> None:
    """sqlite-utils imports pandas wherever it can, which would double a small first ingest."""
    if "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]
        try:
            import sqlite_utils  # noqa: F401
        finally:
            del sys.modules["pandas"]

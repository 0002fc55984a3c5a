import sys
from pathlib import Path

import click

from benchdb._cli.options import db_option

_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}


@click.command("export")
@click.argument("view")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="The file to write.  [default: standard output]",
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["csv", "jsonl", "parquet"], case_sensitive=False),
    help="The file format.  [default: by the ending of --output, else csv]",
)
@click.option(
    "--with-metrics", is_flag=True, help="Add a column for each metric to a list of runs."
)
@db_option
def command(view: str, output: Path, file_format: str | None, with_metrics: bool, db: Path) -> None:
    """Write a view or table as CSV, JSON lines or Parquet.

    \b
    Example:
      benchdb export run_details --with-metrics --output runs.csv
    """
    from benchdb._output.export.files import export_view, replacing

    if output == Path("-"):
        if file_format == "parquet" and sys.stdout.isatty():
            raise click.UsageError("Parquet is binary. Name a file with --output.")
        export_view(db, view, file_format or "csv", sys.stdout.buffer, with_metrics=with_metrics)
        sys.stdout.buffer.flush()
        return
    if output.exists() and db.exists() and output.samefile(db):
        raise click.UsageError(f"{output} is the database itself. Name another --output.")
    file_format = file_format or _FORMATS.get(output.suffix.lower())
    if file_format is None:
        raise click.UsageError(
            f"The ending of {output} names no format. Use .csv, .jsonl or .parquet, or --format."
        )
    with replacing(output) as stream:
        export_view(db, view, file_format, stream, with_metrics=with_metrics)
    click.echo(f"Wrote {output}", err=True)

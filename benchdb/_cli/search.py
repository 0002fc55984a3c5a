import dataclasses
from pathlib import Path

import click

from benchdb._cli.narrowing import only
from benchdb._cli.options import db_option, format_option, reading
from benchdb._cli.printing import print_json
from benchdb._core.text_tables import table


@click.command("search")
@click.argument("terms", nargs=-1, required=True)
@db_option
@only("suite")
@click.option(
    "--limit", type=click.IntRange(1, 10**6), default=20, show_default=True, help="Show this many."
)
@format_option
def command(
    terms: tuple[str, ...], db: Path, suite: str | None, limit: int, output_format: str
) -> None:
    """Find text in inputs, answers, transcripts, evidence and notes.

    A match holds every term, with punctuation as typed, ignoring case and accents. There are no
    operators. Exact phrases come first.

    \b
    Example:
      benchdb search gpt-4.1 '"timed out"'
    """
    from benchdb._analysis.search import hits, search

    with reading(db) as connection:
        query = " ".join(terms)
        matches = search(connection, query, suite, at_least=limit)
        found = hits(connection, query, matches.texts[:limit])
    if matches.has_more or len(matches.texts) > limit:
        click.echo(f"The first {limit:,} of {matches.total}. Raise --limit for more.", err=True)
    elif found:
        click.echo(f"{matches.total}.", err=True)
    if output_format == "json":
        print_json([dataclasses.asdict(hit) for hit in found])
    elif found:
        rows = [(hit.run, hit.place, hit.before + hit.match + hit.after) for hit in found]
        click.echo(table(("run", "in", "text"), rows, output_format))
    else:
        click.echo("Nothing matches.", err=True)

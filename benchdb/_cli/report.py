"""benchdb report"""

from contextlib import closing
from pathlib import Path

import click
from click.core import ParameterSource

from benchdb._cli.options import db_option, format_option

_REPORT_FILE = Path("RESULTS.md")
# Beyond this a suite's cards would bury its ranking under megabytes of tables.
_MOST_CARDS = 500


@click.command("report")
@click.option("--write", is_flag=True, help="Write RESULTS.md in the current folder.")
@click.option("--suite", metavar="NAME", help="Only this suite.")
@click.option("--card", metavar="NAME", help="Only this card.")
@click.option("--tag", help="Only the cards with this tag, ranked among themselves.")
@db_option
@format_option
@click.pass_context
def command(
    context: click.Context,
    write: bool,
    suite: str | None,
    card: str | None,
    tag: str | None,
    db: Path,
    output_format: str,
) -> None:
    """Show each suite's ranking, then each card's results.

    The same results always give the same bytes, so RESULTS.md can be committed.

    \b
    Example:
      benchdb report --write
    """
    from benchdb._analysis.opening import open_results
    from benchdb._analysis.report.gathering import gather_report
    from benchdb._execute.record.folders import write_atomically
    from benchdb._output.report.rendering import render_report
    from benchdb._store.database import explained_failures

    is_chosen = context.get_parameter_source("output_format") is not ParameterSource.DEFAULT
    if write and is_chosen and output_format != "markdown":
        raise click.UsageError("--write writes Markdown. Leave out --format, or redirect instead.")
    with closing(open_results(db)) as connection, explained_failures(db):
        most_cards = None if output_format == "json" else _MOST_CARDS
        report = gather_report(connection, suite=suite, card=card, tag=tag, most_cards=most_cards)
    if write:
        write_atomically(_REPORT_FILE, render_report(report, "markdown") + "\n")
        click.echo(f"Wrote {_REPORT_FILE}", err=True)
    else:
        click.echo(render_report(report, output_format))

"""benchdb report"""

from contextlib import closing
from pathlib import Path

import click
from click.core import ParameterSource

from benchdb._cli.narrowing import by_option, metric_option, tag_option, where_option
from benchdb._cli.options import db_option, format_option

_REPORT_FILE = Path("RESULTS.md")


@click.command("report")
@click.option("--write", is_flag=True, help="Write all of it to RESULTS.md in the current folder.")
@click.option("--all", "is_whole", is_flag=True, help="Show every suite, variant and system.")
@click.option("--cards", is_flag=True, help="Also show each card's results.")
@click.option("--suite", metavar="NAME", help="Only this suite.")
@click.option("--variant", metavar="NAME", help="Only this variant.")
@click.option("--card", metavar="NAME", help="Only this card.")
@tag_option
@where_option
@metric_option
@by_option
@db_option
@format_option
@click.pass_context
def command(
    context: click.Context,
    write: bool,
    is_whole: bool,
    cards: bool,
    suite: str | None,
    variant: str | None,
    card: str | None,
    tag: str | None,
    where: tuple[tuple[str, str], ...],
    metric: str | None,
    by: str | None,
    db: Path,
    output_format: str,
) -> None:
    """Show which system is best, or what moved since the last batch.

    Markdown and JSON hold everything. The same results always give the same bytes, so RESULTS.md
    can be committed.

    \b
    Example:
      benchdb report --metric faithfulness --by language
    """
    from benchdb._analysis.opening import open_results
    from benchdb._analysis.report.gathering import Report
    from benchdb._analysis.selection import Selection
    from benchdb._output.report.rendering import report_json, report_text
    from benchdb._store.database import explained_failures

    is_chosen = context.get_parameter_source("output_format") is not ParameterSource.DEFAULT
    if write and is_chosen and output_format != "markdown":
        raise click.UsageError("--write writes Markdown. Leave out --format, or redirect instead.")
    if (cards or card) and (where or metric):
        raise click.UsageError(
            "A card's section covers all its runs, on the main metric. To narrow by card, give "
            "--where card=NAME or --by card."
        )
    output_format = "markdown" if write else output_format
    cards = cards or bool(card) or output_format == "markdown"
    selection = Selection(
        suite=suite, variant=variant, card=card, tag=tag and tag.lower(), where=where
    )
    with closing(open_results(db)) as connection, explained_failures(db):
        report = Report(connection, selection, metric, by)
        if output_format == "json":
            text = report_json(report)
        else:
            text = report_text(
                report, output_format, is_brief=not (is_whole or cards), with_cards=cards
            )
    if write:
        from benchdb._output.export.files import replacing

        with replacing(_REPORT_FILE) as file:
            file.write(f"{text}\n".encode())
        click.echo(f"Wrote {_REPORT_FILE}", err=True)
    else:
        click.echo(text)

from pathlib import Path
from typing import Any

import click

from benchdb._cli.narrowing import by_option, metric_option, only, tag_option, where_option
from benchdb._cli.options import db_option, format_option, is_given, reading
from benchdb._core.writing import write_atomically

_REPORT_FILE = Path("RESULTS.md")


@click.command("report")
@click.option("--write", is_flag=True, help="Write all of it to RESULTS.md in the current folder.")
@click.option("--all", "is_whole", is_flag=True, help="Show every suite, variant and system.")
@click.option("--cards", is_flag=True, help="Also show each card's results.")
@only("suite", "variant", "card")
@tag_option
@where_option
@metric_option
@by_option
@db_option
@format_option
def command(
    write: bool,
    is_whole: bool,
    cards: bool,
    metric: str | None,
    by: str | None,
    db: Path,
    output_format: str,
    **narrowing: Any,
) -> None:
    """Show which system is best, or what moved since the last batch.

    Markdown and JSON hold everything. The same results always give the same bytes, so RESULTS.md
    can be committed.

    \b
    Example:
      benchdb report --metric faithfulness --by language
    """
    from benchdb._analysis.report.gathering import Report
    from benchdb._analysis.selection import Selection
    from benchdb._output.report.rendering import report_json, report_text

    selection = Selection(**narrowing)
    if write and is_given("output_format") and output_format != "markdown":
        raise click.UsageError("--write writes Markdown. Leave out --format, or redirect instead.")
    if (cards or selection.card) and (selection.where or metric):
        raise click.UsageError(
            "A card's section covers all its runs, on the main metric. To narrow by card, give "
            "--where card=NAME or --by card."
        )
    output_format = "markdown" if write else output_format
    cards = cards or bool(selection.card) or output_format == "markdown"
    with reading(db) as connection:
        report = Report(connection, selection, metric, by)
        if output_format == "json":
            text = report_json(report)
        else:
            text = report_text(
                report, output_format, is_brief=not (is_whole or cards), with_cards=cards
            )
    if write:
        write_atomically(_REPORT_FILE.resolve(), f"{text}\n")
        click.echo(f"Wrote {_REPORT_FILE}", err=True)
    else:
        click.echo(text)

"""benchdb check"""

import json
from dataclasses import asdict
from pathlib import Path

import click

from benchdb._cli.options import format_option, root_option

_MOST_LISTED = 20


@click.command("check")
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The benchmarked project, in which to look for the datasets and paths that cards cite.",
)
@click.option("--freeze", is_flag=True, help="Append each card's new version to VERSIONS.lock.")
@root_option
@format_option
@click.pass_context
def command(
    context: click.Context, workspace: Path | None, freeze: bool, root: Path, output_format: str
) -> None:
    """Find mistakes in cards, runs and settings.

    Each finding has its path, line and remedy. The exit status is 1 if
    any is an error, and 0 if there are only warnings.

    \b
    Example:
      benchdb check --workspace ../project
    """
    from benchdb._core.text_tables import plain, table
    from benchdb._core.wording import count
    from benchdb._execute.record.checking import check_tree
    from benchdb._execute.record.findings import as_line, has_errors

    report = check_tree(root, workspace=workspace, freezes=freeze)
    if output_format == "json":
        result = {
            "cards": report.cards,
            "runs": report.runs,
            "frozen": [{"card": card.id, "card_version": card.label} for card in report.frozen],
            "findings": [asdict(found) for found in report.findings],
        }
        click.echo(json.dumps(result, indent=2))
    elif output_format == "markdown" and report.findings:
        rows = [
            (found.path, found.line, found.severity, found.message) for found in report.findings
        ]
        click.echo(table(["path", "line", "severity", "message"], rows, output_format))
    else:
        for found in report.findings:
            click.echo(as_line(found))
    for card in report.frozen[:_MOST_LISTED]:
        click.echo(plain(f"Froze version {card.label} of {card.id}."), err=True)
    if more := report.frozen[_MOST_LISTED:]:
        click.echo(f"Froze {len(more)} more.", err=True)
    errors = sum(found.severity == "error" for found in report.findings)
    checked = f"{count(report.cards, 'card')} and {count(report.runs, 'run')}"
    tally = f"{count(errors, 'error')} and {count(len(report.findings) - errors, 'warning')}"
    click.echo(f"Checked {checked}: {tally}.", err=True)
    context.exit(int(has_errors(report.findings)))

import sys
from dataclasses import asdict
from pathlib import Path

import click

from benchdb._cli.options import FOLDER, format_option, root_option
from benchdb._cli.printing import print_json, tell
from benchdb._core.text_tables import table
from benchdb._core.wording import count

_MOST_LISTED = 20


@click.command("check")
@click.option(
    "--workspace",
    type=FOLDER,
    help="The benchmarked project, in which to look for the datasets and paths that cards cite.",
)
@click.option("--freeze", is_flag=True, help="Append each card's new version to VERSIONS.lock.")
@root_option
@format_option
def command(workspace: Path | None, freeze: bool, root: Path, output_format: str) -> None:
    """Find mistakes in cards, runs and settings.

    Each finding has its path, line and remedy. The exit status is 1 if
    any is an error, and 0 if there are only warnings.

    \b
    Example:
      benchdb check --workspace ../project
    """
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
        print_json(result)
    elif output_format == "markdown" and report.findings:
        rows = [(one.path, one.line, one.severity, one.message) for one in report.findings]
        click.echo(table(["path", "line", "severity", "message"], rows, output_format))
    else:
        for found in report.findings:
            click.echo(as_line(found))
    for card in report.frozen[:_MOST_LISTED]:
        tell(f"Froze version {card.label} of {card.id}.")
    if more := report.frozen[_MOST_LISTED:]:
        click.echo(f"Froze {len(more)} more.", err=True)
    errors = sum(found.severity == "error" for found in report.findings)
    checked = f"{count(report.cards, 'card')} and {count(report.runs, 'run')}"
    tally = f"{count(errors, 'error')} and {count(len(report.findings) - errors, 'warning')}"
    click.echo(f"Checked {checked}: {tally}.", err=True)
    sys.exit(int(has_errors(report.findings)))

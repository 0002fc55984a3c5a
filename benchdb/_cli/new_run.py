import os
from pathlib import Path
from typing import Any

import click

from benchdb._cli.options import root_option
from benchdb._cli.printing import tell


@click.command("new-run")
@click.argument("card_name", metavar="CARD")
@click.option("--model", required=True, help="The model under test.")
@click.option("--harness", required=True, help="The agent or chat program that drives it.")
@click.option("--setup", default="", help="What else tells this system apart, such as effort=high.")
@click.option("--variant", default="", help="A setting that changes the task, and is ranked apart.")
@click.option("--batch", help="A name for runs made together.  [default: the day]")
@click.option("--date", "day", metavar="YYYY-MM-DD", help="The day it ran.  [default: today]")
@root_option
def command(card_name: str, day: str | None, root: Path, **names: Any) -> None:
    """Make a folder for one run of CARD, and print its path.

    CARD is an id or a file. The folder's meta.yaml records the card version, the commit, the
    library versions that benchdb.yml asks for, and the hardware.

    \b
    Example:
      benchdb new-run example --model my-model --harness my-agent
    """
    from benchdb._cards import find_card
    from benchdb._core.settings import load_settings
    from benchdb._execute.record.environment import read_environment
    from benchdb._execute.record.findings import as_line, in_order
    from benchdb._execute.record.folders import runs_folder
    from benchdb._execute.record.freezing import version_findings
    from benchdb._execute.record.new_run import dated, open_run
    from benchdb._execute.record.stamp import card_keys, stamp

    settings = load_settings(root)
    card = find_card(root, card_name, settings)
    environment = read_environment(root, settings)
    stamped = stamp(card_keys(card), environment, **names)
    if day is not None:
        stamped = dated(stamped, day)
    folder = open_run(runs_folder(root, settings), card, stamped)
    click.echo(os.fspath(folder))
    tell(*(f"warning: {warning}" for warning in environment.warnings))
    tell(*map(as_line, in_order(version_findings(root, settings, only=card), ".")))

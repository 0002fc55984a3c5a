import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from benchdb._cli.options import ANY_FOLDER, finite, format_option, root_option
from benchdb._cli.platforms import require_posix
from benchdb._cli.printing import tell

_A_WEEK_S = 7 * 24 * 3600


def _sizes(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, ...]:
    parts = (text or "").replace(",", " ").split()
    # A leading zero shows that a comma stood for thousands, as in 1,000.
    if not all(part.isdecimal() and not part.startswith("0") and len(part) < 19 for part in parts):
        raise click.BadParameter("Give positive whole numbers, such as 10,100,1000.")
    return tuple(map(int, parts))


def _tolerance(flag: str, default: float, about: str) -> Callable[[Any], Any]:
    kind = click.FloatRange(min=0)
    return click.option(
        flag, type=kind, default=default, show_default=True, callback=finite, help=about
    )


@click.command("time")
@click.option("--baseline", metavar="CMD", required=True, help="The old shell command.")
@click.option("--candidate", metavar="CMD", required=True, help="The new shell command.")
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    help="How often to run each command.",
)
@click.option(
    "--size",
    type=click.IntRange(min=1),
    help="The size in real use, for {size} in the commands.  [default: the first of --sizes]",
)
@click.option(
    "--sizes",
    metavar="N,N,...",
    callback=_sizes,
    help="Also try these sizes, to find where the candidate overtakes.",
)
@_tolerance("--rtol", 1e-9, "Two numbers agree if they differ by at most this share of the larger.")
@_tolerance("--atol", 1e-12, "They also agree if they differ by at most this much.")
@click.option(
    "--timeout",
    "timeout_s",
    metavar="SECONDS",
    type=click.FloatRange(min=0, max=_A_WEEK_S, min_open=True),
    default=3600,
    show_default=True,
    callback=finite,
    help="The longest that one process may take.",
)
@click.option(
    "--evidence",
    metavar="FOLDER",
    type=ANY_FOLDER,
    help="Enter the figures in this folder's evidence.json, which is made if need be.",
)
@click.option("--card", help="The id or path of the card that the evidence is for.")
@root_option
@format_option
def command(
    evidence: Path | None, card: str | None, root: Path, output_format: str, **schedule: Any
) -> None:
    """Time a new command against an old one.

    Both run in turn, in fresh processes, so start-up and compilation count. The numbers that they
    print are compared. Output such as warm_s=0.02 or recompiles=3 is shown, not compared.

    The exit status is 1 if a command fails or the numbers differ.

    \b
    Example:
      benchdb time --baseline "python old.py" --candidate "python new.py"
    """
    require_posix("time")

    from benchdb._execute.timing.evidence import enter_timing, open_evidence
    from benchdb._execute.timing.measuring import Schedule, time_commands
    from benchdb._execute.timing.rendering import render_timing

    if card and not evidence:
        raise click.UsageError("--card says how to fill in --evidence. Give both or neither.")
    if evidence and schedule["sizes"] and schedule["size"] is None:
        raise click.UsageError("Evidence is about the size in real use. Give it with --size.")
    plan = Schedule(**schedule)
    evidence_file = open_evidence(evidence, card, root) if evidence else None
    timing = time_commands(plan, root)
    tell(*(f"Warning: {warning}" for warning in timing.warnings))
    click.echo(render_timing(timing, output_format))
    if evidence_file:
        enter_timing(evidence_file, timing)
        click.echo(f"Wrote {evidence_file.path}", err=True)
    if timing.disagrees:
        sys.exit(1)

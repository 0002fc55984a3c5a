"""benchdb run"""

import sys
from pathlib import Path
from typing import Any

import click

from benchdb._cli.options import format_option, root_option

_INTERRUPTED = 130


def one_line(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and not (value.strip() and value.isprintable()):
        raise click.BadParameter("give one line of text.")
    return value and value.strip()


@click.command("run")
@click.argument("cards", metavar="CARD...", nargs=-1, required=True)
@click.option("--profile", callback=one_line, help="An endpoint, from benchdb.yml's `profiles`.")
@click.option("--harness", callback=one_line, help="A headless agent, from harnesses.yaml.")
@click.option("--oracle", is_flag=True, help="Run only the cards' reference solutions.")
@click.option("--model", callback=one_line, help="The agent's model, or one for the profile's.")
@click.option(
    "--lang",
    "languages",
    multiple=True,
    help="A YAML card's language; repeatable.  [default: its first that can be run]",
)
@click.option(
    "--repeats",
    type=click.IntRange(1, 1000),
    default=1,
    show_default=True,
    help="Scored runs of each card in the batch.",
)
@click.option(
    "--jobs", type=click.IntRange(1, 64), default=1, show_default=True, help="Runs at a time."
)
@click.option("--variant", default="", help="A setting that must not be pooled with others.")
@click.option(
    "--batch",
    callback=one_line,
    help="The batch's name. Its finished runs are not repeated.  [default: a new one]",
)
@click.option("--repair", is_flag=True, help="Let the model mend a failed program once.")
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Another checkout for the agent to start from.",
)
@click.option("--dry-run", is_flag=True, help="Show what would be run, and run nothing.")
@click.option("--no-sandbox", is_flag=True, help="Run model-written code with all your rights.")
@root_option
@format_option
def command(oracle: bool, dry_run: bool, output_format: str, **options: Any) -> None:
    """Run cards against a model or an agent, and record each run.

    CARD is a card's id, its file, or a folder of cards. A card whose reference solution does not
    score 100 is reported as broken and not run. After an interruption, the same call resumes.

    Exits 1 if a card is broken or a run ended in an error. A score of 0 is no error.

    \b
    Examples:
        benchdb run cards --oracle
        benchdb run cards/python --profile smollm2-360m --repeats 3
        benchdb run maze_path --harness claude-code --model sonnet
    """
    if sum(map(bool, (options["profile"], options["harness"], oracle))) != 1:
        raise click.UsageError("Give one of --profile, --harness and --oracle.")
    if options["harness"] and not options["model"]:
        raise click.UsageError("--harness needs --model.")
    if oracle and options["model"]:
        raise click.UsageError("--oracle runs no model. Leave out --model.")
    if options["repair"] and not options["profile"]:
        raise click.UsageError("--repair needs --profile.")
    if options["workspace"] and options["profile"]:
        raise click.UsageError("--workspace is for agents. Leave it out with --profile.")

    from tqdm import tqdm

    from benchdb._core.text_tables import plain
    from benchdb._run.batch import preview, run_batch
    from benchdb._run.plan import Request, make_plan
    from benchdb._run.summary import render_summary

    def tell(message: str) -> None:
        tqdm.write(plain(message), file=sys.stderr)

    plan = make_plan(Request(**options), tell)
    summary = preview(plan) if dry_run else run_batch(plan, tell)
    click.echo(render_summary(summary, output_format))
    if summary.stopped == "interrupted":
        sys.exit(_INTERRUPTED)
    if summary.errors or summary.broken:
        sys.exit(1)

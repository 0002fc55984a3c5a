import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, BinaryIO

import click

from benchdb._cli.options import FOLDER, format_option, is_given, jobs_option, root_option
from benchdb._cli.platforms import require_posix
from benchdb._cli.printing import tell_above_progress

_INTERRUPTED = 130
_SET_BY_A_PLAN = ("cards", "tags", "oracle", "models", "languages", "repeats", "variant", "repair")


def one_line(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and not (value.strip() and value.isprintable()):
        raise click.BadParameter("give one line of text.")
    return value and value.strip()


def _lines(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[Any]:
    return [one_line(context, parameter, value) for value in values]


def _repeatable(flag: str, name: str, about: str) -> Callable[[Any], Any]:
    return click.option(
        flag, name, metavar="NAME", multiple=True, callback=_lines, help=f"{about}; repeatable."
    )


@click.command("run")
@click.argument("cards", metavar="[CARD]...", nargs=-1)
@_repeatable("--profile", "profiles", "An endpoint, from benchdb.yml's `profiles`")
@_repeatable("--harness", "harnesses", "claude-code, codex, or an agent in harnesses.yaml")
@click.option("--oracle", is_flag=True, help="Run only the cards' reference solutions.")
@click.option(
    "--plan",
    type=click.File("rb"),
    metavar="FILE",
    help="Make the runs that `benchdb plan --format json` lists; - reads standard input.",
)
@_repeatable("--model", "models", "The agent's model, or one in place of the profile's")
@click.option(
    "--system",
    "systems",
    metavar="FILE|NAME=TEXT",
    multiple=True,
    help="A system prompt, whose name is the run's setup; repeatable.",
)
@click.option(
    "--judge", metavar="PROFILE", callback=one_line, help="Have this model judge the runs."
)
@_repeatable("--tag", "tags", "Only the cards with this tag")
@click.option(
    "--lang",
    "languages",
    multiple=True,
    help="A YAML card's language; repeatable.  [default: its first runnable one]",
)
@click.option(
    "--repeats",
    type=click.IntRange(1, 1000),
    default=1,
    show_default=True,
    help="Runs of each card by each model.",
)
@jobs_option
@click.option("--variant", default="", help="A setting that changes the task, and is ranked apart.")
@click.option(
    "--batch",
    callback=one_line,
    help="The batch's name. Its finished runs are not repeated.  [default: a new one]",
)
@click.option("--repair", is_flag=True, help="Give a failed program a second try.")
@click.option(
    "--workspace",
    type=FOLDER,
    help="Another checkout for the agent to start from.",
)
@click.option("--dry-run", is_flag=True, help="Show what would be run, and run nothing.")
@click.option("--no-sandbox", is_flag=True, help="Run model-written code with all your rights.")
@root_option
@format_option
def command(
    oracle: bool,
    plan: BinaryIO | None,
    judge: str | None,
    dry_run: bool,
    output_format: str,
    **options: Any,
) -> None:
    """Run cards against models or agents, and record the runs.

    CARD is a card's id, its file, a dataset, or a folder of cards. Checks are scored at once;
    judged criteria stay pending unless --judge is given. A card whose reference solution does not
    score 100 is reported as broken and not run. After an interruption, the same call resumes.

    The exit status is 1 if a card is broken, a run ended in an error or the judge could not finish
    one. A score of 0 is not an error.

    \b
    Examples:
      benchdb run cards --oracle
      benchdb run cards --profile small --profile large --judge large
      benchdb run cards/quiz.csv --profile small --system terse.txt --system patient.txt
      benchdb run --tag difficulty:hard --harness claude-code --model sonnet
      benchdb plan --format json | benchdb run --plan -
    """
    require_posix("run")
    if plan:
        _check_call_with_plan()
    else:
        _check_call(oracle, judge, options)

    from benchdb._execute.judge.judging import Judge
    from benchdb._execute.run.agenda import Request, make_agenda
    from benchdb._execute.run.batch import preview, run_batch
    from benchdb._execute.run.from_plan import follow_plan
    from benchdb._execute.run.profiles import find_profile
    from benchdb._execute.run.summary import render_summary

    request, tell = Request(**options), tell_above_progress
    agenda = follow_plan(plan, request, tell) if plan else make_agenda(request, tell)
    profile = find_profile(agenda.settings, judge) if judge else None
    if dry_run:
        summary = preview(agenda)
    else:
        model_judge = Judge(agenda.root, profile, tell=tell) if profile else None
        summary = run_batch(agenda, model_judge, tell)
    click.echo(render_summary(summary, output_format))
    if summary.stopped == "interrupted":
        sys.exit(_INTERRUPTED)
    if summary.has_faults:
        sys.exit(1)


def _check_call_with_plan() -> None:
    for parameter in command.params:
        if parameter.name in _SET_BY_A_PLAN and is_given(parameter.name):
            name = parameter.opts[0] if isinstance(parameter, click.Option) else "CARD"
            raise click.UsageError(f"The plan says what to run. Leave out {name}.")


def _check_call(oracle: bool, judge: str | None, options: Mapping[str, Any]) -> None:
    if not options["cards"] and not options["tags"]:
        raise click.UsageError("Say what to run: give a CARD, --tag or --plan.")
    if sum(map(bool, (options["profiles"], options["harnesses"], oracle))) != 1:
        raise click.UsageError("Give one of --profile, --harness and --oracle.")
    if options["harnesses"] and not options["models"]:
        raise click.UsageError("--harness needs --model.")
    if oracle and (options["models"] or options["systems"] or judge):
        raise click.UsageError("--oracle runs no model. Leave out --model, --system and --judge.")
    if options["repair"] and not options["profiles"]:
        raise click.UsageError("--repair needs --profile.")
    if options["workspace"] and options["profiles"]:
        raise click.UsageError("--workspace is for agents. Leave it out with --profile.")

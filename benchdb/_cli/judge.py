import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchdb._cli.narrowing import narrowing_options, only, tag_option, where_option
from benchdb._cli.options import FOLDER, db_option, format_option, jobs_option, reading, root_option
from benchdb._cli.platforms import require_posix
from benchdb._cli.printing import print_json, tell, tell_above_progress
from benchdb._core.text_tables import plain, table
from benchdb._core.wording import count, dollars

if TYPE_CHECKING:
    from benchdb._execute.judge.judging import JudgedRun
    from benchdb._execute.judge.stored_runs import Tally


@click.command("judge")
@click.argument(
    "folders",
    metavar="[RUN]...",
    nargs=-1,
    type=FOLDER,
)
@click.option("--profile", required=True, help="The judge, from benchdb.yml's `profiles`.")
@click.option(
    "--criterion",
    "typed",
    metavar="NAME=TEXT",
    multiple=True,
    help="Judge the database's answers by this, as the metric NAME; repeatable.  "
    "[default: benchdb.yml's `criteria`]",
)
@click.option("--causes", is_flag=True, help="Sort the database's wrong answers into a few causes.")
@click.option("--name", help="The name that its awards go under.  [default: its model]")
@click.option("--review", is_flag=True, help="Also write review.md, on where the model struggled.")
@jobs_option
@narrowing_options
@only("batch")
@tag_option
@where_option
@db_option
@root_option
@format_option
def command(
    folders: tuple[Path, ...],
    profile: str,
    typed: tuple[str, ...],
    causes: bool,
    name: str | None,
    review: bool,
    jobs: int,
    db: Path,
    root: Path,
    output_format: str,
    **narrowing: Any,
) -> None:
    """Have a model judge run folders by their rubrics, or any answers by a criterion.

    RUN is a run's folder, or a folder of runs; by default, all pending runs. The awards go into
    score.NAME.md. Verdicts on a criterion go into judgements/, beside the database. No source or
    other judgement is overwritten. If a run is left open, the exit status is 1: call it again to
    resume.

    \b
    Examples:
      benchdb judge --profile referee
      benchdb judge --profile referee --criterion "polite=The reply is polite" --suite support
    """
    require_posix("judge")
    from benchdb._analysis.selection import Selection, refuse_unknown_names
    from benchdb._core.settings import load_settings
    from benchdb._execute.judge.judging import Judge
    from benchdb._execute.judge.stored_runs import StoredRuns, criteria
    from benchdb._execute.record.finding_runs import pending_runs, runs_in
    from benchdb._execute.run.profiles import find_profile

    settings, selection = load_settings(root), Selection(**narrowing)
    referee = find_profile(settings, profile)
    judge = Judge(root, referee, tell=tell_above_progress, reviews=review, name=name)
    is_for_stored = bool(typed or causes or selection != Selection())
    if is_for_stored and (folders or review):
        raise click.UsageError("RUN and --review go with rubrics. Leave them out.")
    wanted = criteria(settings, typed) if typed or not (causes or folders or review) else {}
    if is_for_stored and not (wanted or causes):
        raise click.UsageError("Say what to judge these runs by, with --criterion.")
    runs = [] if is_for_stored else runs_in(folders) if folders else pending_runs(root)
    faults = 0
    if runs or not (wanted or causes):
        faults += _print_outcomes(judge.judge_all(runs, jobs), judge.name, review, output_format)
    if wanted or causes:
        with reading(db) as connection:
            refuse_unknown_names(connection, selection)
            stored = StoredRuns(connection, db, selection, judge, jobs)
            for metric, criterion in wanted.items():
                stored.refuse_recorded(metric)
                stored.refuse_mixing(metric, criterion)
            tallies = [stored.measure(*criterion) for criterion in wanted.items()]
            tallies += stored.sort_wrong_answers() if causes else ()
        faults += _print_tallies(tallies, output_format, beside_json=bool(runs))
    sys.exit(int(faults > 0))


def _print_tallies(tallies: "list[Tally]", output_format: str, *, beside_json: bool) -> int:

    if output_format == "json" and not beside_json:
        print_json(list(map(asdict, tallies)))
    for tally in tallies:
        for fault, run in {fault: run for run, fault in tally.faults.items()}.items():
            tell(f"{run}: {fault}")
        tell(
            f"{tally.question}: judged {count(tally.judged, 'run')}; "
            f"{len(tally.faults)} left open, {tally.judged_before} judged before."
            + (f" The judge cost {dollars(tally.cost_usd)}." if tally.cost_usd else "")
        )
    tell("Next: benchdb ingest" if tallies else "No run has the cause `wrong answer`.")
    return sum(len(tally.faults) for tally in tallies)


def _print_outcomes(
    outcomes: "list[JudgedRun]", name: str, review: bool, output_format: str
) -> int:

    results = [_result(outcome) for outcome in outcomes]
    if output_format == "json":
        print_json(results)
    elif results:
        rows = ([one["path"], one["status"], _number(one["score"]), _note(one)] for one in results)
        header = ["path", "status", f"score by {plain(name)}", "note"]
        click.echo(table(header, rows, output_format))
    faulty = sum(bool(outcome.faults) for outcome in outcomes)
    judged = sum(not (outcome.faults or outcome.skipped) for outcome in outcomes)
    reviews = sum(outcome.is_reviewed for outcome in outcomes)
    cost_usd = sum(outcome.cost_usd or 0 for outcome in outcomes)
    is_priced = cost_usd and all(outcome.cost_usd is not None for outcome in outcomes)
    if outcomes:
        tell(
            f"Judged {count(judged, 'run')}; {faulty} left open, "
            f"{len(outcomes) - judged - faulty} skipped."
            + (f" Wrote {count(reviews, 'review')}." if review else "")
            + (f" The judge cost {dollars(cost_usd)}." if is_priced else "")
            + (" Next: benchdb ingest" if judged or reviews else "")
        )
    else:
        tell("No run is pending. Name a folder of runs for a second opinion, or a --criterion.")
    return faulty


def _result(outcome: "JudgedRun") -> dict[str, Any]:
    return {
        "path": os.path.relpath(outcome.folder),
        "status": outcome.run and outcome.run.status,
        "judge": outcome.judge,
        "score": outcome.score,
        "cost_usd": outcome.cost_usd,
        "faults": outcome.faults,
        "skipped": outcome.skipped,
        "reviewed": outcome.is_reviewed,
    }


def _number(score: float | None) -> str | None:
    return None if score is None else f"{score:g}"


def _note(result: dict[str, Any]) -> str:
    return "; ".join(result["faults"]) or result["skipped"] or ""

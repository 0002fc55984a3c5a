"""benchdb judge"""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchdb._cli.options import format_option, root_option
from benchdb._core.platforms import require_posix

if TYPE_CHECKING:
    from benchdb._execute.judge.judging import JudgedRun


@click.command("judge")
@click.argument(
    "folders",
    metavar="[RUN]...",
    nargs=-1,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--profile", required=True, help="The judge, from benchdb.yml's `profiles`.")
@click.option("--name", help="The name that its awards go under.  [default: its model]")
@click.option("--review", is_flag=True, help="Also write review.md, on where the model struggled.")
@click.option(
    "--jobs", type=click.IntRange(1, 64), default=1, show_default=True, help="Runs at a time."
)
@root_option
@format_option
@click.pass_context
def command(
    context: click.Context,
    folders: tuple[Path, ...],
    profile: str,
    name: str | None,
    review: bool,
    jobs: int,
    root: Path,
    output_format: str,
) -> None:
    """Have a model judge each RUN, or all pending runs.

    RUN is a run's folder, or a folder of runs. The awards go into score.NAME.md, so no other
    judgement is overwritten. A criterion with no valid award stays blank, and the exit status is
    then 1. Call it again to resume.

    \b
    Example:
      benchdb judge --profile referee
    """
    require_posix("judge")
    from benchdb._core.settings import load_settings
    from benchdb._core.text_tables import plain, table
    from benchdb._core.wording import count, dollars
    from benchdb._execute.judge.choosing import pending_runs, runs_in
    from benchdb._execute.judge.judging import Judge
    from benchdb._execute.run.profiles import find_profile

    def tell(message: str) -> None:
        click.echo(plain(message), err=True)

    judge_profile = find_profile(load_settings(root), profile)
    judge = Judge(root, judge_profile, tell=tell, reviews=review, name=name)
    outcomes = judge.judge_all(runs_in(folders) if folders else pending_runs(root), jobs)
    results = [_result(outcome) for outcome in outcomes]
    if output_format == "json":
        click.echo(json.dumps(results, indent=2))
    elif results:
        rows = ([one["path"], one["status"], _number(one["score"]), _note(one)] for one in results)
        click.echo(
            table(["path", "status", f"score by {plain(judge.name)}", "note"], rows, output_format)
        )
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
        tell("No run is pending. Name a folder of runs for a second opinion.")
    context.exit(int(faulty > 0))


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

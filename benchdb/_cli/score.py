import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchdb._cli.options import FOLDER, format_option, is_given, root_option
from benchdb._cli.printing import print_json, tell
from benchdb._core.text_tables import table
from benchdb._core.wording import percent

if TYPE_CHECKING:
    from benchdb._execute.record.totals import Scoring

_COLUMNS = ("path", "status", "score", "points", "max_points", "machine", "judged", "judge")


@click.command("score")
@click.argument(
    "folders",
    metavar="RUN...",
    nargs=-1,
    required=True,
    type=FOLDER,
)
@click.option(
    "--judge",
    metavar="NAME",
    help="Who judged the run. A second judge gets a score sheet of their own.",
)
@click.option("--card", help="The weighted card for an evidence.json that names none.")
@root_option
@format_option
def command(
    folders: tuple[Path, ...],
    judge: str | None,
    card: str | None,
    root: Path,
    output_format: str,
) -> None:
    """Validate and total each RUN folder.

    Fills in the criteria that have checks, and stores the totals in meta.yaml. For an
    evidence.json, it writes a scorecard. The exit status is 1 if a run cannot be scored yet.

    \b
    Example:
      benchdb score runs/example/2026-03-02_my-model_* --judge my-judge
    """
    from benchdb._cards.weighted.rendering import render_scorecard
    from benchdb._execute.record.findings import as_line, has_errors, in_order
    from benchdb._execute.record.totals import Scorer

    scorer = Scorer(root if is_given("root") else None, card=card, judge=judge)
    scorings = {folder: scorer.score(folder) for folder in dict.fromkeys(folders)}
    findings = in_order((found for each in scorings.values() for found in each.findings), ".")
    tell(*map(as_line, findings))
    if output_format == "json":
        results = [each.scorecard or _summary(path, each) for path, each in scorings.items()]
        print_json(results[0] if len(folders) == 1 else results)
    else:
        cards = [each.scorecard for each in scorings.values() if each.scorecard]
        parts = [render_scorecard(scorecard, output_format) for scorecard in cards]
        summaries = [_summary(path, each) for path, each in scorings.items() if each.run]
        if summaries:
            rows = ([_cell(summary[name]) for name in _COLUMNS] for summary in summaries)
            parts.append(table(_COLUMNS, rows, output_format))
        opinions = [
            (summary["path"], one["judge"], _cell(one["score"]))
            for summary in summaries
            for one in summary["judgements"]
        ]
        if opinions:
            parts.append(table(("path", "judge", "score"), opinions, output_format))
        click.echo("\n\n".join(parts), nl=bool(parts))
    sys.exit(int(has_errors(findings)))


def _summary(folder: Path, scoring: "Scoring") -> dict[str, Any]:
    from benchdb._execute.record.findings import in_order
    from benchdb._execute.record.totals import points_of

    summary: dict[str, Any] = dict.fromkeys(_COLUMNS) | {"path": os.fspath(folder)}
    if run := scoring.run:
        summary |= {"status": run.status, "judge": run.judge}
    if run and run.points is not None and run.max_points:
        score = percent(run.points, run.max_points)
        summary |= {"score": score, "points": run.points, "max_points": run.max_points}
        kinds = {row.kind for row in run.criteria} & {"machine", "judged"}
        summary |= {kind: points_of(run, kind) for kind in kinds}
    summary["judgements"] = [
        {"judge": one.judge, "score": percent(one.points, one.max_points)}
        for one in (run.judgements if run else ())
    ]
    return summary | {"findings": [asdict(found) for found in in_order(scoring.findings, ".")]}


def _cell(value: object) -> object:
    return f"{value:g}" if isinstance(value, float) else value

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from benchdb._cli.narrowing import narrowing_options, tag_option, where_option
from benchdb._cli.options import db_option, format_option, root_option, table_options, table_reading
from benchdb._cli.printing import print_json, tell
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.text_tables import plain, table
from benchdb._core.wording import count, some
from benchdb._core.writing import write_atomically


@click.group()
def command() -> None:
    """Save results in a small file, to compare later runs with.

    \b
    Example:
      benchdb baseline save main batch:nightly-42
    """


@command.command()
@click.argument("name")
@click.argument("selector")
@click.option(
    "--keep",
    type=click.IntRange(min=1),
    metavar="N",
    help="Add to the baseline instead of replacing it, and keep its newest N batches.",
)
@click.option(
    "--with-answers", is_flag=True, help="Keep the answers too, to show them before and after."
)
@narrowing_options
@tag_option
@where_option
@table_options
@db_option
@root_option
def save(
    name: str,
    selector: str,
    keep: int | None,
    with_answers: bool,
    db: Path,
    root: Path,
    **narrowing: Any,
) -> None:
    """Write baselines/NAME.jsonl, replacing an earlier baseline of that name.

    SELECTOR is any side that `benchdb compare` takes.

    \b
    Example:
      benchdb baseline save main date:2026-01-01..2026-01-07
    """
    from benchdb._analysis.comparisons.baselines import (
        baseline_path,
        baseline_text,
        load_baseline,
        refuse_foreign_file,
    )
    from benchdb._analysis.comparisons.checks import unfinished_batches
    from benchdb._analysis.comparisons.records import SavedRecords
    from benchdb._analysis.comparisons.rolling import rolled
    from benchdb._analysis.comparisons.sides import Side
    from benchdb._analysis.selection import Selection
    from benchdb._ingest.sides import selector_to_store, sources

    path = baseline_path(root, name)
    refuse_foreign_file(path)
    tables = table_reading(narrowing)
    within = Selection(**narrowing)
    with sources(db, root, within, **tables) as found:
        side = found.side(selector)
        if batches := unfinished_batches(side):
            message = f"Batch {some(batches)} did not finish, so it cannot be a baseline."
            raise BenchdbError(plain(f"{message} Run it again, or name another."))
        runs = [run.run for run in side.runs]
        side = replace(side, records=SavedRecords.of(side.records, runs, with_answers=with_answers))
        tell(*(f"Left out as unreadable: {problem}" for problem in side.unreadable))
        if keep:
            nothing = Side(label=name, kind="baseline", records=SavedRecords())
            side = rolled(load_baseline(root, name)[0] if path.exists() else nothing, side, keep)
        tell(*side.notes)
        text = baseline_text(side, selector_to_store(selector, within))
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, text)
    if retired := sorted({card for _, card, *_ in side.retired}):
        tell(
            f"The last evaluation lacks {count(len(retired), 'card')} ({some(retired)}), which the "
            "gate will test only if the head has them."
        )
    cards = count(len({(run.suite, run.card) for run in side.runs}), "card")
    click.echo(f"Saved {count(len(side.runs), 'run')} of {cards} to {path}. Commit that file.")
    if side.unreadable:
        sys.exit(1)


@command.command("list")
@db_option
@root_option
@format_option
def list_baselines(db: Path, root: Path, output_format: str) -> None:
    """List the saved baselines. It needs no database.

    \b
    Example:
      benchdb baseline list --format json
    """
    from benchdb._analysis.comparisons.baselines import baseline_names, describe_baseline

    names, rows = baseline_names(root), []
    for name in names:
        try:
            rows.append(describe_baseline(root, name))
        except InputError as error:
            tell(error)
    if output_format == "json":
        print_json(rows)
    elif rows:
        header = [key.replace("_", " ").capitalize() for key in rows[0]]
        click.echo(table(header, [list(row.values()) for row in rows], output_format))
    elif not names:
        click.echo("No baselines yet. Save one with `benchdb baseline save NAME SELECTOR`.")
    if len(rows) < len(names):
        sys.exit(1)

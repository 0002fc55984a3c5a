"""benchdb ingest"""

import dataclasses
import gc
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchdb._cli.options import db_option, format_option
from benchdb._core.wording import count

if TYPE_CHECKING:
    from benchdb._core.records import Problem
    from benchdb._ingest import IngestSummary

_MOST_PROBLEMS_SHOWN = 30
_MOST_OF_ONE_WARNING = 5
_MOST_LAYOUTS_SHOWN = 4


@click.command("ingest")
@click.argument("sources", nargs=-1, type=click.Path(path_type=Path), metavar="[SOURCE]...")
@db_option
@click.option("--suite", help="Put everything in these sources into one suite of this name.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=NAME",
    help="Take a field, such as model, card or score, from this column of a table.",
)
@click.option(
    "--set", "values", multiple=True, metavar="FIELD=VALUE", help="Set a field for every row."
)
@click.option(
    "--word", "words", multiple=True, metavar="WORD=SCORE", help="Score a word, as in timeout=0."
)
@click.option(
    "--files",
    multiple=True,
    metavar="PATTERN",
    help="Read the tables whose path ends like this, such as '{model}/*.csv'.",
)
@click.option("--rebuild", is_flag=True, help="Reread every source that still exists.")
@click.option("--forget", is_flag=True, help="Take these sources out of the database instead.")
@format_option
def command(
    sources: tuple[Path, ...],
    db: Path,
    suite: str | None,
    columns: tuple[str, ...],
    values: tuple[str, ...],
    words: tuple[str, ...],
    files: tuple[str, ...],
    rebuild: bool,
    forget: bool,
    output_format: str,
) -> None:
    """Read cards and results into the database.

    A SOURCE is a table (CSV, JSON lines and others), another tool's results, or a folder of these
    or of run folders. The default is the current folder. Runs are added, updated and removed to
    match it. The exit status is 1 if something had to be left out.

    \b
    Example:
      benchdb ingest scores.csv --column model=System --column score=Passed
    """
    from benchdb import _ingest
    from benchdb._core.text_tables import plain

    if forget and (suite or rebuild or columns or values or words or files or not sources):
        raise click.UsageError("--forget takes at least one SOURCE, and no option but --db.")
    # An ingest keeps many small objects and makes few cycles, so collecting often only costs time.
    gc.set_threshold(100_000)
    if not db.exists():
        _load_sqlite_utils_alone()
    if forget:
        summary = _ingest.forget(sources, db=db)
    else:
        summary = _ingest.ingest(
            sources,
            db=db,
            suite=suite,
            rebuild=rebuild,
            progress=sys.stderr.isatty(),
            columns=_pairs("--column", columns),
            values={key: ", ".join(given) for key, given in _pairs("--set", values).items()},
            words={key: given[-1] for key, given in _pairs("--word", words).items()},
            files=files,
        )
    problems = sorted(summary.problems, key=lambda problem: problem.severity)
    for line in _problem_lines(problems):
        click.echo(plain(line), err=True)
    if output_format == "json":
        click.echo(json.dumps(dataclasses.asdict(summary), indent=2))
    else:
        for line in _closing_lines(summary):
            click.echo(plain(line), err=True)
        click.echo(
            f"{summary.added} added, {summary.changed} changed, {summary.removed} removed, "
            f"{summary.unchanged} unchanged, {len(problems)} problem{'s' * (len(problems) != 1)}"
        )
    sys.exit(1 if any(problem.severity == "error" for problem in problems) else 0)


def _pairs(flag: str, given: tuple[str, ...]) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise click.UsageError(f"{flag} {pair} has no `=`. Write it as in `model=System`.")
        pairs.setdefault(key, []).append(value)
    return pairs


def _problem_lines(problems: list["Problem"]) -> Iterator[str]:
    """A warning that many files share is shown once."""
    uses = Counter(problem.message for problem in problems if problem.severity == "warning")
    shared: set[str] = set()
    shown = 0
    for problem in problems:
        if shown < _MOST_PROBLEMS_SHOWN and problem.message not in shared:
            place = problem.path if problem.line is None else f"{problem.path}:{problem.line}"
            # An annotation to paste stands on lines of its own.
            yield from re.split(r"\n(?=- \{)", f"{problem.severity}: {place}: {problem.message}")
            shown += 1
            if uses[problem.message] > _MOST_OF_ONE_WARNING:
                shared.add(problem.message)
    if more := len(problems) - shown:
        yield f"... and {more} more, which `benchdb export problems` lists."


def _closing_lines(summary: "IngestSummary") -> Iterator[str]:
    for layout in summary.columns[:_MOST_LAYOUTS_SHOWN]:
        yield f"Columns: {layout}."
    if (more := len(summary.columns) - _MOST_LAYOUTS_SHOWN) > 0:
        yield f"... and {count(more, 'more layout')}, which --format json lists."
    if summary.formats:
        read = (f"{count(runs, f'{name} run')}" for name, runs in summary.formats.items())
        yield f"Read {', '.join(read)}."
    if summary.passed_over:
        files = count(summary.passed_over, "file")
        yield f"Passed over {files} that may hold results. The warnings say how to read them."


def _load_sqlite_utils_alone() -> None:
    """sqlite-utils imports pandas wherever it can, which would double a small first ingest."""
    if "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]
        try:
            import sqlite_utils  # noqa: F401
        finally:
            del sys.modules["pandas"]

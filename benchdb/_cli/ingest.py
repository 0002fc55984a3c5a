import dataclasses
import gc
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchdb._cli.options import db_option, format_option, table_options, table_reading
from benchdb._cli.printing import print_json, tell
from benchdb._core.questions import ANSWERS_FOLLOW, Answer, Question
from benchdb._core.text_tables import plain
from benchdb._core.wording import count

if TYPE_CHECKING:
    from benchdb._core.records import Problem
    from benchdb._ingest import IngestSummary

_MOST_PROBLEMS_SHOWN = 30
_MOST_OF_ONE_WARNING = 5
# The options that a question's answer may hold, with their parameters.
_CHOICES = {
    "--column": "columns",
    "--set": "values",
    "--word": "words",
    "--files": "files",
    "--metric": "metrics",
}


@click.command("ingest")
@click.argument("sources", nargs=-1, type=click.Path(path_type=Path), metavar="[SOURCE]...")
@db_option
@click.option("--suite", help="Put everything in these sources into one suite of this name.")
@table_options
@click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="NAME[:SETTINGS]",
    help="Name the main metric, or describe one, as in wer:lower or bleu:main,maximum=100.",
)
@click.option("--dry-run", is_flag=True, help="Print how the sources are read, and store nothing.")
@click.option("--rebuild", is_flag=True, help="Reread every source that still exists.")
@click.option("--forget", is_flag=True, help="Take these sources out of the database instead.")
@format_option
def command(
    sources: tuple[Path, ...], db: Path, forget: bool, output_format: str, **options: Any
) -> None:
    """Read cards and results into the database.

    A SOURCE is a table (CSV, JSON and others), another tool's results, or a folder of these or of
    run folders. The default is the current folder. A file that was overwritten keeps its earlier
    evaluations. Options are remembered for each source. The exit status is 1 if something had to
    be left out.

    \b
    Example:
      benchdb ingest evals/results.json --dry-run
    """
    from benchdb._ingest import forget as forget_sources

    if forget and (any(options.values()) or not sources):
        raise click.UsageError("--forget takes at least one SOURCE, and no option but --db.")
    # An ingest keeps many small objects and makes few cycles, so collecting often only costs time.
    gc.set_threshold(100_000)
    summary = forget_sources(sources, db=db) if forget else _ingest_asking(sources, db, options)
    problems = sorted(summary.problems, key=lambda problem: problem.severity)
    tell(*_problem_lines(problems, summary.question))
    if output_format == "json":
        facts = dataclasses.asdict(dataclasses.replace(summary, question=None))
        print_json(facts | {"question": _as_json(summary.question)})
    elif options["dry_run"]:
        for line in summary.reading or _closing_lines(summary):
            click.echo(plain(line))
    else:
        tell(*summary.reading, *_closing_lines(summary))
        click.echo(
            f"{summary.added} added, {summary.changed} changed, {summary.removed} removed, "
            f"{summary.unchanged} unchanged, {count(len(problems), 'problem')}"
        )
    if summary.question:
        _print_question(summary.question, sources, db, options)
    sys.exit(1 if any(problem.severity == "error" for problem in problems) else 0)


def _ingest_asking(sources: Sequence[Path], db: Path, options: dict[str, Any]) -> "IngestSummary":
    """In a terminal, a question is answered on the spot, and its source is read again."""
    asked: set[tuple[str, str]] = set()
    while True:
        try:
            summary = _ingest(sources, db, **options)
            question = summary.question
        except Question as raised:
            summary, question = None, raised
        if question is None or (question.path, question.question) in asked or not _is_terminal():
            if summary:
                return summary
            assert question
            _print_question(question, sources, db, options)
            sys.exit(2)
        asked.add((question.path, question.question))
        sources, options = [_source_of(question, sources)], _with(_picked(question), options)


def _ingest(sources: Sequence[Path], db: Path, **options: Any) -> "IngestSummary":
    from benchdb._ingest import ingest

    options |= table_reading(options)
    return ingest(sources, db=db, progress=sys.stderr.isatty(), **options)


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _picked(question: Question) -> Answer:
    tell(f"{os.path.relpath(question.path)}: {question.question}")
    for number, answer in enumerate(question.answers, 1):
        tell(f"  {number}. {answer.meaning} ({shlex.join(answer.flags)})")
    numbers = click.IntRange(1, len(question.answers))
    return question.answers[int(click.prompt("Which", type=numbers, err=True)) - 1]


def _with(answer: Answer, options: dict[str, Any]) -> dict[str, Any]:
    options = dict(options)
    for flag, value in zip(answer.flags[::2], answer.flags[1::2], strict=True):
        if flag in _CHOICES:
            options[_CHOICES[flag]] += (value,)
        else:
            options[flag.removeprefix("--")] = value
    return options


def _source_of(question: Question, sources: Sequence[Path]) -> Path:
    holders = (
        one for one in sources if Path(question.path).resolve().is_relative_to(one.resolve())
    )
    return next(holders, Path(os.path.relpath(question.path)) if sources else Path())


def _print_question(
    question: Question, sources: Sequence[Path], db: Path, options: dict[str, Any]
) -> None:
    call = ["benchdb", "ingest", str(_source_of(question, sources))]
    call += ("--db", str(db)) if db != Path("results.db") else ()
    call += ("--suite", options["suite"]) if options["suite"] else ()
    call += (
        part for flag, name in _CHOICES.items() for one in options[name] for part in (flag, one)
    )
    call += ["--dry-run"] * options["dry_run"]
    tell(f"{os.path.relpath(question.path)} was not read. {question.question}")
    for answer in question.answers:
        tell(f"  # {answer.meaning}", f"  {shlex.join([*call, *answer.flags])}")


def _as_json(question: Question | None) -> dict[str, Any] | None:
    if question is None:
        return None
    answers = [dataclasses.asdict(answer) for answer in question.answers]
    return {
        "path": os.path.relpath(question.path),
        "question": question.question,
        "answers": answers,
    }


def _problem_lines(problems: list["Problem"], question: Question | None) -> Iterator[str]:
    """A warning that many files share is shown once. One question is asked last, and no other."""
    if question:
        problems = [one for one in problems if ANSWERS_FOLLOW not in one.message]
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
    if summary.formats:
        read = (f"{count(runs, f'{name} run')}" for name, runs in summary.formats.items())
        yield f"Read {', '.join(read)}."
    if summary.passed_over:
        files = count(summary.passed_over, "file")
        yield f"Passed over {files} that may hold results. The warnings say how to read them."

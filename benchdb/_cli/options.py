"""Options that several commands share."""

import math
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

Command = TypeVar("Command", bound=Callable[..., None])

_TABLE_OPTIONS = (
    (
        "--column",
        "columns",
        "FIELD=NAME",
        "Take a field, such as card, from this column of a table.",
    ),
    ("--set", "values", "FIELD=VALUE", "Set a field for every row."),
    ("--word", "words", "WORD=SCORE", "Score a word, as in timeout=0."),
    ("--files", "files", "PATTERN", "Read the tables whose path ends like this: '{model}/*.csv'."),
)

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
ANY_FOLDER = click.Path(file_okay=False, path_type=Path)

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 64), default=1, show_default=True, help="Runs at a time."
)
db_option = click.option(
    "--db",
    type=click.Path(dir_okay=False, path_type=Path),
    default="results.db",
    show_default=True,
    help="The database file.",
)
root_option = click.option(
    "--root",
    type=FOLDER,
    default=".",
    help="The tree that holds cards/ and runs/.  [default: the current folder]",
)


@contextmanager
def reading(db: Path) -> Iterator[sqlite3.Connection]:
    """The database that --db names, in this release's format."""
    from benchdb._analysis.opening import open_results
    from benchdb._store.database import explained_failures

    with closing(open_results(db)) as connection, explained_failures(db):
        yield connection


def is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT


def finite(_context: click.Context, _option: click.Parameter, number: float | None) -> Any:
    """NaN passes every FloatRange."""
    if number is not None and not math.isfinite(number):
        raise click.BadParameter("it must be a finite number.")
    return number


def formats_option(*formats: str) -> Callable[[Command], Command]:
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats, case_sensitive=False),
        default="text",
        show_default=True,
        help="How to print the result.",
    )


def format_option(command: Command) -> Command:
    return formats_option("text", "markdown", "json")(command)


def table_options(command: Command) -> Command:
    for flag, name, metavar, text in reversed(_TABLE_OPTIONS):
        command = click.option(flag, name, multiple=True, metavar=metavar, help=text)(command)
    return command


def table_reading(given: dict[str, Any]) -> dict[str, Any]:
    """Takes those options out of a command's parameters, as arguments for ingest."""
    columns, values, words = (
        _pairs(flag, given.pop(name)) for flag, name, *_ in _TABLE_OPTIONS[:3]
    )
    return {
        "columns": columns,
        "values": {key: ", ".join(own) for key, own in values.items()},
        "words": {key: own[-1] for key, own in words.items()},
        "files": given.pop("files"),
    }


def _pairs(flag: str, given: tuple[str, ...]) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for pair in given:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise click.UsageError(f"{flag} {pair} has no `=`. Write it as in `model=System`.")
        pairs.setdefault(key, []).append(value)
    return pairs

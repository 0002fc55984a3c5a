"""The options that narrow or slice the runs that a command looks at."""

from collections.abc import Callable

import click

from benchdb._cli.options import Command


def _equalities(
    _context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    parts = [text.partition("=") for text in given]
    if not all(field.strip() and equals for field, equals, _ in parts):
        raise click.BadParameter("write it as FIELD=VALUE, such as language=ja.")
    return tuple((field.strip(), value.strip()) for field, _, value in parts)


tag_option = click.option(
    "--tag", metavar="NAME", type=str.lower, help="Only the runs with this tag."
)
metric_option = click.option("--metric", metavar="NAME", help="Only this metric.")
by_option = click.option(
    "--by", metavar="FIELD", help="Also show each value of this: a tag, or any field of a run."
)
where_option = click.option(
    "--where",
    metavar="FIELD=VALUE",
    multiple=True,
    callback=_equalities,
    help="Only the runs in which a tag or any field has this value; repeatable.",
)


def only(*names: str) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for name in reversed(names):
            command = click.option(f"--{name}", metavar="NAME", help=f"Only this {name}.")(command)
        return command

    return add


def narrowing_options(command: Command) -> Command:
    return only("suite", "card", "variant", "model", "harness", "setup", "system")(command)

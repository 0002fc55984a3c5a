"""The options that narrow which runs compare, baseline and changes look at."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])

tag_option = click.option("--tag", metavar="NAME", help="Only the cards with this tag.")


def narrowing_options(command: Command) -> Command:
    for name in ("harness", "model", "variant", "card", "suite"):
        command = click.option(f"--{name}", metavar="NAME", help=f"Only this {name}.")(command)
    return command

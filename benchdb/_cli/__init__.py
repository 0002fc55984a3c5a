"""The benchdb command. Each subcommand's module parses, calls and prints."""

import importlib
import pkgutil
from typing import Any

import click

from benchdb._core.errors import BenchdbError

# Each module here that defines a command is named after it.
_SHARED_MODULES = ("narrowing", "options")
_COMMANDS = tuple(
    module.name.replace("_", "-")
    for module in pkgutil.iter_modules(__path__)
    if module.name not in _SHARED_MODULES
)


class _Refusal(click.ClickException):
    exit_code = 2


class _LazyGroup(click.Group):
    """Imports only the command that is called, which keeps start-up quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BenchdbError as error:
            raise _Refusal(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise _Refusal(f"{place}{error.strerror or error}.") from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="benchdb")
def main() -> None:
    """Track AI benchmark results: which model is best, whether it got worse, and why."""

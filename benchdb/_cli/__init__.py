"""The benchdb command. Each subcommand's module parses, calls and prints."""

import importlib
from typing import Any

import click

from benchdb._core.errors import BenchdbError, CommandFailed

# By what the user is doing, everyday work first. Each command's module is named after it.
_SECTIONS = {
    "See results": ("ingest", "report", "serve", "failures", "search"),
    "Catch regressions": ("compare", "baseline", "changes", "digest"),
    "Share": ("export", "publish"),
    "Build and run a benchmark": ("init", "check", "run", "judge", "plan"),
    "Record runs by hand": ("prompt", "new-run", "score"),
    "Measure speed and endpoints": ("time", "probe"),
}
_COMMANDS = tuple(name for names in _SECTIONS.values() for name in names)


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

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for title, names in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            summaries = (one.get_short_help_str(formatter.width - width - 6) for one in commands)
            with formatter.section(title):
                formatter.write_dl(zip((n.ljust(width) for n in names), summaries, strict=True))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CommandFailed as error:
            raise click.ClickException(str(error)) from error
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
    """Track AI benchmark results: what is best, whether it got worse, and why.

    Start with `benchdb ingest FILE`, then `benchdb report`.
    """

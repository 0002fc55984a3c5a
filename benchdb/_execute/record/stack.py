"""The versions in the benchmarked environment, which need not be the one that holds benchdb."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchdb._core.reading.fields import Fields
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.settings import Settings
from benchdb._execute.record.commands import read_command

NOT_INSTALLED = "not-installed"

_TIMEOUT_S = 30
_PRINT_PACKAGES = """
import sys
from importlib import metadata
for name in sys.argv[1:]:
    try:
        print(name, metadata.version(name), sep="\\t")
    except metadata.PackageNotFoundError:
        print(name, "not-installed", sep="\\t")
"""
_VERSION = re.compile(r"(?<![\d.])(?:(?<!\w)v)?\d+(?:\.\d+)+(?:[-+.]?[0-9A-Za-z]+){0,6}")
# Paths, addresses and assignments may hold digits and dots too, and are private.
_PRIVATE_WORD = re.compile(r"(?<!\S)(?:[('\"]?[/~]|\S*(?:://|@|=|\\))\S*")
_BUILD_NUMBER = re.compile(r"v?\d{1,10}")
_COMMIT = re.compile(r"[0-9a-f]{7}(?=[0-9a-f]{0,57}$)")


class _UnknownVersionError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class StackSettings:
    python: str
    packages: Sequence[str]
    commands: Mapping[str, Sequence[str]]


def load_stack_settings(settings: Settings) -> StackSettings:
    """Reads the key `stack`, and runs nothing."""
    section = settings.fields.section("stack")
    refuse_unknown_keys(section, ("python", "packages", "commands"))
    commands = section.section("commands")
    return StackSettings(
        python=section.text("python") or "python3",
        packages=section.names("packages"),
        commands={name: _arguments(commands, name) for name in commands},
    )


def _arguments(commands: Fields, name: str) -> list[str]:
    arguments = read_command(commands, name)
    if not arguments:
        raise commands.error(name, f"`{name}` has no command. Give one such as `git --version`.")
    return arguments


def read_stack(root: Path, stack: StackSettings) -> tuple[dict[str, str], list[str]]:
    """Each name's version, and a warning for each that stays unknown."""
    versions: dict[str, str] = {}
    warnings = []
    if stack.packages:
        try:
            printed = _output(root, [stack.python, "-c", _PRINT_PACKAGES, *stack.packages])
            listed = dict(line.split("\t", 1) for line in printed.splitlines() if "\t" in line)
            versions.update({name: listed[name] for name in stack.packages if name in listed})
        except (FileNotFoundError, _UnknownVersionError) as error:
            cause = "was not found" if isinstance(error, FileNotFoundError) else error
            warnings.append(
                f"No package versions were recorded: {stack.python} {cause}. "
                "Set `stack.python` in benchdb.yml to the benchmarked environment's interpreter."
            )
    for name, arguments in stack.commands.items():
        try:
            version = version_in(_output(root, arguments))
            if version is None:
                raise _UnknownVersionError("printed no version number or commit")
            versions[name] = version
        except FileNotFoundError:
            versions[name] = NOT_INSTALLED
            warnings.append(
                f"{name} is recorded as {NOT_INSTALLED}: there is no program {arguments[0]!r}. "
                "If that is wrong, mend its command in benchdb.yml."
            )
        except _UnknownVersionError as error:
            warnings.append(
                f"No version of {name} was recorded: its command {error}. Mend it in benchdb.yml."
            )
    return versions, warnings


def _output(root: Path, arguments: Sequence[str]) -> str:
    try:
        finished = subprocess.run(
            arguments,
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise _UnknownVersionError(f"gave no answer in {_TIMEOUT_S} s") from None
    except FileNotFoundError:
        raise
    except (OSError, ValueError) as error:
        raise _UnknownVersionError(f"could not be started ({error})") from None
    if finished.returncode != 0:
        raise _UnknownVersionError(f"ended with status {finished.returncode}")
    # Some tools, such as java, print their version to standard error.
    return finished.stdout.strip() or finished.stderr.strip()


def version_in(output: str) -> str | None:
    """Only the version is kept, because the rest may name a home folder, a host or a key."""
    first_line = output.partition("\n")[0].strip()
    bare = _BUILD_NUMBER.fullmatch(first_line) or _COMMIT.match(first_line)
    found = bare or _VERSION.search(_PRIVATE_WORD.sub("", output[:4096]))
    return found[0] if found else None

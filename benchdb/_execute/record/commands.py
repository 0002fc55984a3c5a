"""Argument templates, and the settings that go with them. No shell ever reads one."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchdb._core.reading.fields import Fields

_SHELL_WORDS = frozenset({"|", "&&", "||", ";", "<", ">", "2>&1"})


def read_command(fields: Fields, key: str) -> list[str]:
    """A list of arguments, or one line that is split at its spaces. Empty where it is absent."""
    if isinstance(fields.get(key), list):
        arguments = fields.texts(key)
    else:
        arguments = fields.parsed(_split, key) or []
    if any("\0" in argument for argument in arguments):
        raise fields.error(key, f"`{key}` holds a NUL character. Delete it.")
    return arguments


def _split(line: str) -> list[str]:
    try:
        arguments = shlex.split(line)
    except ValueError:
        raise ValueError("has a quote that never ends. Close it.") from None
    if _SHELL_WORDS.intersection(arguments):
        raise ValueError("needs a shell, and is run without one. Put it in a script.")
    return arguments


def fill(template: Sequence[str], values: Mapping[str, object]) -> list[str]:
    """In one pass, so that braces in a prompt stay as they are. So do unknown placeholders."""
    return [
        re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), argument)
        for argument in template
    ]


def read_paths(fields: Fields, key: str, root: Path) -> list[Path]:
    """Absolute paths, from ones that may start with ~ or be relative to root."""
    return [Path(os.path.abspath(root / os.path.expanduser(path))) for path in fields.names(key)]

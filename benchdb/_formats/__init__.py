"""Readers of result formats. Each is one module, or another package's entry point."""

import importlib
import pkgutil
from functools import cache
from importlib.metadata import entry_points

from benchdb._core.errors import BenchdbError
from benchdb._formats.discovery import Format
from benchdb._version import VERSION

_ENTRY_POINTS = "benchdb.formats"


@cache
def load_formats() -> list[tuple[Format, str]]:
    """Each format with the version of its reader. The first to claim a file gets it."""
    formats: list[tuple[Format, str]] = []
    for entry in sorted(entry_points(group=_ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            formats.append((entry.load(), entry.dist.version if entry.dist else ""))
        except Exception as error:
            raise BenchdbError(
                f"the format plugin {entry.value} failed to load ({error}). Mend or uninstall it."
            ) from error
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        if built_in := getattr(importlib.import_module(module.name), "FORMAT", None):
            formats.append((built_in, VERSION))
    return formats

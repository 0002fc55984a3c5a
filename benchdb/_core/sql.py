"""Loads the SQL files that lie beside a module."""

import re
import sqlite3
from functools import cache
from pathlib import Path


class SqlFiles:
    """The .sql files in and below the folder of one module, by name without the ending."""

    def __init__(self, module_file: str, folder: str = ".") -> None:
        self.folder = Path(module_file).parent / folder
        self._named: dict[str, str] = {}

    def text(self, name: str) -> str:
        return _read(self.folder, name)

    def statements(self, name: str) -> list[str]:
        """A file's statements, without the comments above them.

        They are run one by one because executescript would commit the open transaction.
        """
        found, pending = [], ""
        for line in self.text(name).splitlines(keepends=True):
            if pending or not (line.isspace() or line.startswith("--")):
                pending += line
            if pending and sqlite3.complete_statement(pending):
                found.append(pending)
                pending = ""
        return found

    def named(self, name: str) -> str:
        """The statement "run.criteria" stands in run.sql, under `-- name: criteria`."""
        if name not in self._named:
            file, key = name.split(".")
            self._named[name] = _sections(self.text(file))[key]
        return self._named[name]


@cache
def _read(folder: Path, name: str) -> str:
    return (folder / f"{name}.sql").read_text(encoding="utf-8")


@cache
def _sections(text: str) -> dict[str, str]:
    _, *parts = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))

"""Result files that teams made themselves, whose shape is not known beforehand.

`choosing` picks the files, and `reader` takes each through three steps:

1. Find the records: `files`, `nesting`, `summary_rows` and `shapes`.
2. Give each field a role: `roles`, `crossing` and `layouts`.
3. Make runs, check them and say so: `runs` and `totals`.
"""

from collections.abc import Iterator
from typing import Any

from benchdb._core.folders import Folder
from benchdb._formats.discovery import Unit


class TableFormat:
    name = "table"

    def find(self, folder: Folder) -> tuple[()]:
        """Any file could be a table, so `choosing` picks among those that no other format took."""
        return ()

    def read(self, unit: Unit) -> Iterator[Any]:
        # Late, since most ingests find every table unchanged.
        from benchdb._formats.tables.reader import read

        return read(unit)


FORMAT = TableFormat()

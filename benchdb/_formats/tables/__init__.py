"""Tables of results that people made themselves: a row for each run, or a column."""

import json
from collections.abc import Iterator
from functools import cache

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, project_name
from benchdb._core.records import Record
from benchdb._formats.discovery import Unit
from benchdb._formats.tables.advice import doubt_message
from benchdb._formats.tables.columns import ColumnsInDoubt, lay_out, name_test
from benchdb._formats.tables.files import load_table
from benchdb._formats.tables.mapping import TableMapping
from benchdb._formats.tables.runs import Reading, TableRuns


class TableFormat:
    name = "table"

    def find(self, folder: Folder) -> tuple[()]:
        """Any file could be a table, so `choosing` picks among those that no other format took."""
        return ()

    def read(self, unit: Unit) -> Iterator[Record]:
        mapping_text, values, place, project = json.loads(unit.context)
        mapping = TableMapping.from_json(mapping_text)
        table = load_table(unit.path, name_test(mapping))
        try:
            layout = lay_out(table, mapping, values)
        except ColumnsInDoubt as doubt:
            if table.faults and not table.rows:
                raise InputError(unit.path, table.faults[0][1], table.faults[0][0]) from None
            raise InputError(unit.path, doubt_message(table, doubt, unit.path, values)) from None
        own = f"{self.name}:{project or project_name(unit.scope, unit.path)}"
        reading = Reading(
            path=unit.path,
            mapping=mapping,
            values=values,
            place=place,
            suite=cache(lambda named: unit.scope.suite(unit.path, declared=named, own=own)),
            settings=unit.scope.settings,
        )
        return TableRuns(table, layout, reading).records()


FORMAT = TableFormat()

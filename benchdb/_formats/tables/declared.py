"""The columns that a mapping names."""

import fnmatch
import re

from benchdb._formats.tables import names
from benchdb._formats.tables.mapping import PLURAL_FIELDS, TableMapping
from benchdb._formats.tables.table import Table

_TOTAL = re.compile(
    r"((grand|macro|micro|weighted|overall)_)?(totals?|average|avg|mean|overall)(_score)?|all"
)


def declared_columns(
    table: Table, mapping: TableMapping
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each field's columns, and the field of each name that the table lacks."""
    found: dict[str, list[str]] = {}
    absent = {}
    for field, given in mapping.columns.items():
        columns: list[str] = []
        for name in given:
            parts = [_one(name, table)]
            if not parts[0] and field in PLURAL_FIELDS:
                parts = [_several(part.strip(), table) for part in name.split(",") if part.strip()]
            if all(parts):
                columns += (column for part in parts for column in part)
            else:
                absent[name] = field
        found[field] = list(dict.fromkeys(columns))
    return found, absent


def is_total(name: str) -> bool:
    return _TOTAL.fullmatch(names.key_of(name)) is not None


def _one(name: str, table: Table) -> list[str]:
    if name in table.columns:
        return [name]
    folded = names.key_of(name).replace("_", "")
    for spell in (str, names.unwrapped):
        alike = [c for c in table.columns if names.key_of(spell(c)).replace("_", "") == folded]
        if len(alike) == 1 and not re.search(r"[*?,]|\.\.", name):
            return alike
    return []


def _several(name: str, table: Table) -> list[str]:
    """One name, a pattern such as `mmlu_*`, or a range such as `MMLU..GSM8K`, less totals."""
    if one := _one(name, table):
        return one
    ordered = list(table.columns)
    ends = [_one(end.strip(), table) for end in name.split("..")]
    if len(ends) == 2 and all(ends):
        first, last = sorted(ordered.index(end[0]) for end in ends)
        found = ordered[first : last + 1]
    else:
        found = [column for column in ordered if fnmatch.fnmatchcase(column, name)]
    return [column for column in found if not is_total(column)]

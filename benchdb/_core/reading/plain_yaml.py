"""A short cut for YAML that is only nested `key: value` lines, as most meta.yaml files are.

Thousands of them share most of their lines, so each distinct line is read once.
"""

import re
from functools import lru_cache
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading.documents import Bare, Entries, parse_yaml_document

# A value that starts otherwise may be an anchor, a block or a list, or reach into other lines.
_LINE = re.compile(r"( *)([A-Za-z_][\w.-]{0,99}):(?: +([\w'\"][ -~]*))?", re.ASCII)
_NUMBER = re.compile(r"[0-9][0-9.]*")
_DEEPEST_INDENT = 16
_LONGEST_LINE = 500


def parse_plain_yaml(text: str) -> Entries | None:
    """Just what parse_yaml_document gives; None for whatever it must read itself."""
    mapping = top = Entries()
    indent = 0
    outer: list[tuple[Entries, int]] = []
    open_key = None
    for number, typed in enumerate(text.removesuffix("\n").split("\n"), start=1):
        line = _line(typed) if len(typed) <= _LONGEST_LINE else None
        if line is None:
            return None
        depth, key, value, is_open = line
        if depth > indent and open_key:
            outer.append((mapping, indent))
            inner = mapping[open_key] = Entries()
            mapping, indent = inner, depth
        while depth < indent:
            mapping, indent = outer.pop()
        if depth != indent or key in mapping:
            return None
        mapping[key], mapping.lines[key] = value, number
        open_key = key if is_open else None
    return top


@lru_cache(maxsize=8192)
def _line(typed: str) -> tuple[int, str, Any, bool] | None:
    """Its indent, key and value, and whether a mapping may follow."""
    match = _LINE.fullmatch(typed)
    if match is None or len(match[1]) > _DEEPEST_INDENT:
        return None
    indent, key, value = match.groups()
    if value is None or _NUMBER.fullmatch(value):
        return len(indent), key, value and Bare(value), value is None
    try:
        return len(indent), key, parse_yaml_document(typed, "")[key], False
    except InputError:
        return None

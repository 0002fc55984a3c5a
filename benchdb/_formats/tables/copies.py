"""Files that only repeat others. Rows with their own id or time count once in any case, but
plain rows such as `heron,q1,pass` can be known for copies only by their whole file."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from benchdb._core.errors import InputError
from benchdb._core.grouping import grouped
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._formats.tables import cells
from benchdb._formats.tables.paths import label_of

BY_LINE = (".csv", ".tsv", ".jsonl", ".ndjson")
# Each file is held against the longest few alone, which keeps a large folder quick.
_MOST_WHOLES = 20
_NAMES_SYSTEMS = re.compile(rb"(?i)model|system|experiment")


def copies_among(batches: Mapping[str, str]) -> dict[str, list[str]]:
    """For each file whose lines all stand in others of its batch, those.

    batches gives, by path, all that the mapping and the name say of a file.
    """
    groups = grouped(batches, lambda path: (batches[path], os.path.splitext(path)[1]))
    copies = {}
    for paths in (paths for paths in groups.values() if len(paths) > 1):
        for header, files in _lines_by_header(paths).items():
            for find in (_contained, _shared_out):
                for path, wholes in find({one: files[one] for one in files if one not in copies}):
                    # Where only their names tell systems apart, two may well have equal results.
                    names_systems = _NAMES_SYSTEMS.search(header or files[path][0][:200])
                    if names_systems or all(len(_labels(path, one)) < 2 for one in wholes):
                        copies[path] = wholes
    return copies


def _lines_by_header(paths: list[str]) -> dict[bytes, dict[str, list[bytes]]]:
    found: defaultdict[bytes, dict[str, list[bytes]]] = defaultdict(dict)
    for path in paths:
        with suppress(InputError):
            content = read_bytes(path, MAX_JSON_BYTES).removeprefix(b"\xef\xbb\xbf")
            rows = list(filter(None, content.splitlines() if path.endswith(BY_LINE) else [content]))
            header = rows.pop(0) if rows and path.endswith("sv") else b""
            if rows:
                found[header][path] = rows
    return found


def _contained(files: dict[str, list[bytes]]) -> Iterator[tuple[str, list[str]]]:
    """Of equal files the shortest name stays, and of a part and its whole, the whole."""
    equal: dict[int, str] = {}
    wholes: list[str] = []
    counted: dict[str, Counter[bytes]] = {}
    for path in sorted(files, key=lambda path: (-len(files[path]), len(path), path)):
        rows = files[path]
        # The sum is the same in any order of the rows.
        alike = equal.setdefault(sum(map(hash, rows)), path)
        longer = (other for other in wholes if len(files[other]) > len(rows))
        for other in (*longer, alike):
            if other == path:
                wholes += [path] * (len(wholes) < _MOST_WHOLES)
                break
            if other not in counted:
                counted[other] = Counter(files[other])
            if rows[0] in counted[other] and Counter(rows) <= counted[other]:
                yield path, [other]
                break


def _shared_out(files: dict[str, list[bytes]]) -> Iterator[tuple[str, list[str]]]:
    """Files drawn from several others, such as the failures of three models' files.

    Those must hold different cases. Any repeat of some cases lies within enough other repeats.
    """
    if len(files) < 3:
        return
    lines = {path: Counter(rows) for path, rows in files.items()}
    holders = Counter(row for rows in lines.values() for row in rows)
    for path in sorted(files, key=lambda path: (len(files[path]), path)):
        if any(holders[row] != 2 for row in lines[path]):
            continue
        own = lines[path]
        wholes = [one for one, rows in lines.items() if one != path and rows.keys() & own.keys()]
        cases = [set(map(_without_marks, lines[one])) for one in wholes]
        are_apart = sum(map(len, cases)) == len(set().union(*cases))
        if len(wholes) > 1 and are_apart and own <= sum(map(lines.__getitem__, wholes), Counter()):
            holders.subtract(lines.pop(path).keys())
            yield path, sorted(wholes)


def _without_marks(row: bytes) -> tuple[str, ...]:
    parts = (part.strip() for part in re.split(r'[,;\t":{}]', row.decode(errors="replace")))
    return tuple(part for part in parts if cells.kind(part) == "text")


def _labels(first: str, second: str) -> set[str]:
    """Those of the files, or of their folders where the files have one name."""
    parts = [os.path.splitext(os.path.basename(path))[0] for path in (first, second)]
    if parts[0] == parts[1]:
        parts = [os.path.basename(os.path.dirname(path)) for path in (first, second)]
    return set(map(label_of, parts)) - {""}

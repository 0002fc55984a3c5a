"""Files that only repeat others. Rows with their own id or time count once in any case, but
plain rows such as `heron,q1,pass` can be known for copies only by their whole file."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from benchdb._core.errors import InputError
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._formats.tables.paths import label_of

BY_LINE = (".csv", ".tsv", ".jsonl", ".ndjson")
# Each file is held against the longest few alone, which keeps a large folder quick.
_MOST_WHOLES = 20
_NAMES_SYSTEMS = re.compile(rb"(?i)model|system|experiment")


def copies_among(batches: Mapping[str, str]) -> dict[str, str]:
    """For each file whose lines all stand in another of its batch, that one.

    batches gives, by path, all that the mapping and the name say of a file.
    """
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for path, batch in batches.items():
        groups[batch, os.path.splitext(path)[1]].append(path)
    copies = {}
    for paths in (paths for paths in groups.values() if len(paths) > 1):
        for header, files in _lines_by_header(paths).items():
            for path, whole in _contained(files):
                # Where only their names tell systems apart, two may well have equal results.
                names_systems = _NAMES_SYSTEMS.search(header or files[path][0][:200])
                if names_systems or len(_labels(path, whole)) < 2:
                    copies[path] = whole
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


def _contained(files: dict[str, list[bytes]]) -> Iterator[tuple[str, str]]:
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
                yield path, other
                break


def _labels(first: str, second: str) -> set[str]:
    """Those of the files, or of their folders where the files have one name."""
    parts = [os.path.splitext(os.path.basename(path))[0] for path in (first, second)]
    if parts[0] == parts[1]:
        parts = [os.path.basename(os.path.dirname(path)) for path in (first, second)]
    return set(map(label_of, parts)) - {""}

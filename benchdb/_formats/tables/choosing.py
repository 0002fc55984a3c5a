"""Makes units of the files that no other format took. Nothing is parsed here."""

import dataclasses
import filecmp
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from benchdb._core.annotations import ANNOTATIONS_NAMES
from benchdb._core.errors import InputError
from benchdb._core.folders import Scope, is_within, list_folder, project_name
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._core.settings import SETTINGS_NAMES
from benchdb._formats.discovery import PassedOver, Unit
from benchdb._formats.tables.files import SUFFIXES
from benchdb._formats.tables.mapping import TableMapping, fits, mappings_in, may_fit_below
from benchdb._formats.tables.paths import label_of, stated_by

_MOST_NEIGHBOURS = 6
_MOST_WHOLES = 20
_BY_LINE = (".csv", ".tsv", ".jsonl", ".ndjson")
_NEVER_RESULTS = frozenset({*ANNOTATIONS_NAMES, *SETTINGS_NAMES, "readme.md", "changelog.md"})


class ChosenTables(NamedTuple):
    units: list[Unit]
    passed_over: list[PassedOver]


@dataclass(slots=True, kw_only=True)
class Context:
    """All that reading a file depends on, beside its content."""

    mapping: str
    # From the mapping and a pattern: what holds for every row.
    values: dict[str, str]
    # Asked for by its own name or by a pattern, and not merely lying in a folder.
    is_named: bool
    place: str = ""
    project: str | None = None
    # Files of other names beside it, or of its name in other folders, relative to its folder.
    neighbours: Sequence[str] = ()
    # Why it is only reported, should it hold results.
    held_back: str | None = None

    @staticmethod
    def of(unit: Unit) -> "Context":
        return Context(**json.loads(unit.context))


def tables_among(names: Iterable[str]) -> list[str]:
    return [
        name
        for name in names
        # A dot or `~$` starts the shadow files of macOS and Excel.
        if name.lower().endswith(SUFFIXES)
        and not name.startswith((".", "~$"))
        and name.lower() not in _NEVER_RESULTS
    ]


def matching(patterns: Sequence[str], root: str, scope: Scope) -> dict[str, Scope]:
    """A pattern reaches beyond the folders that benchdb.yml names, but through no link."""
    found: dict[str, Scope] = {}
    pending = [""] if patterns else []
    while pending:
        prefix = pending.pop()
        with suppress(OSError):
            folder = list_folder(os.path.normpath(os.path.join(root, prefix)), scope)
            for name in tables_among(folder.files):
                if any(fits(pattern, prefix + name) for pattern in patterns):
                    found[os.path.join(folder.path, name)] = scope
            for name in folder.folders:
                if any(may_fit_below(pattern, prefix + name) for pattern in patterns):
                    pending.append(f"{prefix}{name}/")
    return found


def choose_tables(
    files: Sequence[tuple[str, Scope]],
    *,
    source: str,
    sources: Mapping[str, str | None],
    others: Sequence[Unit],
) -> ChosenTables:
    """sources gives the mapping of each of the database's sources; others are the other formats'."""
    scopes = dict(files)
    if source in scopes:
        # A file is read as it would be with the other files that were named beside it.
        files = [
            (path, scopes[source])
            for path in sources
            if path.lower().endswith(SUFFIXES)
            and os.path.dirname(path) == os.path.dirname(source)
            and os.path.isfile(path)
        ]
    contexts = {
        path: one
        for path, scope in sorted(files, key=lambda file: file[0])
        if (one := _context(path, scope, sources))
    }
    beside_others = {os.path.dirname(unit.path) for unit in others} if contexts else set()
    bases = (
        {path if os.path.isdir(path) else os.path.dirname(path) for path in sources}
        if contexts
        else set()
    )
    copies = _copies(contexts)
    _set_neighbours({path: one for path, one in contexts.items() if path not in copies})
    units, passed_over = [], []
    for path, context in contexts.items():
        if (scope := scopes.get(path)) is None:
            continue
        if path in copies:
            first = os.path.relpath(copies[path], os.path.dirname(path)).replace(os.sep, "/")
            context.held_back = f"It repeats {first}, so its rows count once. If it is another evaluation, put its date in its name."
        elif not context.is_named and (
            os.path.dirname(path) in beside_others
            or (others and (scope.chosen_suite or scope.settings.suite))
            or "tables" in scope.settings.fields
        ):
            context.held_back = "It may only repeat other results. To read it, name it as a source, or list it under `tables` in benchdb.yml."
        context.place, context.project = _place(path, scope, sources, bases)
        text = json.dumps({name: getattr(context, name) for name in Context.__slots__})
        twins = [
            os.path.join(os.path.dirname(path), one)
            for one in context.neighbours
            if os.path.splitext(one)[0] == os.path.splitext(os.path.basename(path))[0]
        ]
        units.append(Unit(path, (path, *twins), scope, text))
    return ChosenTables(units, passed_over)


def _context(path: str, scope: Scope, sources: Mapping[str, str | None]) -> Context | None:
    """The mapping of the innermost source that has one goes first, so that overlaps agree."""
    if os.path.basename(os.path.dirname(path)) == "judgements" and path.endswith(".jsonl"):
        return None
    key = (_context, scope.settings.root)
    if key not in scope.cache:
        given = [(place, text) for place, text in sorted(sources.items(), reverse=True) if text]
        scope.cache[key] = [
            (place, TableMapping.from_json(text), text) for place, text in given
        ] + [(None, entry, entry.to_json()) for entry in mappings_in(scope.settings)]
    offers = [offer for offer in scope.cache[key] if offer[0] is None or is_within(path, offer[0])]
    for place, mapping, text in offers:
        spelled = path if place else os.path.relpath(path, scope.settings.root)
        if (values := mapping.match(spelled.replace(os.sep, "/"), anchored=not place)) is not None:
            if mapping.skip and path not in sources:
                return None
            is_named = path in sources or bool(mapping.files)
            return Context(mapping=text, values=values | mapping.values, is_named=is_named)
    if sources.get(path):
        raise InputError(
            path, "this file's path does not end in the pattern of --files. Mend that."
        )
    # A source's own pattern says that its other files are not wanted.
    if path not in sources and any(place for place, _, _ in offers):
        return None
    return Context(mapping="{}", values={}, is_named=path in sources)


def _copies(contexts: Mapping[str, Context]) -> dict[str, str]:
    """For each file whose lines all stand in others of its batch, one of those.

    Rows with their own id or time count once in any case. Plain rows can only be known so.
    """
    batches: defaultdict[str, list[str]] = defaultdict(list)
    for path, context in contexts.items():
        batches[f"{os.path.splitext(path)[1]}{context.values}{stated_by(path)}"].append(path)
    copies = {}
    for paths in (paths for paths in batches.values() if len(paths) > 1):
        alike: defaultdict[bytes, dict[str, list[bytes]]] = defaultdict(dict)
        for path in paths:
            with suppress(InputError):
                content = read_bytes(path, MAX_JSON_BYTES)
                rows = content.splitlines() if path.endswith(_BY_LINE) else [content]
                header = rows.pop(0) if rows and path.endswith(("csv", "tsv")) else b""
                alike[header][path] = rows
        for header, group in alike.items():
            # Where only their names tell systems apart, two systems may well have equal results.
            start = header or next((rows[0][:200] for rows in group.values() if rows), b"")
            is_named = re.search(rb"(?i)model|system|experiment", start)
            copies |= {
                path: whole
                for path, whole in _contained(group)
                if is_named or len(_labels(path, whole)) < 2
            }
    return copies


def _labels(first: str, second: str) -> set[str]:
    """Those of the files, or of their folders where the files have one name."""
    parts = [os.path.splitext(os.path.basename(path))[0] for path in (first, second)]
    if parts[0] == parts[1]:
        parts = [os.path.basename(os.path.dirname(path)) for path in (first, second)]
    return set(map(label_of, parts)) - {""}


def _contained(files: dict[str, list[bytes]]) -> Iterator[tuple[str, str]]:
    """Of equal files the shortest name stays, and of a part and its whole, the whole."""
    equal: dict[frozenset[tuple[bytes, int]], str] = {}
    kept: list[tuple[str, Counter[bytes]]] = []
    for path in sorted(files, key=lambda path: (-len(files[path]), len(path), path)):
        own = Counter(files[path])
        first = equal.setdefault(frozenset(own.items()), path) if own else path
        longer = takewhile(lambda other: len(files[other[0]]) > len(files[path]), kept)  # noqa: B023
        whole = next(
            (other for other, held in islice(longer, _MOST_WHOLES) if own and own <= held), first
        )
        if whole == path:
            kept.append((path, own))
        else:
            yield path, whole


def _set_neighbours(contexts: Mapping[str, Context]) -> None:
    """One file of each other label stands for all, so that one more run's file changes none."""
    groups: defaultdict[tuple[str, str], dict[tuple[str, str], str]] = defaultdict(dict)
    stems: defaultdict[str, list[str]] = defaultdict(list)
    keys = {}
    for path in contexts:
        folder, name = os.path.split(path)
        stem, suffix = os.path.splitext(name)
        stems[os.path.join(folder, stem)].append(path)
        above, folder_name = os.path.split(folder)
        keys[path] = [
            ((folder, ""), (label_of(stem), suffix)),
            ((above, name), (label_of(folder_name), "")),
        ]
        for group, label in keys[path]:
            if len(groups[group]) <= _MOST_NEIGHBOURS:
                groups[group].setdefault(label, path)
    for path, context in contexts.items():
        found = [one for one in stems[os.path.splitext(path)[0]] if one != path]
        found += [
            other
            for group, own in keys[path]
            for label, other in groups[group].items()
            if label != own
        ]
        folder = os.path.dirname(path)
        context.neighbours = [
            os.path.basename(one)
            if os.path.dirname(one) == folder
            else "/".join(["..", *one.split(os.sep)[-2:]])
            for one in dict.fromkeys(found)
        ]


def _place(
    path: str, scope: Scope, sources: Mapping[str, str | None], bases: set[str]
) -> tuple[str, str | None]:
    """The path from its source's name on, which is part of plain rows' ids; and its project."""
    settings = scope.settings
    if settings.root is not None:
        within = os.path.relpath(path, settings.root).replace(os.sep, "/")
        return f"{settings.suite or settings.root.name}/{within}", None
    # The outermost source, so that overlapping ones agree.
    anchor = min(
        (base for base in bases if base in sources and is_within(path, base)),
        default=os.path.dirname(path),
        key=len,
    )
    place = path[len(os.path.dirname(anchor)) :].lstrip(os.sep)
    # It grows where another source has another file in the same place.
    others = {os.path.join(os.path.dirname(base), place) for base in bases} - {path}
    rivals = [
        other for other in others if os.path.isfile(other) and not filecmp.cmp(other, path, False)
    ]
    if rivals:
        place = os.path.relpath(path, os.path.commonpath([path, *rivals]))
    return place.replace(os.sep, "/"), project_name(dataclasses.replace(scope, source=anchor), path)

"""Makes units of the files that no other format took. Nothing is parsed here."""

import dataclasses
import filecmp
import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate

from benchdb._core.annotations import ANNOTATIONS_NAMES
from benchdb._core.errors import InputError
from benchdb._core.folders import Scope, is_within, list_folder, project_name
from benchdb._core.reading.files import read_bytes
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._core.settings import SETTINGS_NAMES
from benchdb._core.wording import some
from benchdb._formats.discovery import Unit
from benchdb._formats.tables.copies import BY_LINE, copies_among
from benchdb._formats.tables.mapping import TableMapping, fits, mappings_in, may_fit_below
from benchdb._formats.tables.paths import SUFFIXES, beside, is_richer, label_of, stated_by

_MOST_NEIGHBOURS = 20
_IS_A_COPY = (
    "It repeats {}, so its rows count once. If it is another evaluation, put its date in its name."
)
_MAY_REPEAT = (
    "It may only repeat other results. To read it, name it as a source, or list it under `tables` "
    "in benchdb.yml."
)
_NEVER_RESULTS = frozenset({*ANNOTATIONS_NAMES, *SETTINGS_NAMES, "readme.md", "changelog.md"})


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
    # Why it is only reported, should it hold results.
    held_back: str | None = None
    # Files of other names beside it, or of its name in other folders, relative to its folder,
    # each with a checksum of its content.
    neighbours: Sequence[tuple[str, int]] = ()

    @staticmethod
    def of(unit: Unit) -> "Context":
        return Context(**json.loads(unit.context))

    def unit(self, path: str, scope: Scope) -> Unit:
        text = json.dumps({key: getattr(self, key) for key in self.__slots__})
        return TableUnit(path, (path,), scope, text)


class TableUnit(Unit):
    __slots__ = ()

    def contexts(self) -> Iterator[str]:
        """What a reading depends on that consulted no neighbour, then one, and so on past the last.

        Every reading depends on the neighbours in a richer format, which it may only repeat.
        """
        context = json.loads(self.context)
        neighbours = context.pop("neighbours")
        text = str([context, [one for one in neighbours if is_richer(one[0], self.path)]])
        return accumulate(map(str, [*neighbours, None]), initial=text)


@dataclass(frozen=True, slots=True)
class Consulted:
    """Yielded by a reading that asked its neighbours: the place of its context in `contexts`."""

    neighbours: int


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
    scopes: Mapping[str, Scope],
    sources: Mapping[str, str | None],
    others: Sequence[Unit] = (),
    overwritten: Container[str] = (),
) -> list[Unit]:
    """sources gives the mapping of each of the database's sources; others are the other formats'.

    A file that was overwritten has earlier evaluations, and so is no mere copy.
    """
    if not scopes:
        return []
    bases = {os.path.dirname(one) if one.lower().endswith(SUFFIXES) else one for one in sources}
    contexts = {}
    for path in sorted(scopes):
        if context := _context(path, scopes[path], sources):
            context.place, context.project = _place(path, scopes[path], sources, bases)
            contexts[path] = context
    batches = {path: f"{one.values}{stated_by(path, one.place)}" for path, one in contexts.items()}
    copies = copies_among(batches)
    copies = {path: whole for path, whole in copies.items() if path not in overwritten}
    _set_neighbours({path: one for path, one in contexts.items() if path not in copies})
    # Cards are no results.
    folders = {os.path.dirname(one.path) for one in others if not one.path.endswith(".md")}
    for path, context in contexts.items():
        if path in copies:
            wholes = (os.path.relpath(one, os.path.dirname(path)) for one in copies[path])
            context.held_back = _IS_A_COPY.format(some(wholes).replace(os.sep, "/"))
        elif not context.is_named and _may_repeat_others(path, scopes[path], folders):
            context.held_back = _MAY_REPEAT
    return [one.unit(path, scopes[path]) for path, one in contexts.items()]


def _may_repeat_others(path: str, scope: Scope, others: set[str]) -> bool:
    """others are the folders of other formats' results. Those tools write summaries as JSON."""
    if "tables" in scope.settings.fields:
        return True
    is_sheet = path.lower().endswith((".csv", ".tsv", ".xlsx", ".parquet"))
    is_apart = path.lower().endswith(BY_LINE) and os.path.dirname(path) not in others
    return bool(others) and not (is_sheet or is_apart)


def _context(path: str, scope: Scope, sources: Mapping[str, str | None]) -> Context | None:
    """The mapping of the innermost source that has one goes first, so that overlaps agree."""
    if os.path.basename(os.path.dirname(path)) == "judgements" and path.endswith(".jsonl"):
        return None
    offers = scope.once((_context, scope.settings.root), partial(_offers, scope, sources))
    offers = [offer for offer in offers if not offer[0] or is_within(path, offer[0])]
    for place, mapping, text in offers:
        spelled = path if place else os.path.relpath(path, scope.settings.root)
        if (values := mapping.match(spelled.replace(os.sep, "/"), anchored=not place)) is not None:
            if mapping.skip and path not in sources:
                return None
            is_named = path in sources or bool(mapping.files)
            return Context(mapping=text, values=values | mapping.values, is_named=is_named)
    if sources.get(path):
        raise InputError(path, "this file's path does not end in the pattern of --files. Mend it.")
    # A source's own pattern says that its other files are not wanted.
    if path not in sources and any(place for place, _, _ in offers):
        return None
    return Context(mapping="{}", values={}, is_named=path in sources)


def _offers(scope: Scope, sources: Mapping[str, str | None]) -> list[tuple[str, TableMapping, str]]:
    given = [(place, text) for place, text in sorted(sources.items(), reverse=True) if text]
    offers = [(place, TableMapping.from_json(text), text) for place, text in given]
    return offers + [("", entry, entry.to_json()) for entry in mappings_in(scope.settings)]


def _set_neighbours(contexts: Mapping[str, Context]) -> None:
    """One file stands for all whose names differ in a number, so that one more run changes none."""
    groups: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    stems: defaultdict[str, list[str]] = defaultdict(list)
    memberships = {}
    for path in contexts:
        folder, name = os.path.split(path)
        above, folder_name = os.path.split(folder)
        stems[os.path.splitext(path)[0]].append(name)
        memberships[path] = [
            ((folder, ""), _kind(name), name),
            ((above, name), _kind(f"{folder_name}."), f"../{folder_name}/{name}"),
        ]
        for group, kind, spelled in memberships[path]:
            if len(groups[group]) <= _MOST_NEIGHBOURS:
                groups[group].setdefault(kind, spelled)
    checksum = cache(_checksum)
    for path, context in contexts.items():
        found = [one for one in stems[os.path.splitext(path)[0]] if one != os.path.basename(path)]
        for group, own, _ in memberships[path]:
            found += [spelled for kind, spelled in groups[group].items() if kind != own]
        context.neighbours = [(one, checksum(beside(path, one))) for one in dict.fromkeys(found)]


def _checksum(path: str) -> int:
    with suppress(InputError):
        return zlib.crc32(read_bytes(path, MAX_JSON_BYTES))
    return 0


def _kind(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return (label_of(stem) or re.sub(r"\b[a-f\d]{7,}|[\d\W_]", "", stem)) + suffix


def _place(
    path: str, scope: Scope, sources: Mapping[str, str | None], bases: set[str]
) -> tuple[str, str | None]:
    """The path from its source's name on, which is part of plain rows' ids; and its project."""
    settings = scope.settings
    if settings.root is not None and not settings.is_beside_results:
        within = os.path.relpath(path, settings.root).replace(os.sep, "/")
        return f"{settings.suite or settings.root.name}/{within}", None
    # The outermost source, so that overlapping ones agree.
    around = (base for base in bases if base in sources and is_within(path, base))
    anchor = min(around, default=os.path.dirname(path), key=len)
    place = path[len(os.path.dirname(anchor)) :].lstrip(os.sep)
    # It grows where another source has another file in the same place.
    others = {os.path.join(os.path.dirname(base), place) for base in bases} - {path}
    rivals = [one for one in others if os.path.isfile(one) and not filecmp.cmp(one, path, False)]
    if rivals:
        place = os.path.relpath(path, os.path.commonpath([path, *rivals]))
    return place.replace(os.sep, "/"), project_name(dataclasses.replace(scope, source=anchor), path)

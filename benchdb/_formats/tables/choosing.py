"""Which of the files that no other format took are read as tables, and which are only reported."""

import dataclasses
import filecmp
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from benchdb._core.errors import InputError
from benchdb._core.folders import Scope, is_within, project_name
from benchdb._core.reading.documents import parse_yaml_document
from benchdb._core.reading.files import read_bytes, read_json, read_text
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._core.reading.values import parse_moment
from benchdb._formats.discovery import PassedOver, Unit
from benchdb._formats.tables import advice
from benchdb._formats.tables.columns import (
    ColumnsInDoubt,
    Layout,
    absent_columns,
    describe,
    lay_out,
    name_test,
)
from benchdb._formats.tables.files import Table, load_table, sample_table
from benchdb._formats.tables.mapping import TableMapping, mappings_in

_DATE_IN_NAME = re.compile(
    r"(?<![\d.])(20\d\d)(-?)([01]\d)\2([0-3]\d)"
    r"(?:[T_-]([0-2]\d)[-:]?([0-5]\d)[-:]?([0-5]\d)(Z?))?(?!\d)"
)
_SUMMARY_NAME = re.compile(r"(?i)summar|aggregat|leaderboard|average|overview|totals")
_FEWEST_ROWS_OF_A_COPY = 3
_NAME_IT = "To read it, name it as a source, or list it under `tables` in benchdb.yml."


class ChosenTables(NamedTuple):
    units: list[Unit]
    passed_over: list[PassedOver]
    # Which column became what, for each layout that was read.
    layouts: list[str]


@dataclass(slots=True)
class _Candidate:
    path: str
    scope: Scope
    mapping: TableMapping
    values: dict[str, str]
    # Asked for by its own name or by a pattern, and not merely lying in a folder.
    is_named: bool
    sample: Table | None = None
    layout: Layout | None = None
    doubt: ColumnsInDoubt | None = None


def choose_tables(
    files: Sequence[tuple[str, Scope]],
    *,
    source: str,
    sources: Mapping[str, str | None],
    others: Sequence[Unit],
) -> ChosenTables:
    """sources gives the mapping of each of the database's sources; others are the other formats'.

    Raises InputError where the source is one file, and its columns are in doubt.
    """
    candidates = [one for file in files if (one := _candidate(*file, sources))]
    for one in candidates:
        _examine(one)
    if candidates and candidates[0].path == source:
        _refuse_doubt(candidates[0])
    beside_others = {os.path.dirname(unit.path) for unit in others} if candidates else set()
    doubted = {os.path.basename(one.path) for one in candidates if one.doubt}
    chosen: list[_Candidate] = []
    reasons: dict[str, list[_Candidate]] = {}
    for one in candidates:
        if one.is_named:
            chosen.append(one)
        elif one.sample is None and one.path.lower().endswith(".parquet"):
            reason = "It is broken, or benchdb lacks its `parquet` extra. Name it to learn which."
            reasons.setdefault(reason, []).append(one)
        elif one.sample is None or advice.is_own_export(one.sample):
            continue
        elif one.doubt:
            if advice.looks_like_results(one.sample):
                cause = advice.doubt_message(
                    one.sample, one.doubt, one.path, one.values, is_one_of_many=True
                )
                remedy = f"{_NAME_IT} " if others or one.scope.settings.root else ""
                reasons.setdefault(f"{remedy}{cause[0].upper()}{cause[1:]}", []).append(one)
        elif one.mapping != TableMapping() and os.path.dirname(one.path) not in beside_others:
            chosen.append(one)
        elif others or one.scope.settings.root:
            reasons.setdefault(f"It may only repeat other results. {_NAME_IT}", []).append(one)
        elif one.layout and advice.lacks_scale(one.sample, one.layout, one.scope.settings):
            reason = "Its scores have no plain scale. Add to the command: --set max_score=NUMBER"
            reasons.setdefault(reason, []).append(one)
        elif os.path.basename(one.path) in doubted:
            reasons.setdefault("The columns of its namesakes are in doubt.", []).append(one)
        else:
            chosen.append(one)
    chosen = list(_without_repetitions(chosen, reasons))
    passed_over = [_passed_over(reason, group) for reason, group in reasons.items()]
    layouts = (describe(one.layout, _said(one)) for one in chosen if one.layout)
    return ChosenTables(
        [_unit(one, sources) for one in chosen],
        [*passed_over, *_misnamed(chosen)],
        list(dict.fromkeys(layouts)),
    )


def _candidate(path: str, scope: Scope, sources: Mapping[str, str | None]) -> _Candidate | None:
    """The mapping of the innermost source that has one goes first, so that overlaps agree."""
    posix = path.replace(os.sep, "/")
    offers = [
        (TableMapping.from_json(text), posix, False)
        for location, text in sorted(sources.items(), reverse=True)
        if text and is_within(path, location)
    ]
    if root := scope.settings.root:
        key = (mappings_in, root)
        if key not in scope.cache:
            scope.cache[key] = mappings_in(scope.settings)
        within = os.path.relpath(path, root).replace(os.sep, "/")
        offers += [(mapping, within, True) for mapping in scope.cache[key]]
    for mapping, spelled, anchored in offers:
        if (values := mapping.match(spelled, anchored=anchored)) is not None:
            if mapping.skip and path not in sources:
                return None
            is_named = path in sources or bool(mapping.files)
            return _Candidate(path, scope, mapping, values | mapping.values, is_named)
    if sources.get(path):
        raise InputError(
            path, "this file's path does not end in the pattern of --files. Mend that."
        )
    # A source's own pattern says that its other files are not wanted.
    if path not in sources and any(not anchored for _, _, anchored in offers):
        return None
    return _Candidate(path, scope, TableMapping(), {}, path in sources)


def _examine(one: _Candidate) -> None:
    one.sample = sample_table(one.path, name_test(one.mapping))
    if one.sample is None:
        return
    try:
        one.layout = lay_out(one.sample, one.mapping, one.values)
    except ColumnsInDoubt as doubt:
        one.doubt = doubt
    if one.layout and "date" not in (*one.layout, *one.values, *one.mapping.columns):
        one.values = _date_in(one.path) | one.values
        if "batch" in one.layout and "batch" not in one.mapping.values:
            one.values.pop("batch", None)


def _refuse_doubt(one: _Candidate) -> None:
    if one.layout is not None:
        return
    if one.sample is None and one.path.lower().endswith((".json", ".yml", ".yaml")):
        # Where it is broken, that is the cause to name. A sound one is some other document.
        if one.path.lower().endswith(".json"):
            read_json(one.path)
        else:
            parse_yaml_document(read_text(one.path), one.path)
        one.is_named = False
        return
    # Later rows may have the columns that the first ones lack.
    table = load_table(one.path, name_test(one.mapping))
    if table.faults and not table.rows:
        raise InputError(one.path, table.faults[0][1], table.faults[0][0])
    if len(table.columns) < 2:
        raise InputError(one.path, "holds no table. Give it a header and a row for each result.")
    try:
        one.layout = lay_out(table, one.mapping, one.values)
    except ColumnsInDoubt as doubt:
        raise InputError(
            one.path, advice.doubt_message(table, doubt, one.path, one.values)
        ) from None


def _date_in(path: str) -> dict[str, str]:
    """The date that starts or is a file's or its folder's name. With a time, it names a batch.

    A date further into a name is often a model's, as in gpt-4o-2024-08-06.
    """
    for name in (os.path.basename(path), os.path.basename(os.path.dirname(path))):
        found = _DATE_IN_NAME.match(re.sub(r"(?i)^(?:(?:eval|result|run|score)s?[-_ ])+", "", name))
        if found:
            year, _, month, day, hour, minute, second, zone = found.groups()
            spelled = f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{second}{zone}" if hour else "")
            with suppress(ValueError):
                parse_moment(spelled)
                return {"date": spelled, "batch": found[0]} if hour else {"date": spelled}
    return {}


def _said(one: _Candidate) -> dict[str, str]:
    return {
        field: f"= {value}" if field in one.mapping.values else "from the path"
        for field, value in one.values.items()
    }


def _without_repetitions(
    chosen: list[_Candidate], reasons: dict[str, list[_Candidate]]
) -> Iterator[_Candidate]:
    """Leaves out a file's copies, its twin in another format, and a summary beside the rows."""
    has_rows = any(not _SUMMARY_NAME.search(os.path.basename(one.path)) for one in chosen)
    grown_into = _grown_into(chosen)
    stems: dict[str, str] = {}
    by_size: dict[tuple[int, str], list[str]] = {}
    for one in sorted(chosen, key=lambda one: (len(one.path), one.path)):
        try:
            alike = by_size.setdefault((os.path.getsize(one.path), str(one.values)), [])
            same = next((path for path in alike if filecmp.cmp(path, one.path, False)), None)
        except OSError:
            alike, same = [], None
        twin = stems.setdefault(os.path.splitext(one.path)[0], one.path)
        if one.is_named and not same:
            reason = None
        elif same or twin != one.path:
            first = os.path.relpath(same or twin, os.path.dirname(one.path))
            reason = f"It repeats {first}, which was read. Delete one, or give them their dates."
        elif has_rows and _SUMMARY_NAME.search(os.path.basename(one.path)):
            reason = f"It seems to sum up the other tables. {_NAME_IT}"
        elif grown := grown_into.get(one.path):
            later = os.path.relpath(grown, os.path.dirname(one.path))
            reason = f"Its rows are the first of {later}, so it seems an older copy. {_NAME_IT}"
        else:
            reason = None
        if reason:
            reasons.setdefault(reason, []).append(one)
        else:
            alike.append(one.path)
            yield one


def _grown_into(chosen: list[_Candidate]) -> dict[str, str]:
    """For each table, another that starts with all of its rows, as after `cp` and appending."""
    alike: dict[str, list[tuple[int, str]]] = {}
    for one in chosen:
        if one.sample and len(one.sample.rows) >= _FEWEST_ROWS_OF_A_COPY:
            start = str((one.values, one.sample.rows[:_FEWEST_ROWS_OF_A_COPY]))
            with suppress(OSError):
                alike.setdefault(start, []).append((os.path.getsize(one.path), one.path))
    grown = {}
    for files in map(sorted, alike.values()):
        # Each against the largest alone, which keeps a large folder quick.
        most, largest = files[-1]
        for path in (path for size, path in files if size < most):
            with suppress(InputError, OSError):
                if read_bytes(largest, MAX_JSON_BYTES).startswith(read_bytes(path, MAX_JSON_BYTES)):
                    grown[path] = largest
    return grown


def _passed_over(reason: str, group: list[_Candidate]) -> PassedOver:
    others = [os.path.relpath(one.path, one.scope.source).replace(os.sep, "/") for one in group[1:]]
    more = f", like {others[0]}" if others else ""
    more += f" and {len(others) - 1:,} more" if len(others) > 1 else ""
    message = f"looks like a table of results, and was passed over{more}. {reason}"
    return PassedOver(group[0].path, group[0].scope, message, len(group))


def _misnamed(chosen: list[_Candidate]) -> Iterator[PassedOver]:
    """A column that none of a mapping's files has is most likely misspelt."""
    absent: dict[str, tuple[_Candidate, set[str]]] = {}
    for one in chosen:
        if one.sample and one.layout:
            names = absent_columns(one.sample, one.mapping)
            absent.setdefault(one.mapping.to_json(), (one, names))[1].intersection_update(names)
    for one, names in absent.values():
        with suppress(InputError):
            if names:
                names &= absent_columns(load_table(one.path, name_test(one.mapping)), one.mapping)
        if names:
            listed = ", ".join(f"`{name}`" for name in sorted(names))
            message = f"the mapping names {listed}, and no table has such a column. Correct it."
            yield PassedOver(one.path, one.scope, message, 0)


def _unit(one: _Candidate, sources: Mapping[str, str | None]) -> Unit:
    settings = one.scope.settings
    bases = [path if os.path.isdir(path) else os.path.dirname(path) for path in sources]
    if settings.root is not None:
        anchor, project = os.fspath(settings.root), None
        place = f"{settings.suite or os.path.basename(anchor)}/{os.path.relpath(one.path, anchor)}"
    else:
        # The outermost source, so that overlapping ones agree.
        anchor = min(
            (s for s in sources if s != one.path and is_within(one.path, s)), default=None, key=len
        ) or os.path.dirname(one.path)
        scope = dataclasses.replace(one.scope, source=anchor)
        project = project_name(scope, one.path)
        place = _place(one.path, anchor, bases)
    context = [one.mapping.to_json(), one.values, place.replace(os.sep, "/"), project]
    return Unit(one.path, (one.path,), one.scope, json.dumps(context, sort_keys=True))


def _place(path: str, anchor: str, bases: list[str]) -> str:
    """The path from its source's name on; longer where another source has a namesake."""
    place = os.path.relpath(path, os.path.dirname(anchor))
    namesakes = [os.path.join(os.path.dirname(base), place) for base in bases]
    rivals = [
        other
        for other in namesakes
        if other != path and os.path.isfile(other) and not filecmp.cmp(other, path, False)
    ]
    return os.path.relpath(path, os.path.commonpath([path, *rivals])) if rivals else place

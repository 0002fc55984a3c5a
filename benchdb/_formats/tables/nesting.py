"""Finds the like records in a JSON or YAML document, at any depth, and flattens them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from benchdb._core.reading.documents import Entries
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.table import Column, Table, from_records, keys_of

Record = dict[str, Any]
_RECORDS_CONSULTED = 50
_DEEPEST = 6
# An object with more keys than this, over all records, holds data and not fields.
_MOST_FIELDS = 60
_MOST_KEYS = 300
_MOST_BRANCHES = 30
# Lists within a case that describe it, and are no attempts at it.
_PARTS = re.compile(
    r"retriev|source|chunk|context|doc|hits|top|check|assert|step|turn|message|criteri|claim|cit"
    r"|rubric|tool|call|traj|event|evidence|candidate|match|verdict|fact|expect|judg|log|field"
)
ATTEMPTS = re.compile(r"(trial|run|attempt|repeat|repetition|sample|iteration|rollout|epoch)s")
EXTRACT = re.compile(r"(?i)(\b|_)(fail|error|worst|best|wrong|mis[stmc]|incorrect|regress|passing)")
_MEASURE_KEYS = (
    "metric",
    "metric_name",
    "name",
    "key",
    "scorer",
    "evaluator",
    "criterion",
    "dimension",
)


class _Level(NamedTuple):
    """Like records, with what stood around each."""

    name: str
    records: list[Record]
    around: list[Record]
    lines: Sequence[int]
    totals: list[tuple[str, Any]]
    is_listed: bool
    beside: str | None = None
    # One object in each of several records, whose own table has its fields as columns.
    is_inner: bool = False


def tables_in(document: Any, lines: Sequence[int] = ()) -> list[Table]:
    """Every set of records that could be the results, the outermost first."""
    items = document if isinstance(document, list) else _by_column(document) or [document]
    records = [item for item in items if isinstance(item, dict)]
    # YAML's mappings know their lines.
    if entries := [one for one in records if isinstance(one, Entries)]:
        lines = [min(one.lines.values(), default=1) for one in entries]
    level = _Level("", records, [], lines, [], bool(items) and items[0] is not document)
    return list(_tables(level, 0)) if records else []


def tables_in_chunks(chunks: Iterator[list[Record]], lines: Sequence[int]) -> list[Table]:
    """As tables_in. Flat records become columns chunk by chunk, in a third of the memory."""
    first = next(chunks, [])
    if not first or _like_children(first):
        return tables_in([record for chunk in chain([first], chunks) for record in chunk], lines)
    columns: dict[str, list[Any]] = {}
    texts: dict[str, str] = {}
    size = 0
    for chunk in chain([first], chunks):
        for key in dict.fromkeys([*columns, *keys_of(chunk)]):
            values = [record.get(key) for record in chunk]
            if set(map(type, values)) == {str}:
                values = list(map(texts.setdefault, values, values))  # type: ignore[arg-type]
            if key not in columns:
                columns[key] = [None] * size
            columns[key] += values
        size += len(chunk)
    table = Table(size=size, columns={}, lines=lines)
    for key, values in columns.items():
        spread(Column(key.strip(), values), table)
    return [_with_one_column_a_field(table)]


def _by_column(document: Any) -> list[Record] | None:
    """The records of {"score": {"0": 1, "1": 0}} or {"score": [1, 0]}, as pandas writes them."""
    if not isinstance(document, dict) or len(document) < 2:
        return None
    held = document.values()
    columns = [[*one.values()] if isinstance(one, dict) and "0" in one else one for one in held]
    if not all(isinstance(one, list) and len(one) == len(columns[0]) for one in columns):
        return None
    rows = zip(*columns, strict=True)
    records = [dict(zip(document, row, strict=True)) for row in rows]
    return None if _holds_records(columns[0]) else records


def _tables(level: _Level, depth: int) -> Iterator[Table]:
    table = _flattened(level)
    if not level.is_inner:
        yield table
    if depth == _DEEPEST:
        return
    own = [one for one in table if not one.is_outer and one.kind != "nested"]
    suggested = {field for one in own for field in one.ranks}
    mains = {one.kind for one in own if one.is_measurable and names.main_rank(one.name) is not None}
    # A number such as `passed: 18` may as well count the records below.
    is_judged = bool(mains - {"number"} or (mains and suggested & {"prompt", "answer"}))
    is_case = depth + table.size > 1 and (is_judged or suggested & {"card", "prompt", "answer"})
    is_graded = table.size > 1 and any(one.quality and one.is_measurable for one in own)
    for keys in _like_children(level.records)[:_MOST_BRANCHES]:
        child = _below(level, keys)
        is_part = is_graded and _are_parts(child, keys[0])
        if not child.records or is_part:
            continue
        if not is_case or _are_runs(child, keys[0], level, is_judged, "prompt" in suggested):
            yield from _tables(child, depth + 1)


def _are_parts(child: _Level, key: str) -> bool:
    """Such as a case's checks, its sources or its named scores."""
    has_questions = any(names.suggests(name, "prompt") for one in child.records[:1] for name in one)
    is_named = _PARTS.search(key.lower()) and not (ATTEMPTS.fullmatch(key) or has_questions)
    return bool(is_named or _named_measures(child.records[:1]))


def _are_runs(child: _Level, key: str, case: _Level, is_judged: bool, is_asked: bool) -> bool:
    """Whether records within a case are attempts at it, and not its checks or its sources."""
    if not any(isinstance(one.get(key), list) for one in case.records):
        return not is_judged and any(map(_holds_records, child.records[0].values()))
    if ATTEMPTS.fullmatch(names.key_of(key)):
        return True
    if _are_parts(child, key):
        return False
    fields = {field for name in child.records[0] for field in names.suggested(name)}
    # What a question led to is as often a list of what was found, with a score for each.
    has_verdict = any(names.main_rank(name) == names.VERDICT for name in child.records[0])
    is_run = not is_asked or has_verdict or bool(fields & {"answer", "setup", "usage"})
    return (is_run and not is_judged) or bool(fields & {"model", "repeat", "prompt"})


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _like_children(records: list[Record]) -> list[list[str]]:
    """The keys that hold records, with those together whose records have the same fields."""
    shapes: dict[str, tuple[bool, set[str]]] = {}
    for record in records[:_RECORDS_CONSULTED]:
        for key, value in record.items():
            if key not in shapes and (_holds_records(value) or (value and isinstance(value, dict))):
                is_list = isinstance(value, list)
                # A `passed` that counts is not the `passed` that judges.
                held = (value[0] if is_list else value).items()
                shapes[key] = is_list, {f"{name}{isinstance(one, bool)}" for name, one in held}
    groups: list[list[str]] = []
    for key, (is_list, fields) in shapes.items():
        for group in groups[:_MOST_FIELDS]:
            was_list, known = shapes[group[0]]
            if was_list == is_list and len(fields & known) * 2 > min(len(fields), len(known)):
                group.append(key)
                break
        else:
            groups.append([key])
    return [_without_extracts(group, records[0]) for group in groups]


def _without_extracts(keys: list[str], record: Record) -> list[str]:
    """A list of failures beside the results repeats some of them."""
    if len(keys) < 2 or not all(isinstance(record.get(key), list) for key in keys):
        return keys
    longest = max(keys, key=lambda key: len(record[key]))
    held = {key: [one for one in record[key] if isinstance(one, dict)] for key in keys}
    firsts = {key: {str([*one.values()][:1]) for one in held[key]} for key in keys}
    extracts = {key for key in keys if key != longest and EXTRACT.search(key)}
    return [key for key in keys if not (key in extracts and firsts[key] <= firsts[longest])]


def _below(level: _Level, keys: list[str]) -> _Level:
    """The records under these keys. Where there are several, each record gets its key too."""
    is_keyed = len(keys) > 1 or (names.names_a_system(keys[0]) and level.name != "")
    is_listed = is_keyed or level.is_listed or isinstance(level.records[0].get(keys[0]), list)
    child = _Level(level.name if is_keyed else keys[0], [], [], [], [*level.totals], is_listed)
    lines: list[int] = []
    held = set(keys)
    # An object where the others have a list is a summary of that.
    are_lists = any(isinstance(one.get(keys[0]), list) for one in level.records)
    for index, record in enumerate(level.records):
        around = dict(level.around[index]) if level.around else {}
        for name, value in _leaves({key: one for key, one in record.items() if key not in held}):
            if not _is_total(name, value):
                around[f"{level.name or 'file'}.{name}" if name in around else name] = value
            elif index < _RECORDS_CONSULTED:
                child.totals.append((name, value))
        label = _key_name(level.name)
        while label in around:
            label += "_"
        for key in filter(held.__contains__, record):
            value = _with_cases_as_keys(key, record[key]) if not level.is_listed else record[key]
            items = value if isinstance(value, list) else [] if are_lists else [value]
            items = [one for one in items if isinstance(one, dict)]
            child.records.extend(items)
            child.around.extend([{**around, label: key} if is_keyed else around] * len(items))
            lines += [*level.lines[index : index + 1]] * len(items)
    is_listed = is_listed or len(child.records) > 1
    if len(level.records) > 1:
        beside = label if is_keyed and not are_lists else None
        child = child._replace(lines=lines, beside=beside, is_inner=not (is_keyed or are_lists))
    return child._replace(is_listed=is_listed)


def _with_cases_as_keys(key: str, value: Any) -> Any:
    """A record for each case of {"adds": "pass", "sorts": "fail"}. Booleans may be settings."""
    if isinstance(value, dict) and len(value) > 2 and not any(map(names.quality, value)):
        kinds = set(map(cells.kind, value.values()))
        if kinds == {"verdict"} or (kinds == {"boolean"} and key.lower() in ("results", "cases")):
            return [{"case": case, "passed": verdict} for case, verdict in value.items()]
    return value


def _is_total(name: str, value: Any) -> bool:
    is_figure = cells.kind(value) in ("number", "boolean", "verdict")
    is_given = names.is_given(name) or names.suggests(name, "date", "card", "repeat")
    return is_figure and not is_given


def _key_name(holder: str) -> str:
    """The keys under `models` or `by_model` are models."""
    name = re.sub(r"^.*(by|per)_|_results$", "", names.key_of(holder))
    name = re.sub(r"ies$", "y", name).removesuffix("s")
    is_known = names.fields_of(name) or names.suggests(name, "setup", "tag")
    return name if is_known and name != "run" else "key"


def _leaves(record: Record, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, value in islice(record.items(), _MOST_FIELDS):
        if isinstance(value, dict):
            if depth < 3 and not names.BREAKDOWN.search(names.key_of(key)):
                yield from _leaves(value, f"{prefix}{key}.", depth + 1)
        elif not isinstance(value, list):
            yield f"{prefix}{key}", value


def _flattened(level: _Level) -> Table:
    table = Table(name=level.name, size=len(level.records), columns={}, lines=level.lines)
    table.totals, table.is_listed, table.beside = [*level.totals], level.is_listed, level.beside
    # So many keys are no fields. They may be cases, which a level below holds.
    widest = max(map(len, level.records)) if level.is_listed else 0
    is_mapping = len(keys_of(level.records)) > max(_MOST_KEYS, 2 * widest)
    for column in from_records([] if is_mapping else level.records):
        spread(column, table)
    for name, column in from_records(level.around).columns.items():
        # In {"passed": [...], "failed": [...]}, each record's key is its verdict.
        is_verdict = name == "key" and column.kind == "verdict"
        table.add("result" if is_verdict else name, column.cells, is_outer=not is_verdict)
    return _with_one_column_a_field(table)


def _with_one_column_a_field(table: Table) -> Table:
    """A harness may write `case.id` for a run that ended, and `id` for one that crashed."""
    first: dict[str, str] = {}
    for name, column in list(table.columns.items()):
        kept = table.columns[first.setdefault(names.unwrapped(name), name)]
        if kept is column or kept.is_outer or column.is_outer:
            continue
        pairs = list(zip(kept.cells, column.cells, strict=True))
        if all(a is None or b is None for a, b in pairs):
            table.columns[kept.name] = Column(kept.name, [b if a is None else a for a, b in pairs])
            del table.columns[name]
    return table


def spread(column: Column, table: Table, depth: int = 0) -> None:
    """Adds a column, or one for each field of the objects in it."""
    values = column.cells
    is_nested = any(issubclass(kind, dict) for kind in column.types)
    if (
        list in column.types
        and any(map(_named_measures, values[:_RECORDS_CONSULTED]))
        and (
            table.size > 1
            or not names.RESULTS.search(column.name)
            or "metric" in column.name.lower()
        )
    ):
        values, is_nested = [_named_measures(value) for value in values], True
    records = [value if isinstance(value, dict) else {} for value in values] if is_nested else []
    if depth < _DEEPEST and 0 < len(keys_of(records)) <= _MOST_FIELDS:
        for name, inner in from_records(records).columns.items():
            spread(Column(f"{column.name}.{name}", inner.cells), table, depth + 1)
        rest = [None if isinstance(value, dict) else value for value in values]
        if any(value is not None for value in rest):
            table.add(column.name, rest)
    elif is_nested:
        table.add(column.name, [dict(one) if isinstance(one, dict) else one for one in values])
    elif column.name in table.columns:
        table.add(column.name, values)
    else:
        table.columns[column.name] = column


def _named_measures(value: Any) -> Record | None:
    """{"recall": {"score": 1}} for [{"name": "recall", "score": 1}]."""
    if not _holds_records(value):
        return None
    first = {names.key_of(key): key for key in value[0]}
    label = next((first[key] for key in _MEASURE_KEYS if key in first), None)
    is_case = any(names.suggests(key, "prompt", "answer", "model") for key in first)
    if label is None or is_case or first.keys().isdisjoint(("score", "value")):
        return None
    items = (item for item in value if isinstance(item, dict))
    return {str(item.get(label)): {k: v for k, v in item.items() if k != label} for item in items}

"""Brings a table into one shape: a row for each run, and a column for each metric."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from benchdb._formats.tables import cells, names
from benchdb._formats.tables.table import Column, Table, distinct, from_records, rows_of

# For each system, the column that each of its fields is in.
Groups = dict[str, dict[str, str]]

_VALUE = re.compile(
    r"value|result|((mean|avg|average|normali[sz]ed)_)?score|mean|avg|average|valor|wert|值"
)
_BESIDE_A_VALUE = re.compile(
    r"cases|samples|change|difference|improvement|gain|status|pass(ed)?|(\w+_)?p(_val\w*)?|signif.*|"
)
# These qualify a metric.
_NO_SYSTEM = re.compile(
    r".*(judge|grader|avg|mean|total|overall|delta|diff|std|δ).*|(at|top|k|turn)?_?\d+|is|has|n|num|both|neither"
    r"|only_\w+|any|all|strict|loose|lenient|micro|macro|weighted|raw|norm(ali[sz]ed)?|train|val|test|"
)
# A bare list of `scores` or `results` is as often that of the retrieved documents.
_TRIALS = re.compile("rewards|trials|attempts|(trial|run)_scores")
_VERDICTS = re.compile("passes|passed|verdicts|results|runs")
_TRUTH = re.compile("(?i)gt|true|label")
_SEPARATOR = re.compile(r"[._ ]")
_MOST_METRIC_ROWS = 40
_MOST_SYSTEMS = 8
_LOCATING = ("card", "prompt", "model", "repeat", "date", "batch", "answer", "expected", "suite")


def melted(table: Table, groups: Groups, into: str) -> Table:
    """A row for each row and group that has any value. The groups' names become a column."""
    stems = list(dict.fromkeys(stem for group in groups.values() for stem in group))
    rows: list[int] = []
    stems = [stem for stem in stems if stem != into]
    values: dict[str, list[Any]] = {stem: [] for stem in (*stems, into)}
    for label, group in groups.items():
        own = {stem: table.columns[name].cells for stem, name in group.items()}
        rows_held = enumerate(zip(*own.values(), strict=True))
        filled = [row for row, held in rows_held if not all(map(cells.is_blank, held))]
        rows += filled
        values[into] += [label] * len(filled)
        for stem in stems:
            values[stem] += [own[stem][row] if stem in own else None for row in filled]
    used = [name for group in groups.values() for name in group.values()]
    long = _with_measures_outer(table.take(rows, without=[*used, *values]))
    long.columns |= {name: Column(name, column) for name, column in values.items()}
    return long


def with_trials_as_rows(table: Table) -> Table:
    """For a case whose results are a list, such as `"passes": [true, false, true]`."""
    if any(
        one.is_measurable and names.main_rank(one.name) == names.VERDICT and one.is_binary
        for one in table
    ):
        return table
    for column in table:
        is_of_trials = _TRIALS.fullmatch(column.key)
        if column.kind == "nested" and (is_of_trials or _VERDICTS.fullmatch(column.key)):
            lists = [cell if isinstance(cell, list) else [cell] for cell in column.cells]
            trials = Column(column.name, [value for values in lists for value in values])
            if trials.is_measurable and (is_of_trials or trials.kind != "number"):
                rows = [row for row, values in enumerate(lists) for _ in values]
                long = _with_measures_outer(table.take(rows, without=[column.name]))
                long.add("score" if trials.kind == "number" else "passed", trials.cells)
                return long
    return table


def _with_measures_outer(table: Table) -> Table:
    """What a row measured once is no measurement of each run that is made of it."""
    for column in table:
        column.is_outer |= column.is_measurable and not column.suggests("card", "repeat", "date")
    return table


def systems_in_names(table: Table) -> Groups:
    """For columns such as `baseline_f1` and `rag_f1`, or `modes.naive.hit`."""
    own = [one for one in table if not one.is_outer]
    # One verdict for the whole row is of no single system.
    if table.is_listed and any(
        one.is_measurable and names.main_rank(one.name) == names.VERDICT for one in own
    ):
        return {}
    measured = [one.name for one in own if one.is_measurable and not names.is_given(one.name)]
    are_metrics = any(names.quality(one) or names.suggests(one, "usage") for one in measured)
    is_a_column_each = all(map(names.names_a_system, measured)) and not are_metrics
    # Like endings, as in `v1_top` and `v2_top`, are metrics.
    endings = {re.split("[ _]", one)[-1] for one in measured}
    is_flat = table.is_listed and not any(one.key == "key" for one in table)
    if is_flat and is_a_column_each and 1 < len(measured) == len(endings):
        return {name: {"score": name} for name in measured}
    # By the side of the name that the system is on, and by the rest of the name.
    splits: defaultdict[tuple[bool, str], dict[str, str]] = defaultdict(dict)
    for column in own:
        for is_first, label, stem in _splits(column.name):
            splits[is_first, stem][label] = column.name
    graded = ((side, held) for (side, stem), held in splits.items() if names.quality(stem))
    sets = {(side, tuple(held)): None for side, held in graded if len(held) > 1}
    found = (_completed(_groups(*one, splits), table) for one in list(sets)[:20])
    best = max((one for one in found if _are_systems(one, table)), key=_extent, default={})
    return {_last_name(label): group for label, group in best.items()}


def _completed(groups: Groups, table: Table) -> Groups:
    """Whatever has all the measurements that the systems have is one too, whatever its name."""
    stems = _shared(groups)
    for label, group in list(groups.items())[: len(stems) > 2]:
        head, _, tail = group[stems[0]].partition(label)
        for name in (one for one in table.columns if one.startswith(head) and one.endswith(tail)):
            other = name.removeprefix(head).removesuffix(tail)
            like = {stem: group[stem].replace(label, other, 1) for stem in stems}
            is_like = {*like.values()} <= {*table.columns} and len(table.columns[name].counts) > 1
            if is_like and not _NO_SYSTEM.fullmatch(names.key_of(other)):
                groups = {other: like, **groups}
    return groups


def are_cards(groups: Groups, table: Table) -> bool:
    """Whether the groups are a model's tasks, and not a task's systems."""
    if any(one.suggests("card", "prompt") and not one.is_file_wide for one in table):
        return False
    first = next(iter(next(iter(groups.values())).values()))
    is_many = len(groups) > _MOST_SYSTEMS and not any(map(names.names_a_system, groups))
    return is_many or names.suggests(_holder(first), "card", "prompt")


def _splits(name: str) -> Iterator[tuple[bool, str, str]]:
    for cut in _SEPARATOR.finditer(name):
        head, tail = name[: cut.start()], name[cut.end() :]
        if head and tail and not (head[-1].isdigit() and tail[0].isdigit()):
            is_whole = _last_name(tail) == tail or names.is_wrapper(tail.partition(".")[0])
            if _may_be_system(head) and (cut[0] == "." or is_whole):
                yield True, head, tail
            if _may_be_system(tail) and _last_name(tail) == tail.strip("()"):
                yield False, tail, head


def _groups(is_first: bool, labels: Sequence[str], splits: Mapping[Any, dict[str, str]]) -> Groups:
    groups: Groups = {label: {} for label in labels}
    for (side, stem), columns in splits.items():
        for label in groups.keys() & columns.keys() if side == is_first else ():
            # `rag_v2_f1` is not the field `v2_f1` of `rag`.
            if not any(label in other != label and other in columns[label] for other in labels):
                groups[label][stem] = columns[label]
    return groups


def _may_be_system(label: str) -> bool:
    key = names.key_of(names.unwrapped(label))
    if (
        _NO_SYSTEM.fullmatch(key)
        or names.is_not_measured(label)
        or names.quality(_last_name(label))
    ):
        return False
    is_field = names.suggests(label, "usage") or names.fields_of(label) - {"harness"}
    is_part = names.LIMITS.search(key) or (names.BREAKDOWN.search(key) and "model" not in key)
    is_named = key == "llm" or names.names_a_system(_last_name(label))
    return is_named or not (is_field or is_part)


def _last_name(label: str) -> str:
    return re.split(r"(?<!\d)\.|\.(?!\d)", label)[-1].strip("()")


def _holder(name: str) -> str:
    """`model` for `models.heron`."""
    return names.key_of(name.partition(".")[0]).removesuffix("s") if "." in name else ""


def _shared(groups: Groups) -> list[str]:
    uses = Counter(stem for group in groups.values() for stem in group)
    return [stem for stem, number in uses.items() if number == len(groups)]


def _extent(groups: Groups) -> tuple[int, int]:
    return len(_shared(groups)) * len(groups), -sum(map(len, groups))


def _are_systems(groups: Groups, table: Table) -> bool:
    """The parts of one system have the same metrics too, so it takes two signs, or a sure one."""
    shared = _shared(groups)
    named = [label for label in groups if names.names_a_system(_last_name(label))]
    held = {stem: [table.columns[group[stem]] for group in groups.values()] for stem in shared}
    measured = [s for s in shared if names.quality(s) and all(c.is_measurable for c in held[s])]
    grouped = {name for group in groups.values() for name in group.values()}
    others = [one for one in table if not (one.name in grouped or one.is_outer)]
    has_answers = any(names.suggests(stem, "answer") for stem in shared)
    left_out = [one.key for one in others if one.quality and one.is_measurable]
    # `north_wer` beside `wer` or `overall_wer` is a part of it.
    wholes = {re.sub("^(all|overall|total)_", "", key) for key in left_out}
    if (
        not measured
        or len(set(map(_last_name, groups))) < len(groups)
        # Systems share their expected answer. The fields of one answer each have their own.
        or any(names.suggests(stem, "expected") or _TRUTH.fullmatch(stem) for stem in shared)
        or (not has_answers and any(one.ranks.get("answer") == 0 for one in others))
        or (not named and not wholes.isdisjoint(map(names.key_of, measured)))
        # The split would lose more results than it explains.
        or len(left_out) > len(measured) * len(groups) * (1 if table.is_listed else 2)
    ):
        return False
    # Each of several judged metrics has a cost too.
    is_judged = any(names.suggests(one, "reason", "judge") or one == "threshold" for one in shared)
    signs = (
        len(named) * 2 >= len(groups),
        len(shared) > 1 and (bool(named) or len(measured) > 1),
        any(names.suggests(stem, "usage") for stem in shared) and not is_judged,
    )
    is_held = all(names.suggests(_holder(label), "model", "setup") for label in groups)
    return sum(signs) > 1 or has_answers or is_held or (signs[0] and len(named) > 1)


def with_metrics_as_columns(table: Table) -> Table:
    """Turns a table that has a row for each metric."""
    own = [one for one in table if not one.is_outer or one.key in ("key", "metric")]
    label = next((one for one in own if _names_metrics(one, one is own[0] or one.is_outer)), None)
    index = [one for one in table if one is not label and _locates_a_run(one)]
    measured = [one for one in own if one.is_measurable and not names.is_given(one.name)]
    measured = [one for one in measured if one not in index and not one.suggests("size")]
    if label is None or not measured:
        return table
    # Rows of metrics have several for each case, and a heading above some of them is no case.
    cases = [one for one in index if one.suggests("card", "prompt") and len(one.counts) > 1]
    if cases and distinct(*cases, label) == distinct(*cases) > len(label.counts):
        return table
    if len(label.counts) == table.size:
        index = [one for one in index if len(one.counts) <= 1]
    if not any(len(one.counts) > 1 for one in index):
        index += (one for one in own if one is not label and _crosses(one, label, table.size))
    values = [one for one in measured if _VALUE.fullmatch(one.key)]
    value = min(values, key=lambda one: one.kind != "number", default=None)
    systems = [one.name for one in measured if not _BESIDE_A_VALUE.fullmatch(one.key)]
    if value is None and len(systems) > 1 and any(names.quality(one) == 2 for one in systems):
        return table
    if value is None and len(systems) > 1 and "system" not in table.columns:
        long = melted(table, {one: {"value": one} for one in systems}, "system")
        return with_metrics_as_columns(long)
    value = value or (table.columns[systems[0]] if systems else measured[0])
    is_of_cases = any(one.suggests("card", "prompt") and not one.is_file_wide for one in index)
    rest = [one for one in own if is_of_cases and one not in (label, value, *index)]
    rest = [one for one in rest if one.kind != "number" or one.key == "threshold"]
    keys = [one for one in index if not (is_of_cases and one.suggests("date", "answer"))]
    records: dict[tuple[Any, ...], dict[str, Any]] = {}
    repeats: Counter[tuple[Any, ...]] = Counter()
    for row, (name, *key) in enumerate(rows_of(label, *keys)):
        repeats[name, *key] += 1
        around = {one.name: one.cells[row] for one in index}
        record = records.setdefault((repeats[name, *key], *key), around)
        record[str(name)] = value.cells[row]
        record |= {f"{name}.{one.name}": one.cells[row] for one in rest}
    turned = from_records(list(records.values()))
    for one in index:
        turned.columns[one.name].is_outer = one.is_outer
    return replace(table, size=turned.size, columns=turned.columns, lines=())


def _names_metrics(column: Column, is_first: bool) -> bool:
    if column.kind != "text" or names.fields_of(column.name):
        return False
    if column.suggests("metric name"):
        return column.is_label
    if not (is_first or column.key == "name") or len(column.counts) > _MOST_METRIC_ROWS:
        return False
    short = [text for text in column.counts if len(text) < 30]
    known = [text for text in short if names.quality(text) == 2 or names.suggests(text, "usage")]
    return len(known) * 2 > len(column.counts)


def _crosses(column: Column, label: Column, size: int) -> bool:
    """Whether each of its values has each metric once, as a case's name does."""
    is_grid = len(column.counts) * len(label.counts) == size == distinct(column, label)
    return column.kind == "text" and len(column.counts) > 1 and is_grid


def _locates_a_run(column: Column) -> bool:
    return column.suggests(*_LOCATING, "setup", "setting", "tag", "release")

"""Brings a table into one shape: a row for each run, and a column for each metric."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from benchdb._core.wording import some
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.table import Column, Table, from_records

_SUMMARY = re.compile(
    r"((grand|macro|micro|weighted|overall)_)?"
    r"(?:(totals?|average|avg|mean|overall|std|st_?dev|std_(dev|err)\w*|standard_(deviation|error)"
    r"|promedio|moyenne|mittelwert|durchschnitt|gesamt|平均|合计|总计|合計|평균)"
    r"|(summary|aggregate|median|min(imum)?|max(imum)?|sum|count|variance|all|\d\d_%))"
    r"(_scores?|_results?|_accuracy|_all)?"
)
_NO_MEAN = re.compile(r"std|st_?dev|standard|median|min|max|count|variance|%")
_VALUE = re.compile(r"value|score|result|mean|avg|average|(mean|avg|average)_score|valor|wert|值")
_NO_SYSTEM_COLUMN = re.compile(
    r"n|count|cases|samples|total|change|improvement|gain|status|pass(ed)?|"
)
# What every metric of a list such as [{name, score, reason}] has.
_GENERIC = re.compile(
    r"score|value|pass(ed)?|success|correct|ok|reason\w*|threshold|weight|mean|avg|total|count"
    r"|accuracy|rate|pass_rate|precision|recall|f1|fmeasure|match|verdict|rating"
)
_NO_SYSTEM = re.compile(
    r".*(judge|grader|expected|gold|avg|mean|total|overall).*|(at_)?\d+|is|has|n|num"
)
NO_TOTAL = re.compile(r"(^|_)(thresholds?|weights?|gates?|targets?|options|rules|slo)(_|$)")
_SEPARATOR = re.compile(r"[._ ]")


def without_summary_rows(table: Table, literal: list[str]) -> Table:
    """Their figures become the table's totals. In a literal column, `mean` may be a task."""
    columns = [one for one in table.columns.values() if one.kind != "nested"]
    labels: dict[int, tuple[str, bool]] = {}
    for place, column in enumerate(columns):
        if place < 3 or column.suggests.keys() & {"card", "model", "prompt"}:
            labels = dict(_summary_labels(column, columns, column.name in literal)) | labels
    rows = {
        row: label
        for row, (label, is_sure) in sorted(labels.items())
        if is_sure or any(labels.get(near, (label,))[0] != label for near in (row - 1, row + 1))
    }
    if not rows:
        return table
    kept = table.take([row for row in range(table.size) if row not in rows])
    kept.totals = table.totals + [
        (f"{label} {column.name}", column.cells[row])
        for row, label in rows.items()
        if not _NO_MEAN.search(label.lower())
        for column in columns
    ]
    kept.notes.append(f"Left out as summary rows: {some(rows.values())}.")
    return kept


def _summary_labels(
    column: Column, columns: list[Column], is_literal: bool
) -> Iterator[tuple[int, tuple[str, bool]]]:
    if str not in column.types:
        return
    found = {}
    for text in column.counts:
        is_word = len(text) < 40 and (text[:1].isalpha() or text[-1] == "%" or text[0] in "*=-[_")
        if is_word and (match := _SUMMARY.fullmatch(names.key_of(text.partition("(")[0]))):
            is_plain = text.islower() and (is_literal or match[6] not in (None, "all"))
            found[text] = not is_plain and (
                bool(match[3]) or not text.istitle() or text == "Median"
            )
    others = [one for one in columns if one is not column and not one.is_outer] if found else []
    identifying = [one for one in others if one.suggests.keys() & {"card", "prompt", "answer"}]
    for row, text in enumerate(column.texts if found else ()):
        if text in found:
            is_case = any(
                cells.kind(one.cells[row]) in ("verdict", "boolean") for one in others
            ) or any(
                cells.kind(one.cells[row]) == "text" and one.texts[row] != text
                for one in identifying
                if "=" not in str(one.cells[row])
            )
            if not is_case and not (text.endswith("%") and column.kind == "number"):
                yield row, (text, found[text])


def melted(table: Table, groups: Mapping[str, Mapping[str, str]], into: str) -> Table:
    """A row for each row and group. A group gives the column that each of its fields is in."""
    stems = list(dict.fromkeys(stem for group in groups.values() for stem in group))
    rows: list[int] = []
    labels: list[str] = []
    values: dict[str, list[Any]] = {stem: [] for stem in stems}
    for label, group in groups.items():
        own = {stem: table.columns[name].cells for stem, name in group.items()}
        filled = [
            r for r in range(table.size) if not all(cells.is_blank(one[r]) for one in own.values())
        ]
        rows += filled
        labels += [label] * len(filled)
        for stem in stems:
            values[stem] += (
                [own[stem][row] for row in filled] if stem in own else [None] * len(filled)
            )
    long = table.take(rows, (name for group in groups.values() for name in group.values()))
    long.columns = {stem: Column(stem, values[stem]) for stem in stems} | {
        name: one for name, one in long.columns.items() if name not in values
    }
    long.columns[into] = Column(into, labels)
    return long


def systems_in_names(table: Table) -> dict[str, dict[str, str]]:
    """For columns such as `baseline_f1` and `rag_f1`, each system's columns by field."""
    own = [one for one in table.columns.values() if not one.is_outer]
    if any(one.is_measurable and names.main_rank(one.name) == 0 for one in own) and table.size > 1:
        return {}
    # By the side of the name that the system is on, and by the rest of the name.
    splits: defaultdict[tuple[bool, str], dict[str, str]] = defaultdict(dict)
    for column in own:
        for cut in _SEPARATOR.finditer(column.name):
            head, tail = column.name[: cut.start()], column.name[cut.end() :]
            for is_first, label, stem in ((True, head, tail), (False, tail, head)):
                is_in_number = head[-1:].isdigit() and tail[:1].isdigit()
                is_whole = is_first or _last_name(label) == label.strip("()")
                if stem and is_whole and not is_in_number and _may_be_system(label):
                    splits[is_first, stem][label] = column.name
    best: dict[str, dict[str, str]] = {}
    seen = set()
    for (is_first, stem), held in splits.items():
        if len(held) < 2 or not names.quality(stem) or (is_first, *held) in seen:
            continue
        seen.add((is_first, *held))
        groups: dict[str, dict[str, str]] = {label: {} for label in held}
        for (side, other), columns in splits.items():
            for label in held.keys() & columns.keys() if side == is_first else ():
                # `rag_v2_f1` is not the field `v2_f1` of `rag`.
                if not any(
                    label in longer != label and longer in columns[label] for longer in held
                ):
                    groups[label][other] = columns[label]
        if _are_systems(groups, table) and _extent(groups) > _extent(best):
            best = groups
    return {_last_name(label): group for label, group in best.items()}


def _may_be_system(label: str) -> bool:
    key = names.key_of(names.unwrapped(label))
    if names.is_bound(label) or NO_TOTAL.search(key):
        return False
    is_field = (
        names.quality(label) or names.is_usage(label) or names.suggested(label).keys() - {"harness"}
    )
    return (
        bool(key)
        and not _NO_SYSTEM.fullmatch(key)
        and not (is_field and not names.names_a_system(_last_name(label)))
    )


def _last_name(label: str) -> str:
    return re.split(r"(?<!\d)\.|\.(?!\d)", label)[-1].strip("()")


def _shared(groups: Mapping[str, Mapping[str, str]]) -> list[str]:
    uses = Counter(stem for group in groups.values() for stem in group)
    return [stem for stem, number in uses.items() if number == len(groups)]


def _extent(groups: Mapping[str, Mapping[str, str]]) -> tuple[int, int]:
    shared = _shared(groups)
    return len(shared) * len(groups), -sum(map(len, groups))


def _are_systems(groups: Mapping[str, Mapping[str, str]], table: Table) -> bool:
    """`label_correct` beside `tone_correct` is two metrics, so a shared ending is not enough."""
    shared = _shared(groups)
    measured = [
        stem
        for stem in shared
        if names.quality(stem)
        and all(table.columns[one[stem]].is_measurable for one in groups.values())
    ]
    # Each of several judges' metrics has a cost too.
    is_judged = any(
        names.suggested(stem).keys() & {"reason", "judge"} or stem == "threshold" for stem in shared
    )
    if not measured or any(names.quality(_last_name(label)) for label in groups):
        return False
    specific = [one for one in measured if not _GENERIC.fullmatch(names.key_of(_last_name(one)))]
    return (
        sum(names.names_a_system(_last_name(label)) for label in groups) * 2 >= len(groups)
        or any(
            "answer" in names.suggested(one) or (names.is_usage(one) and not is_judged)
            for one in shared
        )
        or len(specific) > 1
    )


def with_metrics_as_columns(table: Table) -> Table:
    """Turns a table that has a row for each metric."""
    own = [one for one in table.columns.values() if not one.is_outer or one.name.startswith("key")]
    label = next((one for one in own if _names_metrics(one, one is own[0])), None)
    measured = [one for one in own if one.is_measurable and not names.is_given(one.name)]
    if label is None or not measured:
        return table
    index = [one for one in table.columns.values() if one is not label and _locates_a_run(one)]
    value = next((one for one in measured if _VALUE.fullmatch(one.key)), None)
    systems = [
        one for one in measured if not _NO_SYSTEM_COLUMN.fullmatch(one.key) and one not in index
    ]
    if value is None and len(systems) > 1:
        table = melted(table, {one.name: {"value": one.name} for one in systems}, "system")
        return with_metrics_as_columns(table)
    value = value or (systems or measured)[0]
    rest = [one for one in own if one not in (label, value, *index) and one.kind != "number"]
    rest += [one for one in own if one.key == "threshold"]
    records: dict[tuple[Any, ...], dict[str, Any]] = {}
    repeats: Counter[tuple[Any, ...]] = Counter()
    for row, name in enumerate(label.texts):
        key = tuple(one.texts[row] for one in index if not one.suggests.keys() & {"date", "answer"})
        repeats[name, key] += 1
        record = records.setdefault(
            (key, repeats[name, key]), {one.name: one.cells[row] for one in index}
        )
        record[str(name)] = value.cells[row]
        record |= {f"{name}.{one.name}": one.cells[row] for one in rest if index}
    turned = from_records(list(records.values()))
    for one in index:
        turned.columns[one.name].is_outer = one.is_outer
    return replace(table, size=turned.size, columns=turned.columns, lines=())


def _names_metrics(column: Column, is_first: bool) -> bool:
    if column.kind != "text" or column.suggests:
        return False
    if names.MEASURE_NAME.fullmatch(column.key):
        return True
    if not (is_first or column.key == "name") or len(column.counts) > 40:
        return False
    known = [
        len(one) < 30 and (names.quality(one) == 2 or names.is_usage(one)) for one in column.counts
    ]
    return sum(known) * 2 > len(known)


def _locates_a_run(column: Column) -> bool:
    roles = {"card", "prompt", "model", "repeat", "date", "batch", "answer", "expected", "suite"}
    patterns = (names.SETUP, names.SETTING, names.TAG, names.VERSION)
    return bool(column.suggests.keys() & roles) or any(
        one.fullmatch(column.key) for one in patterns
    )

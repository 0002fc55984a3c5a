"""Which column is which field: as the mapping says, and otherwise by a plain name."""

import fnmatch
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

from benchdb._core.wording import some
from benchdb._formats.tables.cells import Spelling
from benchdb._formats.tables.files import IsColumnName, Row, Table
from benchdb._formats.tables.mapping import PLURAL_FIELDS, TableMapping

# From each field to its columns.
Layout = dict[str, list[str]]

# A name after a slash counts only where the table has none from before it.
_PLAIN_NAMES = {
    "model": "model / model_name model_id model_name_or_path / llm",
    "card": """card card_id / task task_id task_name test test_id test_name test_case case case_id
        problem problem_id instance instance_id question_id sample_id item item_id example_id
        doc_id scenario / benchmark benchmark_name eval eval_name dataset / question""",
    "score": """score passed pass correct is_correct success resolved solved reward accuracy acc
        points pass_rate score_% accuracy_% pass_rate_% pass_fail / result grade verdict outcome""",
    "max_score": "max_score max_points out_of points_possible",
    "suite": "suite / benchmark dataset",
    "card_version": "card_version task_version test_version",
    "harness": "harness / agent scaffold",
    "variant": "variant",
    "batch": "batch",
    "date": "started_at / timestamp / date / run_date created_at datetime day",
    "repeat": "repeat trial attempt rep repetition",
    "status": "status",
    "error": "error / error_message exception",
    "outcome": "outcome / failure_reason / reason",
    "cost_usd": "cost_usd cost_$ / cost total_cost",
    "duration_s": "duration_s duration_seconds latency_s seconds / duration total_duration",
    "duration_ms": "duration_ms latency_ms",
    "tokens_in": "tokens_in input_tokens tokens_input prompt_tokens",
    "tokens_cached": "tokens_cached cached_tokens",
    "tokens_out": "tokens_out output_tokens tokens_output completion_tokens",
    "turns": "turns num_turns",
    "samples": "samples n_samples num_samples",
    "standard_error": "standard_error stderr_score score_stderr",
    "tags": "tags tag category difficulty subject topic",
    "cluster": "cluster",
    "judge": "judge",
    "hardware": "hardware",
    "notes": "notes note comment",
    "prompt": "prompt / question",
    "expected": "expected expected_answer expected_output / target ground_truth truth reference",
    "answer": "answer / response output completion prediction",
    "transcript": "transcript messages trajectory traj conversation",
}
_TOTAL = re.compile(
    r"(?i)((grand|macro|micro|weighted|overall)[ _-])?(totals?|average|avg\.?|mean|overall)"
    r"([ _]score)?|all"
)
_COUNT = re.compile(r"(n|num|total|tests)?(points|passed|correct|solved|resolved)")
_MAXIMUM = re.compile(r"total(points|marks)?|max(imum)?|possible")
_SIZE = re.compile(r"n|count|(n|num|total)?(questions|tests|cases|items|problems|samples|total)")
_RATE = re.compile(r"%|pct|percent|rate|acc")
_ROWS_CONSULTED = 200
_NEEDED = ("model", "card", "score")
# What a wide table's own columns give.
_GIVEN_BY = {"cards": ("card", "score"), "models": ("model", "score")}


class ColumnsInDoubt(Exception):
    """The text is the cause. The layout holds what is certain."""

    def __init__(self, cause: str, layout: Layout, is_misnamed: bool = False) -> None:
        super().__init__(cause)
        self.layout = layout
        # Whether the mapping names a column that the table lacks.
        self.is_misnamed = is_misnamed


class MaximumInDoubt(ColumnsInDoubt):
    def __init__(self, column: str, layout: Layout) -> None:
        super().__init__(
            f"`{layout['score'][0]}` could be out of `{column}` (if not, map `max_score=`)", layout
        )
        self.column = column


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """One spelling for `Cost (USD)`, `cost_usd` and `costUsd`."""
    return re.sub(r"[\s_\-()\[\]/?]+", "", name).lower()


_TIERS = {
    field: [frozenset(map(fold, tier.split())) for tier in names.split("/")]
    for field, names in _PLAIN_NAMES.items()
}
_EVERY_NAME = frozenset(name for tiers in _TIERS.values() for tier in tiers for name in tier)


def is_total(name: str) -> bool:
    """Of a row or a column that only sums up the others."""
    return _TOTAL.fullmatch(name.strip()) is not None


def is_count(name: str, values: Collection[float]) -> bool:
    """Whether a column counts passes or points, which are out of no usual number."""
    is_named = _COUNT.fullmatch(fold(name)) is not None
    return is_named and max(values, default=0) > 1 and all(one.is_integer() for one in values)


def name_test(mapping: TableMapping) -> IsColumnName:
    named = {fold(name) for names in mapping.columns.values() for name in names}
    return lambda cell: fold(cell[:80]) in _EVERY_NAME or fold(cell[:80]) in named


def plainly_named(field: str, columns: Collection[str]) -> list[str]:
    for tier in _TIERS[field]:
        if found := [column for column in columns if fold(column) in tier]:
            # `task_name` beside `task_id` says the same twice.
            ids = [column for column in found if fold(column).endswith("id")]
            if len(ids) == 1 and all(fold(one).startswith(fold(ids[0])[:-2]) for one in found):
                return ids
            return found
    return []


def lay_out(table: Table, mapping: TableMapping, given: Collection[str]) -> Layout:
    """Given are the fields that have a value for the whole file. Raises ColumnsInDoubt.

    A field other than model, card and score whose column is absent stays unknown, since a
    project's older files often lack the newer columns.
    """
    layout = {field: _columns(field, names, table) for field, names in mapping.columns.items()}
    for field, names in mapping.columns.items():
        if field in (*_NEEDED, *_GIVEN_BY):
            for name in names:
                if not _columns(field, [name], table):
                    raise ColumnsInDoubt(f"it has no column `{name}`", {}, is_misnamed=True)
    settled = {*layout, *given}
    for wide, fields in _GIVEN_BY.items():
        if layout.get(wide):
            settled |= set(fields)
    doubts = []
    for field in _TIERS:
        if field in settled:
            continue
        # A question is both the card and its prompt.
        taken = set() if field == "prompt" else {one for names in layout.values() for one in names}
        found = plainly_named(field, [column for column in table.columns if column not in taken])
        if len(found) == 1 or (found and field == "tags"):
            layout[field] = found
        elif found and field in _NEEDED:
            doubts.append(f"the {field} could be {' or '.join(f'`{one}`' for one in found)}")
        elif field in _NEEDED:
            doubts.append(f"no column is plainly the {field}")
    if doubts:
        raise ColumnsInDoubt(", and ".join(doubts), layout)
    layout = {field: names for field, names in layout.items() if names}
    for field in _NEEDED:
        if field not in (*layout, *given, *(f for w in layout for f in _GIVEN_BY.get(w, ()))):
            raise ColumnsInDoubt(f"the {field} is given no column", layout)
    if "score" in layout and "max_score" not in (*settled, *layout):
        _doubt_maximum(table, layout)
    return layout


def _doubt_maximum(table: Table, layout: Layout) -> None:
    """25 beside a total of 30 is not 25%."""
    (score,) = layout["score"]
    spelling = Spelling({}, table.has_decimal_commas)
    for name in table.columns if not _RATE.search(fold(score)) else ():
        is_maximum = _MAXIMUM.fullmatch(fold(name))
        if name == score or not (is_maximum or _SIZE.fullmatch(fold(name))):
            continue
        pairs = []
        for row in table.rows[:_ROWS_CONSULTED]:
            with suppress(ValueError):
                mark, most = spelling.mark(row.get(score)), spelling.amount(row.get(name))
                if mark and mark.value is not None and not mark.maximum and most:
                    pairs.append((mark.value, most))
        values = [value for value, _ in pairs]
        is_share = max(values, default=0) <= 1 and any(0 < value < 1 for value in values)
        fits = all(value <= most for value, most in pairs) and any(most != 1 for _, most in pairs)
        if fits and not is_share and (is_maximum or is_count(score, values)):
            raise MaximumInDoubt(name, layout)


def absent_columns(table: Table, mapping: TableMapping) -> set[str]:
    return {
        name
        for field, names in mapping.columns.items()
        for name in names
        if not _columns(field, [name], table)
    }


def _columns(field: str, names: list[str], table: Table) -> list[str]:
    found: list[str] = []
    for name in names:
        if one := _column(name, table):
            found.append(one)
        elif field in PLURAL_FIELDS:
            parts = [_several(part.strip(), table) for part in name.split(",") if part.strip()]
            found += [column for part in parts for column in part] if all(parts) else []
    return list(dict.fromkeys(found))


def _column(name: str, table: Table) -> str | None:
    if name in table.columns:
        return name
    alike = [column for column in table.columns if fold(column) == fold(name)]
    if len(alike) == 1:
        return alike[0]
    is_nested = "." in name and any(getter(name)(row) is not None for row in table.rows)
    return name if is_nested else None


def _several(name: str, table: Table) -> list[str]:
    """One name, a pattern such as `mmlu_*`, or a range such as `MMLU..GSM8K`, less totals."""
    if one := _column(name, table):
        return [one]
    ends = [_column(end.strip(), table) for end in name.split("..")]
    if len(ends) == 2 and all(end in table.columns for end in ends):
        first, last = sorted(table.columns.index(str(end)) for end in ends)
        found = table.columns[first : last + 1]
    else:
        found = [column for column in table.columns if fnmatch.fnmatchcase(column, name)]
    return [column for column in found if not is_total(column)]


def getter(column: str) -> Callable[[Row], Any]:
    """`usage.input` reaches into a record's own records."""
    keys = column.split(".")

    def nested(value: Any) -> Any:
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    return nested


def describe(layout: Layout, values: dict[str, str]) -> str:
    """Such as "model from Model, score from Passed, harness = gptme"."""
    parts = [
        f"{field} from {some(f'`{name}`' for name in names)}" for field, names in layout.items()
    ]
    return ", ".join([*parts, *(f"{field} {value}" for field, value in values.items())])

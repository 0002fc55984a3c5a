"""Whether a table looks like results, and a mapping to paste where its columns are in doubt."""

import os
import re
import shlex
from collections.abc import Collection

from benchdb._core.settings import Settings
from benchdb._core.text_tables import plain
from benchdb._core.wording import some
from benchdb._formats.tables.cells import Mark, Spelling
from benchdb._formats.tables.columns import (
    ColumnsInDoubt,
    Layout,
    MaximumInDoubt,
    fold,
    is_total,
    plainly_named,
)
from benchdb._formats.tables.files import Table
from benchdb._formats.tables.scaling import scales_of

_SCORE_WORDS = re.compile(
    r"score|pass|accura|^acc|correct|success|resolved|reward|grade|rating|f1|relevan|grounded"
)
# Numbers that stand beside a wide table's scores.
_NO_SCORE = re.compile(r"rank|#|id|index|year|column\d+|unnamed:\d+|.*(size|param|flops).*")
_ROW_NAMES = frozenset({"id", "name", "prompt", "input", "query"})
# Every run's folder has a file of such a name, so the folder is what tells them apart.
_COMMON_STEM = re.compile(
    r"(?i)(?:(?:all|eval|evaluation|final|test)[-_])?(?:eval|metric|output|result|score)s?"
)
_COLUMNS_SHOWN = 40
# Replies also differ from row to row, but few of them come twice.
_MOST_DISTINCT = 0.75
_EXPORTED = frozenset({"ci_low", "card_hash", "card_version_id", "stack_hash"})


def is_own_export(table: Table) -> bool:
    columns = set(table.columns)
    if columns >= {"suite", "variant", "model", "harness"} and not plainly_named("score", columns):
        return True
    return not columns.isdisjoint(("suite", "run")) and not columns.isdisjoint(_EXPORTED)


def looks_like_results(table: Table) -> bool:
    """It has scores, and says which model or card they are of. A data set has no scores."""
    scores = _score_columns(table)
    has_model = bool(plainly_named("model", table.columns))
    has_card = bool(plainly_named("card", table.columns))
    is_named = any(_SCORE_WORDS.search(fold(column)) for column in scores)
    if is_named or plainly_named("score", scores):
        return has_model or has_card
    return (has_model or has_card) and len(_fractions(scores)) >= 2


def lacks_scale(table: Table, layout: Layout, settings: Settings) -> bool:
    (column,) = layout["score"]
    marks = {column: _score_columns(table).get(column, [])}
    return "max_score" not in layout and scales_of(marks, settings)[column].maximum is None


def doubt_message(
    table: Table,
    doubt: ColumnsInDoubt,
    path: str,
    given: Collection[str],
    *,
    is_one_of_many: bool = False,
) -> str:
    shown = ", ".join(table.columns[:_COLUMNS_SHOWN])
    more = len(table.columns) - _COLUMNS_SHOWN
    listed = f"Its columns are: {shown}{f' and {more:,} more' if more > 0 else ''}."
    if doubt.is_misnamed:
        other = ", or name this file as a source with one of its own" * is_one_of_many
        return plain(f"{doubt}. {listed} Correct the mapping{other}.")
    named = [name for name in _score_columns(table) if _SCORE_WORDS.search(fold(name))]
    if len(named) > 1 and not doubt.layout.get("score"):
        listed += f" The score may be any of {some(named)}."
    flags = " ".join(_flags(table, doubt, path, given, is_one_of_many))
    return plain(f"{doubt}. {listed} Check this mapping, and add it to the command: {flags}")


def _flags(
    table: Table, doubt: ColumnsInDoubt, path: str, given: Collection[str], is_one_of_many: bool
) -> list[str]:
    if isinstance(doubt, MaximumInDoubt):
        return ["--column", shlex.quote(f"max_score={doubt.column}")]
    missing = {"model", "card", "score"} - {*given, *filter(doubt.layout.get, doubt.layout)}
    # A status of `passed` or `failed` may be the only score there is.
    taken = {name for field, names in doubt.layout.items() if field != "status" for name in names}
    scores = {
        name: marks
        for name, marks in _score_columns(table).items()
        if name not in taken and not _NO_SCORE.fullmatch(fold(name))
    }
    parts = {name: marks for name, marks in scores.items() if not is_total(name)}
    # Of `Passed` and `Score`, the one that is filled in.
    named = sorted(
        (name for name in parts if _SCORE_WORDS.search(fold(name))),
        key=lambda name: -len(scores[name]),
    )
    cards = plainly_named("card", table.columns)
    columns: dict[str, str] = {}
    if (
        "score" in missing
        and not named
        and len(missing) == 2
        and len(parts) > 1
        and ("card" not in missing or not cards)
    ):
        wide = "cards" if "card" in missing else "models"
        columns[wide] = _span(_fractions(parts) or list(parts), table.columns)
        missing.clear()
    elif "score" in missing:
        columns["score"] = next(iter([*named, *reversed(scores)]), "COLUMN")
    free = [
        name
        for name in table.columns
        if name not in taken and name not in scores and _holds_names(table, name)
    ]
    values: dict[str, str] = {}
    patterns: list[str] = []
    stem, suffix = os.path.splitext(os.path.basename(path))
    if _COMMON_STEM.fullmatch(stem):
        stem, suffix = os.path.basename(os.path.dirname(path)), f"/{stem}{suffix}"
    for field in ("model", "card"):
        # With neither a model nor a card named, the first columns of text are the best guess.
        candidates = plainly_named(field, table.columns) or (free if len(missing) == 3 else [])
        if field == "card" and not candidates:
            candidates = [name for name in table.columns if fold(name) in _ROW_NAMES]
        if field == "model" and not candidates and cards:
            candidates = [name for name in free if _crosses(table, name, cards)]
        candidates = [name for name in candidates if name not in columns.values()]
        if field in missing and candidates:
            # A task and a question's id name a card together.
            columns[field] = ",".join(cards) if field == "card" and cards else candidates[0]
        elif field in missing and is_one_of_many and not patterns:
            # One value for a whole folder would pool its files.
            patterns += ["--files", shlex.quote(f"{{{field}}}{suffix}")]
        elif field in missing:
            values[field] = stem
    return patterns + [
        f"{flag} {shlex.quote(f'{field}={value}')}"
        for flag, pairs in (("--column", columns), ("--set", values))
        for field, value in pairs.items()
    ]


def _score_columns(table: Table) -> dict[str, list[Mark]]:
    spelling = Spelling({}, table.has_decimal_commas)
    found: dict[str, list[Mark]] = {}
    rows = [row for row in table.rows[:50] if not is_total(str(next(iter(row.values()), "")))]
    for column in table.columns:
        marks: list[Mark] = []
        others = 0
        for row in rows:
            try:
                marks += filter(None, [spelling.mark(row.get(column))])
            except ValueError:
                others += 1
        is_known = column in plainly_named("score", [column])
        if len(marks) > others or (is_known and not others):
            found[column] = marks
    return found


def _fractions(scores: dict[str, list[Mark]]) -> list[str]:
    return [
        name
        for name, marks in scores.items()
        if all(mark.maximum or 0 <= (mark.value or 0) <= 1 for mark in marks)
    ]


def _holds_names(table: Table, column: str) -> bool:
    return all(
        isinstance(row.get(column), str) and len(row[column]) < 100 for row in table.rows[:9]
    )


def _crosses(table: Table, column: str, cards: list[str]) -> bool:
    """Whether a card has several of its values, and a value several cards, as models do."""
    pairs = {(str(row.get(column)), str([row.get(one) for one in cards])) for row in table.rows}
    return all(len(set(side)) <= _MOST_DISTINCT * len(pairs) for side in zip(*pairs, strict=True))


def _span(chosen: list[str], columns: list[str]) -> str:
    first = columns.index(chosen[0])
    is_unbroken = len(chosen) > 2 and columns[first : first + len(chosen)] == chosen
    return f"{chosen[0]}..{chosen[-1]}" if is_unbroken else ",".join(chosen)

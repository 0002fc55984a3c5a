"""Rows such as `Average` and `TOTAL (6 tasks)`, which are no runs."""

import math
import re
from collections.abc import Iterator
from itertools import takewhile
from statistics import fmean

from benchdb._core.wording import some
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.table import Column, Table

_SUMMARY = re.compile(
    r"(?:(?:grand|macro|micro|weighted|overall)_)?"
    r"(?:(?P<sure>(?:sub_?)?totals?|average|avg|mean|overall|std|st_?dev"
    r"|(?:std|standard)_(?:dev|err)\w*"
    r"|promedio|moyenne|mittelwert|durchschnitt|gesamt|平均|合计|总计|合計|평균)"
    r"|summary|aggregate|median|min(?:imum)?|max(?:imum)?|sum|count|variance|all|\d\d_%)"
    r"(?:_scores?|_results?|_accuracy|_all)?"
)
_NO_MEAN = re.compile(r"(?i)std|st ?dev|standard|median|min|max|count|variance|%")
_FIRST_COLUMNS = 3
_LONGEST_LABEL = 40


def without_summary_rows(table: Table, literal: list[str]) -> Table:
    """Their figures become the table's totals. In a literal column, `mean` may be a task."""
    columns = [one for one in table if one.kind != "nested"]
    labels: dict[int, tuple[str, bool]] = {}
    for place, column in enumerate(columns):
        is_name = place < _FIRST_COLUMNS or column.suggests("card", "model", "prompt")
        if is_name and str in column.types and not column.is_file_wide:
            labels = dict(_labels(column, columns, column.name in literal)) | labels
    if columns and (last := _closing_mean(columns)):
        labels[table.size - 1] = last, True
    # A task may be called `sum` or `max`, so these count only beside an `average` or the like.
    rows = {row: labels[row][0] for row in sorted(labels) if _is_in_sure_block(row, labels)}
    if len(rows) in (0, table.size):
        return table
    kept = table.take([row for row in range(table.size) if row not in rows])
    means = [(row, label) for row, label in rows.items() if not _NO_MEAN.search(label)]
    stated = [(f"{label} {one.name}", one.cells[row]) for row, label in means for one in columns]
    kept.totals = table.totals + stated
    kept.notes.append(f"Left out as summary rows: {some(rows.values())}.")
    return kept


def _closing_mean(columns: list[Column]) -> str | None:
    """The label of a last row such as `Pass rate`, whose figure is the mean of those above it."""
    first, *others = columns
    label = first.cells[-1] if len(first.cells) > 2 else None
    is_label = isinstance(label, str) and len(label) < _LONGEST_LABEL and first.counts[label] <= 1
    if not (is_label and names.suggests(str(label), "mean")):
        return None
    for column in (one for one in others if one.is_measurable):
        *above, figure = column.each(cells.rough_number)
        known = [value for value in above if value is not None]
        if figure and len(set(known)) > 1:
            means = (fmean(known) * unit for unit in (1, 100))
            if any(math.isclose(figure, mean, rel_tol=0.01) for mean in means):
                # Among rows of metrics it is one more.
                is_one_of_many = any(names.quality(one) for one in first.counts if one != label)
                return None if is_one_of_many else label
    return None


def _is_in_sure_block(row: int, labels: dict[int, tuple[str, bool]]) -> bool:
    sides = (takewhile(labels.__contains__, range(row, row + 10 * step, step)) for step in (-1, 1))
    return any(labels[near][1] for side in sides for near in side)


def _labels(
    column: Column, columns: list[Column], is_literal: bool
) -> Iterator[tuple[int, tuple[str, bool]]]:
    """Each row that has a summary's label, with that and whether it could be nothing else."""
    found = {}
    for text in column.counts:
        # Most names of cards hold a digit, and of these labels only a percentile's does.
        word = text.partition("(")[0].strip()
        is_word = len(word) < _LONGEST_LABEL and not word[-1:].isdigit()
        if is_word and (match := _SUMMARY.fullmatch(names.key_of(word))):
            is_sure = bool(match["sure"]) or text.isupper() or text in ("all", "Median", "Summary")
            found[text] = is_sure and not (is_literal and text.islower())
    others = [one for one in columns if one is not column and not one.is_outer]
    for row, label in enumerate(column.texts if found and column.kind == "text" else ()):
        if label in found and not any(_belongs_to_a_case(one, row, label) for one in others):
            yield row, (label, found[label])


def _belongs_to_a_case(column: Column, row: int, label: str) -> bool:
    """A summary has no verdict, and no question or id of its own."""
    kind, text = cells.kind(column.cells[row]), str(column.cells[row])
    is_name = kind == "text" and column.suggests("card", "prompt", "answer")
    return kind in ("verdict", "boolean") or (is_name and text != label and "=" not in text)

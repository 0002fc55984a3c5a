"""Warnings about a table that can be read, but perhaps not as its author meant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from benchdb._core.wording import some
from benchdb._formats.scales import Scale
from benchdb._formats.tables.columns import Layout, fold
from benchdb._formats.tables.rows import TypedColumns
from benchdb._formats.tables.scaling import bare_values

_SETTING = re.compile(
    r"temperature|(reasoning)?effort|(n|num)?(few)?shots?|(tool|edit)format|condition|config"
    r"|settings?|mode|language|lang|prompt(version|style|variant|name|id)|strategy|thinking|metric"
    r"|epoch|(global|train|training)?step|provider|(model)?(version|size)|params|parameters"
)
# Ids often start again in each of these.
_PART = re.compile(r"split|subset|subtask|section|domain|category|subject|topic")
_APART = ("suite", "card", "card_version", "variant", "model", "harness")
_FEWEST_ON_OTHER_SCALE = 2


def of_pooling(columns: TypedColumns, layout: Layout, unused: Iterable[str]) -> Iterator[str]:
    names = [name for field in _APART for name in layout.get(field, ())]
    for column in (*unused, *layout.get("tags", ())):
        if _SETTING.fullmatch(fold(column)):
            remedy = f"variant={column}"
        elif _PART.fullmatch(fold(column)) and "card" in layout:
            remedy = f"card={','.join([column, *layout['card']])}"
        else:
            continue
        first: dict[tuple[str, ...], Any] = {}
        keys = (map(str, columns.cells(name)) for name in names)
        rows = zip(columns.cells(column), *keys, strict=True)
        if any(first.setdefault(row[1:], row[0]) != row[0] for row in rows):
            yield (
                f"rows that differ in `{column}` are pooled as repeats. Keep them apart with "
                f"--column '{remedy}', or accept that with --column variant=."
            )


def of_spellings(cards: Iterable[Any]) -> Iterator[str]:
    first: dict[str, str] = {}
    for name in sorted({card.strip() for card in set(filter(_is_text, cards))}):
        if (other := first.setdefault(name.casefold(), name)) != name:
            yield f"{name[:80]} and {other[:80]} count as two cards. If one, spell them alike."
            return


def _is_text(cell: Any) -> bool:
    return type(cell) is str


def of_scales(
    scales: Mapping[str, Scale], marks: Mapping[str, Sequence[Any]], cards: Sequence[Any] | None
) -> Iterator[str]:
    """cards are those of a long table's rows."""
    unknown = [name for name, one in scales.items() if not one.maximum and bare_values(marks[name])]
    if unknown:
        yield (
            f"{some(f'`{name}`' for name in unknown)} has no plain scale, so its runs stay "
            "pending. Add to the command what it is out of: --set max_score=NUMBER."
        )
    groups: defaultdict[str, list[Any]] = defaultdict(list)
    for name in (name for name, scale in scales.items() if scale.maximum == 100):
        for index, mark in enumerate(marks[name]):
            groups[name if cards is None else str(cards[index])].append(mark)
    fractions = [
        name
        for name, values in zip(groups, map(bare_values, groups.values()), strict=True)
        if max(values, default=0) <= 1
        and sum(0 < value < 1 for value in values) >= _FEWEST_ON_OTHER_SCALE
    ]
    if fractions:
        yield (
            f"scores are read as out of 100, but those of {some(fractions)} are all below 1. If "
            "these are out of 1, give the table a max_score column, or one scale."
        )

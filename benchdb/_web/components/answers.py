"""Two answers side by side: the expected and the given, or those of two runs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from benchdb._web.components.differences import DiffLine, line_pairs
from benchdb._web.components.excerpts import Excerpt, excerpt
from benchdb._web.visit import Row, Visit

_CONTEXT_LINES = 2
_OPENING = 300
_ROOM = 30_000
_ROOM_FOR_A_LINE = 3000
_BYTES_PER_ROW = 300


@dataclass(frozen=True, slots=True)
class AnswerRow:
    is_equal: bool
    # Each side's line number and text; None where it has no such line.
    cells: list[tuple[int, Excerpt] | None]
    follows_gap: bool


@dataclass(frozen=True, slots=True)
class Answers:
    rows: list[AnswerRow]
    differ: bool
    # Whether lines are left out.
    is_cut: bool


def openings(visit: Visit, runs: Iterable[str]) -> dict[str, Row]:
    """By run, the start of its input and of its answer."""
    rows = visit.rows("runs.openings", runs=json.dumps(list(runs)), length=_OPENING)
    return {row["run"]: row for row in rows}


def side_by_side(left: str, right: str) -> Answers:
    """The lines that differ, with a few around them. Checkers ignore a last line end."""
    pairs = line_pairs(left.rstrip("\r\n"), right.rstrip("\r\n"))
    rows: list[AnswerRow] = []
    waiting: list[tuple[bool, DiffLine | None, DiffLine | None]] = []
    room, since_difference, differ, skipped, is_cut = _ROOM, -_CONTEXT_LINES, False, False, False
    for pair in pairs:
        differ = differ or not pair[0]
        since_difference = since_difference + 1 if pair[0] else 0
        if since_difference > _CONTEXT_LINES:
            waiting.append(pair)
            if len(waiting) > _CONTEXT_LINES:
                del waiting[0]
                skipped = is_cut = True
            continue
        for is_equal, *lines in chain(waiting, [pair]):
            rows.append(_row(is_equal, lines, skipped))
            room -= _BYTES_PER_ROW + sum(cell[1].size for cell in rows[-1].cells if cell)
            skipped = False
        waiting.clear()
        if room < 0:
            return Answers(rows, differ, is_cut=True)
    if not skipped:
        rows += [_row(is_equal, lines, False) for is_equal, *lines in waiting]
    cut_lines = (cell[1].is_cut for row in rows for cell in row.cells if cell)
    return Answers(rows, differ, is_cut or any(cut_lines))


def _row(is_equal: bool, lines: list[DiffLine | None], follows_gap: bool) -> AnswerRow:
    cells = [
        line and (line.number, excerpt(line.text, _ROOM_FOR_A_LINE, line.marks)) for line in lines
    ]
    return AnswerRow(is_equal, cells, follows_gap)

"""Where two texts differ: line by line, and within a line word by word."""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest
from typing import NamedTuple

from benchdb._web.components.excerpts import Span

_WORD = re.compile(r"\w+|\s+|.", re.DOTALL)
# Matching is quadratic at best, so past this many pairs items are simply set side by side.
_MOST_PAIRS = 90_000
_LEAST_SHARED = 0.4


class DiffLine(NamedTuple):
    number: int
    text: str
    marks: list[Span]


def aligned(
    left: Sequence[Hashable], right: Sequence[Hashable]
) -> Iterator[tuple[bool, range, range]]:
    """Stretches of both sides in order, each with whether its items are equal."""
    shorter = min(len(left), len(right))
    start = next((n for n in range(shorter) if left[n] != right[n]), shorter)
    tail = next((n for n in range(shorter - start) if left[~n] != right[~n]), shorter - start)
    left_end, right_end = len(left) - tail, len(right) - tail
    yield True, range(start), range(start)
    if (left_end - start) * (right_end - start) > _MOST_PAIRS:
        yield False, range(start, left_end), range(start, right_end)
    else:
        matcher = SequenceMatcher(None, left[start:left_end], right[start:right_end])
        for change, a, b, c, d in matcher.get_opcodes():
            yield change == "equal", range(start + a, start + b), range(start + c, start + d)
    yield True, range(left_end, len(left)), range(right_end, len(right))


def line_pairs(left: str, right: str) -> Iterator[tuple[bool, DiffLine | None, DiffLine | None]]:
    """Each line beside its counterpart, if it has one, and whether the two are equal."""
    lines = left.split("\n") if left else [], right.split("\n") if right else []
    for _, left_places, right_places in aligned(*lines):
        for pair in zip_longest(left_places, right_places):
            one, other = (
                None if place is None else DiffLine(place + 1, side[place], [])
                for side, place in zip(lines, pair, strict=True)
            )
            is_equal = one is not None and other is not None and one.text == other.text
            if not is_equal:
                _mark(one, other)
            yield is_equal, one, other


def differing_spans(left: str, right: str) -> tuple[list[Span], list[Span]]:
    """Nothing where the texts have so little in common that all would be marked."""
    spans: tuple[list[Span], list[Span]] = ([], [])
    offsets = [0, 0]
    for _, *pair in line_pairs(left, right):
        for side, line in enumerate(pair):
            if line is not None:
                spans[side].extend((offsets[side] + a, offsets[side] + b) for a, b in line.marks)
                offsets[side] += len(line.text) + 1
    marked = sum(end - start for side in spans for start, end in side)
    return spans if marked <= (1 - _LEAST_SHARED) * (len(left) + len(right)) else ([], [])


def _mark(one: DiffLine | None, other: DiffLine | None) -> None:
    if one and other:
        words = _WORD.findall(one.text), _WORD.findall(other.text)
        ends = [[0, *accumulate(map(len, side))] for side in words]
        shared = 0
        for is_equal, *stretches in aligned(*words):
            for line, places, stretch in zip((one, other), ends, stretches, strict=True):
                start, end = places[stretch.start], places[stretch.stop]
                shared += (end - start) * is_equal
                if not is_equal and start < end:
                    line.marks.append((start, end))
        if shared >= _LEAST_SHARED * (len(one.text) + len(other.text)):
            return
    for line in filter(None, (one, other)):
        line.marks[:] = [(0, len(line.text))]

"""As much of a long text as a page has room for, as it was recorded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from markupsafe import escape

Span = tuple[int, int]
_BYTES_PER_MARK = 40


class Piece(NamedTuple):
    kind: Literal["plain", "marked", "gap"]
    # Of a gap: how many characters it leaves out.
    text: str


@dataclass(frozen=True, slots=True)
class Excerpt:
    pieces: list[Piece]
    is_cut: bool

    @property
    def is_marked(self) -> bool:
        return any(piece.kind == "marked" for piece in self.pieces)

    @property
    def size(self) -> int:
        return sum(page_bytes(piece.text) + _BYTES_PER_MARK for piece in self.pieces)


def page_bytes(text: str) -> int:
    """What a text adds to a page, where a quotation mark takes five bytes."""
    return len(escape(text).encode(errors="replace"))


def excerpt(
    text: str, room: int, marks: Sequence[Span] = (), *, favours_end: bool = False
) -> Excerpt:
    """The start, the end and the place of the first mark, in about `room` bytes of a page."""
    length = room
    while True:
        windows = _windows(len(text), length, marks[0][0] if marks else None, favours_end)
        size = sum(page_bytes(text[start:end]) for start, end in windows)
        if size <= room:
            break
        length = min(length, len(text)) * room // size
    shown = [
        mark for mark in marks if any(mark[0] < end and mark[1] > start for start, end in windows)
    ]
    pieces = _pieces(text, windows, sorted(shown[: max(1, room // _BYTES_PER_MARK)]))
    return Excerpt(list(pieces), windows != [(0, len(text))])


def _windows(total: int, length: int, focus: int | None, favours_end: bool) -> list[Span]:
    if total <= length:
        return [(0, total)]
    head = length // 5 if favours_end else length * 3 // 5
    tail_start = total - (length - head)
    if focus is None or focus < head // 2 or focus >= tail_start:
        return [(0, head), (tail_start, total)]
    edge, start = length // 5, focus - length // 5
    windows = [(0, edge)]
    for first, last in ((start, start + length - 2 * edge), (total - edge, total)):
        if first <= windows[-1][1]:
            first = windows.pop()[0]
        windows.append((first, min(last, total)))
    return windows


def _pieces(text: str, windows: list[Span], marks: list[Span]) -> Iterator[Piece]:
    position = 0
    for start, end in windows:
        if start > position:
            yield Piece("gap", f"{start - position:,}")
        position = start
        for first, last in marks:
            first, last = max(first, position), min(last, end)
            if first < last:
                yield Piece("plain", text[position:first])
                yield Piece("marked", text[first:last])
                position = last
        yield Piece("plain", text[position:end])
        position = end

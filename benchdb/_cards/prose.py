"""What a Markdown card says in its own words, such as why a version changed."""

import re
from collections.abc import Sequence

from benchdb._cards.rubric import RubricRow
from benchdb._core.reading.markdown import Fence, Heading

_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)\s*")


def prose_of(
    body: str, headings: Sequence[Heading], prompt: Fence | None, rows: Sequence[RubricRow]
) -> str | None:
    """Without the title, the prompt, the rubric's tables and the headings that these leave bare."""
    lines = ["", *body.split("\n"), ""]
    if prompt is not None:
        _blank(lines, prompt.line, prompt.line + prompt.text.count("\n") + 2)
    for row in rows:
        start = end = row.line
        while "|" in lines[start - 1]:
            start -= 1
        while "|" in lines[end]:
            end += 1
        _blank(lines, start, end)
    title = next((heading for heading in headings if heading.level == 1), None)
    end = len(lines)
    # The levels at which a heading here would have text below it.
    filled: set[int] = set()
    for heading in reversed(headings):
        below = heading.line + 1 + bool(_UNDERLINE.fullmatch(lines[heading.line + 1]))
        if "".join(lines[below:end]).strip():
            filled = set(range(1, 7))
        if heading is title or heading.level not in filled:
            _blank(lines, heading.line, below)
        filled = {level for level in filled if level < heading.level}
        end = heading.line
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip() or None


def _blank(lines: list[str], start: int, end: int) -> None:
    lines[start:end] = [""] * len(lines[start:end])

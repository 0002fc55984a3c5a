"""Front matter, headings, fenced blocks and table rows, each with its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields, parse_yaml
from benchdb._core.reading.files import FilePath

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_OPENING = re.compile(r"\s*^ *---+[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.MULTILINE)
_RULE = re.compile(r"[\s|:+=–—-]*")
_PIPE = re.compile(r"(?<!\\)\|")
_CODE_OR_PIPE = re.compile(r"\\.|(?<!`)(`{1,3})(?!`)[^`]*\1|(\|)")
_HIDING_BLOCK = re.compile(r"^ {0,3}(?:```|~~~|<!--)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    text: str


@dataclass(frozen=True, slots=True)
class Fence:
    """A fenced block. Its line is that of the opening fence."""

    line: int
    info: str
    text: str
    is_closed: bool


def split_front_matter(text: str, path: FilePath) -> tuple[Fields | None, str]:
    """The front matter, and the text with its lines emptied, so that line numbers still hold."""
    opening = _OPENING.match(text)
    if opening is None:
        return None, text
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        message = "has front matter that never ends. Close it with a line of `---`."
        raise InputError(path, message, first_line - 1)
    fields = parse_yaml(text[opening.end() : closing.start()], path, first_line)
    return fields, "\n" * text.count("\n", 0, closing.end()) + text[closing.end() :]


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "reference"])


def blocks(text: str) -> list[Heading | Fence]:
    """Headings and fenced blocks, in order."""
    tokens = _block_parser().parse(text)
    found: list[Heading | Fence] = []
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            found.append(Heading(start + 1, int(token.tag[1]), tokens[index + 1].content))
        elif token.type == "fence":
            content_lines = (
                len(token.content.removesuffix("\n").split("\n")) if token.content else 0
            )
            is_closed = end - start - content_lines == 2
            found.append(Fence(start + 1, token.info.strip(), token.content, is_closed))
    return found


def visible_lines(text: str, path: FilePath) -> list[str]:
    """The lines, with fenced blocks and comment blocks emptied."""
    lines = text.split("\n")
    if ("```" in text or "~~~" in text or "<!--" in text) and _HIDING_BLOCK.search(text):
        for block in blocks(text):
            if isinstance(block, Fence) and not block.is_closed:
                message = "has a fenced block that never ends. Close it with the same fence."
                raise InputError(path, message, block.line)
        for token in _block_parser().parse(text):
            is_comment = token.type == "html_block" and token.content.lstrip().startswith("<!--")
            if token.map and is_comment and "-->" not in token.content:
                message = "has a comment that never ends. Close it with `-->`."
                raise InputError(path, message, token.map[0] + 1)
            if token.map and (is_comment or token.type == "fence"):
                start, end = token.map
                lines[start:end] = [""] * (end - start)
    return lines


def table_lines(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Each row's line, its text, and whether a rule below marks it as a header.

    Markdown libraries end a table at a blank line and drop surplus cells, both without a word.
    Here, every line with a pipe and some content is a row.
    """
    is_row = ["|" in line and not _RULE.fullmatch(line) for line in lines] + [True]
    for number, line in enumerate(lines, start=1):
        if is_row[number - 1]:
            below = "" if is_row[number] else lines[number]
            yield number, line, "-" in below and "|" in below


def split_cells(line: str, width: int | None = None) -> list[str]:
    """A row's cells. Pipes that are escaped, or code-quoted where width says so, are text."""
    line = line.strip().removeprefix("|")
    if line.endswith("|") and not line.endswith("\\|"):
        line = line[:-1]
    has_escapes = "\\|" in line
    cells = _PIPE.split(line) if has_escapes else line.split("|")
    if len(cells) != width and "`" in line:
        cuts = [match.start() for match in _CODE_OR_PIPE.finditer(line) if match[2]]
        cells = [line[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(line)], strict=True)]
    if has_escapes:
        cells = [cell.replace("\\|", "|") for cell in cells]
    return list(map(str.strip, cells))


def without_emphasis(text: str) -> str:
    return text.strip("*_` \t\u00a0")

"""Tables for terminals and Markdown, in which users' text stays text."""

import re
from collections.abc import Callable, Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# An underscore between letters or digits starts no emphasis, and card ids are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub links these after rendering, so no backslash helps. A space of no width does.
_AUTOLINK = re.compile(r"@|^#|(?:#|\bGH-)(?=\d)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)
UNKNOWN = "-"


def plain(value: object) -> str:
    """One line with no control characters, so that it cannot steer a terminal or a CI log."""
    return UNKNOWN if value is None else _CONTROL.sub(" ", str(value))


def markdown(value: object) -> str:
    """One line that renders as itself, and on GitHub mentions nobody and links nothing."""
    escaped = _MARKUP.sub(r"\\\g<0>", plain(value)).translate(_ENTITIES)
    return _AUTOLINK.sub(r"\g<0>&#8203;", escaped)


def escaper(output_format: str) -> Callable[[object], str]:
    return markdown if output_format == "markdown" else plain


def bullets(lines: Iterable[str], output_format: str) -> str:
    return "\n".join(f"- {line}" for line in map(escaper(output_format), lines))


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def unescaped(text: str) -> str:
    """What a Markdown text's escapes stand for, so that quoting it does not escape them twice."""
    from markdown_it.common.utils import unescapeAll

    return unescapeAll(text).replace("\u200b", "")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], output_format: str) -> str:
    """A table as "markdown" or as aligned "text", with no final line end."""
    if output_format == "markdown":
        lines = [header, ["---"] * len(header), *([markdown(c) for c in row] for row in rows)]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
    cells = [header, *([plain(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)

"""Headings, sentences and tables, as text for a terminal or as Markdown."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from benchdb._analysis.standings.columns import Row
from benchdb._core import text_tables

# Each column's heading, and how a row fills it.
Layout = Mapping[str, Callable[[Row], object]]
WIDTH = 120
_UNDERLINES = {1: "=", 2: "=", 3: "-"}


@dataclass(frozen=True, slots=True)
class Page:
    output_format: str

    def text(self, words: str) -> str:
        if self.output_format == "markdown":
            return text_tables.markdown(words)
        plain = text_tables.plain(words)
        return textwrap.fill(plain, WIDTH, break_long_words=False, break_on_hyphens=False)

    def heading(self, level: int, words: str) -> str:
        if self.output_format == "markdown":
            return f"{'#' * level} {self.text(words)}"
        title = text_tables.plain(words)
        return f"{title}\n{_UNDERLINES[level] * len(title)}" if level in _UNDERLINES else title

    def table(self, layout: Layout, rows: Sequence[Row]) -> str:
        """Leaves out a column that no row fills."""
        cells = {heading: list(map(fill, rows)) for heading, fill in layout.items()}
        shown = {
            heading: column
            for heading, column in cells.items()
            if any(cell not in (None, "") for cell in column)
        }
        escape = text_tables.escaper(self.output_format)
        lines = zip(*shown.values(), strict=True)
        return text_tables.table(list(map(escape, shown)), lines, self.output_format)

"""What a published copy holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchdb._analysis.published import Part, Published, write_published_copy
from benchdb._core.wording import some

_DESCRIBED: dict[Part, str] = {
    "texts": "expected outputs, solutions, rubrics' wording, evidence, reasons and notes",
    "transcripts": "answers, contexts, transcripts and the runs' other fields",
    "artifacts": "the files that the runs produced",
}


@dataclass(frozen=True, slots=True)
class Contents:
    db: Path
    parts: frozenset[Part] = frozenset()
    # The user's own tables and views.
    tables: tuple[str, ...] = ()

    def write_database(self, target: Path) -> Published:
        return write_published_copy(self.db, target, self.parts, self.tables)

    def lines(self, published: Published) -> Iterator[str]:
        yield "The copy holds:"
        yield "  figures, names, paths and prompts"
        yield from (f"  {text}" for part, text in _DESCRIBED.items() if part in self.parts)
        if self.tables:
            yield f"  your own {', '.join(self.tables)}"
        lacking = [f"  {_DESCRIBED[part]} (--include-{part})" for part in published.left_out]
        if published.tables_left_out:
            lacking.append(f"  your own {some(published.tables_left_out)} (--include-table NAME)")
        yield from ["It leaves out:", *lacking] if lacking else ()

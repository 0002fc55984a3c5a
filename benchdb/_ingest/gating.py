"""The gate as a plain function, for callers other than `benchdb compare`."""

import os
from pathlib import Path

from benchdb._analysis.comparisons.results import Options
from benchdb._analysis.selection import Selection
from benchdb._ingest.sides import sources
from benchdb._output.comparison import comparison_text, gate_line


def gate(
    base: str,
    head: str,
    *,
    db: str | os.PathLike[str],
    root: str | os.PathLike[str],
    accepts_edits: bool = False,
) -> tuple[str, bool]:
    """The text for a terminal, and whether it passed. A wrong call raises BenchdbError."""
    with sources(Path(db), Path(root), Selection()) as found:
        comparison = found.compare(
            base, head, Options(shows_worst=True, accepts_edits=accepts_edits)
        )
        parts = comparison_text(comparison, "text"), gate_line(comparison, is_strict=False)
    return "\n\n".join(filter(None, parts)), not comparison.failures

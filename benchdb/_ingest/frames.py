"""Results that are already in pandas."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from benchdb._core.errors import BenchdbError, InputError
from benchdb._ingest import IngestSummary, ingest

if TYPE_CHECKING:
    import pandas as pd


def ingest_frame(
    frame: "pd.DataFrame | pd.Series",
    name: str | None = None,
    *,
    db: str | os.PathLike[str] = "results.db",
    suite: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    values: Mapping[str, object] | None = None,
    words: Mapping[str, object] | None = None,
) -> IngestSummary:
    """Saves the frame as NAME.frame.jsonl beside db, and ingests that as a table.

    The file keeps db rebuildable. A frame replaces the earlier one of its name. Without a name,
    it may add rows to the earlier one, but never drop any. The other arguments are ingest's.
    """
    if name is not None and not re.fullmatch(r"\w[\w .-]*", name):
        raise BenchdbError(f"{name!r} cannot start a file's name. Use letters, digits and dashes.")
    stem = name or re.sub(r"[^\w-]+", "-", suite or "results").strip("-") or "results"
    path = Path(db).parent / f"{stem}.frame.jsonl"
    content, before = _json_lines(frame), path.read_bytes() if path.exists() else None
    if name is None and before and Counter(before.splitlines()) - Counter(content.splitlines()):
        raise BenchdbError(
            f"{path} holds an earlier frame with other rows. Give this one a name of its own to "
            f"add it, or name={stem!r} to replace that one."
        )
    try:
        path.write_bytes(content)
    except OSError as error:
        raise BenchdbError(f"{path} cannot be written ({error.strerror}). Check db.") from error
    try:
        summary = ingest(
            path, db=db, suite=suite, columns=columns, values=values, words=words, history=False
        )
        # Ingest keeps the runs of a file that it can no longer read, so the file must stay too.
        for problem in summary.problems:
            if (
                problem.severity == "error"
                and not problem.line
                and problem.path.endswith(path.name)
            ):
                raise InputError(problem.path, problem.message)
        return summary
    except BaseException:
        if before is None:
            path.unlink()
        else:
            path.write_bytes(before)
        raise


def _json_lines(given: "pd.DataFrame | pd.Series") -> bytes:
    import pandas as pd

    frame = pd.DataFrame(given)
    if frame.empty:
        raise BenchdbError("the frame is empty. Give it a row for each result.")
    # A pivot or a groupby leaves the models or cards in the index.
    is_index_data = any(frame.index.names) or frame.index.inferred_type == "string"
    if is_index_data and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    if frame.columns.nlevels > 1 or not frame.columns.is_unique:
        raise BenchdbError("the frame's columns are nested or repeat. Give each one plain name.")
    text = frame.to_json(
        orient="records", lines=True, date_format="iso", double_precision=15, default_handler=str
    )
    return text.encode()

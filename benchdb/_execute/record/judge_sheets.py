"""Writes score.NAME.md, one judge's own sheet."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchdb._cards import RubricRow
from benchdb._core.errors import InputError
from benchdb._core.text_tables import markdown
from benchdb._core.writing import write_atomically
from benchdb._execute.record.folders import slug
from benchdb._execute.record.score_sheet import spelled, table_row
from benchdb._execute.record.starting import starter
from benchdb._execute.record.yaml_text import to_yaml
from benchdb._formats.native.folder import RunFiles
from benchdb._formats.native.sheets import is_same_judge, load_further_sheet, named_judge

_FIT_FOR_A_FILE = re.compile(r"\w[\w.+-]{0,60}")
_FOR_A_PERSON = (
    "Give each row an award from 0 to its maximum, and the evidence for it, before you read the\n"
    "other sheets. Then call `benchdb score` on this folder again, with the same `--judge`."
)
_BY_A_MODEL = "A model wrote these awards and reasons. Each quotation was found in the run."


def rows_to_judge(main: Iterable[RubricRow]) -> list[RubricRow]:
    """score.md's judged rows, and the machine rows that no check or person has filled."""
    return [row for row in main if row.kind == "judged" or row.points is None]


def sheet_of(files: RunFiles, judge: str) -> str | None:
    """The path of this judge's sheet, valid or not."""
    for path in files.further_sheets:
        try:
            name = load_further_sheet(path).judge
        except InputError:
            name = named_judge(path)
        if is_same_judge(name, judge):
            return path
    return None


def write_sheet(
    files: RunFiles,
    judge: str,
    rows: Sequence[RubricRow],
    by_model: Mapping[str, Any] | None = None,
) -> str:
    """Replaces this judge's own sheet, and no other. by_model says how a model judged."""
    path = sheet_of(files, judge) or _unused_path(files, judge)
    front = {"judge": judge, **(by_model or {})}
    has_front = by_model or named_judge(path) != judge
    cells = (
        [row.name, row.description or "", spelled(row.max_points), _award(row), row.evidence or ""]
        for row in rows
    )
    text = starter(
        "opinion.md",
        judge=markdown(judge),
        note=_BY_A_MODEL if by_model else _FOR_A_PERSON,
        rows="\n".join(map(table_row, cells)),
    )
    write_atomically(Path(path), f"---\n{to_yaml(front)}---\n\n{text}" if has_front else text)
    return path


def _award(row: RubricRow) -> str:
    return "" if row.points is None else spelled(row.points)


def _unused_path(files: RunFiles, judge: str) -> str:
    stem = judge if _FIT_FOR_A_FILE.fullmatch(judge) else slug(judge)
    taken = {name.lower() for name in os.listdir(files.folder)}
    names = (f"score.{stem}{f'-{n}' if n > 1 else ''}.md" for n in itertools.count(1))
    return os.path.join(files.folder, next(name for name in names if name.lower() not in taken))

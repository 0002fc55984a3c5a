"""What was said of how to read one side's files, so that it need not be said again."""

import json
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from benchdb._core.annotations import read_annotations
from benchdb._core.errors import InputError
from benchdb._core.folders import is_within
from benchdb._core.reviews import JUDGEMENTS_FOLDER, Review
from benchdb._formats.tables.mapping import TableMapping, new_mapping
from benchdb._ingest.choices import Choices
from benchdb._store.database import open_for_reading
from benchdb._store.reviewed_runs import ReviewedRuns

# Arguments of ingest.
Said = dict[str, Any]

# Other values, such as a model or a date, tell one file's results from another's.
_OF_ANY_SUCH_FILE = ("date_order", "max_score", "table")


def said_at_ingest(db: Path, path: Path) -> Said:
    """Of the sources that hold this path. Files can be compared whatever state db is in."""
    said: Said = {}
    real = os.path.realpath(path)
    with suppress(InputError), closing(open_for_reading(db)) as connection:
        rows = map(dict, connection.execute("select * from sources"))
        sources = {os.path.realpath(db.resolve().parent / row["path"]): row for row in rows}
        for source in (sources[place] for place in sorted(sources) if is_within(real, place)):
            mapping = TableMapping.from_json(source.get("mapping") or "{}")
            if mapping.match(Path(real).as_posix(), anchored=False) is not None:
                said |= _arguments(mapping)
            for name, setting in json.loads(source.get("metrics") or "{}").items():
                flags = (f"{name}:{key}={_typed(value)}" for key, value in setting.items())
                said.setdefault("metrics", []).extend(flags)
    return for_other_files(said)


def hand_on_reviews(db: Path, folder: Path) -> None:
    """Those beside db hold for every run, so also in a scratch database in this folder.

    A file has other ids when it is read without its history, so db says what each one reviewed.
    """
    reviews = [one for one in read_annotations(db.resolve().parent)[0] if isinstance(one, Review)]
    if any(not one.row for one in reviews):
        with suppress(InputError, sqlite3.Error), closing(open_for_reading(db)) as connection:
            reviews = list(map(ReviewedRuns(connection).with_row, reviews))
    (folder / JUDGEMENTS_FOLDER).mkdir()
    lines = (json.dumps(one.to_entry()) + "\n" for one in reviews)
    (folder / JUDGEMENTS_FOLDER / "reviews.jsonl").write_text("".join(lines), encoding="utf-8")


def with_more(earlier: Said, later: Said) -> Said:
    """As a second ingest adds to what the first was told."""
    old, new = (
        new_mapping(**{key: value for key, value in one.items() if key != "metrics"})
        for one in (earlier, later)
    )
    joined = Choices(mapping=new).mapping_after(old.to_json()) or "{}"
    metrics = [*earlier.get("metrics", ()), *later.get("metrics", ())]
    return _arguments(TableMapping.from_json(joined)) | {"metrics": metrics}


def for_other_files(said: Said) -> Said:
    values = {key: one for key, one in said.get("values", {}).items() if key in _OF_ANY_SUCH_FILE}
    return {key: one for key, one in (said | {"values": values, "files": ()}).items() if one}


def _arguments(mapping: TableMapping) -> Said:
    named = {key: getattr(mapping, key) for key in ("columns", "values", "words", "files")}
    return {key: value for key, value in named.items() if value}


def _typed(value: object) -> object:
    """A limit is stored as its number, and whether a % followed that."""
    return f"{value[0]}{'%' * value[1]}" if isinstance(value, list) else value

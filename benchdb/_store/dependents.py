"""Finds the stored units that name a commit or a model, whose meaning lies outside their files."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable

from benchdb._core.records import VersionClues
from benchdb._store import sql


def units_with_clues(
    connection: sqlite3.Connection, source_id: int, is_wanted: Callable[[VersionClues], bool]
) -> list[tuple[str, VersionClues]]:
    """Paths, with those clues of their runs that name a commit and are wanted."""
    stored = connection.execute(sql.named("dependents.clues"))
    parsed = ((text, VersionClues(**json.loads(text))) for (text,) in stored)
    wanted = {text: clues for text, clues in parsed if is_wanted(clues)}
    given = {"source_id": source_id, "clues": json.dumps(list(wanted))}
    rows = connection.execute(sql.named("dependents.with_clues"), given) if wanted else ()
    return [(path, wanted[text]) for path, text in rows]


def models_by_unit(
    connection: sqlite3.Connection, source_id: int, models: Iterable[str]
) -> dict[str, set[str]]:
    """By path, which of these models a unit is stored with."""
    found = defaultdict(set)
    if names := list(models):
        given = {"source_id": source_id, "models": json.dumps(names)}
        for path, model in connection.execute(sql.named("dependents.with_models"), given):
            found[path].add(model)
    return dict(found)

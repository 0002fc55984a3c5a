"""Matches annotations to the runs of the cards in the temporary table `reviewed_cards`."""

import json
import re
import sqlite3

from benchdb._store import sql
from benchdb._store.reviewing import apply_reviews
from benchdb._store.scoring import Touched
from benchdb._store.values import storable

# LIKE ignores letter case, and stands for the `*` that people may type.
_LIKE = "like typed.value escape '\\'"
_CONDITIONS = {
    "run": f"run {_LIKE} or runs.path {_LIKE} or run like '%/' || typed.value escape '\\'",
    "model": f"model {_LIKE} or json_extract(details, '$.recorded_model') {_LIKE}",
    # Stored annotations may hold the name that format 2 gave a table's missing harness.
    "harness": f"iif(harness = '', 'unknown', harness) {_LIKE}",
    "date": "date between substr(typed.value, 1, 10) and substr(typed.value, 13)",
}


def apply_annotations(connection: sqlite3.Connection) -> Touched:
    connection.execute(sql.named("annotating.reviewed_runs"))
    connection.execute("create temp table matches (run text, annotation_id integer)")
    for id, project, selector in connection.execute(
        "select id, project, selector from annotations"
    ).fetchall():
        conditions, values = _conditions(json.loads(selector))
        connection.execute(
            " and ".join([sql.named("annotating.named"), *conditions]),
            {"id": id, "project": project, **values},
        )
    connection.execute(sql.named("annotating.differing"))
    connection.execute("delete from run_annotations where run in differing")
    connection.execute("insert into run_annotations select * from matches where run in differing")
    connection.execute(sql.named("annotating.exclude"))
    return set(connection.execute(sql.named("annotating.touched"))) | apply_reviews(connection)


def _conditions(selector: dict[str, list[str]]) -> tuple[list[str], dict[str, str]]:
    """Field names come from a fixed list, and what people typed is only ever a parameter."""
    conditions, values = [], {}
    for field in sorted(selector, key=lambda field: field != "date"):
        test = _CONDITIONS.get(field, f"{field} {_LIKE}")
        conditions.append(f"exists (select 1 from json_each(:{field}) as typed where {test})")
        values[field] = json.dumps([_pattern(field, text) for text in selector[field]])
    return conditions, values


def _pattern(field: str, typed: str) -> str:
    typed = storable(typed.replace("\\", "/").rstrip("/") if field == "run" else typed)
    return re.sub(r"[%_\\]", r"\\\g<0>", typed).replace("*", "%")

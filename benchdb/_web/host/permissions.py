"""Extends Datasette's permissions to what it would otherwise leave open.

Its rules stop at plugin routes, at canned queries, and at the private tables behind a view.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from datasette.utils.asgi import Forbidden

from benchdb._web.host.metadata import database_section
from benchdb._web.host.request_state import request_state

BEHIND_EVERY_PAGE = frozenset({"runs", "run_details", "cards", "card_versions", "metrics"})
# What the pages read, besides a table itself, that holds the table's content.
_HELD_IN = {
    "transcripts": "_texts",
    "run_texts": "_texts",
    "rubric_scores": "_texts",
    "stack_versions": "changes",
    "judgement_awards": "judge_agreement",
    "judgements": "judge_agreement",
}


async def may_view_database(datasette: Any, actor: Any, database: str) -> bool:
    try:
        await datasette.ensure_permissions(actor, [("view-database", database), "view-instance"])
    except Forbidden:
        return False
    return True


async def denied_tables(datasette: Any, actor: Any, database: str) -> frozenset[str]:
    """The tables and views that this actor may not see. Raises if that is the whole database."""
    if not await may_view_database(datasette, actor, database):
        raise Forbidden("You do not have permission to view this database")
    names = await datasette.databases[database].execute(
        "select name from sqlite_master where type in ('table', 'view')"
    )
    # The views that a page may read rest on private tables, so only rules that name one count.
    state = request_state()
    state.is_for_a_page = True
    denied = [name for (name,) in names if await _is_denied(datasette, actor, database, name)]
    state.is_for_a_page = False
    return frozenset([*denied, *(_HELD_IN[name] for name in denied if name in _HELD_IN)])


async def follow_public_tables(
    datasette: Any, actor: Any, action: str, database: str, name: str
) -> bool | None:
    """Denies a query of ours with any table that it shows, and a private table with any at all."""
    for table in _shown_by_query(name) if action == "view-query" else _held_by_table(name):
        if await _is_denied(datasette, actor, database, table):
            return False
    return None


def _held_by_table(name: str) -> Iterable[str]:
    if not name.startswith("_") or request_state().is_for_a_page:
        return ()
    return [table for table in database_section()["tables"] if not table.startswith("_")]


def _shown_by_query(name: str) -> Iterable[str]:
    sql = database_section()["queries"].get(name, {}).get("sql", "")
    return re.findall(r"\b(?:from|join)\s+(\w+)", sql)


async def _is_denied(datasette: Any, actor: Any, database: str, table: str) -> bool:
    answers = request_state().denials
    key = (json.dumps(actor, default=repr), database, table)
    if key not in answers:
        answers[key] = not await datasette.permission_allowed(
            actor, "view-table", (database, table), default=True
        )
    return answers[key]

"""Extends Datasette's permissions to what it would otherwise leave open.

Its rules stop at plugin routes, at canned queries, and at the private tables behind a view.
"""

import json
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from datasette.utils.asgi import Forbidden

from benchdb._analysis.holdings import held_by
from benchdb._web.host.metadata import database_section
from benchdb._web.host.request_state import request_state

BEHIND_EVERY_PAGE = frozenset({"runs", "run_details", "cards", "card_versions"})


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
    return frozenset(
        [name for (name,) in names if await _is_denied(datasette, actor, database, name)]
    )


async def follow_public_tables(
    datasette: Any, actor: Any, action: str, database: str, name: str
) -> bool | None:
    """Denies a private table or a canned query of ours along with any public one that it shows."""
    for table in _shown_by_query(name) if action == "view-query" else _held_by_table(name):
        if await _is_denied(datasette, actor, database, table):
            return False
    return None


@cache
def _public_names() -> set[str]:
    return set(database_section()["tables"])


def _held_by_table(name: str) -> Iterable[str]:
    return held_by(name, _public_names()) | BEHIND_EVERY_PAGE if name.startswith("_") else ()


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

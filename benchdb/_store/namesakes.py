"""Keeps a user's own table, view or index whose name a later format has come to use."""

import re
import sqlite3

from benchdb._store import sql

# By format version, the views that came with it. Its other names are read from its .sql file.
_NEW_VIEWS = {2: ("card_health", "judge_agreement", "judge_ranks", "tag_scores")}


def move_namesakes_aside(connection: sqlite3.Connection, version: int) -> list[str]:
    """Before migrating from this version. Returns a sentence on each that it renamed."""
    needed: set[str] = set()
    for later in (number for number in _NEW_VIEWS if number > version):
        created = re.findall(r"^create \w+ (\w+)", sql.text(f"format_{later}"), re.MULTILINE)
        needed.update(created, _NEW_VIEWS[later])
    taken = {name for (name,) in connection.execute("select lower(name) from sqlite_master")}
    told = []
    for name in sorted(needed & taken):
        own = f"own_{name}"
        while own in taken:
            own = f"own_{own}"
        kind, definition = connection.execute(
            "select type, sql from sqlite_master where lower(name) = ?", (name,)
        ).fetchone()
        if kind == "table":
            connection.execute(f"alter table {name} rename to {own}")
        else:
            connection.execute(f"drop {kind} {name}")
            connection.execute(re.sub(rf"\b{name}\b", own, definition, count=1, flags=re.I))
        told.append(f"your {kind} {name} is now called {own}, since benchdb needs that name.")
    return told

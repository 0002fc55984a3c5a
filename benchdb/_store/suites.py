"""Names suites, so that two formats never share one by accident.

A suite that a format named after its own dataset or task is shown under that bare name. Only
where another suite has the same name is the format put in front: `harbor:demo`.
"""

import sqlite3
from collections import Counter

_SEPARATOR = "\x1f"


def own_suite_key(format_name: str, suite: str) -> str:
    """The key for a suite that nobody chose. A format marks its own names as `format:name`."""
    if suite.startswith(f"{format_name}:"):
        return suite.replace(":", _SEPARATOR, 1)
    return suite


def bare_name(suite_key: str) -> str:
    return suite_key.split(_SEPARATOR, 1)[-1]


def stored_names(connection: sqlite3.Connection) -> dict[str, str]:
    return dict(connection.execute("select suite_key, suite from _suites"))


def name_suites(connection: sqlite3.Connection) -> dict[str, str]:
    """Stores each suite's name with its cards, and returns the names by key."""
    keys = connection.execute("select suite_key from cards union select suite_key from _statements")
    bare = {key: bare_name(key) for (key,) in keys}
    uses = Counter(bare.values())
    names: dict[str, str] = {}
    for key in bare:
        name = bare[key] if uses[bare[key]] == 1 else key.replace(_SEPARATOR, ":")
        # Somebody may have chosen that very name for another suite.
        while _SEPARATOR in key and name != bare[key] and name in uses:
            name += "'"
        names[key] = name
    connection.execute("delete from _suites")
    connection.executemany("insert into _suites values (?, ?)", names.items())
    connection.executemany(
        "update cards set suite = ?2 where suite_key = ?1 and suite != ?2", names.items()
    )
    return names

"""Installs the views, and refreshes the summary tables that the costly ones read.

A file in summaries/ creates its tables, then says how to refresh them for one `:suite`.
"""

import hashlib
import re
import sqlite3
from collections.abc import Iterable
from functools import cache

from benchdb._results import sql
from benchdb._results.functions import register_functions
from benchdb._version import VERSION

# In order: later ones read earlier ones.
_SUMMARIES = (
    "changes",
    "model_days",
    "suite_days",
    "leaderboard",
    "overall",
    "batch_summary",
    "pass_at_k",
    "criterion_failures",
    "machine_vs_judged",
    "score_by_judge",
    "score_by_stack",
    "model_harnesses",
    "agent_struggles",
)
_WINDOW_STARTS = (
    "select card_version_id, variant, model, harness, moment from _changes where suite = ?"
)
# Those with runs or figures now, and those that had any at the last refresh.
_ALL_MODELS = """
select model from suite_cells
union select model from _batch_summary where suite = :suite
union select json_extract(content, '$.model') from _statements where kind = 'figure'
"""
_RANKING_MARK = "/* ranking.sql */"


def is_installed(connection: sqlite3.Connection) -> bool:
    """Whether every view is there, and this very code made the summaries."""
    made_by = connection.execute("select value from _state where name = 'summaries'").fetchone()
    present = connection.execute("select name from sqlite_master where type = 'view'")
    return (
        made_by is not None
        and made_by[0] == _digest()
        and {name for (name,) in present}.issuperset(_views())
    )


def _views() -> list[str]:
    return sorted(path.stem for path in (sql.folder / "views").glob("*.sql"))


@cache
def _digest() -> str:
    """Covers whole packages, so that no file that shapes a summary can be forgotten."""
    packages = (sql.folder, sql.folder.with_name("_stats"))
    files = [path for one in packages for end in ("py", "sql") for path in one.rglob(f"*.{end}")]
    texts = [path.read_text(encoding="utf-8") for path in sorted(files, key=lambda one: one.parts)]
    return hashlib.sha256("".join([VERSION, *texts]).encode()).hexdigest()


def install(connection: sqlite3.Connection, *, force: bool) -> bool:
    """Creates views and empty summaries, unless these very ones are there. True if it did."""
    if is_installed(connection) and not force:
        return False
    views = _views()
    summaries = [statement for name in _SUMMARIES for statement in _statements(name)]
    definitions = [statement for statement in summaries if statement.startswith("create")]
    definitions += [sql.text(f"views/{view}") for view in views]
    for view in views:
        connection.execute(f"drop view if exists {view}")
    for table in re.findall(r"^create table (\w+)", "".join(definitions), re.MULTILINE):
        connection.execute(f"drop table if exists {table}")
    for definition in definitions:
        connection.execute(definition)
    connection.execute("insert or replace into _state values ('summaries', ?)", (_digest(),))
    return True


def refresh(
    connection: sqlite3.Connection,
    suite: str,
    stale_cards: Iterable[str],
    stale_models: Iterable[str] | None,
) -> None:
    """A summary whose rows stay within one card or one model is redone for the stale ones alone.

    None stands for all models.
    """
    # Imported late: it needs numpy, which an ingest with no change does not.
    from benchdb._results.changes.detecting import refresh_changes

    register_functions(connection)
    windows_before = set(connection.execute(_WINDOW_STARTS, (suite,)))
    refresh_changes(connection, suite)
    if set(connection.execute(_WINDOW_STARTS, (suite,))) != windows_before:
        cards = connection.execute("select card from cards where suite = ?", (suite,))
        stale_cards = {*stale_cards, *(card for (card,) in cards)}
    for statement in sql.statements("summaries/working_tables"):
        connection.execute(statement, {"suite": suite})
    connection.executemany("insert into stale_cards values (?)", [(c,) for c in stale_cards])
    if stale_models is None:
        stale_models = [model for (model,) in connection.execute(_ALL_MODELS, {"suite": suite})]
    connection.executemany("insert into stale_models values (?)", [(m,) for m in stale_models])
    for name in _SUMMARIES:
        for statement in _statements(name):
            if not statement.startswith("create"):
                connection.execute(statement, {"suite": suite})


def with_ranking(statement: str) -> str:
    """Fills in the steps that rank models, which the summary and a date range share."""
    return statement.replace(_RANKING_MARK, sql.text("summaries/ranking"))


def _statements(summary: str) -> list[str]:
    return [with_ranking(statement) for statement in sql.statements(f"summaries/{summary}")]

"""Installs the views, and refreshes the summary tables that the costly ones read.

A file in summaries/ creates its tables, then says how to refresh them for one `:suite`.
"""

import hashlib
import re
import sqlite3
from collections.abc import Iterable
from functools import cache

from benchdb._analysis import sql
from benchdb._analysis.counting import COUNTABLE, Windows
from benchdb._analysis.functions import register_functions
from benchdb._version import VERSION

# In order: later ones read earlier ones.
_SUMMARIES = (
    "changes",
    "model_days",
    "suite_days",
    "leaderboard",
    "batch_summary",
    "criterion_failures",
    "machine_vs_judged",
    "score_by_judge",
    "score_by_stack",
    "agent_struggles",
    "overall",
    "tag_scores",
    "card_health",
    "pass_at_k",
    "model_harnesses",
    "judge_agreement",
    "next_runs",
)
# Earlier releases made these.
_FORMER_TABLES = ("_overall_cells",)
_STALE_VERSIONS = "select * from _versions where suite = ? and card in stale_cards"
_ALL_CARDS = "insert or ignore into stale_cards select card from _versions where suite = :suite"
# Those with runs or figures now, and those that had any at the last refresh.
_ALL_MODELS = """
insert or ignore into stale_models
select model from _versions cross join runs using (card_version_id) where suite = :suite
union all select model from _batch_summary where suite = :suite
union all select model from reported_figures where suite = :suite
"""


def is_installed(connection: sqlite3.Connection) -> bool:
    """Whether every view and summary is there, and this very code made the summaries."""
    made_by = connection.execute("select value from _state where name = 'summaries'").fetchone()
    present = connection.execute("select name from sqlite_master")
    return (
        made_by is not None
        and made_by[0] == _digest()
        and {name for (name,) in present}.issuperset([*_views(), *_tables()])
    )


def _views() -> list[str]:
    return sorted(path.stem for path in (sql.folder / "views").glob("*.sql"))


def _tables() -> list[str]:
    return re.findall(r"^create table (\w+)", "".join(_definitions()), re.MULTILINE)


@cache
def _definitions() -> list[str]:
    summaries = [statement for name in ("versions", *_SUMMARIES) for statement in _statements(name)]
    tables = [statement for statement in summaries if statement.startswith("create")]
    return tables + [sql.text(f"views/{view}") for view in _views()]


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
    for view in _views():
        connection.execute(f"drop view if exists {view}")
    for table in (*_tables(), *_FORMER_TABLES):
        connection.execute(f"drop table if exists {table}")
    for definition in _definitions():
        connection.execute(definition)
    connection.execute("insert or replace into _state values ('summaries', ?)", (_digest(),))
    return True


def refresh(
    connection: sqlite3.Connection,
    suite: str,
    stale_cards: Iterable[str],
    stale_models: Iterable[str] | None,
) -> None:
    """Redoes only the rows that the stale cards and models can change. None is all models."""
    # Imported late: they need numpy, which an ingest with no change does not.
    from benchdb._analysis.changes.detecting import refresh_changes
    from benchdb._analysis.judges.agreement import refresh_judges
    from benchdb._analysis.plans.stored import store_plans
    from benchdb._analysis.standings.ranked_summaries import refresh_ranks

    given: dict[str, object] = {"suite": suite}
    for statement in _statements("stale"):
        connection.execute(statement)
    connection.executemany("insert into stale_cards values (?)", zip(stale_cards))
    changes_before = set(Windows(connection, suite).changes)
    versions_before = set(map(tuple, connection.execute(_STALE_VERSIONS, (suite,))))
    _fill(connection, "versions", given)
    versions_before.difference_update(map(tuple, connection.execute(_STALE_VERSIONS, (suite,))))
    refresh_changes(connection, suite)
    windows = Windows(connection, suite)
    moved = changes_before.symmetric_difference(windows.changes)
    if moved:
        connection.execute(_ALL_CARDS, given)
    models = {*(stale_models or ()), *(change.model for change in moved)}
    if stale_models is None or versions_before or None in models:
        connection.execute(_ALL_MODELS, given)
    connection.executemany("insert or ignore into stale_models values (?)", zip(models - {None}))

    register_functions(connection, windows)
    given["has_changes"] = bool(windows.changes)
    for statement in _statements("working_tables"):
        connection.execute(statement, given)
    for name in _SUMMARIES:
        _fill(connection, name, given)
    refresh_ranks(connection, suite, windows)
    refresh_judges(connection, suite, windows)
    store_plans(connection, suite)


def _fill(connection: sqlite3.Connection, summary: str, given: dict[str, object]) -> None:
    for statement in _statements(summary):
        if not statement.startswith("create"):
            connection.execute(statement, given)


def _statements(summary: str) -> list[str]:
    statements = sql.statements(f"summaries/{summary}")
    return [statement.replace("{countable}", COUNTABLE) for statement in statements]

"""Installs the views of views/ and the tables of summaries/, and refreshes those for a suite."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable
from functools import cache

from benchdb._analysis import sql
from benchdb._version import VERSION

# Earlier releases made these.
_FORMER_TABLES = """
_agent_struggles _batch_summary _criterion_failures _judge_awards _leaderboard_ranks
_machine_vs_judged _model_days _model_harnesses _overall _overall_cells _pass_at_k _score_by_judge
_score_by_stack _suite_days _tag_scores _versions
"""
_MOST_DEGREES_OF_FREEDOM = 100


def is_installed(connection: sqlite3.Connection) -> bool:
    """Whether every view and summary is there, and this very code made the summaries."""
    made_by = connection.execute("select value from _state where name = 'summaries'").fetchone()
    present = connection.execute("select name from sqlite_master")
    return (
        made_by is not None
        and made_by[0] == _digest()
        and {name for (name,) in present}.issuperset([*_files("views"), *_tables()])
    )


def install(connection: sqlite3.Connection, *, force: bool) -> bool:
    """Creates views and empty summaries, unless these very ones are there. True if it did."""
    if is_installed(connection) and not force:
        return False
    import numpy as np

    from benchdb._stats.intervals import student_quantiles

    for view in _files("views"):
        connection.execute(f"drop view if exists {view}")
    for table in (*_tables(), *_FORMER_TABLES.split()):
        connection.execute(f"drop table if exists {table}")
    for statement in _table_definitions():
        connection.execute(statement)
    quantiles = student_quantiles(np.arange(1, _MOST_DEGREES_OF_FREEDOM + 1)).round(6).tolist()
    intervals = sql.text("intervals").strip().replace("{student}", json.dumps(quantiles))
    for view in _files("views"):
        connection.execute(sql.text(f"views/{view}").replace("{intervals}", intervals))
    connection.execute("delete from _state where name like 'summaries%'")
    connection.execute("insert into _state values ('summaries', ?)", (_digest(),))
    return True


def refresh(
    connection: sqlite3.Connection,
    suite: str,
    stale_cards: Iterable[str],
    stale_models: Iterable[str] | None,
) -> None:
    """The stale cards and models are those whose runs have changed. None is all models."""
    # Imported late: they need numpy, which an ingest with no change does not.
    from benchdb._analysis.changes.detecting import refresh_changes
    from benchdb._analysis.standings.storing import store_standings

    refresh_changes(connection, suite)
    store_standings(connection, suite, stale_cards, stale_models)


def _files(folder: str) -> list[str]:
    return sorted(path.stem for path in (sql.folder / folder).glob("*.sql"))


@cache
def _table_definitions() -> list[str]:
    return [one for name in _files("summaries") for one in sql.statements(f"summaries/{name}")]


def _tables() -> list[str]:
    return re.findall(r"^create table (\w+)", "".join(_table_definitions()), re.MULTILINE)


@cache
def _digest() -> str:
    """Covers whole packages, so that no file that shapes a summary can be forgotten."""
    packages = (sql.folder, sql.folder.with_name("_stats"))
    files = [path for one in packages for end in ("py", "sql") for path in one.rglob(f"*.{end}")]
    texts = [path.read_text(encoding="utf-8") for path in sorted(files, key=lambda one: one.parts)]
    return hashlib.sha256("".join([VERSION, *texts]).encode()).hexdigest()

"""Installs the views of views/ and the tables of summaries/, and refreshes those for a suite.

A query in stored_views/ sorts every rubric row or failure, which at 100,000 runs takes longer than
Datasette waits. So its result is kept, and its view quotes the query.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache

from benchdb._analysis import sql
from benchdb._version import VERSION

# Earlier releases made these.
_FORMER_TABLES = """
_agent_struggles _batch_summary _judge_awards _leaderboard_ranks
_model_days _model_harnesses _overall _overall_cells _pass_at_k _score_by_judge
_score_by_stack _suite_days _tag_scores _versions
"""
_MOST_DEGREES_OF_FREEDOM = 60
_STORED_VIEW = """
create view {name} as
/* Ingest stores the result of this query.
{query}*/
select * from _{name}
order by {order}
"""
_CELL = "suite, card, card_version, card_hash, variant, system"
_BY_CARD = {"criterion_failures": f"{_CELL}, criterion, kind", "machine_vs_judged": _CELL}
_STORED = {**_BY_CARD, "failure_causes": "suite, runs desc, cause"}


def is_installed(connection: sqlite3.Connection) -> bool:
    """Whether every view and summary is there, and this very code made the summaries."""
    made_by = connection.execute("select value from _state where name = 'summaries'").fetchone()
    present = connection.execute("select name from sqlite_master")
    return (
        made_by is not None
        and made_by[0] == _digest()
        and {name for (name,) in present}.issuperset([*_views(), *_tables()])
    )


def install(connection: sqlite3.Connection, *, force: bool) -> bool:
    """Creates views and empty summaries, unless these very ones are there. True if it did."""
    if is_installed(connection) and not force:
        return False
    for view in _views():
        connection.execute(f"drop view if exists {view}")
    for table in (*_tables(), *_FORMER_TABLES.split()):
        connection.execute(f"drop table if exists {table}")
    for statement in _table_definitions():
        connection.execute(statement)
    for view in _files("views"):
        connection.execute(_query(f"views/{view}"))
    for name, order in _STORED.items():
        query = _query(f"stored_views/{name}")
        connection.execute(f"create table _{name} as select * from ({query}) limit 0")
        key = "suite, card" if name in _BY_CARD else "suite"
        connection.execute(f"create index _{name}_by_suite on _{name} ({key})")
        connection.execute(_STORED_VIEW.format(name=name, query=query, order=order))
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
    cards = store_standings(connection, suite, stale_cards, stale_models)
    connection.execute("delete from _failure_causes where suite = ?", (suite,))
    store_view(connection, "failure_causes", "suite = ?", [(suite,)])
    has_rubrics = connection.execute("select 1 from rubric_scores").fetchone()
    condition = "suite = ?" if cards is None else "suite = ? and card = ?"
    given = [(suite,)] if cards is None else [(suite, card) for card in cards]
    for name in _BY_CARD:
        connection.executemany(f"delete from _{name} where {condition}", given)
        if has_rubrics:
            store_view(connection, name, condition, given)


def store_view(
    connection: sqlite3.Connection, name: str, condition: str, given: Sequence[tuple[str, ...]]
) -> None:
    """Adds the rows of the runs that meet the condition, once for each of its parameters."""
    # SQLite does not push a condition through nested groups, and would read every run.
    own = f"with eligible_runs as (select * from main.eligible_runs where {condition})"
    rows = f"{own} select * from ({_query(f'stored_views/{name}')})"
    connection.executemany(f"insert into _{name} {rows}", given)


@cache
def _query(name: str) -> str:
    from benchdb._stats.intervals import student_quantile

    quantiles = [round(student_quantile(1 + one), 5) for one in range(_MOST_DEGREES_OF_FREEDOM)]
    intervals = sql.text("intervals").strip().replace("{student}", json.dumps(quantiles))
    return sql.text(name).replace("{intervals}", intervals)


def _views() -> list[str]:
    return [*_files("views"), *_STORED]


@cache
def _files(folder: str) -> list[str]:
    return sorted(path.stem for path in (sql.folder / folder).glob("*.sql"))


@cache
def _table_definitions() -> list[str]:
    return [one for name in _files("summaries") for one in sql.statements(f"summaries/{name}")]


def _tables() -> list[str]:
    defined = re.findall(r"^create table (\w+)", "".join(_table_definitions()), re.MULTILINE)
    return [*defined, *(f"_{name}" for name in _STORED)]


@cache
def _digest() -> str:
    """Covers whole packages, so that no file that shapes a summary can be forgotten."""
    packages = (sql.folder, sql.folder.with_name("_stats"))
    files = [path for one in packages for end in ("py", "sql") for path in one.rglob(f"*.{end}")]
    texts = [path.read_text(encoding="utf-8") for path in sorted(files, key=lambda one: one.parts)]
    return hashlib.sha256("".join([VERSION, *texts]).encode()).hexdigest()

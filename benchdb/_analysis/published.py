"""Copies into a new database what may be published, and nothing else.

The copy starts as benchdb's own empty tables. Numbers are copied, but text only from the columns
listed here, so whatever a later change adds is withheld until someone lists it.
"""

import sqlite3
import zlib
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from benchdb._analysis import summarise
from benchdb._analysis.opening import current_file
from benchdb._core.credentials import without_credentials
from benchdb._core.errors import BenchdbError
from benchdb._core.wording import some
from benchdb._store.database import explained_failures, writing

Part = Literal["texts", "transcripts", "artifacts"]
_WITHHELD = "'(withheld)'"
_TEXT = "('text', 'blob')"

# In any table, these columns hold names, dates, hashes, prompts or words of benchdb's own.
_OPEN = """
batch better card card_group card_hash card_set card_version change chosen_suite clues cluster
committed_at criterion date first_commit first_date format hardware harness harnesses health judge
judge_a judge_b kind last_date lead lead_doubts lead_reason measure metric metrics model moment
name oracle outcomes outlook path prefix project prompt prompt_hash question recovered
recovered_batch review reviewer revised_at run selector setup severity since source stack_hash
standing start started_at status step suite suite_key suspects system tag tags title tool topic
unit unranked until variant version vs_leader vs_leader_in_general _state.value _texts.steps
_texts.text _next_runs.runs _packed_runs.content latest_date
"""
_NEEDS: dict[Part, str] = {
    "texts": """
        cause description evidence excluded explanation label mapping message note notes outcome
        rubric card_versions.details _cause_names.name
    """,
    # Other tools keep replies and program output among a run's remaining fields.
    "transcripts": "runs.details judgements.details judgement_awards.evidence error_texts",
    "artifacts": "artifacts.content",
}
# What stands for a withheld value, where a null would say that there was none.
_STAND_INS = {
    "runs.cause": _WITHHELD,
    "runs.excluded": _WITHHELD,
    "card_versions.rubric": """(
        select nullif(json_group_array(json_set(value, '$.description', null)), '[]')
        from json_each(rubric)
    )""",
}
# A model judge must quote the run for each award, and its review retells the transcript.
_QUOTING = "run in (select run from source.stack_versions where name = 'judge_model')"
# Rows that go with a part. Of _texts, a kind that is not named here goes with every part.
_ROWS: dict[Part, dict[str, str]] = {
    "texts": {
        "_texts": "kind not in ('prompt', 'transcript', 'answer', 'contexts')",
        "_cause_names": "1",
    },
    "transcripts": {
        "_texts": "kind not in ('prompt', 'expected', 'reason', 'notes', 'evidence') "
        f"or (kind = 'evidence' and {_QUOTING})",
        "_tool_use": "1",
        "artifacts": "name = 'review.md'",
    },
    "artifacts": {"artifacts": "1"},
}
_TOOL_CAUSES = """
select cause from source.runs where run in (select run from source._tool_use where errors > 0)
"""
# A run's cause may be the error of one of its tools, which is a line of its transcript.
_WITHOUT_QUOTATIONS = (
    f"update main.rubric_scores set evidence = null where kind = 'judged' and {_QUOTING}",
    f"update main.runs set cause = {_WITHHELD} where cause in ({_TOOL_CAUSES})",
    f"""
    update main._changes set explanation = null
    where exists (select 1 from json_tree(explanation) where atom in ({_TOOL_CAUSES}))
    """,
)
# These serve only a later ingest, or are worked out again from what the copy holds.
_NEVER = """
_corrections _faults _file_versions _measured _metric_settings _results _review_entries _spares
_statements runs.recorded _failure_causes
"""


class Published(NamedTuple):
    # The parts that the database has and the copy lacks, and likewise the user's tables and views.
    left_out: list[Part]
    tables_left_out: list[str]


def write_published_copy(
    db: Path, target: Path, parts: Collection[Part], own_tables: Collection[str] = ()
) -> Published:
    """The target must not exist. The source is only read."""
    source = current_file(db).resolve()
    with writing(target) as copy:
        summarise.install(copy, force=True)
    with (
        explained_failures(target),
        closing(sqlite3.connect(target.resolve().as_uri(), uri=True)) as copy,
    ):
        copy.execute("attach ? as source", (f"{source.as_uri()}?mode=ro",))
        copy.execute("pragma main.journal_mode = off")
        copy.create_function("safe_path", 1, _safe_path)
        with copy:
            for table in _tables(copy):
                _copy_table(copy, table, parts)
            if "transcripts" not in parts:
                for statement in _WITHOUT_QUOTATIONS:
                    copy.execute(statement)
            summarise.store_view(copy, "failure_causes", "true", [()])
            copy.execute("insert into main._texts_fts (_texts_fts) values ('rebuild')")
            left_out = [part for part in _NEEDS if part not in parts and _has(copy, part)]
            tables_left_out = _copy_own_tables(copy, own_tables)
        # This writes live rows into fresh pages, so that no overwritten bytes come along.
        copy.execute("vacuum main")
    return Published(left_out, tables_left_out)


def unlisted_columns(connection: sqlite3.Connection) -> list[str]:
    """The columns of text about which this module says nothing."""
    listed = set(" ".join([_OPEN, _NEVER, *_NEEDS.values()]).split())
    return [
        f"{table}.{column}"
        for table in _tables(connection)
        for column, kind, _ in _columns(connection, table)
        if kind in ("text", "blob") and listed.isdisjoint((column, f"{table}.{column}"))
    ]


def _tables(connection: sqlite3.Connection) -> list[str]:
    names = connection.execute(
        "select name from main.sqlite_master "
        "where type = 'table' and name not glob '*sqlite_*' and name not glob '_texts_fts*'"
    )
    return [name for (name,) in names if name not in _NEVER.split()]


def _columns(connection: sqlite3.Connection, table: str) -> list[tuple[str, str, bool]]:
    """Each one's name, its type, and whether it must have a value."""
    query = "select name, lower(type), \"notnull\" or pk from pragma_table_info(?, 'main')"
    return connection.execute(query, (table,)).fetchall()


def _copy_table(copy: sqlite3.Connection, table: str, parts: Collection[Part]) -> None:
    allowed = set(" ".join([_OPEN, *(_NEEDS[part] for part in parts)]).split())
    barred = set(" ".join(names for part, names in _NEEDS.items() if part not in parts).split())
    values = {}
    for column, _, is_required in _columns(copy, table):
        name = f"{table}.{column}"
        is_allowed = name not in barred and not allowed.isdisjoint((name, column))
        stand_in = _STAND_INS.get(name, _WITHHELD if is_required else "null")
        values[f'"{column}"'] = (
            f'"{column}"'
            if is_allowed
            else f'iif(typeof("{column}") in {_TEXT}, {stand_in}, "{column}")'
        )
    if '"path"' in values:
        values['"path"'] = "safe_path(path)"
    withheld = [rows[table] for part, rows in _ROWS.items() if part not in parts and table in rows]
    copy.execute(f"delete from main.{table}")
    copy.execute(
        f"insert into main.{table} ({', '.join(values)}) select {', '.join(values.values())} "
        f"from source.{table} where not ({' or '.join([*withheld, '0'])})"
    )


def _safe_path(path: str | None) -> str | None:
    """Ingest keeps paths whole, to find its files again. Two that differ in a secret stay two."""
    clean = path and without_credentials(path)
    return f"{clean}~{zlib.crc32(path.encode()):x}" if path and clean != path else path


def _has(copy: sqlite3.Connection, part: Part) -> bool:
    places = list(_ROWS[part].items())
    if part == "texts":
        places += [("card_versions", "coalesce(details, rubric) is not null"), ("annotations", "1")]
    elif part == "transcripts":
        places.append(("runs", "details is not null"))
    return any(
        copy.execute(f"select 1 from source.{table} where {condition} limit 1").fetchone()
        for table, condition in places
    )


def _copy_own_tables(copy: sqlite3.Connection, named: Collection[str]) -> list[str]:
    """Returns the others."""
    own = copy.execute(
        "select name, type, sql from source.sqlite_master where type in ('table', 'view') "
        "and name not glob 'sqlite_*' and name not in (select name from main.sqlite_master) "
        "order by type, name"
    ).fetchall()
    names = [name for name, _, _ in own]
    if unknown := [name for name in named if name not in names]:
        raise BenchdbError(
            f"you have no table or view `{unknown[0]}`. Yours: {some(names) or 'none'}."
        )
    for name, kind, definition in own:
        if name in named:
            copy.execute(definition)
            if kind == "table":
                quoted = '"' + name.replace('"', '""') + '"'
                # A generated column takes no value.
                listed = copy.execute("select name from pragma_table_info(?, 'main')", (name,))
                columns = ", ".join('"' + one.replace('"', '""') + '"' for (one,) in listed)
                copy.execute(
                    f"insert into main.{quoted} ({columns}) select {columns} from source.{quoted}"
                )
    return [name for name in names if name not in named]

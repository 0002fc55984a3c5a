"""Makes the stored tables, and brings earlier formats up to date. Never edit a released step."""

import json
import re
import sqlite3
from base64 import b64decode
from contextlib import closing
from functools import cache

from benchdb._store import sql

FORMAT_VERSION = 3
# By format, the views that came with it. Its other names are read from its SQL.
_NEW_VIEWS = {
    2: ("card_health", "judge_agreement", "judge_ranks", "tag_scores"),
    3: ("counted_runs", "failure_causes", "metric_series", "metric_summary"),
}
# Without one of these, what is left of a run can no longer be told from a stray row.
_BACKBONE = frozenset({"sources", "cards", "card_versions", "runs", "_units", "_copies"})
_SEARCH_INDEX = "_texts_fts"


@cache
def _steps(version: int) -> list[str]:
    """The statements that lead to this format from the one before."""
    folder = sql.folder / f"format_{version}"
    names = [f"{folder.name}/{path.stem}" for path in sorted(folder.glob("*.sql"))]
    return [statement for name in names or [folder.name] for statement in sql.statements(name)]


def _created(version: int, kinds: str) -> set[str]:
    """The names in this format."""
    names: set[str] = set()
    for statement in (one for number in range(version) for one in _steps(number + 1)):
        if found := re.match(rf"(create|drop) (?:virtual |unique )?(?:{kinds}) (\w+)", statement):
            (names.add if found[1] == "create" else names.discard)(found[2])
    return names


@cache
def stored_tables(version: int = FORMAT_VERSION) -> frozenset[str]:
    # That one has since become a summary, which any ingest makes again.
    return frozenset(_created(version, "table")) - {"_changes"}


def migrate(connection: sqlite3.Connection, start: int = 0, end: int = FORMAT_VERSION) -> list[str]:
    """Runs inside the caller's transaction. Returns what the user should be told."""
    told = _move_users_names_aside(connection, start) if start else []
    for version in range(start + 1, end + 1):
        if version == 3:
            _remake_tables(connection)
        else:
            for statement in _steps(version):
                connection.execute(statement)
    return told


def _move_users_names_aside(connection: sqlite3.Connection, version: int) -> list[str]:
    """Keeps a user's own table, view or index whose name a later format has come to use."""
    needed = _created(FORMAT_VERSION, r"\w+") - _created(version, r"\w+")
    needed.update(*(views for number, views in _NEW_VIEWS.items() if number > version))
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


def _remake_tables(connection: sqlite3.Connection) -> None:
    """Format 3. What the user added to a table that is made anew comes along."""
    _define_conversions(connection)
    attached = connection.execute(
        "select name, sql from sqlite_master where type in ('index', 'trigger') "
        "and tbl_name in ('runs', 'reported_figures') and sql is not null"
    ).fetchall()
    columns = dict(connection.execute("select name, type from pragma_table_info('runs')"))
    # So that views and foreign keys go on naming `runs`, and do not follow the renamed table.
    connection.execute("pragma legacy_alter_table = on")
    connection.execute("alter table runs rename to _earlier_runs")
    for statement in _steps(3):
        if statement.startswith("drop table _earlier_runs"):
            _carry_columns(connection, columns)
        connection.execute(statement)
    connection.execute("pragma legacy_alter_table = off")
    ours = _created(2, "index")
    for definition in (definition for name, definition in attached if name not in ours):
        connection.execute(definition)


def _carry_columns(connection: sqlite3.Connection, columns: dict[str, str]) -> None:
    now = {name for (name,) in connection.execute("select name from pragma_table_info('runs')")}
    for name in list(columns)[_COLUMNS_OF_FORMAT_1:]:
        if name not in _COLUMNS_OF_FORMAT_2:
            quoted = name.replace('"', '""')
            own = f"own_{quoted}" if name.lower() in now else quoted
            connection.execute(f'alter table runs add column "{own}" {columns[name]}')
            connection.execute(
                f'update runs set "{own}" = earlier."{quoted}" '
                "from _earlier_runs as earlier where earlier.run = runs.run"
            )


_COLUMNS_OF_FORMAT_1 = 31
_COLUMNS_OF_FORMAT_2 = frozenset(
    {"recorded_cost_usd", "tokens_cached", "samples", "standard_error", "excluded"}
    | {"is_cost_estimated"}
)
# The values of a spare's row in formats 1 and 2. Those of format 1 end sooner.
_EARLIER_SPARE = (
    "variant batch model harness judge date started_at moment status score points max_points "
    "outcome is_oracle recorded_cost_usd duration_s tokens_in tokens_out turns tool_calls "
    "tool_errors hardware stack_hash notes details tokens_cached samples standard_error"
)


def _define_conversions(connection: sqlite3.Connection) -> None:
    # Imported late: opening a database to read it needs none of these.
    from benchdb._core.causes import fault_of
    from benchdb._core.metric_rules import TOTAL
    from benchdb._core.metric_scales import Measured
    from benchdb._core.metrics import RESOURCES
    from benchdb._core.records import Run, Status
    from benchdb._core.systems import system_name
    from benchdb._store.copies import pack
    from benchdb._store.rows import CardClues
    from benchdb._store.scoring import measured_json
    from benchdb._store.values import as_json

    def card_clues(clues: str, traits: str | None) -> CardClues:
        tags, cluster = json.loads(traits or "[[], null]")
        return CardClues(
            clues, as_json(sorted({t.lower() for t in tags})) if tags else None, cluster
        )

    def clues_id(card_id: int | None, clues: str, traits: str | None) -> int | None:
        return card_id and card_clues(clues, traits).id_for(card_id)

    def upgraded_spare(
        run: str, suite: str, card: str, clues: str, traits: str, revised_at: str, spare: str
    ) -> str:
        parts, _ = json.loads(
            spare, object_hook=lambda d: b64decode(d["base64"]) if "base64" in d else d
        )
        row = dict(zip(_EARLIER_SPARE.split(), parts.pop("runs")[0], strict=False))
        system = system_name(row["model"], row["harness"], "")
        row |= {"run": run, "revised_at": revised_at, "system": system}
        return pack(suite, card, card_clues(clues, traits), row, parts)

    def measured_before(*are_held: int) -> str:
        kinds = [Measured(TOTAL, is_main=True), *map(Measured, RESOURCES)]
        return measured_json(one for one, is_held in zip(kinds, are_held, strict=True) if is_held)

    def stored_tags(traits: str | None) -> str | None:
        return card_clues("", traits).tags

    def fault_before(status: Status, outcome: str) -> str | None:
        return fault_of(Run(run="", suite="", card="", status=status, outcome=outcome))

    conversions = (clues_id, upgraded_spare, measured_before, stored_tags, fault_before)
    for function in (system_name, *conversions):
        connection.create_function(function.__name__, -1, function, deterministic=True)


def missing_tables(connection: sqlite3.Connection, version: int) -> list[str]:
    present = connection.execute("select name from sqlite_master where type = 'table'")
    return sorted(stored_tables(version).difference(name for (name,) in present))


def restore_tables(connection: sqlite3.Connection, version: int) -> None:
    """Makes the tables that somebody dropped again: empty, as that format had them."""
    missing = missing_tables(connection, version)
    with closing(sqlite3.connect(":memory:")) as fresh:
        migrate(fresh, 0, version)
        for table, definition in fresh.execute(
            "select tbl_name, sql from sqlite_master where sql is not null order by type desc"
        ):
            if table in missing:
                connection.execute(definition)
    if not _BACKBONE.isdisjoint(missing):
        for table in sorted(stored_tables(version) - {"sources", _SEARCH_INDEX}):
            connection.execute(f"delete from {table}")
    connection.execute(f"insert into {_SEARCH_INDEX} ({_SEARCH_INDEX}) values ('rebuild')")


def stored_views() -> dict[str, str]:
    """The definitions of the views that stand for stored tables, by name."""
    found = (re.match(r"create view (\w+)", statement) for statement in _steps(FORMAT_VERSION))
    return {one[1]: one.string for one in found if one}

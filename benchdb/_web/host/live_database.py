"""A benchdb file as Datasette serves it: always the file that now lies at the path."""

import asyncio
import re
import sqlite3
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from datasette.database import Database, QueryInterrupted, Results
from datasette.utils import escape_sqlite, sqlite_timelimit
from datasette.views.base import DatasetteError

from benchdb._web.host import memory
from benchdb._web.host.metadata import database_section
from benchdb._web.host.request_state import request_state

_MANY_ROWS = 10_000
_COUNT_LIMIT_MS = 25
_MOST_ROWS_DOWNLOADED = 100_000
# Just what Datasette sends for the first page of a sorted table.
_SORTED_FIRST_PAGE = re.compile(
    r"select [\w\[\], ]+ from (\w+) (?:where .* )?order by [\w\[\]]+(?: desc)?(?= limit \d+$)"
)
# And for the count and each facet of a page with no filter.
_TOTAL = re.compile(
    r"select count\(\*\) from (\w+) "
    r"|\s*select \S+ as value, count\(\*\) as count from \(\s*select [\w\[\], ]+ from (\w+)\s*\)"
    r"\s*where \S+ is not null\s*group by \S+ order by count desc, value limit \d+\s*"
)
_NO_PLAIN_SELECT = re.compile(r"\b(?:union|except|intersect|join)\b", re.IGNORECASE)


class LiveDatabase(Database):  # type: ignore[misc]
    """No hook reaches Datasette's connections or the SQL of its table pages, so this subclass does.

    It leans on the internals of Datasette 0.65, which is why the pin is narrow.
    """

    def __init__(self, plain: Database) -> None:
        super().__init__(plain.ds, plain.path, is_mutable=plain.is_mutable)
        self._thread = threading.local()
        self._totals: dict[str, tuple[Hashable, Any]] = {}

    async def execute_fn(self, fn: Callable[[sqlite3.Connection], Any]) -> Any:
        def call() -> Any:
            connection = self._connection()
            try:
                return fn(connection)
            finally:
                # pysqlite3 begins a transaction for `with ... delete`, and leaves it if refused.
                connection.rollback()

        if self.ds.executor is None:
            return call()
        return await asyncio.get_running_loop().run_in_executor(self.ds.executor, call)

    def _connection(self) -> sqlite3.Connection:
        """Datasette would keep a connection for good, and so the file that git has replaced."""
        from benchdb._analysis.opening import current_file

        state = self._file_state()
        if state is None or state != getattr(self._thread, "state", None):
            # This also rolls back what a killed ingest left, which a read-only connection cannot.
            file = current_file(self.path)
            if outdated := getattr(self._thread, "connection", None):
                self._all_file_connections.remove(outdated)
                outdated.close()
            connection = Database(self.ds, file.resolve().as_uri()[5:], self.is_mutable).connect()
            self._all_file_connections.append(connection)
            self.ds._prepare_connection(connection, self.name)
            self._thread.state, self._thread.connection = state, connection
        current: sqlite3.Connection = self._thread.connection
        return current

    def _file_state(self) -> tuple[int, ...] | None:
        """None while the file is missing, or an ingest is writing it or was killed."""
        if not self.is_mutable:
            return ()
        with suppress(OSError):
            file = Path(self.path).resolve()
            if not Path(f"{file}-journal").exists():
                stat = file.stat()
                return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        return None

    async def execute(self, sql: str, params: Any = None, **options: Any) -> Any:
        sql = await self._with_tie_break(sql)
        if options.get("truncate") and request_state().is_download:
            return await self.execute_fn(partial(_whole, self.ds, sql, params))
        is_brief = options.get("custom_time_limit") == self.ds.setting(
            "facet_suggest_time_limit_ms"
        )
        if is_brief and options.get("truncate") is False:
            # A try at suggesting a facet, which runs a view again for each of its columns.
            raise QueryInterrupted(None, sql, None)
        if sql.startswith("select count(*) from (") and request_state().is_uncounted:
            # Those tries begin by counting again, and that time-out would fail the whole page.
            return Results([(None,)], False, None)
        total = _TOTAL.fullmatch(sql)
        if is_count := sql.startswith("select count(*) from ") and not options:
            # SQLite sorts a view just to count it, unless the count has an order of its own.
            sql += " order by 1"
        try:
            # A user's own view may depend on more than the file, such as today's date.
            if total and (total[1] or total[2]) in database_section()["tables"]:
                return await self._remembered(sql, params, **options)
            return await super().execute(sql, params, **options)
        except QueryInterrupted:
            request_state().is_uncounted |= is_count
            raise

    async def _remembered(self, sql: str, params: Any, **options: Any) -> Any:
        """These read every row, and each page and order of a table asks for them again."""
        # Under the facets' short limit, a slow one would never be kept, and fail on every visit.
        options.pop("custom_time_limit", None)
        state = await self.execute_fn(memory.state_of)
        if sql not in self._totals or self._totals[sql][0] != state:
            self._totals[sql] = state, await super().execute(sql, params, **options)
        return self._totals[sql][1]

    async def _with_tie_break(self, sql: str) -> str:
        """Datasette orders ties by key only from page two on, which loses and repeats rows."""
        page = _SORTED_FIRST_PAGE.match(sql)
        if not page or _NO_PLAIN_SELECT.search(sql) or not await self.table_exists(page[1]):
            return sql
        keys = ", ".join(map(escape_sqlite, await self.primary_keys(page[1]))) or "rowid"
        return f"{page[0]}, {keys}{sql[page.end() :]}"

    async def hidden_table_names(self) -> list[str]:
        private = [name for name in await self.table_names() if name.startswith("_")]
        return sorted({*await super().hidden_table_names(), *private})

    async def table_counts(self, limit: int = 10) -> dict[str, int | None]:
        """None shows as "Many rows".

        Datasette means to give up on a table after a few milliseconds, but SQLite cannot interrupt
        a bare count(*), so the list of tables would take seconds on a large file.
        """
        if not self.is_mutable:
            remembered: dict[str, int | None] = await super().table_counts(limit)
            return remembered
        counts: dict[str, int | None] = {}
        for table in await self.table_names():
            sql = f"select count(*) from (select 1 from {escape_sqlite(table)} limit {_MANY_ROWS})"
            try:
                rows = (await self.execute(sql, custom_time_limit=_COUNT_LIMIT_MS)).single_value()
            except (QueryInterrupted, sqlite3.Error):
                rows = _MANY_ROWS
            counts[table] = rows if rows < _MANY_ROWS else None
        return counts


def _whole(datasette: Any, sql: str, parameters: Any, connection: Any) -> Results:
    """Datasette cuts a download at `max_returned_rows`, and gives an empty one for an error."""
    most = max(_MOST_ROWS_DOWNLOADED, datasette.max_returned_rows + 1)
    try:
        with sqlite_timelimit(connection, datasette.sql_time_limit_ms):
            cursor = connection.execute(sql, parameters or {})
            rows = cursor.fetchmany(most + 1)
    except connection.DatabaseError as error:
        raise DatasetteError(f"The query did not finish: {error}.", status=400) from error
    if len(rows) > most:
        message = f"A download holds at most {most:,} rows. Add a limit, or run the SQL in sqlite3."
        raise DatasetteError(message, status=400)
    return Results(rows, False, cursor.description)

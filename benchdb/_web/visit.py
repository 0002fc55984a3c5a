"""One request's view of the database: one state of it, and only what the visitor may see."""

import datetime as dt
import re
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

from datasette.utils import sqlite3, sqlite_timelimit
from datasette.utils.asgi import Forbidden

from benchdb._analysis.counting import COUNTABLE
from benchdb._core.errors import BenchdbError
from benchdb._core.sql import SqlFiles
from benchdb._web.host import memory
from benchdb._web.links import FILTERS, Links
from benchdb._web.styles import Styles

Row = dict[str, Any]
Result = TypeVar("Result")
_STEPS_BETWEEN_CHECKS = 10_000
_QUERIES = SqlFiles(__file__, "queries")


class MissingError(BenchdbError):
    """An address names something that the database does not hold."""


class DatesError(BenchdbError):
    """The dates of an address cannot be used. The page offers them for correction."""


def statement(name: str) -> str:
    return _QUERIES.named(name).replace("{countable}", COUNTABLE)


class Visit:
    def __init__(
        self,
        connection: Any,
        page: str,
        arguments: Mapping[str, str],
        links: Links,
        denied: frozenset[str],
        time_limit_ms: int,
        token: str | None = None,
    ) -> None:
        self.connection = connection
        self.page = page
        self.arguments = arguments
        self.links = links
        # Set only where this visitor may review runs.
        self.token = token
        # What the parts of one page share while it is built.
        self.workings: dict[Hashable, Any] = {}
        self._denied = denied
        self._time_limit_ms = time_limit_ms
        self._was_refused = False
        links.carry({name: self.text(name) for name in FILTERS})

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """SQLite itself enforces the permissions, so no query can forget to check them."""
        self.connection.execute("begin")
        if self._denied:
            self.connection.set_authorizer(self._authorize)
        try:
            yield
        except sqlite3.DatabaseError as error:
            if self._was_refused:
                raise Forbidden("You do not have permission to view this page") from error
            raise
        finally:
            if self._denied:
                self.connection.set_authorizer(None)
            self.connection.rollback()

    def _authorize(self, action: int, table: str, _: str, __: str, view: str | None) -> int:
        if action == sqlite3.SQLITE_READ and (table in self._denied or view in self._denied):
            self._was_refused = True
            return int(sqlite3.SQLITE_DENY)
        return int(sqlite3.SQLITE_OK)

    @cached_property
    def styles(self) -> Styles:
        """This page's own, which it may change."""
        return Styles(self.if_allowed(self.remembered, _systems) or [])

    def remembered(
        self, function: Callable[..., Result], *arguments: Hashable, is_large: bool = False
    ) -> Result:
        """Calls function(visit, *arguments) once for each state of the database.

        Visitors with the same rights share the answer, so it must hold no link and not be changed.
        """
        key = memory.state_of(self.connection), self._denied, function, arguments
        return memory.remembered(key, lambda: function(self, *arguments), is_large=is_large)

    def if_allowed(
        self, part: Callable[..., Result], *arguments: Any, **more: Any
    ) -> Result | None:
        """A part of a page, or None where it needs a table that the visitor may not see."""
        try:
            return part(*arguments, **more)
        except sqlite3.DatabaseError:
            if not self._was_refused:
                raise
            self._was_refused = False
            return None

    def call(self, function: Callable[..., Result], *arguments: Any, **more: Any) -> Result:
        """Calls a function that takes the connection first, within Datasette's time limit."""
        with sqlite_timelimit(self.connection, self._time_limit_ms):
            return function(self.connection, *arguments, **more)

    def call_in_steps(
        self, function: Callable[..., Result], *arguments: Any, **more: Any
    ) -> Result:
        """As call, for a function that computes between its queries: each has its own limit."""
        started = time.perf_counter()

        def restart(statement: str) -> None:
            nonlocal started
            started = time.perf_counter()

        def is_late() -> bool:
            return bool(1000 * (time.perf_counter() - started) > self._time_limit_ms)

        self.connection.set_trace_callback(restart)
        self.connection.set_progress_handler(is_late, _STEPS_BETWEEN_CHECKS)
        try:
            return function(self.connection, *arguments, **more)
        finally:
            self.connection.set_trace_callback(None)
            self.connection.set_progress_handler(None, 0)

    def select(self, sql: str, parameters: Mapping[str, Any]) -> list[Row]:
        with sqlite_timelimit(self.connection, self._time_limit_ms):
            cursor = self.connection.execute(sql, parameters)
            columns = [column[0] for column in cursor.description]
            return [dict(zip(columns, row, strict=True)) for row in cursor]

    def rows(self, query: str, /, *filters: Mapping[str, Any], **more: Any) -> list[Row]:
        parameters = {key: value for part in (*filters, more) for key, value in part.items()}
        return self.select(statement(query), parameters)

    def row(self, query: str, /, *filters: Mapping[str, Any], **more: Any) -> Row | None:
        return next(iter(self.rows(query, *filters, **more)), None)

    def here(self, changes: Row) -> str:
        """This page's address with some parameters changed."""
        return self.links.exactly(self.page, {**self.arguments, **changes})

    def text(self, name: str) -> str | None:
        """A parameter of the address; None where it is absent or empty."""
        return self.arguments.get(name) or None

    def number(self, name: str, default: int = 1) -> int:
        text = self.text(name)
        if text is None:
            return default
        if not re.fullmatch(r"[1-9]\d{0,8}", text, flags=re.ASCII):
            raise BenchdbError(f"“{name}” must be a whole number from 1 up, not “{text}”.")
        return int(text)

    def date(self, name: str) -> str | None:
        text = self.text(name)
        try:
            return text and dt.date.fromisoformat(text.strip()).isoformat()
        except ValueError:
            message = f"“{name}” must be a date such as 2026-03-09, not “{text}”."
            raise DatesError(message) from None

    def dates(self, first: str = "from", last: str = "to") -> tuple[str | None, str | None]:
        start, end = self.date(first), self.date(last)
        if start and end and start > end:
            raise DatesError(f"The dates run backwards: {start} is after {end}. Swap them.")
        return start, end


def _systems(visit: Visit) -> list[str]:
    return [row["system"] for row in visit.rows("filters.systems_by_age")]

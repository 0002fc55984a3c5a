"""Answers requests for pages and artifacts, after checking Datasette's permissions."""

import asyncio
import importlib
import threading
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import quote

from datasette.utils import sqlite3, tilde_decode
from datasette.utils.asgi import Forbidden, NotFound, Request, Response

from benchdb._core.errors import BenchdbError
from benchdb._core.reviews import CauseName, Review
from benchdb._store.reviewed_runs import with_row
from benchdb._web import templates
from benchdb._web.components import reviews
from benchdb._web.components.measures import Measure
from benchdb._web.host import permissions, writing
from benchdb._web.host.databases import is_ours, our_names
from benchdb._web.links import PAGES, Links
from benchdb._web.pages import badge, feed
from benchdb._web.pages.run import IMAGE_TYPES, read_run
from benchdb._web.visit import DatesError, MissingError, Row, Visit, statement

# A second line of defence, behind escaping: no inline script runs, and nothing loads from outside.
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; form-action 'self'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
# The sandbox keeps an SVG inert even when it is opened in a tab of its own.
_ARTIFACT_HEADERS = {
    **_PAGE_HEADERS,
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    ),
}
_READ_ONLY = (
    "Nothing was saved. Only a page of the running `benchdb serve`, opened at 127.0.0.1, can "
    "review runs. If it was restarted, reload the run's page."
)
_SAVING = threading.Lock()
Result = TypeVar("Result")
_TOO_SLOW = (
    "This took longer than Datasette's time limit. Narrow the filters, or raise the limit: "
    "`benchdb serve` allows ten seconds."
)


async def home(datasette: Any, request: Request) -> Response:
    """The list of suites, or the overview where there is only one."""
    (name,) = our_names(datasette)
    database = datasette.databases[name]
    several = await database.execute(statement("filters.has_several_suites"))
    is_list = several.single_value() and not request.args.get("suite")
    return await _page(datasette, request, database, "suites" if is_list else "overview")


async def page(datasette: Any, request: Request) -> Response:
    return await _page(datasette, request, _database(datasette, request), request.url_vars["page"])


async def artifact(datasette: Any, request: Request) -> Response:
    def answer(visit: Visit) -> Response:
        with visit.transaction():
            found = visit.row("run.artifact", run=visit.text("run"), name=visit.text("name"))
        if found is None or found["content"] is None:
            return Response.text("This database does not hold that artifact.", status=404)
        path = PurePosixPath(found["name"])
        image_type = IMAGE_TYPES.get(path.suffix.lower())
        disposition = f"{'inline' if image_type else 'attachment'}; filename*=UTF-8''"
        return Response(
            found["content"],
            headers={**_ARTIFACT_HEADERS, "Content-Disposition": disposition + quote(path.name)},
            content_type=image_type or "application/octet-stream",
        )

    return await _visit(datasette, request, _database(datasette, request), "artifact", answer)


async def review(datasette: Any, request: Request) -> Response:
    """The only route that writes."""
    form = await request.post_vars() if writing.token_for(datasette, request) else {}
    if not writing.may_write(datasette, request, form.get("token", "")):
        raise Forbidden(_READ_ONLY)
    database = _database(datasette, request)

    def read(visit: Visit) -> tuple[Review | CauseName, str]:
        visit.arguments, run = {**form, **visit.arguments}, visit.text("run") or ""
        with visit.transaction():
            entry = reviews.entry(visit, read_run(visit, run))
            if isinstance(entry, Review):
                entry = visit.call(with_row, entry)
        following = visit.text("next") or run
        return entry, visit.links.page("run", reviews.among(visit), run=following, saved=run)

    try:
        entry, address = await _visit(datasette, request, database, "review", read)
        await asyncio.to_thread(_save, Path(database.path), entry)
    except BenchdbError as error:
        return await _page(datasette, request, database, "run", refusal=error)
    return Response.redirect(address, status=303)


def _save(db: Path, entry: Review | CauseName) -> None:
    from benchdb._core.annotations import append_to_annotations
    from benchdb._ingest import reread_annotations

    with _SAVING:
        append_to_annotations(db.resolve().parent, entry)
        reread_annotations(db)


async def changes_feed(datasette: Any, request: Request) -> Response:
    database = _database(datasette, request)
    return await _visit(datasette, request, database, "changes.atom", feed.answer)


async def leader_badge(datasette: Any, request: Request) -> Response:
    database = _database(datasette, request)
    return await _visit(datasette, request, database, "badge.svg", badge.answer)


def _database(datasette: Any, request: Request) -> Any:
    route = tilde_decode(request.url_vars["database"])
    for database in datasette.databases.values():
        if database.route == route and is_ours(database):
            return database
    raise NotFound("Database not found")


async def _visit(
    datasette: Any, request: Request, database: Any, name: str, answer: Callable[[Visit], Result]
) -> Result:
    """The only way from a route to the database."""
    denied = await permissions.denied_tables(datasette, request.actor, database.name)
    if denied & permissions.BEHIND_EVERY_PAGE:
        raise Forbidden("You do not have permission to view this page")
    arguments = {key: request.args[key] for key in request.args}
    is_static = bool(_settings(datasette, database).get("static"))
    links = Links(datasette, database.name, is_static=is_static)
    limit_ms, token = datasette.sql_time_limit_ms, writing.token_for(datasette, request)
    result: Result = await database.execute_fn(
        lambda connection: answer(
            Visit(connection, name, arguments, links, denied, limit_ms, token)
        )
    )
    return result


async def _page(
    datasette: Any, request: Request, database: Any, name: str, refusal: BenchdbError | None = None
) -> Response:
    def build(visit: Visit) -> Row:
        if refusal:
            raise refusal
        content: Row = importlib.import_module(f"benchdb._web.pages.{name}").build(visit)
        filters = content.get("filters")
        return ({"measure": filters.measure} if filters else {}) | content

    frame = {
        "page": name,
        "site_title": datasette.metadata("title") or "benchdb",
        "notice": _settings(datasette, database).get("notice"),
        "is_signed_in": bool(request.actor and "ds_actor" in request.cookies),
        "filters": None,
        "measure": Measure(),
        "suite": None,
        "contested_suites": (),
        "has_several_suites": False,
        "judged_suites": (),
    }

    def answer(visit: Visit) -> Response:
        status, content = _content(visit, build)
        shared: Row = {"links": visit.links, "here": visit.here, "arguments": visit.arguments}
        shared["token"] = visit.token
        html = templates.render(datasette, content.pop("template", name), frame | shared | content)
        # In another site's frame, a key press could be stolen to review a run.
        unframed = {"X-Frame-Options": "DENY"} if content.get("review") else {}
        return Response.html(html, status=status, headers=_PAGE_HEADERS | unframed)

    return await _visit(datasette, request, database, name, answer)


def _settings(datasette: Any, database: Any) -> Row:
    return datasette.plugin_config("benchdb", database=database.name) or {}


def _contested_suites(visit: Visit) -> set[str]:
    return {row["suite"] for row in visit.rows("filters.contested_suites")}


def _content(visit: Visit, build: Callable[[Visit], Row]) -> tuple[int, Row]:
    asks_for_dates = False
    try:
        with visit.transaction():
            (several,) = visit.rows("filters.has_several_suites")
            judged = visit.if_allowed(visit.rows, "filters.judged_suites") or ()
            shared = {
                "styles": visit.styles,
                "has_several_suites": several["answer"],
                "contested_suites": visit.if_allowed(visit.remembered, _contested_suites) or (),
                "judged_suites": {row["suite"] for row in judged},
            }
            return 200, shared | build(visit)
    except BenchdbError as error:
        status, message = 404 if isinstance(error, MissingError) else 400, str(error)
        asks_for_dates = isinstance(error, DatesError)
    except sqlite3.OperationalError as error:
        if error.args != ("interrupted",):
            raise
        status, message = 400, _TOO_SLOW
    # The way out must not lead to the same refusal.
    visit.links.carry({"suite": visit.text("suite")} if status == 400 else {})
    return status, {
        "template": "refusal",
        "status": status,
        "message": message,
        "asks_for_dates": asks_for_dates,
        "styles": None,
    }


ROUTES = [
    (rf"/(?P<database>[^/.]+)/-/(?P<page>{'|'.join(PAGES)})$", page),
    (r"/(?P<database>[^/.]+)/-/artifact$", artifact),
    (r"/(?P<database>[^/.]+)/-/review$", review),
    (r"/(?P<database>[^/.]+)/-/changes\.atom$", changes_feed),
    (r"/(?P<database>[^/.]+)/-/badge\.svg$", leader_badge),
]

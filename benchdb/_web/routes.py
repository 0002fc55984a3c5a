"""Answers requests for pages and artifacts, after checking Datasette's permissions."""

import importlib
from collections.abc import Callable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import jinja2
from datasette.utils import sqlite3, tilde_decode
from datasette.utils.asgi import Forbidden, NotFound, Request, Response

from benchdb._core.errors import BenchdbError
from benchdb._web import display, permissions
from benchdb._web.databases import is_ours, our_names
from benchdb._web.links import Links
from benchdb._web.pages.run import IMAGE_TYPES
from benchdb._web.visit import MissingError, Row, Visit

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
_TOO_SLOW = (
    "This took longer than Datasette's time limit. Narrow the filters, or raise the limit: "
    "`benchdb serve` allows ten seconds."
)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("html")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(display.FILTERS)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


async def home(datasette: Any, request: Request) -> Response:
    (name,) = our_names(datasette)
    return await _page(datasette, request, datasette.databases[name], "overview")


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


def _database(datasette: Any, request: Request) -> Any:
    route = tilde_decode(request.url_vars["database"])
    for database in datasette.databases.values():
        if database.route == route and is_ours(database):
            return database
    raise NotFound("Database not found")


async def _visit(
    datasette: Any, request: Request, database: Any, name: str, answer: Callable[[Visit], Response]
) -> Response:
    """The only way from a route to the database."""
    denied = await permissions.denied_tables(datasette, request.actor, database.name)
    if denied & permissions.BEHIND_EVERY_PAGE:
        raise Forbidden("You do not have permission to view this page")
    arguments = {key: request.args[key] for key in request.args}
    links = Links(datasette, database.name)
    return await database.execute_fn(
        lambda connection: answer(
            Visit(connection, name, arguments, links, denied, datasette.sql_time_limit_ms)
        )
    )


async def _page(datasette: Any, request: Request, database: Any, name: str) -> Response:
    build = importlib.import_module(f"benchdb._web.pages.{name}").build
    frame = {
        "page": name,
        "site_title": datasette.metadata("title") or "benchdb",
        "notice": (datasette.plugin_config("benchdb", database=database.name) or {}).get("notice"),
        "is_signed_in": bool(request.actor and "ds_actor" in request.cookies),
    }

    def answer(visit: Visit) -> Response:
        status, content = _content(visit, build)
        template = _templates().get_template(f"{content.pop('template', name)}.html")
        shared = {"links": visit.links, "here": visit.here, "scope": None, "suite": None}
        html = template.render({**frame, **shared, **content})
        return Response.html(html, status=status, headers=_PAGE_HEADERS)

    return await _visit(datasette, request, database, name, answer)


def _content(visit: Visit, build: Callable[[Visit], Row]) -> tuple[int, Row]:
    try:
        with visit.transaction():
            return 200, {"styles": visit.styles, **build(visit)}
    except BenchdbError as error:
        status, message = 404 if isinstance(error, MissingError) else 400, str(error)
    except sqlite3.OperationalError as error:
        if error.args != ("interrupted",):
            raise
        status, message = 400, _TOO_SLOW
    return status, {"template": "refusal", "status": status, "message": message, "styles": None}

"""Datasette hooks. Every Datasette loads this module, so the site itself is imported on demand."""

import gc
import os
from collections.abc import Awaitable, Callable
from typing import Any

from datasette import Response, hookimpl
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from benchdb._core.errors import InputError
from benchdb._web import assets
from benchdb._web.host import canned, permissions, writing
from benchdb._web.host.blank_filters import with_blank_filters_kept
from benchdb._web.host.cells import shown_briefly
from benchdb._web.host.databases import follow_our_files, is_ours, our_names, serves_only_ours
from benchdb._web.host.metadata import metadata_for
from benchdb._web.host.request_state import with_request_state
from benchdb._web.links import Links


@hookimpl  # type: ignore[untyped-decorator]
def get_metadata(datasette: Any, key: str | None) -> dict[str, Any]:
    if not (names := our_names(datasette)):
        return {}
    return metadata_for(datasette, key, names, is_whole_site=serves_only_ours(datasette))


@hookimpl  # type: ignore[untyped-decorator]
def startup(datasette: Any) -> None:
    follow_our_files(datasette)
    if our_names(datasette):
        # On a wide suite, a fifth of a page's time would go to looking for garbage.
        gc.set_threshold(100_000)


@hookimpl  # type: ignore[untyped-decorator]
def prepare_jinja2_environment(env: Any, datasette: Any) -> None:
    if our_names(datasette):
        from benchdb._web import templates

        templates.follow(datasette, env.loader)


@hookimpl  # type: ignore[untyped-decorator]
def handle_exception(exception: Exception) -> Response | None:
    """The file may be gone for a while, between a delete and the end of the next ingest."""
    if not isinstance(exception, InputError):
        return None
    message = f"{os.path.basename(exception.path)}: {exception.message}\n"
    return Response.text(message, 503, {"Retry-After": "5", "Cache-Control": "no-store"})


@hookimpl  # type: ignore[untyped-decorator]
def register_routes(datasette: Any) -> list[tuple[str, Any]]:
    names = our_names(datasette)
    if not names:
        return []
    from benchdb._web import routes

    found = [
        (rf"{assets.PREFIX}(?P<name>[\w-]+\.\w+)$", assets.asset),
        *routes.ROUTES,
    ]
    if len(names) == 1 and serves_only_ours(datasette):
        found.append((r"/$", routes.home))
    return found


@hookimpl  # type: ignore[untyped-decorator]
def asgi_wrapper(datasette: Any) -> Callable[[Any], Any]:
    if not our_names(datasette):
        return lambda app: app
    return lambda app: with_request_state(with_blank_filters_kept(datasette, app))


@hookimpl  # type: ignore[untyped-decorator]
def skip_csrf(datasette: Any, scope: Any) -> bool | None:
    """That route has stricter checks of its own, which need no cookie."""
    return (writing.allows_writing(datasette) and scope["path"].endswith("/-/review")) or None


@hookimpl  # type: ignore[untyped-decorator]
def permission_allowed(
    datasette: Any, actor: Any, action: str, resource: Any
) -> Awaitable[bool | None] | None:
    if action in ("view-table", "view-query") and resource and _is_ours(datasette, resource[0]):
        return permissions.follow_public_tables(datasette, actor, action, *resource)
    return None


@hookimpl  # type: ignore[untyped-decorator]
def menu_links(datasette: Any, actor: Any) -> Callable[[], Awaitable[list[dict[str, str]]]]:
    async def links() -> list[dict[str, str]]:
        return [
            {"href": Links(datasette, name).page("overview"), "label": f"Overview of {name}"}
            for name in our_names(datasette)
            if await permissions.may_view_database(datasette, actor, name)
        ]

    return links


@hookimpl  # type: ignore[untyped-decorator]
def render_cell(datasette: Any, database: str, column: str, value: Any) -> Markup | None:
    """Leads from a run's id in any table or query to its evidence, and shortens long values."""
    if not _is_ours(datasette, database):
        return None
    if column != "run" or not isinstance(value, str):
        return shown_briefly(column, value)
    address = Links(datasette, database).page("run", run=value)
    return Markup('<a href="{}">{}</a>').format(address, value)


@hookimpl  # type: ignore[untyped-decorator]
def extra_css_urls(datasette: Any, database: str | None) -> list[str]:
    return [assets.versioned_path("datasette.css")] if _is_ours(datasette, database) else []


@hookimpl  # type: ignore[untyped-decorator]
def extra_body_script(datasette: Any) -> str | None:
    """Puts the notice on Datasette's own pages too."""
    notice = our_names(datasette) and (datasette.plugin_config("benchdb") or {}).get("notice")
    if not notice:
        return None
    banner = Markup('<p class="message-warning">{}</p>').format(notice)
    return f"document.body.insertAdjacentHTML('afterbegin', {htmlsafe_json_dumps(banner)});"


@hookimpl  # type: ignore[untyped-decorator]
def extra_js_urls(datasette: Any, database: str | None, request: Any) -> list[str]:
    if not (_is_ours(datasette, database) and (query := canned.our_query(request))):
        return []
    names = ("vega-bundle.js", "canned.js") if "fragment" in query else ("canned.js",)
    return [assets.versioned_path(name) for name in names]


@hookimpl(specname="extra_body_script")  # type: ignore[untyped-decorator]
def canned_query_script(
    datasette: Any, database: str, request: Any
) -> Callable[[], Awaitable[str]] | None:
    async def script() -> str:
        settings = htmlsafe_json_dumps(await canned.page_settings(datasette, database, request))
        return f"addEventListener('load', () => showCannedQuery({settings}));"

    return script if _is_ours(datasette, database) and canned.our_query(request) else None


def _is_ours(datasette: Any, name: str | None) -> bool:
    return name in datasette.databases and is_ours(datasette.databases[name])

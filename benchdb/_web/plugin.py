"""Datasette hooks. Every Datasette loads this module, so the site itself is imported on demand."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from datasette import hookimpl
from markupsafe import Markup

from benchdb._web import assets, permissions
from benchdb._web.databases import is_ours, our_names, quick_table_counts, serves_only_ours
from benchdb._web.links import PAGES, Links
from benchdb._web.metadata import metadata_for


@hookimpl  # type: ignore[untyped-decorator]
def get_metadata(datasette: Any, key: str | None) -> dict[str, Any]:
    return metadata_for(datasette, key)


@hookimpl  # type: ignore[untyped-decorator]
def startup(datasette: Any) -> None:
    # Suggesting facets runs a view again for each column, and metadata.yml sets the useful ones.
    # There is no public way to change a setting.
    if serves_only_ours(datasette):
        datasette._settings["suggest_facets"] = False
    for name in our_names(datasette):
        # An immutable file's tables are counted once, and remembered.
        if (database := datasette.databases[name]).is_mutable:
            database.table_counts = partial(quick_table_counts, database)


@hookimpl  # type: ignore[untyped-decorator]
def register_routes(datasette: Any) -> list[tuple[str, Any]]:
    names = our_names(datasette)
    if not names:
        return []
    from benchdb._web import routes

    found = [
        (rf"{assets.PREFIX}(?P<name>[\w-]+\.\w+)$", assets.asset),
        (rf"/(?P<database>[^/.]+)/-/(?P<page>{'|'.join(PAGES)})$", routes.page),
        (r"/(?P<database>[^/.]+)/-/artifact$", routes.artifact),
    ]
    if len(names) == 1 and serves_only_ours(datasette):
        found.append((r"/$", routes.home))
    return found


@hookimpl  # type: ignore[untyped-decorator]
def asgi_wrapper(datasette: Any) -> Callable[[Any], Any]:
    return permissions.remember_within_requests if our_names(datasette) else lambda app: app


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
    """Leads from a run's id in any table or query to its evidence."""
    if column != "run" or not isinstance(value, str) or not _is_ours(datasette, database):
        return None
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
    from jinja2.utils import htmlsafe_json_dumps

    banner = Markup('<p class="message-warning">{}</p>').format(notice)
    return f"document.body.insertAdjacentHTML('afterbegin', {htmlsafe_json_dumps(banner)});"


def _is_ours(datasette: Any, name: str | None) -> bool:
    return name in datasette.databases and is_ours(datasette.databases[name])

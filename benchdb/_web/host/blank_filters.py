"""Keeps a table's filter on an empty value, such as the default variant, in all its links.

Datasette applies `?variant=`, but drops it from the next page, other facets and the CSV form.
"""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl, urlencode

from datasette.utils import tilde_decode

from benchdb._web.host.databases import our_names
from benchdb._web.host.metadata import database_section

_SAME_AS_BLANK = {"": "in", "exact": "in", "not": "notin"}


def with_blank_filters_kept(datasette: Any, app: Any) -> Callable[..., Awaitable[None]]:
    async def keeping(scope: Any, receive: Any, send: Any) -> None:
        if scope.get("query_string") and _is_our_table(datasette, scope["path"]):
            pairs = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
            spelled = [_spelled_out(key, value) for key, value in pairs]
            if spelled != pairs:
                scope = {**scope, "query_string": urlencode(list(dict.fromkeys(spelled))).encode()}
        await app(scope, receive, send)

    return keeping


def _is_our_table(datasette: Any, path: str) -> bool:
    *_, route, last = f"/{path}".split("/")
    routes = {datasette.databases[name].route for name in our_names(datasette)}
    return tilde_decode(route) in routes and last.partition(".")[0] in database_section()["tables"]


def _spelled_out(key: str, value: str) -> tuple[str, str]:
    column, _, lookup = key.partition("__")
    if value or key.startswith("_") or lookup not in _SAME_AS_BLANK:
        return key, value
    return f"{column}__{_SAME_AS_BLANK[lookup]}", '[""]'

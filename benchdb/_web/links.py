"""The site's addresses. The same filters always give the same one."""

from functools import lru_cache
from typing import Any
from urllib.parse import quote, urlencode

from benchdb._web import assets

# Parameters that are not listed follow these, in the order of their names.
_FIRST = ("run", "suite", "card", "version", "variant", "model", "harness", "batch", "from", "to")


@lru_cache(maxsize=4096)
def _pair(name: str, value: str) -> tuple[int, str]:
    place = _FIRST.index(name) if name in _FIRST else len(_FIRST)
    return place, f"{quote(name, safe='')}={quote(value, safe='/:@')}"


PAGES = ("overview", "models", "model", "cards", "card", "runs", "run", "compare", "search")


class Links:
    def __init__(self, datasette: Any, database: str) -> None:
        self._urls = datasette.urls
        self._database = database
        self.data: str = datasette.urls.database(database)
        self.logout: str = datasette.urls.logout()

    def page(self, page: str, /, *filters: dict[str, Any], **more: Any) -> str:
        """A page's address. Later parameters override earlier ones, and None leaves one out."""
        parameters: dict[str, Any] = {}
        for part in (*filters, more):
            parameters.update(part)
        # Only where it narrows a list of runs does the default variant differ from none given.
        if page not in ("runs", "compare") and parameters.get("variant") == "":
            del parameters["variant"]
        pairs = sorted(_pair(k, str(v)) for k, v in parameters.items() if v is not None)
        query = "&".join(pair for _, pair in pairs)
        return f"{self.data}/-/{page}?{query}" if query else f"{self.data}/-/{page}"

    def table(self, table: str, /, **filters: Any) -> str:
        """Datasette's own page for a table or view, filtered by exact values."""
        exact = {f"{column}__exact": value for column, value in filters.items() if value}
        blank = {f"{column}__isblank": 1 for column, value in filters.items() if value == ""}
        query = urlencode(exact | blank)
        return f"{self._urls.table(self._database, table)}{'?' if query else ''}{query}"

    def asset(self, name: str) -> str:
        return str(self._urls.path(assets.versioned_path(name)))

"""The site's addresses. The same filters always give the same one."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, urlencode

from benchdb._web import assets

PAGES = (
    "suites",
    "overview",
    "models",
    "model",
    "cards",
    "card",
    "runs",
    "run",
    "failures",
    "compare",
    "judges",
    "search",
)
FILTERS = ("suite", "variant", "harness", "tag", "from", "to", "metric")
# Every other address takes all of the filters. A run has one address, however it was reached.
_TAKES_ONLY = {
    "suites": (),
    "run": (),
    "artifact": (),
    "review": (),
    "search": ("suite",),
    "changes.atom": ("suite",),
    "badge.svg": ("suite", "variant"),
}
# These mean nothing in another suite.
_OF_ONE_SUITE = ("variant", "harness", "tag", "metric")
# Parameters that are not listed follow these, in the order of their names.
_FIRST = "run suite card version variant system model harness batch from to".split()  # noqa: SIM905
_VIEWS_WITH_DATES = ("batch_summary", "changes", "metric_series", "model_days", "suite_days")
# Their rows cover all harnesses, or can.
_VIEWS_WITHOUT_HARNESS = ("card_health", "changes", "judge_agreement", "judge_ranks")


@lru_cache(maxsize=4096)
def _pair(name: str, value: str) -> tuple[int, str]:
    place = _FIRST.index(name) if name in _FIRST else len(_FIRST)
    return place, f"{quote(name, safe='')}={quote(value, safe='/:@')}"


class Links:
    """Each link carries the filters of the page that it stands on, unless it says otherwise."""

    def __init__(self, datasette: Any, database: str, *, is_static: bool = False) -> None:
        self._urls = datasette.urls
        self._database = database
        self._is_static = is_static
        self.carried: dict[str, Any] = {}
        self.data: str = datasette.urls.database(database)
        self.logout: str = datasette.urls.logout()

    def carry(self, filters: Mapping[str, Any]) -> None:
        # A static copy cannot hold every page under every filter.
        names = ("suite", "variant", "metric") if self._is_static else FILTERS
        self.carried = {name: filters[name] for name in names if filters.get(name) is not None}

    def page(self, page: str, /, *parts: Mapping[str, Any], **more: Any) -> str:
        """A page's address. Later parameters override earlier ones, and None leaves one out."""
        given = {name: value for part in (*parts, more) for name, value in part.items()}
        own_suite = self.carried.get("suite")
        leaves_suite = own_suite and given.get("suite", own_suite) != own_suite
        carried = {
            name: value
            for name, value in self.carried.items()
            if name in _TAKES_ONLY.get(page, FILTERS)
            and not (leaves_suite and name in _OF_ONE_SUITE)
        }
        return self.exactly(page, carried | given)

    def exactly(self, page: str, parameters: Mapping[str, Any]) -> str:
        """An address that carries nothing else."""
        # Only where it narrows a list of runs does the default variant differ from none given.
        left_out = () if page in ("runs", "compare", "failures") else [("variant", "")]
        pairs = sorted(
            _pair(name, str(value))
            for name, value in parameters.items()
            if value is not None and (name, value) not in left_out
        )
        query = "&".join(pair for _, pair in pairs)
        return f"{self.data}/-/{page}?{query}" if query else f"{self.data}/-/{page}"

    def form(self, page: str) -> str:
        """Where a form goes. It carries the filters in its own fields."""
        return self.exactly(page, {})

    def table(self, table: str, /, **columns: Any) -> str:
        """Datasette's own page for a table or view. One of a suite takes the filters it can."""
        carried = self.carried if "suite" in columns else {}
        if table not in _VIEWS_WITHOUT_HARNESS:
            columns.setdefault("harness", carried.get("harness"))
        query = {f"{name}__exact": value for name, value in columns.items() if value}
        query |= {f"{name}__isblank": 1 for name, value in columns.items() if value == ""}
        if table in _VIEWS_WITH_DATES:
            days = {"date__gte": carried.get("from"), "date__lte": carried.get("to")}
            query |= {name: day for name, day in days.items() if day}
        return f"{self._urls.table(self._database, table)}{'?' if query else ''}{urlencode(query)}"

    def asset(self, name: str) -> str:
        return str(self._urls.path(assets.versioned_path(name)))

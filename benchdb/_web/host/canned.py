"""What a canned query's page gets beside its rows: a readable chart, or why it has no rows.

datasette-vega draws bars in alphabetical order, 200 pixels wide and with no interval, and nothing
for one row. So the chart that a query's fragment names is drawn by static/canned.js as well.
"""

from typing import Any
from urllib.parse import parse_qsl

from benchdb._core.wording import some
from benchdb._web.host.metadata import database_section
from benchdb._web.host.permissions import denied_tables

# From each parameter to the public table or view that lists its values.
_LISTED_IN = {"suite": "cards", "card": "cards", "variant": "overall", "model": "overall"}
_MOST_NAMES = 1000


def our_query(request: Any) -> dict[str, Any] | None:
    name = request and request.url_vars.get("table")
    query: dict[str, Any] | None = database_section()["queries"].get(name)
    return query


async def page_settings(datasette: Any, database: str, request: Any) -> dict[str, Any]:
    query = our_query(request) or {}
    chart = {name.removeprefix("g."): value for name, value in parse_qsl(query.get("fragment"))}
    wrong = await _wrong_parameter(datasette, database, request)
    return {"chart": chart, "fragment": query.get("fragment"), "whyEmpty": wrong or query["empty"]}


async def _wrong_parameter(datasette: Any, database: str, request: Any) -> str | None:
    typed = {name: request.args.get(name) for name in _LISTED_IN if request.args.get(name)}
    denied = await denied_tables(datasette, request.actor, database) if typed else ()
    for name, value in typed.items():
        if _LISTED_IN[name] not in denied:
            suite = "" if name == "suite" else typed.get("suite", "")
            found = await datasette.databases[database].execute(
                f"select distinct {name} from {_LISTED_IN[name]} where :suite in ('', suite) "
                f"order by {name} != :value, {name} limit {_MOST_NAMES}",
                {"suite": suite, "value": value},
            )
            known = [one for (one,) in found if one]
            if value not in known:
                choice = f", or choose from {some(known)}" if known else ""
                place = f" in {suite}" if suite else ""
                return f"There is no {name} “{value}”{place}. Leave it empty{choice}."
    return None

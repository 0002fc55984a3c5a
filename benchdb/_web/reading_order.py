"""Puts the columns that people look for first on Datasette's pages of two wide views.

The views themselves keep their order, since programs read `select *`, CSV and JSON by position.
"""

from collections.abc import Iterable
from typing import Any

import jinja2
from datasette.utils import to_css_class
from datasette.views.table import Row

_FIRST = {
    "run_details": "run model score status card date suite harness card_version variant batch",
    "overall": "suite variant model harness rank mean ci_low ci_high vs_leader",
}
_TEMPLATE = """{% extends "table.html" %}
{% set display_columns, display_rows = in_reading_order(table, display_columns, display_rows) %}"""


def offer_templates(environment: jinja2.Environment, databases: Iterable[str]) -> None:
    """Under the names that Datasette tries for one table, and behind a team's own templates."""
    names = (f"table-{to_css_class(name)}-{view}.html" for name in databases for view in _FIRST)
    ours = jinja2.DictLoader(dict.fromkeys(names, _TEMPLATE))
    environment.loader = jinja2.ChoiceLoader([*filter(None, [environment.loader]), ours])
    environment.globals["in_reading_order"] = _in_reading_order


def _in_reading_order(
    view: str, columns: list[dict[str, Any]], rows: list[Any]
) -> tuple[list[dict[str, Any]], list[Any]]:
    places = {name: place for place, name in enumerate(_FIRST[view].split())}
    order = sorted(range(len(columns)), key=lambda at: places.get(columns[at]["name"], len(places)))
    cells = ([row.cells[at] for at in order] for row in rows)
    return [columns[at] for at in order], list(map(Row, cells))

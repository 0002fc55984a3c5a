"""Small changes to how Datasette's own pages look, which leave their CSV and JSON as they are."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

import jinja2
from datasette.utils import to_css_class
from datasette.views.table import Row

# The views themselves keep their order, since programs read `select *` and CSV by position.
_FIRST = {
    "run_details": "run model score status card date suite harness card_version variant batch",
    "overall": "suite variant model harness rank mean ci_low ci_high vs_leader",
}
_TABLE = """{% extends "table.html" %}
{% set display_columns, display_rows = in_reading_order(table, display_columns, display_rows) %}"""
_QUERY = """{% extends "query.html" %}
{% block content %}{{ without_indents(super())|safe }}{% endblock %}"""
# They are nearly half of a page of 1,000 rows. Users' text is escaped, so it never matches.
_INDENTS = re.compile(r"(?<=>)\s+(?=<td |</?tr>)")


def offer_templates(environment: jinja2.Environment, databases: Iterable[str]) -> None:
    """Under the names that Datasette tries first, and behind a team's own templates."""
    templates = {}
    for name in map(to_css_class, databases):
        templates[f"query-{name}.html"] = _QUERY
        templates |= {f"table-{name}-{view}.html": _TABLE for view in _FIRST}
    ours = jinja2.DictLoader(templates)
    environment.loader = jinja2.ChoiceLoader([*filter(None, [environment.loader]), ours])
    environment.globals["in_reading_order"] = _in_reading_order
    environment.globals["without_indents"] = partial(_INDENTS.sub, "")


def _in_reading_order(
    view: str, columns: list[dict[str, Any]], rows: list[Any]
) -> tuple[list[dict[str, Any]], list[Any]]:
    places = {name: place for place, name in enumerate(_FIRST[view].split())}
    order = sorted(range(len(columns)), key=lambda at: places.get(columns[at]["name"], len(places)))
    cells = ([row.cells[at] for at in order] for row in rows)
    return [columns[at] for at in order], list(map(Row, cells))

"""Warns of annotations and prices that apply to nothing, which is usually a typing mistake."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from benchdb._store import sql
from benchdb._store.reviewing import reaches
from benchdb._store.values import Row

# A project, a line where one is known, and the message.
Idle = tuple[str, int | None, str]

_ALIKE = 0.7
_NEW_ID = "A table's row can get another id by an edit, an upgrade or a new file or folder name"


def idle_annotations(connection: sqlite3.Connection) -> Iterator[Idle]:
    for project, line, selector in connection.execute(sql.named("idle_entries.without_runs")):
        keys = ", ".join(f"`{key}`" for key in json.loads(selector))
        message = f"this entry matches no run. Check its {keys} against `run_details`."
        if "`run`" in keys:
            message += f" {_NEW_ID}: copy the new one, or name its `card`, `model` and `date`."
        yield project, line, message
    remedy = "Check its date and model against `benchdb changes`."
    for project, line in connection.execute(sql.named("idle_entries.without_changes")):
        yield project, line, f"this entry names no detected change. {remedy}"


def idle_reviews(connection: sqlite3.Connection) -> Iterator[Row]:
    """Rows of _notices: one for each file, since a model judge's may name thousands of runs."""
    idle = defaultdict(list)
    for (project, path, line), entry, reach in reaches(connection):
        if not any(reach):
            idle[project, path].append((line, entry["run"]))
    for (project, path), ((line, run), *others) in idle.items():
        more = f", nor do {len(others):,} more in this file" if others else ""
        message = f"the review of `{run}` matches no run{more}. {_NEW_ID}: see `run_details`."
        yield "unmatched", project, path, line, "warning", message


def idle_prices(connection: sqlite3.Connection) -> Iterator[Idle]:
    """A price for a model that has yet to run is no mistake, unless a like one lacks its price."""
    prices = connection.execute("select distinct project, model from _prices").fetchall()
    if not prices:
        return
    models = connection.execute(sql.named("idle_entries.models")).fetchall()
    run = {model.casefold() for model, _ in models}
    priced = {model.casefold() for _, model in prices}
    unpriced = {
        model.casefold(): model
        for model, lacks_costs in models
        if lacks_costs and model.casefold() not in priced
    }
    for project, model in prices:
        typed = model.casefold()
        # The provider's prefix is often on one side only.
        meant = [one for one in unpriced if one.rpartition("/")[2] == typed.rpartition("/")[2]]
        meant += get_close_matches(typed, unpriced, 1, _ALIKE)
        if meant and typed not in run:
            message = f"`prices` has {model}, which has no run. Did you mean {unpriced[meant[0]]}?"
            yield project, None, message

"""Gives a cost to the runs of the cards in `reviewed_cards` that recorded only their tokens."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from benchdb._core.prices import Price
from benchdb._store import sql
from benchdb._store.projects import BESIDE_DATABASE
from benchdb._store.scoring import Touched


def apply_prices(connection: sqlite3.Connection, *, have_changed: bool) -> Touched:
    # By project and model, the newest first.
    prices: defaultdict[tuple[str, str], list[Price]] = defaultdict(list)
    for project, *columns in connection.execute("select * from _prices order by since desc"):
        prices[project, columns[0].casefold()].append(Price(*columns))
    if not (prices or have_changed):
        return set()

    @cache
    def scopes(source_id: int) -> list[tuple[str, str]]:
        """The nearest project first."""
        own = connection.execute(sql.named("pricing.scopes"), (source_id,))
        return [*own, (BESIDE_DATABASE, "")]

    touched: Touched = set()
    cursor = connection.cursor()
    cursor.row_factory = sqlite3.Row  # type: ignore[assignment, unused-ignore]
    for run in cursor.execute(sql.named("pricing.unpaid")).fetchall():
        projects = (name for name, prefix in scopes(run["source_id"]) if _lies(run, prefix))
        offered = (one for name in projects for one in prices[name, run["model"].casefold()])
        cost = _cost(run, offered)
        if cost != (run["cost_usd"], run["is_cost_estimated"]):
            connection.execute(sql.named("pricing.set"), (*cost, run["run"]))
            touched.add((run["card_id"], run["model"], False))
    return touched


def _lies(run: sqlite3.Row, prefix: str) -> bool:
    return f"{run['path']}/".startswith(prefix)


def _cost(run: sqlite3.Row, offered: Iterable[Price]) -> tuple[float | None, bool]:
    """The cost, and whether it is an estimate. A run with no date gets only an undated price."""
    price = next((one for one in offered if one.since <= (run["date"] or "")), None)
    if price is None:
        return None, False
    # Half of the tokens would give a cost that looks whole.
    if (run["tokens_in"] is None and price.input_usd) or (
        run["tokens_out"] is None and price.output_usd
    ):
        return None, False
    cost = price.cost_usd(run["tokens_in"] or 0, run["tokens_cached"], run["tokens_out"] or 0)
    return cost, cost != run["recorded_cost_usd"]

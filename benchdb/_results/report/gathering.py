"""The report as JSON values. Every figure is a view's: nothing is computed here."""

import sqlite3
from itertools import groupby
from typing import Any

from benchdb._core.errors import BenchdbError
from benchdb._results import sql

Row = dict[str, Any]

_NAMES_OFFERED = 20


def gather_report(connection: sqlite3.Connection, *, suite: str | None, card: str | None) -> Row:
    # One snapshot, in case an ingest commits between two queries.
    connection.execute("begin")
    cards = _rows(connection, "select suite, card, title from cards order by suite, card")
    cards = _narrowed(_narrowed(cards, "suite", suite), "card", card)
    (errors,) = connection.execute(
        "select count(*) from problems where severity = 'error'"
    ).fetchone()
    return {
        "input_errors": errors,
        "suites": [
            {
                "suite": name,
                "overall": [] if card else _overall(connection, name),
                "cards": [_card(connection, each) for each in suite_cards],
            }
            for name, suite_cards in groupby(cards, key=lambda each: each["suite"])
        ],
    }


def _narrowed(cards: list[Row], column: str, wanted: str | None) -> list[Row]:
    if wanted is None:
        return cards
    if chosen := [card for card in cards if card[column] == wanted]:
        return chosen
    known = ", ".join(sorted({card[column] for card in cards})[:_NAMES_OFFERED])
    remedy = f"Choose one of: {known}." if known else "Ingest some results first."
    raise BenchdbError(f"There is no {column} called {wanted}. {remedy}")


def _overall(connection: sqlite3.Connection, suite: str) -> list[Row]:
    query = "select * from overall where suite = :suite"
    order = "order by variant, rank is null, rank, model, harness"
    return _rows(connection, f"{query} {order}", suite=suite)


def _card(connection: sqlite3.Connection, card: Row) -> Row:
    query = "select * from leaderboard where suite = :suite and card = :card"
    order = (
        "order by is_current desc, cast(card_version as integer) desc, card_version desc, "
        "card_hash, variant, rank is null, rank, model, harness"
    )
    leaderboard = _rows(connection, f"{query} {order}", **card)
    for row in leaderboard:
        del row["card_version_id"]
    runs = _rows(connection, sql.text("report/runs"), **card)
    return {
        "card": card["card"],
        "title": card["title"],
        "leaderboard": leaderboard,
        "runs": [run for run in runs if run["status"] == "scored"],
        "unscored": [run for run in runs if run["status"] != "scored"],
    }


def _rows(connection: sqlite3.Connection, query: str, **parameters: object) -> list[Row]:
    return [dict(row) for row in connection.execute(query, parameters)]

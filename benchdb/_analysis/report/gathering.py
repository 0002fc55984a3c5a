"""The report as JSON values. Every figure is a view's: nothing is computed here."""

import sqlite3
from itertools import groupby
from operator import itemgetter
from typing import Any

from benchdb._analysis import sql
from benchdb._core.errors import BenchdbError

Row = dict[str, Any]

_NAMES_OFFERED = 20


def gather_report(
    connection: sqlite3.Connection,
    *,
    suite: str | None,
    card: str | None,
    tag: str | None = None,
    most_cards: int | None = None,
) -> Row:
    """A suite with more than `most_cards` has none in its `cards`."""
    # One snapshot, in case an ingest commits between two queries.
    connection.execute("begin")
    query = "select id, suite, card, title from cards order by suite, card"
    cards = _narrowed(_narrowed(_rows(connection, query), "suite", suite), "card", card)
    if tag is not None:
        tag = tag.lower()
        ids = {each["id"] for each in cards}
        tags = [
            row for row in _rows(connection, "select * from card_tags") if row["card_id"] in ids
        ]
        ids = {row["card_id"] for row in _narrowed(tags, "tag", tag)}
        cards = [each for each in cards if each["id"] in ids]
    (errors,) = connection.execute(
        "select count(*) from problems where severity = 'error'"
    ).fetchone()
    suites = []
    for name, group in groupby(cards, key=itemgetter("suite")):
        own = list(group)
        names = {each["card"] for each in own}
        is_listed = most_cards is None or len(own) <= most_cards
        waiting = _rows(connection, sql.text("report/waiting"), suite=name)
        suites.append(
            {
                "suite": name,
                "overall": [] if card else _overall(connection, name, tag),
                "waiting": [row for row in waiting if row["card"] in names],
                "cards": [_card(connection, each) for each in own] if is_listed else [],
                "cards_left_out": 0 if is_listed else len(own),
            }
        )
    return {"input_errors": errors, "tag": tag, "suites": suites}


def _narrowed(cards: list[Row], column: str, wanted: str | None) -> list[Row]:
    if wanted is None:
        return cards
    if chosen := [card for card in cards if card[column] == wanted]:
        return chosen
    known = ", ".join(sorted({card[column] for card in cards})[:_NAMES_OFFERED])
    otherwise = "These cards have none." if column == "tag" else "Ingest some results first."
    remedy = f"Choose one of: {known}." if known else otherwise
    raise BenchdbError(f"There is no {column} called {wanted}. {remedy}")


def _overall(connection: sqlite3.Connection, suite: str, tag: str | None) -> list[Row]:
    rows = "overall where" if tag is None else "tag_scores where tag = :tag and"
    query = f"select * from {rows} suite = :suite"
    order = "order by variant, rank is null, rank, model, harness"
    return _rows(connection, f"{query} {order}", suite=suite, tag=tag)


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
    counted = [run for run in runs if run["excluded"] is None]
    return {
        "card": card["card"],
        "title": card["title"],
        "leaderboard": leaderboard,
        "runs": [run for run in counted if run["status"] == "scored"],
        "unscored": [run for run in counted if run["status"] != "scored"],
        "excluded": [run for run in runs if run["excluded"] is not None],
    }


def _rows(connection: sqlite3.Connection, query: str, **parameters: object) -> list[Row]:
    return [dict(row) for row in connection.execute(query, parameters)]

"""Warns where questions moved between cards, as they do under ids that follow a shuffle."""

import sqlite3

from benchdb._store import sql
from benchdb._store.values import put_rows


def warn_of_shuffled_cards(connection: sqlite3.Connection) -> None:
    notices = []
    for suite, cards, source, path in connection.execute(sql.named("shuffled_cards.moved")):
        message = (
            f"{cards:,} ids of {suite} stand for other questions in later runs, as happens when "
            "samples are shuffled and then numbered. Runs compare only where id and question "
            "agree, so this suite's means and ranks leave most of them out. Give each sample an "
            "id that stays with its question, or shuffle with a fixed seed."
        )
        notices.append(("shuffled", source, path, None, "warning", message))
    put_rows(connection, "_notices", {"topic": "shuffled"}, notices)

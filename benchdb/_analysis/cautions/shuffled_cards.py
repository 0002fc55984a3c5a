"""Warns where questions moved between cards, as they do under ids that follow a shuffle."""

import sqlite3
from collections.abc import Iterator

from benchdb._analysis import sql


def shuffle_warnings(connection: sqlite3.Connection) -> Iterator[tuple[str, str, str]]:
    """Each with a source and a path."""
    for suite, cards, source, path in connection.execute(
        sql.named("cautions/shuffled_cards.moved")
    ):
        message = (
            f"{cards:,} ids of {suite} stand for other questions in later runs, as happens when "
            "samples are shuffled and then numbered. Runs compare only where id and question "
            "agree, so this suite's means and ranks leave most of them out. Give each sample an "
            "id that stays with its question, or shuffle with a fixed seed."
        )
        yield source, path, message

"""Says what is lacking where no change could have been found: that is no good news."""

import sqlite3

from benchdb._analysis import sql


def lacking(
    connection: sqlite3.Connection,
    suite: str,
    variant: str | None = None,
    model: str | None = None,
    harness: str | None = None,
    system: str | None = None,
) -> str | None:
    """None where the runs would have shown a change."""
    is_repeated, is_testable = connection.execute(
        sql.named("changes/queries.coverage"),
        {"suite": suite, "variant": variant, "model": model, "harness": harness, "system": system},
    ).fetchone()
    if is_testable:
        return None
    if is_repeated:
        return (
            "Too few runs were repeated to detect a change. It takes more cards, repeats or days; "
            "`benchdb compare` of two batches needs fewer."
        )
    return "There are no earlier results on the same cards to compare with."

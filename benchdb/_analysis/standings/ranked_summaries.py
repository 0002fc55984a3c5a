"""Refreshes the summaries that are worked out in Python, from the leaderboard's sums."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from benchdb._analysis import sql
from benchdb._analysis.card_health.rows import card_rows
from benchdb._analysis.counting import COUNTABLE, RankScope, Windows
from benchdb._analysis.standings.breakdowns import harness_rows, pass_at_k_rows
from benchdb._analysis.standings.catalogue import Catalogue
from benchdb._analysis.standings.grid import Contender, Grid, Reader, Row
from benchdb._analysis.standings.overall_rows import overall_rows, rank_grid, tag_rows

_TABLES = ("_overall", "_tag_scores", "_card_health", "_pass_at_k", "_model_harnesses")
_CARDS_RUN = """
select distinct card, variant from _leaderboard indexed by _leaderboard_by_card where suite = ?
"""


def refresh_ranks(connection: sqlite3.Connection, suite: str, windows: Windows) -> None:
    for table in _TABLES:
        connection.execute(f"delete from {table} where suite = ?", (suite,))
    catalogue = Catalogue(connection, suite)
    contenders = defaultdict(list)
    query = sql.named("standings/grid.contenders").format(countable=COUNTABLE)
    for model, variant, harness in connection.execute(query, {"suite": suite}):
        contenders[variant].append(Contender(model, harness))
    variants = defaultdict(set)
    for card, variant in connection.execute(_CARDS_RUN, (suite,)):
        variants[card].add(variant)

    for variant in sorted(contenders) or [""]:
        reader = Reader(connection, RankScope(suite, variant), windows)
        grid = Grid.read(reader, catalogue, sorted(contenders[variant]))
        ranking = rank_grid(grid)
        # A card that nobody has run waits in every variant.
        listed = [
            number
            for number, card in enumerate(catalogue.cards)
            if variant in variants.get(card, (variant,))
        ]
        _insert(connection, "_overall", overall_rows(grid, ranking))
        _insert(connection, "_tag_scores", tag_rows(grid))
        _insert(connection, "_card_health", card_rows(grid, ranking, listed))
        _insert(connection, "_pass_at_k", pass_at_k_rows(grid))
        _insert(connection, "_model_harnesses", harness_rows(grid))


def _insert(connection: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    columns = connection.execute(f"select * from {table} limit 0").description
    values = ", ".join(f":{name}" for name, *_ in columns)
    connection.executemany(f"insert into {table} values ({values})", list(rows))

"""The work of the summaries and views, counted in SQLite's steps."""

import sqlite3
from contextlib import closing

import pytest

from benchdb._analysis import summarise
from benchdb._analysis.counting import RankScope
from benchdb._analysis.standings.scopes import Standings
from tests.ranks.support import day, ingested, results
from tests.support import rows

_STEPS_A_TICK = 100


def suite(root, models, cards, days=(1,)):
    """Two versions of each card, with judges, costs and tags, and two runs a cell for medians."""
    parts = [
        results(
            f"m{model}",
            [(7 * model + 13 * card + 5 * version) % 100 for card in range(cards)],
            days=days,
            card_version=str(number),
            judge="judge",
            cost_usd=1 + model,
            tags="all",
        )
        for model in range(models)
        for version, number in enumerate((1, 2, 2))
    ]
    return ingested(root, *parts)


def steps(db, work):
    ticks = []
    with closing(sqlite3.connect(db)) as connection:
        connection.set_progress_handler(lambda: ticks.append(1), _STEPS_A_TICK)
        work(connection)
    return len(ticks)


def refresh_all(connection):
    cards = [card for (card,) in connection.execute("select card from cards")]
    summarise.refresh(connection, "lab", cards, None)


def rank_a_range(connection):
    assert Standings(connection, RankScope("lab", date_from=day(1))).rows


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return suite(tmp_path_factory.mktemp("small"), 6, 12)


@pytest.mark.parametrize("shape", [(48, 12), (6, 96)], ids=["models", "cards"])
def test_eight_times_the_results_take_at_most_nine_times_the_steps(small, tmp_path, shape):
    large = suite(tmp_path, *shape)
    for work in (refresh_all, rank_a_range):
        assert steps(large, work) <= 9 * steps(small, work)
    for view in rows(small, "select name from sqlite_master where type = 'view'"):

        def read(connection, name=view["name"]):
            connection.execute(f"select * from {name}").fetchall()

        assert steps(large, read) <= 9 * (steps(small, read) + 1), view


def test_a_refresh_rewrites_few_rows_for_one_card_of_one_model(tmp_path):
    db = suite(tmp_path, 20, 5, days=range(1, 5))
    with closing(sqlite3.connect(db)) as connection:
        summarise.refresh(connection, "lab", ["c00"], ["m1"])
        few = connection.total_changes
        refresh_all(connection)
        assert few < (connection.total_changes - few) / 2


@pytest.mark.parametrize("view", ["leaderboard", "model_days", "score_by_judge", "counted_runs"])
def test_a_long_views_first_page_does_not_read_every_run(small, view):
    """Datasette gives a query one second."""
    first, whole = (
        steps(
            small,
            lambda connection, end=end: connection.execute(
                f"select * from {view} {end}"
            ).fetchall(),
        )
        for end in ("limit 3", "")
    )
    assert first < whole / 4


def test_a_stale_card_does_not_read_the_rubric_rows_of_the_others(tmp_path):
    db = suite(tmp_path, 3, 30)

    def refresh_one(connection):
        summarise.refresh(connection, "lab", ["c00"], ["m1"])

    without = steps(db, refresh_one)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(
            "insert into rubric_scores (run, position, criterion, kind, points, max_points) "
            "select run, key, key, 'machine', 1, 2 from runs, json_each('[0,0,0,0,0,0,0,0,0,0]')"
        )
    every = steps(db, refresh_all) - without
    assert steps(db, refresh_one) - without < every / 10

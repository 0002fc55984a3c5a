"""A figure, the same figure for a range of dates or a tag, and the runs behind it all agree."""

import json
import random

import pandas as pd
import pytest

import benchdb as api
from tests.ranks.support import day, ingested, results, standings
from tests.store.support import content
from tests.support import rows, write

EXCLUDED = f"- {{model: steady, date: {day(3)}..{day(4)}, note: No credit, exclude: true}}\n"


def history():
    """With a lasting change, an incident, two versions, gaps, errors, costs and tags."""
    rng, made = random.Random(1), []
    for number in range(1, 21):
        for model, harness, level in (
            ("steady", "rig", 60),
            ("steady", "other", 50),
            ("fallen", "rig", 90 if number < 13 else 35),
            ("late", "rig", 75),
        ):
            for card in range(8):
                if rng.random() < 0.1 or (model == "late" and (number < 6 or card > 5)):
                    continue
                score = 0 if number == 8 else level + rng.randint(-5, 5)
                made += results(
                    model,
                    [None if rng.random() < 0.05 else score],
                    first=card,
                    days=[number],
                    harness=harness,
                    card_version="2" if card == 0 and number > 4 else "1",
                    cost_usd=rng.choice((0.25, 0.5)),
                    tags="odd" if card % 2 else "even",
                )
    return made


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """With its runs packed, as a large suite's are. A tag's runs still come from the table."""
    root = tmp_path_factory.mktemp("history")
    write(root / "annotations.yml", EXCLUDED)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("benchdb._analysis.standings.run_columns._FEWEST_TO_PACK", 0)
        path = ingested(root, history())
    assert rows(path, "select name from _packed_runs")
    kinds = {bool(row["recovered"]) for row in rows(path, "select recovered from changes")}
    assert kinds == {True, False}
    return path


def assert_same(found, expected):
    assert len(found) == len(expected) > 0
    for one, other in zip(found, expected, strict=True):
        assert one == pytest.approx({name: other[name] for name in one})


@pytest.mark.parametrize("tag", [None, "odd"])
def test_a_range_of_all_days_equals_the_summaries(db, tag):
    with standings(db, tag=tag) as stored, standings(db, tag=tag, date_to=day(99)) as added_up:
        assert set(added_up.rows[0]) == set(stored.rows[0]) - {"tag"}
        assert_same(added_up.rows, stored.rows)
        assert_same(added_up.cells(), stored.cells())
        if not tag:
            assert_same(added_up.cards, stored.cards)


def test_a_cards_ranks_equal_the_leaderboard(db):
    for version in rows(db, "select id from card_versions"):
        expected = rows(db, "select * from leaderboard where card_version_id = ?", version["id"])
        for scope in ({}, {"date_from": day(0)}):
            with standings(db, **scope) as found:
                assert_same(found.on_card(version["id"]), expected)


def behind(db, ids):
    query = "select * from run_details where run in (select value from json_each(?))"
    runs = pd.DataFrame(rows(db, query, json.dumps(ids)), columns=["card", "score"])
    scores = runs.score.astype(float)
    mean = scores.groupby(runs.card).mean().mean()
    return scores.count(), scores.isna().sum(), None if pd.isna(mean) else pytest.approx(mean)


@pytest.mark.parametrize(
    "scope", [{}, {"tag": "even"}, {"date_from": day(7), "date_to": day(14)}, {"date_to": day(5)}]
)
def test_the_runs_behind_a_rank_give_its_figures(db, scope):
    with standings(db, **scope) as found:
        assert len(found.rows) > 2
        for row in found.rows:
            ids = found.runs_behind("overall", row["model"], row["harness"])
            assert behind(db, ids) == (row["runs"], row["errors"], row["own_mean"])


@pytest.mark.parametrize(
    "view", ["leaderboard", "model_harnesses", "suite_days", "model_days", "batch_summary"]
)
def test_the_runs_behind_any_other_row_give_its_figures(db, view):
    found = rows(db, f"select * from {view}")
    for row in found[:: 1 + len(found) // 12]:
        days = {"date_from": row["date"], "date_to": row["date"]} if "days" in view else {}
        with standings(db, **days) as scope:
            named = (view, row["model"], row["harness"], row.get("card_version_id"))
            runs, _, mean = behind(db, scope.runs_behind(*named, batch=row.get("batch")))
        prefix = "current_" if view == "leaderboard" else ""
        assert (runs, mean) == (row[f"{prefix}runs"], row[f"{prefix}mean"])


def test_excluded_runs_count_as_if_they_were_not_there(db, tmp_path):
    kept = [r for r in history() if r["model"] != "steady" or r["date"] not in (day(3), day(4))]
    expected, found = content(ingested(tmp_path, kept)), content(db)
    views = {row["name"] for row in rows(db, "select name from sqlite_master where type = 'view'")}
    # These hold run ids, which follow a row's place in its file.
    lists = {name for name in views if "run" in name} | {
        "changes",
        "failure_causes",
        "measurements",
    }
    for view in views - lists:
        assert found[view] == expected[view], view
    assert len(found["counted_runs"]) == len(expected["counted_runs"])
    assert len(found["unscored_runs"]) == len(expected["unscored_runs"])
    assert len(rows(db, "select * from run_details where excluded is not null and score is null"))


def test_refreshing_piece_by_piece_equals_a_rebuild(tmp_path, monkeypatch):
    monkeypatch.setattr("benchdb._analysis.standings.run_columns._FEWEST_TO_PACK", 0)
    runs = history()
    ingested(tmp_path, [run for run in runs if run["date"] < day(5)])
    for name, is_in_piece in (
        ("fallen", lambda run: run["model"] == "fallen" and run["date"] < day(13)),
        ("others", lambda run: run["model"] != "fallen"),
        ("fall", lambda run: run["model"] == "fallen" and run["date"] >= day(13)),
    ):
        db = ingested(
            tmp_path, [r for r in runs if r["date"] >= day(5) and is_in_piece(r)], name=name
        )
        incremental = content(db)
        copy = tmp_path / "copy.db"
        copy.write_bytes(db.read_bytes())
        api.ingest(db=copy, rebuild=True)
        assert incremental | {"_units": []} == content(copy) | {"_units": []}


def test_counted_runs_are_those_that_a_range_of_all_days_counts(db):
    with standings(db, date_to=day(99)) as found:
        expected = [
            run
            for row in found.rows
            for run in found.runs_behind("overall", row["model"], row["harness"])
        ]
    counted = [row["run"] for row in rows(db, "select run from counted_runs")]
    assert sorted(counted) == sorted(expected)
    assert 0 < len(counted) < len(rows(db, "select run from eligible_runs"))

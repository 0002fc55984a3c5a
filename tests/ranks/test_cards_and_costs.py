"""The views card_health and tag_scores, and what a close second costs."""

import random

import pytest
from scipy import stats

import benchdb as api
from benchdb._analysis.standings.scopes import cheapest_close
from tests.ranks.support import column, health, ingested, overall, results, standings
from tests.support import benchdb, rows, write

LEVELS = (95, 85, 70, 40, 25, 15)


def test_each_kind_of_card_is_named(tmp_path):
    parts = [results("m0", [100], first=9)]
    for number, level in enumerate(LEVELS):
        for flip in (0, 100):
            scores = [100, 0, 100 * (level < 50), flip, *[level] * 5]
            parts.append(results(f"m{number}", scores))
    found = health(ingested(tmp_path, *parts))
    expected = ["saturated", "unsolved", "inverted", "flaky", *["ok"] * 5, "unknown"]
    assert list(column(found, "health").values()) == expected
    assert (found["c03"]["flakiness"], found["c04"]["flakiness"]) == (1, 0)
    assert (found["c09"]["flakiness"], found["c00"]["discrimination"]) == (None, None)
    correlation = stats.pearsonr([level < 50 for level in LEVELS], LEVELS).statistic
    assert found["c02"]["discrimination"] == pytest.approx(correlation)
    assert (found["c02"]["models"], found["c02"]["runs"], found["c02"]["mean"]) == (6, 12, 50)


def test_ailangs_unsolved_cards_are_those_that_no_model_passes(corpus, tmp_path):
    db = tmp_path / "results.db"
    api.ingest(corpus / "ailang", db=db)
    unsolved = rows(db, "select variant, card from card_health where health = 'unsolved'")
    query = "select variant, card from run_details group by variant, card having max(score) = 0"
    assert unsolved == rows(db, query) != []


def test_a_tag_is_ranked_on_its_own_cards(tmp_path):
    db = ingested(
        tmp_path,
        results("poet", [90, 80, 70], tags="words"),
        results("poet", [10, 20, 30], first=3, tags="sums"),
        results("clerk", [50, 50, 50], tags="words"),
        results("clerk", [60, 60, 60], first=3, tags="sums"),
    )
    found = rows(db, "select tag, model, rank, cards, mean from tag_scores")
    assert [tuple(row.values()) for row in found] == [
        ("sums", "clerk", 1, 3, 60),
        ("sums", "poet", 2, 3, 20),
        ("words", "poet", 1, 3, 80),
        ("words", "clerk", 2, 3, 50),
    ]


def test_the_cheapest_close_model_and_estimated_costs(tmp_path):
    prices = "prices:\n  thrifty: {input_usd_per_million: 1, output_usd_per_million: 2}\n"
    write(tmp_path / "benchdb.yml", prices)
    db = ingested(
        tmp_path,
        results("dear", [80] * 30, cost_usd=9),
        results("fair", [79] * 30, cost_usd=5),
        results("thrifty", [78] * 30, tokens_in=1_000_000, tokens_out=0),
        results("poor", [40] * 30, cost_usd=0.1),
        results("erring", [79] * 30, cost_usd=0.2),
        results("erring", [None] * 30),
    )
    with standings(db) as found:
        assert cheapest_close(found.rows)["model"] == "thrifty"
        assert cheapest_close([found.rows[0], found.rows[-1]]) is None
    assert overall(db)["dear"]["lead"] == "close"
    for view in ("overall", "leaderboard", "batch_summary", "cost_frontier"):
        query = f"select distinct model from {view} where is_cost_estimated"
        assert rows(db, query) == [{"model": "thrifty"}]


def test_a_card_that_is_a_coin_flip_is_not_ok_and_gets_advice(tmp_path):
    rng = random.Random(2)
    parts = [
        results(f"m{number}", [7 * number] * 20 + [rng.choice((0, 100)) for _ in range(4)])
        for number in range(14)
    ]
    found = list(column(health(ingested(tmp_path / "once", *parts)), "health").values())
    assert (found[:20], "noisy" in found, "ok" in found[20:]) == (["ok"] * 20, True, False)

    db = ingested(
        tmp_path / "alone", *(results("app", [flip, 100], repeats=4) for flip in (0, 100))
    )
    assert health(db)["c00"]["health"] == "flaky"
    assert "Flaky, 1 card: c00." in benchdb("report", "--db", db).stdout

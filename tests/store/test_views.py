"""The views against the same figures worked out with pandas and scipy, and by hand."""

import itertools
import json
import math
import random
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from scipy import optimize, stats

import benchdb as api
from benchdb._analysis.counting import RankScope
from benchdb._analysis.standings.scopes import Standings
from tests.store.support import card, run
from tests.support import rows, write

CELL = ["card", "card_version", "variant", "model", "harness"]


def ingested(root):
    api.ingest(root, db=root / "results.db", suite="lab")
    return root / "results.db"


def wilson(mean, n, quantile):
    """The two rates at which the score test is just significant, as roots of its quadratic."""
    share, spread = mean / 100, quantile**2 / n
    a, b, c = 1 + spread, -(2 * share + spread), share**2
    return [100 * (-b + sign * math.sqrt(b * b - 4 * a * c)) / (2 * a) for sign in (-1, 1)]


def score_interval(scores):
    """How far mixing in zeros or hundreds can move the mean, before a score test rejects."""
    values = scores.dropna().to_numpy()
    if not len(values):
        return [math.nan] * 2
    mean, runs = values.mean(), len(values)
    trials = runs + 8 * min(runs - 1, 3) * (mean * (100 - mean) - values.var()) / 100**2

    def moved(end):
        def excess(share):
            mixed = (1 - share) * mean + share * end
            variance = (1 - share) * (values**2).mean() + share * end**2 - mixed**2
            return trials * (mean - mixed) ** 2 - stats.norm.ppf(0.975) ** 2 * variance

        return end if mean == end else mean + (end - mean) * optimize.brentq(excess, 1e-9, 1)

    return [moved(0), moved(100)]


def assert_view(db, view, keys, expected):
    actual = pd.DataFrame(rows(db, f"select * from {view}")).set_index(keys).sort_index()
    pd.testing.assert_frame_equal(
        actual[expected.columns].astype(float), expected.sort_index().astype(float), atol=1e-6
    )


@pytest.fixture(scope="module", params=range(2))
def history(request, tmp_path_factory):
    rng, root, made = random.Random(request.param), tmp_path_factory.mktemp("history"), []
    for name in "abcde":
        card(root, name, version=2)
    for repeat in range(1, 161):
        facts = {
            "card": rng.choice("aabbccde"),
            "model": rng.choice(("alpha", "alpha", "beta", "beta", "gamma", "delta")),
            "harness": "rig",
            "variant": rng.choice(("slow", "slow", "fast")),
            "day": rng.randint(1, 3),
            "repeat": repeat,
            "judge": rng.choice(("first", "second")),
            "cost_usd": rng.choice((0.25, 0.5, 2)),
        }
        score = rng.choice((0, 100, 100, rng.randint(0, 100), rng.randint(0, 100), "error"))
        version, library = rng.choice("1222"), rng.choice(("1.0", "2.0"))
        run(root, score=score, prompt_version=version, stack={"lib": library}, **facts)
        facts |= {"card_version": version, "version": library, "date": f"2026-01-0{facts['day']}"}
        made.append(facts | {"score": math.nan if score == "error" else score})
    db = ingested(root)
    assert rows(db, "select * from changes") == []
    return db, pd.DataFrame(made).sort_values(["day", "repeat"])


def test_leaderboard(history):
    db, runs = history
    scores = runs.groupby(CELL).score
    expected = scores.agg(
        runs="count", mean="mean", median="median", best="max", worst="min", latest="last"
    )
    expected["errors"] = scores.size() - expected.runs
    expected["mean_with_errors"] = scores.sum() / scores.size()
    expected["judges"] = runs.groupby(CELL).judge.nunique()
    expected["stacks"] = runs.groupby(CELL).version.nunique()
    rivals = expected["mean"].round(6).groupby(CELL[:3])
    expected["rank"] = rivals.rank(method="min", ascending=False).where(
        rivals.transform("count") > 1
    )
    expected[["ci_low", "ci_high"]] = scores.apply(score_interval).tolist()
    assert_view(db, "leaderboard", CELL, expected)


def over_cards(runs, keys):
    cells = runs.groupby([*keys, "card"]).score.agg(["mean", "count"]).groupby(keys)
    return cells.agg(cards=("mean", "count"), runs=("count", "sum"), mean=("mean", "mean"))


def test_series_and_breakdowns(history):
    db, runs = history
    current, scored = runs[runs.card_version == "2"], runs.dropna(subset="score")
    for view, keys, source in (
        ("model_days", [*CELL, "date"], runs),
        ("score_by_judge", [*CELL, "judge"], scored),
    ):
        expected = source.groupby(keys).score.agg(runs="count", mean="mean")
        expected[["ci_low", "ci_high"]] = source.groupby(keys).score.apply(score_interval).tolist()
        expected["stacks"] = source.groupby(keys).version.nunique()
        assert_view(db, view, keys, expected)
    keys = ["variant", "model", "date"]
    assert_view(db, "suite_days", keys, over_cards(current, keys))
    keys = ["variant", "model", "version"]
    assert_view(db, "score_by_stack", keys, over_cards(current.dropna(subset="score"), keys))
    halves = scored.groupby(CELL).score.agg(machine_mean="mean", judged_mean="mean")
    assert_view(db, "machine_vs_judged", CELL, halves)


def test_batches_count_one_version_of_each_card(history):
    db, runs = history
    keys = ["variant", "model", "date"]
    has_score = runs.groupby([*keys, "card", "card_version"]).score.transform("count") > 0
    runs = runs.assign(claim=has_score.astype(str) + runs.card_version)
    newest = runs[runs.claim == runs.groupby([*keys, "card"]).claim.transform("max")]
    expected = over_cards(newest, keys)
    scores = newest.groupby(keys).score
    expected["run_mean"], expected["mean_with_errors"] = scores.mean(), scores.sum() / scores.size()
    expected["other_version_runs"] = runs.groupby(keys).size() - scores.size()
    assert_view(db, "batch_summary", keys, expected)


def assert_standings(actual, runs):
    """Each card counts at its newest version that two models scored, and gaps are counted."""
    means = runs.groupby(["card", "card_version", "model"]).score.mean().dropna().unstack()
    grid = means[means.count(axis=1) > 1].groupby("card").tail(1)
    assert {row["model"] for row in actual} == set(runs.model)
    assert all((row["rank"] is None) != (row["unranked"] is None) for row in actual)
    ranked = [row for row in actual if row["rank"]]
    assert len(ranked) > 1
    assert [row["mean"] for row in ranked] == sorted((row["mean"] for row in ranked), reverse=True)
    for row in ranked:
        own = grid[row["model"]]
        mean, k = own.mean(), own.count()
        assert (row["cards"], row["cards_estimated"]) == (k, len(own) - k)
        assert row["own_mean"] == pytest.approx(mean)
        assert row["rank_best"] <= row["rank"] <= row["rank_worst"]
        if k == len(own):
            n = k * mean * (100 - mean) / own.var() if own.var() else k
            expected = [mean, *wilson(mean, n, stats.t.ppf(0.975, k - 1))]
            assert [row["mean"], row["ci_low"], row["ci_high"]] == pytest.approx(expected)


@pytest.mark.parametrize("variant", ["slow", "fast"])
def test_overall_and_a_range_of_days(history, variant):
    db, runs = history
    runs = runs[runs.variant == variant]
    assert_standings(rows(db, "select * from overall where variant = ?", variant), runs)
    with closing(sqlite3.connect(db)) as connection:
        later = Standings(connection, RankScope("lab", variant, "2026-01-02")).rows
    assert_standings(later, runs[runs.day >= 2])


def test_pass_at_k_equals_counting_every_draw(tmp_path):
    outcomes = {"a": [100, 0, 100, 50], "b": [0, 0, 100]}
    for name, scores in outcomes.items():
        for repeat, score in enumerate(scores, 1):
            run(tmp_path, card=name, score=score, repeat=repeat)
    by_k = {row["k"]: row for row in rows(ingested(tmp_path), "select * from pass_at_k")}
    for k, (column, rule) in itertools.product(
        (1, 2, 3), (("pass_at_k", any), ("pass_all_k", all))
    ):
        rates = [
            pd.Series([rule(s == 100 for s in draw) for draw in itertools.combinations(scores, k)])
            for scores in outcomes.values()
        ]
        assert by_k[k][column] == pytest.approx(50 * sum(rate.mean() for rate in rates))
    assert (by_k[4]["pass_at_k"], by_k[4]["pass_all_k"]) == (None, None)


def test_ties_share_a_rank_and_the_frontier_needs_a_cost(tmp_path):
    for model, score, cost in (
        ("best", 90, 3),
        ("thrifty", 60, 1),
        ("wasteful", 60, 2),
        ("unpriced", 10, None),
    ):
        run(tmp_path, model=model, score=score, cost_usd=cost)
    found = rows(ingested(tmp_path), "select model, rank, on_frontier from cost_frontier")
    assert [tuple(row.values()) for row in found] == [
        ("thrifty", 2, 1),
        ("wasteful", 2, 0),
        ("best", 1, 1),
        ("unpriced", 4, None),
    ]


def test_a_rank_uses_the_runs_since_the_models_last_change(tmp_path):
    for name, day in itertools.product("abcdefgh", range(1, 13)):
        run(tmp_path, name, "fallen", 95 if day <= 8 else 30, day)
        run(tmp_path, name, "steady", 60, day)
    db = ingested(tmp_path)
    found = rows(db, "select model, rank, since, runs, mean from overall")
    assert [tuple(row.values()) for row in found] == [
        ("steady", 1, None, 96, 60),
        ("fallen", 2, "2026-01-09", 32, 30),
    ]
    assert rows(db, "select runs from pass_at_k where model = 'fallen' and k = 1") == [{"runs": 32}]
    (row,) = rows(db, "select * from leaderboard where card = 'a' and model = 'fallen'")
    assert (row["rank"], row["runs"], row["current_runs"], row["current_mean"]) == (2, 12, 4, 30)


def test_harnesses_are_compared_on_the_cards_that_they_share(tmp_path):
    run(tmp_path, "a", score=20, harness="plain")
    run(tmp_path, "b", score=100, harness="plain")
    run(tmp_path, "a", score=40, harness="tooled")
    found = rows(ingested(tmp_path), "select harness, cards, mean from model_harnesses")
    assert [tuple(row.values()) for row in found] == [("plain", 1, 20), ("tooled", 1, 40)]


def test_unscored_runs_and_failed_criteria(tmp_path):
    for repeat, score in enumerate((100, 50, 0, "pending", "error"), 1):
        run(tmp_path, score=score, repeat=repeat)
    db = ingested(tmp_path)
    assert {row["status"] for row in rows(db, "select * from unscored_runs")} == {
        "pending",
        "error",
    }
    (row,) = rows(db, "select * from criterion_failures where criterion = 'J1'")
    assert (row["runs"], row["failures"], row["zeros"], row["points_lost"]) == (3, 2, 1, 90)


def test_oracles_judge_the_card_and_take_no_rank(tmp_path):
    for name, scores in (("mended", (0, 100)), ("broken", (100, 50)), ("unknown", ("error",))):
        run(tmp_path, name)
        for day, score in enumerate(scores, 1):
            run(tmp_path, name, "oracle", score, day, oracle=True)
    found = rows(ingested(tmp_path), "select card, model, oracle from leaderboard")
    assert [tuple(row.values()) for row in found] == [
        ("broken", "alpha", "broken"),
        ("mended", "alpha", "sound"),
        ("unknown", "alpha", "unverified"),
    ]


def test_agent_struggles_counts_failures_and_repeats(tmp_path):
    def call(number, command, output, is_error):
        use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"run": command}}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output}
        yield {"type": "assistant", "message": {"id": f"m{number}", "content": [use]}}
        yield {"type": "user", "message": {"content": [result | {"is_error": is_error}]}}

    events = [
        *call(1, "fit", "Traceback\nMemoryError at 0x7f01", True),
        *call(2, "fit", "Traceback\nMemoryError at 0x7f99", True),
        *call(3, "ls", "ls: not found", True),
        *call(4, "pwd", "here", False),
    ]
    write(run(tmp_path) / "transcript.jsonl", "\n".join(map(json.dumps, events)))
    (row,) = rows(ingested(tmp_path), "select * from agent_struggles")
    assert (row["calls"], row["errors"], row["error_rate"], row["repeated_calls"]) == (4, 3, 75, 1)
    assert json.loads(row["top_errors"]) == {"MemoryError at #": 2, "ls: not found": 1}


def test_errors_do_not_make_a_model_look_cheap(tmp_path):
    run(tmp_path, cost_usd=1)
    run(tmp_path, score="error", repeat=2, cost_usd=0)
    assert rows(ingested(tmp_path), "select cost_per_run_usd from overall") == [
        {"cost_per_run_usd": 1}
    ]


def test_a_model_with_only_pending_runs_is_listed_with_the_reason(tmp_path):
    run(tmp_path, score="pending")
    assert rows(ingested(tmp_path), "select runs, errors, mean, unranked from overall") == [
        {"runs": 0, "errors": 0, "mean": None, "unranked": "no scored runs"}
    ]


def test_errors_that_cost_a_card_still_show(tmp_path):
    for name, score in (("a", 60), ("b", "error")):
        run(tmp_path, name, "alpha", score)
        run(tmp_path, name, "beta", 50)
    (row, _) = rows(ingested(tmp_path), "select model, cards, errors from overall")
    assert row == {"model": "alpha", "cards": 1, "errors": 1}

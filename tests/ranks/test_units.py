"""What stands for other tasks: cards, clusters of cards, or the samples of a run that is a mean."""

import pytest
from scipy import stats

from tests.ranks.support import ingested, overall, results
from tests.support import benchdb, rows, write

OVER_CARDS = ("overall", "suite_days", "batch_summary", "model_harnesses")


def bounds(db, view, model="a"):
    (row,) = rows(db, f"select ci_low, ci_high from {view} where model = ?", model)
    return list(row.values())


def test_a_cluster_counts_once(tmp_path):
    passages = {"a": (100, 100, 100, 0), "b": (0, 100, 100, 0)}
    parts = [
        results(model, [score] * 10, first=10 * number, cluster=f"passage {number}")
        for model, scores in passages.items()
        for number, score in enumerate(scores)
    ]
    clustered = ingested(tmp_path / "clustered", *parts)
    four_cards = ingested(tmp_path / "four", *(results(*one) for one in passages.items()))
    for view in OVER_CARDS:
        assert bounds(clustered, view) == pytest.approx(bounds(four_cards, view))
    second = overall(clustered)["b"]
    assert (second["vs_leader"], second["vs_leader_in_general"]) == ("unknown", "unknown")


@pytest.mark.parametrize("repeats", [1, 4])
def test_a_mean_of_samples_has_their_interval_however_often_they_are_asked(tmp_path, repeats):
    ahead = results("a", [60], samples=1000, repeats=repeats)
    db = ingested(tmp_path, ahead, results("b", [50], samples=1000))
    expected = [100 * end for end in stats.binomtest(600, 1000).proportion_ci(method="wilson")]
    for view in (*OVER_CARDS, "leaderboard", "model_days"):
        assert bounds(db, view) == pytest.approx(expected)
    assert overall(db)["b"]["vs_leader"] == "behind"


def test_standard_errors_add_up_over_cards(tmp_path):
    db = ingested(tmp_path, results("a", [30, 70], standard_error=1))
    reach = 1.96 * (1 + 1) ** 0.5 / 2
    assert bounds(db, "overall") == pytest.approx([50 - reach, 50 + reach], abs=0.01)


def test_means_that_disagree_are_not_taken_at_their_word(tmp_path):
    db = ingested(tmp_path, *(results("a", [score], samples=1000) for score in (30, 70)))
    low, high = bounds(db, "leaderboard")
    assert (low < 30, high > 70) == (True, True)


def test_a_few_equal_values_without_a_scale_get_no_interval(tmp_path):
    table = write(tmp_path / "r.csv", "date,card,perplexity\n" + "2026-01-01,a,5\n" * 2)
    benchdb("ingest", table, "--db", tmp_path / "results.db")
    for view in ("overall", "leaderboard", "model_days"):
        found = rows(tmp_path / "results.db", f"select mean, ci_low, ci_high from {view}")
        assert found == [{"mean": 5, "ci_low": None, "ci_high": None}]

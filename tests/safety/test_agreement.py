"""Ingest, the views and a comparison give one figure for one thing."""

import json
from pathlib import Path

import pytest

from tests.safety.support import ingest, scores, table, tuples
from tests.support import benchdb, git, write


def test_ingest_prints_the_last_batchs_mean_over_cards():
    table("evals/2026-03-01.csv", "task,score", ["a,1", "b,1"])
    table("evals/2026-03-02.csv", "task,score", ["a,0.2", "a,0.2", "a,0.2", "b,0.6"])
    assert "last batch: metric better mean score (main) higher 0.400" in " ".join(
        ingest("evals").output.split()
    )


def test_two_systems_are_compared_on_what_each_metrics_rank_counts():
    def faithfulness(day, setup, card):
        return (0.3 if (day, setup) == (2, "long") else 0.8) + card % 5 / 100 + day / 1000

    lines = (
        f"2026-03-0{day},{setup},q{card},{card % 2},{faithfulness(day, setup, card):.3f}"
        for day in (1, 2)
        for setup in ("long", "terse")
        for card in range(20)
    )
    ingest(table("results.csv", "date,experiment,task,passed,faithfulness", lines))
    found = json.loads(benchdb("compare", "setup:long", "setup:terse", "--format=json").stdout)
    (compared,) = (one for one in found["metrics"] if one["metric"] == "faithfulness")
    ranked = tuples("select mean from metric_summary where metric = 'faithfulness' order by setup")
    assert [compared["base"], compared["head"]] == pytest.approx([0.322, 0.8215])
    assert [mean for (mean,) in ranked] == pytest.approx([0.322, 0.8215])


def test_settings_for_metrics_rename_no_suite_and_no_run():
    scores("evals/results.csv", [1, 0, 1])
    ingest("evals")
    before = tuples("select suite, run from run_details order by run")
    write(Path("benchdb.yml"), "metrics: {score: {floor: 0.5}}")
    ingest("evals")
    assert tuples("select suite, run from run_details order by run") == before
    assert tuples("select floor from metrics where is_main") == [(0.5,)]


def test_a_new_database_that_git_would_take_is_mentioned_once():
    git(".", "init", "--quiet")
    scores("results.csv", [1, 0])
    assert [".gitignore" in ingest().output for _ in range(2)] == [True, False]

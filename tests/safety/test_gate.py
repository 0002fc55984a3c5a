"""A plain --gate passes nothing that it did not test."""

import os
import random
import time
from pathlib import Path

import pytest

from tests.safety.support import ingest, scores, table
from tests.support import benchdb, commit_all, git


def gate(*arguments):
    return benchdb("compare", *arguments, "--gate")


def rerun(path):
    """As a deterministic evaluation does, a second later."""
    os.utime(path, (time.time() + 1,) * 2)


@pytest.mark.parametrize(
    "head", [[1] * 11 + [""] * 9, [1, 1], [1] * 11 + ["NaN"] * 9], ids=["blank", "crash", "NaN"]
)
def test_a_head_that_lacks_many_cards_fails_and_names_them(head):
    scores("base/results.csv", [1] * 20)
    scores("head/results.csv", head)
    result = gate("base", "head")
    assert result.exit_code == 1
    assert "q11" in result.stderr


def test_a_wholly_pending_head_fails():
    days = (("a", "2026-03-01", 1), ("b", "2026-03-02", ""))
    lines = (f"heron,q{n},{batch},{day},{v}" for batch, day, v in days for n in range(20))
    ingest(table("results.csv", "model,task,batch,date,score", lines))
    assert gate("batch:a", "batch:b").exit_code == 1


def test_one_of_two_models_swapped_for_another_fails():
    for side, other in (("base", "wren"), ("head", "owl")):
        lines = (f"{model},q{n},1" for model in ("heron", other) for n in range(20))
        table(f"{side}/results.csv", "model,task,score", lines)
    result = gate("base", "head")
    assert result.exit_code == 1
    assert "wren" in result.stderr
    assert gate("base", "head", "--model", "heron").exit_code == 0


def test_a_mistyped_baseline_is_a_wrong_call_once_one_is_saved():
    scores("results.csv", [1] * 20)
    assert gate("baseline:main", "results.csv").exit_code == 0
    benchdb("baseline", "save", "main", "results.csv")
    result = gate("baseline:mian", "results.csv")
    assert result.exit_code == 2
    assert "main" in result.stderr


def test_four_steady_cards_of_a_hundred_that_break_fail():
    for side, broken in (("base", 0), ("head", 4)):
        lines = (f"heron,q{n},{int(n >= broken)}" for n in range(100) for _ in range(3))
        table(f"{side}/results.csv", "model,task,score", lines)
    assert gate("base", "head").exit_code == 1


def test_a_bad_day_like_earlier_ones_passes():
    rng, rates = random.Random(1), (0.8, 0.68, 0.79, 0.67, 0.7, 0.81, 0.69, 0.8, 0.68)
    lines = (
        f"heron,q{n},b{day},2026-03-0{day},{int(rng.random() < rate)}"
        for day, rate in enumerate(rates, 1)
        for n in [*range(100)] * 3
    )
    ingest(table("results.csv", "model,task,batch,date,score", lines))
    assert gate("batch:b8", "batch:b9").exit_code == 0


def test_a_file_that_was_not_written_since_its_baseline_fails():
    scores("results.csv", [1, 0] * 10)
    benchdb("baseline", "save", "main", "results.csv")
    assert gate("baseline:main", "results.csv").exit_code == 1
    assert gate("results.csv", Path("results.csv").resolve()).exit_code == 1
    rerun("results.csv")
    assert gate("baseline:main", "results.csv").exit_code == 0


@pytest.mark.parametrize("base", ["baseline:main", "ref:HEAD"])
def test_a_checkout_is_no_rerun(base, monkeypatch):
    scores("origin/results.csv", [1, 0] * 10)
    benchdb("baseline", "save", "main", "origin/results.csv", "--root", "origin")
    commit_all("origin")
    git(".", "clone", "origin", "clone")
    monkeypatch.chdir("clone")
    os.utime("baselines/main.jsonl", (0, 0))
    assert gate(base, "results.csv").exit_code == 1
    rerun("results.csv")
    assert gate(base, "results.csv").exit_code == 0


def test_a_tree_is_judged_on_its_last_try_and_saved_as_it_is_now():
    def evaluate(day, result, cards=12):
        lines = (f"q{n},2026-03-0{day}T10:00:00Z,{result}" for n in range(cards))
        table(f"evals/2026-03-0{day}.csv", "task,timestamp,passed", lines)
        return gate("baseline:main", "evals").exit_code

    evaluate(1, 1)
    benchdb("baseline", "save", "main", "evals")
    assert [evaluate(day, result) for day, result in ((2, 0), (3, 1), (4, 1), (5, 0))] == [
        1,
        0,
        0,
        1,
    ]
    assert "Saved 12 runs" in benchdb("baseline", "save", "main", "evals").stdout
    assert [evaluate(6, 1), evaluate(7, 1, cards=2)] == [0, 1]


def test_a_batch_against_itself_fails():
    lines = (f"heron,q{n},a,{n % 2}" for n in range(20))
    ingest(table("results.csv", "model,task,batch,score", lines))
    assert gate("batch:a", "batch:a").exit_code == 1

"""No floor, ceiling or commit goes unchecked in silence."""

from pathlib import Path

import pytest

import benchdb as library
from tests.stats.support import compared, gate, ingested
from tests.stats.test_metrics_gate import SIDES, near, table
from tests.support import benchdb, commit_all, write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(metrics):
    write(Path("benchdb.yml"), f"metrics: {{{metrics}}}")


def failures(*arguments):
    return " ".join(compared(*arguments)["failures"])


def evaluate(suite="bot", name=None, model=None, **metrics):
    with library.batch(suite, name=name, model=model) as batch:
        for card in range(10):
            batch.log(card=card, metrics={"passed": True, **metrics})


@pytest.mark.parametrize(
    ("setting", "failure"),
    [
        ("latency_ms: {ceiling: 3000}", "are named: `duration_s` in s."),
        ("faithfullness: {floor: 0.8}", "Did you mean `faithfulness`?"),
        ("faithfulness: {flor: 0.8}", "benchdb.yml:1: `flor` is no setting"),
        ("duration_s: {ceiling: 3}", "Time is 5.01 s, above its ceiling of 3.00 s."),
    ],
)
def test_a_limit_that_cannot_apply_fails_with_the_right_name(setting, failure):
    for name in SIDES:
        table(name, faithfulness=near(0.5), latency_ms=near(5000, 1))
    settings(setting)
    assert failure in failures(*SIDES)


@pytest.mark.parametrize("setting", ["latency_ms: {tolerance: 500}", "rag/recall: {floor: 0.8}"])
def test_other_idle_settings_are_named(setting):
    for name in SIDES:
        table(name, faithfulness=near(0.5), latency_ms=near(5000, 1))
    settings(setting)
    found = compared(*SIDES)
    assert found["failures"] == []
    assert f"`{setting.partition(':')[0]}`" in found["warnings"][0]


@pytest.mark.parametrize(
    ("blank", "failure"), [(12, "the head has no values"), (6, "for only 6 of the base's 12")]
)
def test_a_ceiling_on_blank_times_fails_until_it_is_removed(blank, failure):
    settings("duration_s: {ceiling: 3}")
    table("old.csv", passed=True, duration_s=near(1))
    benchdb("baseline", "save", "main", "old.csv")
    table("new.csv", passed=True, duration_s=lambda n: "" if n < blank else near(1)(n))
    assert failure in failures("baseline:main", "new.csv")
    assert failures("baseline:main", "new.csv", "--card", "q000") == ""
    settings("")
    assert failures("baseline:main", "new.csv") == ""


def test_each_suite_and_system_is_held_to_a_floor():
    settings("faithfulness: {floor: 0.8}")
    evaluate("chat", faithfulness=0.7)
    evaluate("rag", faithfulness=0.99)
    evaluate("rag", model="birch")
    evaluate("code")
    assert failures("baseline:main", ".") == (
        "faithfulness is 0.700 for app in suite chat, below its floor of 0.800. "
        "faithfulness has no values for birch in suite rag, so its limit was not checked."
    )


@pytest.mark.parametrize("shown_by", ["database", "baseline"])
def test_another_suites_limit_is_not_asked_of_this_one(tmp_path, shown_by):
    settings("faithfulness: {floor: 0.8}")
    for name in SIDES:
        table(f"code/{name}", passed=True)
    sides = [f"code/{name}" for name in SIDES]
    assert "write `SUITE/faithfulness`" in failures(*sides)
    evaluate("rag", faithfulness=0.5)
    if shown_by == "database":
        ingested(tmp_path)
    else:
        benchdb("baseline", "save", "rag", "runs")
    assert (failures(*sides), compared(*sides)["warnings"]) == ("", [])


def test_a_misspelt_limit_fails_between_batches_too(tmp_path):
    settings("faithfullness: {floor: 0.8}")
    for name in "ab":
        evaluate(name=name, faithfulness=0.5)
    ingested(tmp_path)
    assert "Did you mean `faithfulness`?" in failures("batch:a", "batch:b")


@pytest.mark.parametrize("is_committed_first", [True, False])
def test_commits_after_the_heads_runs_are_named_as_untested(tmp_path, is_committed_first):
    write(tmp_path / "app.py", "first")
    commit_all(tmp_path)
    evaluate()
    benchdb("baseline", "save", "main", ".")
    write(tmp_path / "app.py", "second")
    if is_committed_first:
        commit_all(tmp_path)
    evaluate()
    commit_all(tmp_path)
    assert gate("baseline:main", ".") == (0, 0)
    write(tmp_path / "app.py", "broken")
    commit_all(tmp_path)
    result = benchdb("compare", "baseline:main", ".", "--gate")
    assert result.stdout.startswith("NO CHANGE IN WHAT WAS TESTED")
    assert "later commits changed app.py. Those changes were not tested" in result.stderr
    assert gate("baseline:main", ".") == (0, 1)
    evaluate()
    assert gate("baseline:main", ".") == (0, 0)

"""The gate never passes what it did not test."""

import re
import shutil

import pytest
from scipy.stats import binom

from tests.stats.support import cards, compared, gate, ingested, record
from tests.support import benchdb, write

PASS, FAIL, LATER = [100] * 3, [0] * 3, "2026-01-02"


@pytest.fixture
def sides(tmp_path):
    return tmp_path / "base", tmp_path / "head"


@pytest.mark.parametrize("renewed", [12, 1])
def test_a_run_that_differs_is_never_dropped_as_a_copy(sides, renewed):
    record(sides[0], cards(12, [100] * 7))
    head = cards(1, [0] * 7) | cards(11, [100] * 7, first=1)
    record(sides[1], head)
    record(sides[1], {card: scores[:1] for card, scores in list(head.items())[:renewed]})
    found = compared(*sides)
    assert (found["verdict"], found["delta"]) == ("regression", pytest.approx(-100 / 12))
    assert (found["cards"][0]["head_runs"], found["unpaired"]) == (8, [])


def test_one_rescored_run_does_not_let_history_dilute_a_new_batch(sides):
    record(sides[0], cards(6, PASS))
    record(sides[1], cards(6, PASS) | {"card-00": [100, 100, 90]})
    record(sides[1], cards(6, [0]), day=LATER)
    assert [card["head"] for card in compared(*sides)["cards"]] == [0] * 5 + [72.5]


@pytest.mark.parametrize(
    ("head", "failure"),
    [
        (cards(9, [None]) | cards(11, [100], first=9), "Errors rose from 0% to 45% of the runs."),
        (cards(20, [100, 100, 100, None, None]), "Errors rose from 0% to 40% of the runs."),
        (cards(2, [None]) | cards(18, [100], first=2), None),
    ],
)
def test_a_rise_in_errors_is_never_no_change_and_a_large_one_fails(sides, head, failure):
    record(sides[0], cards(20, [100] * len(head["card-00"])))
    record(sides[1], head, day=LATER)
    result = benchdb("compare", *sides, "--gate")
    assert result.stdout.startswith("INCONCLUSIVE")
    assert "More runs erred" in result.stdout
    assert result.exit_code == bool(failure)
    assert (failure or "WARNING") in result.stderr


def test_many_errors_on_both_sides_are_inconclusive_but_no_failure(sides):
    record(sides[0], cards(6, [100, 100, None]))
    record(sides[1], cards(6, [100, 100, None]), day=LATER)
    found = compared(*sides)
    assert (found["verdict"], found["failures"]) == ("inconclusive", [])


@pytest.mark.parametrize(("number", "needed"), [(10, 4), (30, 7)])
def test_a_dead_card_on_three_repeats_is_inconclusive_with_what_would_settle_it(
    sides, number, needed
):
    """1 in 70 passes the whole's limit; 1 in 3,432 is the first below 0.01 over 30 cards."""
    record(sides[0], cards(number, PASS))
    record(sides[1], cards(number, PASS) | cards(1, FAIL), day=LATER)
    found = compared(*sides)
    assert (found["verdict"], found["repeats_needed"]) == ("inconclusive", needed)
    assert f"{needed} repeats" in found["reason"]


def test_no_change_says_what_it_would_have_caught(sides):
    record(sides[0], cards(10, [100]))
    record(sides[1], cards(10, [100]), day=LATER)
    found = compared(*sides)
    # Five of the ten must fail, for a p of 1 in 32.
    caught = [binom.sf(4, 10, (found["detectable_drop"] - less) / 100) for less in (0, 10)]
    assert caught[0] >= 0.8 > caught[1]
    assert f"a drop of about {found['detectable_drop']:g} points" in found["reason"]


def test_cost_is_flagged_like_duration_and_either_can_fail_the_gate(sides):
    record(sides[0], cards(6, [100]), run={"cost_usd": 0.01, "wall_seconds": 10})
    record(sides[1], cards(6, [100]), run={"cost_usd": 0.49, "wall_seconds": 13}, day=LATER)
    result = benchdb("compare", *sides, "--strict")
    assert result.exit_code == 0
    assert "WARNING: Cost rose from $0.0100 to $0.490." in result.stdout
    assert re.search(r"^cost_usd .* worse$", result.stdout, re.MULTILINE)
    result = benchdb("compare", *sides, "--fail-on", "cost")
    assert (result.exit_code, "Time" in result.stderr) == (1, False)
    assert result.stdout.startswith("NO CHANGE, BUT A CHECK FAILED")
    both = ["--fail-on=cost", "--fail-on=duration", "--costlier-percent=5000"]
    assert benchdb("compare", *sides, *both).stderr.startswith("GATE FAILED: Time rose")


def test_a_cost_that_was_not_recorded_is_not_passed_in_silence(sides):
    record(sides[0], cards(6, [100]), run={"cost_usd": 0.01})
    record(sides[1], cards(6, [100]), day=LATER)
    result = benchdb("compare", *sides, "--fail-on=cost")
    assert (result.exit_code, "No pair recorded its cost_usd" in result.stderr) == (1, True)


def test_an_estimated_cost_is_marked_also_from_a_baseline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prices = "prices:\n  alder: {input_usd_per_million: 1, output_usd_per_million: 2}\n"
    write(tmp_path / "benchdb.yml", prices)
    record(tmp_path, cards(6, [100]), run={"tokens_in": 10**6, "tokens_out": 10**6})
    benchdb("baseline", "save", "main", ".")
    record(tmp_path, cards(6, [100]), run={"cost_usd": 3}, day=LATER)
    text = benchdb("compare", "baseline:main", ".").stdout
    assert re.search(r"^cost_usd \(estimated\) +\$3.00 +\$3.00", text, re.MULTILINE)


def test_excluded_runs_count_nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "benchdb.yml", "suite: made-up\n")
    record(tmp_path, cards(6, [100]))
    record(tmp_path, cards(6, [0]), day=LATER)
    benchdb("baseline", "save", "early", ".")
    record(tmp_path, cards(6, [100]), day="2026-01-03")
    record(tmp_path, cards(6, [None, None]), day="2026-01-04")
    entries = (
        f"- {{date: {day}, note: No credit, exclude: true}}\n" for day in (LATER, "2026-01-04")
    )
    write(tmp_path / "annotations.yml", "".join(entries))
    ingested(tmp_path)
    for sides in (("date:..2026-01-02", "date:2026-01-03.."), ("baseline:early", ".")):
        found = compared(*sides)
        assert (found["delta"], found["base"]["runs"], found["head"]["errors"]) == (0, 6, 0)
        assert any("12 runs excluded by an annotation" in note for note in found["notes"])
        assert gate(*sides) == (0, 0)
    assert "Saved 12 runs" in benchdb("baseline", "save", "late", "model:alder").stdout


@pytest.mark.parametrize(
    ("levels", "verdict"), [([70] * 5, "regression"), ([70, 82, 58, 76, 64], "inconclusive")]
)
def test_a_fall_is_weighed_against_how_the_bases_batches_vary(sides, levels, verdict):
    for day, level in enumerate(levels, 1):
        record(sides[0], cards(8, [level]), day=f"2025-12-0{day}")
    record(sides[1], cards(8, [60]))
    found = compared(*sides)
    assert found["verdict"] == verdict
    assert ("learnt from 5 batches" in "".join(found["notes"])) == (verdict != "regression")


def test_a_baseline_keeps_its_newest_batches_until_the_scores_really_move(tmp_path):
    def save(day, scores, **meta):
        shutil.rmtree(tmp_path / "night", ignore_errors=True)
        folder = record(tmp_path / "night", scores, day=f"2026-01-0{day}", **meta)
        result = benchdb("baseline", "save", "main", folder, "--keep=3", "--root", tmp_path)
        assert result.exit_code == 0, result.stderr
        text = (tmp_path / "baselines/main.jsonl").read_text()
        return sorted(set(re.findall(r'"batch":"2026-01-0(\d)"', text))), text

    for day, level in enumerate([80, 83, 78], 1):
        save(day, cards(8, [level]) | {"retired": [0]})
    batches, text = save(4, cards(8, [81]))
    assert (batches, "retired" in text) == (["2", "3", "4"], False)
    assert save(4, cards(8, [81]))[1] == text
    assert save(5, cards(8, [30]))[0] == ["5"]
    assert save(6, cards(8, [30]), model="birch")[0] == ["6"]

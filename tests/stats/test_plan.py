"""What to run next. All scores are synthetic."""

import json

import numpy as np
import pytest

from bench import planning, rates
from benchdb._stats.power import repeats_to_catch
from tests.stats.support import card_file, cards, ingested, record
from tests.store.support import run
from tests.support import benchdb


def planned(root, *options):
    result = benchdb("plan", "--db", ingested(root), "--format", "json", *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def pairs(plan):
    return {(run["model"], run["card"]) for run in plan["runs"]}


@pytest.fixture
def decided(tmp_path):
    for model, score in (("alder", 90), ("birch", 50), ("cedar", 10)):
        record(tmp_path, cards(10, [score]), model=model, run={"cost_usd": score / 100})
    return tmp_path


def test_a_clear_lead_needs_nothing_more(decided):
    plan = planned(decided)
    assert (plan["settled"], plan["leader"], plan["runs"]) == (True, "alder", [])
    assert "Nothing more is needed" in benchdb("plan", "--db", decided / "results.db").stdout


def test_a_newcomer_gets_its_missing_cards_within_the_budget(decided):
    record(decided, cards(2, [95]), model="elder", run={"cost_usd": 2})
    plan = planned(decided)
    assert not plan["settled"]
    assert pairs(plan) == {("elder", card) for card in cards(8, [], first=2)}
    assert plan["cost_usd"] == 16
    assert planned(decided, "--budget", 7)["runs"] == plan["runs"][:3]
    assert planned(decided, "--runs", 2)["runs"] == plan["runs"][:2]


def test_a_newcomer_runs_last_what_nobody_solves(tmp_path):
    for model, score in (("alder", 60), ("birch", 50), ("cedar", 40)):
        record(tmp_path, cards(5, [0]) | {"card-03": [score]}, model=model)
    record(tmp_path, cards(1, [0]), model="elder")
    assert pairs(planned(tmp_path, "--runs", 1)) == {("elder", "card-03")}


def test_a_new_version_is_run_by_the_two_best(decided):
    card_file(decided, "card-03", "A harder task", version=2)
    plan = planned(decided)
    assert pairs(plan) == {("alder", "card-03"), ("birch", "card-03")}
    assert {run["card_version"] for run in plan["runs"]} == {"2"}
    assert not plan["settled"]


def test_close_rivals_repeat_the_cards_that_part_them(tmp_path):
    record(tmp_path, cards(10, [100]), model="alder")
    record(tmp_path, cards(10, [100]) | {"card-07": [0]}, model="birch")
    record(tmp_path, cards(10, [0]), model="cedar")
    assert pairs(planned(tmp_path, "--runs", 2)) == {("alder", "card-07"), ("birch", "card-07")}
    assert "cedar" not in {model for model, _ in pairs(planned(tmp_path, "--runs", 1000))}
    refusal = benchdb("plan", "--budget", 5, "--db", tmp_path / "results.db")
    assert (refusal.exit_code, "prices" in refusal.stderr) == (2, True)


def test_a_card_that_only_errs_is_not_asked_for_again(tmp_path):
    record(tmp_path, cards(5, [100]) | {"card-00": [None] * 3}, model="alder")
    for model in ("birch", "cedar"):
        record(tmp_path, cards(5, [50]), model=model)
    plan = planned(tmp_path, "--runs", 1000)
    assert ("alder", "card-00") not in pairs(plan)
    assert "erred 3 times" in plan["rankings"][0]["reason"]


def test_a_lead_that_only_errors_qualify_asks_for_no_repeats(tmp_path):
    record(tmp_path, cards(8, [90, None]))
    record(tmp_path, cards(8, [60]), model="birch")
    plan = planned(tmp_path)
    assert (plan["settled"], plan["runs"]) == (False, [])
    assert "Mend the cause of its errors" in plan["rankings"][0]["reason"]


def test_a_tie_names_both_and_their_harnesses(tmp_path):
    for harness in ("rig", "crane"):
        record(tmp_path, cards(3, [100]), harness=harness)
    [ranking] = planned(tmp_path)["rankings"]
    assert ranking["reason"] == "alder (crane), alder (rig) share the lead."


def test_waiting_cards_are_not_needed_once_thirty_have_decided(tmp_path):
    record(tmp_path, cards(32, [90]))
    record(tmp_path, cards(29, [50]), model="birch")
    assert len(planned(tmp_path)["runs"]) == 3
    record(tmp_path, cards(1, [50], first=29), model="birch")
    assert planned(tmp_path)["settled"]


def test_one_model_settles_nothing(tmp_path):
    plan = planned(record(tmp_path, cards(3, [50])))
    assert (plan["settled"], plan["leader"], plan["runs"]) == (False, None, [])
    assert "no lead to settle" in plan["rankings"][0]["reason"]


def test_where_nobody_is_ranked_it_starts_with_cards_that_have_a_run(tmp_path):
    record(tmp_path, cards(3, [50]))
    record(tmp_path, cards(3, [50], first=3), model="birch")
    card_file(tmp_path, "unrun", "A new task")
    plan = planned(tmp_path, "--runs", 5)
    assert (plan["settled"], plan["leader"], len(plan["runs"])) == (False, None, 5)
    assert {run["reason"] for run in plan["runs"]} == {"The card waits for another system"}


def test_pending_runs_are_not_planned_again(decided):
    record(decided, cards(2, [95]), model="elder")
    for card in cards(5, [], first=2):
        run(decided, card, "elder", "pending")
    plan = planned(decided)
    assert pairs(plan) == {("elder", card) for card in cards(3, [], first=7)}
    assert "Not planned again: 5 runs" in plan["rankings"][0]["reason"]


def test_the_repeats_that_it_names_make_the_gate_catch_the_drop():
    level = np.full(20, 60.0)
    needed = repeats_to_catch(
        20, level, level * (100 - level), is_pass_or_fail=True, limit=0.04, least=5
    )
    caught = [
        rates.gate_rates(rates.Suite(rates.flaky, 20, repeats, repeats), 20, 100)["regression"]
        for repeats in (needed // 2, needed)
    ]
    assert caught[0] < 75 <= caught[1]


def test_following_the_plan_finds_the_best_model():
    found = planning.plan_rates(200, trials=8, repeats_vary=False)
    assert (found["is_settled"], found["is_right"]) == (100, 100)

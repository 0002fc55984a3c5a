import datetime as dt
import json

import numpy as np
import pytest

from bench.drift import detect
from tests.stats.support import cards, compared, ingested, record
from tests.support import benchdb, rows


def day(number):
    return str(dt.date(2026, 1, 1) + dt.timedelta(number))


def changes(root, *options):
    result = benchdb("changes", "--db", ingested(root), "--format", "json", *options)
    return json.loads(result.stdout)


def test_a_shift_between_two_batches_names_its_suspects(tmp_path):
    before = {"stack": {"lathe": "1.9", "awl": "3"}, "judge": "owl", "hardware": "small"}
    after = {"stack": {"lathe": "1.10", "awl": "3"}, "judge": "hawk", "hardware": "large"}
    record(tmp_path, cards(10, [90]), batch="v9", **before)
    record(tmp_path, cards(10, [40]), batch="v10", day=day(1), harness="new-rig", **after)
    (change,) = changes(tmp_path)
    assert (change["model"], change["card"], change["batch"]) == ("alder", None, "v10")
    assert (change["before"], change["after"], change["runs_after"]) == (90, 40, 10)
    assert change["p"] == pytest.approx(2 / 2**10, rel=0.01)
    assert change["suspects"] == (
        "hardware small → large; harness rig → new-rig; judge owl → hawk; lathe 1.9 → 1.10"
    )
    assert "Suspects" in benchdb("changes", "--db", tmp_path / "results.db").stdout


@pytest.mark.parametrize("how", ["harder cards", "new versions", "a weaker model", "errors"])
def test_a_change_in_what_was_run_is_not_drift(tmp_path, how):
    for number in range(12):
        easy = cards(2, [90 + number % 3])
        if number < 6 or how != "new versions":
            record(tmp_path, easy, day=day(number))
        if number >= 6:
            scores = cards(2, [None if how == "errors" else 10], first=2 * (how == "harder cards"))
            version = 2 if how == "new versions" else 1
            model = "birch" if how == "a weaker model" else "alder"
            record(tmp_path, scores, day=day(number), prompt_version=version, model=model)
    assert [change for change in changes(tmp_path) if change["measure"] == "score"] == []


def test_models_too_noisy_alone_show_a_shift_together(tmp_path):
    for model in ("alder", "birch", "cedar", "dogwood"):
        record(tmp_path, cards(5, [100]), model=model)
        record(tmp_path, cards(5, [0]), model=model, day=day(1))
    record(tmp_path, cards(5, [100]), model="elder")
    (change,) = changes(tmp_path, "--model", "birch")
    assert (change["model"], change["date"], change["runs_before"]) == (None, day(1), 20)
    unranked = rows(tmp_path / "results.db", "select model from overall where rank is null")
    assert unranked == [{"model": "elder"}]
    found = compared("model:alder", "model:elder", "--db", tmp_path / "results.db")
    assert found["delta"] == 0
    assert "model:elder has not run since" in found["warnings"][0]


def test_one_models_collapse_is_not_the_suites(tmp_path):
    for model, later in (("alder", 0), ("birch", 100), ("cedar", 100)):
        record(tmp_path, cards(12, [100]), model=model)
        record(tmp_path, cards(12, [later]) | {"card-00": [0]}, model=model, day=day(1))
    assert [change["model"] for change in changes(tmp_path)] == ["alder"]
    found = compared("model:birch", "model:alder", "--db", tmp_path / "results.db")
    assert (found["head"]["mean"], found["head"]["runs"]) == (0, 12)


def test_a_change_between_two_batches_of_one_day_of_a_long_series(tmp_path):
    for number in range(12):
        for hour in (6, 18):
            is_broken = (number, hour) >= (8, 18)
            start = f"{day(number)}T{hour:02}:00:00Z"
            scores = cards(3, [(20 if is_broken else 80) + number % 2])
            meta = {"started_at": start, "batch": start, "stack": {"lathe": str(1 + is_broken)}}
            record(tmp_path, scores, day=day(number), **meta)
    found = changes(tmp_path)
    assert {(one["batch"], one["suspects"]) for one in found} == {
        (f"{day(8)}T18:00:00Z", "lathe 1 → 2")
    }


def test_a_version_that_changed_a_day_earlier_is_a_suspect_with_its_date(tmp_path):
    for number in range(20):
        scores = cards(1, [(80 if number < 10 else 40) + number % 3])
        record(tmp_path, scores, day=day(number), stack={"lathe": "1" if number < 9 else "2"})
    (change,) = changes(tmp_path, "--card", "card-00")
    assert (change["date"], change["suspects"]) == (day(10), f"lathe 1 → 2 (on {day(9)})")


def test_an_incremental_ingest_finds_what_a_rebuild_does(tmp_path):
    for number in (2, 0, 1):
        record(tmp_path, cards(12, [20.1 if number == 1 else 80.7] * 2), day=day(number))
        incremental = changes(tmp_path)
    (tmp_path / "results.db").unlink()
    assert changes(tmp_path) == incremental
    assert [(one["date"], one["recovered"]) for one in incremental] == [(day(1), day(2))]


def noisy(levels, cards=1):
    noise = np.random.default_rng(5).normal(0, 3, (len(levels), 1, cards, 1))
    return np.array(levels).reshape(-1, 1, 1, 1) + noise


def suite_days(scores):
    return [when for card, _, when in detect(scores) if card is None]


def test_steps_and_dips_are_each_placed():
    assert suite_days(noisy([80] * 20 + [55] * 20 + [30] * 20)) == [20, 40]
    assert suite_days(noisy([80] * 40 + [30] * 4 + [80] * 40, cards=4)) == [40]
    assert suite_days(noisy([80] * 30 + [20], cards=10)) == [30]


def test_one_crashed_run_is_no_shift():
    assert detect(noisy([80] * 15 + [15] + [80] * 14)) == []
    assert detect(noisy([80] * 29 + [15])) == []
    assert detect(np.full((30, 2, 2, 1), 100.0)) == []


def test_one_card_that_breaks_for_every_model():
    scores = np.full((30, 4, 10, 1), 100.0)
    scores[27:, :, 3] = 0
    assert (3, None, 27) in detect(scores)
    assert {card for card, _, _ in detect(scores)} == {3}

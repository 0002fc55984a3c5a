"""Whose change it is, whether it lasted, and how it is told. All scores are synthetic."""

import json
from contextlib import closing

import numpy as np
import pytest

from bench.drift import ERROR, NOT_RUN, changes_in, database
from benchdb._analysis.changes.coverage import lacking
from benchdb._analysis.changes.detecting import refresh_changes
from benchdb._analysis.changes.events import fold, most_pressing, with_companions
from tests.stats.support import cards, ingested, record
from tests.support import benchdb, rows, write


def steady(days, levels=(90, 80, 70), cards=10, noise=2):
    """Days by models by cards by one repeat."""
    noises = np.random.default_rng(3).normal(0, noise, (days, len(levels), cards, 1))
    return np.array(levels, float).reshape(1, -1, 1, 1) + noises


def events(scores):
    return most_pressing(fold(changes_in(scores)))


def told(scores):
    return [
        (one.title, one.lead["date"][5:], one.recovered, one.is_standing) for one in events(scores)
    ]


@pytest.mark.parametrize("noise", [0, 2])
@pytest.mark.parametrize("is_rerun_alone", [False, True])
def test_a_fall_on_one_card_is_a_change_of_that_card_only(noise, is_rerun_alone):
    scores = steady(20, noise=noise)
    scores[10:, 0] = NOT_RUN
    scores[10:, 1:, 3] = 0
    if is_rerun_alone:
        scores[10:, :, np.arange(10) != 3] = NOT_RUN
    assert {row["card"] for row in changes_in(scores)} == {"3"}
    assert told(scores) == [("Most systems fell on 3", "01-11", None, True)]


def test_cards_too_faint_alone_fall_together_without_the_suite():
    scores = steady(4)
    scores[2:, 1:, :3] = 0
    scores[2:, 0] = NOT_RUN
    (event,) = events(scores)
    assert (event.title, sorted(event.cards)) == ("Most systems fell on 3 cards", ["0", "1", "2"])


def test_a_fall_on_most_cards_is_the_suites():
    scores = steady(20)
    scores[10:, :, :7] -= 40
    (event,) = events(scores)
    assert (event.title, len(event.cards), len(event.models)) == ("The whole suite fell", 7, 3)


@pytest.mark.parametrize("cards", [3, 10])
@pytest.mark.parametrize("noise", [0, 2])
@pytest.mark.parametrize("has_the_best_stopped", [False, True])
def test_a_one_day_dip_of_two_models_is_one_incident(cards, noise, has_the_best_stopped):
    scores = steady(12, cards=cards, noise=noise)
    scores[10, 1:] = 0
    if has_the_best_stopped:
        scores[10:, 0] = NOT_RUN
    assert told(scores) == [("The whole suite dipped", "01-11", "2026-01-12", False)]
    assert {row["until"] for row in changes_in(scores)} == {"2026-01-12"}


def test_a_model_that_stops_during_an_incident_has_no_lasting_change():
    scores = steady(20)
    scores[10:13] = 0
    scores[13:, 0] = NOT_RUN
    assert {row["recovered"] for row in changes_in(scores)} == {"2026-01-14"}


def test_a_partial_recovery_leaves_a_standing_drop():
    scores = steady(30, levels=[90])
    scores[10:13] -= 80
    scores[13:] -= 20
    assert told(scores) == [
        ("model-0 fell", "01-14", None, True),
        ("model-0 dipped", "01-11", "2026-01-14", False),
    ]


def test_the_later_rise_of_others_neither_hides_nor_ends_a_drop():
    scores = steady(30, levels=(90, 50, 50, 50, 80))
    scores[10:, 0] -= 50
    scores[15:, 4] -= 10
    scores[20:, 1:3] += 30
    assert told(scores) == [
        ("model-0 fell", "01-11", None, True),
        ("model-4 fell", "01-16", None, True),
        ("model-1 and model-2 rose", "01-21", None, False),
    ]


def test_a_drop_that_each_model_made_up_in_its_own_time_no_longer_stands():
    scores = steady(40)
    for model, end in enumerate((18, 25, 32)):
        scores[10:end, model] -= 40
    assert not any(event.is_standing for event in events(scores))


@pytest.mark.parametrize(("days", "cards", "noise"), [(40, 3, 2), (30, 1, 0), (30, 10, 1)])
def test_a_slow_slide_is_still_found(days, cards, noise):
    scores = steady(days, [90], cards, noise) - np.arange(days).reshape(-1, 1, 1, 1)
    assert any(event.is_standing for event in events(scores))


def test_a_lasting_rise_in_errors_is_a_change():
    scores = steady(20, cards=9)
    scores[10:, 0] = ERROR
    (event,) = events(scores)
    assert event.sentence == "Errors rose for model-0 from 0% to 100% of runs on 2026-01-11."
    assert event.is_standing

    scores = steady(20, cards=9)
    scores[10:, 0, :3] = ERROR
    assert told(scores) == [("Errors rose for model-0 on 3 cards", "01-11", None, True)]


@pytest.mark.parametrize(("days", "expected"), [(9, []), (10, ["model-0 has only erred"])])
def test_a_model_that_has_only_erred_for_ten_days(days, expected):
    scores = steady(days, cards=1)
    scores[:, 0] = ERROR
    assert [event.title for event in events(scores)] == expected


def test_an_outage_that_ended_is_an_incident_of_errors():
    scores = steady(20)
    scores[10:12] = ERROR
    assert told(scores) == [("Errors rose", "01-11", "2026-01-13", False)]


def test_excluded_runs_take_no_part():
    scores = steady(20)
    scores[10:, 0], scores[10:, 1] = 0, ERROR
    with closing(database(scores)) as db:
        db.execute("update runs set excluded = 'No credit' where date > '2026-01-10'")
        refresh_changes(db, "s")
        assert db.execute("select * from changes").fetchall() == []


@pytest.mark.parametrize(
    ("days", "cards", "expected"),
    [(1, 50, "no earlier results"), (2, 2, "Too few runs"), (2, 10, None), (20, 1, None)],
)
def test_no_change_is_said_only_of_what_was_tested(days, cards, expected):
    with closing(database(steady(days, cards=cards))) as db:
        refresh_changes(db, "s")
        found = lacking(db, "s", "")
        assert found is None if expected is None else expected in found
        assert lacking(db, "s", "another variant")


def test_a_harness_that_did_worse_in_between_is_no_incident(tmp_path):
    for day, score in enumerate((90, 30, 90), 1):
        record(tmp_path, cards(12, [score]), day=f"2026-01-0{day}", harness=f"rig-{day}")
    assert rows(ingested(tmp_path), "select distinct recovered from changes") == [
        {"recovered": None}
    ]


def test_an_annotation_reviews_a_change_and_a_changed_judge_is_a_suspect(tmp_path):
    for day, score in ((1, 90), (2, 40)):
        stack = {"judge_model": f"owl-{day}", "judge_prompt": "abc"}
        record(tmp_path, cards(10, [score]), day=f"2026-01-0{day}", stack=stack)
    query = "select review, note, is_standing, suspects from changes"
    for entry, expected in (
        ("date: 2026-01-02\n  change: acknowledged", ("acknowledged", "Known", 1)),
        ("date: 2026-01-01\n  change: dismissed", (None, None, 1)),
        ("card: card-00\n  change: dismissed", (None, None, 1)),
        ("model: alder\n  change: dismissed", ("dismissed", "Known", 0)),
    ):
        write(tmp_path / "annotations.yml", f"- note: Known\n  {entry}\n")
        (row,) = rows(ingested(tmp_path), query)
        assert tuple(row.values()) == (*expected, "judge_model owl-1 → owl-2")
    db = tmp_path / "results.db"
    assert rows(db, "select mean from overall") == [{"mean": 65}]
    assert "Dismissed: Known" in benchdb("changes", "--db", db).stdout


def test_the_broken_ailang_release_is_one_incident(corpus, tmp_path):
    db = tmp_path / "results.db"
    benchdb("ingest", corpus / "ailang", "--db", db)
    listed = json.loads(benchdb("changes", "--db", db, "--format", "json").stdout)
    (event,) = with_companions(fold(listed))
    lead = event.lead
    assert (lead["variant"], lead["model"], lead["card"]) == ("ailang", None, None)
    assert (lead["batch"], lead["recovered_batch"]) == ("v0.3.10", "v0.3.12")
    assert (lead["before"], lead["after"]) == pytest.approx((100 * 29 / 63, 0))
    assert "→ v0.3.10" in lead["suspects"]
    unranked = rows(db, "select model, mean from overall where variant = 'ailang' and rank is null")
    assert {row["model"] for row in unranked} == {"claude-sonnet-4-5", "gemini-2-5-pro", "gpt5"}
    assert {row["mean"] for row in unranked} == {None}

    digest = benchdb("digest", "--since", "2025-10-15", "--db", db).stdout
    assert "(v0.3.10), and recovered on 2025-10-17 (v0.3.12)" in digest
    assert len(digest.splitlines()) < 30

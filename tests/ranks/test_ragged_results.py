"""Ranks from end to end, on the kinds of gaps that real results have."""

import json
import random

import pytest

from tests.ranks.support import column, day, health, ingested, overall, results, standings
from tests.store.support import card, run
from tests.support import benchdb, rows, write

WOBBLE = [-2, 1, 0, 2, -1, 0, 1, -2, 2, -1]


def around(level, cards=10):
    return [level + step for step in WOBBLE[:cards]]


@pytest.mark.parametrize("second_ten", [[], [None] * 10], ids=["skips", "errs"])
def test_a_third_model_does_not_choose_the_cards(tmp_path, second_ten):
    found = overall(
        ingested(
            tmp_path,
            results("strong", [85] * 10 + [80] * 10),
            results("weak", [92] * 10 + [10] * 10),
            results("tiny", [40] * 10 + second_ten),
        )
    )
    assert column(found, "rank") == {"strong": 1, "weak": 2, "tiny": 3}
    assert (found["strong"]["mean"], found["weak"]["mean"]) == (82.5, 51)
    tiny = found["tiny"]
    assert (tiny["cards"], tiny["cards_estimated"], tiny["own_mean"]) == (10, 10, 40)
    assert (tiny["mean"] < 40, tiny["errors"]) == (True, len(second_ten))


def test_new_cards_wait_for_a_second_model(tmp_path):
    shared = [results(model, [level] * 4) for model, level in (("a", 90), ("b", 60), ("c", 30))]
    db = ingested(tmp_path, *shared, results("c", [100] * 5, first=4))
    assert column(overall(db), "mean") == {"a": 90, "b": 60, "c": 30}
    assert column(overall(db), "rank") == {"a": 1, "b": 2, "c": 3}
    assert list(column(health(db), "standing").values()) == ["ranked"] * 4 + ["waiting"] * 5


def test_a_version_counts_until_two_models_have_run_the_next(tmp_path):
    def ranks_and_standing():
        assert benchdb("ingest", tmp_path, "--db", tmp_path / "results.db").exit_code == 0
        hard = health(tmp_path / "results.db")["hard"]
        return (
            column(overall(tmp_path / "results.db"), "mean"),
            hard["standing"],
            hard["card_version"],
        )

    for name, scores in (("a", (90, 60)), ("b", (90, 60)), ("hard", (30, 0))):
        card(tmp_path, name)
        for model, score in zip(("alpha", "beta"), scores, strict=True):
            run(tmp_path, name, model, score)
    before = {"alpha": 70, "beta": 40}
    assert ranks_and_standing() == (before, "ranked", "1")
    card(tmp_path, "hard", version=2, prompt="Do it better.")
    assert ranks_and_standing() == (before, "needs rerun", "1")
    run(tmp_path, "hard", "alpha", 60, day=2, prompt_version=2)
    assert ranks_and_standing() == (before, "needs rerun", "1")
    run(tmp_path, "hard", "beta", 30, day=2, prompt_version=2)
    assert ranks_and_standing() == ({"alpha": 80, "beta": 50}, "ranked", "2")


def test_a_fall_on_one_card_moves_that_cards_window_only(tmp_path):
    parts = [results("best", around(90), days=range(1, 11))]
    for model, level in (("middle", 70), ("last", 50)):
        parts.append(results(model, around(level), days=range(1, 11)))
        parts.append(results(model, [0, *around(level)[1:]], days=range(11, 21)))
    db = ingested(tmp_path, *parts)
    assert {row["card"] for row in rows(db, "select card from changes")} == {"c00"}
    found = overall(db)
    assert column(found, "rank") == {"best": 1, "middle": 2, "last": 3}
    assert (found["middle"]["runs"], found["middle"]["since"]) == (9 * 20 + 10, None)
    assert found["middle"]["mean"] == pytest.approx(sum(around(70)[1:]) / 10)
    assert found["best"]["cards_estimated"] == 1


@pytest.fixture(scope="module")
def outage(tmp_path_factory):
    parts = [results("a", around(90), days=range(1, 11)), results("unlucky", [0] * 10, days=[11])]
    for model, level in (("b", 60), ("c", 70)):
        parts.append(results(model, around(level), days=[*range(1, 11), 12]))
        parts.append(results(model, [0] * 10, days=[11]))
    return ingested(tmp_path_factory.mktemp("outage"), *parts)


def test_an_incident_is_left_out_and_the_days_around_it_count(outage):
    found = overall(outage)
    assert column(found, "mean") == {"a": 90, "c": 70, "b": 60, "unlucky": None}
    assert column(found, "runs") == {"a": 100, "c": 110, "b": 110, "unlucky": 0}
    assert found["unlucky"]["unranked"] == f"ran only during the incident of {day(11)}"


def test_a_range_shows_an_incident_only_when_it_holds_nothing_else(outage):
    with standings(outage, date_from=day(10), date_to=day(12)) as found:
        assert [row["mean"] for row in found.rows] == [90, 70, 60, None]
    with standings(outage, date_from=day(11), date_to=day(11)) as found:
        assert [(row["mean"], row["runs"]) for row in found.rows] == [(0, 10)] * 3


def test_runs_on_a_retired_version_outlast_a_later_change(tmp_path):
    old = {"first": 10, "days": [1, 2]}
    db = ingested(
        tmp_path,
        results("fallen", [80], **old),
        results("steady", [60], **old),
        results("fallen", around(90), days=range(1, 11)),
        results("fallen", around(30), days=range(11, 16)),
        results("steady", around(60), days=range(1, 16)),
        results("steady", [60], first=10, days=[3], card_version="2"),
    )
    query = "select model, rank, current_runs from leaderboard where not is_current"
    assert [tuple(row.values()) for row in rows(db, query)] == [("fallen", 1, 2), ("steady", 2, 2)]
    fallen = overall(db)["fallen"]
    assert (fallen["since"], fallen["own_mean"], fallen["runs"]) == (day(11), 30, 50)


@pytest.mark.parametrize("rivals", [["plain"], ["plain", "other"]])
def test_errors_on_the_hard_cards_qualify_a_lead(tmp_path, rivals):
    parts = [results(model, around(70) * 2 + around(60), repeats=2) for model in rivals]
    found = overall(
        ingested(tmp_path, results("erring", around(90) * 2 + [None] * 10, repeats=2), *parts)
    )
    leader = found["erring"]
    assert (leader["rank"], leader["errors"], leader["mean_with_errors"]) == (1, 20, 60)
    assert (leader["lead"], found["plain"]["vs_leader"]) == ("qualified", "unknown")
    assert "erring has no score on 20 of its 60 runs" in leader["lead_reason"]


@pytest.mark.parametrize(("good_days", "reason"), [(10, "no score on 50"), (50, "errors rose")])
def test_a_leader_that_has_only_erred_for_ten_days_has_no_clear_lead(tmp_path, good_days, reason):
    db = ingested(
        tmp_path,
        results("erring", around(90, 5), days=range(1, good_days + 1)),
        results("erring", [None] * 5, days=range(good_days + 1, good_days + 11)),
        results("plain", around(50, 5), days=range(1, good_days + 11)),
    )
    leader = overall(db)["erring"]
    assert (leader["mean"], leader["errors"], leader["lead"]) == (90, 50, "qualified")
    assert reason in leader["lead_reason"]
    assert rows(db, "select distinct model, date, measure from changes") == [
        {"model": "erring", "date": day(good_days + 1), "measure": "errors"}
    ]


def test_repeats_settle_four_cards_but_not_tasks_like_them(tmp_path):
    parts = [
        results(model, [score + step for score in scores])
        for model, scores in (("ahead", [90, 85, 95, 80]), ("behind", [53, 40, 28, 30]))
        for step in WOBBLE
    ]
    found = overall(ingested(tmp_path, *parts))
    behind = found["behind"]
    assert (behind["vs_leader"], behind["vs_leader_in_general"]) == ("behind", "unknown")
    assert (behind["rank_best"], behind["rank_worst"], found["ahead"]["lead"]) == (2, 2, "clear")
    # Student's interval for the differences 37, 45, 67 and 50.
    assert (behind["gap_low"], behind["gap"], behind["gap_high"]) == pytest.approx(
        (-69.94, -49.75, -29.56), abs=0.01
    )


def test_too_little_to_rank_gives_the_reason_and_the_own_mean(tmp_path):
    found = overall(
        ingested(
            tmp_path,
            results("a", [80] * 16),
            results("b", [60] * 16),
            results("few", [100] * 3),
            results("island", [90] * 4, card_version="0", days=[0]),
            results("islet", [70] * 4, card_version="0", days=[0]),
        )
    )
    assert {model: (row["mean"], row["unranked"]) for model, row in found.items()} == {
        "a": (80, None),
        "b": (60, None),
        "few": (100, "scored under a quarter of the ranked cards (3 of 16)"),
        "island": (90, "shares no card version with the ranked systems"),
        "islet": (70, "shares no card version with the ranked systems"),
    }


def test_an_older_version_links_a_model_without_entering_the_mean(tmp_path):
    old = {"card_version": "1", "days": [1]}
    found = overall(
        ingested(
            tmp_path,
            *(results(m, around(s), **old) for m, s in (("a", 90), ("b", 50), ("gone", 70))),
            *(results(m, around(s), card_version="2", days=[2]) for m, s in (("a", 60), ("b", 15))),
            results("gone", [30], card_version="2", days=[2]),
            results("retired", around(97), **old),
        )
    )
    assert column(found, "rank") == {"a": 1, "gone": 2, "b": 3, "retired": None}
    assert (found["a"]["mean"], found["b"]["mean"]) == (60, 15)
    assert (found["gone"]["cards"], found["gone"]["cards_estimated"]) == (1, 9)
    assert found["retired"]["unranked"] == "has run no card at the version that ranks"


@pytest.mark.parametrize(("score", "lead"), [(95, "qualified"), (55, "clear")])
def test_a_lead_is_not_clear_while_an_unranked_model_beats_it(tmp_path, score, lead):
    old = results("alder", [60] * 50), results("birch", [30] * 50)
    found = overall(ingested(tmp_path, *old, results("newcomer", [score] * 12)))
    assert (found["newcomer"]["rank"], found["alder"]["lead"]) == (None, lead)


def test_of_versions_that_ran_on_one_day_the_highest_ranks(tmp_path):
    parts = [
        results(model, [score] * 8, card_version=version)
        for model in ("alder", "birch")
        for version, score in (("9", 20), ("10", 70))
    ]
    assert column(overall(ingested(tmp_path, *parts)), "mean") == {"alder": 70, "birch": 70}


def test_a_lead_over_a_likely_outage_is_not_clear(tmp_path):
    runs = results("alder", [60] * 10, tokens_in=9) + results("birch", [0] * 10, tokens_in=0)
    source = write(tmp_path / "runs.jsonl", "\n".join(map(json.dumps, runs)))
    benchdb("ingest", source, "--db", tmp_path / "results.db")
    leader = overall(tmp_path / "results.db")["alder"]
    assert leader["lead_reason"] == "birch may have failed only through an outage"


@pytest.mark.parametrize("beside", [["m00", "other"], ["one", "two", "three"]])
def test_a_small_file_beside_a_leaderboard_removes_no_rank(tmp_path, beside):
    many = [results(f"m{number:02}", [number]) for number in range(68)]
    few = [results(model, [50] * 10, first=1) for model in beside]
    found = overall(ingested(tmp_path, *many, *few))
    assert [found[f"m{number:02}"]["rank"] for number in range(68)] == list(range(68, 0, -1))


def test_a_system_that_has_slid_is_ranked_on_what_it_does_now(tmp_path):
    rng = random.Random(1)
    parts = [
        results(model, [round(rng.gauss(level, 3)) for _ in range(6)], days=[number])
        for number in range(1, 31)
        for model, level in (("sliding", 90 - 5 * number / 3), ("steady", 58))
    ]
    found = overall(ingested(tmp_path, *parts))
    assert column(found, "rank") == {"steady": 1, "sliding": 2}
    assert found["sliding"]["mean"] == pytest.approx(40, abs=6)
    assert (found["steady"]["runs"], found["steady"]["last_date"]) == (180, day(30))

"""Every metric is ranked in its own unit, and nobody is crowned without a reason."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from scipy import stats

import benchdb as api
from benchdb._analysis import summarise
from tests.ranks.support import column, day, ingested, overall, results, standings
from tests.support import benchdb, rows, write

WOBBLE = np.array([-2, 1, 0, 2, -1, 0, 1, -2, 2, -1])


def table(root, settings="", **systems):
    """Each system is a mapping from a metric to its value on each card. None is a blank."""
    metrics = list(next(iter(systems.values())))
    lines = [",".join(["model", "card", *metrics])]
    for model, own in systems.items():
        for card, values in enumerate(zip(*own.values(), strict=True)):
            lines.append(
                ",".join([model, f"c{card:02}", *("" if v is None else str(v) for v in values)])
            )
    write(root / "benchdb.yml", f"metrics: {{{settings}}}\n")
    api.ingest(write(root / "lab.csv", "\n".join(lines)), db=root / "results.db", suite="lab")
    return root / "results.db"


def summary(db, metric):
    found = rows(db, "select * from metric_summary where metric = ?", metric)
    return {row["model"]: row for row in found}


def report(db, *options):
    result = benchdb("report", "--db", db, *options)
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def test_an_unbounded_metric_is_ranked_the_right_way_round_with_students_interval(tmp_path):
    heron, wren = 20.5 + WOBBLE, 4000.5 + 100 * WOBBLE
    db = table(tmp_path, heron={"perplexity": heron}, wren={"perplexity": wren})
    for found in (overall(db), summary(db, "perplexity")):
        assert column(found, "rank") == {"heron": 1, "wren": 2}
        expected = stats.ttest_1samp(heron, 0).confidence_interval()
        assert [found["heron"][end] for end in ("ci_low", "ci_high")] == pytest.approx(expected)
        assert (found["wren"]["gap"], found["wren"]["vs_leader"]) == (3980, "behind")
    (first, _) = rows(db, "select * from leaderboard where card = 'c00'")
    assert (first["model"], first["rank"], first["mean"], first["ci_low"]) == (
        "heron",
        1,
        18.5,
        None,
    )
    assert "heron has a clear lead on perplexity" in report(db)


def test_a_lower_is_better_score_and_its_own_unit_tell_the_same(tmp_path):
    db = table(tmp_path, heron={"wer": 0.1 + WOBBLE / 100}, wren={"wer": 0.4 + WOBBLE / 50})
    score, own = overall(db)["wren"], summary(db, "wer")["wren"]
    assert (score["mean"], own["mean"], own["gap"], own["rank"]) == (60, 0.4, 0.3, 2)
    assert (own["ci_low"], own["gap_high"]) == pytest.approx(
        (1 - score["ci_high"] / 100, -score["gap_low"] / 100)
    )
    with standings(db, metric="wer", conditions=(("runs.model != ?", "none"),)) as from_runs:
        assert from_runs.rows[1] == pytest.approx({name: own[name] for name in from_runs.rows[1]})


def test_gaps_are_estimated_without_a_scale(tmp_path):
    hard = np.repeat([0.5, 50.5], 5)
    db = table(
        tmp_path,
        heron={"perplexity": 10 + hard},
        wren={"perplexity": 20 + hard},
        kite={"perplexity": [30.5] * 5 + [None] * 5},
    )
    kite = overall(db)["kite"]
    assert (kite["rank"], kite["own_mean"], kite["cards_estimated"]) == (3, 30.5, 5)
    assert kite["mean"] == pytest.approx(55.5, abs=5)


def test_an_unknown_direction_crowns_nobody(tmp_path):
    systems = {"heron": {"toxicity": 0.1 + WOBBLE / 100}, "wren": {"toxicity": 0.8 + WOBBLE / 100}}
    db = table(tmp_path, **systems)
    found = summary(db, "toxicity")
    assert column(found, "mean") == {"heron": 0.1, "wren": 0.8}
    for view in ("overall", "metric_summary", "leaderboard"):
        assert rows(db, f"select distinct rank, unranked from {view}") == [
            {"rank": None, "unranked": "it is not known whether higher or lower is better"}
        ]
    assert "higher or lower toxicity is better, so nobody is ahead" in report(db)
    assert (
        summary(table(tmp_path, "toxicity: {better: lower}", **systems), "toxicity")["heron"][
            "rank"
        ]
        == 1
    )


def test_a_scale_in_question_crowns_nobody(tmp_path):
    for model, values in (("heron", 65 + WOBBLE), ("wren", 0.9 + WOBBLE / 100)):
        lines = [f"{model},c{card},{value}" for card, value in enumerate(values)]
        write(tmp_path / "in" / f"{model}.csv", "\n".join(["model,card,score", *lines]))
    api.ingest(tmp_path / "in", db=tmp_path / "results.db")
    assert set(column(overall(tmp_path / "results.db"), "lead").values()) == {None}
    assert "The scale of score is in question" in report(tmp_path / "results.db")


@pytest.mark.parametrize(
    ("recall", "answer"),
    [(0.2, "No system is best on every metric."), (0.8, "heron is ahead on every metric.")],
)
def test_equal_metrics_get_a_scorecard_and_no_overall(tmp_path, recall, answer):
    noise = WOBBLE / 100
    db = table(
        tmp_path,
        heron={"precision": 0.9 + noise, "recall": recall + noise},
        wren={"precision": 0.5 + noise, "recall": 0.5 + noise},
    )
    assert rows(db, "select distinct rank, mean, runs from overall") == [
        {"rank": None, "mean": None, "runs": 10}
    ]
    text = report(db)
    assert answer in text
    assert "System precision recall heron 0.900 (" in text
    assert "heron has a clear lead on precision" in report(db, "--metric", "precision")


def test_a_leader_that_is_behind_on_another_metric_is_said_to_be(tmp_path):
    noise = WOBBLE / 100
    db = table(
        tmp_path,
        "precision: {main: true}",
        heron={"precision": 0.9 + noise, "recall": 0.2 + noise},
        wren={"precision": 0.5 + noise, "recall": 0.5 + noise},
    )
    assert "But heron is behind on recall." in report(db)


@pytest.mark.parametrize(("blank", "lead"), [(1, "clear"), (6, "qualified")])
def test_a_rivals_blanks_qualify_a_lead_that_they_could_overturn(tmp_path, blank, lead):
    wren = [None] * blank + [0.6] * (12 - blank)
    db = table(
        tmp_path, heron={"score": [0.8] * 12}, wren={"score": wren}, kite={"score": [0.1] * 12}
    )
    found = overall(db)
    assert (found["wren"]["runs"], found["wren"]["missing"]) == (12 - blank, blank)
    assert (found["heron"]["lead"], summary(db, "score")["wren"]["missing"]) == (lead, blank)
    words = "heron is probably best, but wren has no score on 6 of its 12 runs."
    assert (words in report(db)) == (lead == "qualified")


def test_a_leaders_blanks_stand_beside_its_mean(tmp_path):
    db = table(tmp_path, heron={"score": [0.7] * 12}, wren={"score": [0.95] * 4 + [None] * 8})
    wren = overall(db)["wren"]
    assert (wren["rank"], wren["mean"], wren["missing"], wren["lead"] == "clear") == (
        1,
        95,
        8,
        False,
    )
    assert "but wren has no score on 8 of its 12 runs" in report(db)


def test_one_system_has_no_rank_and_no_talk_of_one(tmp_path):
    db = table(tmp_path, heron={"precision": 0.9 + WOBBLE / 100, "recall": 0.2 + WOBBLE / 100})
    assert rows(db, "select distinct rank from metric_summary") == [{"rank": None}]
    assert "The means are precision 0.900 and recall 0.200." in report(db)
    for options in ((), ("--cards",)):
        assert not {"rank", "lead"} & {word[:4] for word in report(db, *options).lower().split()}


def test_setups_are_systems_and_a_runs_own_tags_slice_it(tmp_path):
    parts = [
        results("heron", [score] * 4, setup=setup, tags=tag)
        for setup, scores in (("terse", (100, 0)), ("full", (100, 50)))
        for tag, score in zip(("en", "ja"), scores, strict=True)
    ]
    found = rows(ingested(tmp_path, *parts), "select tag, setup, rank, mean from tag_scores")
    assert [tuple(row.values()) for row in found] == [
        ("en", "full", 1, 100),
        ("en", "terse", 1, 100),
        ("ja", "full", 1, 50),
        ("ja", "terse", 2, 0),
    ]


def test_a_declared_group_weighs_as_one_card_in_every_mean(tmp_path):
    parts = [
        results(m, [*(level + WOBBLE).tolist(), 80, 50])
        for m, level in (("heron", 20), ("wren", 9))
    ]
    db = ingested(tmp_path, *parts)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("update cards set card_group = 'exam' where card < 'c10'")
        summarise.refresh(connection, "lab", [], [])
    for view in ("overall", "suite_days", "batch_summary", "metric_series"):
        assert rows(db, f"select mean from {view} where model = 'heron'") == [{"mean": 50}], view


def test_two_batches_of_one_day_are_two_points(tmp_path):
    parts = [
        results("heron", [score] * 3, batch=batch, started_at=f"{day(1)}T{hour}:00:00Z")
        for batch, hour, score in (("z", 10, 80), ("a", 15, 60))
    ]
    found = rows(ingested(tmp_path, *parts), "select batch, mean from metric_series")
    assert [tuple(row.values()) for row in found] == [("z", 80), ("a", 60)]


def test_a_plan_needs_a_metric_where_none_is_the_main_one(tmp_path):
    db = table(
        tmp_path,
        heron={"precision": [0.9, 0.5, 0.7], "recall": [0.5] * 3},
        wren={"precision": [0.6, 0.6, 0.6], "recall": [0.5] * 3},
    )
    assert benchdb("plan", "--db", db).stdout.endswith("Name one with --metric.\n")
    assert "heron leads" in benchdb("plan", "--db", db, "--metric", "precision").stdout
    assert "Choose from" in benchdb("plan", "--db", db, "--metric", "f1").stderr


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_totals_alone_get_no_invented_interval(tmp_path):
    totals = write(tmp_path / "2026-01-05.csv", "model,accuracy\nheron,0.81\nwren,0.62\n")
    api.ingest(totals, db=(db := tmp_path / "results.db"))
    for view in ("overall", "metric_summary", "metric_series", "leaderboard", "model_days"):
        found = rows(db, f"select ci_low, ci_high from {view}")
        assert {end for row in found for end in row.values()} == {None}, view
    assert column(overall(db), "gap_low") == {"heron": None, "wren": None}
    assert "with one figure each, that could be chance" in report(db)

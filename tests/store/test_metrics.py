"""Scale, direction and the main metric are decided once for a suite."""

import random
import sqlite3
from contextlib import closing

import pytest

import benchdb
from benchdb._core.errors import BenchdbError
from benchdb._core.metric_names import sense_of
from benchdb._core.metrics import SuiteMetric, format_value, read_metrics
from benchdb._core.records import Metric, RunColumns
from tests.store.support import content, notices, result, store
from tests.support import rows, write


@pytest.fixture
def db(tmp_path):
    return tmp_path / "results.db"


def file(model, name, values, **stated):
    runs = [result(f"q{n}", model, metrics={name: value}) for n, value in enumerate(values)]
    return [*runs, Metric(suite="demo", name=name, **stated)] if stated else runs


def metrics(db):
    with closing(sqlite3.connect(db)) as connection:
        return {one.metric: one for one in read_metrics(connection, "demo")}


def column(db, name):
    return [row[name] for row in rows(db, f"select {name} from runs order by model, run")]


@pytest.mark.parametrize(
    ("better", "is_quality", "names"),
    [
        ("higher", True, "answer_relevancy Recall@5 reciprocalRank token_f1 Score nDCG@10 pass@1"),
        ("lower", True, "wer word_error_rate byte_perplexity val_loss RMSE bits_per_byte"),
        ("lower", False, "latency_ms runDuration cost_per_pass output_tokens time_to_first_token"),
        ("higher", False, "tokens_per_second throughput"),
        (None, True, "hallucination toxicity_score bias attack_success_rate not_grounded"),
        (None, True, "accuracy_drop confidence latency_score error_recall 正解率"),
        (None, True, "forbidden_hit hit_rank error_handling grounding.dead_links low_quality"),
        ("higher", True, "risk_accuracy rouge1.fmeasure f1.macro accuracy_when_answered"),
        ("lower", False, "cost.meals time_taken latency_on_success"),
        (None, False, "tool_calls acc_stderr token_overlap quality.char_count within_latency"),
    ],
)
def test_a_name_gives_a_direction_only_where_everyone_reads_it_one_way(better, is_quality, names):
    senses = {name: sense_of(name)[:2] for name in names.split()}
    assert senses == dict.fromkeys(names.split(), (better, is_quality))


@pytest.mark.parametrize(
    ("name", "values", "stated", "scores"),
    [
        ("faithfulness", [0.9, 0.25], {}, [90, 25]),
        ("wer", [0.06, 0.5], {}, [94, 50]),
        ("accuracy", [65, 80.5], {}, [65, 80.5]),
        ("stars", [1, 4], {"minimum": 1, "maximum": 5, "better": "higher"}, [0, 75]),
        ("outcome", [1, 0], {"is_verdict": True, "is_main": True}, [100, 0]),
        ("Best score (across scorers)", [0.5, 0.25], {}, [50, 25]),
        ("pass_pct", [5, 12.5], {}, [5, 12.5]),
        ("pass_pct", [0.5, 0.25], {}, [50, 25]),
        ("score", [3, 4], {}, None),
        ("wer", [6.5, 41.5], {}, None),
        ("hallucination", [0.1, 0.9], {}, None),
        ("flagged", [1, 0], {"is_verdict": True}, None),
        ("good_latency", [1, 0], {"is_verdict": True}, None),
        ("correlation", [0.475, -0.225], {}, None),
        ("loss", [0.2, 0.4], {}, None),
        ("n_correct", [30, 45], {}, None),
    ],
)
def test_a_score_needs_a_sure_scale_and_direction(db, name, values, stated, scores):
    store(db, {"a": file("heron", name, values, **stated)})
    assert column(db, "score") == (scores or [None, None])
    assert column(db, "main_value") == (scores or values)
    assert [row["value"] for row in rows(db, "select * from measurements order by run")] == values
    assert metrics(db)[name].is_main
    assert notices(db) == []


def test_equal_metrics_have_no_main_one_until_it_is_named(db):
    both = {"faithfulness": 0.9, "relevance": 0.5, "latency_ms": 80}
    runs = [result(metrics=both), result("q2", metrics={"relevance": 1, "faithfulness": None})]
    store(db, {"a": runs})
    assert column(db, "main_value") == [None, None]
    store(db, {}, flags=["relevance"])
    assert column(db, "score") == [50, 100]
    store(db, {}, "metrics: {Faithfulness: {main: true}}")
    assert column(db, "score") == [90, None]
    assert column(db, "status") == ["scored", "scored"]
    store(db, {}, "", flags=["latency_ms:main,maximum=100"])
    assert column(db, "score") == [20, None]


def test_cost_and_time_are_metrics_and_main_only_by_name(db):
    store(db, {"a": [result(metrics={"f1": 0.5, "cost_usd": 0.25}, duration_s=3, tokens_in=7)]})
    measured = {row["metric"]: row["value"] for row in rows(db, "select * from measurements")}
    assert measured == {"f1": 0.5, "cost_usd": 0.25, "duration_s": 3, "tokens_in": 7}
    assert [name for name, one in metrics(db).items() if one.is_quality or one.is_main] == ["f1"]
    store(db, {}, "metrics: {duration_s: {main: true}}")
    assert (column(db, "main_value"), column(db, "score")) == ([3], [None])


def test_files_on_different_scales_are_a_question_that_either_answer_ends(db):
    small = [0.9, 0.8, 0.85]
    store(
        db, {"a.csv": file("heron", "accuracy", [65, 70]), "b.csv": file("wren", "accuracy", small)}
    )
    (question,) = notices(db)
    assert metrics(db)["accuracy"].question == question
    assert "0.9 in b.csv and 70 in a.csv" in question
    assert column(db, "score") == [None] * 5
    store(db, {}, question.split("`")[3])
    assert (column(db, "score"), notices(db)) == ([65, 70, *small], [])
    store(db, {"b.csv": file("wren", "accuracy", small, maximum=1)}, "")
    assert (column(db, "score"), notices(db)) == ([65, 70, 90, 80, 85], [])


@pytest.mark.parametrize("values", [[0.9, 0.8, 65, 70], [1, 0, 1, 1, 85], [0.9, 0.8, 0.7, 7]])
def test_two_scales_in_one_file_are_a_question(db, values):
    store(db, {"a": file("heron", "score", values)})
    assert "Correct the values" in metrics(db)["score"].question


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("accuracy", [0, 0, 0], [65, 70]),
        ("rating", [1], [4, 5]),
        ("wer", [0.2, 0.3, 0.4], [1.2, 2.5]),
        ("perplexity", [0.9], [65]),
        ("latency", [0.9], [65]),
    ],
)
def test_files_that_merely_differ_are_no_question(db, name, first, second):
    store(db, {"a": file("heron", name, first), "b": file("wren", name, second)})
    assert notices(db) == []


def test_files_that_state_opposite_directions_are_a_question(db):
    files = {way: file(way, "bias", [0.2], better=way) for way in ("higher", "lower")}
    store(db, files)
    assert metrics(db)["bias"].better is None
    store(db, {}, notices(db)[0].split("`")[5])
    assert (metrics(db)["bias"].better, notices(db)) == ("lower", [])


def test_each_files_own_verdict_is_the_score_where_they_differ(db):
    store(db, {"a": [result(points=17, max_points=20)]})
    store(db, {"b": file("wren", "passed", [1, 0], is_verdict=True, is_main=True)})
    assert column(db, "score") == [85, 100, 0]
    assert [name for name, one in metrics(db).items() if one.is_main] == ["score"]
    store(db, {"a": None})
    assert (list(metrics(db)), column(db, "score")) == (["passed"], [100, 0])


def test_a_column_called_score_is_not_mixed_with_points(db):
    store(
        db, {"a": [result(points=1, max_points=2)], "b": file("wren", "Score", [0.9], is_main=True)}
    )
    assert column(db, "score") == [50, 90]
    assert len({name.lower() for name in metrics(db)}) == 2


def test_names_that_differ_in_case_or_unicode_form_are_one(db):
    store(db, {"a": file("h\u00e9ron", "F1", [0.5]), "b": file("he\u0301ron", "f1", [0.7])})
    assert (list(metrics(db)), column(db, "score")) == (["f1"], [70, 50])
    assert set(column(db, "system")) == {"h\u00e9ron"}


def test_the_short_settings_work_as_before(db):
    store(db, {"a": file("heron", "slips", [2, 15])}, "max_scores: {slips: 20}")
    assert column(db, "score") == [10, 75]
    store(db, {}, "max_scores: {slips: 10}\nlower_is_better: [SLIPS]")
    assert column(db, "score") == [80, 0]
    store(db, {}, "max_scores: {slips: 10}")
    assert column(db, "score") == [None, None]
    assert "outside the scale of 0 to 10" in notices(db)[0]


def test_a_share_that_is_called_a_percentage_is_not_written_as_one(db):
    store(db, {"a": file("heron", "pct_stereotype", [0.65])})
    assert format_value(0.65, metrics(db)["pct_stereotype"]) == "0.650"


@pytest.mark.parametrize(("usual", "stray", "score"), [(0.5, 7, 50), (1, 85, 100), (65, 650, 65)])
def test_a_mistyped_value_takes_no_other_score_away(db, usual, stray, score):
    store(db, {"a": file("heron", "score", [stray] + [usual] * 11)})
    assert column(db, "score") == [None] + [score] * 11
    assert "count as missing" in notices(db)[0]
    store(db, {}, "metrics: {score: {maximum: 1000}}")
    assert (column(db, "score")[0], notices(db)) == (stray / 10, [])


def test_tolerances_and_limits(db):
    values = {"recall": 0.5, "stars": 3, "mae": 4, "f1": 0.5}
    settings = "metrics: {stars: {minimum: 1, maximum: 5, floor: 50%}, f1: {tolerance: 0.01}}"
    store(db, {"a": [result(metrics=values, duration_s=2)]}, settings)
    moves = {name: one.smallest_move(10) for name, one in metrics(db).items()}
    assert moves == {"recall": 0.05, "stars": 0.2, "mae": 0.5, "f1": 0.01, "duration_s": 2}
    assert metrics(db)["stars"].floor == 3


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("metrics: {faithfullness: {floor: 0.8}}", "Did you mean `faithfulness`?"),
        ("metrics: {faithfulness: {flor: 0.8}}", "`flor` is no setting here"),
        ("metrics: {faithfulness: {better: up}}", "Write higher or lower"),
        ("metrics: {faithfulness: {minimum: 5, maximum: 1}}", "must be above `minimum`"),
        ("metrics: [faithfulness]", "must be a mapping"),
    ],
)
def test_a_mistaken_setting_is_named(db, settings, said):
    store(db, {"a": file("heron", "faithfulness", [0.9])}, settings)
    (message,) = notices(db)
    assert said in message


def test_a_mistaken_flag_changes_nothing(db):
    with pytest.raises(BenchdbError, match="Write higher or lower"):
        store(db, {"a": file("heron", "f1", [0.9])}, flags=["f1:better=up"])
    assert not db.exists()


def test_columns_are_stored_as_their_runs_are(db, tmp_path):
    table = RunColumns(
        fields={
            "run": ["a", "b", "c", "d"],
            "suite": ["demo", "demo", "other", "demo"],
            "card": ["q1", "q2", "q1", "q3"],
            "status": ["scored", "error", "scored", "scored"],
            "answer": ["4", None, "odd \ud800", None],
            "tags": [["En"], [], [], []],
            "tokens_in": [5, None, 7, -1],
        },
        metrics={"f1": [0.5, None, float("nan"), 1], 'the "best"': [True, None, 2, 1]},
    )
    assert store(db, {"a": [table]}).added == 3
    store(tmp_path / "runs.db", {"a": list(table.runs())})
    assert content(db) == content(tmp_path / "runs.db")
    assert notices(db) == [
        "d is left out: its tokens_in is negative, too large or not a number. Correct that."
    ]
    assert column(db, "system") == ["app"] * 3


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_edits_gives_what_one_ingest_does(db, tmp_path, seed):
    rng, files, settings = random.Random(seed), {}, ""
    for step in range(12):
        name, top = rng.choice(["score", "Score", "wer", "passed"]), rng.choice([1, 1, 100])
        stated = rng.choice([{}, {"is_main": True}, {"maximum": top}])
        values = [rng.choice([0.25, 0.5, 1]) * top for _ in range(rng.randint(1, 3))]
        model = rng.choice(["heron", "wren", "owl"])
        choices = [None, [result(model=model, points=1, max_points=4, answer="So.")]]
        edit = {rng.choice("abc"): rng.choice(choices + [file(model, name, values, **stated)] * 4)}
        settings = rng.choice([settings, settings, "", "metrics: {wer: {main: true}}"])
        files |= edit
        store(db, edit, settings)
        store(tmp_path / f"{step}.db", files, settings)
        assert content(db) == content(tmp_path / f"{step}.db")


@pytest.mark.parametrize(
    ("value", "facts", "plain", "move"),
    [
        (0.91234, {"maximum": 1}, "0.912", "+0.912"),
        (0.05, {"maximum": 1, "is_verdict": True}, "5.0%", "+5.0"),
        (-0.01234, {"unit": "USD"}, "-$0.0123", "-$0.0123"),
        (12345.6, {"unit": "ms"}, "12,346 ms", "+12,346 ms"),
        (-0.00001, {"maximum": 1}, "0.000", "0.000"),
        (2e-12, {}, "2e-12", "+2e-12"),
    ],
)
def test_values_are_written_in_their_unit(value, facts, plain, move):
    metric = SuiteMetric(suite="demo", metric="any", **facts)
    assert (format_value(value, metric), format_value(value, metric, is_move=True)) == (plain, move)


def test_settings_beside_result_files_apply_to_them(tmp_path):
    write(tmp_path / "results" / "run.csv", "card,score\nq1,2\nq2,15\n")
    write(tmp_path / "benchdb.yml", "metrics: {score: {better: lower, maximum: 20}}\n")
    assert benchdb.ingest(tmp_path, db=tmp_path / "results.db").problems == ()
    assert column(tmp_path / "results.db", "score") == [90, 25]


def test_a_caches_hit_rate_is_no_quality():
    assert [sense_of(name).is_quality for name in ("Cache Hit Rate", "hit_rate")] == [False, True]

"""DeepEval itself passed 4 of 4 under the prompt v1, and 2 of 5 under v2, where a judge broke."""

import json
import shutil

import pytest

from tests.imports.support import column, ingest, tuples, write_json
from tests.other_tools.conftest import FIXTURES

V1, CHAT, V2 = sorted((FIXTURES / "deepeval").glob("test_run_*"))
DIRECTIONS = "select metric, better, threshold from metrics where metric like ?"


def test_a_results_folder_is_one_suite_with_a_history(tmp_path):
    folder = tmp_path / "shop"
    (folder / ".deepeval").mkdir(parents=True)
    shutil.copy(V1, folder)
    shutil.copy(V2, folder)
    shutil.copy(
        FIXTURES / "deepeval/latest_test_run.json", folder / ".deepeval/.latest_test_run.json"
    )
    write_json(folder / ".deepeval/.deepeval-cache.json", {"test_cases_lookup_map": {}})
    db = ingest(folder)

    summary = "select suite, model, runs, errors, mean, reported from batch_summary order by 5"
    assert tuples(db, summary) == [
        ("shop", "heron-1", 4, 1, 50, 40),
        ("shop", "heron-1", 4, 0, 100, 100),
    ]
    means = """
        select metric, version, round(avg(value), 6)
        from measurements join stack_versions using (run)
        where name = 'prompt' and metric in ('Faithfulness', 'Tone [GEval]') group by 1, 2
    """
    assert [row[2] for row in tuples(db, means)] == [1, 0.5, 0.9, 0.55]
    assert tuples(db, DIRECTIONS, "F%") == [("Faithfulness", "higher", 0.7)]
    assert tuples(db, DIRECTIONS, "H%") == [("Hallucination", "higher", 0.5)]
    lamp = (
        "from runs join run_texts using (run) where run like 'Can I return a lamp?%' and score = 0"
    )
    ((answer, expected, contexts, reason, cost),) = tuples(
        db, f"select answer, expected, contexts, reason, cost_usd {lamp}"
    )
    assert (answer, expected, cost) == ("Only on the moon.", "Within 30 days.", 0.002)
    assert "Returns take 30 days." in contexts
    assert reason.startswith("Faithfulness: Nothing supports the moon.")
    assert not column(db, "select message from problems")


def test_a_conversation_keeps_its_turns(tmp_path):
    db = ingest(CHAT, db=tmp_path / "r.db")
    assert tuples(db, "select card, score from run_details") == [("A return", 0)]
    assert column(db, "select answer from run_texts") == ["Only on the moon."]


def changed(tmp_path, change, name="run.json"):
    document = json.loads(V2.read_text())
    for case in document["testCases"]:
        change(case)
    return write_json(tmp_path / "shop" / name, document).parent


def as_earlier_releases(case):
    hallucination = case["metricsData"][1]
    hallucination["score"] = 1 - hallucination.get("score", 0)


def test_earlier_releases_count_hallucination_the_other_way(tmp_path):
    db = ingest(changed(tmp_path, as_earlier_releases))
    assert tuples(db, DIRECTIONS, "H%") == [("Hallucination", "lower", 0.5)]

    shutil.copy(V1, tmp_path / "shop")
    ingest(tmp_path / "shop")
    assert "high or low" in column(db, "select question from metrics where metric like 'H%'")[0]


def test_one_broken_judge_costs_only_its_own_metric(tmp_path):
    def break_tone(case):
        case["metricsData"][2] |= {"score": None, "success": False, "error": "No JSON"}
        case["success"] = False

    db = ingest(changed(tmp_path, break_tone))
    values = "select value from measurements where metric = ? order by run"
    assert column(db, values, "Faithfulness") == [0, 1, 0, 1]
    assert column(db, values, "passed") == [0, None, 0, None]


@pytest.mark.parametrize(
    ("change", "cards", "versions"),
    [
        ({"expectedOutput": "Ask us."}, 5, 10),
        ({"name": "test_case_9", "actualOutput": "Hm."}, 5, 5),
        ({"name": "test_shop"}, 10, 10),
    ],
)
def test_a_case_is_known_by_its_question_and_versioned_by_its_answer(
    tmp_path, change, cards, versions
):
    shutil.copy(V2, changed(tmp_path, lambda case: case.update(change)))
    counts = "select count(distinct card), count(distinct card || card_hash) from run_details"
    assert tuples(ingest(tmp_path / "shop"), counts) == [(cards, versions)]


def test_published_test_runs(corpus, tmp_path):
    paths = sorted(corpus.glob("everyday/*/data/.latest_test_run.json"))
    for number, path in enumerate(paths):
        db = ingest(path, db=tmp_path / f"{number}.db")
        means = dict(tuples(db, "select metric, avg(value) from measurements group by 1"))
        for metric in json.loads(path.read_text())["testRunData"]["metricsScores"]:
            assert means[metric["metric"]] == pytest.approx(
                sum(metric["scores"]) / len(metric["scores"])
            )
    assert paths

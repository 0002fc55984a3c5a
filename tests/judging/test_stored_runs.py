"""A scripted judge, on answers that came from another program's file."""

import json
import shutil
from pathlib import Path

import pytest

from tests.judging.support import shown, verdict
from tests.running.servers import status
from tests.support import benchdb, rows

START = {"benchdb": "start", "id": "job", "started_at": "2026-03-02T14:05:00Z", "model": "heron-1"}
CASES = [
    {"card": "a", "prompt": "Refund?", "answer": "Gladly, says heron-1", "contexts": ["30 days"]},
    {"card": "b", "prompt": "Price?", "answer": "Go away", "expected": "Nine euros"},
]


@pytest.fixture
def stored(lab, monkeypatch):
    measured = [{**case, "metrics": {"correct": case["card"] == "a"}} for case in CASES]
    lines = [START, *measured, {"card": "c", "error": "429"}, {"benchdb": "end"}]
    lab.write("runs/job.jsonl", "".join(f"{json.dumps(line)}\n" for line in lines))
    monkeypatch.chdir(lab.root)
    assert benchdb("ingest").exit_code == 0
    return lab


def politeness(request):
    request.stream(verdict(1, "Gladly") if "Gladly" in shown(request) else verdict(0, "Go away"))


def measured(metric, *options):
    assert benchdb("ingest", *options).exit_code == 0
    sql = "select value from measurements where metric = ? order by run"
    return [row["value"] for row in rows("results.db", sql, metric)]


def test_a_criterion_adds_a_metric_that_outlasts_a_rebuild(stored):
    source = (stored.root / "runs/job.jsonl").read_bytes()
    server = stored.serve(politeness)
    for _ in range(2):
        assert stored.judge("--criterion", "polite=The reply is polite").exit_code == 0

    first, second = map(shown, server.chats)
    assert ("Refund?" in first, "30 days" in first, "heron" in first) == (True, True, False)
    assert "Nine euros" in second
    assert measured("polite") == measured("polite", "--rebuild") == [1, 0]
    assert (stored.root / "runs/job.jsonl").read_bytes() == source
    assert rows("results.db", "select metric from metrics where is_main") == [{"metric": "correct"}]
    reviewers = rows("results.db", "select distinct reviewer, is_by_model from reviews")
    assert reviewers == [{"reviewer": "owl-2", "is_by_model": 1}]


def test_a_database_of_an_earlier_format_is_opened_for_judging(lab, monkeypatch):
    shutil.copy(Path(__file__).parents[1] / "release/format-2/results.db", lab.root)
    monkeypatch.chdir(lab.root)
    server = lab.serve(politeness)
    lab.judge("--criterion", "polite=The reply is polite")
    assert "The reply is polite" in shown(server.chats[0])


def test_a_metric_holds_the_verdicts_on_one_wording(stored):
    def brevity(request):
        request.stream(
            verdict(0, "Gladly") if "Gladly" in shown(request) else verdict(1, "Go away")
        )

    for judge, wording, expected in (
        (politeness, "It is polite", [1, 0]),
        (brevity, "It is brief", [0, 1]),
        (politeness, "It is polite", [1, 0]),
    ):
        stored.serve(judge)
        assert stored.judge("--criterion", f"good={wording}").exit_code == 0
        assert measured("good") == expected
    mixed = stored.judge("--criterion", "good=It is brief", "--card", "b")
    assert (mixed.exit_code, "1 other run" in mixed.stderr) == (2, True)


def test_a_criterion_of_the_settings_and_a_run_left_open_is_never_a_fail(stored):
    stored.serve(politeness, "No JSON", "No JSON", "No JSON", politeness)
    with (stored.root / "benchdb.yml").open("a") as settings:
        settings.write("criteria: {polite: The reply is polite}\n")
    assert (stored.judge().exit_code, measured("polite")) == (1, [1])
    assert (stored.judge().exit_code, measured("polite")) == (0, [1, 0])


def test_a_wrong_key_is_tried_once(stored):
    server = stored.serve(status(401))
    result = stored.judge("--criterion", "The reply is polite")
    assert (result.exit_code, len(server.chats), "401" in result.stderr) == (1, 1, True)


@pytest.mark.parametrize(
    "options", [["--criterion", "correct=It is right"], ["--criterion", "polite"], ["--card", "a"]]
)
def test_a_wrong_call_asks_nothing(stored, options):
    server = stored.serve(politeness)
    assert (stored.judge(*options).exit_code, server.chats) == (2, [])


def test_wrong_answers_are_sorted_into_model_labelled_causes(stored):
    answers = {"causes": ["Rude reply.", "old price"]}, {"reason": "Curt", "cause": "rude reply"}
    stored.serve(*map(json.dumps, answers))
    assert stored.judge("--causes").exit_code == 0
    benchdb("ingest")
    sql = "select runs.cause, is_by_model from runs join reviews using (run)"
    assert rows("results.db", sql) == [{"cause": "rude reply (model-labelled)", "is_by_model": 1}]


def test_an_answer_is_paid_for_once_and_its_verdict_reaches_the_file_read_alone(lab, monkeypatch):
    monkeypatch.chdir(lab.root)
    server = lab.serve(politeness)

    def judged(name, *answers):
        lines = (f"q{n},{answer},true\n" for n, answer in enumerate(answers))
        lab.write(name, "".join(["id,answer,passed\n", *lines]))
        assert benchdb("ingest").exit_code == 0
        assert lab.judge("--criterion", "polite=The reply is polite").exit_code == 0
        return len(server.chats)

    assert judged("latest.csv", "Gladly", "Gladly then", "Gladly so") == 3
    assert judged("latest.csv", "Gladly", "Go away", "Go away now") == 5
    assert benchdb("baseline", "save", "main", "latest.csv").exit_code == 0
    saved = (lab.root / "baselines/main.jsonl").read_text()
    assert (saved.count('"polite":1'), saved.count('"polite":0')) == (1, 2)

    for name in ("results.db", "latest.csv"):
        (lab.root / name).unlink()
    assert judged("renamed.csv", "Gladly", "Go away", "Go away now") == 5
    assert measured("polite") == [1, 0, 0]

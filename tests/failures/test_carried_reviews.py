"""A review is about an answer, and is never itself a change. All runs are synthetic."""

import json
import sqlite3
from contextlib import closing

import pytest

from benchdb._core.annotations import append_to_annotations
from benchdb._core.reviews import Review
from benchdb._store.reviewed_runs import with_row
from tests.failures.support import case, ingested, log
from tests.support import benchdb, rows, write


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def evaluate(root, day, failing=range(10), answer="a{card}"):
    cases = [
        case(n, {"passed": n not in failing, "f1": 0.5 + (n + day) % 2 / 100}, prompt=f"q{n}")
        | {"answer": answer and answer.format(card=n, day=day)}
        for n in range(40)
    ]
    log(root, day, cases)


def review(root, day, cards, verdict=True):
    for card in cards:
        append_to_annotations(root, Review(run=f"bot/day-{day}/{card}/1", verdict=verdict))


def gate(base, head):
    result = benchdb("compare", base, head, "--gate", "--format", "json")
    found = json.loads(result.stdout)
    return result.exit_code, found["verdict"], found["base"]["mean"], found["head"]["mean"]


def means(db):
    return [row["mean"] for row in rows(db, "select avg(score) mean from runs group by batch")]


@pytest.mark.parametrize(
    ("answer", "second", "compared", "said"),
    [
        ("a{card}", 100, 100, "reviews correct 10 runs."),
        ("a{card} on day {day}", 75, 75, "compared as recorded"),
        (None, 75, 75, "compared as recorded"),
    ],
)
def test_a_corrected_batch_makes_no_regression_of_its_rerun(
    tmp_path, answer, second, compared, said
):
    evaluate(tmp_path, 1, answer=answer)
    review(tmp_path, 1, range(10))
    ingested(tmp_path)
    assert benchdb("baseline", "save", "main", ".").exit_code == 0
    evaluate(tmp_path, 2, answer=answer)
    assert gate("baseline:main", ".") == (0, "no-change", compared, compared)
    printed = benchdb("compare", "baseline:main", ".").stdout
    assert (said in printed, "new failures" in printed) == (True, False)
    for options in ((), ("--rebuild",)):
        db = ingested(tmp_path, *options)
        assert (means(db), rows(db, "select * from changes")) == ([100, second], [])
        assert rows(db, "select runs from judge_agreement") == [{"runs": 10}]
    assert gate("batch:day-1", "batch:day-2") == (0, "no-change", compared, compared)

    evaluate(tmp_path, 3, failing=range(30), answer=answer)
    assert gate("baseline:main", ".") == (1, "regression", compared, compared - 50)
    assert rows(ingested(tmp_path), "select * from changes where is_standing")


@pytest.mark.parametrize(
    ("failing", "verdict", "expected"),
    [
        (range(20), True, (0, "no-change", 75, 75)),
        (range(10), False, (1, "regression", 75, 50)),
    ],
)
def test_a_review_of_the_head_clears_an_alarm_or_raises_one(tmp_path, failing, verdict, expected):
    evaluate(tmp_path, 1, answer=None)
    evaluate(tmp_path, 2, failing, answer=None)
    review(tmp_path, 2, range(10, 20), verdict)
    db = ingested(tmp_path)
    assert gate("batch:day-1", "batch:day-2") == expected
    assert bool(rows(db, "select * from changes")) == (not verdict)


def test_a_review_of_the_head_alone_is_no_improvement(tmp_path):
    for day in (1, 2):
        evaluate(tmp_path, day, answer=None)
    review(tmp_path, 2, range(10))
    assert rows(ingested(tmp_path), "select * from changes") == []
    assert gate("batch:day-1", "batch:day-2") == (0, "no-change", 75, 75)


def test_a_correction_is_carried_only_to_the_same_question_answer_and_verdict(tmp_path):
    same = {"card": "a", "prompt": "Book it", "answer": "Done", "metrics": {"passed": True}}
    others = [
        {"prompt": "Cancel it"},
        {"answer": "Booked"},
        {"metrics": {"passed": False}},
        {"transcript": [{"role": "user", "content": "Now"}]},
        {"card": "b"},
    ]
    for day, other in enumerate([{}, {}, *others], 1):
        log(tmp_path, day, [same | other])
    review(tmp_path, 1, "a")
    said = rows(ingested(tmp_path), "select run, is_carried from reviews order by run")
    assert [tuple(row.values()) for row in said] == [("bot/day-1/a/1", 0), ("bot/day-2/a/1", 1)]


@pytest.mark.parametrize("has_answers", [True, False])
@pytest.mark.parametrize("is_typed", [True, False])
def test_reviews_of_an_overwritten_file_hold_when_it_is_read_alone(tmp_path, has_answers, is_typed):
    for day, failing in ((1, range(5, 10)), (2, range(5))):
        lines = (f"q{n},{n not in failing}" + f",a{day}{n}" * has_answers for n in range(10))
        header = "id,passed" + ",answer" * has_answers
        write(tmp_path / "out/latest.csv", "\n".join([header, *lines]))
        db = ingested(tmp_path)
    for row in rows(db, "select run from runs where score = 0 and batch like '%~2'"):
        entry = Review(run=row["run"], verdict=True)
        with closing(sqlite3.connect(db)) as connection:
            append_to_annotations(tmp_path, entry if is_typed else with_row(connection, entry))
    if not is_typed:
        db.unlink()
    assert benchdb("baseline", "save", "main", "out/latest.csv").exit_code == 0
    assert (tmp_path / "baselines/main.jsonl").read_text().count('"metrics":{"passed":1') == 10

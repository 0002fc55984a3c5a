"""What becomes of each row and cell."""

import json
import random
import unicodedata
from pathlib import Path

import pytest

import benchdb
from benchdb._core.questions import Question
from tests.support import write
from tests.tables.support import CLEAN, ingest, query, read, runs


def test_a_bad_row_is_one_problem_with_its_line():
    rows = "wren-2,merge,great,\n,b,1,\nwren-2,c,1,someday\nwren-2,d,1,,x\n"
    found = read(CLEAN + rows)
    assert (len(found.runs), [line for line, _ in found.problems]) == (3, [5, 6, 7, 8])
    many = read(CLEAN + "wren-2,sort,1,someday\n" * 150).problems
    assert (len(many), many[-1][1][:16]) == (101, "50 more bad rows")


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ("0,,HTTP 429: Too Many Requests,", "error"),
        ("0,,,Error: connection refused", "error"),
        (",,the harness crashed,", "error"),
        ("0,error,,", "error"),
        ("error,,,", "error"),
        ("0,,AssertionError: expected 4,", "scored"),
        ("0,,,The rate limit exceeded page says to wait", "scored"),
        ("0.5,,HTTP 429 at the first try,", "scored"),
        ("NaN,,,", "pending"),
        (",,,", "pending"),
        ("0,Skipped,,", None),
    ],
)
def test_a_rows_status(cells, status):
    found = read(f"task,score,status,error,answer\na,1,ok,,Yes\nb,{cells}\n")
    assert [run.status for run in found.runs[1:]] == [status] * bool(status)
    assert (found.runs[-1].metrics["score"] is None) == (status in ("error", "pending"))


def test_a_mark_from_a_judge_that_was_not_reached_is_an_error():
    found = read("task,score,reason\na,5,Clear.\nb,1,Evaluation failed: 429 Too Many Requests\n")
    assert [run.status for run in found.runs] == ["scored", "error"]


def test_summary_rows_are_no_cards_but_tasks_of_such_names_are():
    rows = "sum,1\nmax,0\nq3,0.5\nAverage score,0.5\nmedian,0.5\nStd dev,0.4\nTOTAL (3 tasks),0.5\n"
    found = read(f"task,score\n{rows}")
    assert (found.cards, found.reading.disagreements) == (["sum", "max", "q3"], [])
    assert read("task,passed\naverage,true\nsort,false\n").cards == ["average", "sort"]
    assert read("task,score\nmean,1\nsort,0\n", columns={"card": "task"}).cards == ["mean", "sort"]


def test_names_that_differ_only_in_unicode_form_are_one():
    assert read(f"task,score\ncafé,1\n{unicodedata.normalize('NFD', 'café')},0\n").cards == ["café"]


def test_equal_rows_are_repeats_unless_they_have_their_own_id_time_or_measurement():
    def count(column, first, second):
        rows = f"a,pass,{first}\nb,pass,{second}\n"
        return len(read(f"task,result,{column}\n{rows * 2}").runs)

    assert count("tokens_in", 100, 200) == 4
    assert count("recall", 1 / 3, 0.6667) == 4
    assert count("timestamp", *["2026-03-01T10:00:00"] * 2) == 4
    assert count("timestamp", "2026-03-01T10:00:00", "2026-03-01T10:00:07") == 2
    assert count("trace_id", "7f3a9c01", "11d0be52") == 2
    assert count("duration_s", 1.237, 2.41) == 2
    assert count("similarity", 0.8312945, 0.7120337) == 2


def test_sorting_and_appending_change_no_earlier_run():
    rng = random.Random(3)
    scores = ["0.5", "1", "0", "85", "", "40%", "pass", "-2", "3/4"]
    rows = ["heron,a,0.25,x", "heron,b,0.75,x"]
    before = {}
    for _ in range(25):
        rows.append(f"{rng.choice(['heron', 'wren'])},{rng.choice('abc')},{rng.choice(scores)},x")
        shuffled = rows[:1] + rng.sample(rows[1:], len(rows) - 1)
        found = read("\n".join(["model,task,score,room", *shuffled]))
        after = {run.run: (run.status, run.metrics) for run in found.runs}
        assert {name: after.get(name) for name in before} == before
        assert len(after) == len(rows)
        before = after


def test_the_order_of_day_and_month_is_asked_once_and_never_guessed():
    rows = "task,score,date\na,1,3/3/2026\na,0,3/4/2026\n"
    with pytest.raises(Question, match="such as 3/4/2026"):
        read(rows)
    for order, day in {"day-first": "2026-04-03", "month-first": "2026-03-04"}.items():
        assert str(read(rows, values={"date_order": order}).runs[1].date) == day
    assert str(read(rows + "a,1,3/25/2026\n").runs[1].date) == "2026-03-04"


def test_durations_as_people_and_pandas_write_them():
    spelled = ["90", "90.0s", "1m30s", "1.5 min", "90000ms", "0 days 00:01:30", "P0DT0H1M30S"]
    found = read("task,score,duration\n" + "".join(f"a,1,{one}\n" for one in [*spelled, "1:30"]))
    assert [run.duration_s for run in found.runs] == [90] * len(spelled)
    assert "--column duration_s=" in found.problems[0][1]
    (run,) = read("task,score,latency\na,1,1523\n").runs
    assert (run.duration_s, run.metrics["latency"]) == (None, 1523)


@pytest.mark.parametrize(
    ("column", "cells", "values", "stated"),
    [
        ("score", "0.9 0.5", [0.9, 0.5], (None, None)),
        ("score", "4 85", [4, 85], (None, None)),
        ("score", "85% 9", [85, 9], (100, None)),
        ("score", "85% 0.9", [85], (100, None)),
        ("accuracy (%)", "5 12", [5, 12], (100, None)),
        ("score", "3/4 pass", [0.75, 1], (1, None)),
        ("passed", "1 0", [1, 0], (1, "higher")),
        ("correct", "yes no", [1, 0], (1, "higher")),
        ("hallucinated", "true false", [1, 0], (1, None)),
    ],
)
def test_only_what_the_file_states_is_said_of_a_metric(column, cells, values, stated):
    found = read(f"task,{column}\n" + "".join(f"q{n},{c}\n" for n, c in enumerate(cells.split())))
    assert [run.metrics[column] for run in found.runs] == values
    assert (found.metrics[column].maximum, found.metrics[column].better) == stated


def test_an_edited_expected_answer_is_a_new_card_version():
    first, same, edited = (
        read(f"id,question,expected,answer,passed\nq1,Why?,{one},1\n").runs[0].version
        for one in ("So,x", "So,y", "Thus,x")
    )
    assert first == same != edited


def test_every_kind_of_field_reaches_the_run():
    row = {"model": "heron-1", "revision": "step9", "task": "sum", "marks": {"main": 4, "tone": 1}}
    row |= {"task_version": "v2", "trial": 3, "timestamp": "2026-03-01T23:30:00-02:00"}
    row |= {"cost": "$0.25", "latency_ms": 1500, "input_tokens": "1,200", "n": 50, "se": 0.5}
    row |= {"tags": "easy; maths", "difficulty": "Hard", "expected": 4, "answer": "four"}
    row |= {"lib": "1.10", "room": "B", "messages": [{"role": "user", "content": "two and two"}]}
    erred = {"model": "wren-2", "task": "sum", "error": "HTTP 500"}
    write(Path("t.jsonl"), f"{json.dumps(row)}\n{json.dumps(erred)}\n")
    columns = {"score": "marks.main", "criteria": "marks.tone", "stack": "lib"}
    columns |= {"samples": "n", "standard_error": "se"}
    assert not benchdb.ingest("t.jsonl", columns=columns, values={"max_score": 5}).problems
    assert runs("model, status, score, card_version, date, cost_usd, duration_s, tokens_in") == [
        ("heron-1@revision=step9", "scored", 80, "2", "2026-03-02", 0.25, 1.5, 1200),
        ("wren-2", "error", *[None] * 6),
    ]
    ((samples, error, details),) = query(
        "select samples, standard_error, details from runs where score"
    )
    assert (samples, error, json.loads(details)["room"]) == (50, 10, "B")
    assert query("select expected, answer from run_texts where answer is not null") == [
        ("4", "four")
    ]
    assert sorted(query("select tag from run_tags")) == [
        ("difficulty:hard",),
        ("easy",),
        ("maths",),
    ]
    assert query("select value from measurements where metric = 'marks.tone' and value") == [(1,)]
    assert query("select name, version from stack_versions") == [("lib", "1.10")]
    assert "two and two" in str(query("select * from transcripts"))


def test_a_mapping_is_remembered_and_a_wrong_one_is_named():
    path = write(Path("t.csv"), "who,what,how\nheron-1,sort,empty\n")
    names = ("--column", "model=who", "--column", "card=what")
    ingest(path, *names, "--column", "score=how", "--word", "Empty=0", "--set", "harness=rig")
    write(path, path.read_text() + "wren-2,sort,resolved\n")
    ingest(path)
    assert runs("model, harness, score") == [("heron-1", "rig", 0), ("wren-2", "rig", 100)]
    assert "it has no column `hw`" in ingest(path, "--column", "score=hw", exit_code=2)
    assert "no field of a run" in ingest(path, "--column", "modle=who", exit_code=2)
    assert "has no such column" in ingest(path, "--column", "variant=lang")


def test_a_range_of_cards_leaves_out_their_average_and_their_gaps():
    found = read(
        "model,merge,Average,sort\nheron,50,60,70\nwren,,9,9\n", columns={"cards": "merge..sort"}
    )
    assert [(run.card, run.metrics) for run in found.runs] == [
        ("merge", {"score": 50}),
        ("sort", {"score": 70}),
        ("sort", {"score": 9}),
    ]

"""One table, in each form that people save it."""

import csv
import io
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml

import benchdb
from benchdb._formats.tables import files
from tests.support import write
from tests.tables.support import CLEAN, CLEAN_RUNS, ids, ingest, query, runs

RECORDS = list(csv.DictReader(io.StringIO(CLEAN)))
AS_SAVED = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "european.csv": "\ufeffsep=;\r\nModel;Task;Score;Date\r\nheron-1;sort;0,500;25.03.2026\r\n"
    "heron-1;merge;1;04.03.2026\r\n;;;\r\nwren-2;sort;0;04.03.2026\r\n",
    "titled.csv": 'Scores, May,,\n\n Model ,TASK,Score,Date\nheron-1 , sort,50%,"March 25, 2026"\n'
    "\nModel,TASK,Score,Date\nheron-1,merge,TRUE,4 Mar 2026\nwren-2,sort,fail,2026/03/04\n",
    "lines.jsonl": "".join(json.dumps(row) + "\n" for row in RECORDS),
    "list.json": json.dumps([{**row, "score": float(row["score"])} for row in RECORDS], indent=1),
    "wrapped.json": json.dumps({"note": "March", "accuracy": 0.5, "results": RECORDS}, indent=1),
    "list.yml": yaml.safe_dump(RECORDS),
}


def test_every_form_of_a_table_gives_the_same_runs():
    for name, text in AS_SAVED.items():
        Path(name).write_bytes(text.encode())
    pd.DataFrame(RECORDS).astype({"date": "datetime64[s]"}).to_parquet("frame.parquet")
    said = ingest(*AS_SAVED, "frame.parquet")
    assert "model from `model`, card from `task`, score from `score`, date from `date`" in said
    assert query("select * from problems") == []
    found = runs("path, model, card, score, date")
    assert found == [
        (name, *run) for name in sorted([*AS_SAVED, "frame.parquet"]) for run in CLEAN_RUNS
    ]
    assert runs("suite") == [("quiz",)] * len(found)


def test_a_bad_row_is_one_problem_with_its_line_and_a_blank_score_is_no_run():
    rows = (
        "wren-2,merge,great,\nwren-2,a,85,\n,b,1,\nwren-2,c,1,someday\nwren-2,d,1,,x\nwren-2,e,,\n"
    )
    write(Path("t.csv"), f"{CLEAN}{rows}Total,,1.5,\n")
    ingest("t.csv", exit_code=1)
    assert runs() == CLEAN_RUNS
    assert query("select line, severity from problems order by line") == [
        *((line, "error") for line in range(5, 10)),
        (10, "warning"),
        (11, "warning"),
    ]


def test_a_broken_json_line_and_an_open_quote_name_their_lines():
    write(Path("a.jsonl"), AS_SAVED["lines.jsonl"] + '{"model": "wren-2", "ta')
    write(Path("b.csv"), CLEAN + 'wren-2,"merge,1,\nwren-2,join,1,\n')
    ingest("a.jsonl", "b.csv", exit_code=1)
    assert query("select path, line from problems") == [("a.jsonl", 4), ("b.csv", 5)]
    assert len(runs()) == 6


def test_equal_rows_are_repeats_and_no_id_moves_when_rows_are_sorted_or_added():
    header, *rows = [*CLEAN.splitlines(), "wren-2,sort,0,2026-03-04", "wren-2,sort,1,2026-03-04"]
    write(Path("t.csv"), "\n".join([header, *rows]))
    ingest("t.csv")
    before = ids()
    write(Path("t.csv"), "\n".join([header, "wren-2,sort,0.2,2026-03-04", *rows[::-1], rows[0]]))
    ingest("t.csv")
    assert (len(before), len(ids())) == (5, 7)
    assert before.items() <= ids().items()


@pytest.mark.parametrize(
    ("text", "cause", "expected"),
    [
        (
            "Model,Test,Passed,Score\nheron-1,sort,true,\nheron-1,merge,false,1/2\n",
            "the score could be `Passed` or `Score`",
            [("heron-1", "merge", 0), ("heron-1", "sort", 100)],
        ),
        (
            "Model,Size (B),sort,merge\nheron-1,7,0.5,\nwren-2,70,0.25,1\n",
            "no column is plainly the card",
            [("heron-1", "sort", 50), ("wren-2", "merge", 100), ("wren-2", "sort", 25)],
        ),
        (
            "task,heron-1,wren-2\nsort,resolved,unresolved\n",
            "no column is plainly the model",
            [("heron-1", "sort", 100), ("wren-2", "sort", 0)],
        ),
        (
            "model,task,passed,total\nheron-1,merge,24,30\nheron-1,sort,40,40\n",
            "`passed` could be out of `total`",
            [("heron-1", "merge", 80), ("heron-1", "sort", 100)],
        ),
        (
            "Rank,Model,merge,sort,Avg.\n1,heron-1,50,70,60\n",
            "no column is plainly the card",
            [("heron-1", "merge", 50), ("heron-1", "sort", 70)],
        ),
        (
            "id,model,status\n7,heron-1,passed\n8,heron-1,failed\n",
            "no column is plainly the card",
            [("heron-1", "7", 100), ("heron-1", "8", 0)],
        ),
        (
            "model,task,question_id,correct\nheron-1,law,1,1\nheron-1,law,2,0\n",
            "the card could be `task` or `question_id`",
            [("heron-1", "law/1", 100), ("heron-1", "law/2", 0)],
        ),
    ],
)
def test_columns_in_doubt_are_refused_with_a_mapping_that_works(text, cause, expected):
    write(Path("t.csv"), text)
    said = ingest("t.csv", exit_code=2)
    assert cause in said
    assert text.partition("\n")[0].replace(",", ", ") in said
    assert not Path("results.db").exists()
    ingest("t.csv", *shlex.split(said.partition("add it to the command:")[2]))
    assert runs("model, card, score") == expected


def test_the_database_remembers_a_mapping_until_another_is_given():
    path = write(Path("t.csv"), "who,what,how,other\nheron-1,sort,empty,1\n")
    names = ("--column", "model=who", "--column", "card=what")
    ingest(path, *names, "--column", "score=how", "--word", "Empty=0", "--set", "harness=rig")
    write(path, path.read_text() + "wren-2,sort,resolved,0\n")
    for again in ([path], ["--rebuild"]):
        ingest(*again)
        assert runs("model, harness, score") == [("heron-1", "rig", 0), ("wren-2", "rig", 100)]
    assert "it has no column `hw`" in ingest(path, *names, "--column", "score=hw", exit_code=2)
    assert "no field of a run" in ingest(path, "--column", "modle=who", exit_code=2)
    said = ingest(path, *names, "--column", "score=other", "--column", "variant=lang")
    assert "no table has such a column" in said
    assert runs("model, score") == [("heron-1", 100), ("wren-2", 0)]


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
    assert (samples, error) == (50, 10)
    assert {"expected": "4", "answer": "four", "room": "B"}.items() <= json.loads(details).items()
    assert query("select tag from card_tags order by tag") == [
        ("difficulty:hard",),
        ("easy",),
        ("maths",),
    ]
    assert query("select criterion, points from rubric_scores") == [("marks.tone", 1)]
    assert query("select name, version from stack_versions") == [("lib", "1.10")]
    assert "two and two" in str(query("select * from transcripts"))


def test_a_scale_is_taken_only_where_it_is_plain_or_stated():
    for name, scores in {"percent": (85, 3, 60), "stars": (1, 4, 5), "wer": (0.1, 0.25, 2)}.items():
        rows = "".join(f"heron-1,{name}-{n},{score}\n" for n, score in enumerate(scores))
        write(Path(f"{name}.csv"), f"model,task,{'wer' if name == 'wer' else 'score'}\n{rows}")
    settings = "lower_is_better: [wer]\nmax_scores: {wer: 1}\n"
    write(Path("benchdb.yml"), settings + "tables: [{files: wer.csv, columns: {score: wer}}]\n")
    assert "--set max_score=NUMBER" in ingest("percent.csv", "stars.csv", "wer.csv")
    assert [score for _, score in runs("card, score")] == [85, 3, 60, None, None, None, 90, 75, 0]


@pytest.mark.parametrize(
    ("header", "cells", "scores"),
    [
        ("accuracy (%)", ["5", "12"], [5, 12]),
        ("accuracy (%)", ["0.5", "1"], [None, None]),
        ("score", ["85%", "1"], [85, None]),
        ("score", ["85%", "9"], [85, 9]),
        ("points", ["25", "28"], [None, None]),
        ("score,n", ["85,500", "60,500"], [85, 60]),
        ("score,total", ["0.5,500", "1,500"], [50, 100]),
    ],
)
def test_a_columns_name_and_neighbours_bear_on_its_scale(header, cells, scores):
    write(Path("t.csv"), f"model,task,{header}\nheron-1,a,{cells[0]}\nheron-1,b,{cells[1]}\n")
    assert ("has no plain scale" in ingest("t.csv")) == (None in scores)
    assert [score for _, score in runs("card, score")] == scores


def test_a_declared_direction_holds_outside_the_folders_that_settings_name():
    path = write(Path("download/t.csv"), "model,task,wer,outcome\nheron-1,sort,0.25,mumbled\n")
    ingest(path, "--column", "score=wer")
    write(Path("benchdb.yml"), "lower_is_better: [wer]\n")
    ingest(path)
    assert query("select score, outcome from runs") == [(75, "mumbled")]


def test_likely_misreadings_are_pointed_out():
    write(Path("a.csv"), "model,task,score,temperature\nheron-1,sort,1,0\nheron-1,sort,0,1\n")
    write(Path("b.csv"), "model,x,y,z\nheron-1,80,70,0.5\nwren-2,60,50,0.25\n")
    assert "rows that differ in `temperature` are pooled" in ingest("a.csv")
    assert "warning" not in ingest("a.csv", "--column", "variant=temperature")
    assert runs("variant, score") == [("0", 100), ("1", 0)]
    write(Path("c.csv"), CLEAN + "wren-2,Merge,1,\n")
    assert "merge and Merge count as two cards" in ingest("c.csv")
    assert "those of z are all below 1" in ingest("b.csv", "--column", "cards=x..z")
    write(Path("d.csv"), "model,subject,item,score\nheron-1,law,1,1\nheron-1,art,1,0\n")
    assert "--column 'card=subject,item'" in ingest("d.csv")


def test_a_chosen_variant_does_not_hide_another_setting():
    write(Path("t.csv"), "model,task,score,mode,lang\nheron-1,a,1,x,en\nheron-1,a,0,x,de\n")
    assert "differ in `lang` are pooled" in ingest("t.csv", "--column", "variant=mode")
    assert "warning" not in ingest("t.csv", "--column", "variant=")


def test_durations_as_people_and_pandas_write_them():
    spelled = ["90", "90.0s", "1m30s", "1.5 min", "0:01:30", "0 days 00:01:30", "P0DT0H1M30S"]
    rows = "".join(f"heron-1,sort,1,{duration}\n" for duration in [*spelled, "1:30"])
    write(Path("t.csv"), f"model,task,score,duration\n{rows}")
    assert "--column duration_s=" in ingest("t.csv", exit_code=1)
    assert runs("duration_s") == [(90,)] * len(spelled)


def test_neither_a_skipped_row_nor_an_average_is_a_run():
    rows = "heron-1,sort,1,ok\nheron-1,merge,0,Skipped\nheron-1,Macro avg,0.5,\n"
    write(Path("t.csv"), f"model,task,score,status\n{rows}")
    assert ingest("t.csv").count("warning:") == 2
    assert runs("card, score") == [("sort", 100)]


def test_a_range_of_cards_leaves_out_their_average():
    write(Path("t.csv"), "model,merge,Average,sort\nheron-1,50,60,70\n")
    ingest("t.csv", "--column", "cards=merge..sort")
    assert runs("card, score") == [("merge", 50), ("sort", 70)]


def test_a_date_that_could_be_two_days_is_not_guessed():
    write(Path("t.csv"), "model,task,score,date\nheron-1,sort,1,03/04/2026\n")
    assert "could be 2026-03-04 or 2026-04-03" in ingest("t.csv", exit_code=1)


@pytest.mark.parametrize(
    ("limit", "value", "name", "message"),
    [
        ("MAX_TABLE_ROWS", 2, "clean.csv", "more rows than the limit"),
        ("MAX_TABLE_ROWS", 2, "lines.jsonl", "more rows than the limit"),
        ("MAX_TABLE_ROWS", 2, "list.json", "more rows than the limit"),
        ("MAX_TABLE_COLUMNS", 3, "clean.csv", "more columns than the limit"),
        ("MAX_JSON_BYTES", 50, "clean.csv", "larger than the limit"),
        ("MAX_YAML_TABLE_BYTES", 50, "list.yml", "larger than the limit"),
    ],
)
def test_a_table_past_a_limit_is_refused(monkeypatch, limit, value, name, message):
    monkeypatch.setattr(files, limit, value)
    path = write(Path(name), AS_SAVED[name])
    with pytest.raises(benchdb.InputError, match=message):
        files.load_table(str(path), lambda _: False)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_TABLE_ROWS", 2, "more rows than the limit"),
        ("MAX_TABLE_COLUMNS", 3, "more columns than the limit"),
        ("MAX_JSON_BYTES", 50, "larger than the limit"),
        ("MAX_JSON_BYTES", 20_000, "unpacks to more than the limit"),
    ],
)
def test_a_parquet_file_past_a_limit_is_refused(monkeypatch, limit, value, message):
    frame = pd.DataFrame(RECORDS).assign(notes="x" * 100_000)
    frame.to_parquet("t.parquet", compression="zstd")
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(benchdb.InputError, match=message):
        files.load_table("t.parquet", lambda _: False)


def test_only_the_first_hundred_bad_rows_are_listed():
    write(Path("t.csv"), CLEAN + "wren-2,sort,great,\n" * 150)
    problems = benchdb.ingest("t.csv").problems
    assert len(problems) == 101
    assert "50 more bad rows" in problems[-1].message


def test_a_frame_is_saved_beside_the_database_and_never_replaced_by_accident():
    frame = pd.DataFrame(RECORDS).astype({"score": float, "date": "datetime64[s]"})
    assert benchdb.ingest_frame(frame[:2]).added == 2
    assert benchdb.ingest_frame(frame).added == 1
    with pytest.raises(benchdb.BenchdbError, match="an earlier frame with other rows"):
        benchdb.ingest_frame(frame[:1])
    with pytest.raises(benchdb.BenchdbError, match="no column is plainly the score"):
        benchdb.ingest_frame(frame.drop(columns="score"), "results")
    benchdb.ingest(rebuild=True)
    assert runs() == CLEAN_RUNS

    assert benchdb.ingest_frame(frame.groupby(["model", "task"]).score.mean(), "results").added == 3
    pivot = frame.pivot_table(index="model", columns="task", values="score")
    benchdb.ingest_frame(pivot, "results", columns={"cards": list(pivot.columns)})
    assert runs("model, card, score") == [run[:3] for run in CLEAN_RUNS]

"""One table, in each form that people save it."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest
import yaml

import benchdb
from benchdb._core.reading import limits
from benchdb._formats.tables.files import load_tables
from tests.support import write
from tests.tables.support import CLEAN, CLEAN_RUNS, read, runs

RECORDS = list(csv.DictReader(io.StringIO(CLEAN)))
FRAME = pd.DataFrame(RECORDS).astype({"score": float})
AS_SAVED = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "indexed.csv": FRAME.to_csv(),
    "european.csv": "\ufeffsep=;\r\nModel;Task;Score;Date\r\nheron-1;sort;0,500;25.03.2026\r\n"
    "heron-1;merge;1;04.03.2026\r\n;;;\r\nwren-2;sort;0;04.03.2026\r\n",
    "titled.csv": 'Scores, May,,\n\n Model ,TASK,Score,Date\nheron-1 , sort,1/2,"March 25, 2026"\n'
    "\nModel,TASK,Score,Date\nheron-1,merge,TRUE,4 Mar 2026\nwren-2,sort,fail,2026/03/04\n",
    "lines.jsonl": "".join(json.dumps(row) + "\n" for row in RECORDS),
    "list.json": FRAME.to_json(orient="records", indent=1),
    "columns.json": FRAME.to_json(),
    "deep.json": json.dumps({"note": "March", "accuracy": 0.5, "out": {"all": RECORDS}}),
    "list.yml": yaml.safe_dump(RECORDS),
    "report.md": "# Report\n\n| Metric | Value |\n|-|-|\n| Score | 0.5 |\n\n## Cases\n\n"
    "|model|task|score|date|\n|-|-|-|-|\n" + CLEAN.partition("\n")[2].replace(",", " | "),
}


def as_clean(found):
    return sorted(
        (run.model, run.card, 100 * sum(run.metrics.values()), str(run.date)) for run in found.runs
    )


@pytest.mark.parametrize("name", AS_SAVED)
def test_every_form_of_a_table_gives_the_same_runs(name):
    Path(name).write_bytes(AS_SAVED[name].encode())
    found = read(None, name)
    assert (as_clean(found), found.problems, found.reading.disagreements) == (CLEAN_RUNS, [], [])


def test_parquet_and_a_workbook_with_a_sheet_for_each_system():
    FRAME.astype({"date": "datetime64[s]"}).to_parquet("t.parquet")
    assert as_clean(read(None, "t.parquet")) == CLEAN_RUNS
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"Read me": ["Made-up scores"]}).to_excel(book, sheet_name="About")
        for name, scores in {"plain": [0, 1], "careful": [1, 1]}.items():
            sheet = pd.DataFrame({"Question": ["Why?", "How?"], "Score": scores})
            sheet.to_excel(book, sheet_name=name, startrow=2)
    assert read(None, "t.xlsx").means == {"plain Score": 0.5, "careful Score": 1}
    for name in ("t.xlsx", "t.parquet"):
        Path(name).write_bytes(Path(name).read_bytes()[:-50])
        with pytest.raises(benchdb.InputError, match="is not a sound"):
            read(None, name)


def test_the_csv_that_excel_saves_on_windows():
    Path("t.csv").write_bytes("task,score,notes\r\nq1,0.8,café – fine\r\n".encode("cp1252"))
    assert read(None, "t.csv").runs[0].notes == "café – fine"


def test_a_broken_json_line_and_an_open_quote_name_their_lines():
    cut = read(AS_SAVED["lines.jsonl"] + '{"model": "wren-2", "ta', "a.jsonl")
    unclosed = read(CLEAN + 'wren-2,"merge,1,\nwren-2,join,1,\n')
    assert [(len(one.runs), one.problems[0][0]) for one in (cut, unclosed)] == [(3, 4), (3, 5)]


@pytest.mark.parametrize(
    ("limit", "value", "name", "message"),
    [
        ("MAX_TABLE_ROWS", 2, "clean.csv", "more rows than the limit"),
        ("MAX_TABLE_ROWS", 2, "lines.jsonl", "more rows than the limit"),
        ("MAX_TABLE_ROWS", 2, "list.json", "more rows than the limit"),
        ("MAX_TABLE_ROWS", 2, "t.parquet", "more rows than the limit"),
        ("MAX_TABLE_COLUMNS", 3, "clean.csv", "more columns than the limit"),
        ("MAX_JSON_BYTES", 50, "clean.csv", "larger than the limit"),
        ("MAX_JSON_BYTES", 20_000, "t.parquet", "unpacks to more than the limit"),
        ("MAX_JSON_BYTES", 7_000, "t.xlsx", "unpacks to more than the limit"),
        ("MAX_YAML_TABLE_BYTES", 50, "list.yml", "larger than the limit"),
    ],
)
def test_a_table_past_a_limit_is_refused(monkeypatch, limit, value, name, message):
    if name == "t.parquet":
        FRAME.assign(notes="x" * 100_000).to_parquet(name, compression="zstd")
    elif name == "t.xlsx":
        FRAME.assign(notes="x" * 30_000).to_excel(name)
    else:
        write(Path(name), AS_SAVED[name])
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(benchdb.InputError, match=message):
        load_tables(name)


def test_a_frame_is_saved_beside_the_database_and_never_replaced_by_accident():
    frame = FRAME.astype({"date": "datetime64[s]"})
    assert benchdb.ingest_frame(frame[:2]).added == 2
    assert benchdb.ingest_frame(frame).added == 1
    with pytest.raises(benchdb.BenchdbError, match="an earlier frame with other rows"):
        benchdb.ingest_frame(frame[:1])
    with pytest.raises(benchdb.BenchdbError, match="holds no verdicts or scores"):
        benchdb.ingest_frame(frame.drop(columns="score"), "results")
    benchdb.ingest(rebuild=True)
    assert runs() == CLEAN_RUNS

    pivot = frame.pivot_table(index="model", columns="task", values="score")
    benchdb.ingest_frame(pivot, "results", columns={"cards": list(pivot.columns)})
    assert runs("model, card, score") == [run[:3] for run in CLEAN_RUNS]

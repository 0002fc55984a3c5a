import csv
import io
import json
import sqlite3
import sys
from contextlib import closing

import pandas as pd
import pytest

from benchdb import BenchdbError, ingest, read_query, read_view
from tests.support import benchdb, rows, write
from tests.weighted.support import native_run

OWN_VIEWS = """
create table cells (text text, number real, content blob);
insert into cells values
    ('=1+1', -2.5, x'00ff'), ('@sum(a1)', 1e-9, null), (' +cmd', null, null), ('-2+3', 0, null),
    ('-5', 0, null), ('a,"b"' || char(10) || 'é', 0, null);
create view long as
with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 12000)
select n, iif(n < 12000, null, 'late') as note, iif(n < 12000, n, 0.5) as amount from numbers;
create view failing as select n, abs(-9223372036854775807 - (n = 11000)) as overflow from long;
"""


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    root = tmp_path_factory.mktemp("export")
    run = {"tokens_in": 1200, "cost_usd": 0.25}
    native_run(root, "a", score=80, run=run, started_at="2026-01-05T10:00:00+02:00")
    native_run(root, "b", model="007", status="pending", date=None)
    ingest([root], db=root / "results.db")
    with closing(sqlite3.connect(root / "results.db")) as connection:
        connection.executescript(OWN_VIEWS)
    return root / "results.db"


def test_columns_have_their_types_whatever_is_null(db):
    frame = read_view("run_details", db)
    names = ["model", "judge", "score", "duration_s", "tokens_in", "turns", "is_committed", "date"]
    assert [str(frame[name].dtype) for name in names] == [
        *("string", "string", "float64", "float64", "Int64", "Int64", "boolean", "datetime64[us]")
    ]
    scored, pending = (frame.set_index("model").loc[model] for model in ("ada-1", "007"))
    assert (scored.tokens_in, scored.started_at) == (1200, pd.Timestamp("2026-01-05 08:00"))
    assert pending[["score", "tokens_in", "date"]].isna().all()


def test_every_view_has_the_same_types_empty_as_full(db):
    for view in rows(db, "select name from sqlite_master where type = 'view'"):
        if view["name"] not in ("long", "failing") and not view["name"].startswith("_"):
            empty = read_query(f"select * from {view['name']} where false", db=db)
            assert empty.dtypes.to_dict() == read_view(view["name"], db).dtypes.to_dict(), view


def test_values_overrule_what_a_name_suggests(db):
    sql = "select 1.5 as runs, 'soon' as date, 2 as is_big, ? as big, 1 as x, 'a' as x"
    frame = read_query(sql, [2**53 + 1], db)
    assert frame.iloc[0].tolist() == [1.5, "soon", 2, 2**53 + 1, 1, "a"]
    assert read_query("select :n as n", {"n": 3}, db).n.tolist() == [3]


@pytest.mark.parametrize("sql", ["delete from runs", "attach '{}' as new", "vacuum into '{}'", "x"])
def test_a_query_writes_nothing(db, tmp_path, sql):
    before = db.read_bytes()
    with pytest.raises(BenchdbError, match="query failed"):
        read_query(sql.format(tmp_path / "new.db"), db=db)
    assert db.read_bytes() == before
    assert list(tmp_path.iterdir()) == []


def test_in_csv_a_formula_stays_text_and_a_negative_number_a_number(db):
    printed = benchdb("export", "cells", "--db", db).stdout
    assert list(csv.reader(io.StringIO(printed))) == [
        ["text", "number", "content"],
        ["'=1+1", "-2.5", "AP8="],
        ["'@sum(a1)", "1e-09", ""],
        ["' +cmd", "", ""],
        ["'-2+3", "0.0", ""],
        ["-5", "0.0", ""],
        ['a,"b"\né', "0.0", ""],
    ]


def test_json_lines_hold_the_rows_as_stored(db, tmp_path):
    benchdb("export", "run_details", "--db", db, "-o", tmp_path / "runs.jsonl")
    lines = (tmp_path / "runs.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == rows(db, "select * from run_details")


@pytest.mark.parametrize("view", ["run_details", "changes", "cells", "long"])
def test_parquet_reads_back_as_the_dataframe(db, tmp_path, view):
    benchdb("export", view, "--db", db, "-o", tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), read_view(view, db))


def test_parquet_without_its_extra_says_what_to_install(db, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = benchdb("export", "runs", "--db", db, "-o", tmp_path / "out.parquet")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "pip install pyarrow" in result.stderr


@pytest.mark.parametrize(("view", "message"), [("failing", "overflow"), ("nope", "leaderboard")])
def test_a_failed_export_leaves_the_old_file(db, tmp_path, view, message):
    old = write(tmp_path / "out.csv", "old")
    result = benchdb("export", view, "--db", db, "-o", old)
    assert (result.exit_code, old.read_text(), list(tmp_path.iterdir())) == (2, "old", [old])
    assert message in result.stderr


def test_the_database_is_never_the_output(db):
    result = benchdb("export", "runs", "--db", db, "-o", db, "--format", "csv")
    assert (result.exit_code, len(rows(db, "select run from runs"))) == (2, 2)


def test_a_list_of_runs_gets_a_column_for_each_metric(tmp_path):
    lines = "card,score,recall,it's,cost_usd\na,0.5,1,0.25,2\nb,1,,0.75,3\n"
    db = tmp_path / "results.db"
    benchdb("ingest", write(tmp_path / "in.csv", lines), "--db", db, "--metric", "it's")
    frame = read_view("run_details", db, with_metrics=True).sort_values("card")
    assert frame[["metric_score", "it's", "cost_usd"]].to_numpy().tolist() == [
        [0.5, 0.25, 2],
        [1, 0.75, 3],
    ]
    assert frame.recall.isna().tolist() == [False, True]
    assert ",recall" in benchdb("export", "counted_runs", "--with-metrics", "--db", db).stdout
    assert "is no run" in benchdb("export", "overall", "--with-metrics", "--db", db).stderr

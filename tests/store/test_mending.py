"""Credentials, two spellings of a model, dropped tables and merge conflicts."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

import benchdb as api
from tests.release.support import ROOT
from tests.store.support import card, content, run
from tests.support import benchdb, commit_all, git, rows, write

# Made up, and put together here so that no scanner takes this file for a leak.
FILLER = "x1" * 18


@pytest.fixture
def tree(tmp_path, monkeypatch):
    card(tmp_path)
    run(tmp_path, transcript="plotted a histogram")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_no_credential_of_a_native_run_reaches_the_file(tree):
    folder = run(
        tree,
        model="beta",
        transcript=f"export OPENAI_API_KEY=sk-{FILLER} and go",
        notes=f"Bearer {FILLER}",
        client={"api_key": FILLER, "key": "ordinary"},
    )
    write(folder / "artifacts" / "log.txt", f"é hf_{FILLER}")
    api.ingest()
    assert FILLER.encode() not in (tree / "results.db").read_bytes()
    assert "OPENAI_API_KEY=[redacted] and go" in benchdb("search", "export").stdout
    assert rows("results.db", "select content from artifacts")[0]["content"].decode() == (
        "é [redacted]"
    )
    assert "ordinary" in rows("results.db", "select details from runs order by run")[1]["details"]


def test_two_spellings_of_a_model_get_one_hint_until_they_are_aliased(tree):
    for day, model in enumerate(("gpt-x", "GPT-X", "GPT-X"), 1):
        run(tree, model=model, day=day)
    (hint,) = api.ingest().problems
    assert hint.severity == "warning"
    write(tree / "benchdb.yml", hint.message.split("`")[1])
    assert api.ingest().problems == ()
    assert rows("results.db", "select runs from overall where model = 'gpt-x'") == [{"runs": 3}]


def drop(kind, name):
    with closing(sqlite3.connect("results.db")) as connection:
        connection.execute(f"drop {kind} {name}")


@pytest.mark.parametrize(
    "table", ["runs", "rubric_scores", "cards", "sources", "_texts", "_texts_fts", "_spares"]
)
def test_a_dropped_table_is_named_and_a_rebuild_restores_it(tree, table):
    api.ingest()
    before = content("results.db")
    drop("table", table)
    for command in ("ingest", "report"):
        result = benchdb(command)
        assert result.exit_code == 2
        assert f"the table {table} was dropped. Run `benchdb ingest --rebuild`" in result.stderr
    assert benchdb("ingest", "--rebuild").exit_code == 0
    assert content("results.db") == before


def test_a_dropped_view_costs_nothing(tree):
    api.ingest()
    before, report = content("results.db"), benchdb("report").stdout
    drop("view", "leaderboard")
    assert benchdb("report").stdout == report
    api.ingest()
    assert content("results.db") == before


def test_own_tables_and_views_survive_an_upgrade_that_takes_their_names(tree):
    shutil.copy(ROOT / "tests/release/format-1/results.db", "results.db")
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript(
            "create table Annotations as select 'mine' as note;"
            "create view [tag_scores] as select note from annotations;"
            "create index runs_by_unit on runs (judge)"
        )
    assert benchdb("report").exit_code == 0
    assert [problem.message.split(",")[0] for problem in api.ingest().problems] == [
        "your table annotations is now called own_annotations",
        "your index runs_by_unit is now called own_runs_by_unit",
        "your view tag_scores is now called own_tag_scores",
    ]
    assert rows("results.db", "select * from own_tag_scores") == [{"note": "mine"}]


def test_ingest_says_how_to_end_a_merge_conflict(tree):
    api.ingest()
    start = commit_all(tree)
    for model in ("beta", "gamma"):
        git(tree, "checkout", "--quiet", "-b", model, start)
        run(tree, model=model)
        api.ingest()
        commit_all(tree)
    with pytest.raises(subprocess.CalledProcessError):
        git(tree, "merge", "beta")
    result = benchdb("ingest")
    assert (result.exit_code, "`git add results.db`" in result.stderr) == (0, True)
    git(tree, "add", "results.db")
    assert api.ingest().problems == ()
    assert len(rows("results.db", "select run from runs")) == 3

"""Which of a folder's tables are read, and what is said of the others."""

import json
import shutil
from pathlib import Path

import pytest

from benchdb._formats.tables import reader
from tests.imports.support import trial, write_job
from tests.support import benchdb, write
from tests.tables.support import CLEAN, CLEAN_RUNS, ids, ingest, query, runs

UNDATED = "model,task,passed\nheron-1,sort,true\n"
CARD = "---\nid: sort\nversion: 1\n---\n## Prompt\n```\nSort it.\n```\n"


def test_a_folder_is_read_without_its_copies_summaries_exports_or_data():
    write(Path("scores.csv"), CLEAN)
    ingest()
    write(Path("scores copy.csv"), CLEAN)
    write(Path("summary.json"), json.dumps({"accuracy": 0.5}))
    write(Path("questions.csv"), "task,question,answer\nsort,Sort it,1 2\n")
    write(
        Path("report.md"),
        "|model|task|score|\n|-|-|-|\n|heron-1|so…|.5|\n|heron-1|me…|1|\n|wren-2|so…|0|",
    )
    for view in ("run_details", "leaderboard", "overall", "measurements", "metric_summary"):
        write(Path(f"{view}.csv"), benchdb("export", view).stdout)
    write(Path("ranking.md"), benchdb("report", "--format", "markdown").stdout)
    write(Path("ranking.json"), benchdb("report", "--format", "json").stdout)
    assert "heron-1" in Path("ranking.md").read_text() + Path("measurements.csv").read_text()
    assert "It repeats scores.csv" in ingest()
    assert runs() == CLEAN_RUNS
    assert sorted(query("select path from problems")) == [("report.md",), ("scores copy.csv",)]


def test_a_concatenation_counts_once_with_its_parts():
    parts = {model: f"{model},sort,pass\n" * 2 for model in ("heron-1", "wren-2")}
    for name, rows in {**parts, "all": "".join(parts.values())}.items():
        write(Path(f"{name}.csv"), f"model,task,result\n{rows}")
    ingest()
    assert runs("model") == [("heron-1",)] * 2 + [("wren-2",)] * 2


def test_no_file_is_skipped_for_its_name_or_for_other_runs_on_its_cards():
    write_job(Path("jobs/one").resolve(), [trial("sort", 1)])
    write(Path("summarization.csv"), UNDATED)
    write(Path("summarization.jsonl"), json.dumps({"model": "wren-2", "task": "sort", "passed": 0}))
    assert "Read 1 harbor run, 2 table runs." in ingest()


def test_two_suites_may_hold_equal_rows():
    for suite in "ab":
        path = write(Path(suite, "r.csv"), "task,passed,timestamp\nsort,1,2026-03-01T10:00:07\n")
        ingest(path, "--suite", suite)
    assert runs("suite") == [("a",), ("b",)]


@pytest.mark.parametrize(
    ("names", "columns", "expected"),
    [
        ("baseline_results rerank_results", "system", [("baseline",), ("rerank",)]),
        ("heron/results wren/results", "system", [("heron",), ("wren",)]),
        ("eval_v1 eval_v2", "system, batch", [("app", "v1"), ("app", "v2")]),
        (
            "2026-03-01-first rag_20260302",
            "system, date",
            [("app", "2026-03-01"), ("app", "2026-03-02")],
        ),
    ],
)
def test_files_on_the_same_cards_are_systems_or_a_history_as_their_names_say(
    names, columns, expected
):
    for name in names.split():
        write(
            Path(f"evals/{name}.json"), json.dumps([{"id": "sort", "passed": True, "answer": name}])
        )
    ingest("evals")
    assert runs(columns) == expected


@pytest.mark.parametrize(
    ("names", "content"),
    [
        ("run-1 run-2", "task,passed,note\nsort,1,{}\n"),
        ("owl wren heron", "model,task,passed\n{},sort,1\n"),
        ("heron owl wren", "task,passed,note\nsort,1,{}\n"),
    ],
)
def test_a_new_file_has_no_other_read_again(monkeypatch, names, content):
    *old, new = names.split()
    for name in old:
        write(Path(f"{name}.csv"), content.format(name))
    ingest()
    write(Path(f"{new}.csv"), content.format(new))
    parsed, load = [], reader.load_tables
    monkeypatch.setattr(reader, "load_tables", lambda path: parsed.append(path) or load(path))
    ingest()
    assert [Path(path).name for path in parsed] == [f"{new}.csv"]


def test_an_older_copy_of_a_table_that_has_grown_does_not_count_again():
    write(Path("data/scores_old.csv"), CLEAN)
    write(Path("data/scores.csv"), CLEAN + "wren-2,merge,1,2026-03-04\n")
    assert "scores_old.csv: looks like a table of results, and was passed over" in ingest("data")
    assert len(runs()) == 4


def test_json_among_another_tools_results_is_reported_until_it_is_named():
    (folder,) = write_job(Path("all/jobs/one").resolve(), [trial("sort", 1)])
    write(folder / "artifacts/output.csv", UNDATED)
    write(Path("all/scores.json"), json.dumps([{"task": "sort", "passed": True}]))
    assert "all/scores.json: looks like a table of results, and was passed over" in ingest("all")
    ingest("all/scores.json")
    ingest("all")
    assert (len(runs()), query("select * from problems")) == (2, [])


def test_settings_name_tables_anywhere_in_the_tree_and_take_fields_from_their_paths():
    write(Path("out/heron-1/2026-03-01/r.csv"), "Test,OK\nsort,yes\n")
    write(Path("out/wren-2/2026-03-02/r.csv"), "Test,OK\nsort,no\n")
    write(Path("stray.csv"), CLEAN)
    entry = "tables:\n- files: out/{model}/*/r.csv\n  columns: {score: OK}\n  set: {harness: %s}\n"
    write(Path("benchdb.yml"), entry % "rig")
    assert "stray.csv: looks like a table" in ingest()
    write(Path("benchdb.yml"), entry % "jig" + "- {files: stray.csv, skip: true}\n")
    assert "warning" not in ingest()
    ingest("out/wren-2")
    assert runs("model, harness, date, score") == [
        ("heron-1", "jig", "2026-03-01", 100),
        ("wren-2", "jig", "2026-03-02", 0),
    ]
    write(Path("benchdb.yml"), "tables:\n- files: otu/**/*.csv\n")
    assert "and no table fits" in ingest()
    write(Path("benchdb.yml"), "tables:\n- files: ../*.csv\n")
    assert "benchdb.yml:2: in `tables`, the pattern" in ingest(exit_code=2)


def test_equal_rows_of_two_files_are_repeats_but_overlaps_and_moves_count_once():
    write(Path("seed1/out/r.csv"), UNDATED + "heron-1,merge,true\n")
    write(Path("seed2/out/r.csv"), UNDATED + "heron-1,merge,false\n")
    ingest("seed1/out/r.csv", "seed2/out/r.csv", "--suite", "s")
    assert runs("card, score") == [("merge", 0), ("merge", 100), ("sort", 100), ("sort", 100)]
    ingest(".", "--suite", "s")
    assert len(runs()) == 4

    before = ids()
    shutil.copytree(".", "../moved/quiz", ignore=shutil.ignore_patterns("results.db"))
    ingest("../moved/quiz", "--suite", "s")
    assert ids() == before


def test_a_pattern_gives_fields_from_the_path():
    write(Path("data/heron-1/r.csv"), "task,pass_1,pass_2\nsort,0,1\n")
    write(Path("data/wren-2/r.csv"), "task,pass_1,pass_2\nsort,0,0\n")
    ingest("data", "--files", "{model}/r.csv", "--column", "score=pass_2")
    assert runs("model, score") == [("heron-1", 100), ("wren-2", 0)]


def test_no_pattern_takes_a_runs_artifact():
    (folder,) = write_job(Path("jobs/one").resolve(), [trial("sort", 1)])
    write(folder / "artifacts/deep/output.csv", UNDATED)
    write(Path("mine/scores.csv"), CLEAN)
    write(Path("benchdb.yml"), "folders: [jobs]\ntables: [{files: '**/*.csv'}]\n")
    assert "Read 1 harbor run, 3 table runs." in ingest()


def test_a_table_that_breaks_does_not_vanish_in_silence():
    write(Path("data/a.yml"), "- model: heron-1\n  task: sort\n\tscore: 1\n")
    write(Path("data/b.json"), '[{"model": "heron-1", "task": "sort", "score": 1,}]')
    said = ingest("data", exit_code=1)
    assert "a.yml:3: is not valid YAML" in said
    assert "b.json:1: is not valid JSON" in said
    fenced = write(Path("c.json"), "```json\n[]\n```")
    assert "Markdown fence" in ingest(fenced, exit_code=2)


def test_results_below_a_card_folder_are_read():
    for name in ("cards", "prompts"):
        write(Path(f"{name}/more/{name}.md"), CARD.replace("sort", name))
        write_job(Path(name, "more/jobs/one").resolve(), [trial(f"in-{name}", 1)])
    ingest()
    assert runs("card") == [("in-cards",), ("in-prompts",)]
    assert len(query("select * from card_versions where path like '%.md'")) == 2


def test_an_outage_gets_one_warning_whose_annotation_takes_it_out():
    rows = [
        f"{model},task-{task},{int(not is_down)},2026-03-0{day},{0 if is_down else 900}\n"
        for model in ("heron-1", "heron-2", "wren-2")
        for day in range(1, 6)
        for task in range(4)
        for is_down in [day in (2, 3, 4) if model != "wren-2" else day == 1]
    ]
    write(Path("t.csv"), "model,task,passed,date,tokens_in\n" + "".join(rows))
    warning, entry = ingest("t.csv").splitlines()[:2]
    assert "24 runs of heron-1, heron-2 used no tokens and failed in a row." in warning
    write(Path("annotations.yml"), entry)
    assert "warning" not in ingest("t.csv")
    excluded = query("select count(*), max(score) from run_details where excluded is not null")
    assert excluded == [(24, 0)]

    uncounted = "".join(rows).replace(",900", ",0")
    write(Path("t.csv"), "model,task,passed,date,tokens_in\n" + uncounted)
    Path("annotations.yml").unlink()
    assert "outage" not in ingest("t.csv")

"""Which of a folder's tables are read, and what is said of the others."""

import json
import shutil
from pathlib import Path

from tests.imports.support import trial, write_job
from tests.support import benchdb, write
from tests.tables.support import CLEAN, CLEAN_RUNS, ids, ingest, query, runs

UNDATED = "model,task,passed\nheron-1,sort,true\n"
CARD = "---\nid: sort\nversion: 1\n---\n## Prompt\n```\nSort it.\n```\n"


def test_a_folder_of_tables_is_read_without_copies_summaries_exports_or_data():
    write(Path("data/scores.csv"), CLEAN)
    ingest("data")
    write(Path("data/scores copy.csv"), CLEAN)
    write(Path("data/scores.jsonl"), json.dumps({"model": "wren-2", "task": "sort", "score": 0}))
    write(Path("data/summary.csv"), "model,task,score\nheron-1,all,0.75\n")
    write(Path("data/questions.csv"), "task,question,answer\nsort,Sort it,1 2\n")
    for view in ("run_details", "leaderboard", "overall"):
        write(Path(f"data/{view}.csv"), benchdb("export", view).stdout)
    assert "heron-1" in Path("data/run_details.csv").read_text()
    said = ingest("data")
    assert "Passed over 3 files" in said
    assert "like scores copy.csv. It repeats scores.csv" in said
    assert runs() == CLEAN_RUNS
    passed_over = [("scores.jsonl",), ("summary.csv",)]
    assert query("select path from problems order by path") == passed_over


def test_an_older_copy_of_a_table_that_has_grown_does_not_count_again():
    write(Path("data/scores_old.csv"), CLEAN)
    write(Path("data/scores.csv"), CLEAN + "wren-2,merge,1,2026-03-04\n")
    assert "scores_old.csv: looks like a table of results, and was passed over" in ingest("data")
    assert len(runs()) == 4


def test_a_table_among_other_results_is_reported_until_it_is_named():
    (folder,) = write_job(Path("all/jobs/one").resolve(), [trial("sort", 1)])
    write(folder / "artifacts/output.csv", UNDATED)
    write(Path("all/scores.csv"), CLEAN)
    said = ingest("all")
    assert "all/scores.csv: looks like a table of results, and was passed over" in said
    assert "Read 1 harbor run.\nPassed over 1 file" in said
    ingest("all/scores.csv")
    write(Path("all/scores.csv"), CLEAN + "wren-2,merge,1,2026-03-04\n")
    assert "Read 1 harbor run, 4 table runs." in ingest("all")
    assert (len(runs()), query("select * from problems")) == (5, [])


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


def test_a_pattern_picks_a_folders_tables():
    write(Path("data/heron-1.csv"), "task,passed\nsort,true\n")
    write(Path("data/wren-2.csv"), "task,passed\nsort,true\n")
    assert "--files '{model}.csv'" in ingest("data", exit_code=2)
    ingest("data", "--files", "{model}.csv")
    assert runs("model") == [("heron-1",), ("wren-2",)]


def test_files_of_a_common_name_are_told_apart_by_their_folders():
    write(Path("data/heron-1/eval_results.csv"), "task,pass_1,pass_2\nsort,0,1\n")
    write(Path("data/wren-2/eval_results.csv"), "task,pass_1,pass_2\nsort,0,0\n")
    said = ingest("data", exit_code=2)
    assert "--files '{model}/eval_results.csv'" in said
    assert "may be any of pass_1, pass_2" in said
    assert "--set model=wren-2" in ingest("data/wren-2/eval_results.csv", exit_code=2)
    ingest("data", "--files", "{model}/eval_results.csv", "--column", "score=pass_2")
    assert runs("model, score") == [("heron-1", 100), ("wren-2", 0)]


def test_a_column_whose_values_each_meet_many_cards_is_offered_as_the_model():
    rows = "one,q1,Paris,pass\none,q2,Bonn,fail\ntwo,q1,It is Paris,pass\ntwo,q2,Berlin,pass\n"
    write(Path("both.csv"), f"System,Case,Said,Verdict\n{rows}")
    assert ingest("both.csv", exit_code=2).endswith("--column model=System\n")
    write(Path("one.csv"), f"System,Case,Said,Verdict\n{rows.replace('two', 'one')}")
    assert ingest("one.csv", exit_code=2).endswith("--set model=one\n")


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

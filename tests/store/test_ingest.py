import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import benchdb as api
from benchdb._ingest import digests, workers
from tests.imports.support import log, sample, write_json
from tests.store.support import card, content, run
from tests.support import benchdb, commit_all, git, rows, write


@pytest.fixture
def tree(tmp_path, monkeypatch):
    root = tmp_path / "team"
    card(root)
    run(root, score=40)
    run(root, model="beta", score=90)
    monkeypatch.chdir(root)
    return root


def scores(db="results.db"):
    return {row["model"]: row["score"] for row in rows(db, "select * from run_details")}


def test_the_summary_counts_what_happened(tree):
    assert benchdb("ingest").stdout == "2 added, 0 changed, 0 removed, 0 unchanged, 0 problems\n"
    run(tree, score=45)
    run(tree, model="gamma", score=10)
    assert benchdb("ingest").stdout == "1 added, 1 changed, 0 removed, 1 unchanged, 0 problems\n"
    shutil.rmtree(run(tree, model="beta"))
    summary = json.loads(benchdb("ingest", "--format", "json").stdout)
    counts = {"added": 0, "changed": 0, "removed": 1, "unchanged": 2, "problems": []}
    assert summary == counts | {
        "formats": {"native": 2},
        "columns": [],
        "passed_over": 0,
        "reading": [],
        "question": None,
    }
    assert scores() == {"alpha": 45, "gamma": 10}


def test_an_unreadable_run_is_listed_until_it_is_mended(tree):
    write(run(tree, model="beta") / "meta.yaml", "benchmark: task\nmodel: a\nmodel: b\n")
    for _ in range(2):
        result = benchdb("ingest")
        assert result.exit_code == 1
        assert "runs/task/2026-01-01_beta_rig_1/meta.yaml:3" in result.stderr
    assert scores() == {"alpha": 40}
    run(tree, model="beta")
    assert benchdb("ingest").exit_code == 0
    assert rows("results.db", "select * from problems") == []


def test_no_change_keeps_the_bytes_also_on_a_fresh_clone(tree, tmp_path):
    write(tree / "benchdb.yml", "suite: lab\n")
    commit_all(tree)
    benchdb("ingest")
    stored = (tree / "results.db").read_bytes()
    commit_all(tree)
    git(tmp_path, "clone", "--quiet", tree, "other-name")
    for root in (tree, tmp_path / "other-name"):
        assert api.ingest(root, db=root / "results.db").unchanged == 2
        assert (root / "results.db").read_bytes() == stored
        assert git(root, "status", "--porcelain") == ""
    assert os.fsencode(tmp_path) not in stored


def test_a_clone_under_another_name_is_no_change_where_cards_name_the_suite(tree, tmp_path):
    path = card(tree)
    path.write_text(path.read_text().replace("version: 1", "version: 1\nsuite: lab"))
    benchdb("ingest")
    clone = shutil.copytree(tree, tmp_path / "other-name")
    api.ingest(clone, db=clone / "results.db")
    assert (clone / "results.db").read_bytes() == (tree / "results.db").read_bytes()


def test_cached_file_times_spare_reading_and_still_see_a_disguised_edit(tree, monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED_NS", 0)
    benchdb("ingest")
    assert (tree / ".benchdb-cache/results.db.digests").stat().st_size > 0
    sheet = tree / "runs/task/2026-01-01_alpha_rig_1/score.md"
    before = sheet.stat()
    sheet.write_text(sheet.read_text().replace("16.0", "26.0"))
    os.utime(sheet, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert sheet.stat().st_size == before.st_size
    benchdb("ingest")
    assert scores()["alpha"] == 50


def test_overlapping_sources_count_once_and_stay_in_step(tree):
    benchdb("ingest", ".", "runs")
    assert scores() == {"alpha": 40, "beta": 90}
    run(tree, score=70)
    shutil.rmtree(run(tree, model="beta"))
    benchdb("ingest", "runs")
    assert scores() == {"alpha": 70}
    assert rows("results.db", "select * from problems") == []


def test_other_sources_stay_even_when_gone_until_they_are_forgotten(tree, tmp_path):
    run(tmp_path / "visitor", model="gamma", score=5)
    benchdb("ingest", tmp_path / "visitor")
    shutil.rmtree(tmp_path / "visitor")
    benchdb("ingest")
    benchdb("ingest", "--rebuild")
    assert scores() == {"alpha": 40, "beta": 90, "gamma": 5}
    assert "1 removed" in benchdb("ingest", "--forget", "../visitor").stdout
    assert scores() == {"alpha": 40, "beta": 90}
    assert rows("results.db", "select distinct suite from overall") == [{"suite": "team"}]


def test_a_moved_tree_takes_over_from_its_old_place(tmp_path):
    db = tmp_path / "results.db"
    run(tmp_path / "a/team", score=40)
    api.ingest(tmp_path / "a/team", db=db)
    (tmp_path / "a").rename(tmp_path / "b")
    run(tmp_path / "b/team", score=60)
    api.ingest(tmp_path / "b/team", db=db)
    assert scores(db) == {"alpha": 60}
    assert "another suite, status or score" in rows(db, "select * from problems")[0]["message"]


def test_a_spare_copy_takes_over_whole_when_the_first_is_deleted(tmp_path):
    db = tmp_path / "results.db"
    for place in "ba":
        folder = run(tmp_path / place / "team", transcript="needle")
        write(folder / "artifacts/plot.png", "pixels")
        card(tmp_path / place / "team")
        api.ingest(tmp_path / place / "team", db=db)
    shutil.rmtree(tmp_path / "b")
    shutil.rmtree(folder)
    assert api.ingest(tmp_path / "a/team", db=db).removed == 0
    assert rows(db, "select content from artifacts") == [{"content": b"pixels"}]
    assert "needle" in benchdb("search", "needle", "--db", db).stdout


def test_a_rebuild_keeps_chosen_suites_and_the_users_own_tables(tree):
    benchdb("ingest", "--suite", "chosen")
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript(
            "create table mine as select 1 as n; create view best as select model from overall"
        )
    before = content("results.db")
    assert "2 unchanged" in benchdb("ingest", "--rebuild").stdout
    assert content("results.db") == before
    assert before["best"] == [("alpha",), ("beta",)]
    assert {row["suite"] for row in rows("results.db", "select * from run_details")} == {"chosen"}


def test_settings_name_the_folders_that_are_read_and_the_aliases(tree):
    run(tree / "fixtures", model="fixture")
    write(tree / "benchdb.yml", "model_aliases: {beta: alpha}\n")
    benchdb("ingest")
    assert rows("results.db", "select model, runs from leaderboard") == [
        {"model": "alpha", "runs": 2}
    ]
    write(tree / "benchdb.yml", "folders: [.]\n")
    benchdb("ingest")
    assert set(scores()) == {"alpha", "beta", "fixture"}


def test_each_run_knows_whether_git_holds_it(tree):
    def committed():
        benchdb("ingest")
        return {r["model"]: r["is_committed"] for r in rows("results.db", "select * from runs")}

    assert committed() == {"alpha": None, "beta": None}
    write(tree / ".gitignore", "*_ignored_*\n")
    commit_all(tree)
    run(tree, score=41)
    run(tree, card="new", model="gamma")
    run(tree, model="ignored")
    assert committed() == {"alpha": 0, "beta": 1, "gamma": 0, "ignored": 0}
    commit_all(tree)
    assert committed() == {"alpha": 1, "beta": 1, "gamma": 1, "ignored": 0}


def test_a_repository_cannot_make_ingest_run_a_program(tree, tmp_path):
    write(tree / ".gitattributes", "* filter=trap\n")
    commit_all(tree)
    for setting in ("filter.trap.clean", "core.fsmonitor"):
        git(tree, "config", setting, f"touch {tmp_path}/ran; cat")
    git(tree, "config", "filter.trap.required", "true")
    run(tree, score=45)
    benchdb("ingest")
    assert not (tmp_path / "ran").exists()
    assert rows("results.db", "select sum(is_committed) as n from runs") == [{"n": 1}]


def test_links_pipes_and_odd_names_neither_hang_nor_crash(tree, tmp_path):
    (tree / "runs/loop").symlink_to(tree / "runs")
    (tree / "runs/self").symlink_to("self")
    (tree / "runs/task/outside").symlink_to(run(tmp_path / "secret", model="secret"))
    os.mkfifo(tree / "runs/pipe.json")
    os.mkfifo(run(tree) / "transcript.md")
    for number, name in enumerate(("line\nbreak", os.fsdecode(b"latin-\xe9"), "-rf 'q\"")):
        run(tree, model=f"odd{number}").rename(tree / "runs/task" / name)
    result = benchdb("ingest")
    assert result.exit_code == 0
    assert set(scores()) == {"alpha", "beta", "odd0", "odd1", "odd2"}
    assert "runs/task/outside: this link is not followed" in result.stderr
    assert "5 unchanged" in benchdb("ingest").stdout


def test_forked_readers_give_the_same_database(tree, monkeypatch):
    for day in range(1, 29):
        for repeat in (1, 2, 3):
            run(tree, day=day, repeat=repeat, score=day, transcript=f"word{day}")
    benchdb("ingest", "--db", "one.db")
    monkeypatch.setattr(workers, "_WORTH_FORKING", 1)
    monkeypatch.setattr(workers.threading, "active_count", lambda: 1)
    benchdb("ingest", "--db", "many.db")
    assert content("many.db") == content("one.db")


@pytest.mark.parametrize(
    ("source", "cause"), [("absent", "no such folder"), ("empty", "no cards or results")]
)
def test_a_useless_source_is_refused_and_nothing_changes(tree, source, cause):
    write(tree / "empty/notes.txt", "nothing")
    result = benchdb("ingest", ".", source)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not (tree / "results.db").exists()
    benchdb("ingest")
    stored = (tree / "results.db").read_bytes()
    run(tree, model="gamma")
    assert benchdb("ingest", ".", source).exit_code == 2
    assert (tree / "results.db").read_bytes() == stored


def test_runs_sorted_into_deeper_folders_keep_their_own_ids(tree):
    for model in ("alpha", "beta"):
        (tree / "runs" / model / "task").mkdir(parents=True)
        run(tree, model=model).rename(tree / "runs" / model / "task/1")
    assert benchdb("ingest").exit_code == 0
    assert scores() == {"alpha": 50, "beta": 50}


def test_two_runs_that_share_an_id_are_an_error_and_no_copies(tmp_path):
    for model in ("alpha", "beta"):
        shutil.copytree(run(tmp_path / "made", model=model), tmp_path / "loose" / model / "1")
    (problem,) = api.ingest(tmp_path / "loose", db=tmp_path / "results.db").problems
    assert (problem.severity, "another model or harness" in problem.message) == ("error", True)


def test_settings_that_hide_every_result_are_refused(tmp_path):
    run(tmp_path / "download")
    api.ingest(tmp_path, db=tmp_path / "results.db")
    write(tmp_path / "benchdb.yml", "suite: lab\n")
    with pytest.raises(api.InputError, match="reads only cards, runs"):
        api.ingest(tmp_path, db=tmp_path / "results.db")


def test_a_moved_database_is_not_emptied_and_follows_the_real_files(tree):
    benchdb("ingest")
    (tree / "out").mkdir()
    (tree / "results.db").rename(tree / "out/results.db")
    assert benchdb("ingest", "--rebuild", "--db", "out/results.db").exit_code == 2
    run(tree, score=70)
    benchdb("ingest", "--db", "out/results.db")
    assert scores("out/results.db") == {"alpha": 70, "beta": 90}


def test_a_link_to_what_is_not_read_is_reported(tree):
    write(tree / "benchdb.yml", "suite: lab\n")
    (tree / "runs/task/old").symlink_to(run(tree / "archive", model="gamma"))
    (tree / "runs/task/latest").symlink_to(run(tree))
    assert [problem.path for problem in api.ingest().problems] == ["runs/task/old"]


def test_a_failed_run_with_a_blank_sheet_scores_zero(tree):
    run(tree, model="beta", score="pending", status="failed")
    benchdb("ingest")
    assert scores() == {"alpha": 40, "beta": 0}


def test_a_typed_maximum_is_taken_at_its_word(tree):
    write(
        tree / "runs/task/bare/meta.yaml", "model: gamma\nharness: rig\nscore: 8\nmax_points: 10\n"
    )
    meta = run(tree, score=40) / "meta.yaml"
    write(meta, meta.read_text() + "score: 40/200\n")
    assert "says 40, but the total from score.md is 80" in benchdb("ingest").stderr
    assert scores()["gamma"] == 80


def test_a_template_beside_the_runs_does_not_swallow_them(tree):
    for number, folder in enumerate(sorted(tree.glob("runs/task/*"))):
        folder.rename(folder.with_name(f"try{number}"))
    write(tree / "runs/task/meta.yaml", "benchmark: task\nmodel: TODO\nharness: rig\n")
    benchdb("ingest")
    assert scores() == {"alpha": 40, "beta": 90}


def test_settings_are_found_in_any_case(tree):
    write(tree / "BenchDB.yml", "suite: lab\n")
    benchdb("ingest")
    assert rows("results.db", "select distinct suite from cards") == [{"suite": "lab"}]


def test_samples_of_different_inspect_tasks_stay_different_cards_in_one_suite(tmp_path):
    for task, value in (("sums", "C"), ("trivia", "I")):
        write_json(tmp_path / f"{task}.json", log([sample(1, value)], task=task, task_id=task))
    api.ingest(tmp_path, db=tmp_path / "results.db", suite="all")
    assert rows(tmp_path / "results.db", "select cards, mean from overall") == [
        {"cards": 2, "mean": 50}
    ]


def test_a_formats_own_suite_name_gets_a_prefix_only_while_another_has_it(tree):
    def suites():
        return {row["suite"] for row in rows("results.db", "select suite from overall")}

    write_json(tree.parent / "logs/log.json", log([sample(1, "C")], task="team"))
    benchdb("ingest", "../logs")
    assert suites() == {"team"}
    alone = content("results.db")
    benchdb("ingest")
    assert suites() == {"team", "inspect:team"}
    benchdb("ingest", "--forget", ".")
    assert content("results.db") == alone

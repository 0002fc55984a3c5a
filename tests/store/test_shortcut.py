"""In a git checkout, ingest visits only the folders that changed, and misses none of them."""

import os
import shutil
import sys

import pytest

import benchdb as api
from tests.store.support import card, content, run
from tests.support import commit_all, git, rows, write

FOLDER = "runs/task/2026-01-03_alpha_rig_1"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("benchdb._ingest.shortcut._WORTH_ASKING", 0)
    write(tmp_path / "benchdb.yml", "suite: made-up\n")
    write(tmp_path / ".gitignore", "*.db\n*.log\n")
    for name in ("task", "other"):
        card(tmp_path, name)
        for day in range(1, 6):
            write(run(tmp_path, name, day=day) / "artifacts" / "out.txt", "first")
    commit_all(tmp_path)
    api.ingest()
    return tmp_path


def calls(monkeypatch, module, name):
    made, module = [], sys.modules[f"benchdb._ingest.{module}"]
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: made.append(given[0]) or original(*given))
    return made


def test_one_new_run_visits_one_old_folder_of_each_card(tree, monkeypatch):
    run(tree, day=9)
    commit_all(tree)
    visited = calls(monkeypatch, "walk", "list_folder")
    summary = api.ingest()
    assert (summary.added, summary.unchanged) == (1, 10)
    assert len([path for path in visited if "_rig_" in path]) == 3


def test_a_commit_to_one_card_reads_no_other_cards_runs(tree, monkeypatch):
    card(tree, "other", version=2, prompt="Do more.")
    commit_all(tree)
    read = calls(monkeypatch, "mirror", "read_unit")
    api.ingest()
    assert [found.unit.path for found in read if "/runs/task/" in found.unit.path] == []


@pytest.mark.parametrize(
    ("settings", "folders"),
    [
        ("model_aliases: {beta: gamma}", 1),
        ("lower_is_better: [wer]\nmax_scores: {bleu: 100}", 0),
        ("tables: [{files: '*.csv', skip: true}]\nprices: {alpha: free}", 0),
    ],
)
def test_an_edit_of_the_settings_reads_only_the_runs_that_it_names(
    tree, monkeypatch, settings, folders
):
    run(tree, model="beta")
    api.ingest()
    write(tree / "benchdb.yml", f"suite: made-up\n{settings}\n")
    read = calls(monkeypatch, "mirror", "read_unit")
    api.ingest()
    assert len([found for found in read if "_rig_" in found.unit.path]) == folders
    api.ingest(db="fresh.db")
    assert content("results.db") == content("fresh.db")


def test_a_run_finds_its_version_only_while_its_commit_is_in_the_history(tree):
    def version():
        api.ingest()
        (row,) = rows("results.db", "select card_version from run_details where score = 7")
        return row["card_version"]

    git(tree, "switch", "-qc", "side")
    side = commit_all(tree, "Touches no card")
    git(tree, "switch", "-q", "main")
    run(tree, day=3, score=7, prompt_version=None, commit=side)
    commit_all(tree)
    assert version() is None
    git(tree, "merge", "-q", "--no-edit", "side")
    assert version() == "1"
    git(tree, "reset", "-q", "--hard", "HEAD~1")
    assert version() is None


def edit(tree):
    run(tree, day=3, score=90)


def disguised_edit(tree):
    path = tree / FOLDER / "artifacts/out.txt"
    before = path.stat()
    write(tree / "other.log", "later").replace(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def unwatched_edit(tree):
    git(tree, "update-index", "--assume-unchanged", f"{FOLDER}/score.md", f"{FOLDER}/meta.yaml")
    edit(tree)


def edit_then_restore(tree):
    edit(tree)
    api.ingest()
    git(tree, "checkout", "--", ".")


def older_database(tree):
    shutil.copy("results.db", "older.db")
    edit(tree)
    commit_all(tree)
    api.ingest()
    shutil.copy("older.db", "results.db")


def linked_file(tree):
    (tree / FOLDER / "artifacts/link.txt").symlink_to(write(tree / "shared.txt", "first"))
    commit_all(tree)
    api.ingest()
    write(tree / "shared.txt", "second")


@pytest.mark.parametrize(
    "change",
    [
        edit,
        disguised_edit,
        unwatched_edit,
        edit_then_restore,
        older_database,
        linked_file,
        lambda tree: (edit(tree), commit_all(tree)),
        lambda tree: shutil.rmtree(tree / FOLDER),
        lambda tree: write(tree / FOLDER / "artifacts/ignored.log", "seen"),
        lambda tree: write(tree / "benchdb.yml", "suite: made-up\nmodel_aliases: {alpha: beta}\n"),
        lambda tree: (card(tree, prompt="Do more."), commit_all(tree)),
        lambda tree: (
            git(tree, "rm", "-rq", "--cached", "runs/task"),
            git(tree, "init", "runs/task"),
        ),
    ],
)
def test_each_kind_of_change_gives_what_a_rebuild_does(tree, change):
    change(tree)
    api.ingest()
    api.ingest(db="fresh.db")
    assert content("results.db") == content("fresh.db")

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.recording.support import check, contents, edit, new_run, scored_run
from tests.support import benchdb, commit_all, git, rows, write

CHECKOUT = Path(__file__).parents[2]


def test_a_fresh_tree_passes_check_and_ingests(fresh):
    tree = fresh
    assert check(tree) == []
    assert benchdb("ingest", tree, "--db", tree / "results.db").exit_code == 0
    assert rows(tree / "results.db", "select count(*) as n from card_versions") == [{"n": 1}]
    commit_all(tree)
    assert ".benchdb-cache" not in git(tree, "ls-files")


def test_two_branches_that_each_record_a_run_merge_cleanly(tree, monkeypatch):
    monkeypatch.chdir(tree)
    commit_all(tree)
    for branch in ("left", "right"):
        git(tree, "checkout", "-b", branch, "main")
        new_run(tree, "--batch", branch)
        benchdb("ingest")
        commit_all(tree)
    git(tree, "merge", "left")
    assert "results.db" not in git(tree, "ls-files")
    assert benchdb("ingest").exit_code == 0
    batches = rows("results.db", "select batch from run_details order by batch")
    assert batches == [{"batch": "left"}, {"batch": "right"}]


def test_a_gitignore_keeps_its_lines_and_gains_the_database(tmp_path):
    write(tmp_path / ".gitignore", "/.venv/\nmine")
    benchdb("init", tmp_path)
    lines = (tmp_path / ".gitignore").read_text().split()
    assert lines == ["/.venv/", "mine", "results.db", "results.db-*", ".benchdb-cache/"]


def test_the_commands_that_agents_are_told_work(tree, monkeypatch):
    if shutil.which("sqlite3") is None:
        pytest.skip("sqlite3 is not on PATH")
    monkeypatch.chdir(tree)
    scored_run(tree)
    benchdb("ingest")
    told = (tree / "AGENTS.md").read_text()
    commands = [shlex.split(line) for line in re.findall(r"(?m)^(?:benchdb|sqlite3) .*", told)]
    assert len(commands) == 7
    for command in commands:
        if command[0] == "benchdb":
            json.loads(benchdb(*command[1:]).stdout)
        else:
            assert subprocess.run(command, capture_output=True, check=True).stdout
    for view in re.findall(r"(?m)^\| `(\w+)`", told):
        rows("results.db", f"select * from {view}")


def test_the_manual_and_a_new_tree_have_one_protocol(tree):
    assert (tree / "PROTOCOL.md").read_text() == (CHECKOUT / "docs/protocol.md").read_text()


@pytest.mark.parametrize("suite", ["no", "1.10", "a: b #c", "$folders", "lentille-é"])
def test_a_suite_name_stays_as_typed(tree, tmp_path, suite):
    for name, options in (("fresh", []), ("derived", ["--from", tree])):
        benchdb("init", tmp_path / name, "--suite", suite, *options)
        assert yaml.safe_load((tmp_path / name / "benchdb.yml").read_text())["suite"] == suite


def test_nothing_is_overwritten_and_a_deleted_example_stays_deleted(tree, card):
    write(tree / "Makefile", "mine:\n")
    card.rename(tree / "cards/mine.md")
    before = contents(tree)
    result = benchdb("init", tree, "--format", "json")
    assert {file["action"] for file in json.loads(result.stdout)["files"]} == {"kept"}
    assert contents(tree) == before


def test_an_existing_layout_is_still_read_after_init(tmp_path, card):
    project = tmp_path / "project"
    write(project / "benchmarks/prompts/area.md", card.read_text())
    benchdb("init", project)
    assert not (project / "cards").exists()
    assert json.loads(benchdb("check", "--root", project, "--format", "json").stdout)["cards"] == 1


def test_from_takes_the_method_and_leaves_the_content(tree, card, tmp_path):
    run = scored_run(tree)
    text = card.read_text()
    write(tree / "cards/b.md", text.replace("id: example", "id: b"))
    write(tree / "cards/c.md", text.replace("id: example", "id: c").replace("easy", "hard"))
    edit(tree / "benchdb.yml", "artifact_cap_kb: 500", "artifact_cap_kb: 90  # small plots")
    write(tree / "PROTOCOL.md", "Our own rules.\n")
    for name in ("RESULTS.md", "results.db", "baselines/march.yml", "VERSIONS.lock", ".env"):
        write(tree / name, "# old\n")
    new = tmp_path / "squares"

    result = benchdb("init", new, "--from", tree, "--format", "json")

    kinds = {file["path"]: file["kind"] for file in json.loads(result.stdout)["source_files"]}
    assert set(kinds) == {path.relative_to(tree).as_posix() for path in contents(tree)}
    expected = {
        "benchdb.yml": "settings",
        "PROTOCOL.md": "protocol",
        "cards/b.md": "card",
        f"runs/example/{run.name}/meta.yaml": "run",
        "RESULTS.md": "report",
        "baselines/march.yml": "baseline",
        "results.db": "database",
        "VERSIONS.lock": "lock",
        ".env": "other",
    }
    assert {name: kinds[name] for name in expected} == expected
    assert {path.relative_to(new).as_posix() for path in contents(new)} == {
        *("benchdb.yml", "Makefile", ".gitignore", "PROTOCOL.md", "AGENTS.md", "runs/.gitkeep"),
        *("cards/assistant-easy.md", "cards/assistant-hard.md"),
    }
    assert (new / "PROTOCOL.md").read_text() == "Our own rules.\n"
    settings = (tree / "benchdb.yml").read_text().replace('suite: "circles"', "suite: squares")
    assert (new / "benchdb.yml").read_text() == settings
    assert not any(b"circle" in content for content in contents(new).values())
    assert [found["severity"] for found in check(new)] == ["warning", "warning"]


@pytest.mark.parametrize(
    ("source", "blanks"),
    [
        ("autolens", "assistant-easy assistant-hard assistant-medium general teacher-easy"),
        ("ailang", "easy general hard medium trivial"),
    ],
)
def test_from_a_published_tree(corpus, tmp_path, source, blanks):
    assert benchdb("init", tmp_path, "--from", corpus / source).exit_code == 0
    assert sorted(path.stem for path in (tmp_path / "cards").iterdir()) == blanks.split()
    assert {found["severity"] for found in check(tmp_path)} == {"warning"}


def test_ci_adds_only_workflows_to_an_existing_tree(tree):
    (tree / "AGENTS.md").unlink()
    before = contents(tree)
    assert benchdb("init", tree, "--ci", "github").exit_code == 0
    added = contents(tree).items() - before.items()
    assert {path.relative_to(tree).parts[0] for path, _ in added} == {".github"}


@pytest.mark.parametrize(
    "options",
    [["--ci-source", "a/b"], ["--ci", "github", "--ci-source", "no name"], ["--from", "."]],
)
def test_a_wrong_call_writes_nothing(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    assert benchdb("init", "new", *options).exit_code == 2
    assert list(tmp_path.iterdir()) == []

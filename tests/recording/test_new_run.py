import datetime as dt
import hashlib
import json
import re
import sys
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchdb._execute.record.folders import claim_run_folder
from tests.recording.support import check, edit, meta_of, new_run
from tests.support import benchdb, commit_all, rows, write


def set_stack(tree, **stack):
    write(tree / "benchdb.yml", f"stack: {json.dumps(stack)}\n")


def test_the_stamp(tree, card):
    commit = commit_all(tree)
    run = new_run(tree, "--variant", "effort=high", "--batch", "1.10", model="Toy/Big:1.5")

    meta = meta_of(run)
    prompt = re.search(r"```text\n(.*?)\n```", card.read_text(), re.DOTALL)[1]
    assert run.match(f"runs/example/{meta['date']}_toy-big-1.5_toy-agent_*")
    assert meta["prompt_sha256"] == hashlib.sha256(prompt.encode()).hexdigest()
    assert meta["assistant_sha"] == commit[:7]
    assert dt.datetime.fromisoformat(meta["started_at"]).utcoffset() == dt.timedelta(0)
    assert meta["started_at"].startswith(meta["date"])
    assert (meta["prompt_version"], meta["model"], meta["batch"]) == (1, "Toy/Big:1.5", "1.10")
    assert set(meta["hardware"]) == {"system", "machine", "cpu_count", "memory_gb"}
    assert not {"suite", "uncommitted_changes"} & set(meta)
    assert check(tree) == []

    benchdb("ingest", tree, "--db", tree / "results.db")
    columns = "suite, status, score, variant, card_hash"
    assert rows(tree / "results.db", f"select {columns} from run_details") == [
        {
            "suite": "circles",
            "status": "pending",
            "score": None,
            "variant": "effort=high",
            "card_hash": meta["card_hash"],
        }
    ]


def test_uncommitted_changes_are_recorded_unless_they_are_runs(tree, card):
    first = new_run(tree)
    commit_all(tree)
    edit(first / "meta.yaml", "notes: ''", "notes: later")
    assert "uncommitted_changes" not in meta_of(new_run(tree))
    edit(card, "radius 1", "radius 2")
    result = benchdb("new-run", "example", "--model", "m", "--harness", "h", "--root", tree)
    assert meta_of(Path(result.stdout.strip()))["uncommitted_changes"] is True
    assert "changed under version 1" in result.stderr


def test_simultaneous_claims_never_share_a_folder(tmp_path):
    def claim(_):
        day = dt.date(2026, 3, 2)
        return claim_run_folder(tmp_path, card="c", date=day, model="m", harness="h").name

    with ThreadPoolExecutor(16) as pool:
        names = list(pool.map(claim, range(64)))
    assert len(set(names)) == 64


@pytest.mark.parametrize(
    "model", ["../../up", "no", "12e4567", "模型" * 200, "a_2", "a: b #c", "."]
)
def test_any_model_name_stays_as_typed_and_inside_runs(tree, model):
    run = new_run(tree, model=model)
    assert run.resolve().parent == tree / "runs/example"
    assert run.name.count("_") == 3
    assert meta_of(run)["model"] == model


def test_packages_come_from_the_benchmarked_environment(tree, tmp_path):
    venv.create(tmp_path / "other", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(tmp_path / "other")}))
    write(packages / "toylib-1.10.dist-info/METADATA", "Name: toylib\nVersion: 1.10\n")
    set_stack(tree, python="../other/bin/python", packages=["toylib", "click"])
    assert meta_of(new_run(tree))["stack"] == {"toylib": "1.10", "click": "not-installed"}


@pytest.mark.parametrize(
    ("printed", "version"),
    [
        ("2.1.287 (Toy Agent)", "2.1.287"),
        ("go version go1.22.3 linux/amd64", "1.22.3"),
        ("Toy v0.3.12-4-gab12cd3\nBuilt on box7", "v0.3.12-4-gab12cd3"),
        ("/home/someone/py3.11/toy toy@box.3.4 KEY=1.2abc toy 24.0", "24.0"),
        ("toy-cli/2.15.1 Python/3.11", "2.15.1"),
        ("0123456789abcdef0123456789abcdef01234567", "0123456"),
        ("signed in as someone with key sk-abc", None),
    ],
)
def test_only_the_version_is_kept_from_a_commands_output(tree, printed, version):
    set_stack(tree, commands={"toy": ["echo", printed]})
    assert meta_of(new_run(tree))["stack"].get("toy") == version


def test_a_command_that_fails_leaves_its_version_unknown(tree):
    failing = [sys.executable, "-c", "print('1.0'); raise SystemExit(3)"]
    set_stack(tree, python="./absent", packages=["a"], commands={"b": failing, "c": "./absent -V"})
    result = benchdb("new-run", "example", "--model", "m", "--harness", "h", "--root", tree)
    assert meta_of(Path(result.stdout.strip()))["stack"] == {"c": "not-installed"}
    assert "status 3" in result.stderr
    assert "no program './absent'" in result.stderr
    assert "stack.python" in result.stderr


def test_stack_commands_run_only_when_recording_and_without_a_shell(tree):
    set_stack(tree, commands={"a": "touch ran $(whoami)"})
    check(tree)
    benchdb("ingest", tree, "--db", tree / "results.db")
    assert not (tree / "ran").exists()
    new_run(tree)
    assert (tree / "ran").exists()
    assert (tree / "$(whoami)").exists()


@pytest.mark.parametrize(
    ("name", "model", "cause"),
    [("absent", "m", "Choose one of"), ("example", " ", "blank"), ("sum", "m", "benchdb run")],
)
def test_a_refusal_leaves_no_folder(tree, name, model, cause):
    write(tree / "cards/sum.yml", "id: sum\ntask_prompt: Add.\nexpected_stdout: '3'\n")
    result = benchdb("new-run", name, "--model", model, "--harness", "h", "--root", tree)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert [path.name for path in (tree / "runs").iterdir()] == [".gitkeep"]


def test_a_run_can_be_opened_for_an_earlier_day(tree):
    run = new_run(tree, "--date", "2 Mar 2026")
    assert run.name.startswith("2026-03-02_toy-1_toy-agent_")
    assert meta_of(run)["date"] == "2026-03-02"
    assert "started_at" not in meta_of(run)
    for day, cause in (("03/04/2026", "could be"), ("2999-01-01", "future")):
        options = ("--model", "m", "--harness", "h", "--date", day, "--root", tree)
        assert cause in benchdb("new-run", "example", *options).stderr

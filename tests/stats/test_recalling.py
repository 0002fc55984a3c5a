"""What ingest or `baseline save` was told of a file holds when it is compared."""

import json

import pytest

from tests.stats.support import compared
from tests.support import benchdb, commit_all, write

WORDS = ("--word", "good=1", "--word", "bad=0")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(path, header, values):
    return write(path, f"{header}\n" + "".join(f"q{n},{one}\n" for n, one in enumerate(values)))


def call(*arguments):
    result = benchdb(*arguments)
    assert result.exit_code == 0, result.output


def moves(*sides):
    return {one["metric"]: (one["verdict"], one["delta"]) for one in compared(*sides)["metrics"]}


@pytest.mark.parametrize("source", [".", "old.csv"])
@pytest.mark.parametrize("base", ["old.csv", "baseline:of-file", "baseline:of-batch", "batch:old"])
def test_a_direction_and_a_limit_given_at_ingest_hold(tmp_path, source, base):
    table(tmp_path / "old.csv", "id,Hallucinated", ["true"] * 2 + ["false"] * 18)
    call("ingest", source, "--metric", "Hallucinated:lower,ceiling=50%")
    call("baseline", "save", "of-file", "old.csv")
    call("baseline", "save", "of-batch", "batch:old")
    if base.startswith("baseline"):
        (tmp_path / "results.db").unlink()
    table(tmp_path / "new.csv", "id,Hallucinated", ["true"] * 16 + ["false"] * 4)
    assert moves(base, "new.csv") == {"Hallucinated": ("regression", pytest.approx(0.7))}
    assert "above its ceiling of 0.5" in compared(base, "new.csv")["failures"][-1]


def test_a_baseline_reads_the_head_as_it_was_read_but_lends_it_no_name(tmp_path):
    table(tmp_path / "out.csv", "id,verdict", ["good"] * 18 + ["bad"] * 2)
    call("baseline", "save", "main", "out.csv", *WORDS, "--set", "model=alder")
    table(tmp_path / "out.csv", "id,verdict", ["good"] * 4 + ["bad"] * 14 + ["so-so"] * 2)
    found = compared("baseline:main", "out.csv", "--word", "so-so=0")
    assert (found["verdict"], found["delta"]) == ("regression", pytest.approx(-70))
    header = json.loads((tmp_path / "baselines/main.jsonl").read_text().splitlines()[0])
    assert header["read_with"] == {"words": {"good": "1", "bad": "0"}}


def test_a_commit_is_read_as_the_file_was(tmp_path):
    table(tmp_path / "out.csv", "id,verdict", ["good"] * 18 + ["bad"] * 2)
    commit_all(tmp_path)
    call("ingest", "out.csv", *WORDS)
    table(tmp_path / "out.csv", "id,verdict", ["good"] * 4 + ["bad"] * 16)
    assert compared("ref:HEAD", "out.csv")["delta"] == pytest.approx(-70)


def test_each_file_keeps_its_own_columns(tmp_path):
    table(tmp_path / "old.csv", "id,a,b", ["1,0"] * 18 + ["0,1"] * 2)
    table(tmp_path / "new.csv", "key,b,a", ["1,0"] * 18 + ["0,1"] * 2)
    call("ingest", "old.csv", "--column", "card=id", "--column", "score=a")
    call("ingest", "new.csv", "--column", "card=key", "--column", "score=a")
    found = compared("old.csv", "new.csv")
    assert found["delta"] == pytest.approx(-80)


def test_files_are_compared_beside_a_damaged_database(tmp_path):
    write(tmp_path / "results.db", "<<<<<<< ours")
    table(tmp_path / "old.csv", "id,passed", ["true"] * 20)
    table(tmp_path / "new.csv", "id,passed", ["false"] * 20)
    assert moves("old.csv", "new.csv") == {"passed": ("regression", -1)}

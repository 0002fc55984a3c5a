"""Real pytest sessions, on made-up tests."""

import json
import os
import subprocess
import sys

import pytest

from tests.logging.test_batch import ingested
from tests.support import benchdb, write

PLUGINS = "benchdb._execute.log.pytest_plugin,xdist.plugin,pytest_rerunfailures"
TESTS = """
import pytest

@pytest.mark.refunds
@pytest.mark.parametrize("city,expected", [("Paris", "Paris"), ("Lyon", "Paris")])
def test_capital(city, expected, benchdb):
    benchdb.log(answer=city, metrics={"f1": 0.5})
    benchdb.log(metrics={"tone": 4})
    assert city == "Paris"

tries = []

@pytest.mark.flaky(reruns=2)
def test_flaky(benchdb):
    tries.append(1)
    if len(tries) == 1:
        benchdb.log(answer="first try")
    assert len(tries) == 2

@pytest.fixture
def broken():
    raise OSError("no database")

def test_fixture(broken): pass

@pytest.fixture
def leaky():
    yield
    raise OSError("not closed")

def test_leaky(leaky): pass

def test_parts(subtests):
    for part in range(3):
        with subtests.test():
            assert part != 1

def test_limited():
    raise RuntimeError("Error code: 429 - rate limit exceeded")

@pytest.mark.skip(reason="later")
def test_skipped(): pass

@pytest.mark.xfail
def test_known(): assert False
"""
GATED = """
import os, pytest

CASES = [{"number": number} for number in range(20)]
CASES[-1]["expected"] = os.environ.get("EXPECTED")

@pytest.mark.parametrize("case", CASES)
def test_case(case, benchdb):
    benchdb.log(duration_s=1)
    assert str(case["number"]) not in os.environ["FAILING"].split()
"""


def run_pytest(folder, *options):
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": PLUGINS}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_each_try_at_each_test_is_a_run_of_one_batch(tmp_path, options):
    write(tmp_path / "test_bot.py", TESTS)
    finished = run_pytest(tmp_path, "--benchdb", "--benchdb-batch", "nightly", *options)
    assert (finished.returncode, "Recorded the batch nightly" in finished.stdout) == (1, True)
    sql = "select substr(card, 19), status, score, answer from run_details"
    assert ingested(tmp_path, f"{sql} left join run_texts using (run) order by run") == [
        ("capital[Lyon]", "scored", 0, "Lyon"),
        ("capital[Paris]", "scored", 100, "Paris"),
        ("fixture", "error", None, None),
        ("flaky", "scored", 0, "first try"),
        ("flaky", "scored", 100, None),
        ("known", "scored", 0, None),
        ("leaky", "error", None, None),
        ("limited", "error", None, None),
        ("parts", "scored", 0, None),
        ("skipped", "pending", None, None),
    ]
    [log] = tmp_path.glob("runs/*/*.jsonl")
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    [lyon] = (line for line in lines if line.get("answer") == "Lyon")
    assert (lyon["metrics"], lyon["tags"]) == ({"f1": 0.5, "tone": 4, "passed": False}, ["refunds"])
    assert "assert 'Lyon' == 'Paris'" in lyon["reason"]
    assert (lyon["duration_s"] > 0, lines[-1]) == (True, {"benchdb": "end"})


def test_without_the_flag_nothing_is_written_or_loaded(tmp_path):
    loaded = "assert not any(name.startswith('benchdb._core') for name in sys.modules)"
    tests = f"import sys\ndef test_a(): {loaded}\ndef test_b(benchdb): benchdb.log(answer='x')\n"
    write(tmp_path / "test_bot.py", tests)
    assert run_pytest(tmp_path).returncode == 0
    assert not (tmp_path / "runs").exists()


def test_a_session_that_stops_early_is_unfinished(tmp_path):
    write(tmp_path / "test_bot.py", TESTS)
    assert run_pytest(tmp_path, "--benchdb-baseline", "main", "-x").returncode == 1
    assert ingested(tmp_path, "select distinct is_batch_unfinished from runs") == [(1,)]


def test_so_is_one_whose_last_worker_died(tmp_path):
    write(tmp_path / "test_bot.py", "import os\ndef test_a(): os._exit(1)\ndef test_b(): pass\n")
    run_pytest(tmp_path, "--benchdb", "-n", "1", "--max-worker-restart", "0")
    [(is_unfinished, outcome)] = ingested(tmp_path, "select is_batch_unfinished, outcome from runs")
    assert (is_unfinished, "crashed" in outcome) == (1, True)


def test_the_gate_sets_the_exit_status(tmp_path, monkeypatch, capsys):
    def gate(baseline, failing, expected=""):
        """In this process, which has loaded what a comparison needs."""
        monkeypatch.setenv("FAILING", failing)
        monkeypatch.setenv("EXPECTED", expected)
        plugins = ["-p", PLUGINS.partition(",")[0], "-p", "no:cacheprovider"]
        status = pytest.main([*plugins, "--capture=sys", "--benchdb-baseline", baseline])
        del sys.modules["test_bot"]
        return status, capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    write(tmp_path / "test_bot.py", GATED)
    with_no_baseline = gate("main", failing="0")
    assert benchdb("baseline", "save", "main", ".").exit_code == 0

    flaky = gate("main", failing="1")
    broken = gate("main", failing="0 1 2 3 4 5 6 7 8 9")
    misspelt = gate("mian", failing="")
    edited = gate("main", failing="19", expected="new")

    sessions = with_no_baseline, flaky, broken, misspelt, edited
    assert [status for status, _ in sessions] == [1, 0, 1, 4, 1]
    assert "baseline:main: test_bot.py::test_case[case19]." in edited[1]
    assert "REGRESSION" in broken[1]

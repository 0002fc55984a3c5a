import json
from decimal import Decimal

import pytest

from benchdb._execute.timing.measuring import Crossover, Spread, find_crossover, judge
from benchdb._execute.timing.printed import compare_results, results
from tests.support import benchdb, write
from tests.weighted.support import evidence, save


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def timed(baseline, candidate, *options):
    return benchdb("time", "--baseline", baseline, "--candidate", candidate, *options)


def figures(baseline, candidate, *options):
    return json.loads(timed(baseline, candidate, "--format", "json", *options).stdout)


def test_each_repeat_is_a_fresh_process_and_the_sides_take_turns(tmp_path):
    timing = figures("echo b $$ >> log", "echo c $$ >> log", "--repeats", 3)
    sides, processes = zip(
        *map(str.split, (tmp_path / "log").read_text().splitlines()), strict=True
    )
    assert "".join(sides) == "bccbbc"
    assert len(set(processes)) == 6
    old, new = (timing[side]["as_used_s"]["runs"] for side in ("baseline", "candidate"))
    ratios = [a / b for a, b in zip(old, new, strict=True)]
    assert timing["speedup"]["runs"] == pytest.approx(ratios, rel=2e-3)
    assert timing["speedup"]["median"] == sorted(timing["speedup"]["runs"])[1]
    assert timing["agreement"]["agree"] is None


def test_numbers_that_differ_fail_the_command_unless_tolerated():
    result = timed("echo 1.5 200", "echo 1.5 200.02")
    assert result.exit_code == 1
    assert "differ; 2 compared, largest difference 0.02 (0.0001 relative)" in result.stdout
    assert timed("echo 1.5 200", "echo 1.5 200.02", "--rtol", "1e-3").exit_code == 0


def test_one_differing_repeat_is_enough():
    timing = figures("echo 1", "test -e seen && echo 1 || echo 3; touch seen")
    assert (timing["agreement"]["agree"], timing["agreement"]["max_difference"]) == (False, 2)
    assert "candidate's own numbers vary" in timing["cautions"][0]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Array([1., -2.5e-3], dtype=float32)", ["1", "-0.0025"]),
        ("\x1b[32mx=.5\x1b[0m info (1-2j)", ["0.5", "1", "-2"]),
        ('{"value": 7, "warm_s": 0.25, "recompiles": 3}', ["7"]),
    ],
)
def test_which_numbers_are_results(text, numbers):
    assert results(text) == [Decimal(number) for number in numbers]


@pytest.mark.parametrize(
    ("baseline", "candidate"),
    [("1 2", "1"), ("1", "nan"), ("nan", "nan"), ("inf", "-inf"), (str(2**53), str(2**53 + 1))],
)
def test_what_never_agrees(baseline, candidate):
    assert compare_results(results(baseline), results(candidate), rtol=0, atol=0).agree is False


def test_warm_figures_stand_after_the_as_used_one():
    result = timed("echo 4 warm_s=0.5", "echo 4; echo warm_s: 0.125, recompiles=3 >&2")
    assert result.exit_code == 0
    assert result.stdout.startswith("As used")
    assert "Speed-up warm, as reported: 4×" in result.stdout
    assert result.stdout.index("Speed-up as used") < result.stdout.index("Speed-up warm")
    assert ["0.125", "s", "3"] in [line.split()[-3:] for line in result.stdout.splitlines()]


def test_a_single_measurement_says_so():
    assert "single measurement" in timed("true", "true", "--repeats", 1).stdout


def test_a_sweep_runs_every_size_and_the_headline_is_the_size_in_use():
    timing = figures("echo {size}", "echo {size}{size}", "--sizes", "30,2", "--size", 5)
    assert (timing["size"], timing["agreement"]["max_difference"]) == (5, 50)
    swept = [(row["size"], row["agreement"]["max_difference"]) for row in timing["sweep"]]
    assert swept == [(2, 20), (30, 3000)]
    assert "rossover" in timed(": {size}", ": {size}", "--sizes", "1,2").stdout


@pytest.mark.parametrize(
    ("findings", "crossover"),
    [
        ({1: "slower", 10: "unclear", 100: "faster", 1000: "faster"}, Crossover(100, 10)),
        ({1: "faster", 10: "slower", 100: "faster"}, Crossover(100, 10)),
        ({1: "faster", 10: "faster"}, Crossover(1, None)),
        ({1: "faster", 10: "slower"}, None),
    ],
)
def test_the_crossover_is_where_the_candidate_stays_ahead(findings, crossover):
    assert find_crossover(findings) == crossover


@pytest.mark.parametrize(
    ("speedups", "finding"),
    [
        ([1.2, 1.3, 1.4], "faster"),
        ([0.5, 0.6, 0.9], "slower"),
        ([0.9, 1.3, 1.4], "unclear"),
        ([1.01, 1.02, 1.03], "unclear"),
    ],
)
def test_noise_is_no_finding(speedups, finding):
    assert judge(Spread.of(speedups)) == finding


@pytest.mark.parametrize(
    ("candidate", "options", "message"),
    [
        ("echo boom >&2; exit 3", [], "status 3, so nothing was timed.\n  boom"),
        ("sleep 600", ["--timeout", 1], "stopped after 1 s"),
        ("yes", [], "printed more than 16 MB"),
    ],
)
def test_a_failed_command_gives_no_figure(candidate, options, message):
    result = timed("true", candidate, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("touch ran {size}", []),
        ("touch ran", ["--sizes", "1,2"]),
        ("touch ran {size}", ["--sizes", "1,000"]),
        ("touch ran", ["--rtol", "nan"]),
        ("touch ran", ["--evidence", "review"]),
        ("touch ran {size}", ["--sizes", "1", "--evidence", "r", "--card", "acceleration-review"]),
    ],
)
def test_a_wrong_call_is_refused_before_anything_runs(tmp_path, command, options):
    assert timed(command, command, *options).exit_code == 2
    assert not (tmp_path / "ran").exists()


def test_the_figures_enter_the_evidence_and_the_rest_of_it_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNNER_ENVIRONMENT", "self-hosted")
    write(tmp_path / "benchdb.yml", "stack:\n  commands:\n    toylib: echo 1.2.3\n")
    path = save(tmp_path / "review", evidence()) / "evidence.json"
    options = ["--evidence", "review", "--card", "acceleration-review"]
    timing = figures("echo 1", "echo 1.0001", *options)
    assert json.loads(path.read_text()) == {"timing": timing} | evidence(
        max_delta_shipped=0.0001,
        as_used_speedup=timing["speedup"]["median"],
        as_used_runs=timing["speedup"]["runs"],
        baseline_as_used_seconds=timing["baseline"]["as_used_s"]["median"],
    )
    assert timing["environment"]["stack"] == {"toylib": "1.2.3"}
    assert timing["environment"]["runner"] == "self-hosted"

    timed("echo 1", "echo nan", *options)
    assert json.loads(path.read_text())["quantitative"]["correctness"]["max_delta_shipped"] is None


def test_a_command_may_log_more_than_it_may_print():
    chatty = "head -c 17000000 /dev/zero >&2; echo >&2; echo warm_s=0.5 >&2; echo 1"
    measurement = figures(chatty, "echo 1", "--repeats", 1)
    assert measurement["baseline"]["warm_s"] == 0.5


def test_a_command_lasts_until_its_children_have_printed():
    result = timed("(sleep 0.1; echo 2) & echo 1", "echo 1; echo 2", "--repeats", 1)
    assert result.exit_code == 0

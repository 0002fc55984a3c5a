"""Why runs failed. All runs but the corpus's are synthetic."""

import json

import pytest

from benchdb._analysis.failures.moves import cause_moves
from benchdb._core.causes import cause_in, fault_of
from benchdb._core.records import Criterion, Run, Step
from benchdb._output.failures import move_sentence
from tests.failures.support import case, causes, ingested, log
from tests.support import benchdb, rows, write

TRACEBACK = """Traceback (most recent call last):
  File "/tmp/x81/main.py", line 3, in <module>
    raise_error(total)
\x1b[31mZeroDivisionError: division by zero\x1b[0m
"""


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (TRACEBACK, "ZeroDivisionError: division by zero"),
        ("ImportError: No module named 'reed'", "ImportError: No module named 'reed'"),
        ("NameError: name 'show' is not defined", "NameError: name 'show' is not defined"),
        (
            "Error: in lib/a (decl 2): undefined variable: show at a/b.x:8:33",
            "undefined variable: show",
        ),
        (
            "main.c:4:9: warning: unused x\nmain.c:12:5: error: missing return\n1 error generated.",
            "missing return",
        ),
        ("E       AssertionError: assert 'Rome' == 'Oslo'\n", "AssertionError: assert … == …"),
        ("Error code: 429 - retry in 12.5s", "Error code: 429 - retry in …"),
        ("Expected 500 rows, got 404", "Expected … rows, got …"),
        ("request 7f3a9c01-22b4 was cancelled", "request … was cancelled"),
        ("error TS2304: Cannot find name 'foo'.", "error TS2304: Cannot find name 'foo'"),
        ("SyntaxError: open string (detected at line 7)", "SyntaxError: open string"),
        (
            "TypeError: x is not a function\n    at run (/app/a.js:3:9)",
            "TypeError: x is not a function",
        ),
        ("no seats on flight HAT229", "no seats on flight …"),
        ("it doesn't know the user's name", "it doesn't know the user's name"),
        (" \n---\n", None),
    ],
)
def test_what_is_particular_is_masked_and_the_fault_is_kept(output, cause):
    assert cause_in(output) == cause


@pytest.mark.parametrize("piece", ["'", "a/", "{", "1.", "(", " at a/b", ": ", "error\n", "“x"])
def test_a_huge_or_odd_output_gives_one_short_line(piece):
    cause = cause_in("no luck " + piece * 200_000)
    assert cause.isprintable()
    assert len(cause) <= 125


def rubric(*awards):
    return [
        Criterion(name=f"J{n}", kind="judged", description=text, points=points, max_points=10)
        for n, (text, points) in enumerate(awards)
    ]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"outcome": "AgentTimeoutError: stopped after 300 seconds"}, "timed out"),
        ({"outcome": "max_tokens", "answer": ""}, "reached the token limit"),
        ({"outcome": "AssertionError: no timeout set"}, "AssertionError: no timeout set"),
        ({"answer": "INCOMPLETE: HTTP timeout after 60s"}, "INCOMPLETE: HTTP timeout after …"),
        ({"answer": "ANSWER: C"}, None),
        ({"answer": " "}, "empty answer"),
        ({"answer": "I'm sorry, but I can't help with that."}, "refused to answer"),
        ({"answer": "I cannot find Oslo, so Rome."}, None),
        (
            {"reason": "The answer names Rome.\nIt cannot be right, as Oslo was expected here."},
            None,
        ),
        ({"reason": 'Expected output to contain "Oslo"'}, "Expected output to contain …"),
        ({"criteria": rubric(("Cites", 7), ("Has units", 0))}, "missed criterion: Has units"),
        (
            {
                "steps": [
                    Step("tool_result", "fine", "ls"),
                    Step("tool_result", "Error: order 123 not found", "refund", True),
                    Step("tool_result", "Error: later", "pay", True),
                ]
            },
            "refund failed: order … not found",
        ),
        ({"outcome": "failed"}, None),
    ],
)
def test_the_best_evidence_is_taken(fields, cause):
    assert fault_of(Run(run="r", suite="s", card="c", status="scored", **fields)) == cause


def test_only_failed_and_errored_runs_have_a_cause(tmp_path):
    cases = [
        case("right", True, answer="", reason="AssertionError: a first try"),
        case("wrong", False, answer="Rome"),
        case("unfaithful", {"passed": False, "faithfulness": 0.1}),
        case("forgiven", {"passed": True, "faithfulness": 0.1}),
        case("down", {}, error="Error code: 503 - try again in 3s"),
        case("waiting", {}),
    ]
    log(tmp_path, 1, cases)
    assert causes(ingested(tmp_path)) == {
        "right": None,
        "wrong": "wrong answer",
        "unfaithful": "low faithfulness",
        "forgiven": None,
        "down": "Error code: 503 - try again in …",
        "waiting": None,
    }
    write(tmp_path / "benchdb.yml", "metrics: {faithfulness: {floor: 0.8}}")
    assert causes(ingested(tmp_path))["forgiven"] == "low faithfulness"


def test_the_main_metric_again_under_a_longer_name_is_no_cause(tmp_path):
    cases = [
        case(card, {"passed": False, "info.passed": False, "valid": card == "a"}) for card in "ab"
    ]
    log(tmp_path, 1, cases)
    assert causes(ingested(tmp_path)) == {"a": "wrong answer", "b": "failed: valid"}


def test_without_a_main_metric_any_quality_metric_fails_a_run(tmp_path):
    values = {"fine": (0.9, 0.9, 0.1), "vague": (0.9, 0.2, 0.1), "odd": (0.7, 0.9, 0.9)}
    names = ("faithfulness", "answer_relevancy", "toxicity")
    log(
        tmp_path,
        1,
        [case(card, dict(zip(names, own, strict=True))) for card, own in values.items()],
    )
    assert causes(ingested(tmp_path)) == {
        "fine": None,
        "vague": "low answer_relevancy",
        "odd": None,
    }

    write(tmp_path / "benchdb.yml", "metrics: {toxicity: {better: lower, ceiling: 0.3}}")
    db = ingested(tmp_path)
    assert causes(db)["odd"] == "high toxicity"
    listed = benchdb("failures", "--db", db, "--metric", "toxicity", "--format", "json").stdout
    assert [row["cause"] for row in json.loads(listed)] == ["high toxicity"]


def test_no_failure_is_claimed_only_where_one_could_be_seen(tmp_path):
    log(tmp_path, 1, [case("a", {"bias": 3.5})])
    assert "No metric says when" in benchdb("failures", "--db", ingested(tmp_path)).stdout


def test_a_total_neither_fails_nor_passes(tmp_path):
    table = write(tmp_path / "board.csv", "model,accuracy\nheron,0.21\nwren,0.34\nkite,0.87\n")
    db = tmp_path / "results.db"
    benchdb("ingest", table, "--db", db)
    assert [row["cause"] for row in rows(db, "select cause from runs")] == [None] * 3
    assert "neither pass nor fail" in benchdb("failures", "--db", db).stdout


def test_the_command_lists_the_view_and_takes_filters(tmp_path):
    for day, model in ((9, "heron"), (10, "wren")):
        cases = [case(f"q{n}", False, error=f"KeyError at row {n}", tags=["a"]) for n in range(3)]
        log(tmp_path, day, [*cases, case("q8", False), case("q9", True)], model=model)
    db = ingested(tmp_path)

    def listed(*options):
        return json.loads(benchdb("failures", "--db", db, "--format", "json", *options).stdout)

    assert listed() == listed("--variant", "") == rows(db, "select * from failure_causes")
    assert [list(row.values())[1:7] for row in listed()] == [
        ["KeyError at row …", 6, 3, 2, "day-9", "day-10"],
        ["wrong answer", 2, 1, 2, "day-9", "day-10"],
    ]
    assert [row["runs"] for row in listed("--model", "wren", "--tag", "a")] == [3]
    assert [(row["slice"], row["runs"]) for row in listed("--by", "model", "--card", "q8")] == [
        ("heron", 1),
        ("wren", 1),
    ]
    assert "8 of 10 runs failed" in benchdb("failures", "--db", db).stdout
    assert benchdb("failures", "--db", db, "--model", "wern").exit_code == 2


def test_causes_that_came_grew_or_went_allow_for_the_size_of_each_side():
    def told(*sides):
        return list(map(move_sentence, cause_moves(*sides)))

    before, after = {"a": 20, "b": 3, "c": 10, "d": 1}, {"b": 30, "c": 11, "e": 40}
    came = ["40 new failures: e", "30 failures, up from 3: b"]
    assert told(before, 100, after, 100) == came
    assert told(before | {"a": 60}, 100, after, 100) == [*came, "60 failures went away: a"]
    assert told({"a": 5}, 50, {"a": 50, "rare": 2}, 500) == []


def test_ailangs_two_compiler_bugs(corpus, tmp_path):
    db = tmp_path / "results.db"
    benchdb("ingest", corpus / "ailang", "--db", db)

    def top(batch):
        listed = benchdb("failures", "--db", db, "--batch", batch, "--format", "json").stdout
        return [json.loads(listed)[0][key] for key in ("runs", "cause")]

    unify = "failed to unify effect rows: closed row missing labels: [IO]"
    assert (top("v0.3.10"), top("v0.3.11")) == ([75, unify], [64, "undefined variable: show"])
    compared = benchdb("compare", "batch:v0.3.10", "batch:v0.3.11", "--db", db).stdout
    assert "64 new failures: undefined variable: show" in compared
    assert f"75 failures went away: {unify}" in compared

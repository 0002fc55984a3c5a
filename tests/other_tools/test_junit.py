"""Reports that pytest, Jest, Mocha and Node wrote of fixtures/setup's tests, and synthetic ones."""

import shutil

import pytest

from tests.imports.support import column, ingest, tuples
from tests.other_tools.conftest import FIXTURES
from tests.support import benchdb, write

RESULTS = "select card, status, score from run_details order by card, run"


def report(tmp_path, name):
    (tmp_path / "shop").mkdir(exist_ok=True)
    return shutil.copy(FIXTURES / "junit" / name, tmp_path / "shop") and tmp_path / "shop"


def test_every_outcome_of_pytest(tmp_path):
    folder = report(tmp_path, "pytest.xml")
    shutil.copy(folder / "pytest.xml", folder / "copy.xml")
    db = ingest(folder)
    found = [
        (card.removeprefix("shop_checks::test_"), *rest) for card, *rest in tuples(db, RESULTS)
    ]
    assert found == [
        ("answer[hours-0.9]", "scored", 100),
        ("answer[returns-0.3]", "scored", 0),
        ("broken_fixture", "error", None),
        ("expected_to_fail", "scored", 0),
        ("fails_and_so_does_its_teardown", "scored", 0),
        ("passes_at_the_third_try", "scored", 0),
        ("passes_at_the_third_try", "scored", 0),
        ("passes_at_the_third_try", "scored", 100),
        ("rate_limited", "error", None),
        ("skipped", "pending", None),
    ]
    assert tuples(db, "select distinct suite, system, date from run_details") == [
        ("shop", "app", "2026-12-31")
    ]
    returns = "where run like '%returns%'"
    measured = dict(tuples(db, f"select metric, value from measurements {returns}"))
    assert measured == {"passed": 0, "faithfulness": 0.3, "is_polite": 1, "duration_s": 0.001}
    assert column(db, f"select tag from run_tags {returns}") == ["topic:returns"]
    ((answer, reason),) = tuples(db, f"select answer, reason from run_texts {returns}")
    assert (answer, "assert 0.3 > 0.5" in reason) == ("About returns.", True)


@pytest.mark.parametrize("name", ["jest.xml", "mocha.xml", "node.xml"])
def test_javascripts_runners_agree(tmp_path, name):
    db = ingest(report(tmp_path, name))
    scored = {
        card.replace("::", " "): score
        for card, status, score in tuples(db, RESULTS)
        if status == "scored"
    }
    assert scored == {
        "shop knows its hours": 100,
        "shop returns knows its hours": 0,
        "shop returns reads the order": 0,
    }
    (reason,) = column(db, "select reason from run_texts where run like '%order%'")
    assert "Cannot read properties of undefined" in reason
    (cause,) = column(db, "select cause from runs where run like '%order%'")
    assert "Cannot read properties of undefined" in cause


def test_mavens_files_are_one_batch_with_each_rerun(tmp_path):
    bodies = {
        "Cart": '<flakyFailure message="expected 2"><stackTrace>at A</stackTrace></flakyFailure>',
        "Till": '<error type="NullPointerException"/><rerunError message="null"/>',
    }
    for name, body in bodies.items():
        properties = '<property name="env.HOME" value="/x"/><property name="prompt" value="v3"/>'
        text = (
            f'<testsuite name="{name}"><properties>{properties}</properties>'
            f'<testcase classname="{name}" name="adds" time="0.5">{body}</testcase></testsuite>'
        )
        write(tmp_path / f"shop/TEST-{name}.xml", text)
    db = ingest(tmp_path / "shop")
    assert [row[::2] for row in tuples(db, RESULTS)] == [
        ("Cart::adds", 0),
        ("Cart::adds", 100),
        ("Till::adds", 0),
        ("Till::adds", 0),
    ]
    assert column(db, "select count(distinct batch) from runs") == [1]
    assert tuples(db, "select distinct name, version from stack_versions") == [("prompt", "v3")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><testsuite name="&b;"/>', "entities"),
        ('<testsuite name="cut"><testcase name="a', "not valid XML"),
    ],
)
def test_a_bad_report_is_one_problem(tmp_path, text, cause):
    write(report(tmp_path, "jest.xml") / "bad.xml", text)
    db = ingest(tmp_path / "shop", exit_code=1)
    (message,) = column(db, "select message from problems where path = 'bad.xml'")
    assert cause in message
    assert column(db, "select count(*) from runs") == [4]


def test_benchdbs_own_comparison_is_no_result(tmp_path):
    text = '<testsuites name="benchdb"><testsuite><testcase name="a"/></testsuite></testsuites>'
    write(tmp_path / "shop/gate.xml", text)
    assert benchdb("ingest", tmp_path / "shop", "--db", tmp_path / "r.db").exit_code == 2


@pytest.mark.parametrize(
    ("case", "statuses", "is_unfinished"),
    [
        ('<testcase time="0.000" />', [], 1),
        ('<testcase name="b"><error message="collection failure"/></testcase>', ["error"], 1),
        ('<testcase name="internal"><error message="internal error"/></testcase>', ["error"], 1),
        ('<testcase name="b" status="notrun" result="suppressed"/>', ["pending"], 0),
    ],
)
def test_a_test_that_never_ran_is_no_pass(tmp_path, case, statuses, is_unfinished):
    write(tmp_path / "shop/r.xml", f'<testsuite><testcase name="a"/>{case}</testsuite>')
    found = tuples(ingest(tmp_path / "shop"), "select status, is_batch_unfinished from runs")
    assert sorted(found) == [(status, is_unfinished) for status in (*statuses, "scored")]

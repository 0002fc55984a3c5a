"""The tables among the small cases beside the corpus. tests/imports reads the rest."""

import json

import pytest

from tests.safety.support import tuples
from tests.support import benchdb

RUNS = "select count(*) from runs"
MEANS = "select round(mean, 3) from overall order by rank"
RATES = "select system, round(mean, 3) from metric_summary order by rank"


@pytest.fixture
def cases(corpus):
    if not (folder := corpus.parent / "cases" / "tables").is_dir():
        pytest.skip("the cases are not beside the corpus")
    return folder


@pytest.mark.parametrize(
    ("name", "sql", "expected"),
    [
        ("copies", RUNS, [(24,)]),
        ("file-name", RUNS, [(8,)]),
        ("summary-rows", "select runs, round(mean, 1) from overall", [(6, 66.7)]),
        ("zero-with-error", "select errors, mean from overall where model = 'heron'", [(6, 90)]),
        ("two-prompts", MEANS, [(100,), (25,)]),
        ("error-rate", RATES, [("heron", 0.065), ("wren", 0.415)]),
        ("negative", MEANS, [(0.475,), (-0.225,)]),
        ("tags-by-run", "select tag, mean from tag_scores order by tag", [("en", 100), ("ja", 0)]),
    ],
)
def test_the_figures(cases, name, sql, expected):
    assert benchdb("ingest", cases / name).exit_code == 0
    assert tuples(sql) == expected


def test_runs_without_a_score_qualify_their_mean(cases):
    benchdb("ingest", cases / "survivors")
    assert "no score on 8 of its 12" in benchdb("report").stdout


def test_two_scales_are_a_question_and_settle_no_lead(cases):
    assert "on one scale?" in benchdb("ingest", cases / "scale-by-file").output
    assert not tuples("select model from overall where vs_leader = 'behind'")


def test_a_fall_in_a_second_metric_fails_the_gate(cases):
    sides = (cases / "second-metric" / side for side in ("base", "head"))
    result = benchdb("compare", *sides, "--gate", "--format", "json")
    assert result.exit_code == 1
    verdicts = {one["metric"]: one["verdict"] for one in json.loads(result.stdout)["metrics"]}
    assert verdicts == {"score": "no-change", "faithfulness": "regression"}

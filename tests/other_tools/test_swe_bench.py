"""Synthetic reports in the shape that SWE-bench's harness writes, and published ones."""

import os

import pytest

from benchdb._core.reading.limits import MAX_JSON_BYTES
from tests.imports.support import column, ingest, tuples, write_json
from tests.support import write

A, B, C, D, E, F = (f"acme__tool-{number}" for number in range(6))
REPORT = {
    "total_instances": 300,
    "submitted_instances": 5,
    "resolved_instances": 1,
    "submitted_ids": [A, B, C, D, E],
    "resolved_ids": [A],
    "unresolved_ids": [B, E],
    "empty_patch_ids": [C],
    "error_ids": [D],
    "incomplete_ids": [F],
    "infra_failure_ids": [E],
}


def test_only_a_declared_infrastructure_failure_is_an_error(tmp_path):
    logs = tmp_path / "work/logs/run_evaluation/2.b/acme__heron-1.5"
    tests = {"FAIL_TO_PASS": {"success": ["test_a"], "failure": ["test_b"]}}
    write_json(
        logs / B / "report.json", {B: {"patch_successfully_applied": True, "tests_status": tests}}
    )
    write(logs / B / "patch.diff", "+fix\n")
    db = ingest(tmp_path / "work")
    assert tuples(db, "select * from runs") == []
    assert "were passed over" in column(db, "select message from problems")[0]

    write_json(tmp_path / "work/acme__heron-1.5.2.b.json", REPORT)
    db = ingest(tmp_path / "work")
    assert tuples(db, "select card, score from run_details order by 1") == [
        (A, 100),
        (B, 0),
        (C, 0),
        (D, 0),
        (E, None),
    ]
    summary = "select model, batch, errors, mean, mean_with_errors, reported from batch_summary"
    assert tuples(db, summary) == [("acme/heron-1.5", "2.b", 1, 25, 20, 20)]
    assert tuples(db, "select criterion, points, max_points, evidence from rubric_scores") == [
        ("patch applied", 1, 1, None),
        ("FAIL_TO_PASS", 1, 2, "failed: test_b"),
    ]
    assert column(db, "select name from artifacts") == ["patch.diff"]
    assert column(db, "select distinct tag from card_tags") == ["repo:acme/tool"]
    assert tuples(db, "select * from problems") == []


def test_the_model_comes_from_the_name_of_the_file_or_its_folder(tmp_path):
    for name in ("heron-4.1.json", "wren-2.5-mini.try.json", "swan/report.json", "gold.check.json"):
        write_json(tmp_path / "work" / name, REPORT)
    models = tuples(
        ingest(tmp_path / "work"), "select distinct model, is_oracle from runs order by 1"
    )
    assert models == [("gold", 1), ("heron-4.1", 0), ("swan", 0), ("wren-2.5-mini", 0)]


def test_a_report_past_the_limit_is_refused(tmp_path):
    os.truncate(write_json(tmp_path / "work/heron.a.json", REPORT), MAX_JSON_BYTES + 1)
    db = ingest(tmp_path / "work", exit_code=1)
    assert "larger than the limit" in column(db, "select message from problems")[0]


def test_published_results(corpus, tmp_path):
    db = ingest(corpus / "swe-bench", db=tmp_path / "r.db")
    chosen = "where model = 'agentless' or batch = '1'"
    assert tuples(db, f"select sum(points), count(score) from runs {chosen} group by batch") == [
        (2, 498),
        (3, 18),
        (4, 18),
    ]
    for ours, theirs in tuples(db, "select mean, reported from batch_summary"):
        assert ours == pytest.approx(theirs)

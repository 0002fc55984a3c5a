"""Synthetic reports in the shape that SWE-bench's harness writes, and published ones."""

import os

import pytest

from benchdb._core.reading.limits import MAX_JSON_BYTES
from tests.imports.support import column, ingest, tuples, write_json
from tests.support import benchdb, write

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


def test_every_instance_with_a_verdict_is_scored(tmp_path):
    logs = tmp_path / "work/logs/run_evaluation/2.b/acme__heron-1.5"
    tests = {"FAIL_TO_PASS": {"success": ["test_a"], "failure": ["test_b"]}}
    write_json(
        logs / B / "report.json", {B: {"patch_successfully_applied": True, "tests_status": tests}}
    )
    write(logs / B / "patch.diff", "+fix\n")
    refused = benchdb("ingest", tmp_path / "work", "--db", tmp_path / "r.db")
    assert refused.exit_code == 2
    assert "were passed over" in refused.stderr

    write_json(tmp_path / "work/acme__heron-1.5.2.b.json", REPORT)
    db = ingest(tmp_path / "work")
    assert tuples(db, "select card, score from run_details order by 1") == [
        (A, 100),
        (B, 0),
        (C, 0),
        (D, 0),
        (E, 0),
    ]
    summary = "select model, batch, errors, mean, mean_with_errors, reported from batch_summary"
    assert tuples(db, summary) == [("acme/heron-1.5", "2.b", 0, 20, 20, 20)]
    assert tuples(db, "select criterion, points, max_points, evidence from rubric_scores") == [
        ("patch applied", 1, 1, None),
        ("FAIL_TO_PASS", 1, 2, "failed: test_b"),
    ]
    texts = "select answer, reason from run_texts where reason is not null"
    assert tuples(db, texts) == [("+fix\n", "failed: test_b")]
    assert column(db, "select name from artifacts") == ["patch.diff"]
    assert column(db, "select distinct tag from card_tags") == ["repo:acme/tool"]
    assert tuples(db, "select * from problems") == []


def test_run_json_gives_the_dataset_and_the_date(tmp_path):
    for run_id, dataset, split in (("a", "acme/Fix_Lite", "test"), ("b", "acme/Fix", "dev")):
        about = {"dataset": dataset, "split": split, "created_at": "2026-03-01T10:00:00+00:00"}
        write_json(tmp_path / f"work/logs/run_evaluation/{run_id}/run.json", about)
        write_json(tmp_path / f"work/heron.{run_id}.json", REPORT)
    db = ingest(tmp_path / "work")
    assert tuples(db, "select distinct batch, suite, date from run_details order by 1") == [
        ("a", "Fix_Lite", "2026-03-01"),
        ("b", "Fix/dev", "2026-03-01"),
    ]
    assert not column(db, "select message from problems")


def test_the_model_comes_from_the_name_of_the_file_or_its_folder(tmp_path):
    for name in ("heron-4.1.json", "wren-2.5-mini.try.json", "swan/report.json", "gold.check.json"):
        write_json(tmp_path / "work" / name, REPORT)
    models = tuples(
        ingest(tmp_path / "work"), "select distinct model, is_oracle from runs order by 1"
    )
    assert models == [("gold", 1), ("heron-4.1", 0), ("swan", 0), ("wren-2.5-mini", 0)]


def test_folders_that_name_rivals_share_a_suite_as_sources_too(tmp_path):
    swan, wren = (write_json(tmp_path / f"work/{m}/report.json", REPORT) for m in ("swan", "wren"))
    db = ingest(swan, wren.parent, db=tmp_path / "r.db")
    assert tuples(db, "select suite, rank from overall") == [("work", 1), ("work", 1)]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        pytest.param({"total_instances": 2}, (50, 50, 2, 0), id="two chosen by --instance_ids"),
        pytest.param({"failed_instances": 2}, (25, 25, 0, 0), id="failed on the hosted service"),
        pytest.param({"pending_instances": 2}, (50, 25, 2, 1), id="unfinished"),
    ],
)
def test_submitted_instances_with_no_verdict(tmp_path, counts, expected):
    report = {"submitted_ids": [A, B, C, D], "resolved_ids": [A], "unresolved_ids": [B]}
    db = ingest(
        write_json(tmp_path / "work/heron.a.json", {"total_instances": 9} | counts | report)
    )
    summary = "select mean, reported, pending, (select count(*) from problems) from batch_summary"
    assert tuples(db, summary) == [expected]


def test_two_reports_in_one_batch_give_it_no_reported_figure(tmp_path):
    write_json(tmp_path / "work/one/heron.a.json", {"resolved_ids": [A], "unresolved_ids": [B, C]})
    write_json(tmp_path / "work/two/heron.a.json", {"resolved_ids": [D], "unresolved_ids": []})
    db = ingest(tmp_path / "work")
    assert tuples(db, "select mean, reported from batch_summary") == [(50, None)]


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

"""What each released format version stored still opens whole."""

import json
import shutil
from pathlib import Path

import pytest

import benchdb as api
from tests.store.support import run
from tests.support import benchdb, rows

SAMPLES = Path(__file__).parent
# From the fixture's files: 17 and 11 of 20, a pass, an error, and 0.6 * 5 + 0.4 * 3 of 5.
RUNS = [
    ("double", "madeup-a", "scored", 100),
    ("double", "madeup-b", "error", None),
    ("plot", "madeup-a", "scored", 85),
    ("plot", "madeup-b", "scored", 55),
    ("upgrade", "madeup-branch", "scored", 84),
]
STORED = ("cards", "card_versions", "runs", "rubric_scores", "stack_versions", "artifacts")


@pytest.fixture(params=sorted(SAMPLES.glob("format-*")), ids=lambda path: path.name)
def tree(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "tree"))
    return tmp_path / "tree"


def runs():
    query = (
        "select card, model, status, score from run_details "
        "where suite in ('synthetic', 'synthetic-reviews') order by 1, 2"
    )
    return [tuple(row.values()) for row in rows("results.db", query)]


def test_the_database_is_read_as_it_is(tree):
    assert runs() == RUNS
    ranked = api.read_view("overall").dropna(subset="rank")
    assert list(zip(ranked.model, ranked["mean"], strict=True)) == [
        ("madeup-a", 85),
        ("madeup-b", 55),
    ]
    assert "madeup-branch" in benchdb("report").stdout
    assert "histogram" in benchdb("search", "histogram").stdout


def test_the_database_keeps_all_that_it_holds_without_its_sources(tree):
    before = {table: rows("results.db", f"select * from {table}") for table in STORED}
    for row in before["runs"]:
        if (row["format"], row["harness"]) == ("table", "unknown"):
            row["harness"] = ""
    for folder in ("cards", "runs"):
        shutil.rmtree(folder)
    run(tree.parent / "new")
    assert benchdb("ingest", "../new").exit_code == 0
    assert runs() == RUNS
    for table, old_rows in before.items():
        kept = rows("results.db", f"select {', '.join(old_rows[0])} from {table}")
        assert [row for row in old_rows if row not in kept] == []


@pytest.mark.parametrize("options", [[], ["--rebuild"]])
def test_the_tree_gives_the_same_runs_under_the_same_ids_and_hashes(tree, options):
    identities = "select run, card_version, card_hash, is_current from run_details order by run"
    before = rows("results.db", identities)
    assert benchdb("ingest", *options).stdout.endswith("0 problems\n")
    assert (runs(), rows("results.db", identities)) == (RUNS, before)
    assert benchdb("check").exit_code == 0


def test_the_baseline_is_still_compared(tree):
    shutil.copytree("runs/plot/2026-01-02_madeup-b_rig", "runs/plot/2026-01-02_madeup-b_rig_2")
    sheet = Path("runs/plot/2026-01-02_madeup-b_rig_2/score.md")
    sheet.write_text(sheet.read_text().replace("| 6 |", "| 10 |"))
    result = benchdb("compare", "baseline:main", ".", "--format", "json")
    assert json.loads(result.stdout)["delta"] == 75 - 55


@pytest.mark.parametrize("tree", [SAMPLES / "format-2", SAMPLES / "format-3"], indirect=True)
@pytest.mark.parametrize("command", [["report"], ["ingest"], ["ingest", "--rebuild"]])
def test_tables_annotations_prices_and_judgements_are_kept(tree, command):
    assert benchdb(*command).exit_code == 0

    def answer(query):
        return [tuple(row.values()) for row in rows("results.db", query)]

    # A million tokens in at $2, and 100,000 out at $10.
    assert answer(
        "select card, score, cost_usd, is_cost_estimated, excluded from run_details "
        "where model = 'madeup-c' order by card, date"
    ) == [("q1", 100, 3, 1, None), ("q2", 0, 3, 1, None), ("q2", 0, None, 0, "A made-up outage")]
    assert answer(
        "select card, cluster, tag from cards join card_tags on id = card_id "
        "where suite = 'synthetic-table' order by card"
    ) == [("q1", "p1", "topic:sums"), ("q2", "p1", "topic:dates")]
    assert answer("select score from judgements order by score") == [(55,), (65,)]


@pytest.mark.parametrize("tree", [SAMPLES / "format-3"], indirect=True)
@pytest.mark.parametrize("command", [["report"], ["ingest", "--rebuild"]])
def test_metrics_setups_causes_and_reviews_are_kept(tree, command):
    assert benchdb(*command).exit_code == 0
    series = api.read_query(
        "select metric, round(mean, 9) from metric_series "
        "where system = 'terse' and runs order by metric, date"
    )
    assert series.to_numpy().tolist() == [
        *(["faithfulness", 0.875], ["faithfulness", 0.7]),
        # Card b gives the same answer on both days, so its reviews hold for both.
        *(["passed", 1], ["passed", 0.5], ["polite", 1], ["polite", 1]),
    ]
    causes = api.read_query("select cause from failure_causes where suite = 'synthetic-app'")
    assert causes.cause.tolist() == ["no city"]
    compared = benchdb("compare", "baseline:app", "batch:day-2", "--format", "json")
    deltas = {one["metric"]: one["delta"] for one in json.loads(compared.stdout)["metrics"]}
    assert deltas["faithfulness"] == pytest.approx(-0.175)

"""Other people's tables. The expected values were computed from the files without benchdb."""

from pathlib import Path

import pytest

from benchdb._formats import load_formats
from benchdb._ingest.walk import walk
from tests.support import write
from tests.tables.support import ingest, query


def test_gptme_and_its_outage(corpus):
    source = corpus / "tables/gptme"
    said = ingest(source, "--column", "score=Passed", "--column", "variant=Tool Format")
    counts = (
        "count(distinct path), count(*), sum(points), count(distinct model), count(distinct card)"
    )
    assert query(f"select {counts} from run_details") == [(135, 3637, 1716, 21, 7)]
    silent = "from run_details where score = 0 and tokens_in = 0 and date >= '2026-07-11'"
    assert query(f"select count(*) {silent}") == [(1067,)]
    assert said.count("warning:") == 1

    entries = [line for line in said.splitlines() if line.startswith("- {")]
    write(Path("annotations.yml"), "\n".join(entries))
    assert "warning:" not in ingest(source)
    assert query(
        f"select count(*) {silent} and excluded is not null and model like 'anthropic/%'"
    ) == [(1025,)]
    assert query("select * from overall where model like 'anthropic/%-4-%' and rank") == []
    assert query("select * from runs where excluded is not null and (score or tokens_in)") == []


def test_epoch(corpus):
    ingest(corpus / "tables/epoch", "--column", "score=Best score (across scorers)")
    counts = (
        "count(distinct model), count(distinct card), count(distinct card_version), count(date)"
    )
    assert query(f"select count(*), {counts} from run_details") == [(541, 147, 8, 3, 537)]


def test_obsscaling(corpus):
    source = corpus / "tables/obsscaling/eval_results/base_llm_benchmark_eval.csv"
    ingest(source, "--column", "cards=MMLU..HumanEval")
    counts = "count(distinct model), count(distinct card), count(score)"
    assert query(f"select {counts} from run_details") == [(148, 8, 1144)]


def test_rag_evaluator(corpus):
    columns = ("--column", "score=gpt_groundedness", "--column", "criteria=gpt_relevance")
    files = ("--files", "{model}/eval_results.jsonl")
    ingest(corpus / "tables/rag-evaluator", *columns, *files, "--set", "max_score=5")
    assert query("select model, count(*), avg(points) from runs") == [
        ("baseline", 200, pytest.approx(4.87, abs=0.005))
    ]
    assert query("select avg(value) from measurements where metric = 'gpt_relevance'") == [
        (pytest.approx(4.92, abs=0.005),)
    ]


def test_tau_bench(corpus):
    ingest(corpus / "tables/tau-bench", "--files", "{model}-airline.json")
    assert query("select count(*), count(distinct card), model from run_details") == [
        (200, 50, "gpt-4o")
    ]
    rates = query("select avg(pass_all_k) from pass_at_k where k <= 4 group by k")
    assert [round(rate, 1) for (rate,) in rates] == [42.0, 27.3, 22.0, 20.0]


def test_aider(corpus):
    columns = ("--column", "score=pass_rate_2", "--column", "samples=test_cases")
    ingest(
        corpus / "tables/aider",
        *columns,
        "--files",
        "polyglot_{card}.yml",
        "--files",
        "{card}-fine.yml",
    )
    # 17 rows have a cost of 0, and one has none.
    figures = "count(*), max(score), sum(cost_usd is null), min(cost_usd) > 0"
    assert query(f"select {figures} from run_details where card = 'leaderboard'") == [
        (69, 88, 17 + 1, 1)
    ]
    assert query("select count(distinct date) > 1 from run_details where card = 'sonnet'") == [(1,)]


@pytest.mark.parametrize("name", ["autolens", "ailang", "harbor", "inspect", "quantecon"])
def test_no_file_among_other_formats_results_is_read_as_a_table(corpus, name):
    source = str(corpus / name)
    units = walk(source, None, load_formats(), {source: None}).units
    assert units
    tables = [one for one in units if one.format.name == "table"]
    assert [record for one in tables for record in one.format.read(one.unit)] == []


CASES = {
    "copies": {"heron": (12, 0.75), "wren": (12, 0.5)},
    "file-name": {"heron": (8, 0.6)},
    "summary-rows": {"heron": (6, 0.667)},
    "zero-with-error": {"heron": (6, 0.9), "wren": (12, 0.6)},
    "survivors": {"heron": (12, 0.71), "wren": (4, 0.95)},
    "two-prompts": {"heron (terse)": (12, 0.25), "heron (step-by-step)": (12, 1)},
    "error-rate": {"heron": (12, 0.065), "wren": (12, 0.415)},
    "negative": {"heron": (12, 0.475), "wren": (12, -0.225)},
    "excel-ansi": {"heron": (4, 0.8)},
}


@pytest.mark.parametrize("case", CASES)
def test_a_reported_case(corpus, case):
    ingest(corpus.parent / "cases/tables" / case)
    rows = query(
        "select system, count(value), round(avg(value), 3) from measurements join runs using (run)"
        " where metric in (select metric from metrics where is_main) group by system"
    )
    assert {system: tuple(figures) for system, *figures in rows} == CASES[case]

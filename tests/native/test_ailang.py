import json
import shutil

import pytest

from benchdb._cards import parse_card
from tests.native.support import PROGRAM
from tests.support import benchdb, commit_all, rows

RESULT = {
    "id": "greet",
    "lang": "python",
    "model": "heron-1",
    "input_tokens": 30,
    "output_tokens": 4,
    "cost_usd": 0.002,
    "compile_ok": True,
    "runtime_ok": True,
    "stdout_ok": True,
    "duration_ms": 250,
    "error_category": "none",
    "expected_stdout": "hello\n",
    "timestamp": "2025-10-16T00:51:41.5+02:00",
    "code": "print('hello')",
}
RELEASE = "eval_results/baselines/v0.9.1"


def add_result(tree, folder=RELEASE, second=1, **fields):
    name = f"{folder}/greet_python_heron-1_176056860{second}.json"
    return tree.write(name, json.dumps(RESULT | fields))


def test_a_result(tree):
    tree.write("benchmarks/greet.yml", PROGRAM)
    tree.write(f"{RELEASE}/baseline.json", '{"version": "v0.9.0-4", "success_count": 7}')
    tree.write(f"{RELEASE}/summary.jsonl", json.dumps(RESULT))
    add_result(tree, prompt_version="v3")
    assert tree.run("run, suite, variant, batch, date, score, tokens_in, duration_s") == (
        "greet/python/heron-1/20251015T225141.500000Z",
        *("lab", "python", "v0.9.1", "2025-10-15", 100, 30, 0.25),
    )
    assert tree.run("card_hash") == (parse_card(PROGRAM, "greet.yml").card_hash,)
    assert tree.rows("select name, version from stack_versions order by name") == [
        ("ailang", "v0.9.0-4"),
        ("teaching_prompt", "v3"),
    ]


@pytest.mark.parametrize(
    ("category", "expected"),
    [("logic_error", ("scored", 0)), ("timeout", ("scored", 0)), ("api_error", ("error", None))],
)
def test_failures_score_and_infrastructure_errors_do_not(tree, category, expected):
    add_result(tree, stdout_ok=False, error_category=category)
    assert tree.run("status, score") == expected


def test_later_releases_sort_results_by_mode_and_condition(tree):
    add_result(tree, f"{RELEASE}/agent/full", executor="loom", condition="full", agent_turns=6)
    assert tree.run("suite, batch, harness, variant, setup, turns") == (
        *("lab", "v0.9.1", "loom", "python", "condition=full", 6),
    )


def test_a_renamed_copy_is_the_same_run(tree):
    shutil.copy(add_result(tree), tree.root / RELEASE / "copy.json")
    assert tree.run("score") == (100,)


def test_results_for_different_expected_outputs_are_not_pooled(tree):
    tree.write("benchmarks/greet.yml", PROGRAM)
    add_result(tree)
    add_result(tree, second=2, expected_stdout="hi\n", timestamp="2025-10-17T00:00:00Z")
    tree.ingest()
    assert tree.rows("select runs from leaderboard") == [(1,), (1,)]


def test_the_releases_commit_tells_prompts_with_one_output_apart(tree):
    tree.write("benchmarks/greet.yml", PROGRAM)
    commit = commit_all(tree.root)
    tree.write("benchmarks/greet.yml", PROGRAM.replace("a greeting", "hello"))
    add_result(tree)
    tree.ingest()
    tree.write(f"{RELEASE}/baseline.json", json.dumps({"git_commit": commit}))
    assert tree.run("card_hash") == (parse_card(PROGRAM, "greet.yml").card_hash,)


def test_broken_files_are_reported_and_the_rest_goes_in(tree):
    add_result(tree)
    add_result(tree, second=2).write_text('{"id": "gre')
    add_result(tree, second=3, timestamp="soon")
    tree.write(f"{RELEASE}/baseline.json", "{")
    assert tree.ingest().exit_code == 1
    assert [problem["severity"] for problem in tree.problems()] == ["warning", "error", "error"]
    assert tree.rows("select score from runs") == [(100,)]


def test_the_corpus_gives_the_rates_and_costs_that_the_project_published(corpus, tmp_path):
    db = tmp_path / "results.db"
    assert benchdb("ingest", corpus / "ailang", "--db", db).exit_code == 0
    assert rows(db, "select count(*) as runs from runs") == [{"runs": 755}]
    tables = list((corpus / "ailang/eval_results/performance_tables").glob("*.json"))
    assert len(tables) == 3
    for path in tables:
        sql = (
            "select model, avg(score) / 100 as rate, sum(cost_usd) as cost "
            "from run_details where batch = ? group by model"
        )
        ours = {row["model"]: [row["rate"], row["cost"]] for row in rows(db, sql, path.stem)}
        published = {
            model: pytest.approx(
                [of["aggregates"][key] for key in ("final_success", "total_cost_usd")]
            )
            for model, of in json.loads(path.read_text())["models"].items()
        }
        assert ours == published


def test_the_stage_that_broke_has_the_error_as_its_evidence(tree):
    stderr = "Traceback:\n  line 1\nNameError: greet\n"
    add_result(tree, runtime_ok=False, stdout_ok=False, stderr=stderr)
    tree.ingest()
    assert tree.rows("select criterion, evidence from rubric_scores where evidence not null") == [
        ("runtime_ok", "NameError: greet")
    ]

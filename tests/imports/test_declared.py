"""What tools and settings declare: weights, directions, clusters, categories and usage."""

import json

import pytest

from benchdb._core.settings import Settings
from benchdb._formats.weights import model_name
from tests.imports.support import (
    column,
    figure,
    ingest,
    log,
    sample,
    trial,
    tuples,
    write_job,
    write_json,
)
from tests.support import write

ANSWERS = "select expected, answer from run_texts"
TAGS = "select tag from card_tags order by tag"


@pytest.fixture
def tree(tmp_path):
    write(tmp_path / "tree/benchdb.yml", "folders: [logs, jobs]\n")
    for name in ("logs", "jobs"):
        (tmp_path / "tree" / name).mkdir()
    return tmp_path / "tree"


def declare(tree, text):
    write(tree / "benchdb.yml", f"folders: [logs, jobs]\n{text}\n")


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ({"revision": "main", "device": "cuda", "load_in_4bit": False, "peft": None}, "m"),
        ({"checkpoint": True, "model_path": "m"}, "m"),
        ({"revision": "step1000"}, "m@revision=step1000"),
        ({"revision": "v2", "peft": "acme/lora"}, "m@peft=acme/lora@revision=v2"),
        ({"extra_body": {"lora_path": "./out/a/"}}, "m@lora_path=out/a"),
    ],
)
def test_only_what_picks_weights_is_in_a_name(arguments, name):
    assert model_name("m", arguments, Settings()) == name


def test_checkpoints_differ_by_their_whole_path_but_not_by_the_home_folder():
    ann, bob, other = (
        model_name("m", {"model_path": f"{folder}/checkpoint-500"}, Settings())
        for folder in ("/home/ann/a", "/Users/bob/a", "/home/ann/b")
    )
    assert ann == bob != other
    assert ann.startswith("m@model_path=checkpoint-500#")


def test_two_checkpoints_are_two_models_in_one_variant(tree):
    for value, step in enumerate(("step1", "step2")):
        arguments = {"revision": step}
        whole = log([sample(1, value)], run_id=step, model_args=arguments, task_args={"n": 1})
        write_json(tree / f"logs/{step}.json", whole)
        agent = {"agent": {"kwargs": {"llm_kwargs": arguments, "n": 1}}}
        write_job(tree / "jobs" / step, [trial("a", value, config=agent)])
    rows = "select model, variant || setup, mean from leaderboard order by model"

    assert tuples(ingest(tree), rows) == [
        *[("acme/model-a@revision=step1", "n=1", 0)] * 2,
        *[("acme/model-a@revision=step2", "n=1", 100)] * 2,
    ]


def test_lower_is_better_turns_scores_and_reported_figures(tree):
    declare(tree, "lower_is_better: [WER]")
    samples = [sample(n, None, scores={"wer": {"value": v}}) for n, v in enumerate((0.25, 0.5))]
    whole = log(samples, figures=[figure(0.375, name="wer", metric="mean")], scorers=[])
    write_json(tree / "logs/a.json", whole)
    trials = [trial("a", {"wer": 0.25}), trial("b", {"wer": 0.5})]
    write_job(tree / "jobs/a", trials, metrics={"model-a": [{"mean": 0.375}]})
    db = ingest(tree)

    summary = "select mean, reported, reported_value from batch_summary"
    assert tuples(db, summary) == [(62.5, 62.5, 0.375)] * 2
    assert sorted(column(db, "select value from measurements where metric = 'wer'")) == [
        0.25,
        0.25,
        0.5,
        0.5,
    ]


@pytest.mark.parametrize(
    ("maximum", "scores"), [("", [None, None]), ("max_scores: {match: 2}", [75, 0])]
)
def test_past_a_stated_maximum_a_lower_is_better_value_scores_nothing(tree, maximum, scores):
    declare(tree, f"lower_is_better: match\n{maximum}")
    write_json(tree / "logs/a.json", log([sample(1, 0.5), sample(2, 3)]))

    assert column(ingest(tree), "select score from run_details order by card") == scores


def test_the_case_of_a_rising_error_rate(corpus, tree):
    case = corpus.parent / "cases" / "lower-is-better"
    if not case.is_dir():
        pytest.skip("the case lower-is-better is absent")
    declare(tree, "lower_is_better: [wer]")
    for side in ("base", "head"):
        write(tree / f"logs/{side}.json", next((case / side).glob("*.json")).read_text())

    means = "select round(avg(score)) from runs group by path order by path"
    assert column(ingest(tree), means) == [94, 54]


def test_inspects_clusters_and_categories(tree):
    metrics = [
        {"name": "stderr", "options": {"cluster": "passage_key"}},
        {"name": "grouped", "options": {"group_key": "area"}},
    ]
    metadata = {"passage_key": "p1", "area": "law", "Difficulty": "Hard", "tags": ["a"], "n": 3}
    scorers = [{"name": "match", "metrics": metrics}]
    write_json(tree / "logs/a.json", log([sample(1, "C", metadata=metadata)], scorers=scorers))
    db = ingest(tree)

    assert column(db, "select cluster from cards") == ["passage_key=p1"]
    assert column(db, TAGS) == ["a", "area:law", "difficulty:hard"]


@pytest.mark.parametrize("path", ["tasks/a", "/home/someone/project/tasks/a"])
def test_harbors_categories_come_from_the_tasks_own_file(tree, path):
    write_job(tree / "jobs/a", [trial("a", 1, task_id={"path": path})])
    assert not column(ingest(tree), TAGS)

    write(tree / "tasks/a/task.toml", '[metadata]\ncategory = "games"\ntags = ["chess"]\n')
    assert column(ingest(tree), TAGS) == ["category:games", "chess"]


def test_cached_tokens(tree):
    usage = {"input_tokens": 40, "input_tokens_cache_read": 60, "output_tokens": 1}
    answered = sample(1, "C", model_usage={"acme/model-a": usage})
    write_json(tree / "logs/a.json", log([answered], packages={"inspect_ai": "0.3.200"}))
    result = {"n_input_tokens": 100, "n_cache_tokens": 60}
    write_job(tree / "jobs/a", [trial("a", 1, agent_result=result)])

    assert tuples(ingest(tree), "select tokens_in, tokens_cached from runs") == [(100, 60)] * 2


def test_a_letter_stands_with_its_choice(tree):
    scores = {"match": {"value": "I", "answer": "A"}}
    chosen = sample(1, None, scores=scores, choices=["Rome", "Oslo"], target="B")
    write_json(tree / "logs/a.json", log([chosen]))

    assert tuples(ingest(tree), ANSWERS) == [("B. Oslo", "A. Rome")]


def test_ailang_results_have_their_cards_tags_and_both_answers(tmp_path):
    card = "id: add\ndifficulty: easy\nprompt: Add.\nexpected_stdout: '42'\n"
    write(tmp_path / "tree/benchmarks/add.yml", card)
    result = {"id": "add", "lang": "python", "model": "model-a", "stdout_ok": False}
    result |= {"timestamp": "2026-03-01T10:00:00Z", "expected_stdout": "42", "stdout": "41"}
    write_json(tmp_path / "tree/eval_results/add_python_model-a_1772359200.json", result)
    write(tmp_path / "tree/eval_results/summary.jsonl", f"{json.dumps(result)}\n" * 3)
    db = ingest(tmp_path / "tree")

    assert column(db, "select count(*) from runs") == [1]
    assert not column(db, "select message from problems where path like '%.jsonl'")
    assert column(db, TAGS) == ["difficulty:easy"]
    assert tuples(db, ANSWERS) == [("42", "41")]
    assert tuples(db, "select metric, value from measurements") == [("stdout_ok", 0)]

"""Expected values are those of the table that lm_eval printed when it wrote the fixtures."""

import json
import shutil
from unittest.mock import ANY

import pytest

from benchdb._core.reading import files
from tests.imports.support import column, ingest, tuples, write_json
from tests.other_tools.conftest import FIXTURES
from tests.support import benchdb, write

BASE, CHECKPOINT = "acme/heron-1", "acme/heron-1@revision=step10"
SUMMARY = (
    "select suite, variant, model, runs, round(mean, 1), round(reported, 1) from batch_summary"
)
FILTERS = (
    "select metric, avg(value) from measurements join run_details using (run) "
    "where suite = 'words' group by 1"
)
BY_FILTER = [("exact_match,first-letter", 0.25), ("exact_match,whole", 0.5)]


def test_each_task_is_a_card_and_whole_samples_are_a_suite(lm_eval):
    shutil.copytree(lm_eval, lm_eval / "copy")
    db = ingest(lm_eval)
    figures = tuples(
        db,
        "select card, model, variant, round(score, 1), samples, round(standard_error, 2) from runs "
        "join (select run, suite, card from run_details) using (run) where suite = 'evals' "
        "order by 1, 2, 3",
    )
    assert figures == [
        ("prose", BASE, "", None, 4, None),
        ("sums", BASE, "", 33.3, 6, 21.08),
        ("sums", BASE, "limit=3 shots=1", 33.3, 3, 33.33),
        ("sums", CHECKPOINT, "", 16.7, 6, 16.67),
        ("words", BASE, "", 50, 4, 28.87),
        ("words", CHECKPOINT, "", 50, 4, 28.87),
    ]
    assert tuples(db, f"{SUMMARY} where suite = 'sums' order by 1, 2, 3") == [
        ("sums", "", BASE, 6, 33.3, 33.3),
        ("sums", "", CHECKPOINT, 6, 16.7, 16.7),
        ("sums", "limit=3 shots=1", BASE, 3, 33.3, 33.3),
    ]
    assert tuples(db, FILTERS) == BY_FILTER
    task = (
        "select distinct details ->> 'samples_suite', card_group from runs "
        "join cards on card = 'sums' where details ->> 'metric' = 'acc'"
    )
    assert tuples(db, task) == [("sums", "school")]
    assert set(column(db, "select tag from card_tags")) == {
        "group:school",
        "subject:large",
        "subject:small",
    }
    answers = "select expected, answer from run_texts where run like ?"
    assert set(tuples(db, answers, "words/%/3")) == {("red", "lol")}
    assert ("3", "3") in tuples(db, answers, "sums/%/0")
    assert b"made-up-key" not in db.read_bytes()
    compared = benchdb(
        "compare", f"model:{BASE}", f"model:{CHECKPOINT}", "--suite", "sums", "--db", db
    )
    assert "6 cards" in compared.stdout, compared.stdout + compared.stderr


def test_a_chosen_suite_keeps_figures_and_samples_apart(lm_eval):
    db = ingest(lm_eval, "--suite", "mine")
    assert column(db, "select distinct suite from run_details order by 1") == [
        "mine",
        "mine/sums",
        "mine/words",
    ]


def test_samples_that_are_cut_too_large_or_alone_never_replace_a_figure(lm_eval, monkeypatch):
    first, second, _ = sorted(lm_eval.glob("samples_sums_*"))
    write(first, first.read_text().partition("\n")[0])
    write(second, second.read_text().replace('"acc": 0.0', '"acc": 1.0')[:-1].replace(", ", ","))
    monkeypatch.setattr(files, "MAX_JSON_BYTES", 4400)
    max(lm_eval.glob("results_*")).unlink()
    db = ingest(lm_eval)
    assert tuples(db, "select suite, count(score) from run_details group by 1") == [("evals", 4)]
    said = " ".join(column(db, "select message from problems"))
    for cause in ("1 of the task's 6", "not the mean", "larger than the limit", "name no model"):
        assert cause in said


def test_rows_that_name_no_filter_are_in_the_order_of_the_filters(lm_eval):
    for path in lm_eval.glob("samples_words_*"):
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        write(path, "\n".join(json.dumps(row | {"filter": None}) for row in rows))
    assert tuples(ingest(lm_eval), FILTERS) == BY_FILTER


def test_directions_scales_and_chat_templates(tmp_path):
    results = {
        "lambada": {"ppl": 4465.3, "ppl_stderr": 200.1, "acc": 0.05, "acc_stderr": "N/A"},
        "squad": {"exact_match": 0.5, "f1": 4.2},
        "stated": {"exact_match": 40},
        "speech": {"wer": 0.25},
        "harm": {"acc": 0.1},
        "broken": {"acc": float("nan")},
    }
    document = {"results": results, "config": {"model": "hf", "model_args": "pretrained=heron-1"}}
    document["higher_is_better"] = {"harm": {"acc": False}}
    write_json(tmp_path / "p/a.json", document)
    for name in ("aaaaaaaa", "bbbbbbbb"):
        write_json(tmp_path / f"p/{name}.json", document | {"chat_template_sha": name})
    write(
        tmp_path / "p/benchdb.yml", "folders: [.]\nmax_scores: {wer: 1, stated/exact_match: 100}\n"
    )
    db = ingest(tmp_path / "p")
    assert tuples(
        db, "select card, status, score from run_details where harness = 'lm-eval' order by 1"
    ) == [
        ("broken", "error", None),
        ("harm", "scored", 90),
        ("lambada", "scored", 5),
        ("speech", "scored", 75),
        ("squad", "scored", 0.5),
        ("stated", "scored", 40),
    ]
    assert column(db, "select runs from leaderboard where card = 'harm'") == [1, 1, 1]


def figures(path, arguments="pretrained=heron-1", *, acc=0.5, config=(), **more):
    results = {task: {"acc,none": acc} for task in more.get("n-samples", ["sums"])}
    config = {"model": "hf", "model_args": arguments, **dict(config)}
    return write_json(path, {"results": results, "config": config, **more})


def test_the_folder_of_one_model_does_not_name_the_suite(tmp_path):
    own = shutil.copytree(FIXTURES / "lm-eval/acme__heron-1", tmp_path / "out/acme__heron-1")
    rival = figures(tmp_path / "out/wren/r.json", "model=wren", model_name_sanitized="wren")
    db = ingest(own, rival, db=tmp_path / "r.db")
    assert column(db, "select distinct suite from run_details where card = 'sums'") == ["out"]


@pytest.mark.parametrize("when", [{}, {"date": 1772359200.1}])
def test_files_of_one_name_or_one_second_each_keep_their_own_figure(tmp_path, when):
    for acc in (0.25, 0.75):
        figures(tmp_path / f"p/{acc}/results.json", acc=acc, **when)
    db = ingest(tmp_path / "p")
    assert tuples(db, "select mean, reported from batch_summary order by 1") == [(25, 25), (75, 75)]


def test_models_that_no_usual_argument_tells_apart(tmp_path):
    loaded = {"model": "acme/heron", "model_revision": "main", "peft_sha": ""}
    figures(tmp_path / "p/a.json", None, config=loaded)
    figures(tmp_path / "p/b.json", None, config=loaded | {"model_revision": "step9"})
    figures(tmp_path / "p/c.json", None, config=loaded | {"peft_sha": "abc"})
    figures(tmp_path / "p/d.json", "model_id=wren", config={"model": "watsonx_llm"})
    figures(tmp_path / "p/e.json", {"model": "wren", "chat_template_args": {"think": False}})
    figures(tmp_path / "p/f.json", "n_ctx=512", config={"model": "gguf"})
    db = ingest(tmp_path / "p")
    assert tuples(db, "select model, setup from runs order by path") == [
        ("acme/heron", ""),
        ("acme/heron@revision=step9", ""),
        ("acme/heron@peft=abc", ""),
        ("wren", ""),
        ("wren", 'chat_template_args={"think":false}'),
        ("gguf", ""),
    ]
    assert column(db, "select path from problems where message like 'names no%'") == ["f.json"]


def test_a_limit_keeps_a_files_tasks_together_and_apart_from_chosen_samples(tmp_path):
    sizes = {"long": {"original": 9, "effective": 5}, "short": {"original": 3, "effective": 3}}
    figures(tmp_path / "p/a.json", config={"limit": 5.0}, **{"n-samples": sizes})
    figures(tmp_path / "p/b.json", **{"n-samples": {"long": sizes["long"]}})
    db = ingest(tmp_path / "p")
    assert tuples(db, "select variant, cards from overall order by 1") == [
        ("limit=5", 2),
        (ANY, 1),
    ]
    assert "which documents of long were chosen" in column(db, "select message from problems")[0]


def test_other_chosen_documents_are_another_variant(lm_eval):
    for results in lm_eval.glob("results_*"):
        document = json.loads(results.read_text())
        document["n-samples"]["sums"]["original"] = 60
        write_json(results, document)
    variants = "select count(distinct variant) from runs where variant like 'samples=6#%'"
    assert column(ingest(lm_eval), variants) == [1]

    first = min(lm_eval.glob("samples_sums_*"))
    write(first, first.read_text().replace('"doc": {', '"doc": {"other": 1, '))
    assert column(ingest(lm_eval), variants) == [2]


def test_the_widest_group_with_a_figure_weighs_as_one(tmp_path):
    names = ("exam", "exam_arts", "music", "art", "sums", "alone")
    groups = {"all": ["exam", "sums"], "exam": ["exam_arts"], "exam_arts": ["music", "art"]}
    results = {name: {"acc,none": 0.5} for name in names} | {"all": {"alias": "all"}}
    db = ingest(figures(tmp_path / "p/a.json", results=results, group_subtasks=groups))
    assert dict(tuples(db, "select card, card_group from cards")) == {
        "music": "exam",
        "art": "exam",
        "sums": "all",
        "alone": None,
    }


def test_no_scale_is_asked_for_where_there_is_no_figure(tmp_path):
    results = {"asked": {"bypass,none": 999}, "broken": {"mae,none": float("inf")}}
    db = ingest(figures(tmp_path / "p/a.json", results=results))
    assert column(db, "select status from run_details order by card") == ["pending", "error"]
    assert tuples(db, "select * from problems") == []


def test_published_results(corpus, tmp_path):
    pythia = corpus / "lm-eval/pythia/evals/pythia-v1"
    steps = [f"pythia-70m/zero-shot/70m_step{step}.json" for step in (0, 1000, 143000)]
    others = [pythia / name for name in (*steps, "pythia-12b")]
    db = ingest(
        corpus / "lm-eval/harness", *others, corpus / "lm-eval/pyfade", db=tmp_path / "r.db"
    )
    assert column(db, "select score from run_details where card = 'lambada_openai' order by 1") == (
        pytest.approx([0, 5.01, 18.46, 70.46], abs=0.005)
    )
    assert column(db, "select count(distinct model) from run_details where card = 'wsc'") == [4]
    passes = (
        "select sum(score) / 100, count(*) from run_details where suite = 'asdiv' group by batch"
    )
    assert tuples(db, passes) == [(46, 50)] * 4
    measured = (
        "select value from measurements join run_details using (run) "
        "where card = ? and metric = ? order by 1"
    )
    assert column(db, measured, "gsm8k", "exact_match,strict-match") == [0.75, 0.77]
    assert column(db, "select distinct better from metrics where metric = 'ppl'") == ["lower"]
    assert set(
        column(db, "select count(*) from cards where card_group = 'mmlu' group by suite")
    ) == {57}
    grouped = tuples(db, "select runs, mean, reported from batch_summary where model like '/work%'")
    assert sorted(grouped) == [
        pytest.approx((14, figure, figure), abs=0.005) for figure in (36.57, 37.64)
    ]


def test_a_tasks_own_token_limit_is_a_setup_only_where_one_model_ran_under_two(tmp_path):
    def evaluate(folder, model, acc, **limits):
        configs = {task: {"generation_kwargs": {"max_gen_toks": n}} for task, n in limits.items()}
        more = {"n-samples": dict.fromkeys(limits), "configs": configs}
        figures(tmp_path / f"p/{folder}/results.json", f"model={model}", acc=acc, **more)
        return tuples(ingest(tmp_path / "p"), "select model, setup, mean from overall order by 3")

    evaluate("a", "wren", 0.5, sums=256)
    evaluate("b", "wren", 0.5, code=1024)
    assert evaluate("c", "owl", 0.8, sums=256, code=1024) == [("wren", "", 50), ("owl", "", 80)]
    assert evaluate("d", "owl", 0.2, sums=16, code=1024) == [
        ("owl", "max_gen_toks=16", 20),
        ("wren", "", 50),
        ("owl", "max_gen_toks=256", 80),
    ]

import json

import pytest

from benchdb._formats.inspect import log as inspect_log
from tests.imports.support import (
    column,
    figure,
    ingest,
    log,
    members,
    sample,
    trial,
    tuples,
    write_archive,
    write_job,
    write_json,
)
from tests.support import rows, write

NAN = float("nan")
VERDICTS = "select status, score from run_details order by card, run"


@pytest.fixture
def logs(tmp_path):
    return tmp_path / "logs"


def ingest_logs(folder, *wholes):
    for number, whole in enumerate(wholes):
        whole["eval"]["run_id"] = f"run-{number}"
        write_json(folder / f"{number}.json", whole)
    return ingest(folder)


def graded(*values):
    return [sample(f"q{number:02}", value) for number, value in enumerate(values)]


@pytest.mark.parametrize("container", ["json", "deflate", "zstd"])
def test_every_container_gives_the_same_batch(logs, container):
    samples = [sample(1, "C"), sample(1, "I", epoch=2), sample(2, "P")]
    whole = log(samples, figures=[figure(0.5)])
    if container == "json":
        write_json(logs / "any name.json", whole)
    else:
        write_archive(logs / "any name.eval", members(whole), container)
    summary = "select suite, model, harness, cards, runs, mean, reported from batch_summary"
    expected = [("synthetic", "acme/model-a", "generate", 2, 3, 50, 50)]
    assert tuples(ingest(logs), summary) == expected

    write_json(logs / "copy.json", whole)
    assert tuples(db := ingest(logs), summary) == expected
    assert not rows(db, "select * from problems")


def test_an_unfinished_archive_is_read_from_its_journal_and_the_last_member_wins(logs):
    first = members(log([sample(1, "I"), sample(2, "I")]), is_finished=False)
    again = members(log([sample(1, "C")]), is_finished=False)
    write_archive(logs / "running.eval", first + again[1:], "zstd")
    db = ingest(logs)
    assert tuples(db, VERDICTS) == [("scored", 100), ("scored", 0)]
    assert column(db, "select reported from batch_summary") == [None]


def test_kinds_of_score(logs):
    db = ingest_logs(logs, log(graded("C", "P", "I", "N", "Yes", "false", True, 0.25, "0.75", 1)))
    scores = [score for _, score in tuples(db, VERDICTS)]
    assert scores == [100, 50, 0, 0, 100, 0, 100, 25, 75, 100]


def test_samples_without_a_score(logs):
    failure = {"message": "Sandbox died", "traceback": "..."}
    samples = [
        sample("a", None, error=failure),
        sample("b", "C", error=failure),
        sample("c", NAN),
        sample("d", None),
        sample("e", "I", limit={"type": "token", "limit": 10}),
        sample("f", "C", invalidation={"reason": "leaked"}),
    ]
    db = ingest_logs(logs, log(samples))
    assert tuples(db, "select status, score, outcome from run_details order by card") == [
        ("error", None, "Sandbox died"),
        ("scored", 100, "Sandbox died"),
        ("error", None, "the scorer match gave no value"),
        ("pending", None, "not scored"),
        ("scored", 0, "reached its token limit"),
        ("error", None, "the sample was invalidated"),
    ]


@pytest.mark.parametrize("values", [(1, 7), (-1, 0.5)])
def test_numbers_are_measured_without_a_scale(logs, values):
    db = ingest_logs(logs, log(graded(*values), figures=[figure(0.5, metric="mean")]))
    assert tuples(db, VERDICTS) == [("scored", None)] * 2
    assert column(db, "select value from measurements order by run") == list(values)
    assert tuples(db, "select score, value from reported_figures") == [(None, 0.5)]


@pytest.mark.parametrize("values", [("A", "C"), ([1], "so-so")])
def test_other_values_are_kept_and_measure_nothing(logs, values):
    db = ingest_logs(logs, log(graded(*values)))
    assert tuples(db, VERDICTS) == [("pending", None)] * 2
    raw = "select details ->> '$.scores.match' from runs order by run"
    assert tuple(json.loads(score)["value"] for score in column(db, raw)) == values
    assert column(db, "select severity from problems") == ["warning"]


def test_why_a_sample_failed(logs):
    cut_off = {"choices": [{"stop_reason": "max_tokens"}]}
    samples = [
        sample("a", "I", output=cut_off),
        sample("b", "I", error={"message": "RateLimitError: slow down", "traceback": "In a.py"}),
        sample("c", None, scores={"match": {"value": "I", "explanation": "Too vague"}}),
    ]
    db = ingest_logs(logs, log(samples))
    sql = "select status, outcome, reason from runs join run_texts using (run) order by run"
    assert tuples(db, sql) == [
        ("scored", "reached its token limit", None),
        ("error", "RateLimitError: slow down", "In a.py"),
        ("scored", None, "Too vague"),
    ]


def test_a_model_with_fallbacks_is_a_system_of_its_own(logs):
    served = sample(1, "C", model_fallbacks=[{"model": "model-a", "fallback_model": "model-b"}])
    config = {"fallback_models": ["model-b"]}
    db = ingest_logs(logs, log([served], model_generate_config=config), log([sample(1, "I")]))
    assert tuples(db, "select setup, mean from overall order by 1") == [
        ("", 0),
        ('fallback_models=["model-b"]', 100),
    ]
    tagged = "select tag, score from run_tags join runs using (run)"
    assert tuples(db, tagged) == [("fallback:model-b", 100)]


def test_settings_can_state_the_scale(logs):
    write(logs.parent / "benchdb.yml", "folders: [logs]\nmax_scores:\n  match: 10\n")
    db = ingest_logs(logs, log(graded(1, 7), figures=[figure(4, metric="mean")]))
    assert tuples(db, "select mean, reported from batch_summary") == [(40, 40)]


def test_a_writer_that_reports_percentages_and_reuses_ids(logs):
    for name, values, accuracy in (("a", "CI", 50), ("b", "CC", 100)):
        whole = log(graded(*values), figures=[figure(accuracy)], model=f"acme/model-{name}")
        write_json(logs / f"{name}.json", whole)
    db = ingest(logs)
    summary = tuples(db, "select runs, mean, reported from batch_summary order by model")
    assert summary == [(2, 50, 50), (2, 100, 100)]
    assert len(set(column(db, "select batch from batch_summary"))) == 2


def test_the_headline_is_the_score_and_every_scorer_a_metric(logs):
    scores = {
        "match": {"value": "I"},
        "rubric": {"value": {"facts": 1, "style": 0.25}, "explanation": "Terse"},
    }
    figures = [
        figure(0),
        figure(1, name="facts", scorer="rubric", metric="mean"),
        figure(0.25, name="style", scorer="rubric", metric="mean", reducer="mean"),
        figure(0.5, name="style", scorer="rubric", metric="mean", reducer="max"),
    ]
    headline = {"scorer": "rubric", "score": "style", "reducer": "max"}
    db = ingest_logs(
        logs, log([sample(1, None, scores=scores)], figures=figures, headline=headline)
    )
    assert tuples(db, "select criterion, points, evidence from rubric_scores") == [
        ("match", 0, None),
        ("facts", 1, "Terse"),
        ("style", 0.25, "Terse"),
    ]
    measured = dict(tuples(db, "select metric, value from measurements"))
    assert measured == {"match": 0, "facts": 1, "style": 0.25}
    summary = "select mean, reported, reported_name from batch_summary"
    assert tuples(db, summary) == [(25, 50, "style/mean (max)")]
    assert len(rows(db, "select * from reported_figures")) == 4


def test_the_oldest_logs_have_one_score(logs):
    whole = log([sample(1, None, score={"value": "C"})], scorers=None)
    whole["results"] = {"scorer": {"name": "match"}, "metrics": {"accuracy": {"value": 1.0}}}
    assert tuples(ingest_logs(logs, whole), "select mean, reported from batch_summary") == [
        (100, 100)
    ]


CHOICES = {"choices": ["red", "blue"], "target": "A"}


@pytest.mark.parametrize(
    ("changed", "versions"),
    [
        (log([sample(1, "C", **CHOICES, input="Reworded")]), 2),
        (log([sample(1, "C", choices=["red", "blue"], target="B")]), 2),
        (log([sample(1, "C", **CHOICES)], scorers=[{"name": "match"}, {"name": "f1"}]), 2),
        (log([sample(1, "C", **CHOICES)], scorers=[{"name": "match", "options": {"a": 1}}]), 2),
        (log([sample(1, "C", **CHOICES)], task_version=2), 2),
        (log([sample(1, "C", choices=["blue", "red"], target="B")]), 1),
        (log([sample(1, None, **CHOICES, error={"message": "Oh"})]), 1),
        (log([sample(1, "C", **CHOICES)], scorers=None, figures=[figure(1)]), 1),
        (
            log(
                [sample(1, "C", **CHOICES, input="attachment://1", attachments={"1": "Question 1"})]
            ),
            1,
        ),
    ],
)
def test_what_makes_a_new_card_version(logs, changed, versions):
    db = ingest_logs(logs, log([sample(1, "C", **CHOICES)]), changed)
    assert len(set(column(db, "select card_hash from run_details"))) == versions
    assert "Question 1\n\n- blue\n- red" in column(db, "select prompt from card_versions")


def test_arguments_are_a_variant_without_places_or_secrets(logs):
    arguments = {
        "shots": 5,
        "unset": None,
        "data": "/srv/data/hard",
        "agent": "http://localhost:9100",
        "cache_dir": "cache",
        "grader": "acme/model-j",
        "hf_token": "tokenvalue1",
        "workers": 8,
    }
    failure = {"message": "401 for tokenvalue1 and modelkey2"}
    whole = log(
        [sample(1, None, error=failure, metadata={"env": {"HOME": "variable3"}})],
        task_args=arguments,
        model_args={"api_key": "modelkey2"},
        model_generate_config={"reasoning_effort": "low", "temperature": 0.5, "max_connections": 3},
        revision={"commit": "abc1234", "origin": "https://me:password4@git.invalid/x"},
        model_roles={"user": {"model": "acme/model-u"}, "grader": {"model": "acme/model-k"}},
        solver="agents/mine.py@careful",
    )
    write(logs.parent / "benchdb.yml", "folders: [logs]\nignored_arguments: workers\n")
    db = ingest_logs(logs, whole)
    assert tuples(db, "select variant, setup, harness from runs") == [
        ("grader=acme/model-j shots=5 user=acme/model-u", "reasoning_effort=low", "careful")
    ]
    stack = dict(tuples(db, "select name, version from stack_versions"))
    assert stack == {"commit": "abc1234", "temperature": "0.5"}
    for secret in (b"tokenvalue1", b"modelkey2", b"variable3", b"password4"):
        assert secret not in db.read_bytes()


@pytest.mark.parametrize(
    ("release", "counts", "expected"),
    [
        ("0.3.200", {"input_tokens_cache_read": 60, "total_tokens": 170}, (160, 10)),
        ("0.3.100", {"input_tokens_cache_write": 60, "total_tokens": 170}, (160, 10)),
        ("0.3.100", {"input_tokens_cache_read": 60, "total_tokens": 110}, (100, 10)),
        ("0.3.100", {"reasoning_tokens": 8, "total_tokens": 110}, (100, 10)),
        ("0.3.100", {"reasoning_tokens": 8, "total_tokens": 118}, (100, 18)),
    ],
)
def test_tokens_mean_the_same_for_every_provider(logs, release, counts, expected):
    usage = {"acme/model-a": {"input_tokens": 100, "output_tokens": 10, **counts}}
    db = ingest_logs(
        logs, log([sample(1, "C", model_usage=usage)], packages={"inspect_ai": release})
    )
    assert tuples(db, "select tokens_in, tokens_out, cost_usd from runs") == [(*expected, None)]


def test_a_model_grader_is_the_judge(logs):
    scorers = [{"name": "model_graded_qa", "options": {"model": "acme/model-j"}}]
    scores = {"model_graded_qa": {"value": "C"}}
    db = ingest_logs(logs, log([sample(1, None, scores=scores)], scorers=scorers))
    assert column(db, "select judge from runs") == ["acme/model-j"]
    assert column(db, "select kind from rubric_scores") == ["judged"]


def test_listings_are_no_logs_and_tools_share_no_suite(logs):
    whole = log(graded("C"), figures=[figure(1)])
    write_json(logs / "logs.json", {"0.json": {**whole, "samples": None}})
    write_json(logs / "eval-set.json", {"eval_set_id": "1", "tasks": [{"task_id": "1"}]})
    write(logs / "search.eval", "map all 0.25\n")
    write_job(logs / "job", [trial("q00", 0)])
    db = ingest_logs(logs, whole)
    summary = tuples(db, "select suite, mean from batch_summary")
    assert summary == [("harbor:synthetic", 0), ("inspect:synthetic", 100)]
    assert not rows(db, "select * from problems")


@pytest.mark.parametrize("share", [0, 0.001, 0.1, 0.5, 0.99])
@pytest.mark.parametrize("container", ["json", "deflate", "zstd"])
def test_a_cut_off_log_is_one_problem(logs, container, share):
    whole = log(graded("C", "I"), run_id="cut")
    stem = "2026-03-01T10-00-00+00-00_synthetic_" + "a" * 22
    if container == "json":
        path = write_json(logs / f"{stem}.json", whole)
    else:
        path = write_archive(logs / "renamed.eval", members(whole), container)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    write_json(logs / "sound.json", log(graded("C")))
    db = ingest(logs, exit_code=1)
    assert tuples(db, "select severity, path from problems") == [("error", path.name)]
    assert tuples(db, VERDICTS) == [("scored", 100)]


def test_a_git_lfs_pointer_names_its_remedy(logs):
    write(logs / "big.eval", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    write_json(logs / "sound.json", log(graded("C")))
    assert "git lfs pull" in column(ingest(logs, exit_code=1), "select message from problems")[0]


def test_past_the_limit_on_messages_samples_keep_their_scores(logs, monkeypatch):
    monkeypatch.setattr(inspect_log, "MAX_TRANSCRIPT_CHARACTERS", 10)
    db = ingest_logs(logs, log(graded("C", "C")))
    assert tuples(db, VERDICTS) == [("scored", 100)] * 2
    assert len(rows(db, "select * from transcripts")) == 1
    assert column(db, "select severity from problems") == ["warning"]

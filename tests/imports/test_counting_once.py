"""No sample of an Inspect log is lost, and none counts twice."""

import cProfile

import pytest

import benchdb as api
from benchdb._core.folders import Scope, list_folder
from benchdb._core.records import Run
from benchdb._core.settings import Settings
from benchdb._formats.inspect import FORMAT
from tests.imports.support import (
    column,
    figure,
    ingest,
    log,
    members,
    sample,
    tuples,
    write_archive,
    write_json,
)

SUMMARY = "select runs, errors, mean from batch_summary order by batch"
MESSAGES = "select message from problems"
LATER = "2026-03-01T11:00:00+00:00"
OUTAGE = {"error": {"message": "Outage"}}


@pytest.fixture
def logs(tmp_path):
    return tmp_path / "logs"


def save(path, whole, container):
    if container == "json":
        return write_json(path.with_suffix(".json"), whole)
    start, *rest = members(whole)
    # Inspect writes the samples that a retry or a merge takes over before anything else.
    ordered = [*rest, start] if whole["eval"]["created"] == LATER else [start, *rest]
    return write_archive(path.with_suffix(".eval"), ordered, container)


def attempt(name, value, **more):
    return sample(name, value, uuid=f"uuid-{name}", started_at="2026-03-01T10:00:01+00:00", **more)


def failed_and_retried():
    first = log([attempt(1, "C"), attempt(2, "I"), attempt(3, None, **OUTAGE)])
    again = [attempt(1, "C"), attempt(2, "I"), sample(3, "C"), sample(4, "C")]
    return first | {"status": "error"}, log(again, run_id="run-2", created=LATER)


@pytest.mark.parametrize("container", ["json", "deflate"])
def test_samples_that_share_an_id_all_count(logs, container):
    given = zip([1, 2, 1, "2"], "CCII", "abcd", strict=True)
    save(logs / "a", log([sample(n, value, input=text) for n, value, text in given]), container)
    db = ingest(logs)

    assert tuples(db, SUMMARY) == [(4, 0, 50)]
    assert column(db, "select count(*) from cards") == [4]
    (warning,) = column(db, MESSAGES)
    assert "gives several samples one id (1, 2)" in warning


def test_one_question_listed_twice_is_two_runs_of_one_card(logs):
    twice = [sample(1, "C", uuid="a"), sample(1, "I", uuid="b")]
    write_json(logs / "a.json", log(twice, dataset={"sample_ids": [1, 1]}))
    db = ingest(logs)

    assert tuples(db, SUMMARY) == [(2, 0, 50)]
    assert column(db, "select count(*) from cards") == [1]


@pytest.mark.parametrize("name", ["a", "z", "other/a"])
def test_the_later_scoring_counts_whatever_the_files_are_called(logs, name):
    def scored(values, moment):
        events = [{"event": "score", "timestamp": moment}]
        return log([sample(n, value, events=events) for n, value in enumerate(values)])

    write_json(logs / "m.json", scored("CIII", "2026-03-01T10:00:05+00:00"))
    write_json(logs / f"{name}.json", scored("CCCI", LATER))
    db = ingest(logs)

    assert tuples(db, SUMMARY) == [(4, 0, 75)]
    assert column(db, "select path from problems") == ["m.json"]


def test_ids_that_follow_a_shuffle_get_one_warning(logs):
    def asking(questions, **more):
        return log([sample(n, "C", input=text) for n, text in enumerate(questions)], **more)

    write_json(logs / "a.json", asking("abcd"))
    write_json(logs / "b.json", asking("cadb", model="acme/model-b", created=LATER))
    (warning,) = api.ingest(logs, db=logs.with_suffix(".db")).problems
    assert "4 ids of synthetic stand for other questions" in warning.message

    write_json(logs / "b.json", asking("aBCd", model="acme/model-b", created=LATER))
    assert not column(ingest(logs), MESSAGES)


def test_a_grade_that_could_not_be_read_is_an_error(logs):
    unread = {"value": "I", "explanation": "Grade not found in model output: ANSWER: C"}
    scores = [unread, {"value": "I", "explanation": "GRADE: I"}, {"value": "C"}]
    samples = [sample(n, None, scores={"match": score}) for n, score in enumerate(scores)]
    write_json(logs / "a.json", log(samples))
    db = ingest(logs)

    assert tuples(db, SUMMARY) == [(2, 1, 50)]
    assert column(db, "select outcome from runs where status = 'error'") == [
        "the grader's reply held no grade"
    ]


@pytest.mark.parametrize("container", ["json", "deflate", "zstd"])
def test_a_retry_takes_the_place_of_its_log_while_it_is_there(logs, container):
    first, retry = failed_and_retried()
    save(logs / "z", first, container)
    assert tuples(ingest(logs), SUMMARY) == [(2, 1, 50)]

    path = save(logs / "a", retry, container)
    db = ingest(logs)
    assert tuples(db, SUMMARY) == [(4, 0, 75)]

    path.unlink()
    assert tuples(ingest(logs), SUMMARY) == [(2, 1, 50)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_retry_in_another_source_counts_once_too(tmp_path, order):
    for name, whole in list(zip(("night", "logs"), failed_and_retried(), strict=True))[::order]:
        db = ingest(write_json(tmp_path / name / "a.json", whole).parent, db=tmp_path / "r.db")

    assert tuples(db, SUMMARY) == [(4, 0, 75)]
    assert not column(db, MESSAGES)


def test_a_finished_logs_errors_and_invalidated_samples_give_way_to_its_retry(logs):
    first, retry = failed_and_retried()
    first["samples"].append(attempt(4, "I", invalidation={"reason": "leaked"}))
    write_json(logs / "a.json", first | {"status": "success"})
    write_json(logs / "b.json", retry)

    assert tuples(ingest(logs), SUMMARY) == [(4, 0, 75)]


def cached(name, value, cache, reply, **more):
    output = {"choices": [{"message": {"id": reply}}]}
    grading = [{"event": "span_begin", "type": "scorers"}, {"event": "model"}]
    events = [{"event": "model", "cache": cache, "output": output}, *grading]
    return sample(name, value, events=events, uuid=f"{name}{cache}{more}", **more)


def test_replies_from_the_cache_count_once_with_or_without_their_original(tmp_path):
    again = [cached(n, "C", "read", f"reply-{n}", epoch=e) for n in (1, 2) for e in (1, 2)]
    again.append(cached(2, "I", "write", "another reply", epoch=3))
    write_json(tmp_path / "again/a.json", log(again, run_id="2", task_id="2", created=LATER))
    db = ingest(tmp_path / "again", db=tmp_path / "r.db")
    assert column(db, "select count(*) from runs") == [3]
    assert "4 samples whose replies came from" in column(db, MESSAGES)[0]

    write_json(tmp_path / "first/a.json", log([cached(1, "C", "write", "reply-1")]))
    ingest(tmp_path / "first", db=db)
    counted = "select card, score, batch like '%task-1%' from run_details order by 1, 2"
    assert tuples(db, counted) == [("1", 100, 1), ("2", 0, 0), ("2", 100, 0)]


def test_a_retry_that_stopped_early_leaves_the_rest_to_its_log(logs):
    first, retry = failed_and_retried()
    write_json(logs / "a.json", first)
    write_json(logs / "b.json", retry | {"samples": retry["samples"][:1], "status": "started"})

    statuses = column(ingest(logs), "select status from run_details order by card")
    assert statuses == ["scored", "scored", "error"]


def test_a_damaged_retry_costs_its_log_nothing(logs):
    first, retry = failed_and_retried()
    write_json(logs / "a.json", first)
    path = write_json(logs / "b.json", retry)
    path.write_text(path.read_text()[:-50])

    assert tuples(ingest(logs, exit_code=1), SUMMARY) == [(2, 1, 50)]


def test_separate_runs_under_one_task_id_both_count(logs):
    first = log([sample(1, "C", uuid="a"), sample(2, None, uuid="b", **OUTAGE)])
    write_json(logs / "a.json", first)
    write_json(logs / "b.json", log([sample(1, "I"), sample(2, "I")], run_id="2", created=LATER))

    assert sorted(tuples(ingest(logs), SUMMARY)) == [(1, 1, 100), (2, 0, 0)]


def test_shards_count_once_beside_their_merged_log(logs):
    samples = [attempt(n, value) for n, value in enumerate("CCCI")]
    for worker in (0, 1):
        part = log(samples[worker::2], figures=[figure(1)], run_id=f"w{worker}", task_id="shard")
        save(logs / "all.shards" / str(worker) / "part", part, "zstd")
    assert column(ingest(logs), "select count(*) from runs") == [4]

    save(logs / "all", log(samples, figures=[figure(0.75)], created=LATER), "zstd")
    db = ingest(logs)
    assert tuples(db, "select runs, mean, reported from batch_summary") == [(4, 75, 75)]
    assert not column(db, MESSAGES)

    save(logs / "all.shards" / "2" / "late", log([attempt(9, "C")], run_id="w2"), "zstd")
    assert column(ingest(logs), "select count(*) from runs") == [5]


def test_reading_a_log_and_its_retry_is_linear_in_their_samples(tmp_path):
    def calls(size):
        samples = [attempt(number, "C", metadata={"category": number}) for number in range(size)]
        folder = tmp_path / str(size)
        write_json(folder / "a.json", log(samples, dataset={"sample_ids": list(range(size))}))
        write_json(folder / "b.json", log(samples, figures=[figure(1)], created=LATER))
        found = FORMAT.find(list_folder(str(folder), Scope(str(folder), Settings())))
        units = list(found)
        with cProfile.Profile() as profile:
            records = [record for unit in units for record in FORMAT.read(unit)]
        assert sum(isinstance(record, Run) for record in records) == 2 * size
        return sum(entry.callcount for entry in profile.getstats())

    small = calls(20)
    assert calls(200) < 10 * small

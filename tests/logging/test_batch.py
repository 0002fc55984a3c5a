"""benchdb.batch, and the files that it and other programs write."""

import asyncio
import json
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import benchdb
from tests.support import commit_all, rows, write

START = {"benchdb": "start", "id": "job-1", "started_at": "2026-03-02T14:05:00Z", "suite": "bot"}
END = {"benchdb": "end"}
WRITER = """
import sys, benchdb
with benchdb.batch("bot", name="shared", root=sys.argv[1]) as batch:
    for number in range(200):
        batch.log(f"{sys.argv[2]}-{number}", metrics={"correct": True})
    print(flush=True)
    sys.stdin.read()
assert not {"pandas", "numpy", "datasette", "sqlite_utils", "httpx"} & sys.modules.keys()
"""


def ingested(root, sql, problems=0):
    assert len(benchdb.ingest(root, db=root / "results.db").problems) == problems
    return [tuple(row.values()) for row in rows(root / "results.db", sql)]


def lines(*items):
    return "".join(f"{json.dumps(item)}\n" for item in items)


def test_every_field_reaches_the_database(tmp_path):
    commit = commit_all(tmp_path)
    with benchdb.batch(
        "bot", model="heron", setup={"k": 5}, stack={"prompt": "v3"}, root=tmp_path
    ) as batch:
        batch.log(
            card=np.int64(7),
            prompt="Où?",
            answer={"city": "Paris"},
            expected=np.str_("Paris"),
            contexts=("one", "two"),
            metrics={"correct": np.True_, "f1": np.float32(0.5), "lost": np.nan, "gone": pd.NA},
            tags={"lang": "fr"},
            transcript=[{"role": "user", "content": "Où?"}, {"role": "assistant", "content": "P"}],
            cost_usd=0.25,
            duration_s=2,
            tokens_in=np.int32(10),
        )

    assert ingested(tmp_path, "select suite, card, system, batch, turns from run_details") == [
        ("bot", "7", "heron (k=5)", batch.name, 1)
    ]
    measured = dict(ingested(tmp_path, "select metric, value from measurements where value"))
    assert measured == {"correct": 1, "f1": 0.5, "cost_usd": 0.25, "duration_s": 2, "tokens_in": 10}
    assert ingested(tmp_path, "select prompt, answer, expected from run_texts") == [
        ("Où?", '{"city": "Paris"}', "Paris")
    ]
    assert ingested(tmp_path, "select tag from run_tags") == [("lang:fr",)]
    start = json.loads(batch.path.read_text().partition("\n")[0])
    assert start["stack"] == {"commit": commit[:7], "prompt": "v3"}


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"card": " "}, "`card`"),
        ({"card": np.nan}, "`card`"),
        ({"metrics": {"f1": "0.9"}}, "f1"),
        ({"metrics": {"f1": np.inf}}, "`metrics.f1`"),
        ({"metrics": {"f1": np.array([1, 2])}}, "f1"),
        ({"metrics": 0.9}, "`metrics`"),
        ({"answer": {"deep": [object()]}}, "`answer.deep.0`"),
        ({"cost_usd": -1}, "`cost_usd`"),
        ({"metrics": {"tokens_in": 1.5}}, "`tokens_in`"),
        ({"transcript": "Hello"}, "`transcript`"),
        ({"anwser": "x"}, "`anwser`"),
    ],
)
def test_a_bad_value_raises_by_name_and_writes_nothing(tmp_path, fields, named):
    batch = benchdb.batch("bot", root=tmp_path)
    with pytest.raises(ValueError, match=re.escape(named)):
        batch.log(**{"card": "q1", **fields})
    assert batch.path.read_text().count("\n") == 1


def test_only_a_providers_fault_or_a_bare_error_stays_out_of_the_mean(tmp_path):
    with benchdb.batch("bot", root=tmp_path) as batch:
        batch.log("a", metrics={"correct": False}, error=KeyError("price"))
        batch.log("b", metrics={"correct": False}, error="429 Too Many Requests")
        batch.log("c", error=ValueError("no judge"))
        batch.log("d", answer="To be judged", metrics={"correct": None})
    assert ingested(tmp_path, "select status, score from run_details order by card") == [
        *(("scored", 0), ("error", None), ("error", None), ("pending", None))
    ]


def test_three_processes_log_at_once_and_a_killed_one_loses_no_row(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", WRITER, tmp_path]
    writers = [subprocess.Popen([*command, name], **pipes) for name in "abc"]
    for writer in writers:
        writer.stdout.readline()
    writers[0].kill()
    for writer in writers:
        writer.communicate()
    assert [writer.returncode for writer in writers] == [-9, 0, 0]
    counts = "select batch, is_batch_unfinished, count(*) from runs group by 1, 2"
    assert ingested(tmp_path, counts) == [("shared", 0, 400), ("shared", 1, 200)]


def test_threads_tasks_and_a_workers_copy_share_one_file(tmp_path):
    with benchdb.batch("bot", root=tmp_path) as batch:

        def log(writer):
            writer.log("q", answer="x" * 20_000, metrics={"correct": True})

        async def log_from_tasks():
            await asyncio.gather(*(asyncio.to_thread(log, batch) for _ in range(20)))

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(log, [batch, pickle.loads(pickle.dumps(batch))] * 40))
        asyncio.run(log_from_tasks())
    assert ingested(tmp_path, "select count(*), max(is_batch_unfinished) from runs") == [(100, 0)]
    with pytest.raises(ValueError, match="closed"):
        log(batch)


def test_an_exception_leaves_the_batch_unfinished(tmp_path):
    def crash():
        with benchdb.batch("bot", root=tmp_path) as batch:
            batch.log("q1", metrics={"correct": True})
            raise KeyError

    with pytest.raises(KeyError):
        crash()
    assert ingested(tmp_path, "select is_batch_unfinished from runs") == [(1,)]


def test_half_a_row_costs_no_other_and_leaves_the_batch_unfinished(tmp_path):
    with benchdb.batch("bot", root=tmp_path) as batch:
        with batch.path.open("ab") as file:
            file.write('{"card": "é'.encode()[:-1])
        batch.log("q2", metrics={"correct": True})
    assert ingested(tmp_path, "select is_batch_unfinished from runs", problems=1) == [(1,)]


def test_keys_stay_out_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "made-up-key-0123456789")
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    with benchdb.batch("bot", root=tmp_path) as batch:
        batch.log("q1", answer="Use postgres", error="Bad key made-up-key-0123456789")
    row = json.loads(batch.path.read_text().split("\n")[1])
    assert (row["answer"], row["error"]) == ("Use postgres", "Bad key [redacted]")


def test_so_do_keys_that_no_variable_holds(tmp_path):
    keys = [f"sk-ant-api03-{digit}k3Jq9XwLm2Pq8RtVb7NcYd4FhGs6KjU" for digit in "12"]
    with benchdb.batch(
        "bot", stack={"api": f"https://x.test/?key={keys[0]}"}, root=tmp_path
    ) as batch:
        for key in keys:
            batch.log(f"ask[{key}]", answer=key, transcript=[{"role": "tool", "content": key}])
    assert "k3Jq9" not in batch.path.read_text()
    assert ingested(tmp_path, "select count(*) from cards") == [(2,)]


@pytest.mark.parametrize("state", ["committed", "untracked", "outside git"])
def test_two_tries_at_a_change_are_two_versions(tmp_path, monkeypatch, state):
    if state == "untracked":
        commit_all(tmp_path)
    app = write(tmp_path / "app.py", "first")
    monkeypatch.setitem(sys.modules, "app", SimpleNamespace(__file__=str(app)))
    if state == "committed":
        commit_all(tmp_path)
    for text in ("good", "good", "broken"):
        write(app, text)
        with benchdb.batch("bot", root=tmp_path) as batch:
            batch.log("q", metrics={"correct": text == "good"})
    sql = "select count(*) from stack_versions where name = 'uncommitted' group by version"
    assert sorted(ingested(tmp_path, sql)) == [(1,), (2,)]


def test_another_programs_logs_count_once_when_copied_or_joined(tmp_path):
    row = {"card": "q1", "metrics": {"correct": True}}
    first, second = lines(START, row, row, END), lines({**START, "id": "job-2"}, row)
    write(tmp_path / "runs/a.jsonl", "\ufeff" + first.replace("\n", "\r\n"))
    write(tmp_path / "runs/joined.jsonl", first + second)
    counts = "select batch, count(*), is_batch_unfinished from runs group by batch"
    assert ingested(tmp_path, counts) == [("job-1", 2, 0), ("job-2", 1, 1)]


def test_an_edited_case_is_a_new_version_unless_it_names_its_own(tmp_path):
    for expected in ("Paris", "Lyon"):
        with benchdb.batch("bot", root=tmp_path) as batch:
            for card, fields in (("edited", {}), ("pinned", {"version": 1})):
                batch.log(card, prompt="?", expected=expected, metrics={"f1": 1}, **fields)
            batch.log("same", prompt="?", expected="Rome", metrics={"f1": 1})
            batch.log("same", error="crashed")
    versions = "select card, count(distinct card_version) from run_details group by card"
    assert ingested(tmp_path, versions) == [("edited", 2), ("pinned", 1), ("same", 1)]


def test_logged_runs_of_a_datasets_rows_count_for_those_cards(tmp_path):
    write(tmp_path / "cards/bot.csv", "id,prompt,expected\nq1,Capital?,Paris\n")
    with benchdb.batch("bot", root=tmp_path) as batch:
        batch.log("q1", prompt="Capital?", expected="Paris", metrics={"correct": True})
    assert ingested(tmp_path, "select count(*) from card_versions") == [(1,)]


@pytest.mark.parametrize(
    ("start", "said"),
    [
        ({**START, "format_version": 2}, "Upgrade"),
        ({**START, "started_at": "Monday"}, "started_at"),
    ],
)
def test_a_faulty_first_line_is_named(tmp_path, start, said):
    write(tmp_path / "runs/a.jsonl", lines(start, {"card": "q1", "metrics": {"f1": 1}}))
    [problem] = benchdb.ingest(tmp_path, db=tmp_path / "results.db").problems
    assert (problem.line, said in problem.message) == (1, True)


def test_a_key_that_starts_with_another_is_redacted_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("A_TOKEN", "made-up-key-of-the-team")
    monkeypatch.setenv("B_TOKEN", "made-up-key-of-the-team-and-more")
    with benchdb.batch("bot", root=tmp_path) as batch:
        batch.log("a", answer="It is made-up-key-of-the-team-and-more.")
    assert '"It is [redacted]."' in batch.path.read_text()

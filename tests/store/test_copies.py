"""One result counts once, and what is deleted is gone."""

import datetime as dt
import itertools
import json

import pytest

from benchdb._core.records import Artifact, Step
from tests.store.support import content, notices, result, store
from tests.support import rows

PASS, FAIL = {"points": 1, "max_points": 1}, {"points": 0, "max_points": 1}
EARLY, LATE = (dt.datetime(2026, 1, day, tzinfo=dt.UTC) for day in (1, 2))


@pytest.fixture
def db(tmp_path):
    return tmp_path / "results.db"


def counted(db):
    return {row["run"]: row["score"] for row in rows(db, "select run, score from runs")}


@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        (result(status="error"), result(**PASS)),
        (result(run="old", status="error"), result(supersedes=["old"], **PASS)),
        (result(run="replay", result="r", **FAIL), result(supersedes=["r"], **PASS)),
        (
            result(run="graded", result="r", revised_at=EARLY, cost_usd=0.5, **FAIL),
            result(result="r", revised_at=LATE, cost_usd=0.5, **PASS),
        ),
        (result(run="graded", **FAIL), result(result="graded", revised_at=LATE, **PASS)),
    ],
)
def test_a_retry_or_regrade_stands_for_the_earlier_run_while_it_is_there(tmp_path, loser, winner):
    files = {"a": [loser], "b": [winner]}
    store(tmp_path / "alone.db", {"a": [loser]})
    for order in itertools.permutations(files):
        db = tmp_path / f"{order[0]}.db"
        for path in order:
            store(db, {path: files[path]})
        assert (counted(db), notices(db)) == ({"q1/heron": 100}, [])
        store(db, {"b": None})
        assert content(db) == content(tmp_path / "alone.db")


def test_an_exact_copy_takes_no_room_and_inherits_the_run(db, tmp_path):
    artifact = Artifact(name="plot.png", size_bytes=2, content=b"\x00\xff")
    run = result(metrics={"f1": 0.5}, tags=["en"], steps=[Step("user", "Hi")], artifacts=[artifact])
    assert store(db, {"a": [run], "b": [run], "c": [run]}).added == 1
    assert rows(db, "select content from _spares") == [{"content": None}] * 2
    assert store(db, {"a": None, "b": None}) == (0, 0, 0)
    store(tmp_path / "alone.db", {"c": [run]})
    assert content(db) == content(tmp_path / "alone.db")


def test_copies_that_disagree_are_warned_of(db):
    store(db, {"a": [result(metrics={"f1": 0.5})], "b": [result(metrics={"f1": 0.6})]})
    assert counted(db) == {"q1/heron": 50}
    assert "a copy with another suite, status or score" in notices(db)[0]


@pytest.mark.parametrize("edit", [None, [result(answer="Corrected.", **FAIL)]])
@pytest.mark.parametrize("cards", [3, 50])
def test_a_deleted_runs_text_leaves_the_file(db, edit, cards):
    others = [result(f"q{n}", answer=f"answer {n}", **PASS) for n in range(2, cards)]
    told = result(answer="zqanswer " * 2000, outcome="ValueError: zqfault", **FAIL)
    store(db, {"a": [told], "b": others})
    assert b"zqanswer" in db.read_bytes()
    store(db, {"a": edit})
    # The search index keeps only the end of a word that starts as the one before it does.
    assert b"qanswer" not in db.read_bytes()
    assert b"qfault" not in db.read_bytes()
    assert len(content(db)["_texts"]) == cards - 2 + bool(edit)


def test_texts_and_tags_belong_to_runs(db):
    steps = [Step("assistant", "Thinking aloud"), Step("assistant", "Four"), Step("user", "Thanks")]
    runs = [
        result(run="en", tags=["Maths", "en"], steps=steps, contexts=["a\nb", "é"], **PASS),
        result(run="ja", tags=["maths", "ja"], steps=steps, answer="四", expected="4", **FAIL),
        result(run="bare", **FAIL),
        result(run="silent", steps=steps, answer="", **FAIL),
    ]
    store(db, {"a": runs})
    english, japanese, silent = rows(db, "select * from run_texts order by run")
    assert (english["answer"], json.loads(english["contexts"])) == ("Four", ["a\nb", "é"])
    assert (japanese["answer"], japanese["expected"], japanese["contexts"]) == ("四", "4", None)
    assert silent["answer"] == ""
    assert rows(db, "select run from run_tags where tag = 'ja'") == [{"run": "ja"}]
    assert rows(db, "select tag from card_tags") == [{"tag": "maths"}]

"""Keys, answers and deleted texts stay out of what is stored, published and committed."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.publish.support import traces
from tests.safety.support import ingest, table
from tests.support import benchdb, git, write

FILLER = "Zq7Kp2Xw9Lm4Vb8Nc3Rt6Yh1Jd5Fg0Sa"
COLUMNS = ("error", "notes", "answer", "expected", "prompt", "tags", "batch", "hardware", "other")


def test_no_key_or_password_is_stored():
    secrets = {name: f"{n}{FILLER}{name}" for n, name in enumerate(COLUMNS)}
    row = {name: f"got gsk_{secret}" for name, secret in secrets.items()}
    row |= {"model": "https://ann:zqmodelword@llm.test/v1", "score": 0}
    lines = (json.dumps(row | {"task": f"postgres://ann:xqcardword@db/{n}"}) for n in range(3))
    result = ingest(write(Path("results.jsonl"), "\n".join(lines)))
    words = [*secrets.values(), "zqmodelword", "xqcardword"]
    assert not traces(Path("results.db"), words)
    assert not [word for word in words if word in result.output]


def test_an_open_copy_holds_no_answers_and_none_of_the_users_tables():
    lines = (
        f"heron,q{n},Is it {n}?,zqexpectedword,xqanswerword,jqnotesword,{n % 2}" for n in range(3)
    )
    ingest(table("results.csv", "model,task,prompt,expected,answer,notes,score", lines))
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript("create table mine as select 'kqprivateword' as word")
    assert benchdb("publish", "static", "site").exit_code == 0
    words = ["zqexpectedword", "xqanswerword", "jqnotesword", "kqprivateword"]
    assert traces(Path("site"), [*words, "Is it 1?"]) == {"Is it 1?"}


def test_a_key_in_a_files_name_is_not_published():
    for folder in (f"gsk_1{FILLER}", f"gsk_2{FILLER}"):
        ingest(table(f"{folder}/gsk_3{FILLER}.csv", "model,task,score", [f"{folder[4]}b,q1,1"]))
    assert benchdb("publish", "static", "site").exit_code == 0
    assert traces(Path("site"), [FILLER, "[redacted]"]) == {"[redacted]"}


def test_a_deleted_runs_text_leaves_the_database():
    for name, word in (("kept", "fine"), ("gone", "zqdeletedword")):
        lines = (f"{name},q{n},{word} {n},1" for n in range(3))
        table(f"data/{name}.csv", "model,task,answer,score", lines)
    ingest("data")
    assert traces(Path("results.db"), ["zqdeletedword"])
    Path("data/gone.csv").unlink()
    ingest("data")
    assert not traces(Path("results.db"), ["zqdeletedword"])


def test_init_keeps_the_database_out_of_git():
    git(".", "init", "--quiet")
    benchdb("init")
    assert git(".", "check-ignore", "results.db") == "results.db"

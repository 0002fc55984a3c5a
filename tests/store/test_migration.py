"""Earlier formats come through the upgrade whole, whatever interrupts it."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from benchdb._store.database import open_for_reading, writing
from benchdb._store.writer import Writer
from tests.store.support import content
from tests.support import rows

RELEASES = Path(__file__).parents[1] / "release"
# Forks one upgrade for each point, and kills it before that SQL statement. A tiny page cache makes
# SQLite write into the file early.
KILLER = """
import os, pathlib, shutil, signal, sqlite3
from benchdb._store import database, writer
database._UNSPILLED_KIB = 1
connect, seen = sqlite3.connect, []

def upgrade(name, fatal):
    def trace(statement):
        seen.append(statement)
        if len(seen) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(trace)
        return connection
    sqlite3.connect = traced
    with database.writing(pathlib.Path(shutil.copy("results.db", name))):
        pass

upgrade("whole.db", None)
last = seen.index("commit") + 1
seen.clear()
for point in [*range(last, 10, -(last // 5)), last + 1]:
    if os.fork() == 0:
        upgrade(f"killed-{point}.db", point)
        os._exit(0)
    assert os.wait()[1] == signal.SIGKILL
"""


@pytest.fixture(params=["format-1", "format-2"])
def db(request, tmp_path):
    return Path(shutil.copy(RELEASES / request.param / "results.db", tmp_path))


def upgrade(db):
    with writing(db):
        pass


def change(db, script, *parameters):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(script, parameters) if parameters else connection.executescript(script)


def test_each_score_becomes_a_measurement(db):
    scores = rows(db, "select run, score from runs where score is not null order by run")
    upgrade(db)
    query = "select run, value as score from measurements where metric = 'score' order by run"
    assert rows(db, query) == scores
    assert rows(db, "select run from runs where main_value is not score or system = ''") == []
    mains = rows(db, "select distinct metric, better, maximum from metrics where is_main")
    assert mains == [{"metric": "score", "better": "higher", "maximum": 100}]


def test_an_error_gets_its_cause(db):
    change(db, "update runs set outcome = 'Connection refused' where status = 'error'")
    upgrade(db)
    causes = rows(db, "select distinct lower(cause) as cause from runs where status = 'error'")
    assert causes == [{"cause": "connection refused"}]


def test_a_kill_leaves_a_file_that_opens_and_upgrades(db):
    runs = rows(db, "select run, score from runs order by run")
    subprocess.run([sys.executable, "-c", KILLER], cwd=db.parent, check=True)
    assert list(db.parent.glob("*-journal"))
    whole = content(db.with_name("whole.db"))
    for killed in db.parent.glob("killed-*.db"):
        open_for_reading(killed).close()
        assert rows(killed, "select run, score from runs order by run") == runs
        upgrade(killed)
        assert content(killed) == whole


def test_a_spare_copy_can_still_take_over(db):
    (copy,) = rows(db, "select * from _copies where score = 85")
    (source,) = rows(db, "select source_id from _units where id = ?", copy["unit_id"])
    row = ["", "b", "madeup-a", "rig", *[None] * 4, "scored", 50.0, 10.0, 20.0, None, 0]
    tables = {"runs": [row + [None] * 11], "artifacts": [["a.txt", 2, {"base64": "aGk="}]]}
    change(db, "insert into sources (id, path) values (1, 'gone')")
    change(db, "insert into _units values (1, 1, 'copy', 'native', 0)")
    change(
        db,
        "insert into _copies (run, unit_id, card_id, clues, digest, attempt, status, score, spare) "
        "values (?, 1, ?, ?, 0, 0, 'scored', 50, ?)",
        *(copy["run"], copy["card_id"], copy["clues"], json.dumps([tables, None])),
    )
    with writing(db) as connection:
        writer = Writer(connection)
        writer.forget_source(source["source_id"])
        writer.finish(lambda source_id, path: False, is_all_stale=False)
    query = "select score, system, content from runs join artifacts using (run) where run = ?"
    assert rows(db, query, copy["run"]) == [
        {"score": 50, "system": "madeup-a (rig)", "content": b"hi"}
    ]


def test_what_a_user_added_to_runs_comes_along(db):
    change(
        db,
        "alter table runs add column [my note] text; alter table runs add column cause text;"
        "update runs set [my note] = 'checked', cause = 'mine' where score = 85;"
        "create index mine on runs (judge);"
        "create view best as select max(score) as score from runs;"
        "create table metrics as select 1 as own;",
    )
    upgrade(db)
    query = "select own_cause, score from runs indexed by mine where [my note] = 'checked'"
    assert rows(db, query) == [{"own_cause": "mine", "score": 85}]
    assert rows(db, "select * from best, own_metrics") == [{"score": 100, "own": 1}]

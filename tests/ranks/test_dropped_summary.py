import sqlite3
from contextlib import closing

from tests.ranks.support import ingested, overall, results
from tests.support import benchdb


def test_a_dropped_summary_is_read_around_and_made_again(tmp_path):
    db = ingested(tmp_path, results("alder", [80]))
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("drop table _standings")
    assert "alder" in benchdb("report", "--db", db).stdout
    assert overall(ingested(tmp_path, results("alder", [80])))["alder"]["mean"] == 80

"""Plain Datasette follows the file at the path, and its tables give each row once."""

import csv
import io
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from html import unescape
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from benchdb._ingest import ingest
from benchdb._web.host.metadata import database_section
from tests.support import rows
from tests.web.support import PROGRAMS, ROUTES, Site, ingested, words, write_card, write_run

FORMAT_1 = Path(__file__).parents[1] / "release" / "format-1" / "results.db"
KILLED_WRITER = """
import os, signal, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript('pragma cache_size = 1; begin; create table filler as select zeroblob(900000)')
db.execute('delete from runs') if db.execute('pragma user_version').fetchone()[0] else None
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def tree(tmp_path):
    write_card(tmp_path / "tree", "task")
    write_run(tmp_path / "tree", "task", "wren", 90)
    return tmp_path / "tree"


def models(site):
    """Asked often enough to meet each of Datasette's threads."""
    answers = [site.get("/results/runs.json?_shape=array").json() for _ in range(6)]
    return {tuple(sorted(row["model"] for row in answer)) for answer in answers}


def kill_a_writer(db):
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, db]).returncode == -signal.SIGKILL
    assert Path(f"{db}-journal").exists()


def test_a_view_too_long_to_count_still_shows_its_rows(tree):
    db = ingested(tree)
    with closing(sqlite3.connect(db)) as connection:
        endless = "with recursive n (i) as (select 1 union all select i + 1 from n)"
        connection.execute(f"create view endless as {endless} select 'row ' || i from n")
    page = Site(db, settings={"sql_time_limit_ms": 300}).get("/results/endless")
    assert (page.status_code, "row 100" in page.text) == (200, True)


def test_a_replaced_file_is_served(tree):
    db = ingested(tree)
    site, first = Site(db), shutil.copy(db, tree.parent / "first.db")
    assert models(site) == {("wren",)}

    db.unlink()
    gone = site.get("/results/-/overview")
    assert (gone.status_code, "Run `benchdb ingest`" in gone.text) == (503, True)
    write_run(tree, "task", "kite", 50)
    ingest([tree], db=db)
    assert models(site) == {("kite", "wren")}

    first.replace(db)
    assert models(site) == {("wren",)}
    shutil.copy(FORMAT_1, db)
    assert "madeup-a" in site.html("/results/-/models")


def test_a_killed_ingest_stops_neither_a_running_site_nor_a_new_one(tree):
    db = ingested(tree)
    site = Site(db)
    assert models(site) == {("wren",)}
    kill_a_writer(db)
    assert models(site) == {("wren",)}

    kill_a_writer(db)
    command = [PROGRAMS / "datasette", db, "--get", "/results/runs.json"]
    assert "wren" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_killed_first_ingest_names_the_command(tmp_path, capsys):
    kill_a_writer(tmp_path / "results.db")
    assert Site(tmp_path / "results.db").get("/").status_code == 200
    assert "Run `benchdb ingest`" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["files", "immutables"])
def test_the_first_formats_pages_answer_and_leave_the_file_as_it_is(tmp_path, option):
    db = shutil.copy(FORMAT_1, tmp_path / "results.db")
    site = Site(db) if option == "files" else Site(immutables=[str(db)])
    run = rows(db, "select run from runs order by run")[0]["run"]
    pages = [ROUTES[name] for name in ("home", "overview", "models", "cards", "runs")]
    pages += ["/results/-/model?model=madeup-a", "/results/-/card?card=plot"]
    pages += [f"/results/-/run?{urlencode({'run': run})}", "/results/overall"]
    for page in (*pages, *(f"/results/{name}.json" for name in database_section()["queries"])):
        assert site.get(page).status_code == 200, page
    assert db.read_bytes() == FORMAT_1.read_bytes()


def paged(site, path):
    found = []
    while path:
        page = site.get(path).json()
        found += page["rows"]
        path = page["next_url"] and "{0.path}?{0.query}".format(urlsplit(page["next_url"]))
    return found


def streamed(site, path):
    return list(csv.reader(io.StringIO(site.get(path).text)))[1:]


@pytest.mark.parametrize("name", database_section()["tables"])
def test_paging_and_streaming_give_each_row_once(small_db, name):
    site = Site(small_db, settings={"max_returned_rows": 23, "default_page_size": 23})
    stored = rows(small_db, f"select * from {name}")
    tied = next((one for one in ("model", "kind", "suite") if stored and one in stored[0]), None)
    for order in ("", *([f"&_sort_desc={tied}"] if tied else [])):
        for found in (
            paged(site, f"/results/{name}.json?_nofacet=1&_nosuggest=1{order}"),
            streamed(site, f"/results/{name}.csv?_stream=on{order}"),
        ):
            assert len(found) == len(set(map(repr, found))) == len(stored)


def test_the_filter_on_the_empty_variant_reaches_the_next_page_and_the_export(tree):
    for day in range(11, 14):
        write_run(tree, "task", "wren", 90, date=f"2026-03-{day}")
        write_run(tree, "task", "kite", 90, date=f"2026-03-{day}", variant="other")
    site = Site(ingested(tree))
    page = site.html("/results/run_details?variant=")
    form = re.search(r'<form action="/results/run_details.csv".*?</form>', page, re.DOTALL)[0]
    hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form)
    query = urlencode([(name, unescape(value)) for name, value in hidden])
    assert len(streamed(site, f"/results/run_details.csv?{query}")) == 4
    assert len(paged(site, "/results/run_details.json?variant=&_size=3")) == 4
    assert len(paged(site, "/results/runs.json?variant__not=&_size=2")) == 3


def test_long_values_are_short_on_the_page_and_whole_in_json(tree):
    write_run(tree, "task", "wren", 0, date="2026-03-11")
    write_run(tree, "task", "wren", 10, date="2026-03-12")
    site = Site(ingested(tree))
    assert " 33.33 " in words(site.html("/results/leaderboard"))
    assert "33.333333" in site.get("/results/leaderboard.json").text


def test_a_users_own_sorted_union_is_left_alone(small_db):
    sql = "select model from runs where 1 union select card from cards order by model limit 2"
    with closing(sqlite3.connect(small_db)) as connection:
        expected = [list(row) for row in connection.execute(sql)]
    assert Site(small_db).get(f"/results.json?{urlencode({'sql': sql})}").json()["rows"] == expected


def test_a_views_count_and_facets_follow_the_next_ingest(tree):
    site = Site(ingested(tree))

    def totals(query=""):
        page = site.get(f"/results/run_details.json{query}").json()
        models = page["facet_results"]["model"]["results"]
        return page["filtered_table_rows_count"], {one["value"]: one["count"] for one in models}

    assert totals() == totals() == (1, {"wren": 1})
    write_run(tree, "task", "kite", 10)
    ingested(tree)
    assert totals() == (2, {"wren": 1, "kite": 1})
    assert totals("?model=kite") == (1, {"kite": 1})


def test_a_facet_that_is_kept_may_take_as_long_as_any_query(small_db):
    # A limit that has passed before the query starts, so that speed plays no part.
    site = Site(small_db, settings={"facet_time_limit_ms": -1})

    def facets(query=""):
        return set(site.get(f"/results/run_details.json{query}").json()["facet_results"])

    assert facets() == {"suite", "model", "status"}
    assert facets("?score__gte=0") == set()


def counting_to(last):
    sql = f"with n(i) as (select 1 union select i + 1 from n where i < {last}) select i from n"
    return urlencode({"sql": sql})


def test_a_download_of_ones_own_sql_is_whole(site):
    assert streamed(site, f"/results.csv?{counting_to(2500)}")[-1] == ["2500"]
    assert len(site.get(f"/results.json?{counting_to(2500)}&_shape=array").json()) == 2500
    assert site.get(f"/results.json?{counting_to(2500)}").json()["truncated"] is True


def test_a_download_that_cannot_be_whole_is_refused(site, monkeypatch):
    monkeypatch.setattr("benchdb._web.host.live_database._MOST_ROWS_DOWNLOADED", 2000)

    for query, reason in [(counting_to(2001), "at most 2,000"), ("sql=select+nope", "no such col")]:
        response = site.get(f"/results.csv?{query}")
        assert (response.status_code, reason in response.text) == (400, True)

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs

import pytest
import yaml

from benchdb._ingest import ingest
from tests.support import rows
from tests.web.support import ESSAY_RUN, Site, ingested, links, words, write_run

METADATA = yaml.safe_load((Path(__file__).parents[2] / "metadata.yml").read_bytes())
TABLES = METADATA["databases"]["results"]["tables"]
QUERIES = METADATA["databases"]["results"]["queries"]


def foreign_database(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("create table runs (run text)")
        connection.execute("insert into runs values ('morning jog')")
    return path


def test_every_public_table_view_and_column_is_described(small_db):
    names = rows(small_db, "select name from sqlite_master where type in ('table', 'view')")
    public = {row["name"] for row in names if not row["name"].startswith(("_", "sqlite_"))}

    assert public == {name for name in TABLES if not name.startswith("_")}
    for name in public:
        columns = {row["name"] for row in rows(small_db, f"pragma table_info({name})")}
        assert TABLES[name]["description"]
        assert set(TABLES[name]["columns"]) == columns, name
        assert all(TABLES[name]["columns"].values())
        assert set(TABLES[name].get("facets", ())) <= columns


def test_every_private_table_is_hidden(site):
    tables = site.get("/results.json").json()["tables"]

    assert [
        t["name"] for t in tables if t["hidden"] != t["name"].startswith(("_", "sqlite_"))
    ] == []


def test_the_list_of_tables_counts_only_the_small_ones(site, monkeypatch):
    monkeypatch.setattr("benchdb._web.host.live_database._MANY_ROWS", 20)
    monkeypatch.setattr("benchdb._web.host.live_database._COUNT_LIMIT_MS", 1000)

    counts = {table["name"]: table["count"] for table in site.get("/results.json").json()["tables"]}

    assert (counts["cards"], counts["runs"]) == (9, None)


@pytest.mark.parametrize("name", [name for name in TABLES if not name.startswith("_")])
def test_each_table_page_has_its_description_and_facets(site, name):
    assert TABLES[name]["description"] in words(site.html(f"/results/{name}"))
    facets = site.get(f"/results/{name}.json").json()["facet_results"]
    assert set(facets) == set(TABLES[name].get("facets", ()))


@pytest.mark.parametrize("name", [name for name in QUERIES if name != "recent_changes"])
def test_each_canned_query_answers_without_parameters_and_charts_its_own_columns(site, name):
    answer = site.get(f"/results/{name}.json?_shape=array").json()

    fragment = parse_qs(QUERIES[name].get("fragment", ""))
    charted = {values[0] for key, values in fragment.items() if key.endswith("_column")}
    assert charted <= set(answer[0])


def test_each_canned_query_says_why_it_may_be_empty():
    assert [name for name, query in QUERIES.items() if not query.get("empty")] == []


def test_spending_counts_pending_runs(tmp_path):
    for day, (score, cost) in enumerate([(50, 1), (None, 2), (None, None)], 10):
        write_run(
            tmp_path / "t", "task", "wren", score, date=f"2026-03-{day}", run={"cost_usd": cost}
        )

    (row,) = Site(ingested(tmp_path / "t")).get("/results/spending.json?_shape=array").json()

    assert (row["cost_usd"], row["runs"], row["runs_with_cost"]) == (3, 3, 2)


def test_canned_queries_start_at_the_overviews_suite_and_variant(tmp_path):
    for suite, variant, days in [("a", "", 1), ("b", "x", 2), ("b", "y", 2)]:
        for model in ("wren", "kite", "heron")[: 2 + (variant == "y")]:
            for day in range(10, 10 + days):
                where = {"date": f"2026-03-{day}", "name": f"{day}{model}{variant}"}
                write_run(tmp_path / suite, "task", model, 50, variant=variant, **where)
    ingest([tmp_path / "a", tmp_path / "b"], db=tmp_path / "results.db")
    site = Site(tmp_path / "results.db")

    assert any("suite=b&variant=y" in link for link in links(site.html("/results/-/overview")))
    for name in ("best_models", "best_on_card", "score_by_day", "score_by_batch", "hardest_cards"):
        answer = site.get(f"/results/{name}.json?_shape=array").json()
        assert {(row["suite"], row["variant"]) for row in answer} == {("b", "y")}, name


def test_canned_queries_give_the_views_figures_for_one_variant(corpus_db):
    site = Site(corpus_db("ailang"))

    best = site.get("/ailang/best_models.json?_shape=array&variant=ailang").json()
    changes = site.get("/ailang/recent_changes.json?_shape=array").json()

    # Each model's passes of 21 cards, in the releases before and after the incident.
    assert [round(row["mean"] * 42 / 100) for row in best] == [11 + 11, 9 + 11, 9 + 8]
    assert {(row["batch"], row["variant"]) for row in changes if row["shift"] < 0} == {
        ("v0.3.10", "ailang")
    }


def test_a_runs_id_in_a_table_leads_to_its_page(site):
    assert f"/results/-/run?run={ESSAY_RUN}" in links(site.html("/results/run_details?card=essay"))


def test_a_renamed_file_gets_everything(small_db, tmp_path):
    site = Site(shutil.copy(small_db, tmp_path / "our results.v2.db"))

    overview = site.html("/")

    assert TABLES["overall"]["description"] in words(site.html("/our+results~2Ev2/overall"))
    assert "Systems" in site.html(next(link for link in links(overview) if "models" in link))


def test_the_plugin_leaves_another_database_alone(tmp_path):
    site = Site(foreign_database(tmp_path / "results.db"))

    assert site.get("/-/metadata.json").json() == {}
    assert site.get("/-/settings.json").json()["suggest_facets"] is True
    for path in ("/", "/results", "/results/runs"):
        assert "benchdb" not in site.html(path)
        assert "/-/run" not in site.html(path)


def test_beside_another_database_the_home_page_stays_datasettes(small_db, tmp_path):
    site = Site(small_db, foreign_database(tmp_path / "diary.db"))

    assert {"/diary", "/results/-/overview"} <= set(links(site.html("/")))
    assert site.get("/diary/-/overview").status_code == 404
    assert "/-/run" not in site.html("/diary/runs")


def test_a_users_metadata_wins_and_reaches_no_other_instance(small_db):
    own = {"title": "Ours", "databases": {"results": {"tables": {"runs": {"description": "Mine"}}}}}
    site = Site(small_db, metadata=own)

    page = words(site.html("/results/runs"))

    assert "Mine" in page
    assert TABLES["runs"]["columns"]["score"] in page
    assert "· Ours</title>" in site.html("/")
    assert "Mine" not in Site(small_db).html("/results/runs")


def test_assets_are_compressed_and_cacheable(site):
    stylesheet = next(link for link in links(site.html("/")) if "site.css" in link)

    headers = site.get(stylesheet).headers

    assert headers["content-encoding"] == "gzip"
    assert "immutable" in headers["cache-control"]
    assert site.get("/-/static-plugins/benchdb/plugin.py").status_code == 404


def test_loading_the_plugin_imports_nothing_heavy():
    script = "import sys, benchdb._web.plugin; print(*sys.modules)"

    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )

    heavy = {"pandas", "scipy", "sqlite_utils", "markdown_it", "benchdb._web.routes"}
    assert heavy & set(loaded.stdout.split()) == set()

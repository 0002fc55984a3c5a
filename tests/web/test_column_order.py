"""Programs read rows by position, so a released column keeps its place."""

from pathlib import Path

from tests.support import rows
from tests.web.support import Site, ingested, write_run

RELEASED_DB = Path(__file__).parents[1] / "release/format-1/results.db"
RELEASED_QUERIES = {
    "best_models": "model_in_harness mean ci_low ci_high cards runs errors since suite variant",
    "score_by_day": "day model_in_harness mean runs suite variant",
    "hardest_cards": "card best_mean current_ci_low current_ci_high current_runs model harness",
    "spending": "model cost_usd runs runs_with_cost",
    "recent_changes": "date batch suite variant card model shift before after runs_before",
}


def columns(db, table):
    return [row["name"] for row in rows(db, "select name from pragma_table_info(?)", table)]


def test_new_columns_follow_the_released_ones(small_db):
    public = "select name from sqlite_master where type in ('table', 'view') and name glob '[a-z]*'"
    for table in (row["name"] for row in rows(RELEASED_DB, public)):
        released = columns(RELEASED_DB, table)
        assert columns(small_db, table)[: len(released)] == released


def test_so_do_those_of_canned_queries(site):
    for query, released in RELEASED_QUERIES.items():
        assert " ".join(site.get(f"/results/{query}.json").json()["columns"]).startswith(released)


def test_a_named_card_is_found_in_whichever_variant_it_ran(tmp_path):
    write_run(tmp_path / "tree", "usual", "wren", 50)
    write_run(tmp_path / "tree", "rare", "wren", 70, variant="slow")
    answer = Site(ingested(tmp_path / "tree")).get("/results/best_on_card.json?card=rare").json()
    assert [row[:3] for row in answer["rows"]] == [["wren (rig)", None, 70]]

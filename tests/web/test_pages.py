import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from benchdb._web.components import comparisons, standings
from benchdb._web.components.display import dollars
from tests.support import benchdb, rows
from tests.web.support import (
    ESSAY_RUN,
    ROUTES,
    Site,
    address,
    chart,
    ingested,
    links,
    section,
    table_rows,
    words,
    write_card,
    write_run,
)


def test_overview_ranks_and_marks_the_model_that_cannot_be_told_apart(site):
    html = site.html("/")
    wren, kite, heron = table_rows(section(html, "ranking"))

    assert re.match(r"1 \(1–2\) wren .*85\.0 \d+–\d+ 8 16 0 \$2\.00", wren)
    assert re.match(r"2 \(1–2\) kite may be as good .*80\.0 \d+–\d+ 8 16 1 \$3\.00", kite)
    assert re.match(r"3 heron 2 software or prompt versions 25\.0 ", heron)
    assert "wren is ahead" in words(section(html, "leader"))


def test_dates_narrow_the_figures_and_the_page_says_what_they_cover(site):
    html = site.html(address("overview", from_="2026-03-11", to="2026-03-12"))
    ranking = section(html, "ranking")

    assert [re.search(r"\d+\.\d", row)[0] for row in table_rows(ranking)] == [
        "80.0",
        "75.0",
        "30.0",
    ]
    assert "Runs from 11 Mar 2026 to 12 Mar 2026" in words(ranking)
    assert "card-1 80 60 30" in table_rows(section(html, "heat-map"))
    assert len(chart(section(html, "series"))["points"]) == 3
    assert "The dates do not apply here" in words(section(html, "cost"))


@pytest.mark.parametrize(
    ("page", "part"), [("overview", "ranking"), ("overview", "heat-map"), ("card", "leaderboard")]
)
def test_dates_that_cover_everything_give_the_figures_of_the_views(site, page, part):
    plain = section(site.html(address(page, card="card-1")), part)
    dated = section(site.html(address(page, card="card-1", from_="2020-01-01")), part)

    assert table_rows(dated) == table_rows(plain)


def test_a_harness_filter_hides_rows_and_changes_no_rank(tmp_path):
    for harness, score in [("rig", 90), ("jig", 40)]:
        write_run(tmp_path / "tree", "a", "wren", score, harness=harness)
    site = Site(ingested(tmp_path / "tree"))

    html = site.html(address("overview", harness="jig"))

    (row,) = table_rows(section(html, "ranking"))
    assert re.match(r"2 (\(1–2\) )?wren jig", row)
    assert table_rows(section(html, "heat-map")) == ["a 40"]
    assert [point["mean"] for point in chart(html)["points"]] == [40]
    by_harness = table_rows(section(site.html(address("model", model="wren")), "harnesses"))
    assert [row.split()[:2] for row in by_harness] == [["rig", "90.0"], ["jig", "40.0"]]


def test_a_heat_map_cell_leads_to_evidence_in_two_clicks(site):
    cell = next(
        link for link in links(section(site.html("/"), "heat-map")) if "card=essay&v" in link
    )
    (run,) = {link for link in links(site.html(cell)) if "/run?" in link}

    assert "60 of 100" in words(section(site.html(run), "criteria"))


def test_the_cost_frontier_leaves_out_the_model_that_is_dearer_and_worse(site):
    costs = chart(section(site.html("/"), "cost"))

    frontier = {costs["lines"][p["line"]]["name"]: p["on_frontier"] for p in costs["points"]}
    assert frontier == {"wren": 1, "kite": 0, "heron": 1}
    assert re.search(
        r"cheapest first: heron.* for \$1.00 ; wren.* for \$2.00", words(site.html("/"))
    )


def test_overview_lists_unscored_runs_and_problems(site):
    html = site.html("/")

    assert "1 pending run 1 error" in words(section(html, "unscored"))
    assert "runs/card-0/problemword/meta.yaml" in words(section(html, "problems"))


def test_a_model_has_one_colour_and_symbol_on_every_page(site):
    lines = [
        line
        for page in ("overview", "card", "model")
        for line in chart(site.html(ROUTES[page]))["lines"]
    ]

    looks = {(line["system"], line["colour"], line["shape"]) for line in lines}
    assert [len(set(column)) for column in zip(*looks, strict=True)] == [len(looks)] * 3 == [3] * 3


def test_a_long_series_is_paged_and_no_point_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr("benchdb._web.components.series._MOST_POINTS", 10)
    for day in range(1, 26):
        write_run(tmp_path / "tree", "a", "wren", 50 + day % 2, date=f"2026-03-{day:02}")
    site = Site(ingested(tmp_path / "tree"))

    pages = [
        section(site.html(address("model", model="wren", earlier=n)), "series") for n in (1, 2, 3)
    ]

    assert "Showing 10 of 25 batches, the latest" in words(pages[0])
    days = [point["tip"]["Day"] for page in pages[::-1] for point in chart(page)["points"]]
    assert days == [f"{day} Mar 2026" for day in range(1, 26)]


@pytest.mark.parametrize("axis", ["day", "batch"])
def test_points_over_different_cards_are_not_joined(tmp_path, axis):
    for card, score, day in [("easy", 100, 1), ("easy", 100, 2), ("hard", 0, 3)]:
        write_run(tmp_path / "tree", card, "wren", score, date=f"2026-03-0{day}")

    series = section(
        Site(ingested(tmp_path / "tree")).html(address("model", model="wren", by=axis)), "series"
    )

    assert [point["stretch"] for point in chart(series)["points"]] == [0, 0, 1]
    assert "are not joined" in words(series)


def test_card_versions_are_kept_apart_and_their_differences_shown(site):
    current = site.html(address("card", card="essay"))
    earlier = site.html(address("card", card="essay", version="1"))

    assert "<del>-Write one line.</del><ins>+Write two lines.</ins>" in current
    assert "60.0" in table_rows(section(current, "leaderboard"))[0]
    assert "40.0" in table_rows(section(earlier, "leaderboard"))[0]
    assert "This is an earlier version" in words(earlier)


def test_a_failed_criterion_leads_to_the_runs_that_failed_it(site):
    failures = section(site.html(ROUTES["card"]), "failures")
    failed = site.html(next(link for link in links(failures) if "failed=" in link))

    assert "M1 It works 5 of 6" in words(failures)
    assert len(table_rows(failed)) == 5


def test_model_page_marks_stack_changes_and_sorts_its_cards(site):
    html = site.html(address("model", model="kite"))

    assert "◇ 12 Mar 2026: stackword 1.0 → 2.0" in words(html)
    assert [mark["kind"] for mark in chart(html)["marks"]] == ["stack"]
    strongest, weakest = words(html).split("Strongest cards")[1].split("Weakest cards")
    assert re.findall(r"card-(\d) 95\.0", strongest) == list("0246")
    assert sorted(re.findall(r"card-(\d) 65\.0", weakest)) == list("1357")


def test_runs_are_paged_newest_first_without_loss(site, small_db):
    pages = [site.html(address("runs", page=number)) for number in (1, 2)]

    listed = [run for html in pages for run in re.findall(r'title="(made-up/[^"]+)"', html)]
    assert sorted(listed) == [
        row["run"] for row in rows(small_db, "select run from runs order by 1")
    ]
    assert "2026-03-13" in listed[0]


def test_compare_gives_the_result_of_the_command(site, small_db):
    printed = benchdb("compare", "model:wren", "model:heron", "--db", small_db, "--format", "json")
    expected = json.loads(printed.stdout)

    page = words(site.html(address("compare", base="model:wren", head="model:heron")))

    assert expected["verdict"] == "regression"
    assert f"wren scores 60 points higher than heron {expected['reason']}" in page
    assert "Regression" not in page
    assert "Head minus base, in Score −60.0" in page


def test_the_date_form_gives_the_same_comparison_as_selectors(site):
    form = address("compare", base_to="2026-03-10", head_from="2026-03-11", model="heron")

    page = words(site.html(form))

    assert "Head minus base, in Score +10.0" in page
    assert (
        "benchdb compare date:..2026-03-10 date:2026-03-11.. --suite=made-up --model=heron" in page
    )


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        (address("overview", suite="nope"), 404, "There is no suite “nope”."),
        (address("card", card="nope"), 404, "There is no card “nope”."),
        (address("card", card="essay", version="9"), 404, "This card has no version “9”."),
        (address("model"), 404, "There is no model"),
        (address("run", run="nope"), 404, "There is no run “nope”."),
        (address("run", run=ESSAY_RUN, step=99), 404, "no step 99"),
        (address("artifact", run=ESSAY_RUN, name="../meta.yaml"), 404, "does not hold"),
        (address("overview", from_="03/04/2026"), 400, "must be a date such as 2026-03-09"),
        (address("runs", from_="2026-03-12", to="2026-03-10"), 400, "The dates run backwards"),
        (address("runs", page="9" * 30), 400, "must be a whole number"),
        (address("compare", base="model:wren", head="model:wran"), 200, "There is no model"),
        (address("search", q='" AND (*'), 200, "No run’s text holds"),
        (address("overview", variant="nope"), 200, "No run matches these filters"),
    ],
)
def test_a_wrong_address_is_explained(site, path, status, message):
    response = site.get(path)

    assert (response.status_code, message in words(response.text)) == (status, True)


def test_a_page_sees_one_state_of_the_database(small_db, tmp_path, monkeypatch):
    db = shutil.copy(small_db, tmp_path)
    with closing(sqlite3.connect(db)) as connection:
        # In this mode a writer need not wait for the page, so it commits between two queries.
        connection.execute("pragma journal_mode = wal")
    read_standings = standings.ranking

    def standings_then_write(*arguments):
        found = read_standings(*arguments)
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute("delete from runs where date = '2026-03-10'")
        return found

    monkeypatch.setattr(standings, "ranking", standings_then_write)
    site = Site(db)

    assert "card-1 85 65 25" in table_rows(section(site.html("/"), "heat-map"))
    assert "card-1 85 65 25" not in table_rows(section(site.html("/"), "heat-map"))


def test_a_later_ingest_shows_without_a_restart(tmp_path):
    write_card(tmp_path / "tree", "a")
    site = Site(ingested(tmp_path / "tree"))
    assert "No runs yet" in site.html("/")

    write_run(tmp_path / "tree", "a", "wren", 70)
    ingested(tmp_path / "tree")

    assert "is 70.0" in words(section(site.html("/"), "latest"))


def test_a_published_copy_without_transcripts_or_artifacts_still_shows_the_run(small_db, tmp_path):
    db = shutil.copy(small_db, tmp_path)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("delete from _texts where kind = 'transcript'")
        connection.execute("delete from artifacts")

    page = words(Site(immutables=[db]).html(ROUTES["run"]))

    assert "evidenceword" in page
    assert "transcriptword" not in page


def test_links_follow_base_url(small_db):
    html = Site(small_db, settings={"base_url": "/bench/"}).html("/")

    assert all(link.startswith("/bench/") for link in links(html))
    assert chart(html)["points"][0]["href"].startswith("/bench/results/-/runs?")


def test_the_ailang_regression_is_plain_on_the_overview(corpus_db):
    html = Site(corpus_db("ailang")).html("/ailang/-/overview?variant=ailang")
    series = chart(section(html, "series"))

    assert "The whole suite dipped From" in words(section(html, "news"))
    assert "in v0.3.10" in words(section(html, "news"))
    assert "tile bad" not in html
    assert series["batches"] == ["v0.3.9", "v0.3.10", "v0.3.11", "v0.3.12"]
    assert [(mark["x"], mark["kind"]) for mark in series["marks"]] == [(1, "incident")]
    assert {point["mean"] for point in series["points"] if point["x"] in (1, 2)} == {0}


def test_a_pending_run_in_the_default_variant_does_not_hide_the_ranking(tmp_path):
    for model, score in [("wren", 70), ("kite", 20)]:
        write_run(tmp_path / "tree", "a", model, score, variant="fast")
    write_run(tmp_path / "tree", "a", "heron", None)
    site = Site(ingested(tmp_path / "tree"))

    assert "wren is ahead" in words(section(site.html("/"), "leader"))
    assert "1 pending run" in words(section(site.html("/"), "unscored"))
    assert "– no scored runs" in words(site.html(address("model", model="heron")))


def test_a_card_with_only_pending_runs_leads_to_them(tmp_path):
    write_run(tmp_path / "tree", "a", "wren", None, variant="fast")
    site = Site(ingested(tmp_path / "tree"))

    card = site.html(address("card", card="a"))

    for link in (link for link in links(card) if "/runs?" in link):
        assert "1 run, newest first" in words(site.html(link))


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([80, 0, 0, 0], "Strongest cards Table leaderboard 1 of 4"),
        ([80, 80, 80, 0], "Weakest cards Table leaderboard 1 of 4"),
        ([0] * 11, "The first 10 of 11"),
    ],
)
def test_a_tie_makes_no_card_strong_or_weak(tmp_path, scores, expected):
    for number, score in enumerate(scores):
        write_run(tmp_path / "tree", f"card-{number}", "wren", score)

    html = Site(ingested(tmp_path / "tree")).html(address("model", model="wren"))

    assert expected in words(html)


@pytest.mark.parametrize(
    ("cost", "shown"),
    [(0, "$0.00"), (0.0123, "$0.012"), (0.00054, "$0.00054"), (3e-9, "$0.000000003")],
)
def test_a_small_cost_keeps_its_digits(cost, shown):
    assert dollars(cost) == shown


def test_a_comparison_of_too_many_runs_points_to_the_command(site, monkeypatch):
    monkeypatch.setattr(comparisons, "MOST_RUNS_A_SIDE", 1)

    response = site.get(address("compare", base="model:kite", head="model:heron"))

    assert "too many to compare here" in response.text

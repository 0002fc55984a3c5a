"""A figure's link lists the runs that make the figure, and no others."""

import re

import pytest

from benchdb._publish.contents import Contents
from benchdb._publish.static import write_static_copy
from benchdb._web.links import PAGES
from tests.support import rows
from tests.web.crawling import crawl, pages_with_figures, some_of_each_page
from tests.web.support import (
    Site,
    address,
    chart,
    ingested,
    links,
    section,
    table_rows,
    table_site,
    words,
    write_run,
)


def listed(site, link):
    """The ids of the runs on a list's page."""
    return set(re.findall(r'scope="row"><a href="[^"]*" title="([^"]*)"', site.html(link)))


def cards_listed(site, link):
    return sorted(run.split("/")[1] for run in listed(site, link))


def link_in(html, *parts):
    (link,) = {link for link in links(html) if all(part in link for part in ("/runs?", *parts))}
    return link


def test_each_kind_of_figure_in_the_demo_opens_just_its_runs(demo_db):
    pages = some_of_each_page(pages_with_figures(demo_db, most=2), 4)

    checked, wrong = crawl(Site(demo_db), pages, of_each_kind=1)

    assert {re.search(r"/-/(\w+)", page)[1] for page in pages} == set(PAGES)
    assert (checked > 30, wrong) == (True, [])


@pytest.mark.parametrize("name", ["app_db", "prompts_db"])
def test_each_kind_of_figure_of_several_metrics_opens_just_its_runs(request, name):
    db = request.getfixturevalue(name)

    checked, wrong = crawl(
        Site(db), some_of_each_page(pages_with_figures(db, most=2), 4), of_each_kind=1
    )

    assert (checked > 15, wrong) == (True, [])


class Copy:
    def __init__(self, folder):
        self.folder = folder

    def html(self, path):
        return (self.folder / path.removeprefix("../")).read_text("utf-8")


def test_each_figure_of_a_static_copy_opens_just_its_runs(prompts_db, tmp_path):
    write_static_copy(tmp_path / "copy", Contents(prompts_db), max_pages=80)
    pages = ["index.html", *(f"pages/{page.name}" for page in (tmp_path / "copy/pages").iterdir())]

    checked, wrong = crawl(Copy(tmp_path / "copy"), pages)

    # Comparing and searching need a server, and one suite with one judge has no list of either.
    copied = {re.match(r"pages/([a-z]+)", page)[1] for page in pages[1:]}
    assert copied == set(PAGES) - {"compare", "search", "suites", "judges"}
    assert (checked > 40, wrong) == (True, [])


@pytest.mark.parametrize("project", ["ailang", "autolens", "harbor", "inspect"])
def test_each_kind_of_figure_in_published_results_opens_just_its_runs(corpus_db, project):
    db = corpus_db(project)
    pages = pages_with_figures(db, most=2)

    checked, wrong = crawl(Site(db), pages[:: -(-len(pages) // 8)], of_each_kind=1)

    assert (checked > 3, wrong) == (True, [])


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Only wren has a score on card d, where both have an error. In jig, wren ran card a alone."""
    tree = tmp_path_factory.mktemp("uneven") / "tree"
    for card in "abc":
        write_run(tree, card, "wren", 70, run={"cost_usd": 1})
        write_run(tree, card, "kite", 20, run={"cost_usd": 1})
    write_run(tree, "d", "wren", 0)
    write_run(tree, "a", "wren", 50, harness="jig")
    write_run(tree, "a", "wren", 100, name="reference", oracle=True)
    write_run(tree, "b", "wren", None, date="2026-03-11")
    for model in ("wren", "kite"):
        write_run(tree, "d", model, None, date="2026-03-11", status="error")
    return ingested(tree)


@pytest.mark.parametrize("dates", [{}, {"from_": "2026-03-01"}])
def test_a_rank_leads_to_the_runs_of_the_cards_that_rank(uneven, dates):
    site = Site(uneven)
    html = site.html(address("overview", **dates))
    ranking = section(html, "ranking")

    assert re.match(r"1 (\(1–\d\) )?wren rig .*70\.0 \S+ 3 3 0 ", table_rows(ranking)[0])
    assert cards_listed(site, link_in(ranking, "system=wren%20%28rig")) == ["a", "b", "c"]
    assert cards_listed(site, link_in(ranking, "system=kite", "status=error")) == ["d"]
    for point in chart(section(html, "cost"))["points"]:
        assert cards_listed(site, point["href"]) == ["a", "b", "c"]


def test_a_harness_leads_to_the_cards_that_all_harnesses_ran(uneven):
    site = Site(uneven)
    harnesses = section(site.html(address("model", model="wren")), "harnesses")

    assert cards_listed(site, link_in(harnesses, "%28rig")) == ["a"]


def test_runs_from_before_a_change_on_the_same_day_are_not_listed(tmp_path):
    for card in "abcdefgh":
        for hour in range(10, 22):
            score, started = 90 if hour < 16 else 10, f"2026-03-10T{hour}:00:00Z"
            when = {"name": f"at-{hour}", "batch": f"at-{hour}", "started_at": started}
            write_run(tmp_path / "tree", card, "wren", score, **when)
    db = ingested(tmp_path / "tree")
    site = Site(db)
    after = {row["run"] for row in rows(db, "select run from runs where score = 10")}
    after_on_a = {run for run in after if "/a/" in run}

    model, card = site.html(address("model", model="wren")), site.html(address("card", card="a"))

    assert listed(site, link_in(model, "counted=overall")) == after
    assert listed(site, link_in(model, "card=a", "=leaderboard")) == after_on_a
    assert listed(site, link_in(section(card, "leaderboard"), "=leaderboard")) == after_on_a


@pytest.mark.parametrize("more", [{"counted": "overall"}, {"counted": "all", "variant": ""}])
def test_counted_needs_a_view_and_a_variant(site, more):
    response = site.get(address("runs", suite="made-up", model="wren", **more))

    assert response.status_code == 400
    assert "“counted”" in words(response.text)


def test_names_that_addresses_reserve_still_lead_to_their_runs(tmp_path):
    results = [
        {"model": model, "card": "a&b", "variant": "*", "score": score}
        | {"card_version": version, "date": f"2026-03-0{day}"}
        for model in ("wren", "kite")
        for day, version, score in [(1, "current", 10), (2, "current", 20), (3, "2", 90)]
    ]
    page = address("card", card="a&b", version="current@")

    checked, wrong = crawl(table_site(tmp_path, results), [page], of_each_kind=1)

    assert (checked > 2, wrong) == (True, [])


def test_a_batch_that_the_dates_cut_leads_to_the_part_within_them(tmp_path):
    results = [
        {"model": "wren", "card": "a", "batch": batch, "date": f"2026-03-0{day}", "score": score}
        for batch, day, score in [("night", 1, 20), ("night", 2, 90), ("next", 3, 50)]
    ]
    page = address("card", card="a", from_="2026-03-02")

    checked, wrong = crawl(table_site(tmp_path, results), [page])

    assert (checked > 2, wrong) == (True, [])


def test_a_cards_count_leads_to_its_scored_runs(site):
    cards = site.html(address("cards"))

    assert re.match(r"card-0 The card-0 task \w+ v1 3 6 ", table_rows(cards)[0])
    assert len(listed(site, link_in(cards, "card=card-0"))) == 6

"""Filters survive every link and form; the list of runs; the compare form."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.web.support import Site, address, links, section, table_rows, table_site, words

FILTERS = {"suite": "synthetic-coding", "harness": "pilot", "tag": "data", "to": "2026-03-31"}
LIST = {"suite": "made-up", "variant": ""}


@pytest.fixture(scope="module")
def demo(demo_db):
    return Site(demo_db)


@pytest.fixture(scope="module")
def two_suites(tmp_path_factory):
    results = [
        {"suite": suite, "model": f"{suite}-{model}", "card": f"{suite}-card", "score": score}
        | {"batch": f"job-{day}", "date": f"2026-03-0{day}"}
        for suite in ("north", "south")
        for model, score in [("a", 80), ("b", 30)]
        for day in (1, 2, 3, 7)
    ]
    return table_site(tmp_path_factory.mktemp("two"), results)


def parameters(link):
    return {name: value for name, (value,) in parse_qs(urlsplit(link).query, True).items()}


def form_values(html):
    """What the form of filters would send as it stands."""
    form = re.search(r'<form[^>]*aria-label="Filters".*?</form>', html, re.DOTALL)[0]
    values = dict(re.findall(r'<input[^>]* name="(\w+)"[^>]* value="([^"]*)"', form))
    for name, options in re.findall(r'<select name="(\w+)">(.*?)</select>', form, re.DOTALL):
        values[name] = "".join(re.findall(r'value="([^"]*)" selected', options))
    return {name: unescape(value) for name, value in values.items() if value or name == "variant"}


def scores(html):
    return [float(score) for score in re.findall(r'score"><a [^>]*>([\d.]+)<', html)]


@pytest.mark.parametrize(
    ("page", "subject"),
    [
        ("overview", {"by": "day"}),
        ("models", {}),
        ("model", {"model": "cirrus-2", "by": "day"}),
        ("cards", {"health": "ok"}),
        ("card", {"card": "csv-import"}),
        ("runs", {"variant": "", "model": "cirrus-2", "counted": "overall", "sort": "lowest"}),
    ],
)
def test_the_top_bar_model_links_and_the_form_keep_every_filter(demo, page, subject):
    html = demo.html(address(page, **FILTERS, **subject))
    top_bar = re.search(r'<nav aria-label="Site">.*?</nav>', html, re.DOTALL)[0]
    models = links("".join(re.findall(r'<a class="model"[^>]*>', html)))

    for link in [link for link in links(top_bar) if "?" in link] + models:
        assert parameters(link).items() >= FILTERS.items(), link
    assert form_values(html) == FILTERS | subject


def test_the_leader_up_to_a_day_has_the_same_score_and_rank_on_its_page(demo):
    ranking = section(demo.html(address("overview", to="2026-03-31")), "ranking")
    score = re.search(r"\d+\.\d", table_rows(ranking)[0])[0]

    page = words(demo.html(links(ranking)[0]))

    assert "basalt-pro" in table_rows(ranking)[0]
    assert f"Score, as of 29 Mar 2026 {score}" in page
    assert "Rank 1 of" in page


def test_a_table_link_keeps_the_harness_and_dates(demo):
    html = demo.html(address("overview", harness="tinker", from_="2026-04-10"))
    (link,) = [link for link in links(section(html, "series")) if "/batch_summary?" in link]

    found = demo.get(link.replace("?", ".json?_shape=array&")).json()

    assert [(row["harness"], row["date"][5:]) for row in found] == [
        ("tinker", day) for day in ("04-10", "04-13", "04-16")
    ]


def test_a_static_copy_carries_only_the_suite(small_db):
    site = Site(small_db, metadata={"plugins": {"benchdb": {"static": True}}})

    found = links(site.html(address("runs", suite="made-up", harness="rig", to="2026-03-11")))

    assert "/results/-/overview?suite=made-up" in found


def test_another_suite_drops_what_belongs_to_this_one(two_suites):
    sides = {"base": "model:north-a", "head": "model:north-b"}
    compared = section(two_suites.html(address("compare", suite="north", **sides)), "cards")
    listed = two_suites.html(next(link for link in links(compared) if "/runs?" in link))

    (south,) = [link for link in links(listed) if "suite=south" in link]

    assert "4 runs, newest first" in words(listed)
    assert "8 runs, newest first" in words(two_suites.html(south))


def test_a_version_that_a_suite_lacks_gives_an_empty_list(two_suites):
    html = two_suites.html(address("runs", suite="south", card="north-card", version="1@abc"))

    assert "No run matches these filters" in html


@pytest.mark.parametrize("page", ["overview", "runs"])
def test_backwards_dates_keep_their_form(site, page):
    given = {"harness": "rig", "from": "2026-03-12", "to": "2026-03-10"}

    response = site.get(address(page, **given))

    assert "The dates run backwards" in response.text
    assert form_values(response.text) == given


def test_the_list_gives_its_total_and_a_mean_in_which_each_card_counts_once(site):
    wren = words(site.html(address("runs", **LIST, model="wren", version="current")))
    everything = words(site.html(address("runs")))

    # Eight cards with 90 and 80, and one with 60.
    assert "17 runs, newest first. Mean 82.2 over 9 cards" in wren
    assert "52 runs, newest first. 50 scored, 1 error, 1 pending." in everything


def test_the_list_pools_no_versions_and_no_models(site):
    for given in ({"model": "wren", "card": "essay"}, {"card": "card-2"}):
        assert "Mean" not in words(site.html(address("runs", **given)))


def test_the_list_filters_by_score_card_and_batch_and_sorts(site):
    def listed(**given):
        return scores(site.html(address("runs", card="card-1", **given)))

    assert listed(sort="lowest") == [20, 30, 60, 70, 80, 90]
    assert listed(sort="highest", min_score=30, max_score=70) == [70, 60, 30]
    assert listed(sort="dearest", batch="2026-03-10") == [70, 90, 20]
    assert listed(max_score=0) == []


def test_a_long_list_is_paged_without_loss(site, monkeypatch):
    monkeypatch.setattr("benchdb._web.pages.runs._SHORT_LIST", 10)
    for sort in ("newest", "oldest", "lowest"):
        pages = [site.html(address("runs", **LIST, sort=sort, page=page)) for page in (1, 2)]

        assert len(set(re.findall(r'title="(made-up/[^"]+)"', "".join(pages)))) == 52


def test_an_excluded_run_is_listed_with_its_reason_and_counts_nowhere(demo):
    html = demo.html(address("runs", model="dune-mini", from_="2026-03-26", to="2026-03-26"))

    assert "10 runs, newest first. 10 excluded." in words(html)
    assert "Mean" not in words(html)
    assert all("excluded Run with the wrong system prompt" in row for row in table_rows(html))


def test_a_comparisons_row_opens_a_base_run_beside_a_head_run(site):
    cards = section(site.html(address("compare", base="model:wren", head="model:heron")), "cards")
    pair = next(link for link in links(cards) if "base=run" in link)

    base, head = (parameters(pair)[side].split("/") for side in ("base", "head"))

    assert (base[1], "wren" in base[2], "heron" in head[2]) == (head[1], True, True)
    assert site.get(pair).status_code == 200


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"base": "model:wren"}, "The head is empty"),
        ({"by": "date", "head_from": "2026-03-12"}, "The base is empty"),
        ({"base_from": "2026-03-12", "base_to": "2026-03-10"}, "The dates run backwards"),
    ],
)
def test_the_compare_form_stays_and_says_what_is_wrong(site, given, message):
    html = site.html(address("compare", **given))

    assert message in words(html)
    assert all(f'value="{value}"' in html for value in given.values())


def test_the_compare_form_offers_what_the_suite_has(two_suites):
    north = two_suites.html(address("compare", suite="north", base="model:north-a"))
    (south,) = [link for link in links(north) if "suite=south" in link]
    batches, dates = (two_suites.html(address("compare", by=by)) for by in ("batch", "date"))

    assert set(re.findall(r"model:([\w-]+)", two_suites.html(south))) == {"south-a", "south-b"}
    assert "job-7 · 7 Mar 2026 · 4 systems · 4 runs" in batches
    assert "Days with runs: 1 Mar 2026 to 3 Mar 2026 , 7 Mar 2026 ." in words(dates)


def test_many_models_and_cards_are_paged_and_every_page_stays_small(tmp_path):
    results = [
        {"model": f"model-{model:03}", "card": f"card-{card:03}", "date": "2026-03-01"}
        | {"score": (7 * model + 13 * card) % 100, "cost_usd": 1 + model}
        for model in range(200)
        for card in range(120 if model < 2 else 12)
    ]
    site = table_site(tmp_path, results)

    for page, given, shown in [
        ("overview", {}, "systems 1–50 of 200"),
        ("models", {}, "rows 1–100 of 200"),
        ("card", {"card": "card-000"}, "systems 1–50 of 200"),
        ("cards", {}, "cards 1–100 of 120"),
    ]:
        html = site.html(address(page, **given))
        assert f"Showing {shown}" in words(html)
        assert len(html.encode()) < 500_000

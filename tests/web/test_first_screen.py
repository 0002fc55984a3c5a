"""What the home and the top of the overview say, and what they must not hide."""

import re

import pytest

from benchdb._ingest import ingest
from tests.support import rows, write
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
    write_card,
)

CARDS = [f"card-{number}" for number in range(8)]


def days(model, *levels, **more):
    """One score on every card for each day. The cards differ a little."""
    return [
        {"model": model, "card": card, "date": f"2026-03-{day:02}", **more}
        | {"score": min(100, level + place % 3) if level else 0}
        for day, level in enumerate(levels, 1)
        for place, card in enumerate(CARDS)
    ]


def tile(html, name):
    return section(html, name), words(section(html, name))


def test_standing_drops_come_first_largest_first_whatever_rose_since(tmp_path):
    results = days("m0", *[90] * 6, *[40] * 18) + days("m4", *[80] * 9, *[60] * 15)
    for place, model in enumerate(["m1", "m2", "m3"]):
        results += days(model, *[30] * (12 + 3 * place), *[70] * (12 - 3 * place))
    html = table_site(tmp_path, results).html("/")

    markup, text = tile(html, "news")
    assert 'class="tile bad"' in markup
    assert "▼ m0 fell From 90.9 to 40.9 on 7 Mar 2026. It has not recovered. And 1 more" in text
    titles = re.findall(r"<strong>(.*?)</strong>", section(html, "changes"))
    assert titles == ["m0 fell", "m4 fell", "m3 rose", "m2 rose", "m1 rose"]


def test_one_apps_drop_of_an_earlier_night_comes_before_its_latest_batch(tmp_path):
    html = table_site(tmp_path, days("m", 90, 90, 90, 40, 40, 40)).html("/")

    assert "on 4 Mar 2026. It has not recovered." in words(section(html, "news"))
    assert html.index('id="news"') < html.index('id="latest"')


def test_a_mean_says_which_card_counts_only_since_a_change(tmp_path):
    results = days("a", *[80] * 16) + days("b", *[50] * 16)
    for row in results:
        if (row["model"], row["card"]) == ("a", "card-0") and row["date"] >= "2026-03-09":
            row["score"] = 0

    first, second = table_rows(section(table_site(tmp_path, results).html("/"), "ranking"))

    assert "card-0 counts from 9 Mar 2026" in first
    assert "counts from" not in second


def test_an_incident_is_one_row_and_is_not_red(tmp_path):
    dip = [*[80] * 7, 0, 0, *[80] * 7]
    html = table_site(tmp_path, [row for m in "abc" for row in days(m, *dip)]).html("/")

    markup, text = tile(html, "news")
    assert "bad" not in markup
    assert "The whole suite dipped" in text
    assert "Back to normal on 10 Mar 2026" in text
    assert section(html, "changes").count('class="change"') == 1
    assert [mark["kind"] for mark in chart(html)["marks"]] == ["incident"]


def test_a_drop_in_another_variant_is_named_as_such(tmp_path):
    results = days("m", *[80] * 12, variant="calm")
    results += days("m", *[80] * 6, *[20] * 6, variant="rough")
    site = table_site(tmp_path, results)

    markup, text = tile(site.html(address("overview", variant="calm")), "news")

    assert "tile bad" not in markup
    assert "fell" not in text
    assert "1 change for the worse in other variants" in text


def test_dates_and_tags_neither_hide_a_standing_drop_nor_claim_no_change(tmp_path):
    late = {"model": "m", "card": "late", "date": "2026-03-12", "score": 50, "tags": "new"}
    site = table_site(tmp_path / "calm", [*days("m", *[80] * 12), late])
    fallen = table_site(tmp_path / "rough", days("m", *[80] * 6, *[20] * 6))

    def news(site, **filters):
        return words(site.html(address("overview", **filters)).partition('id="metrics"')[0])

    assert "no move stands out" not in news(site, from_="2026-03-13")
    assert "all of one day" not in news(site, from_="2026-03-12")
    assert "No scored run" in news(site, from_="2026-03-13")
    assert "all of one day" in news(site, to="2026-03-01")
    assert "all of one day" in news(site, tag="new")
    assert "m fell" in news(fallen, from_="2026-03-10")


def test_one_day_of_runs_is_not_called_no_change(tmp_path):
    html = table_site(tmp_path, days("a", 80) + days("b", 20)).html("/")

    assert "No change detected" not in html
    assert "Too early to say" in words(section(html, "news"))


def test_steady_runs_are_called_no_change(tmp_path):
    html = table_site(tmp_path, days("a", *[80] * 14) + days("b", *[60] * 14)).html("/")

    assert "No change detected" in words(section(html, "news"))


def test_a_lead_on_these_cards_is_told_from_one_on_tasks_like_them(tmp_path):
    results = [
        {"model": model, "card": card, "score": level + repeat % 3, "repeat": repeat}
        for model, level in [("wren", 90), ("heron", 40)]
        for card in "abc"
        for repeat in range(10)
    ]

    text = words(section(table_site(tmp_path, results).html("/"), "leader"))

    assert "wren has a clear lead" in text
    assert "may not for other tasks like them" in text


def test_a_lead_that_rests_on_estimates_is_marked_and_not_clear(tmp_path):
    site = table_site(tmp_path, days("new", 95)[:4] + days("a", 50) + days("b", 30))
    html = site.html("/")

    assert re.search(r"new is probably best, but .*estimated", words(section(html, "leader")))
    assert "4 cards estimated; 95.8 on the other 4" in table_rows(section(html, "ranking"))[0]
    assert "card-7 ≈ 51 31" in table_rows(section(html, "heat-map"))
    for path in (address("models"), address("model", model="new")):
        assert re.search(r"≈\d+\.\d", words(site.html(path))), path


def test_the_cheapest_model_that_is_close_is_named(tmp_path):
    results = [
        row
        for model, level, cost in [("dear", 81, 5), ("fair", 80, 1), ("poor", 20, 0.1)]
        for row in days(model, *[level] * 12, cost_usd=cost)
    ]

    text = words(section(table_site(tmp_path, results).html("/"), "leader"))

    assert "fair is about as good as dear, at $1.00 a run against $5.00" in text


def test_the_home_lists_each_suite_with_its_leader_last_run_and_drops(tmp_path):
    results = days("a", *[80] * 14, suite="calm") + days("b", *[20] * 14, suite="calm")
    results += days("a", *[90] * 6, *[40] * 6, suite="rough")
    site = table_site(tmp_path, results + days("a", 50, suite="young"))

    rough, calm, young = table_rows(site.html("/"))

    assert "stayed at 40.9" in rough
    assert rough.endswith("a fell from 90.9 to 40.9 on 7 Mar 2026 12 Mar 2026")
    assert calm == "calm 2 systems, 8 cards a has a clear lead. Nothing detected 14 Mar 2026"
    assert "Too early to say" in young


def test_one_app_has_no_page_of_its_own_and_no_talk_of_ranks(tmp_path):
    app = (f"{row['card']},{row['date']},{row['score']}" for row in days("", 80, 80))
    bot = write(tmp_path / "bot/results.csv", "\n".join(["card,date,score", *app]))
    ingest([bot.parent], db=tmp_path / "results.db")
    site = table_site(tmp_path, days("a", 80) + days("b", 20))
    (run,) = rows(tmp_path / "results.db", "select min(run) as run from runs where model = ''")
    pages = [
        address(page, suite="bot") for page in ("overview", "models", "cards", "runs", "compare")
    ]
    pages += [address("model", system="app"), address("card", card="card-0", suite="bot")]

    for page in (*pages, address("run", **run)):
        text = words(site.html(page)).replace(run["run"], "").replace("made-up 2 systems", "")
        assert not re.findall(r"(?i)\b(?:app|systems?|rank\w*|leader|harness)\b", text), page
    assert [row.split()[0] for row in table_rows(site.html(address("models")))] == ["a", "b"]


def test_resources_have_plain_names_and_a_boundless_interval_is_not_given(tmp_path):
    results = [
        {"card": card, "date": f"2026-03-0{day}", "passed": True, "cost_usd": 0.1 * day}
        | {"duration_s": seconds}
        for day in (1, 2)
        for card, seconds in (("a", 4), ("b", 5))
    ]
    site = table_site(tmp_path, results)

    overview = words(site.html("/"))
    compared = words(site.html(address("compare", base="date:2026-03-01", head="date:2026-03-02")))

    assert re.search(r"Time 4\.50 s .*?very uncertain", overview)
    assert not re.findall("cost_usd|duration_s", overview + compared)


def test_cards_without_runs_give_the_next_command(tmp_path):
    write_card(tmp_path / "tree", "first")

    page = words(Site(ingested(tmp_path / "tree")).html("/"))

    assert "benchdb new-run first --model" in page
    assert "filters" not in page


def test_a_pending_run_gives_the_next_command(site):
    unscored = words(section(site.html("/"), "unscored"))

    assert "benchdb score runs/card-0/2026-03-13_kite_rig" in unscored


def test_where_nobody_is_ranked_the_plan_comes_before_the_ranking(tmp_path):
    html = table_site(tmp_path, days("a", 80)[:4] + days("b", 20)[4:]).html("/")

    assert "not run enough of the same cards" in words(section(html, "leader"))
    assert html.index('id="plan"') < html.index('id="ranking"')
    assert 1 <= section(html, "plan").count("<li") <= 5


def test_the_overview_links_to_its_feed_and_badge(site):
    found = {link for link in links(site.html("/")) if "atom" in link or "badge.svg" in link}

    assert len(found) == 2
    assert [site.get(link).status_code for link in found] == [200, 200]


def test_a_team_replaces_a_template_as_it_would_datasettes(small_db, tmp_path):
    write(
        tmp_path / "benchdb/frame.html",
        '{% extends "default:frame.html" %}{% block footer %}Ask {{ "<us>" }}{% endblock %}',
    )
    write(tmp_path / "benchdb/cards.html", "{{ cards.total }} cards")
    own = Site(small_db, template_dir=str(tmp_path))

    assert "Ask &lt;us&gt;" in own.html("/")
    assert "wren" in section(own.html("/"), "ranking")
    assert own.html(address("cards")) == "9 cards"
    assert "Ask" not in Site(small_db).html("/")


@pytest.fixture(scope="module")
def demo(demo_db):
    return Site(demo_db)


def test_the_demo_shows_a_drop_an_incident_a_newcomer_and_notes(demo):
    html = demo.html("/")
    ranking, series = words(section(html, "ranking")), words(section(html, "series"))

    assert "basalt-pro fell" in words(section(html, "news"))
    assert "incident The whole suite dipped" in words(section(html, "changes"))
    assert re.search(r"ember-1 .*? 5 cards estimated.*? ≈\d+\.\d .*? ≈\$0\.\d\d", ranking)
    assert "Needs rerun: 1 card" in ranking
    assert "Waiting: 1 card" in ranking
    assert "17 Mar 2026: Sandbox 4.1.0 made the workspace read-only" in series
    assert "dune-mini (pilot): Run with the wrong system prompt · 10 runs excluded" in series
    assert "note" in {mark["kind"] for mark in chart(html)["marks"]}


def test_the_demo_has_a_long_transcript_and_a_second_judge(demo):
    run = "synthetic-coding/memory-leak/2026-04-16_basalt-pro_pilot"

    page = words(demo.html(address("run", run=run)))

    assert "8 failed" in page
    assert "second-judge" in page


def test_a_model_is_strong_where_it_beats_the_others_and_not_where_all_do_well(tmp_path):
    levels = {"wren": {"easy": 90, "hard": 60}, "kite": {"easy": 100, "hard": 10}}
    results = [
        {"model": model, "card": f"{tag}-{number}", "tags": tag, "score": score}
        for model, scores in levels.items()
        for tag, score in scores.items()
        for number in range(3)
    ]

    html = table_site(tmp_path, results).html(address("model", model="wren"))

    assert re.fullmatch(
        r"hard 3 cards 60.0 \S+ 10.0", table_rows(section(html, "strongest-tags"))[0]
    )
    assert table_rows(section(html, "weakest-tags"))[0].startswith("easy 3 cards 90.0")


def test_the_cards_page_filters_by_health_and_standing(tmp_path):
    results = [row for place in range(6) for row in days(f"m{place}", *[10 + 15 * place] * 3)]
    results += [{**row, "card": "nobody", "score": 0} for row in results[:: len(CARDS)]]
    site = table_site(tmp_path, [*results, {**results[0], "card": "lonely"}])

    (unsolved,) = table_rows(site.html(address("cards", health="unsolved")))
    (waiting,) = table_rows(site.html(address("cards", standing="waiting")))

    assert unsolved.startswith("nobody unsolved")
    assert waiting.startswith("lonely waiting unknown")


def test_a_new_version_shows_its_prose_and_leads_to_the_one_that_ranks(demo):
    html = demo.html(address("card", card="slow-query"))

    assert "<strong>agents deleted the failing ones</strong>" in section(html, "about")
    assert "Needs rerun. Two systems have yet to run the new version" in words(html)
    assert "See v1" in words(html)


def test_an_estimate_is_marked_wherever_it_shows(demo):
    """ember-1 ran half of the cards, and its costs come from prices."""
    for page, part in [("overview", "ranking"), ("judges", "ranks")]:
        for row in table_rows(section(demo.html(address(page)), part)):
            assert ("≈" in row) == ("ember-1" in row), row
    assert "Scores partly estimated: ember-1 (pilot)." in words(section(demo.html("/"), "cost"))
    for query in ("best_models", "cost_and_score", "spending"):
        for row in demo.get(f"/results/{query}.json?_shape=array").json():
            label = row.get("model_in_order") or row["model_in_harness"]
            assert ("estimated" in label) == ("ember-1" in label), label


def test_each_change_leads_to_a_comparison_that_shows_it(demo):
    """The incident lies a few days before the drop, and would drag its base down."""
    drop, incident = (one for one in links(section(demo.html("/"), "changes")) if "compare" in one)

    assert "base=date:2026-03-20..2026-03-29&head=date:2026-04-01..2026-04-16" in drop
    for link in (drop, incident):
        assert "Regression" in words(section(demo.html(link), "verdict"))

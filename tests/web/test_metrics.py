"""One app, several metrics, and the pages that say why runs failed."""

import json
import re
from statistics import fmean

import pytest

from tests.support import rows
from tests.web.crawling import crawl
from tests.web.support import Site, address, chart, links, section, table_rows, table_site, words


@pytest.fixture(scope="module")
def app(app_db):
    return Site(app_db)


@pytest.fixture(scope="module")
def prompts(prompts_db):
    return Site(prompts_db)


def last_batch(app_db):
    path = max((app_db.parent / "tree/results").iterdir())
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_one_apps_overview_leads_with_the_metric_that_fell(app, app_db):
    html = app.html("/")
    first_tile = words(html.split('<div class="tile')[3])
    mean = fmean(row["faithfulness"] for row in last_batch(app_db))

    assert re.search("as of 16 Apr 2026 faithfulness fell", words(section(html, "latest")), re.I)
    assert re.search(rf"faithfulness {mean:.3f} −0\.\d+, worse below the floor 0\.800", first_tile)
    assert [mark["label"] for mark in chart(html)["marks"] if mark["kind"] == "stack"] == [
        "◇ prompt_version v2",
        "◇ prompt_version v3",
    ]
    assert re.search(r"refunds faithfulness", words(section(html, "slices")))
    assert "You also get a voucher" in table_rows(section(html, "turned"))[0]


@pytest.mark.parametrize("page", ["overview", "runs", "failures"])
def test_one_app_has_no_ranks_and_no_name(app, page):
    assert not re.search(
        r"\b(rank\w*|models?|harness|systems?|app)\b", words(app.html(address(page))), re.I
    )


def test_batches_that_have_no_order_are_not_pooled(tmp_path):
    results = [
        {"batch": batch, "id": f"q{card}", "passed": card < passes}
        for batch, passes in [("north", 9), ("south", 3)]
        for card in range(10)
    ]

    page = words(table_site(tmp_path, results).html("/"))

    assert "90.0% in north 30.0% in south" in page
    assert "60.0" not in page


def test_the_scorecard_shows_each_metric_in_its_unit_and_crowns_nobody(prompts):
    html = prompts.html("/")
    terse, chatty = table_rows(section(html, "scorecard"))

    assert "No system is best on every metric" in words(section(html, "leader"))
    assert re.match(r"\S*terse 0\.875 .* 0\.462 ", terse)
    assert re.match(r"\S*chatty 0\.475 .* 0\.162 ", chatty)


def test_a_chosen_metric_ranks_in_its_own_direction_on_every_page(prompts):
    overview, card = (
        prompts.html(address(page, card="q0", metric="wer")) for page in ("overview", "card")
    )

    assert re.match(r"1 .*chatty .*0\.162 ", table_rows(section(overview, "ranking"))[0])
    assert re.match(r"1 .*chatty .*0\.112 ", table_rows(section(card, "leaderboard"))[0])
    assert sorted(point["mean"] for point in chart(card)["points"]) == [0.11, 0.114, 0.41, 0.414]


def test_two_batches_of_one_day_are_two_points(prompts):
    history = chart(prompts.html("/"))

    assert history["batches"] == ["at-10", "at-14"]
    assert [point["x"] for point in history["points"]] == [0, 0, 1, 1]


def test_a_comparison_lists_both_answers_of_the_cards_that_got_worse(app, app_db):
    before, after = (row["batch"] for row in rows(app_db, "select batch from batch_summary")[-2:])
    sides = {"base": f"batch:{before}", "head": f"batch:{after}"}

    worse = table_rows(section(app.html(address("compare", **sides)), "cards"))
    every = section(app.html(address("compare", cards="all", page=2, **sides)), "cards")

    assert re.search(r"twice the price\. −0\.", worse[0])
    assert all(" −0." in row for row in worse)
    assert " +0." in words(every)


def test_a_list_of_runs_shows_input_answer_and_cause(app, app_db):
    expected = [row for row in last_batch(app_db) if row["category"] == "refunds"]

    listed = table_rows(app.html(address("runs", tag="category:refunds", from_="2026-04-16")))

    assert len(listed) == len(expected)
    for row in expected:
        (shown,) = [text for text in listed if text.startswith(row["id"])]
        assert f"{row['question']} {row['answer'].strip()}" in shown


def test_a_runs_page_starts_with_input_answers_and_reason(app, app_db):
    run = rows(app_db, "select run from run_texts where reason is not null")[0]["run"]

    titles = re.findall(r'<section class="panel" id="(\w+)"', app.html(address("run", run=run)))

    assert titles[:3] == ["prompt", "answer", "reason"]


def test_each_cause_leads_to_its_runs_and_takes_the_filters(tmp_path):
    results = [
        {"model": model, "id": f"q{card}", "passed": False, "answer": answer}
        for model, answers in [("wren", ["no", "nay", "I cannot help with that"]), ("kite", ["no"])]
        for card, answer in enumerate(answers)
    ]
    site = table_site(
        tmp_path, [*results, {"model": "kite", "id": "q1", "passed": True, "answer": "y"}]
    )

    html = site.html(address("failures"))
    commonest = next(link for link in links(section(html, "causes")) if "/runs?" in link)

    assert "4 of 5 runs failed" in words(html)
    assert re.match(r"wrong answer .* 3 2 2 ", table_rows(html)[0])
    assert len(table_rows(site.html(commonest))) == 3
    assert "1 of 2 runs failed" in words(site.html(address("failures", system="kite")))


def test_the_overview_opens_on_the_variant_that_ran_last_and_marks_idle_systems(tmp_path):
    runs = [("old", "2024-05-01", model) for model in "abc"]
    runs += [("new", "2026-03-01", "a"), ("new", "2025-11-02", "b")]
    results = [{"variant": v, "date": d, "model": m, "card": "c", "score": 50} for v, d, m in runs]

    html = table_site(tmp_path, results).html("/")

    assert "as of 1 Mar 2026" in words(section(html, "leader"))
    assert ["last ran 2 Nov 2025" in row for row in table_rows(section(html, "ranking"))] == [
        False,
        True,
    ]


def stopped_leader(tmp_path, days):
    """heron was best in 2024. Since then wren and kite have run, without one of its cards."""
    runs = [("heron", "2024-05-01", 95, "abcd"), ("wren", "2024-05-01", 40, "abcd")]
    runs += [
        (model, day, 70 - 50 * (model == "kite"), "abc") for model in days for day in days[model]
    ]
    results = [
        {"model": model, "date": day, "card": card, "score": score}
        for model, day, score, cards in runs
        for card in cards
    ]
    return table_site(tmp_path, results)


def test_every_page_ranks_the_systems_that_still_run(tmp_path):
    days = ("2026-02-28", "2026-03-01", "2026-03-02")
    site = stopped_leader(tmp_path, dict.fromkeys(("wren", "kite"), days))

    html = site.html(address("overview"))

    assert "as of 2 Mar 2026 wren " in words(section(html, "leader"))
    assert "heron last ran 1 May 2024" in table_rows(section(html, "ranking"))[-1]
    assert "heron" in str(chart(html))
    assert ">wren " in site.html(address("badge.svg"))
    assert "heron" not in words(site.html(address("suites")))
    assert re.match(r"wren .* 1 of 2 ", table_rows(site.html(address("models")))[0])
    assert "Rank 1 of 2" in words(site.html(address("model", model="wren")))
    assert "Not ranked no longer run" in words(site.html(address("model", model="heron")))
    assert "2024 heron " in words(
        section(site.html(address("overview", to="2024-06-01")), "leader")
    )
    checked, wrong = crawl(site, [address("overview"), address("models")])
    assert (checked > 8, wrong) == (True, [])


def test_an_old_result_keeps_its_rank_where_each_system_runs_once(tmp_path):
    html = stopped_leader(tmp_path, {"kite": ["2026-03-01"], "lark": ["2026-03-02"]}).html("/")

    assert "as of 2 Mar 2026 heron " in words(section(html, "leader"))
    assert "heron last ran on 2024-05-01" in words(section(html, "leader"))


def test_a_pass_rate_is_told_as_one_within_dates(tmp_path):
    results = [
        {"model": model, "id": f"q{card}", "date": "2026-03-01", "passed": card < passes}
        for model, passes in [("wren", 3), ("kite", 0)]
        for card in range(4)
    ]

    html = table_site(tmp_path, results).html(address("overview", from_="2026-03-01"))

    assert "It has 75.0% against 0.0% for kite" in words(section(html, "leader"))


def test_equal_values_on_an_unknown_scale_have_no_interval(tmp_path):
    html = table_site(tmp_path, [{"id": card, "fluency": 7.5} for card in "ab"]).html("/")

    assert words(html).count("7.50") > 1
    assert "7.50 to 7.50" not in words(html)


def test_history_draws_every_system_and_no_two_lines_in_one_colour(tmp_path):
    results = [
        {
            "model": f"m{number}",
            "card": "c",
            "date": f"{2020 + number % 6}-03-{day:02}",
            "score": number,
        }
        for number in range(70)
        for day in (1, 2)
    ]

    history = chart(section(table_site(tmp_path, results).html("/"), "series"))

    colours = [line["colour"] for line in history["lines"] if not line["is_faint"]]
    assert len(history["points"]) == 140
    assert len(colours) == len(set(colours)) == 10


def test_a_text_artifact_opens_in_the_page(site):
    html = site.html(address("run", run="made-up/essay/2026-03-10_wren_rig"))

    assert "contentword" in words(section(html, "artifacts"))


def test_an_lm_eval_task_leads_to_its_documents_and_answers(corpus_db):
    db = corpus_db("lm-eval/harness")
    site = Site(db)
    task = rows(db, "select run from run_details where card = 'asdiv'")[0]["run"]

    html = site.html(f"/{db.stem}/-/run?run={task}")
    (link,) = links(re.search(r'id="documents">.*?</p>', html)[0])

    assert len(table_rows(site.html(link))) == 50
    assert 'data-label="Input"' in site.html(link)
    assert "50 documents" in words(site.html(f"/{db.stem}/-/card?suite=harness&card=asdiv"))

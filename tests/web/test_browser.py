"""Chromium against plain `datasette`, started with no metadata from another folder."""

import json
import random
import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchdb._ingest import ingest
from tests.support import rows, write
from tests.web.support import (
    ESSAY_RUN,
    PROGRAMS,
    ROUTES,
    ingested,
    started,
    write_card,
    write_run,
    write_transcript,
)

PHONE = {"width": 390, "height": 700}
# Each would set window.ran, or fetch from a port where nothing listens, if it were not inert.
MARKUP = "</script><img src=x onerror=window.ran=1><b>bold</b>'\"{{7*7}}"
MARKDOWN = (
    "[link](javascript:window.ran=1) ![image](http://127.0.0.1:9/pixel.png) "
    "<script>window.ran=1</script> [safe](https://example.invalid/)"
)
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>window.ran=1</script></svg>'
# Axes and labels are grey, so only bars, lines and their legend count.
COLOURED_PIXELS = """() => {
  const canvas = document.querySelector(".vega-embed canvas");
  if (!canvas?.width) return 0;
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 40).length;
}"""
BROKEN_FIGURES = """() => {
  const broken = [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const found = /^\\s*(≈?\\d+\\.\\d)\\s*$/d.exec(texts.currentNode.data);
    if (!found) continue;
    const range = new Range();
    range.setStart(texts.currentNode, found.indices[1][0]);
    range.setEnd(texts.currentNode, found.indices[1][1]);
    if (range.getClientRects().length > 1) broken.push(found[1]);
  }
  return broken;
}"""
FOCUS_IS_IN_SIGHT = """() => {
  const { left, top, height } = document.activeElement.getBoundingClientRect();
  return document.elementFromPoint(left + 3, top + height / 2) === document.activeElement;
}"""


def plain_datasette(*databases, cwd):
    return started(PROGRAMS / "datasette", *databases, "--port", 0, cwd=cwd)


@pytest.fixture(scope="module")
def origin(small_db, tmp_path_factory):
    with plain_datasette(small_db, cwd=tmp_path_factory.mktemp("elsewhere")) as address:
        yield address


@contextmanager
def watched(browser, origin, **options):
    """A tab that fails the test on a console error or on a request to anywhere else."""
    faults = []

    def is_foreign(url):
        return not url.startswith((f"{origin}/", "data:", "blob:"))

    with browser.new_context(base_url=origin, **options) as context:
        context.on("request", lambda sent: is_foreign(sent.url) and faults.append(sent.url))
        # A route turns off the cache, so that each page compiles Vega again. Where the page's own
        # policy applies, that blocks such requests.
        if options.get("bypass_csp"):
            context.route(is_foreign, lambda route: route.abort())
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        yield page
    assert faults == []


def show(page, path):
    """Opens a page and checks that each chart draws every point and that the page fits."""
    assert page.goto(path).status == 200, path
    for figure in page.locator("figure.chart").all():
        expect(figure).to_have_attribute("data-drawn", re.compile(r"\d"), timeout=30_000)
        points = json.loads(figure.locator(".chart-data").text_content())["points"]
        assert figure.locator(".points_marks path").count() == len(points), path
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
    assert page.evaluate(BROKEN_FIGURES) == [], path


def every_page(db):
    """One address of each kind, for any database with a run."""
    runs = rows(db, "select * from run_details order by tool_calls desc, run limit 2")
    run, other = runs[0], runs[-1]
    place = {"suite": run["suite"], "variant": run["variant"]}
    pages = [
        ("overview", {}),
        ("suites", {}),
        ("models", {}),
        ("model", {**place, "model": run["model"]}),
        ("cards", place),
        ("card", {**place, "card": run["card"]}),
        ("runs", {}),
        ("failures", {}),
        ("run", {"run": run["run"]}),
        ("compare", {"base": f"model:{run['model']}", "head": f"model:{other['model']}"}),
        ("compare", {"base": f"run:{run['run']}", "head": f"run:{other['run']}"}),
        ("search", {"q": "error"}),
    ]
    return [f"/{db.stem}/-/{page}?{urlencode(parameters)}" for page, parameters in pages]


def test_a_canned_querys_link_draws_its_chart(browser, origin):
    with watched(browser, origin) as page:
        page.goto("/")
        page.get_by_role("link", name="Data and SQL").click()
        page.get_by_role("link", name="Which system is best?", exact=True).click()

        coloured = page.wait_for_function(COLOURED_PIXELS)

        assert coloured.json_value() > 200


def test_every_page_works_at_phone_width(browser, origin):
    with watched(browser, origin, viewport=PHONE) as page:
        for name, path in ROUTES.items():
            if name not in ("artifact", "home", "overview by dates", "search evidence"):
                show(page, path)


def test_a_point_has_a_tooltip_with_the_utc_day_and_leads_to_its_runs(browser, origin):
    with watched(browser, origin, timezone_id="America/Los_Angeles") as page:
        show(page, "/results/-/model?model=heron")
        point = page.locator(".points_marks path").first

        point.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(re.compile("10 Mar 2026.*20.0"))
        expect(page.locator(".role-axis-label text", has_text="Mar")).to_have_text(
            ["10 Mar 2026", "11 Mar 2026", "12 Mar 2026"]
        )
        point.click()
        expect(page.locator("table.runs tbody tr")).to_have_count(8)


def test_the_keyboard_reaches_the_filters_and_the_evidence(browser, origin):
    def tab_to(selector):
        for _ in range(150):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        raise AssertionError(f"The keyboard cannot reach {selector}")

    with watched(browser, origin, locale="en-US") as page:
        show(page, "/")
        tab_to("[name=from]")
        page.keyboard.type("03112026\n")
        page.wait_for_url("**/overview?suite=made-up&from=2026-03-11")
        for selector, arrival in [(".heat td a", "**/runs?**"), (".score a", "**/run?**")]:
            tab_to(selector)
            page.keyboard.press("Enter")
            page.wait_for_url(arrival)

        expect(page.locator("#criteria")).to_contain_text("Seen")


def test_going_back_shows_the_filters_of_that_page_and_clear_removes_them(browser, origin):
    with watched(browser, origin) as page:
        page.goto("/results/-/runs?suite=made-up&to=2026-03-11")
        page.fill("[name=to]", "2026-03-12")
        page.select_option("[name=system]", "wren (rig)")
        page.get_by_role("button", name="Apply").click()
        page.wait_for_url("**system=wren**")

        page.go_back()

        expect(page.locator("[name=to]")).to_have_value("2026-03-11")
        expect(page.locator("[name=system]")).to_have_value("")
        page.get_by_role("link", name="Clear").click()
        page.wait_for_url("**/runs?suite=made-up")


def test_escape_closes_the_suite_menu_and_keeps_the_focus_on_it(browser, origin):
    with watched(browser, origin) as page:
        page.goto("/results/-/cards")
        page.locator(".menu summary").first.press("Enter")
        page.keyboard.press("Tab")
        expect(page.locator(".menu a").first).to_be_focused()

        page.keyboard.press("Escape")

        expect(page.locator(".menu a").first).to_be_hidden()
        expect(page.locator(".menu summary").first).to_be_focused()


def test_an_image_artifact_is_shown(browser, origin):
    with watched(browser, origin) as page:
        show(page, f"/results/-/run?run={ESSAY_RUN}")
        page.locator(".gallery img").scroll_into_view_if_needed()

        expect(page.locator(".gallery img")).to_have_js_property("naturalWidth", 1)


def test_markup_in_run_text_stays_text(browser, tmp_path):
    tree = tmp_path / "tree"
    write_card(tree, "task", MARKUP, criterion=MARKUP)
    for number, model in enumerate([MARKUP, "__proto__"]):
        texts = dict.fromkeys(["harness", "variant", "hardware"], MARKUP)
        folder = write_run(
            tree,
            "task",
            model,
            50 - number,
            name=f"run-{number}",
            evidence=MARKUP,
            notes=MARKDOWN,
            batch=f"{MARKUP} {number}",
            stack={MARKUP: MARKUP},
            run={"cost_usd": 1},
            **texts,
        )
        write_transcript(folder, MARKDOWN, MARKUP, tool_error=f"error {MARKUP}")
        write(folder / "artifacts/picture.svg", SVG)
        write(folder / "artifacts/page.html", "<script>window.ran=1</script>")
    db = ingested(tree)
    artifact = "/results/-/artifact?run=made-up/task/run-0&name=artifacts"

    with plain_datasette(db, cwd=tmp_path) as origin:
        # Without the page's policy, so that escaping alone must hold.
        with watched(browser, origin, bypass_csp=True) as page:
            for path in every_page(db):
                show(page, path)
                for point in page.locator(".points_marks path").all()[:1]:
                    point.hover()
                    expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
                assert MARKUP in page.locator("main").text_content(), path
                assert page.locator("b, [onerror], [href^=javascript], .prose img").count() == 0
                assert page.evaluate("window.ran") is None
        with browser.new_context(base_url=origin) as context:
            page = context.new_page()
            assert page.goto(f"{artifact}/picture.svg").status == 200
            assert page.evaluate("window.ran") is None
            download = context.request.get(f"{artifact}/page.html").headers
            assert download["content-disposition"].startswith("attachment")


def test_empty_one_run_and_forty_model_databases(browser, tmp_path):
    write_run(tmp_path / "one/tree", "task", "wren", 80)
    one = ingested(tmp_path / "one/tree").rename(tmp_path / "one/one.db")
    empty = ingested(write_run(tmp_path / "empty/tree", "task", "wren", 80).parents[2])
    shutil.rmtree(tmp_path / "empty/tree/runs/task")
    ingest([tmp_path / "empty/tree"], db=empty)
    chance = random.Random(0)
    for number in range(40):
        for card in ("first", "second"):
            score, cost = chance.randint(0, 100), {"cost_usd": 1.2**number}
            write_run(tmp_path / "forty/tree", card, f"wren-{number}b", score, run=cost)
    forty = ingested(tmp_path / "forty/tree").rename(tmp_path / "forty/forty.db")

    with (
        plain_datasette(empty, one, forty, cwd=tmp_path) as origin,
        watched(browser, origin, viewport=PHONE) as page,
    ):
        # These have nothing to draw or lay out.
        plain = [f"/results/-/{name}" for name in ("models", "cards", "runs", "compare", "search")]
        assert all(page.request.get(path).ok for path in [*plain, *every_page(one)[6:]])
        show(page, "/results/-/overview")
        expect(page.get_by_role("heading", name="No runs yet")).to_be_visible()
        for path in [*every_page(one)[:6], every_page(forty)[0]]:
            show(page, path)
        looks = page.locator("#cost .legend .symbol").evaluate_all(
            "all => all.map(s => s.innerHTML)"
        )
        assert len(set(looks)) == 10
        names = page.locator("#cost .mark-text.role-mark text").all_text_contents()
        assert "wren-0b" in names

        # Going backwards is what scrolls a cell towards the sticky column.
        page.locator(".heat tbody tr").first.locator("td a").last.focus()
        for _ in range(15):
            page.keyboard.press("Shift+Tab")
            assert page.evaluate(FOCUS_IS_IN_SIGHT)


def test_every_page_works_on_published_results(browser, corpus_db, tmp_path):
    """Each kind of page on one project: long names on ailang, and long transcripts on harbor."""
    ailang, harbor = databases = [corpus_db(name) for name in ("ailang", "harbor")]

    with (
        plain_datasette(*databases, cwd=tmp_path) as origin,
        watched(browser, origin, viewport=PHONE) as page,
    ):
        for of_ailang, of_harbor in zip(every_page(ailang), every_page(harbor), strict=True):
            show(page, of_harbor if "run" in of_harbor else of_ailang)

"""The canned queries' pages in Chromium, on this repository's real runs."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchdb._web.host.metadata import database_section
from tests.web.support import PROGRAMS, started

QUERIES = database_section()["queries"]
# Those runs were local, so they have no cost.
CHARTED = [name for name, query in QUERIES.items() if "cost" not in query.get("fragment", "cost")]
COLOURED_PIXELS = """() => {
  const canvas = document.querySelector(".canned-chart canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 60).length;
}"""


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    db = shutil.copy(Path(__file__).parents[2] / "results.db", tmp_path_factory.mktemp("shipped"))
    with started(PROGRAMS / "datasette", db, "--port", 0) as origin:
        page = browser.new_page(base_url=origin, viewport={"width": 1200, "height": 900})
        yield page
        page.close()


@pytest.mark.parametrize("name", CHARTED)
def test_each_chart_is_wide_and_shows_something(page, name):
    page.goto(f"/results/{name}")

    page.locator(".canned-chart[data-drawn]").wait_for()

    assert page.locator(".canned-chart canvas").bounding_box()["width"] > 800
    assert page.evaluate(COLOURED_PIXELS) > 100


def test_a_chart_with_no_values_says_so(page):
    page.goto("/results/spending")

    expect(page.locator(".canned-chart")).to_contain_text("no row has a value for cost_usd")


def test_no_rows_come_with_the_reason_and_the_chart_returns(page):
    page.goto("/results/cost_and_score")
    expect(page.locator(".zero-results")).to_contain_text("`prices` in benchdb.yml")

    page.goto("/results/best_models?suite=<b>typo")
    expect(page.locator(".zero-results")).to_contain_text("no suite “<b>typo”. Leave it empty, or")
    page.get_by_label("suite").fill("")
    page.get_by_role("button", name="Run SQL").click()
    page.locator(".canned-chart[data-drawn]").wait_for()

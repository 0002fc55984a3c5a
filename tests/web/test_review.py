"""Reviewing runs under `benchdb serve`, and nowhere else."""

import re

import httpx
import pytest
import yaml
from playwright.sync_api import expect

from tests.failures.support import case, ingested, log
from tests.support import benchdb, rows
from tests.web.support import PROGRAMS, Site, address, started, table_site, words

RESULTS = [
    {"id": "a", "passed": True, "faithfulness": 0.9, "answer": "Paris"},
    {"id": "b", "passed": False, "faithfulness": 0.5, "answer": "Rome, in Italy"},
    {"id": "c", "passed": False, "faithfulness": 0.4, "answer": ""},
    {"id": "d", "passed": False, "faithfulness": 0.2, "answer": "Lyon"},
]


def served(folder):
    table_site(folder, RESULTS)
    return started(PROGRAMS / "benchdb", "serve", "--db", folder / "results.db", "--port", 0)


def run_of(folder, card):
    return rows(folder / "results.db", "select run from run_details where card = ?", card)[0]["run"]


def test_keys_correct_label_and_merge_and_a_rebuild_keeps_it_all(browser, tmp_path):
    def press(key, text=None):
        with page.expect_navigation():
            page.keyboard.press(key)
            if text:
                page.keyboard.type(f"{text}\n")

    def figures():
        page.goto("/")
        return page.locator("#metrics .mean").all_text_contents()

    with served(tmp_path) as origin, browser.new_context(base_url=origin) as context:
        page = context.new_page()
        assert figures() == ["25.0%", "0.500"]
        page.goto(address("run", run=run_of(tmp_path, "b")))

        press("p")
        expect(page.locator("h1")).not_to_have_text("b")
        press("k")
        expect(page.locator("#values")).to_contain_text(
            re.compile(r"pass\s+corrected recorded as fail")
        )
        press("m", "0.9")
        page.goto(address("run", run=run_of(tmp_path, "c")))
        press("l", "<b>flaky judge")
        expect(page.locator("h1")).to_have_text("d")
        press("r", "no capital")
        page.goto(address("run", run=run_of(tmp_path, "c")))
        expect(page.get_by_role("link", name="<b>flaky judge")).to_be_visible()
        press("r", "no capital")

        assert figures() == ["50.0%", "0.600"]
        assert benchdb("ingest", "--rebuild", "--db", tmp_path / "results.db").exit_code == 0
        assert figures() == ["50.0%", "0.600"]
        page.goto(address("failures"))
        expect(page.locator("#causes tbody tr")).to_have_text([re.compile(r"no capital[\s\S]*2")])

    entries = yaml.safe_load((tmp_path / "annotations.yml").read_text())
    assert re.fullmatch(r".+ \S+ \w+-[\da-f]{10}", entries[0].pop("row"))
    assert entries[0] == {"run": run_of(tmp_path, "b"), "verdict": "pass"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    with served(folder) as origin, httpx.Client(base_url=origin, trust_env=False) as client:
        run = run_of(folder, "b")
        page = client.get(address("run", run=run), timeout=60)
        token = re.search(r'name="token" value="([^"]+)"', page.text)[1]
        assert page.headers["x-frame-options"] == "DENY"
        yield client, origin, run, token
    assert not (folder / "annotations.yml").exists()


@pytest.mark.parametrize(
    ("headers", "form"),
    [
        ({"origin": "http://other.example"}, {}),
        ({"origin": "null"}, {}),
        ({"origin": ""}, {}),
        ({"origin": "http://other.example", "host": "other.example"}, {}),
        ({"x-forwarded-for": "192.0.2.1"}, {}),
        ({}, {"token": "guessed"}),
        ({}, {"token": ""}),
    ],
)
def test_a_request_that_is_not_from_its_own_page_is_refused(server, headers, form):
    client, origin, run, token = server
    sent = {"token": token, "action": "pass"} | form

    response = client.post(
        address("review", run=run), data=sent, headers={"origin": origin} | headers
    )

    assert response.status_code == 403


def test_a_form_of_another_origin_is_refused_in_a_browser(server, browser):
    """The same server under its other name is another origin. Even the right token fails there."""
    _, origin, run, _ = server
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(origin.replace("127.0.0.1", "localhost") + address("run", run=run))
        page.evaluate(
            "to => [...document.forms].forEach(form => form.setAttribute('action', to))",
            origin + address("review", run=run),
        )
        with page.expect_navigation() as arrival:
            page.keyboard.press("p")

        assert arrival.value.status == 403


def test_a_page_under_another_name_holds_no_token(server):
    client, _, run, token = server

    page = client.get(address("run", run=run), headers={"host": "other.example"})

    assert (page.status_code, token in page.text) == (200, False)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"action": "metric", "name": "faithfulness", "text": "9"}, "from 0 to 1, not “9”"),
        ({"action": "metric", "name": "faithfulness", "text": "nan"}, "takes a number"),
        ({"action": "metric", "name": "other", "text": "1"}, "does not offer that"),
        ({"action": "label", "text": " "}, "Type from 1 to"),
    ],
)
def test_a_faulty_review_is_explained_and_not_written(server, form, message):
    client, origin, run, token = server

    response = client.post(
        address("review", run=run), data=form | {"token": token}, headers={"origin": origin}
    )

    assert (response.status_code, message in words(response.text)) == (400, True)


def test_plain_datasette_is_read_only(tmp_path):
    site = table_site(tmp_path, RESULTS)
    path = address("review", run=run_of(tmp_path, "b"))
    headers = {"origin": "http://localhost"}

    assert "<form method" not in site.html(address("run", run=run_of(tmp_path, "b")))
    assert site.request("POST", path, data={"action": "pass"}, headers=headers).status_code == 403
    assert not (tmp_path / "annotations.yml").exists()


def test_a_run_that_failed_by_one_of_several_metrics_is_not_listed_as_passed(tmp_path):
    for day in (1, 2):
        log(tmp_path, day, [case("a", {"correct": True, "helpfulness": day == 1})])
    page = Site(ingested(tmp_path)).html(address("run", run="bot/day-2/a/1"))
    assert "day-1 Compare pass day-2 this run fail" in words(page)

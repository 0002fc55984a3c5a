"""The static copy, served by a plain file server from a sub-path."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import pytest

from benchdb._publish.order import ROUTES, PageQueue
from benchdb._publish.relinking import relinked
from tests.publish.support import ARTIFACT, ODD_MODEL, REPLY, TRANSCRIPT_WORDS, traces
from tests.support import benchdb


def publish_static(*arguments):
    """In a thread, because the browser fixture keeps an event loop running in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(benchdb, "publish", "static", *arguments).result()


@pytest.fixture(scope="module")
def site(_project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "team/results"
    everything = ["--include-texts", "--include-transcripts", "--include-artifacts"]
    result = publish_static(folder, "--db", _project / "results.db", *everything)
    assert result.exit_code == 0
    assert "no access control" in result.stderr
    return folder


def dead_links(folder):
    """Reads the text itself, so that it also sees the addresses in charts."""
    links = [
        (page, unescape(link))
        for page in folder.rglob("*.html")
        for link in re.findall(r'(?:\s(?:href|src|action)=|"href":)"([^"#]+)', page.read_text())
        if not link.startswith(("https://", "data:"))
    ]
    assert links
    return [link for page, link in links if link[0] == "/" or not (page.parent / link).is_file()]


def test_it_has_every_main_page_and_no_dead_link(site):
    kinds = [page.name.split("-")[0] for page in (site / "pages").iterdir()]

    assert {"overview", "cards", "models", "card", "model", "runs"} < set(kinds)
    # The four runs, and the whole text of one long step, answer and artifact.
    assert kinds.count("run") == 7
    assert dead_links(site) == []
    assert not any("<form" in page.read_text() for page in site.rglob("*.html"))


def test_no_artifact_keeps_an_ending_that_runs_scripts(site):
    [report] = (site / "assets").glob("artifact-*report*")

    assert report.suffix == ".txt"
    assert not list((site / "assets").glob("artifact-*.svg"))
    assert ARTIFACT in report.read_text()


def test_suites_take_turns_and_a_cards_list_comes_with_it():
    expected = [
        "overview?suite=small",
        "runs?suite=small",
        "model?suite=wide&system=m",
        "card?suite=small&card=a",
        "card?suite=wide&card=a",
        "runs?suite=wide&card=a",
        "card?suite=wide&card=b",
        "run?run=small/a/1",
        "model?suite=wide&system=m&by=day",
        "runs?suite=wide&card=a&system=m",
    ]
    waiting = PageQueue()
    for index in (8, 9, 7, 4, 6, 5, 3, 2, 0, 1):
        waiting.add(ROUTES + expected[index])

    assert waiting.pop() == "/"
    assert [waiting.pop().removeprefix(ROUTES) for _ in expected] == expected


def test_the_feed_and_the_badge_lie_at_the_top_and_name_no_server(site):
    feed = ElementTree.parse(site / "changes.atom")
    links = [link.get("href") for link in feed.iter("{http://www.w3.org/2005/Atom}link")]

    assert links
    assert all((site / link.partition("#")[0]).is_file() for link in links)
    assert "localhost" not in (site / "changes.atom").read_text()
    assert ElementTree.parse(site / "badge.svg").getroot().tag.endswith("svg")


def test_a_cut_copy_says_so_and_its_dead_links_look_plain(project, site, tmp_path, browser):
    result = publish_static(tmp_path / "site", "--max-pages", 3)

    assert "Wrote 3 pages" in result.stdout
    assert "past --max-pages" in result.stderr
    assert not list((tmp_path / "site/pages").glob("run-*"))
    assert dead_links(tmp_path / "site") == []
    assert not re.search("was cut|leaves out", (site / "index.html").read_text())
    page = browser.new_page()
    try:
        page.goto((tmp_path / "site/index.html").as_uri())
        notice = page.inner_text(".notice")
        assert "cut at 3 pages" in notice
        assert (
            "leaves out expected outputs and evidence, answers and transcripts, artifacts" in notice
        )
        looks = page.locator("td a:not([href]), th a:not([href])").evaluate_all(
            "links => links.map(a => [getComputedStyle(a).textDecorationLine,"
            " getComputedStyle(a).pointerEvents].join())"
        )
        assert set(looks) == {"none,none"}
    finally:
        page.close()


def test_by_default_it_holds_no_transcript_or_artifact(project, site, tmp_path):
    assert traces(site, [REPLY, ARTIFACT]) == {REPLY, ARTIFACT}

    publish_static(tmp_path / "site")

    assert traces(tmp_path / "site", [*TRANSCRIPT_WORDS, ARTIFACT]) == set()


def test_charts_draw_and_lead_to_runs_under_a_sub_path(site, browser):
    handler = partial(SimpleHTTPRequestHandler, directory=site.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        top = f"http://127.0.0.1:{server.server_port}/team/results/"
        page = browser.new_page()
        faults = []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(top) or faults.append(sent.url))
        try:
            page.goto(top)
            assert ODD_MODEL in page.inner_text("main")
            page.get_by_role("link", name="wren-1").first.click()
            with page.expect_navigation():
                page.locator("figure.chart[data-drawn] .points_marks path").last.click()
            assert re.match(rf"{top}pages/runs?-", page.url)
            [with_figure] = (site / "pages").glob(
                "run-*03-11-wren-1-rig-" + "[0-9a-f]" * 10 + ".html"
            )
            page.goto(f"{top}pages/{with_figure.name}")
            page.locator("#artifacts img").scroll_into_view_if_needed()
            assert (
                page.locator("#artifacts img").evaluate(
                    "i => i.decode().then(() => i.naturalWidth)"
                )
                == 9
            )
            with page.expect_navigation():
                page.locator("#artifacts a:has(img)").click()
            assert page.locator("img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 9
        finally:
            page.close()
            server.shutdown()
    assert faults == []


def test_relinking_drops_live_parts_and_keeps_text_as_it_is():
    page = (
        '<div data-live><div><input name="q"></div>gone</div><input data-live>'
        '<a href="/kept?a=1&amp;b=2" title="&quot;">&lt;b&gt; &#39;</a>'
        '<a href="/lost">href="/x"</a>'
        '<script class="chart-data">[{"href": "/lost", "name": "\\u003c/script>"}]</script>'
    )

    assert relinked(page, {"/kept?a=1&b=2": "kept.html"}.get) == (
        '<a href="kept.html" title="&quot;">&lt;b&gt; &#39;</a><a>href="/x"</a>'
        '<script class="chart-data">[{"name":"\\u003c/script>"}]</script>'
    )

"""The Atom feed and the badge."""

from xml.etree.ElementTree import fromstring

import pytest

from tests.web.support import Site, ingested, write_run

ATOM = {"": "http://www.w3.org/2005/Atom"}
FEED, BADGE = "/results/-/changes.atom", "/results/-/badge.svg"
NAME = "wren</text><b>&"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    tree = tmp_path_factory.mktemp("feed") / "tree"
    for card in range(10):
        for day, score in ((10, 90), (11, 50)):
            for variant, own in (("", score), ("steady", 90)):
                same = {"date": f"2026-03-{day}", "variant": variant}
                stack = {"lathe": str(day)}
                write_run(tree, f"c{card}", NAME, own, name=f"w{day}{variant}", stack=stack, **same)
                write_run(tree, f"c{card}", "kite", 10, name=f"k{day}{variant}", **same)
    return ingested(tree)


def test_the_feed_has_an_entry_for_each_event(db):
    site = Site(db)
    response = site.get(FEED)
    assert response.headers["content-type"].startswith("application/atom+xml")
    feed = fromstring(response.content)
    (entry,) = feed.findall("entry", ATOM)
    assert entry.findtext("title", "", ATOM) == f"made-up: {NAME} fell from 90.0 to 50.0"
    assert "lathe 10 → 11" in entry.findtext("summary", "", ATOM)
    for part in (feed, entry):
        assert part.findtext("id", "", ATOM).startswith("urn:uuid:")
        assert part.findtext("updated", "", ATOM) == "2026-03-11T00:00:00Z"
    assert site.get(entry.find("link", ATOM).get("href")).status_code == 200


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("?variant=", f"made-up: 1 standing drop · {NAME} 50.0"),
        ("?variant=steady&from=never", f"made-up · steady: {NAME} 90.0"),
        ("?variant=other", "made-up · other: nobody ranked"),
    ],
)
def test_the_badge_names_the_leader_and_hides_no_drop(db, query, message):
    response = Site(db).get(BADGE + query)
    assert response.headers["content-type"].startswith("image/svg+xml")
    assert fromstring(response.content)[0].text == message


def test_a_suites_badge_hides_no_drop_of_another_variant(tmp_path):
    for card in range(10):
        write_run(tmp_path, f"c{card}", "kite", 90, name="plain", date="2026-03-12")
        for day, score in ((10, 90), (11, 50)):
            more = {"name": f"k{day}", "date": f"2026-03-{day}", "variant": "terse"}
            write_run(tmp_path, f"c{card}", "kite", score, **more)
    site = Site(ingested(tmp_path))
    assert "1 standing drop in the suite" in site.get(BADGE).text
    assert "standing" not in site.get(f"{BADGE}?variant=").text


@pytest.mark.parametrize("path", [FEED, BADGE])
def test_both_follow_the_permissions_of_pages(db, path):
    member = {"id": "member"}
    for table in ("runs", "changes"):
        site = Site(db, metadata={"databases": {"results": {"tables": {table: {"allow": member}}}}})
        assert site.get(path).status_code == 403
        assert site.get(path, member).status_code == 200
    assert site.get(f"{path}?suite=absent", member).status_code == 404

import pytest

from benchdb._web.links import PAGES
from tests.web.support import ROUTES, Site, words

MEMBER = {"id": "member"}


def on_table(table, allow=MEMBER):
    return {"databases": {"results": {"tables": {table: {"allow": allow}}}}}


def test_every_route_is_covered_here():
    covered = {path.partition("?")[0].rpartition("/")[2] for path in ROUTES.values()}

    assert covered == {"", "artifact", *PAGES}


@pytest.mark.parametrize(
    "metadata",
    [
        {"allow": MEMBER},
        {"databases": {"results": {"allow": MEMBER}}},
        on_table("runs"),
        on_table("RUN_DETAILS"),
        on_table("card_versions"),
        {"tables": {"runs": {"allow": MEMBER}}},
    ],
    ids=["instance", "database", "table", "view", "cards", "top-level table"],
)
def test_every_route_turns_away_all_but_members(small_db, metadata):
    site = Site(small_db, metadata=metadata)

    for path in ROUTES.values():
        assert site.get(path).status_code == 403, path
        assert site.get(path, {"id": "guest"}).status_code == 403, path
    assert site.get(ROUTES["run"], MEMBER).status_code == 200


def test_a_member_may_use_every_route(small_db):
    site = Site(small_db, metadata={"allow": MEMBER})

    assert {site.get(path, MEMBER).status_code for path in ROUTES.values()} == {200}


@pytest.mark.parametrize(
    ("table", "secret", "private_tables"),
    [
        ("transcripts", "transcriptword", ["_texts", "_texts_fts", "_texts_fts_data", "_tool_use"]),
        ("_texts", "transcriptword", ["_texts"]),
        ("rubric_scores", "evidenceword", ["_texts", "_criterion_failures"]),
        ("stack_versions", "stackword", ["_means", "_changes"]),
        ("artifacts", "artifactword", ["_spares"]),
        ("problems", "problemword", ["_problems", "_units"]),
        ("overall", "$2.00 2", ["_standings"]),
        ("leaderboard", "card-1 85 65 25", ["_leaderboard"]),
    ],
)
def test_a_denied_table_shows_on_no_page(site, small_db, table, secret, private_tables):
    locked = Site(small_db, metadata=on_table(table))

    assert any(secret in words(site.get(path).text) for path in ROUTES.values())
    for path in ROUTES.values():
        response = locked.get(path)
        assert response.status_code in (200, 403), path
        assert secret not in words(response.text), path
    for private in private_tables:
        assert locked.get(f"/results/{private}.json").status_code == 403, private
        assert locked.get(f"/results/{private}.json", MEMBER).status_code == 200, private


def test_the_rest_of_a_page_stays_when_one_part_is_denied(small_db):
    site = Site(small_db, metadata=on_table("transcripts"))
    page = words(site.html(ROUTES["run"]))

    for name in ("suites", "overview", "overview by dates", "model", "card"):
        assert "permission" not in words(site.html(ROUTES[name])), name
    assert "evidenceword" in page
    assert "Transcript You do not have permission to view this part." in page


def test_one_visitors_rights_do_not_carry_over_to_the_next(small_db):
    site = Site(small_db, metadata=on_table("artifacts"), settings={"num_sql_threads": 1})

    visits = [site.get(ROUTES["artifact"], actor) for actor in (MEMBER, None, MEMBER)]

    assert [response.status_code for response in visits] == [200, 403, 200]


def test_a_canned_query_follows_the_view_that_it_shows(small_db):
    site = Site(small_db, metadata=on_table("overall"))

    assert site.get("/results/best_models.json").status_code == 403
    assert site.get("/results/best_models.json", MEMBER).status_code == 200
    assert site.get("/results/spending.json").status_code == 200


def test_pages_work_where_custom_sql_is_forbidden(small_db):
    assert "wren" in Site(small_db, metadata={"allow_sql": False}).html("/")

import json

import pytest

import benchdb as api
from tests.store.support import run
from tests.support import benchdb

TEXTS = {
    "plus": "I wrote it in C++ AND tested it",
    "plain": "I wrote it in C, as gpt 4 1 said",
    "named": 'Ask GPT-4.1 about the 1.8" mask',
    "accent": "the café timed\nout",
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    root = tmp_path_factory.mktemp("search")
    for model, text in TEXTS.items():
        run(root, model=model, transcript=text)
    run(root, model="noted", notes="A remark on zebras")
    api.ingest(root, db=root / "results.db")
    return root / "results.db"


def found(db, query):
    return json.loads(benchdb("search", "--db", db, "--format", "json", "--", query).stdout)


@pytest.mark.parametrize(
    ("query", "models"),
    [
        ("C++", {"plus"}),
        ("gpt-4.1", {"named"}),
        ('"', {"named"}),
        ('mask"', {"named"}),
        ("wrote AND", {"plus"}),
        ('"timed out"', {"accent"}),
        ('"out timed"', set()),
        ("cafe", {"accent"}),
        ("zebras", {"noted"}),
        ("NEAR(a b) text: * ^ -", set()),
        ("  ", set()),
    ],
)
def test_every_character_is_an_ordinary_search_term(db, query, models):
    assert {hit["model"] for hit in found(db, query)} == models


def test_a_hit_has_a_snippet_around_the_match(db):
    (hit,) = found(db, "gpt-4.1")
    assert (hit["before"], hit["match"], hit["after"]) == (
        "Ask ",
        "GPT-4.1",
        ' about the 1.8" mask',
    )


def test_evidence_is_searched(db):
    assert {hit["kind"] for hit in found(db, "seen")} == {"evidence"}


def test_the_total_is_given_where_not_all_are_shown(db):
    assert "The first 1 of 2 matches" in benchdb("search", "--db", db, "--limit", 1, "wrote").stderr

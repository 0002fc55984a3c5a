"""One card is asked in several languages. All runs are synthetic."""

import json

from tests.failures.support import case, ingested, log
from tests.support import benchdb, rows


def asked(*languages, field="tags"):
    return [
        case(n, language == "en", prompt=f"{language} question {n}")
        | {field: {"lang": language} if field == "tags" else language}
        for n in range(10)
        for language in languages
    ]


def by_tag(db):
    return {row["tag"]: row["mean"] for row in rows(db, "select tag, mean from tag_scores")}


def test_translations_in_one_batch_all_count_under_their_own_tags(tmp_path):
    for day in (1, 2):
        log(tmp_path, day, asked("en", "ja"))
        db = ingested(tmp_path)
    assert by_tag(db) == {"lang:en": 100, "lang:ja": 0}
    for view, mean in (("overall", 50), ("metric_summary", 0.5)):
        assert rows(db, f"select mean, runs from {view}") == [{"mean": mean, "runs": 40}]
    for where, mean in (((), 50), (("--where", "lang=ja"), 0)):
        options = "--db", db, "--format", "json", *where
        found = json.loads(benchdb("compare", "batch:day-1", "batch:day-2", *options).stdout)
        assert found["head"]["mean"] == mean


def test_a_later_versions_tag_does_not_relabel_earlier_runs(tmp_path):
    for day, language in enumerate(("en", "ja"), 1):
        log(tmp_path, day, asked(language))
        db = ingested(tmp_path)
    assert (by_tag(db), rows(db, "select * from card_tags")) == ({"lang:en": 100, "lang:ja": 0}, [])


def test_each_variants_wording_is_current(tmp_path):
    for day, language in enumerate(("en", "ja"), 1):
        log(tmp_path, day, asked(language, field="variant"), batch="both")
        db = ingested(tmp_path)
    assert rows(db, "select min(is_current) every from card_versions") == [{"every": 1}]
    assert not rows(db, "select * from card_health where standing = 'needs rerun'")


def test_translations_in_several_files_of_one_batch_are_an_error(tmp_path):
    for day, language in enumerate(("en", "ja"), 1):
        log(tmp_path, day, asked(language), batch="both")
    problems = rows(ingested(tmp_path, status=1), "select message from problems")
    assert ["its own card id" in row["message"] for row in problems] == [True]

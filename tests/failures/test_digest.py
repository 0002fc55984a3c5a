"""The digest. All scores are synthetic."""

import datetime as dt

import pytest

from benchdb._output.digest.gathering import first_day
from tests.failures.support import case, log
from tests.stats.support import cards, ingested, record
from tests.support import benchdb, write


def test_the_digest_tells_of_the_period_and_of_older_drops_that_stand(tmp_path):
    record(tmp_path, cards(10, [90]), stack={"lathe": "1"})
    record(tmp_path, cards(10, [60]), model="birch")
    record(tmp_path, cards(10, [20]), day="2026-01-02", stack={"lathe": "2"})
    later = {"day": "2026-01-09", "model": "cedar"}
    record(tmp_path, cards(11, [95]), run={"cost_usd": 0.5}, **later)
    record(tmp_path, cards(2, [None]), reason="No sandbox", **later)
    record(tmp_path, cards(1, [None]), day="2026-01-10", model="dogwood")
    write(tmp_path / "annotations.yml", "- model: dogwood\n  note: A trial\n  exclude: true\n")
    db = ingested(tmp_path)
    text = benchdb("digest", "--since", "2026-01-05", "--db", db).stdout
    assert text.splitlines()[2:4] == [
        "- Standing: alder fell from 90.0 to 20.0 on 2026-01-02.",
        "  Suspects: lathe 1 → 2",
    ]
    assert [line for line in text.splitlines() if line[:1] == "-"][1:7] == [
        "- Not tested for changes. No score of this period has an earlier one to compare with.",
        "- cedar (rig) leads with 95.0, taking over from birch (rig). The lead is clear.",
        "- 1 new model: cedar.",
        "- 1 new card: card-10.",
        "- 13 runs, 2 errors, 1 excluded. Spent $5.50 on the 11 runs with a known cost.",
        "- 2 errors of cedar (rig): No sandbox",
    ]
    assert "- Run next: birch (rig) on card-10." in text
    quiet = benchdb("digest", "--since", "2027-01-01", "--db", db, "--format", "markdown").stdout
    assert "nothing was tested. The last was on 2026-01-10." in quiet
    assert benchdb("digest", "--since", "soon", "--db", db).exit_code == 2


def test_a_digest_claims_no_calm_for_a_week_whose_runs_are_unscored(tmp_path):
    for day in ("2026-01-01", "2026-01-02"):
        record(tmp_path, cards(10, [90]), day=day)
    record(tmp_path, cards(10, [0]), day="2026-01-09", status="pending", score=None)
    digest = "digest", "--db", ingested(tmp_path), "--since"
    assert "No change was detected" in benchdb(*digest, "2026-01-02").stdout
    assert "No change" not in benchdb(*digest, "2026-01-05").stdout


@pytest.mark.parametrize("since", ["14d", " 2W", "14 days", "2026-01-06", "6 January 2026"])
def test_a_period_as_people_type_it(since):
    assert first_day(since, dt.date(2026, 1, 20)) == dt.date(2026, 1, 6)


def test_one_app_gets_its_metrics_and_new_causes_and_no_talk_of_ranks(tmp_path):
    for day in (1, 9):
        cases = [
            case(f"q{n}", {"passed": n > 2 or day == 1, "faithfulness": 0.8}, answer="")
            for n in range(10)
        ]
        log(tmp_path, day, cases)
    text = benchdb("digest", "--since", "2026-01-05", "--db", ingested(tmp_path)).stdout
    assert "- Latest (day-9): passed 70.0%, faithfulness 0.800." in text
    assert "- 3 new failures: empty answer" in text
    assert not any(word in text for word in ("rank", "lead", "model"))

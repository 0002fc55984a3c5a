"""A real regression: a compiler fault took the ailang variant to 0% for two releases."""

import re
import shutil

import pytest

from tests.stats.support import compared
from tests.support import benchdb, rows

BROKEN_ONLY = {"claude-sonnet-4-5", "gemini-2-5-pro", "gpt5"}
DROP = ("batch:v0.3.9", "batch:v0.3.10")


@pytest.fixture(scope="module")
def db(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("ailang") / "results.db"
    assert benchdb("ingest", corpus / "ailang", "--db", path).exit_code == 0
    return path


def test_the_gate(db):
    assert benchdb("compare", *DROP, "--db", db, "--gate").exit_code == 1
    assert benchdb("compare", *DROP, "--db", db, "--gate", "--variant", "python").exit_code == 0
    found = compared(*DROP, "--db", db, "--variant", "ailang")
    assert (found["wins"], found["losses"]) == (0, 29)
    assert found["delta"] == pytest.approx(-100 * 29 / 63)
    assert found["p"] == pytest.approx(2**-29)
    assert found["criteria"][0]["delta"] == -100
    recovery = compared("batch:v0.3.11", "batch:v0.3.12", "--db", db, "--variant", "ailang")
    assert recovery["verdict"] == "improvement"


def test_the_cause_that_went_and_the_one_that_came_are_named(db):
    text = benchdb("compare", "batch:v0.3.10", "batch:v0.3.11", "--db", db).stdout
    assert "64 new failures: undefined variable: show" in text
    assert re.search("75 failures went away: .*unify", text)


def test_a_release_folder_pairs_without_its_cards(db, corpus, tmp_path):
    releases = corpus / "ailang/eval_results/baselines"
    alone = shutil.copytree(releases / "v0.3.10", tmp_path / "elsewhere")
    benchdb("baseline", "save", "old", DROP[0], "--db", db, "--root", tmp_path)
    expected = compared(*DROP, "--db", db)
    for base in (releases / "v0.3.9", DROP[0], "baseline:old"):
        found = compared(base, alone, "--db", db, "--root", tmp_path)
        for key in ("verdict", "delta", "p", "ties", "unpaired"):
            assert found[key] == expected[key]
        assert len(found["criteria"]) == len(expected["criteria"])


def test_models_that_ran_only_while_it_was_broken_are_not_called_worse(db):
    unranked = rows(db, "select model from overall where variant = 'ailang' and rank is null")
    assert {row["model"] for row in unranked} == BROKEN_ONLY
    found = compared("model:gpt5-mini", "model:gpt5", "--db", db, "--variant", "ailang")
    assert found["delta"] == 0
    assert any("has not run since" in warning for warning in found["warnings"])

"""Inspect logs of situations that others have reported, from the logs to the verdict."""

import shutil

import pytest

from tests.stats.support import compared, gate
from tests.support import write


@pytest.fixture
def case(corpus, tmp_path):
    def sides(name):
        if not (corpus.with_name("cases") / name).is_dir():
            pytest.skip("the cases are not beside the corpus")
        folder = shutil.copytree(corpus.with_name("cases") / name, tmp_path / name)
        return folder / "base", folder / "head"

    return sides


def test_a_rise_in_an_error_rate_is_a_regression_once_that_is_declared(case):
    sides = case("lower-is-better")
    write(sides[0].parent / "benchdb.yml", "lower_is_better: [wer]\n")
    found = compared(*sides)
    assert (found["verdict"], found["delta"]) == ("regression", pytest.approx(-40, abs=1))


def test_four_passages_cannot_tell_two_models_apart(case):
    found = compared(*case("clustered"))
    assert (found["verdict"], found["delta"], found["p"]) == ("inconclusive", -25, 1)
    assert "40 shared cards in 4 clusters" in found["reason"]


def test_a_judge_that_gave_no_grade_is_not_the_models_fault(case):
    sides = case("judge-parse-old")
    found = compared(*sides)
    assert (found["verdict"], found["delta"], found["head"]["errors"]) == ("inconclusive", 0, 10)
    assert found["failures"][0] == "Errors rose from 0% to 50% of the runs."
    assert gate(*sides) == (1, 1)

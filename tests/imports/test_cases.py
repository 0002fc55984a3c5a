"""The small cases beside the corpus, against the values that their README expects."""

import pytest

from tests.imports.support import column, ingest, tuples

SUMMARY = "select runs, errors, mean from batch_summary order by batch"
MESSAGES = "select message from problems"
MEANS = """
    select model, metric, round(avg(value), 6) from measurements join run_details using (run)
    where metric like ? group by model, metric
"""


@pytest.fixture
def case(corpus, tmp_path):
    """Ingests one of the small cases that lie beside the corpus."""

    def database(name, *sources):
        folder = corpus.parent / "cases" / name
        if not folder.is_dir():
            pytest.skip(f"the case {name} is absent")
        paths = [folder / source for source in sources] or [folder]
        return ingest(*paths, db=tmp_path / "case.db")

    return database


@pytest.mark.parametrize(
    ("name", "summaries", "cause"),
    [
        ("duplicate-ids", [(4, 0, 50)], "several samples one id"),
        ("rescored", [(20, 0, 90)], "later scoring at logs/rescored.json"),
        ("shuffled-ids", [(20, 0, 40), (20, 0, 80)], "shuffled"),
    ],
)
def test_cases_with_one_warning(case, name, summaries, cause):
    db = case(name)

    assert sorted(tuples(db, SUMMARY)) == summaries
    (warning,) = column(db, MESSAGES)
    assert cause in warning


def test_the_case_of_unread_grades(case):
    assert sorted(tuples(case("judge-parse-old"), SUMMARY)) == [(10, 10, 100), (20, 0, 100)]


def test_the_case_of_clusters(case):
    sizes = tuples(case("clustered"), "select cluster, count(*) from cards group by cluster")
    assert sizes == [(f"passage={number}", 10) for number in range(4)]


@pytest.mark.parametrize(
    ("name", "sources", "expected"),
    [
        ("promptfoo-transform", [], [(10, 10, 20), (10, 10, 70)]),
        ("swe-bench-infra", [], [(20, 20, 20)]),
        ("promptfoo-cached", ["first", "second"], [(4, 4, 75)]),
        ("inspect-retry", ["failed", "retried"], [(4, 4, 50)]),
        ("inspect-cache", [], [(4, 4, 50)] * 2),
        ("harbor-regrade", [], [(2, 2, 100)]),
    ],
)
def test_each_result_counts_once_and_failures_are_scored(case, name, sources, expected):
    counts = "select count(*), count(score), avg(score) from runs group by model"
    assert tuples(case(name, *sources), counts) == expected


def test_a_regrade_is_paid_for_once(case):
    assert column(case("harbor-regrade"), "select sum(cost_usd) from runs") == [1]


def test_filters_that_disagree_crown_nobody(case):
    db = case("lm-eval-filters")
    assert tuples(db, MEANS, "exact%") == [
        ("heron-1", "exact_match,flexible-extract", 1),
        ("heron-1", "exact_match,strict-match", 0),
        ("owl-2", "exact_match,flexible-extract", 0.6),
        ("owl-2", "exact_match,strict-match", 0.6),
    ]
    assert not column(db, "select metric from metrics where is_main")
    assert not column(db, "select model from overall where vs_leader = 'behind'")


def test_token_limits_tell_results_apart(case):
    db = case("lm-eval-limits")
    by_limit = """
        select distinct model, version, avg(score) from run_details join stack_versions using (run)
        where name = 'max_gen_toks' and variant = '' group by suite, model, version order by 1, 2
    """
    expected = [(m, *each) for m in ("heron-1", "owl-2") for each in (("16", 20), ("256", 80))]
    assert tuples(db, by_limit) == expected
    means = "select mean from overall where variant = '' order by suite, mean"
    assert column(db, means) == [20, 20, 80, 80] * 2


def test_named_scores_are_metrics(case):
    db = case("promptfoo-named-scores")
    found = [row[2] for name in ("clarity", "detail") for row in tuples(db, MEANS, name)]
    assert found == [0.6, 0.9, 0.1, 0.4]

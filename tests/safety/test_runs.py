"""No run is counted twice, lost, or put on the wrong side of the line between failure and error."""

import shutil
from pathlib import Path

import pytest

from tests.imports.support import log, sample, write_json
from tests.safety.support import ingest, scores, table, tuples, value
from tests.support import benchdb, commit_all, write

RUNS = "select count(*) from runs"
MEANS = "select count(*), avg(score) from runs group by batch order by min(moment)"


@pytest.mark.parametrize(
    ("field", "cell"),
    [("id", "7f3a9c1e-000{}"), ("timestamp", "2026-03-02T10:0{}:00Z"), ("duration_s", "1.23{}7")],
)
def test_a_table_joined_to_itself_counts_once(field, cell):
    lines = [f"heron,q{n},{n % 2},{cell.format(n)}" for n in range(8)]
    ingest(table("results.csv", f"model,task,score,{field}", lines * 2))
    assert value(RUNS) == 8


def test_a_copy_of_plain_repeats_counts_once_and_the_repeats_stay():
    part = ["heron,q1,pass"] * 3 + ["heron,q2,fail"]
    table("data/results.csv", "model,task,result", part)
    shutil.copy("data/results.csv", "data/results (1).csv")
    table("data/all.csv", "model,task,result", [*part, "wren,q1,fail", "wren,q2,pass"])
    ingest("data")
    assert value(RUNS) == 6


def test_no_file_is_skipped_for_its_name():
    for name in ("summarization", "translation"):
        table(f"data/{name}.csv", "model,task,score", [f"heron,{name}-{n},0.5" for n in (1, 2)])
    ingest("data")
    assert value(RUNS) == 4


def test_a_table_is_read_beside_another_tools_runs_of_the_same_cards():
    write_json(Path("data/log.json"), log([sample(f"q{n}", "C") for n in range(6)]))
    scores("data/results.csv", [0, 1] * 3, model="wren")
    ingest("data")
    assert value(RUNS) == 12


@pytest.mark.parametrize("is_in_git", [False, True])
def test_an_overwritten_file_keeps_its_evaluations(is_in_git):
    for night in ([1] * 10, [0, 1] * 5):
        scores("data/latest.csv", night)
        commit_all(".") if is_in_git else ingest("data")
    ingest("data", "--rebuild")
    assert tuples(MEANS) == [(10, 100), (10, 50)]
    ingest("--forget", "data")
    assert value(RUNS) == 0


@pytest.mark.parametrize("is_in_git", [False, True])
def test_a_rerun_of_one_model_does_not_count_the_others_again(is_in_git):
    def night(**models):
        lines = (f"{model},q{n},{v}" for model, own in models.items() for n, v in enumerate(own))
        table("latest.csv", "model,task,score", lines)
        if is_in_git:
            Path("results.db").unlink(missing_ok=True)
            commit_all(".")
        ingest("latest.csv")
        return tuples("select model, count(*), avg(score) from runs group by model")

    night(heron="1110111011", wren="0000011111")
    assert night(heron="1110111011", wren="1111111000") == [("heron", 10, 80), ("wren", 20, 60)]
    expected = [("heron", 20, 50), ("wren", 20, 60)]
    assert night(heron="0001000100", wren="1111111000") == expected
    ingest("--rebuild")
    assert night(heron="0001000100", wren="1111111000") == expected
    assert night(heron="0001000100", wren="0") == [("heron", 20, 50), ("wren", 21, 400 / 7)]


@pytest.mark.parametrize(
    "more", [b"heron,q9,13/4/2026,1,\n", b"heron,q9,3/15/2026,1,caf\xe9\n"], ids=["date", "ansi"]
)
def test_one_odd_row_removes_no_earlier_run(more):
    lines = (f"heron,q{n},3/14/2026,1," for n in range(8))
    file = table("data/results.csv", "model,task,date,score,notes", lines)
    ingest("data")
    file.write_bytes(file.read_bytes() + more)
    benchdb("ingest", "data")
    assert value(f"{RUNS} where date = '2026-03-14'") == 8


def test_a_suite_is_remembered_and_its_exclusions_hold():
    scores("a/results.csv", [1, 0, 1])
    scores("b/results.csv", [1, 0, 1])
    write(Path("annotations.yml"), "- {suite: one, card: q1, exclude: true, note: Broken}\n")
    for arguments in (["a", "--suite", "one"], ["b", "--suite", "two"], ["a"], ["b"]):
        ingest(*arguments)
    assert tuples("select suite, runs from overall order by suite") == [("one", 2), ("two", 3)]


def test_one_more_column_adds_to_the_mapping():
    table("results.csv", "who,what,points,wait", (f"heron,q{n},{n % 2},{n + 1}" for n in range(4)))
    columns = ("model=who", "card=what", "score=points")
    ingest("results.csv", *(f"--column={one}" for one in columns))
    ingest("results.csv", "--column", "duration_s=wait")
    assert tuples("select model, avg(score), sum(duration_s) from runs") == [("heron", 50, 10)]


def test_an_appended_row_unscores_no_other():
    earlier = [0.25, 0.5, 0.75] * 4
    ingest(scores("results.csv", earlier))
    benchdb("ingest", scores("results.csv", [*earlier, 7]))
    others = "select count(score), avg(score) from run_details where card != 'q12'"
    assert tuples(others) == [(12, 50)]


@pytest.mark.parametrize("values", [[0.4, 0.9, 7], [1, 0, 1, 1, 7], [60, 75, 80, 800]])
def test_an_odd_value_among_few_is_a_question(values):
    result = benchdb("ingest", scores("results.csv", values))
    assert "on one scale?" in result.output
    ends = result.output.split("put `")[1].split("`")[0]
    write(Path("benchdb.yml"), ends)
    assert "on one scale?" not in ingest("results.csv").output


def test_forgetting_a_file_inside_another_source_says_why_it_stays():
    scores("data/results.csv", [1, 0])
    ingest("data")
    ingest("data/results.csv")
    assert "lies in the source data" in benchdb("ingest", "--forget", "data/results.csv").output


def test_a_zero_beside_a_providers_error_is_an_error():
    faults = ("429 Too Many Requests", "HTTP 503", "Connection error.", "Invalid API key")
    lines = [f"heron,q{n},0,{fault}" for n, fault in enumerate([*faults, "wrong answer"])]
    ingest(table("results.csv", "model,task,score,error", [*lines, "heron,q9,1,"]))
    assert tuples("select runs, errors, mean from overall") == [(2, 4, 50)]


def test_blank_results_qualify_a_lead():
    scores("data/heron.csv", [0.5] * 20)
    scores("data/wren.csv", [1] * 9 + ["", "NaN"] * 5 + [""], model="wren")
    ingest("data")
    assert "no score on 11 of its 20" in benchdb("report").stdout


def test_a_model_with_no_counted_run_has_no_rank():
    old = [f"{m},q{n},1,1,2026-01-01" for m in ("heron", "wren", "owl") for n in range(8)]
    new = [f"{m},q{n},2,{n % 2},2026-03-01" for m in ("wren", "owl") for n in range(8)]
    ingest(table("results.csv", "model,task,card_version,score,date", old + new))
    assert tuples("select model from overall where rank is null") == [("heron",)]


def test_summary_rows_are_no_cards():
    totals = ["heron,Median,0.5", "heron,Std dev,0.5", "heron,TOTAL (6 tasks),0.5"]
    lines = [f"heron,q{n},{n % 2}" for n in range(6)]
    ingest(table("results.csv", "model,task,score", lines + totals))
    assert value(RUNS) == 6


def test_names_that_differ_in_unicode_form_are_one():
    lines = ["h\u00e9ron,caf\u00e9,1", "he\u0301ron,cafe\u0301,0"]
    ingest(table("results.csv", "model,task,score", lines))
    assert tuples("select count(distinct model), count(distinct card) from run_details") == [(1, 1)]


@pytest.mark.parametrize(
    ("earlier", "odd"), [([0.25, 0.5, 0.75] * 4, 1.2), ([0.4, 0.9], 1.2), ([60, 75, 80], 104)]
)
def test_a_value_just_past_the_scale_is_a_question_that_names_it(earlier, odd):
    ingest(scores("results.csv", earlier))
    result = benchdb("ingest", scores("results.csv", [*earlier, odd]))
    assert f"results.csv has {odd}." in result.output
    write(Path("benchdb.yml"), result.output.split("put `")[1].split("`")[0])
    assert "on one scale?" not in ingest("results.csv").output


@pytest.mark.parametrize(
    ("column", "cell", "expected"),
    [
        ("duration_s", "{night}.{n}371", [20, 8, 8]),
        ("similarity", "0.{night}{n}3719471", [20, 8, 8]),
        ("trace_id", "trace-{night}-{n}-af", [20, 8, 8]),
        ("run_id", "attempt-{night}-{n}-af", [20, 8, 8]),
        ("document_id", "document-{n}", [20, 20, 20]),
    ],
)
def test_a_rerun_of_some_cards_counts_the_others_once_if_they_can_be_told(column, cell, expected):
    nights = [1] * 20
    for night, cards in enumerate(((), range(8), range(8, 16)), 1):
        nights = [night if n in cards else last for n, last in enumerate(nights)]
        lines = (
            f"heron,q{n},{'pass' if last == 1 else 'fail'},{cell.format(night=last, n=n)}"
            for n, last in enumerate(nights)
        )
        ingest(table("latest.csv", f"model,task,result,{column}", lines))
    for arguments in (["latest.csv"], ["--rebuild"]):
        ingest(*arguments)
        sizes = tuples("select count(*) from runs group by batch order by min(moment)")
        assert [size for (size,) in sizes] == expected


def test_a_minus_one_among_shares_is_no_score_and_is_named():
    result = ingest(scores("results.csv", [0.2, 0.4, 0.9, 0.8, -1]))
    assert "-1 is taken for no score" in result.output
    assert tuples("select count(score), avg(score) from runs") == [(4, 57.5)]


def test_a_number_typed_in_full_width_is_that_number():
    typed = "\uff10\uff0e\uff15"
    ingest(table("results.csv", "card,faithfulness", [f"q1,{typed}", "q2,1.0"]))
    assert value("select mean from metric_summary") == 0.75

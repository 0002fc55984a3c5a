"""What `benchdb ingest` prints, asks and remembers. All rows are synthetic."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchdb._cli import ingest as cli
from benchdb._cli import main
from tests.store.support import card, run
from tests.support import benchdb, rows, write

APP = "question,correct,hallucination\n" + "".join(
    f"Why {n}?,{'true' if n else 'false'},0.{n + 1}5\n" for n in range(4)
)
DATED = "model,card,passed,date\n" + "".join(f"heron,q{n},pass,3/{n + 2}/2026\n" for n in range(3))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def column(sql):
    return [value for row in rows("results.db", sql) for value in row.values()]


def test_a_dry_run_prints_each_metric_with_its_direction_and_mean_and_writes_nothing(tmp_path):
    write(Path("app.csv"), APP)

    result = benchdb("ingest", "app.csv", "--dry-run")

    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "4 runs of 4 cards" in lines[0]
    assert lines[2:4] == ["correct (main) higher 75.0%", "hallucination unknown 0.300"]
    assert "--metric hallucination:lower" in lines[4]
    assert "app.csv has no date. For a history" in lines[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["app.csv"]
    assert result.stdout in benchdb("ingest", "app.csv").stderr
    before = Path("results.db").read_bytes()
    assert benchdb("ingest", "app.csv", "--dry-run").stdout == result.stdout
    assert (
        "lower" in benchdb("ingest", "app.csv", "--dry-run", "--metric=hallucination:lower").stdout
    )
    assert Path("results.db").read_bytes() == before


def test_disagreement_with_the_files_totals_comes_first_and_stays_a_problem():
    cases = [{"id": f"q{n}", "passed": n < 3} for n in range(4)]
    write(Path("results.json"), json.dumps({"summary": {"pass_rate": 0.5}, "cases": cases}))

    first = benchdb("ingest", "results.json").stderr.splitlines()[0]

    assert first.startswith("warning: results.json:")
    assert "pass_rate" in first
    assert benchdb("ingest", "results.json").stderr.startswith(first)


def test_a_metrics_settings_are_remembered_and_add_up():
    write(Path("app.csv"), APP)
    benchdb("ingest", "app.csv", "--metric", "hallucination:lower")
    benchdb("ingest", "app.csv", "--metric", "hallucination")
    benchdb("ingest", "--rebuild")

    assert column("select metric, better from metrics where is_main") == ["hallucination", "lower"]


def test_a_question_stores_nothing_and_its_answer_can_be_pasted():
    write(Path("my results.csv"), DATED)

    result = benchdb("ingest", "my results.csv", "--suite", "the app")

    assert result.exit_code == 2
    assert not Path("results.db").exists()
    assert result.stderr.count("?") == 1
    _, *arguments = shlex.split(result.stderr.splitlines()[-1])
    assert benchdb(*arguments).exit_code == 0
    assert column("select suite, max(date) from run_details") == ["the app", "2026-03-04"]


def test_one_question_is_asked_for_many_files_and_the_others_go_in():
    for model in ("heron", "wren"):
        write(Path(f"evals/{model}.csv"), DATED.replace("heron", model))
    write(Path("evals/owl.csv"), "model,card,passed\nowl,q1,pass\nowl,q2,fail\n")

    for _ in range(2):
        result = benchdb("ingest", "evals")
        assert result.exit_code == 1
        assert result.stderr.count("?") == 1
    assert column("select distinct model from runs") == ["owl"]


def test_a_terminal_offers_the_answers_to_pick(monkeypatch):
    write(Path("results.csv"), DATED)
    monkeypatch.setattr(cli, "_is_terminal", lambda: True)

    result = CliRunner().invoke(main, ["ingest", "results.csv"], input="7\n1\n")

    assert "2. month first" in result.stderr
    assert column("select max(date) from runs") == ["2026-04-03"]


def test_a_date_that_becomes_ambiguous_removes_nothing():
    write(Path("results.csv"), DATED.replace("3/2/", "3/22/"))
    benchdb("ingest", "results.csv")
    write(Path("results.csv"), DATED + "heron,q9,fail,3/9/2026\n")

    for options in (["results.csv"], ["--rebuild"]):
        assert benchdb("ingest", *options).exit_code == 1
        assert column("select count(*), max(date) from runs") == [3, "2026-03-22"]


def test_a_run_folder_that_breaks_keeps_its_run_until_it_is_mended_or_deleted(tmp_path):
    card(tmp_path)
    meta = run(tmp_path) / "meta.yaml"
    benchdb("ingest")
    meta.write_text("<<<<<<< ours\n")

    for options in ([], [], ["--rebuild"]):
        assert benchdb("ingest", *options).exit_code == 1
        assert column("select score from runs") == [50]
    run(tmp_path, score=70)
    assert benchdb("ingest").stdout.endswith("1 changed, 0 removed, 0 unchanged, 0 problems\n")


def test_a_suite_is_remembered_and_one_more_column_adds_to_the_mapping():
    write(Path("t.csv"), "who,what,x,y\na,q1,1,0\na,q2,1,0\nb,q1,0,1\nb,q2,1,0\n")
    columns = ["--column=model=who", "--column=card=what", "--column=score=x"]
    benchdb("ingest", "t.csv", "--suite", "quiz", *columns)
    assert benchdb("ingest", "t.csv", "--column", "score=z").exit_code == 2
    benchdb("ingest", "t.csv", "--column", "score=y")
    assert benchdb("ingest", "t.csv").stdout.startswith("0 added, 0 changed, 0 removed")

    means = column("select suite, model, avg(score) from run_details group by model")
    assert means == ["quiz", "a", 0, "quiz", "b", 50]


@pytest.mark.parametrize("calls", [[["a.csv", "b.csv"]], [["a.csv"], ["b.csv"]]])
def test_two_files_that_are_named_make_one_suite(calls):
    for name, model in (("a", "heron"), ("b", "wren")):
        write(Path(f"{name}.csv"), f"model,card,passed\n{model},q1,pass\n{model},q2,fail\n")

    assert [benchdb("ingest", *call).exit_code for call in calls] == [0] * len(calls)
    assert column("select count(distinct suite), count(*) from overall") == [1, 2]


def test_no_secret_of_a_table_a_flag_or_an_annotation_is_stored():
    key = "gsk_" + "Ab3" * 17
    model = "https://ann:hunter2@host/v1"
    write(Path("t.csv"), f"model,card,passed,error\n{model},q1,pass,\n{model},q2,,401 {key}\n")
    write(Path("annotations.yml"), f"- {{card: q1, note: 'rotated {key}'}}\n")

    result = benchdb("ingest", "t.csv", "--set", f"harness={model}")

    assert column("select count(*) from runs") == [2]
    for secret in ("hunter2", key[4:20]):
        assert secret.encode() not in Path("results.db").read_bytes() + result.output.encode()

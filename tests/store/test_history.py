"""A result file that is overwritten keeps its earlier evaluations. All rows are synthetic."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from benchdb._core.errors import InputError
from benchdb._ingest import contents, forget, ingest
from tests.store.support import content
from tests.support import write

CARDS = 20


def night(passes, *, cards=CARDS, date=None):
    """A table in which the first few cards pass."""
    rows = (f"heron,q{n},{'pass' if n < passes else 'fail'}" for n in range(cards))
    lines = ["model,card,result", *rows]
    ends = [",date", *[f",{date}"] * cards] if date else [""] * len(lines)
    return "".join(f"{line}{end}\n" for line, end in zip(lines, ends, strict=True))


def git(*arguments, date="2026-03-01T12:00:00Z"):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    environment = os.environ | {"GIT_AUTHOR_DATE": date}
    subprocess.run(["git", *identity, *arguments], env=environment, check=True, capture_output=True)


def commit(date="2026-03-01T12:00:00Z"):
    if not os.path.isdir(".git"):
        git("init", "--initial-branch=main")
    git("add", "evals")
    git("commit", "--allow-empty", "--message", "Evaluate", date=date)


def query(sql, db="results.db"):
    with closing(sqlite3.connect(db)) as connection:
        return connection.execute(sql).fetchall()


def batches(db="results.db"):
    """Each batch's runs and mean, oldest first."""
    sql = "select count(*), round(avg(score), 2) from runs group by batch order by min(moment)"
    return query(sql, db)


@pytest.fixture
def latest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("evals/latest.csv")


def evaluate(latest, *texts, source="evals"):
    for text in texts:
        write(latest, text)
        summary = ingest(source)
    return summary


@pytest.mark.parametrize("source", ["evals", "evals/latest.csv"])
@pytest.mark.parametrize(
    "dates", [(None,) * 3, ("2026-03-01",) * 3, ("2026-03-01", "2026-03-02", "2026-03-03")]
)
def test_each_overwritten_evaluation_stays_a_batch(latest, source, dates):
    nights = (night(passes, date=date) for passes, date in zip((18, 4, 18), dates, strict=True))
    summary = evaluate(latest, *nights, source=source)
    assert (summary.added, summary.removed, summary.problems) == (20, 0, ())
    assert (
        f"{latest} was overwritten. Its 2 earlier evaluations stay as batches." in summary.reading
    )
    assert batches() == [(20, 90), (20, 20), (20, 90)]
    before = content("results.db")
    ingest(rebuild=True)
    assert content("results.db") == before
    forget([source], db="results.db")
    assert batches() == query("select * from _file_versions") == []


def test_the_same_results_on_another_day_are_another_batch(latest):
    evaluate(latest, night(10, date="2026-03-01"), night(10, date="2026-03-02"))
    assert query("select batch, count(*) from runs group by batch") == [
        ("2026-03-01", 20),
        ("2026-03-02", 20),
    ]


@pytest.mark.parametrize(
    ("then", "expected", "said"),
    [
        (night(10, cards=40), (40, 25), "appended to"),
        (night(11), (20, 55), "corrected"),
        (night(13), (20, 65), "corrected"),
        (night(10, cards=16), (16, 62.5), "corrected"),
    ],
)
def test_appending_and_correcting_make_no_batch(latest, then, expected, said):
    summary = evaluate(latest, night(10), then)
    assert batches() == [expected]
    assert f"{latest} was {said}, which makes no new batch." in summary.reading


def test_a_few_more_failures_each_night_are_not_corrections_for_ever(latest):
    for day in range(8):
        write(latest, night(100 - 4 * day, cards=100))
        commit(f"2026-03-1{day}T02:00:00Z")
        ingest("evals")
    ingest("evals", db="fresh.db")
    # The first small change passes as a correction.
    assert [mean for _, mean in batches()] == [96, 92, 88, 84, 80, 76, 72]
    assert batches("fresh.db") == batches()
    assert query("select max(date) from runs") == [("2026-03-17",)]


def test_corrections_on_several_days_of_rows_with_precise_times_make_no_batch(latest):
    for day in range(4):
        header, *rows = night(100 - 4 * day, cards=100).splitlines()
        write(latest, f"{header},seconds\n" + "".join(f"{r},1.{n}37\n" for n, r in enumerate(rows)))
        commit(f"2026-03-1{day}T02:00:00Z")
    evaluate(latest, latest.read_text())
    assert batches() == [(100, 88)]


def test_a_new_metric_on_the_same_rows_is_no_batch_and_a_fall_in_it_is(latest):
    def with_recall(value):
        header, *rows = night(10).splitlines()
        return f"{header},recall\n" + "".join(
            f"{row},{value + n / 100}\n" for n, row in enumerate(rows)
        )

    evaluate(latest, night(10), with_recall(0.7))
    assert batches() == [(20, 50)]
    evaluate(latest, with_recall(0.1))
    assert batches() == [(20, 50), (20, 50)]


def test_an_evaluation_that_stopped_early_replaces_nothing(latest):
    evaluate(latest, night(10), night(2, cards=2))
    assert batches() == [(20, 50), (2, 100)]
    evaluate(latest, night(2))
    assert batches() == [(20, 50), (20, 10)]


def test_a_file_of_the_last_two_days_counts_each_day_once(latest):
    days = [night(day, date=f"2026-03-0{day}").splitlines(True) for day in (1, 2, 3)]
    evaluate(latest, *("".join(days[first] + days[first + 1][1:]) for first in (0, 1)))
    assert batches() == [(20, 5), (20, 10), (20, 15)]


def test_losing_the_cache_loses_no_evaluation(latest):
    for text in (night(18), night(17), night(4), night(12)):
        evaluate(latest, text)
        shutil.rmtree(".benchdb-cache")
    ingest(rebuild=True)
    assert batches() == [(20, 85), (20, 20), (20, 60)]
    assert query("select count(*) from runs where batch is null or date is null") == [(0,)]


def test_a_later_suite_takes_the_earlier_evaluations_along(latest):
    evaluate(latest, night(18), night(4))
    ingest("evals", suite="nightly")
    evaluate(latest, night(12))
    assert query("select suite, count(*) from run_details group by suite") == [("nightly", 60)]


@pytest.mark.parametrize("source", ["evals", "evals/latest.csv"])
@pytest.mark.parametrize("damaged", ["", "model,card,result\n", "<<<<<<< ours\n", '"\0\0'])
def test_a_file_that_cannot_be_read_removes_nothing(latest, source, damaged):
    evaluate(latest, night(18), night(4), source=source)
    write(latest, damaged)
    for rebuild in (False, True):
        try:
            assert ingest(source, rebuild=rebuild).problems
        except InputError:
            assert source != "evals"
        assert batches() == [(20, 90), (20, 20)]
    assert evaluate(latest, night(5), source=source).problems == ()
    assert batches() == [(20, 90), (20, 25)]


def test_history_comes_from_git_and_equals_that_of_nightly_ingests(latest):
    for day, text in enumerate((night(18), night(17), night(4), night(12)), 1):
        evaluate(latest, text)
        commit(f"2026-03-0{day}T12:00:00Z")
        ingest("evals")
    ingest("evals", db="fresh.db")
    assert batches("fresh.db") == [(20, 85), (20, 20), (20, 60)]
    assert query("select distinct date from runs order by date", "fresh.db") == [
        ("2026-03-01",),
        ("2026-03-03",),
        ("2026-03-04",),
    ]
    assert content("fresh.db") == content("results.db")
    ingest("evals", db="now.db", history=False)
    assert batches("now.db") == [(20, 60)]


def test_the_history_of_a_file_without_results_is_never_read(latest, monkeypatch):
    write(latest, night(4))
    for version in range(3):
        write(latest.with_name("package.json"), json.dumps({"version": version}))
        commit()
    monkeypatch.setattr(contents, "committed_content", lambda *_: pytest.fail("asked git"))
    assert ingest("evals").problems == ()


def test_an_undated_file_is_a_batch_of_its_name_until_it_is_overwritten(latest):
    evaluate(latest, night(4))
    assert query("select distinct batch, date from runs") == [("latest", None)]
    shutil.rmtree(".benchdb-cache")
    evaluate(latest, night(18))
    assert query("select count(*) from runs where instr(batch, date) = 1") == [(40,)]


def test_commits_of_one_second_are_batches_in_their_order(latest):
    for passes in (18, 4, 12):
        write(latest, night(passes))
        commit()
    git("mv", latest, "evals/nightly.csv")
    commit()
    ingest("evals")
    assert batches() == [(20, 90), (20, 20), (20, 60)]


def test_a_branch_takes_its_evaluations_with_it_and_an_amended_commit_does_not(latest):
    write(latest, night(18))
    commit()
    git("switch", "--create", "trial")
    write(latest, night(4))
    commit("2026-03-02T12:00:00Z")
    ingest("evals")
    write(latest, night(12))
    git("commit", "--all", "--amend", "--no-edit", "--date=2026-03-03T12:00:00Z")
    git("switch", "main")
    git("switch", "trial")
    ingest("evals")
    assert batches() == [(20, 90), (20, 20), (20, 60)]
    git("switch", "main")
    ingest("evals")
    assert batches() == [(20, 90), (20, 20)]


def test_undoing_an_overwrite_counts_nothing_twice(latest):
    write(latest, night(18))
    commit()
    evaluate(latest, night(4))
    git("checkout", latest)
    ingest("evals")
    assert batches() == [(20, 90), (20, 20)]


def test_a_shallow_clone_invents_no_date_and_deepening_it_doubles_nothing(latest, monkeypatch):
    for day, passes in enumerate((4, 17, 18), 1):
        write(latest, night(passes))
        commit(f"2026-03-0{day}T12:00:00Z")
    git("clone", "--depth=1", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert "fetch every commit" in " ".join(ingest("evals").reading)
    assert query("select distinct date from runs") == [(None,)]
    git("fetch", "--unshallow")
    ingest("evals")
    assert batches() == [(20, 20), (20, 90)]


def test_files_of_one_folder_are_dated_by_their_commits(latest):
    for day, name in enumerate(("results-b", "results-a"), 1):
        write(latest.with_stem(name), night(10 * day))
        commit(f"2026-03-0{day}T12:00:00Z")
    ingest("evals")
    assert batches() == [(20, 50), (20, 100)]
    assert query("select count(distinct suite), max(date) from run_details") == [(1, "2026-03-02")]


@pytest.mark.parametrize("archive", ["old.csv", "2026-03-01.csv"])
@pytest.mark.parametrize("keep", [shutil.copy, shutil.move])
def test_an_archived_evaluation_counts_once(latest, archive, keep):
    evaluate(latest, night(18))
    keep(latest, latest.with_name(archive))
    evaluate(latest, night(4))
    assert batches() == [(20, 90), (20, 20)]
    shutil.copy(latest, latest.with_name("b.csv"))
    latest.with_name(archive).unlink()
    ingest("evals")
    assert batches() == [(20, 90), (20, 20)]


def test_a_dated_copy_counts_once_before_the_file_is_ever_overwritten(latest):
    evaluate(latest, night(18))
    shutil.copy(latest, latest.with_name("2026-03-01.csv"))
    ingest("evals")
    assert batches() == [(20, 90)]
    evaluate(latest, night(4))
    assert batches() == [(20, 90), (20, 20)]


@pytest.mark.parametrize(("column", "runs"), [("seconds", 20), ("notes", 40)])
def test_equal_files_of_two_dates_are_one_evaluation_if_their_times_are_equal(latest, column, runs):
    header, *rows = night(18).splitlines()
    text = f"{header},{column}\n" + "".join(f"{row},1.{n}3\n" for n, row in enumerate(rows))
    for day in (1, 2):
        evaluate(latest.with_name(f"2026-03-0{day}.csv"), text)
    assert query("select count(*) from runs") == [(runs,)]


def test_history_follows_a_rename_and_outlives_its_file_until_forgotten(latest):
    evaluate(latest, night(18), night(4))
    renamed = latest.rename(latest.with_name("nightly.csv"))
    assert ingest("evals").problems == ()
    evaluate(renamed, night(12))
    with pytest.raises(InputError, match="lies in the source evals, which still reads it"):
        forget([renamed], db="results.db")
    renamed.unlink()
    (problem,) = ingest("evals").problems
    assert "Its 3 evaluations stay" in problem.message
    assert batches() == [(20, 90), (20, 20), (20, 60)]
    assert forget([renamed], db="results.db").removed == 60


def test_another_tools_output_keeps_its_history_too(latest):
    fixture = Path(__file__).parents[1] / "other_tools/fixtures/promptfoo/greetings.json"
    text = fixture.read_text(encoding="utf-8")
    output = json.loads(text)
    later = text.replace(output["evalId"], "eval-abc-2027-01-05T10:00:00")
    later = later.replace(output["results"]["timestamp"], "2027-01-05T10:00:00.000Z")
    for row in output["results"]["results"]:
        later = later.replace(row["id"], row["id"][::-1])
    evaluate(latest.with_name("output.json"), text, later, later[:2000])
    ingest(rebuild=True)
    ingest([write(Path("apart/a.json"), text), write(Path("apart/b.json"), later)], db="apart.db")
    assert batches() == batches("apart.db")
    assert len(batches()) == 2


@pytest.mark.parametrize("is_recovered_from_git", [False, True])
def test_a_report_of_several_files_is_one_evaluation(latest, is_recovered_from_git):
    for day, verdict in enumerate(("", "<failure/>"), 1):
        for name in "BC":
            case = f'<testcase classname="{name}" name="t">{verdict * (name == "C")}</testcase>'
            write(latest.with_name(f"TEST-{name}.xml"), f"<testsuite>{case}</testsuite>")
        commit(f"2026-03-0{day}T12:00:00Z") if is_recovered_from_git else ingest("evals")
    ingest("evals", rebuild=True)
    assert batches() == [(2, 100), (2, 50)]


def test_the_published_overwritten_file_gives_its_four_pass_rates(corpus, latest):
    for folder in sorted((corpus / "overwritten/prismicio-cli").glob("0*")):
        write(latest.with_name("results.json"), (folder / "results.json").read_text("utf-8"))
        commit(f"{folder.name[3:]}T12:00:00Z")
    ingest("evals")
    assert batches() == [(99, 80.81), (99, 79.8), (99, 82.83), (102, 82.35)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("BENCHDB_SEEDS", "4"))))
def test_any_edits_give_the_same_content_incrementally_as_by_rebuild(latest, seed):
    rng = random.Random(seed)
    names = iter(f"evals/results-{letter}.csv" for letter in "abcdefghijklmnop")

    def overwrite(path):
        write(
            path,
            night(rng.randrange(CARDS), date=rng.choice((None, f"2026-03-1{rng.randrange(9)}"))),
        )

    changes = (
        *[overwrite] * 4,
        lambda path: write(path, path.read_text().replace("fail", "pass", 1)),
        lambda path: write(
            path, path.read_text() + "".join(path.read_text().splitlines(True)[-1:])
        ),
        lambda path: write(path, ""),
        lambda path: shutil.copy(path, next(names)),
        lambda path: path.rename(next(names)),
        lambda path: path.unlink(),
        lambda _: commit() if seed % 2 else shutil.rmtree(".benchdb-cache", ignore_errors=True),
    )
    write(latest.with_name("steady.csv"), night(1, cards=3).replace("heron", "wren"))
    evaluate(latest, night(10))
    for change in rng.sample(changes, len(changes)):
        change(
            rng.choice([latest, *latest.parent.glob("results-*")])
            if latest.exists()
            else write(latest, night(3))
        )
        ingest("evals")
    before = content("results.db")
    assert ingest("evals").added == 0
    ingest(rebuild=True)
    assert content("results.db") == before


@pytest.mark.parametrize(
    ("edit", "runs"),
    [
        (lambda text: text, 3),
        (lambda text: text.replace("pass", "fail"), 3),
        (lambda text: text + "madeup-c,q1,pass,sums,p1,2026-01-06,,\n", 4),
        (lambda text: text.replace("2026-01", "2026-02"), 6),
        (lambda text: text.replace("fail", "pass"), 6),
    ],
    ids=["unchanged", "corrected", "appended", "another day", "rerun"],
)
def test_an_evaluation_that_the_last_release_stored_outlives_its_file(latest, edit, runs):
    shutil.copytree(Path(__file__).parents[1] / "release/format-2", ".", dirs_exist_ok=True)
    write(Path("quiz.csv"), edit(Path("quiz.csv").read_text()))
    for rebuild in (False, False, True):
        ingest(".", rebuild=rebuild)
        assert query("select count(*) from runs where path = 'quiz.csv'") == [(runs,)]


@pytest.mark.parametrize(("model", "runs"), [("madeup-c", 6), ("madeup-d", 9)])
def test_the_last_releases_evaluation_counts_once_if_it_was_archived(latest, model, runs):
    shutil.copytree(Path(__file__).parents[1] / "release/format-2", ".", dirs_exist_ok=True)
    text = Path("quiz.csv").read_text()
    write(Path("old/quiz.csv"), text.replace("madeup-c", model))
    write(Path("quiz.csv"), text.replace("2026-01", "2026-02"))
    settings = Path("benchdb.yml")
    write(settings, settings.read_text().replace("quiz.csv", '"**/quiz.csv"'))
    ingest(".")
    assert query("select count(*) from runs where format = 'table'") == [(runs,)]


def test_the_heading_says_when_it_counts_only_a_part_of_the_suite(tmp_path):
    headings = []
    for day in (1, 2):
        write(tmp_path / f"2026-03-0{day}.csv", "card,passed\na,true\nb,false\n")
        headings.append(ingest(tmp_path, db=tmp_path / "results.db", suite="bot").reading[0])
    assert headings == [
        "Suite bot: 2 runs of 2 cards by app.",
        "Suite bot, in the files just read: 2 runs of 2 cards by app.",
    ]

"""Several judgements of one run: score.NAME.md beside score.md."""

import pytest

from tests.judging.support import sheet
from tests.recording.support import check, contents, edit
from tests.support import benchdb, write

JUDGEMENTS = "select judge, score from judgements order by judge"


@pytest.fixture
def run(lab):
    folder = lab.pending()
    write(folder / "score.md", sheet(M1=20, J1="", J2=""))
    write(folder / "score.bob.md", sheet(J1=50, J2=10))
    return folder


def test_one_judge_under_two_spellings_is_a_warning(lab, run):
    write(lab.pending(day="2026-09-27") / "score.Bob.md", sheet(M1=20, J1=50, J2=10))
    assert "Bob and bob count as two judges" in benchdb("ingest", lab.root, "--db", lab.db).stderr


def test_the_run_counts_once_by_the_mean_until_score_md_is_filled(lab, run):
    write(run / "score.cy.md", sheet(M1=20, J1=25, J2=0))
    write(run / "score.dee.md", sheet(J1=0, J2=""))
    assert lab.run("score, judge") == (62.5, "bob + cy")
    assert lab.rows("select points from rubric_scores order by position") == [(20,), (37.5,), (5,)]
    assert lab.rows("select name from artifacts") == [("artifacts/notes.txt",)]
    assert benchdb("score", run).exit_code == 0
    write(run / "score.md", sheet(M1=20, J1=10, J2=0))
    assert benchdb("score", run, "--judge", "ann").exit_code == 0
    assert lab.run("score, judge") == (30, "ann")
    assert lab.rows(JUDGEMENTS) == [("ann", 30), ("bob", 80), ("cy", 45), ("dee", None)]
    assert lab.problems() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Some notes.", "no rubric rows"),
        (sheet(J1=51, J2=0), "above its maximum"),
        (sheet(J1=5), "lacks the row J2"),
        (sheet(J1=5, J2=5).replace("| 30 |", "| 10 |"), "out of 10"),
        (sheet(J1=5, J2=5) + "| J3 | x | 5 | 5 | y |\n", "not in the rubric"),
        ("---\njudge: BOB\n---\n" + sheet(J1=5, J2=5), "as score.bob.md is"),
        ("x" * (2 * 1024 * 1024 + 1), "limit of 2 MB"),
    ],
    ids=range(7),
)
def test_a_faulty_sheet_is_a_warning_and_the_run_still_counts(lab, run, text, cause):
    write(run / "score.cy.md", text)
    assert lab.run("score") == (80,)
    [problem] = lab.problems()
    assert problem["path"].endswith("score.cy.md")
    assert cause in problem["message"]
    assert ("score.cy.md",) in lab.rows("select name from artifacts")


@pytest.mark.parametrize("name", ["score_cy.md", "score.cy.md.txt", "Score (1).md"])
def test_a_misnamed_sheet_is_a_warning(lab, run, name):
    write(run / name, sheet(J1=0, J2=0))
    write(run / "score-notes.md", "No table here.")
    assert lab.run("score") == (80,)
    [problem] = lab.problems()
    assert problem["path"].endswith(name)
    assert "score.JUDGE.md" in problem["message"]


def test_a_machine_row_is_score_mds_under_every_judge(lab, run):
    write(run / "score.bob.md", sheet(M1=0, J1=50, J2=10))
    assert lab.run("score") == (80,)
    assert "machine row M1" in lab.problems()[0]["message"]


def test_sheets_count_without_a_score_md(lab, run):
    (run / "score.md").unlink()
    write(run / "score.bob.md", sheet(M1=0, J1=50, J2=10))
    assert lab.run("score, judge") == (60, "bob")


@pytest.mark.parametrize(("judge", "file"), [("Cy", "Cy"), ("lab/owl 2", "lab-owl-2")])
def test_a_second_judge_gets_a_blank_sheet_and_renames_nobody(lab, run, judge, file):
    write(run / "score.md", sheet(M1="", J1=10, J2=0))
    assert benchdb("score", run, "--judge", "ann").exit_code == 0
    before = contents(run)
    result = benchdb("score", run, "--judge", judge)
    assert result.exit_code == 1
    assert "blank sheet" in result.stderr
    path = run / f"score.{file}.md"
    assert "seen" not in path.read_text()
    assert "J1 has no award" in benchdb("score", run, "--judge", judge).stderr
    edit(path, "| 50 |  |  |", "| 50 | 45 | good |")
    edit(path, "| 30 |  |  |", "| 30 | 30 | short |")
    assert benchdb("score", run, "--judge", judge).exit_code == 0
    assert before.items() < contents(run).items()
    assert lab.run("score, judge") == (30, "ann")
    assert set(lab.rows(JUDGEMENTS)) == {("ann", 30), ("bob", 80), (judge, 95)}
    assert check(lab.root) == []

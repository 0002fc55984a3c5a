import shutil

import pytest

import benchdb as api
from benchdb import VersionClues
from benchdb._store.versions import KnownVersion, match_version
from tests.store.support import card, run
from tests.support import commit_all, git, rows, write

KNOWN = [
    KnownVersion("1", "first", prompt_hash="p1"),
    KnownVersion("2", "second", prompt_hash="p2"),
    KnownVersion("2", "edited", prompt_hash="p3"),
]


@pytest.mark.parametrize(
    ("clues", "expected"),
    [
        (VersionClues(label="1"), ("1", "first")),
        (VersionClues(label="2"), ("2", None)),
        (VersionClues(label="7"), ("7", None)),
        (VersionClues(label="2", hash_at_commit="edited"), ("2", "edited")),
        (VersionClues(label="2", prompt_hash="p2", hash_at_commit="edited"), ("2", "second")),
        (VersionClues(label="1", card_hash="second"), ("2", "second")),
        (VersionClues(label="0", card_hash="first"), ("0", "first")),
        (VersionClues(label="1", prompt_hash="unknown"), ("1", "unknown")),
        (VersionClues(card_hash="0123456789abcdef"), ("0123456789ab", "0123456789abcdef")),
        (VersionClues(), (None, None)),
    ],
)
def test_hash_then_commit_then_label(clues, expected):
    assert match_version(clues, KNOWN)[:2] == expected


def test_editing_a_card_never_relabels_old_runs(tmp_path):
    db = tmp_path / "results.db"
    card(tmp_path)
    run(tmp_path, score=10, commit=commit_all(tmp_path))
    api.ingest(tmp_path, db=db)
    (before,) = rows(db, "select card_version, card_hash from run_details")
    card(tmp_path, prompt="Do something else.")
    run(tmp_path, score=90, day=2, commit=commit_all(tmp_path))
    run(tmp_path, score=50, day=3)
    summary = api.ingest(tmp_path, db=db)
    board = rows(
        db, "select card_version, card_hash, mean, is_current from leaderboard order by mean"
    )
    assert board[0] == before | {"mean": 10, "is_current": 0}
    assert (board[1]["card_hash"], board[2]["is_current"]) == (None, 1)
    assert any("2 versions of its card fit" in problem.message for problem in summary.problems)


def test_a_run_that_lacks_a_rubric_row_is_kept_apart(tmp_path):
    card(tmp_path, rubric={"M1": 40, "J1": 60, "J2": 100})
    run(tmp_path)
    (problem,) = api.ingest(tmp_path, db=tmp_path / "results.db").problems
    assert "only on the card: J2=100" in problem.message
    version = "select card_hash, is_current from run_details"
    assert rows(tmp_path / "results.db", version) == [{"card_hash": None, "is_current": 0}]


def test_without_a_card_the_version_run_last_is_current(tmp_path):
    run(tmp_path, prompt_version=10, day=1)
    run(tmp_path, prompt_version=9, day=2)
    api.ingest(tmp_path, db=tmp_path / "results.db")
    current = "select card_version from card_versions where is_current"
    assert rows(tmp_path / "results.db", current) == [{"card_version": "9"}]


def test_a_repository_named_like_a_layout_folder_keeps_its_name_and_history(tmp_path):
    root = tmp_path / "benchmarks"
    for day, prompt in enumerate(("Easy.", "Hard."), 1):
        card(root, prompt=prompt)
        run(root, day=day, commit=commit_all(root))
    api.ingest(root, db=tmp_path / "results.db")
    board = rows(tmp_path / "results.db", "select suite, runs from leaderboard")
    assert board == [{"suite": "benchmarks", "runs": 1}] * 2


def test_a_source_that_is_gone_no_longer_says_which_version_is_current(tmp_path):
    db, current = tmp_path / "results.db", "select card_version from card_versions where is_current"
    card(tmp_path / "old/team")
    run(tmp_path / "old/team")
    card(tmp_path / "new/team", version=2, prompt="Do more.")
    (problem,) = api.ingest([tmp_path / "old/team", tmp_path / "new/team"], db=db).problems
    assert "another file holds this card at version 1" in problem.message
    shutil.rmtree(tmp_path / "old")
    assert api.ingest(tmp_path / "new/team", db=db).problems == ()
    assert rows(db, current) == [{"card_version": "2"}]


def test_different_rubrics_under_one_label_are_reported_without_their_card(tmp_path):
    run(tmp_path, day=1)
    sheet = run(tmp_path, day=2) / "score.md"
    sheet.write_text(sheet.read_text().replace("| 60 |", "| 160 |"))
    (problem,) = api.ingest(tmp_path, db=tmp_path / "results.db").problems
    assert "yet both count under version 1" in problem.message


def test_a_shallow_clone_says_which_runs_it_cannot_place(tmp_path):
    card(tmp_path / "team")
    run(tmp_path / "team", commit=commit_all(tmp_path / "team"))
    commit_all(tmp_path / "team")
    git(tmp_path, "clone", "--quiet", "--depth", "1", (tmp_path / "team").as_uri(), "shallow")
    (problem,) = api.ingest(tmp_path / "shallow", db=tmp_path / "results.db").problems
    assert "git fetch --unshallow" in problem.message
    git(tmp_path / "shallow", "fetch", "--quiet", "--unshallow")
    assert api.ingest(tmp_path / "shallow", db=tmp_path / "results.db").problems == ()


@pytest.mark.parametrize(
    ("earlier", "later", "versions"),
    [
        ({}, {}, [("1", 1, None)]),
        ({}, {"prompt_version": 2}, [("1", 0, None), ("2", 1, None)]),
        ({"prompt_version": 2}, {}, [("1", 1, None), ("2", 0, None)]),
        ({}, {"oracle": True}, [("1", 1, "broken")]),
    ],
)
def test_one_more_run_changes_its_cards_versions_where_it_should(
    tmp_path, earlier, later, versions
):
    db = tmp_path / "results.db"
    run(tmp_path, day=1)
    run(tmp_path, day=2, **earlier)
    api.ingest(tmp_path, db=db)
    run(tmp_path, day=3, **later)
    api.ingest(tmp_path, db=db)
    stored = rows(db, "select card_version, is_current, oracle from card_versions order by 1")
    assert [tuple(row.values()) for row in stored] == versions


def test_one_more_run_can_bring_its_card_a_tag(tmp_path):
    for model, tag in (("alpha", ""), ("beta", "maths")):
        table = write(tmp_path / f"{model}.csv", f"model,card,score,tags\n{model},task,50,{tag}\n")
        api.ingest(table, db=tmp_path / "results.db", suite="made-up")
    assert rows(tmp_path / "results.db", "select tag from card_tags") == [{"tag": "maths"}]

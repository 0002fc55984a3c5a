import subprocess

import pytest

from benchdb._cards import parse_card
from tests.native.support import CARD, META, NAME, PROGRAM
from tests.support import commit_all, git

EDITED = CARD.replace("data.csv", "data.tsv")
SECOND = EDITED.replace("version: 1", "version: 2")


def hash_of(text):
    return parse_card(text, "card.md").card_hash


def commit_card(tree, text, name="cards/plot.md"):
    tree.write(name, text)
    return commit_all(tree.root)


def test_every_version_with_its_first_commit(tree):
    first = commit_card(tree, CARD)
    commit_card(tree, CARD.replace("Send this", "Paste this"))
    commit_card(tree, CARD.replace("| 10 |", "| ten |"))
    second = commit_card(tree, SECOND)
    assert tree.ingest().exit_code == 0
    assert tree.versions("card_version, prompt, is_current, first_commit") == [
        ("1", "Plot data.csv.", 0, first),
        ("2", "Plot data.tsv.", 1, second),
    ]
    assert tree.problems() == []


def test_a_change_under_one_label_names_its_commits(tree):
    commits = [commit_card(tree, CARD), commit_card(tree, EDITED)]
    tree.write("cards/plot.md", EDITED.replace("| 20 |", "| 25 |"))
    assert tree.ingest().exit_code == 0
    (problem,) = tree.problems()
    assert (problem["path"], problem["severity"]) == ("cards/plot.md", "warning")
    for words in ("prompt and rubric", "uncommitted", *(commit[:7] for commit in commits)):
        assert words in problem["message"]


def test_runs_under_one_label_are_parted_by_their_commits(tree):
    commit_card(tree, CARD)
    before = commit_card(tree, "Unrelated.", "notes.txt")
    after = commit_card(tree, EDITED)
    recorded = [before[:7], after.upper(), "--all", "HEAD", "0000000"]
    for number, commit in enumerate(recorded, start=2):
        tree.add_run(f"{NAME}_{number}", meta=f"{META}assistant_sha: '{commit}'")
    tree.ingest()
    assert tree.rows("select card_hash from run_details order by run") == [
        *[(hash_of(CARD),), (hash_of(EDITED),)],
        *[(None,)] * 3,
    ]


def test_a_commit_taken_after_the_card_moved_on_does_not_relabel(tree):
    commit_card(tree, CARD)
    tree.add_run(meta=f"{META}commit: {commit_card(tree, SECOND)}")
    assert tree.run("card_version, card_hash") == ("1", hash_of(CARD))


def test_a_commit_on_a_merged_branch(tree):
    commit_card(tree, CARD)
    git(tree.root, "switch", "-qc", "side")
    side = commit_card(tree, EDITED)
    git(tree.root, "switch", "-q", "main")
    main = commit_card(tree, "Unrelated.", "notes.txt")
    git(tree.root, "merge", "-q", "--no-edit", "side")
    merge = git(tree.root, "rev-parse", "HEAD")
    for number, commit in enumerate((side, main, merge), start=2):
        tree.add_run(f"{NAME}_{number}", meta=f"{META}commit: {commit}")
    tree.ingest()
    assert tree.rows("select card_hash from run_details order by run") == [
        (hash_of(text),) for text in (EDITED, CARD, EDITED)
    ]


def test_history_follows_a_move_and_a_change_of_suite(tree):
    commit_card(tree, CARD, "prompts/old name é.md")
    (tree.root / "prompts/old name é.md").unlink()
    commit_card(tree, SECOND.replace("difficulty: easy", "suite: charts"), "cards/new/plot.md")
    tree.add_run()
    assert tree.run("suite, card_hash") == ("charts", hash_of(CARD))
    assert tree.versions("suite, card_version") == [("charts", "1"), ("charts", "2")]


@pytest.mark.parametrize("left", [("greet.yml", PROGRAM), ("README.md", "No cards.")])
def test_runs_of_a_deleted_card_keep_suite_and_version(tree, left):
    commit_card(tree, CARD.replace("difficulty: easy", "suite: charts"))
    (tree.root / "cards/plot.md").unlink()
    commit_card(tree, left[1], f"cards/{left[0]}")
    tree.add_run()
    assert tree.run("suite, card_version, card_hash") == ("charts", "1", hash_of(CARD))


def test_namesakes_keep_their_own_histories(tree):
    commit_card(tree, CARD.replace("difficulty: easy", "suite: charts"), "cards/a.md")
    commit_card(tree, EDITED.replace("difficulty: easy", "suite: maps"), "cards/b.md")
    tree.add_run(meta=META + "suite: maps")
    expected = [("charts", "Plot data.csv."), ("maps", "Plot data.tsv.")]
    for _ in ("with both cards", "with one deleted"):
        assert tree.run("suite, card_hash") == ("maps", hash_of(EDITED))
        assert (tree.versions("suite, prompt"), tree.problems()) == (expected, [])
        (tree.root / "cards/b.md").unlink(missing_ok=True)


def test_a_project_below_the_top_of_its_checkout(tree):
    for text in (CARD, SECOND):
        commit_card(tree, text, "team/benchmarks/prompts/plot.md")
    tree.ingest("team/benchmarks")
    assert tree.versions("suite, card_version") == [("team", "1"), ("team", "2")]


def test_deepening_a_shallow_clone_reaches_unchanged_runs(tree, tmp_path):
    tree.add_run(meta=f"{META}commit: {commit_card(tree, CARD)}")
    commit_card(tree, EDITED)
    origin = tree.root.rename(tmp_path / "origin")
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "lab")
    tree.ingest()
    git(tree.root, "fetch", "-q", "--unshallow")
    assert tree.run("card_hash") == (hash_of(CARD),)


def test_git_is_not_asked_once_for_each_run(tree, monkeypatch):
    commands = []
    run = subprocess.run
    counts = []
    for numbers in (range(2, 3), range(3, 9)):
        for number in numbers:
            commit = commit_card(tree, CARD + f"\nNote {number}.\n")
            tree.add_run(f"{NAME}_{number}", meta=f"{META}commit: {commit}")
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "run", lambda *a, **k: commands.append(a) or run(*a, **k))
            tree.ingest("", "--rebuild")
        counts.append(len(commands))
        commands.clear()
    assert counts[0] >= counts[1] > 0


def test_the_published_history_of_a_frozen_card(tree, corpus):
    files = sorted((corpus / "card-history").glob("*.md"))
    commits = [commit_card(tree, path.read_text(encoding="utf-8")) for path in files]
    tree.ingest()
    assert sorted(tree.versions("first_commit")) == sorted((commit,) for commit in commits[:3])
    (problem,) = tree.problems()
    assert [commit[:7] in problem["message"] for commit in commits] == [True, True, True, False]

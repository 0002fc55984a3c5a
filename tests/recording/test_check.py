import shutil
from pathlib import Path

import pytest
import yaml

from benchdb._cards import find_cards
from tests.recording.support import check, contents, edit, finish, line_of, new_run, scored_run
from tests.support import benchdb, commit_all, write

CHECKOUT = Path(__file__).parents[2]
PROGRAM = (
    "id: sum\nlanguages: [python]\ncaps: [IO]\ntask_prompt: Add 1 and 2.\nexpected_stdout: '3'\n"
)


def only(findings, severity="error"):
    assert [found["severity"] for found in findings] == [severity], findings
    return findings[0]


def test_the_projects_own_cards_and_runs_pass():
    assert [found for found in check(CHECKOUT) if found["severity"] == "error"] == []


def test_the_lensing_suite_has_four_cards_of_100_points():
    cards = [card for card in find_cards(CHECKOUT)[0] if card.suite == "lensing"]
    assert sorted((card.fields["mode"], card.fields["difficulty"]) for card in cards) == [
        ("assistant", "easy"),
        ("assistant", "hard"),
        ("assistant", "medium"),
        ("teacher", "easy"),
    ]
    for card in cards:
        assert sum(row.max_points for row in card.rubric) == 100
        assert {row.kind for row in card.rubric} == {"machine", "judged"}


@pytest.mark.parametrize(
    ("old", "new", "at", "cause"),
    [
        ("version: 1", "version:", "version:", "`version` is missing"),
        ("id: example", "id: a/b", "id:", "names a folder"),
        ("difficulty: easy", "difficulty: brutal", "brutal", "unknown value brutal"),
        ("mode: assistant", "added: 03/04/2026", "added", "could be"),
        ("mode: assistant", "budget: {run_seconds: 0}", "budget", "no time"),
        ("mode: assistant", f"prompt_sha256: {'a' * 64}", "sha256", "no longer has this hash"),
        ("(100 points)", "(90 points)", "(90 points)", "add up to 100 points, not the 90"),
        ("Judged (40)", "Judged (45)", "Judged", "judged rows add up to 40"),
        ("  M1:", "  J1:", "  J1:", "has no machine row"),
        ("tolerance: 0.01", "tolerance: small", "small", "not a number"),
    ],
)
def test_a_faulty_markdown_card(tree, card, old, new, at, cause):
    edit(card, old, new)
    found = only(check(tree, "--freeze"))
    assert not (tree / "VERSIONS.lock").exists()
    assert (found["path"], found["line"]) == ("cards/example.md", line_of(card, at))
    assert cause in found["message"]


@pytest.mark.parametrize(
    ("old", "new", "severity", "cause"),
    [
        ("[IO]", "[io, Disk]", "error", "unknown value Disk"),
        ("id: sum\n", "", "error", "`id` is missing"),
        ("languages: [python]\n", "", "error", "`languages` is missing"),
        ("expected_stdout: '3'\n", "", "error", "`expected_stdout` is missing"),
        ("caps", "solution: sum.py\ncaps", "error", "sum.py does not exist"),
        ("caps", "prompt: Subtract.\ncaps", "error", "unused"),
        ("task_prompt", "prompt", "warning", "Rename it to `task_prompt`"),
        ("caps", "dificulty: easy\ncaps", "warning", "meant `difficulty`"),
    ],
)
def test_a_faulty_yaml_card(tree, old, new, severity, cause):
    edit(write(tree / "cards/sum.yml", PROGRAM), old, new)
    assert cause in only(check(tree), severity)["message"]


def test_an_id_is_unique_within_its_suite(tree, card):
    copy = write(tree / "cards/more/copy.md", card.read_text())
    assert [found["path"] for found in check(tree)] == ["cards/example.md", "cards/more/copy.md"]
    edit(copy, "version: 1", "version: 3\nsuite: other")
    assert check(tree, "--freeze") == []
    assert check(tree) == []


@pytest.mark.parametrize(
    ("typed", "severity", "cause"),
    [
        ("suit: a", "warning", "meant `suite`"),
        ("artifact_cap: 10", "warning", "meant `artifact_cap_kb`"),
        ("artifact_cap_kb: lots", "error", "not a number"),
        ("stack: {pakages: [a]}", "error", "no setting here"),
        ("stack: {commands: {a: a -V | head}}", "error", "shell"),
        ("suite: [", "error", "YAML"),
    ],
)
def test_faulty_settings(tree, typed, severity, cause):
    write(tree / "benchdb.yml", f"our_own_key: 1\n{typed}\n")
    assert cause in only(check(tree), severity)["message"]


CHANGES = [
    ("radius 1", "radius 2", "prompt"),
    ("really printed", "printed", "rubric"),
    ("tolerance: 0.01", "tolerance: 0.5", "rubric"),
]


@pytest.mark.parametrize(("old", "new", "part"), CHANGES)
def test_the_lock_holds_a_version_until_it_is_raised(tree, card, old, new, part):
    check(tree, "--freeze")
    lock = tree / "VERSIONS.lock"
    frozen = write(lock, f"{lock.read_text()}# ours\n").read_text()
    edit(card, old, new)
    assert f"the {part} of example differs" in only(check(tree, "--freeze"))["message"]
    assert lock.read_text() == frozen

    edit(card, "version: 1", "version: 1.10")
    assert "--freeze" in only(check(tree))["message"]
    assert check(tree, "--freeze") == check(tree) == []
    assert lock.read_text().startswith(frozen)
    assert [entry["version"] for entry in yaml.safe_load(lock.read_text())["example"]] == [
        1,
        "1.10",
    ]


@pytest.mark.parametrize(("old", "new", "part"), CHANGES)
def test_history_holds_a_version_that_was_never_frozen(tree, card, old, new, part):
    commit_all(tree)
    edit(card, "Copy this card", "Reworded. Copy this card")
    assert check(tree) == []
    edit(card, old, new)
    commit = commit_all(tree)
    message = only(check(tree, "--freeze"))["message"]
    assert f"the {part} of example" in message
    assert commit[:7] in message
    assert not (tree / "VERSIONS.lock").exists()
    edit(card, "version: 1", "version: 2")
    only(check(tree), "warning")


def test_cited_paths_are_looked_for_in_the_workspace(tree, card, tmp_path):
    workspace = tmp_path / "project"
    write(workspace / "data/here.csv", "")
    edit(card, "datasets: []", "datasets: [data/here.csv, data/gone]")
    edit(card, "Run it,", "Read data/here.csv, data/typo.csv. See http://x/data/y and/or run it,")
    assert check(tree) == []
    findings = check(tree, "--workspace", workspace)
    assert [found["severity"] for found in findings] == ["error", "warning"]
    assert findings[0]["message"].startswith("data/gone does not exist")
    assert "data/typo.csv," in findings[1]["message"]


@pytest.mark.parametrize(
    ("doc", "agrees"),
    [
        ("```\n{}\n```", True),
        ("Try this:\n\n> {}\n\nEnjoy.", True),
        ("```\n{} Be brief.\n```", False),
        ("```\nDraw a circle.\n```", False),
        ("Nothing here.", False),
    ],
)
def test_a_prompt_must_agree_with_the_doc_that_it_mirrors(tree, card, doc, agrees):
    edit(card, "datasets: []", "mirrors: README.md#try-it")
    assert "does not exist" in only(check(tree))["message"]
    prompt = card.read_text().split("```")[1].removeprefix("text").strip()
    write(tree / "README.md", doc.format(prompt.replace("\n", " ")))
    assert ["differs" in found["message"] for found in check(tree)] == ([] if agrees else [True])


def test_a_scored_run_needs_a_transcript_and_a_judge(tree):
    run = new_run(tree)
    stub = (run / "transcript.md").read_text()
    write(finish(run) / "transcript.md", stub)
    benchdb("score", run)
    first, second = (found["message"] for found in check(tree))
    assert "no transcript" in first
    assert "no judge" in second


def test_artifacts_are_capped_run_by_run(tree):
    run = scored_run(tree)
    write(scored_run(tree) / "artifacts/a.png", "x" * 400_000)
    write(run / "artifacts/a.png", "x" * 200_000)
    write(run / "transcript.md", "words " * 200_000)
    assert check(tree) == []
    write(run / "artifacts/deep/b.png", "x" * 300_001)
    assert only(check(tree))["path"].endswith("artifacts/deep/b.png")
    edit(tree / "benchdb.yml", "kb: 500", "kb: 600")
    assert check(tree) == []


def test_an_unreadable_run_is_a_finding(tree):
    edit(scored_run(tree) / "meta.yaml", "notes:", "model: again\nnotes:")
    assert only(check(tree))["path"].endswith("meta.yaml")


def test_a_folder_that_is_no_tree_is_refused(tmp_path):
    assert benchdb("check", "--root", tmp_path).exit_code == 2


def test_ailang_has_seven_cards_that_replace_the_teaching_prompt(corpus):
    cards = (corpus / "ailang/benchmarks").iterdir()
    expected = sorted(path.name for path in cards if "prompt" in yaml.safe_load(path.read_text()))
    findings = check(corpus / "ailang")
    assert [Path(found["path"]).name for found in findings] == expected
    assert len(expected) == 7
    assert all("task_prompt" in found["message"] for found in findings)


def test_autolens_lacks_only_transcripts_and_one_lock_entry(corpus):
    tree = corpus / "autolens"
    before = contents(tree)
    findings = check(tree)
    bare = [run for run in tree.glob("runs/*/*") if not list(run.glob("transcript.*"))]
    assert sum("no transcript" in found["message"] for found in findings) == len(bare)
    assert "abell-1201-setup" in only(findings[: -len(bare)], "warning")["message"]
    assert contents(tree) == before


def test_the_published_history_has_two_unversioned_edits(corpus, tmp_path):
    (tmp_path / "cards").mkdir()
    commits = []
    for state in sorted((corpus / "card-history").glob("*.md")):
        shutil.copyfile(state, tmp_path / "cards/hard.md")
        commits.append(commit_all(tmp_path)[:7])
    message = only(check(tmp_path))["message"]
    assert [commit in message for commit in commits] == [True, True, True, False]


@pytest.mark.parametrize("solution", ["|\n  print(42)\n", "\n  python: |\n    print(42)\n"])
def test_a_solution_may_be_the_code_itself(tree, solution):
    card = 'id: double\nlanguages: [python]\ntask_prompt: Print 42.\nexpected_stdout: "42"\n'
    write(tree / "cards/double.yml", f"{card}solution: {solution}")
    assert check(tree) == []


def test_annotations_and_prices_are_checked(tree):
    write(tree / "annotations.yml", "- {date: 03/04/2026, note: An outage}\n")
    write(tree / "benchdb.yml", "prices:\n  toy-1: {input_usd_per_million: cheap}\n")
    assert [found["path"] for found in check(tree)] == ["annotations.yml", "benchdb.yml"]

import json
import shutil

import pytest

from tests.support import benchdb, rows, write
from tests.weighted.support import REVIEW_CARD, edit_json, evidence, save, score

WEIGHTS = {
    "correctness": 0.2,
    "readability": 0.25,
    "efficiency": 0.15,
    "logic_design": 0.15,
    "style_idiom": 0.1,
    "ergonomics": 0.1,
    "maintainability": 0.05,
}


@pytest.fixture
def tree(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def folder(tree):
    return tree / "reviews" / "toy"


@pytest.fixture
def ingest(tree, tmp_path):
    def run(columns="status, score", source=tree):
        db = tmp_path / "results.db"
        assert benchdb("ingest", source, "--db", db).exit_code in (0, 1)
        runs = rows(db, f"select {columns} from run_details order by run")
        problems = rows(db, "select severity || ': ' || message as text from problems")
        return [tuple(run.values()) for run in runs], [row["text"] for row in problems]

    return run


def their_scorecard(folder):
    dimensions = [{"dim": name, "weight": weight, "score": 5} for name, weight in WEIGHTS.items()]
    content = {"lecture": "toy", "branch": "faster-toy", "weighted_total_out_of_5": 5.0}
    content |= {"verdict": "merge", "no_conversion": False, "dimensions": dimensions}
    return write(folder / "results" / "scorecard.json", json.dumps(content))


def test_published_scorecards(corpus, ingest, tmp_path):
    runs, problems = ingest("suite, model, date, points, score", corpus / "quantecon")
    assert runs == [
        ("quantecon", "update_ge_arrow", None, 2.85, pytest.approx(57)),
        ("quantecon", "update_markov_asset", None, 2.25, pytest.approx(45)),
    ]
    assert problems == []
    points = rows(
        tmp_path / "results.db", "select points from rubric_scores order by run, position"
    )
    assert [row["points"] for row in points] == [3, 2, 2, 4, 2, 5, 3, 1, 2, 2, 3, 4, 3, 2]


def test_a_review_is_pending_then_scored_then_stale(tree, folder, ingest, tmp_path):
    (tree / "cards").mkdir(parents=True)
    shutil.copy(REVIEW_CARD, tree / "cards")
    columns = "run, card_version, is_current, model, variant, date, status, score"
    identity = (
        "acceleration-review/toy/faster-toy",
        "1",
        1,
        "faster-toy",
        "toy",
        None,
    )
    save(folder, evidence(fragile_protocol=True))
    assert ingest(columns) == ([(*identity, "pending", None)], [])

    score(folder, evidence(fragile_protocol=True))
    assert ingest(columns) == ([(*identity, "scored", 96)], [])
    criteria = rows(tmp_path / "results.db", "select criterion, weight from rubric_scores")
    assert {row["criterion"]: row["weight"] for row in criteria} == WEIGHTS

    save(folder, evidence(builds=False))
    runs, (problem,) = ingest(columns)
    assert runs == [(*identity, "pending", None)]
    assert problem.startswith("error: the evidence changed after it was scored")


def test_saving_evidence_in_another_layout_leaves_it_scored(folder, ingest):
    score(folder, evidence())
    text = json.dumps(evidence(), sort_keys=True, indent="\t").replace("25.0", "25")
    (folder / "evidence.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert ingest() == ([("scored", 100)], [])


def test_an_edited_total_is_recomputed_and_both_are_named(folder, ingest):
    score(folder, evidence(fragile_protocol=True))
    edit_json(folder / "scorecard.json", lambda content: content.update(total=4.95))
    runs, (problem,) = ingest()
    assert runs == [("scored", 96)]
    assert "stored as 4.95, but its dimensions give 4.8" in problem


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content["dimensions"].pop(), "add up to 0.95"),
        (lambda content: content["dimensions"][0].update(score=9), "out of range"),
        (lambda content: content.update(format_version=2), "Upgrade benchdb"),
        (lambda content: content.clear(), "is not the scorecard"),
    ],
)
def test_a_damaged_scorecard_is_left_out_aloud(folder, ingest, damage, message):
    score(folder, evidence())
    edit_json(folder / "scorecard.json", damage)
    runs, (problem,) = ingest()
    assert runs == []
    assert message in problem


def test_their_scorecard_is_checked_against_its_evidence(folder, ingest):
    their_scorecard(save(folder, evidence()))
    assert ingest() == ([("scored", 100)], [])
    save(folder, evidence(as_used_speedup=2))
    _, (problem,) = ingest()
    assert "efficiency is 5 here and 4 by the evidence" in problem


def test_overlapping_sources_count_a_review_once(folder, ingest):
    their_scorecard(save(folder, evidence()))
    ingest()
    runs, (problem,) = ingest(source=folder)
    assert runs == [("scored", 100)]
    # Each source names the suite after its own folder.
    assert problem.startswith("warning: this is a copy with another suite")


def test_ours_replaces_theirs_as_one_run(folder, ingest):
    theirs = their_scorecard(folder)
    score(folder, evidence(as_used_speedup=2))
    assert ingest() == ([("scored", 97)], [])
    assert theirs.exists()


def test_a_scorecard_stands_without_its_evidence(tree, folder, ingest):
    score(folder, evidence() | {"date": "5 March 2026", "judge": "judge-x"})
    (folder / "evidence.json").unlink()
    their_scorecard(tree / "other")
    assert ingest("model, date, judge, score") == (
        [("faster-toy", "2026-03-05", "judge-x", 100), ("faster-toy", None, None, 100)],
        [],
    )


def test_files_that_only_share_the_names_are_passed_over(tree, folder, ingest):
    score(folder, evidence())
    write(tree / "audit" / "evidence.json", '{"exhibits": []}')
    write(tree / "audit" / "scorecard.json", '{"checks": []}')
    assert ingest() == ([("scored", 100)], [])


def test_a_run_folder_keeps_its_own_model(tree, ingest):
    (tree / "cards").mkdir(parents=True)
    shutil.copy(REVIEW_CARD, tree / "cards")
    benchdb(
        "new-run", "acceleration-review", "--model", "ada-1", "--harness", "cli", "--root", tree
    )
    (run,) = (tree / "runs" / "acceleration-review").iterdir()
    assert ingest() == ([("pending", None)], [])
    save(run, evidence(fragile_protocol=True))
    assert benchdb("score", run, "--root", tree).exit_code == 0
    assert ingest("suite, model, score, outcome") == ([("acceleration", "ada-1", 96, "merge")], [])

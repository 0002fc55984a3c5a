import json
import os
import shutil
from pathlib import Path

import pytest

from tests.recording.support import (
    check,
    contents,
    edit,
    finish,
    line_of,
    meta_of,
    new_run,
    scored_run,
)
from tests.support import benchdb, commit_all, rows, write

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def run(tree):
    return finish(new_run(tree))


def score(*arguments):
    result = benchdb("score", *arguments, "--format", "json")
    return result.exit_code, json.loads(result.stdout)


def test_totals_reach_meta_and_the_database(tree, run):
    status, result = score(run, "--judge", "no")
    assert (status, result["score"], result["findings"]) == (0, 87.5, [])
    assert meta_of(run)["score"] == {"machine": 60, "judged": 27.5, "total": 87.5, "judge": "no"}
    assert meta_of(run)["status"] == "complete"
    assert "area = 3.14, expected 3.14159 ± 0.01" in (run / "score.md").read_text()
    assert check(tree) == []
    benchdb("ingest", tree, "--db", tree / "results.db")
    found = rows(tree / "results.db", "select score, judge from run_details")
    assert found == [{"score": 87.5, "judge": "no"}]

    before = contents(run)
    assert score(run) == (status, result)
    assert contents(run) == before


def test_a_rewrite_changes_only_status_and_score(run):
    typed = (
        "# By the night shift\n"
        "Benchmark: example  # the easy one\n"
        "model: no\n"
        "harness: 'toy-agent'\n"
        "batch: 1.10\n"
        "commit: 0123456\n"
        "parent: 12e4567\n"
        "date: 2026-03-02\n"
        "ours:\n"
        "  - {a: 1_000, b: null, c: ~, d: 0x1F, e: True}\n"
        "Status: pending  # for now\n"
        "score:\n"
        "  total: '0'\n"
        "  # who judged\n"
        "  judge: toy-judge\n"
        "notes: |\n"
        "  Two lines,\n"
        "  kept é.\n"
    )
    write(run / "meta.yaml", typed).chmod(0o640)
    assert score(run)[0] == 0
    expected = typed.replace("pending  #", "complete #").replace("'0'", "87.5")
    expected = expected.replace("notes:", "  machine: 60.0\n  judged: 27.5\nnotes:")
    assert (run / "meta.yaml").read_text() == expected
    assert (run / "meta.yaml").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("stored", ["", "score:\n", "score: 3\n", "score: {total: 3, mine: x}\n"])
def test_each_shape_of_a_stored_score_is_brought_up_to_date(run, stored):
    write(run / "meta.yaml", f"benchmark: example\nmodel: m\nharness: h\nstatus: failed\n{stored}")
    assert score(run)[0] == 0
    assert (meta_of(run)["score"]["total"], meta_of(run)["status"]) == (87.5, "failed")


def test_a_failed_write_leaves_meta_whole(run, monkeypatch):
    score(run)
    before = contents(run)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    assert benchdb("score", run, "--judge", "toy-judge").exit_code == 2
    assert contents(run) == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("| 25 | 20 |", "| 25 |  |", "J1 has no award"),
        ("| 25 | 20 |", "| 25 | 26 |", "above its maximum"),
        ("| 25 | 20 |", "| 25 | -1 |", "below 0"),
        ("| 25 | 20 |", "| 25 | good |", "not a number"),
        ("| 25 | 20 |", "| 50 | 20 |", "on the card out of 25"),
        ("| J1 |", "| J9 |", "J9 is not on the card"),
    ],
)
def test_a_faulty_row_is_refused_at_its_line(run, old, new, cause):
    line = line_of(run / "score.md", old)
    edit(run / "score.md", old, new)
    before = (run / "meta.yaml").read_bytes()
    status, result = score(run)
    assert (status, result["score"], result["findings"][0]["line"]) == (1, None, line)
    assert cause in result["findings"][0]["message"]
    assert (run / "meta.yaml").read_bytes() == before


def test_a_deleted_row_cannot_raise_the_score(tree):
    run = scored_run(tree)
    edit(run / "score.md", "| J2 |", "<!-- | J2 |")
    edit(run / "score.md", "output |", "output | -->")
    assert "J2 is missing" in benchdb("score", run).stderr
    assert any("J2 is missing" in found["message"] for found in check(tree))


def test_a_check_follows_the_files_and_keeps_a_remark(run):
    edit(run / "score.md", "| 40 |  |  |", r"| 40 |  | see a\|b |")
    assert score(run)[1]["machine"] == 60
    write(run / "artifacts/result.json", json.dumps({"area": "x | 40 | `<b>`\n| J7 |"}))
    status, result = score(run, "--judge", "toy-judge")
    assert (status, result["machine"], result["max_points"]) == (0, 20, 100)
    assert "was awarded 40; its check gives 0" in result["findings"][0]["message"]
    assert (run / "score.md").read_text().count(r"| 40 | 0 | see a\|b Checked:") == 1
    assert score(run)[1]["findings"] == []


def test_a_typed_award_against_its_check_is_refused_and_kept(tree):
    run = finish(new_run(tree), area=3)
    edit(run / "score.md", "| 40 |  |  |", "| 40 | 40 | Checked: by eye |")
    assert score(run)[0] == 1
    assert "| 40 | 40 | Checked: by eye |" in (run / "score.md").read_text()


def test_a_run_is_scored_by_its_own_version_of_the_card(tree, card, run):
    commit_all(tree)
    edit(card, "version: 1", "version: 2")
    edit(card, "equals: 3.14159", "equals: 12.566")
    edit(card, "| J2 |", "| J3 |")
    assert score(run)[1]["score"] == 87.5


def test_a_lost_version_is_not_scored_by_todays_checks(card, run):
    edit(card, "equals: 3.14159", "equals: 12.566")
    result = benchdb("score", run)
    assert result.exit_code == 1
    assert "another hash than version 1" in result.stderr
    assert "M2 has no award" in result.stderr
    edit(card, "version: 1", "version: 2")
    assert "not in this tree or its history" in benchdb("score", run).stderr


def test_one_bad_run_does_not_stop_the_others(tree, run):
    broken, erred = new_run(tree), new_run(tree)
    edit(erred / "meta.yaml", "status: pending", "status: error")
    status, results = score(broken, run, erred)
    assert status == 1
    assert [(r["status"], r["score"]) for r in results] == [
        (None, None),
        ("scored", 87.5),
        ("error", None),
    ]
    assert benchdb("score", tree / "runs").exit_code == 2


def test_a_sheet_saved_on_windows_with_other_columns(run):
    sheet = (
        "\ufeff| **Awarded** | # | Evidence | Max |\r\n|--|--|--|--|\r\n| | m1 | | 20\r\n"
        "| | M2 | `a|b` | 40 |\r\n| 20/25 | J1 | x | 25 |\r\n| 7.5 | J2 | y | 15 |\r\n"
    )
    (run / "score.md").write_bytes(sheet.encode())
    assert score(run)[1]["score"] == 87.5


def test_published_runs_keep_their_totals_and_their_bytes(corpus, tmp_path):
    shutil.copytree(corpus / "autolens", tmp_path / "copy", copy_function=shutil.copyfile)
    before = contents(tmp_path)
    status, results = score(*sorted(tmp_path.glob("copy/runs/*/*")))
    assert status == 0
    assert [r["score"] for r in results] == [98, 97, 100, 13, 13, 0, 0, 100, 0, 0, 0, 100, 0, 0, 0]
    assert contents(tmp_path) == before


def test_a_weighted_card_is_opened_and_scored_from_evidence(corpus, tree):
    shutil.copy(CHECKOUT / "cards/acceleration-review.md", tree / "cards")
    run = new_run(tree, card="acceleration-review")
    assert not (run / "score.md").exists()
    assert benchdb("score", run).exit_code == 1
    [evidence] = (
        path for path in corpus.glob("quantecon/**/evidence.json") if "arrow" in str(path)
    )
    shutil.copyfile(evidence, run / "evidence.json")
    assert score(run)[1]["total"] == 2.85
    assert meta_of(run)["status"] == "complete"
    assert check(tree) == []


def test_line_ends_and_byte_order_marks_stay_as_saved(tree):
    plain, windows = finish(new_run(tree)), finish(new_run(tree))
    shutil.copy(plain / "meta.yaml", windows)

    def as_on_windows(path):
        return b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")

    for name in ("meta.yaml", "score.md"):
        (windows / name).write_bytes(as_on_windows(windows / name))
    assert benchdb("score", plain, windows, "--judge", "toy-judge").exit_code == 0
    assert meta_of(plain)["score"]["total"] == 87.5
    for name in ("meta.yaml", "score.md"):
        assert (windows / name).read_bytes() == as_on_windows(plain / name)


def test_an_endless_expression_is_stopped_and_awards_nothing(tree, card, monkeypatch):
    monkeypatch.setattr("benchdb._execute.record.check_kinds._MATCH_SECONDS", 0.3)
    edit(card, "exists: artifacts/*.py", "file: artifacts/log\n    matches: ^(a+)+$")
    run = finish(new_run(tree))
    write(run / "artifacts/log", "a" * 80 + "!")
    before = contents(run)
    result = benchdb("score", run)
    assert result.exit_code == 1
    assert f"example.md:{line_of(card, 'matches')}: error: `matches` gave no" in result.stderr
    assert contents(run) == before

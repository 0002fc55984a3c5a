"""People and model judges correct runs after the fact. All runs are synthetic."""

import json
import sqlite3
from contextlib import closing

import pytest

from benchdb._core.annotations import append_to_annotations, read_annotations
from benchdb._core.errors import InputError
from benchdb._core.reviews import CauseName, Review
from benchdb._store.reviewed_runs import with_row
from tests.failures.support import case, causes, ingested, log
from tests.support import benchdb, rows, write


def run(card):
    return f"bot/day-1/{card}/1"


@pytest.fixture
def root(tmp_path):
    cases = [
        case("a", {"passed": True, "faithfulness": 0.9}),
        case("b", {"passed": False, "faithfulness": 0.8}),
        case("c", False, error="NameError: name 'show' is not defined"),
        case("d", False, error="NameError: name 'print' is not defined"),
    ]
    log(tmp_path, 1, cases)
    ingested(tmp_path)
    return tmp_path


def mean(db):
    return rows(db, "select mean from overall")[0]["mean"]


def test_a_correction_changes_the_figure_survives_a_rebuild_and_can_be_undone(root):
    append_to_annotations(root, Review(run=run("b"), verdict=True, metrics={"faithfulness": 0.5}))
    for options in ((), ("--rebuild",)):
        db = ingested(root, *options)
        assert (mean(db), causes(db)["b"]) == (50, None)
        said = rows(db, "select metric, value, recorded_value, reviewer from reviews order by 1")
        assert [tuple(row.values()) for row in said] == [
            ("faithfulness", 0.5, 0.8, "person"),
            ("passed", 1, 0, "person"),
        ]
    stored = db.read_bytes()
    assert ingested(root).read_bytes() == stored

    (root / "annotations.yml").unlink()
    assert (mean(ingested(root)), causes(db)["b"]) == (25, "wrong answer")
    assert rows(db, "select * from reviews") == []


def test_a_correction_follows_its_row_into_a_renamed_file_and_folder(tmp_path):
    """With no answer, nothing carries it to another row."""
    team = tmp_path / "team"
    for day in (1, 2):
        write(team / f"2026-03-0{day}.csv", "card,passed\na,false\na,false\nb,false\n")
    db = ingested(team)
    said = "select date, card from run_details where score"
    [repeat] = rows(db, "select run from runs where run like '%-2' and date = '2026-03-02'")
    with closing(sqlite3.connect(db)) as connection:
        append_to_annotations(team, with_row(connection, Review(run=repeat["run"], verdict=True)))
    db.unlink()
    clone = team.rename(tmp_path / "clone")
    second = (clone / "2026-03-02.csv").rename(clone / "2026-03-02-nightly.csv")

    db = ingested(clone)
    assert rows(db, said) == [{"date": "2026-03-02", "card": "a"}]
    assert rows(db, "select * from problems") == []

    second.unlink()
    assert rows(ingested(clone), said) == []
    assert "matches no run" in rows(db, "select message from problems")[0]["message"]


def test_a_correction_outlasts_an_edit_of_the_runs_file(root):
    append_to_annotations(root, Review(run=run("b"), verdict=True))
    ingested(root)
    path = root / "runs/1-.jsonl"
    path.write_text(path.read_text().replace("0.8", "0.7"))
    assert mean(ingested(root)) == 50


def test_causes_are_named_merged_and_renamed(root):
    both = tuple(causes(root / "results.db")[card] for card in "cd")
    append_to_annotations(root, CauseName(causes=both, name="missing builtins"))
    append_to_annotations(root, Review(run=run("b"), cause="forgot the units", label="check"))
    db = ingested(root)
    listed = "select cause, runs from failure_causes"
    assert [tuple(row.values()) for row in rows(db, listed)] == [
        ("missing builtins", 2),
        ("forgot the units", 1),
    ]
    append_to_annotations(root, CauseName(causes=("missing builtins",), name="prelude"))
    assert causes(ingested(root))["d"] == "prelude"
    (root / "annotations.yml").unlink()
    assert causes(ingested(root))["d"] == both[1]


def test_a_model_adds_a_metric_and_a_person_overrules_it(root):
    entries = [
        Review(run=run(card), metrics={"polite": True}, cause="rude", by="owl", is_by_model=True)
        for card in "ab"
    ]
    write(root / "judgements/1.jsonl", "\n".join(json.dumps(one.to_entry()) for one in entries))
    write(root / "annotations.yml", f"- run: {run('a')}\n  metrics: {{polite: fail}}\n")
    db = ingested(root)
    polite = rows(db, "select value from measurements where metric = 'polite' order by run")
    assert [row["value"] for row in polite] == [0, 1]
    assert (mean(db), causes(db)["b"]) == (25, "rude (model-labelled)")


def test_judge_agreement_shows_errors_that_cancel(root):
    for card, verdict in (("a", False), ("b", True), ("c", False), ("d", False)):
        append_to_annotations(root, Review(run=run(card), verdict=verdict))
    (row,) = rows(ingested(root), "select * from judge_agreement where card is null")
    assert (row["judge_a"], row["judge_b"]) == ("person", "recorded")
    assert [row[key] for key in ("runs", "agreement", "bias", "a_higher", "b_higher")] == [
        *(4, 0.5, 0, 1, 1)
    ]


@pytest.mark.parametrize(
    ("entry", "status", "said"),
    [
        ("{run: nobody, verdict: pass}", 0, "matches no run"),
        ("{run: bot/day-1/b/1, verdict: maybe}", 1, "Write pass or fail"),
        ("{model: heron, verdict: pass}", 1, "model"),
        ("{run: bot/day-1/b/1, metrics: {passed: .nan}}", 1, "is no measurement"),
        ("{run: bot/day-1/b/1, metrics: {faithfulness: 80}}", 1, "outside"),
    ],
)
def test_a_faulty_review_is_named_and_changes_nothing(root, entry, status, said):
    before = rows(root / "results.db", "select * from measurements")
    write(root / "annotations.yml", f"- {entry}\n")
    result = benchdb("ingest", root, "--db", root / "results.db")
    assert (result.exit_code, said in result.output) == (status, True), result.output
    assert rows(root / "results.db", "select * from measurements") == before


@pytest.mark.parametrize(
    "text",
    ["# Ours\n- date: 2026-01-01\n  note: Outage", "annotations:\n  - {model: a, note: b}\n", ""],
)
def test_an_entry_is_appended_as_text_and_the_rest_stays(tmp_path, text):
    path, label = write(tmp_path / "annotations.yml", text), "no\n- run: x # “y”"
    append_to_annotations(tmp_path, Review(run="007", label=label))
    entries, problems = read_annotations(tmp_path)
    assert path.read_text().startswith(text)
    assert (entries[-1].run, entries[-1].label, problems) == ("007", label, [])


def test_an_appended_entry_keeps_the_line_ends_and_permissions_of_the_file(tmp_path):
    path, typed = tmp_path / "annotations.yml", b"\xef\xbb\xbf- model: a\r\n  note: b\r\n"
    path.write_bytes(typed)
    path.chmod(0o664)
    append_to_annotations(tmp_path, Review(run="r", verdict=True))
    assert path.read_bytes() == typed + b"- run: r\r\n  verdict: pass\r\n"
    assert path.stat().st_mode & 0o777 == 0o664


def test_a_judges_note_that_ends_in_half_an_emoji_is_stored(root):
    entry = Review(run=run("a"), metrics={"polite": True}, note="Kind \ud83d", is_by_model=True)
    write(root / "judgements/1.jsonl", json.dumps(entry.to_entry()))
    assert rows(ingested(root), "select note from reviews") == [{"note": "Kind \ufffd"}]


def test_a_file_that_cannot_take_an_entry_is_left_alone(tmp_path):
    path = write(tmp_path / "annotations.yml", "[{model: a, note: b}]")
    with pytest.raises(InputError, match="no entry can be added"):
        append_to_annotations(tmp_path, Review(run="r", verdict=True))
    assert path.read_text() == "[{model: a, note: b}]"


@pytest.mark.parametrize(
    ("recorded", "verdicts", "corrected"),
    [
        ({}, [True], {"helpfulness": 1}),
        ({}, [False], {}),
        ({}, [True, False], {}),
        ({"helpfulness": 1}, [False], {"verdict": 0}),
        ({"helpfulness": 1}, [False, True], {"verdict": 1}),
        ({"faithfulness": 0.2}, [True], {"helpfulness": 1, "verdict": 1}),
        ({"faithfulness": 0.2}, [True, False], {"verdict": 0}),
    ],
)
def test_with_no_main_metric_a_verdict_sets_those_that_pass_or_fail(
    tmp_path, recorded, verdicts, corrected
):
    recorded = {"correct": 1, "helpfulness": 0, "faithfulness": 0.9} | recorded
    flags = {name: bool(recorded[name]) for name in ("correct", "helpfulness")}
    log(tmp_path, 1, [case("a", recorded | flags)])
    for verdict in verdicts:
        append_to_annotations(tmp_path, Review(run=run("a"), verdict=verdict))
    for options in ((), ("--rebuild",)):
        db = ingested(tmp_path, *options)
        measured = rows(db, "select metric, value from measurements")
        assert {one["metric"]: one["value"] for one in measured} == recorded | corrected
        assert (causes(db)["a"] is None) == verdicts[-1]


def test_a_verdict_on_one_run_of_the_base_is_not_asked_of_the_head(tmp_path):
    for day in (1, 2):
        log(tmp_path, day, [case(card, {"correct": True, "helpfulness": True}) for card in "abcd"])
    append_to_annotations(tmp_path, Review(run=run("a"), verdict=False))
    options = "--gate", "--format", "json", "--db", ingested(tmp_path)
    result = benchdb("compare", "batch:day-1", "batch:day-2", *options)
    compared = [one["metric"] for one in json.loads(result.stdout)["metrics"]]
    assert (result.exit_code, compared) == (0, ["correct", "helpfulness"])

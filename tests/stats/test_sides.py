import json
import shutil
from contextlib import closing

import pytest

from benchdb._analysis.comparisons.comparison import compare_selections
from benchdb._analysis.selection import Selection
from benchdb._core.errors import BenchdbError
from benchdb._store.database import open_for_reading
from tests.stats.support import card_file, cards, compared, gate, ingested, record
from tests.support import benchdb, commit_all, git, write

LATER = "2026-01-02"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Six cards that passed in the batch "good", in the current folder."""
    root = record(tmp_path / "tree", cards(6, [100]), batch="good")
    monkeypatch.chdir(root)
    return root


def break_it(tree):
    record(tree, cards(6, [0]), batch="bad", day=LATER)


@pytest.mark.parametrize(
    "sides",
    [
        ("batch:good", "batch:bad"),
        (" Batch: good", "BATCH:bad"),
        ("date:2026-01-01", "date:2026-01-02..2026-01-09"),
        ("date:..1 Jan 2026", "date:2026/1/2.."),
        ("batch:good", "."),
        ("date:2026-01-01..2026-01-02", "batch:bad"),
    ],
)
def test_selectors(tree, sides):
    break_it(tree)
    ingested(tree)
    found = compared(*sides)
    assert (found["verdict"], found["delta"], found["p"]) == ("regression", -100, 1 / 64)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["batch:god", "batch:good"], "no batch `god`. Choose from: good"),
        (["batch:good", "batch:good", "--model", "elder"], "no model `elder`"),
        (["nowhere", "."], "neither a file, a folder nor a selector"),
        (["batch:", "."], "neither a file, a folder nor a selector"),
        (["date:03/04/2026", "."], "not one clear day"),
        (["date:2026-02-01..2026-01-01", "."], "ends before it starts"),
        (["batch:good", "date:2030-01-01"], "has no runs"),
        (["batch:good", ".", "--db", "absent.db"], "no such database"),
        (["ref:main", "."], "not in a git checkout"),
        (["baseline:../up", "."], "cannot name a baseline"),
        ([".", "baseline:absent"], "No baseline is saved yet"),
    ],
)
def test_a_wrong_call_is_refused(tree, arguments, message):
    ingested(tree)
    result = benchdb("compare", *arguments, "--gate")
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("base", ["empty", "baseline:unsaved", "date:2020-01-01"])
def test_a_base_with_nothing_in_it_is_no_baseline(tree, base):
    (tree / "empty").mkdir()
    ingested(tree)
    found = compared(base, ".")
    assert found["verdict"] == "no-baseline"
    assert {card["status"] for card in found["unpaired"]} == {"new"}
    assert gate(base, ".") == (int(base != "baseline:unsaved"), 1)


def test_two_folders_leave_no_file_behind(tree):
    other = shutil.copytree(tree, tree.parent / "other")
    files = set(tree.parent.rglob("*"))
    found = compared(tree, other)
    assert found["verdict"] == "no-change"
    assert "nothing new was tested" in found["warnings"][0]
    assert set(tree.parent.rglob("*")) == files


def test_a_later_copy_of_a_tree_is_judged_on_its_own_runs(tree):
    earlier = shutil.copytree(tree, tree.parent / "earlier")
    break_it(tree)
    found = compared(earlier, tree)
    assert (found["delta"], found["head"]["runs"]) == (-100, 6)
    assert "6 runs on both sides" in found["notes"][0]


def test_different_runs_that_share_their_names_all_count(tree):
    other = record(tree.parent / "other", cards(6, [100]) | cards(3, [0]), batch="good")
    found = compared(tree, other)
    assert (found["delta"], found["head"]["paired_runs"]) == (-50, 6)


def test_two_folders_of_one_model_each_compare_those_models(tree):
    other = record(tree.parent / "other", cards(6, [0]), model="birch")
    found = compared(tree, other)
    assert found["verdict"] == "regression"
    assert "compares alder with birch" in found["notes"][0]
    benchdb("baseline", "save", "main", ".")
    db = ingested(other)
    for head in (other, "batch:2026-01-01"):
        found = compared("baseline:main", head, "--db", db)
        assert (found["verdict"], found["delta"]) == ("regression", -100)
        assert found["reason"].startswith("alder scores 100 points higher than birch.")


def test_a_ref_is_compared_with_the_runs_added_since(tree):
    card_file(tree, "card-00", "Add two numbers.")
    commit_all(tree)
    assert compared("ref:main", ".")["verdict"] == "inconclusive"
    break_it(tree)
    status = git(tree, "status", "--porcelain")
    assert compared("ref:main", ".")["delta"] == -100
    assert git(tree, "status", "--porcelain") == status
    commit_all(tree)
    shutil.rmtree(tree / "runs")
    assert compared("ref:main~1", "ref:main")["delta"] == -100
    result = benchdb("compare", "ref:--all", "ref:main")
    assert (result.exit_code, "knows no commit" in result.stderr) == (2, True)


def test_a_ref_below_the_top_of_a_checkout_reads_only_its_own_folders(tree):
    write(tree / "benchdb.yml", "suite: nested\n")
    record(tree / "fixtures", cards(6, [0]), day="2025-01-01")
    git(tree.parent, "init", "--quiet")
    git(tree.parent, "commit", "--allow-empty", "--quiet", "--message", "Start")
    first = git(tree.parent, "rev-parse", "HEAD")
    commit_all(tree.parent)
    break_it(tree)
    assert compared("ref:HEAD", tree, "--root", tree)["delta"] == -100
    assert compared(f"ref:{first}", tree)["verdict"] == "no-baseline"


def test_a_ref_counts_from_its_last_detected_change(tree):
    record(tree, cards(6, [0, 0, 0]), day="2025-12-01")
    record(tree, cards(6, [100, 100]), batch="good")
    commit_all(tree)
    break_it(tree)
    found = compared("ref:HEAD", ".")
    assert (found["delta"], found["base"]["runs"], found["head"]["runs"]) == (-100, 18, 6)


def test_a_baseline_outlives_its_runs_and_the_database(tree):
    card_file(tree, "card-00", "Add two numbers.")
    db = ingested(tree)
    assert benchdb("baseline", "save", "main", "batch:good").exit_code == 0
    saved = (tree / "baselines/main.jsonl").read_bytes()
    assert benchdb("ingest", "--rebuild").exit_code == 0
    assert benchdb("baseline", "save", "main", "batch:good").exit_code == 0
    assert (tree / "baselines/main.jsonl").read_bytes() == saved
    assert str(tree).encode() not in saved

    shutil.rmtree(tree / "runs")
    db.unlink()
    break_it(tree)
    assert compared("baseline:main", ".")["p"] == 1 / 64
    ingested(tree)
    assert compared("baseline:main", "batch:bad")["p"] == 1 / 64
    (listed,) = json.loads(benchdb("baseline", "list", "--format", "json").stdout)
    assert (listed["name"], listed["cards"], listed["runs"]) == ("main", 6, 6)


def test_runs_older_than_a_baseline_are_not_its_head(tree):
    record(tree, cards(6, [100]), day="2025-12-01")
    ingested(tree)
    benchdb("baseline", "save", "main", "batch:good")
    break_it(tree)
    assert compared("baseline:main", ".")["delta"] == -100


def test_a_baseline_reads_the_same_after_windows_saved_it(tree):
    benchdb("baseline", "save", "main", ".")
    break_it(tree)
    expected, path = compared("baseline:main", "."), tree / "baselines/main.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert compared("baseline:main", ".") == expected


@pytest.mark.parametrize(
    ("old", "new", "message", "can_be_replaced"),
    [
        ('"format_version":2', '"format_version":3', "Upgrade benchdb", False),
        ("baseline_of", "other", "not a benchdb baseline", False),
        ('"score":100.0', '"score":"all"', "jsonl:3: this line is not as benchdb wrote it", True),
        ('"score":100.0', '"score":NaN', "not as benchdb wrote it", True),
        ('"score":100.0', '"score":', "jsonl:3: this line is not JSON", True),
        ('{"setup":0,"v', '<<<<<<< ours\n{"setup":0,"v', "merge-conflict", True),
    ],
)
def test_a_damaged_baseline_is_refused(tree, old, new, message, can_be_replaced):
    benchdb("baseline", "save", "main", ".")
    path = tree / "baselines/main.jsonl"
    path.write_text(path.read_text().replace(old, new))
    result = benchdb("compare", "baseline:main", ".")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert benchdb("baseline", "list").exit_code == 1
    assert benchdb("baseline", "save", "main", ".").exit_code == (0 if can_be_replaced else 2)


def test_a_baseline_needs_a_scored_run(tree):
    errors = record(tree.parent / "errors", cards(2, [None]))
    assert benchdb("baseline", "save", "main", errors).exit_code == 2
    assert not (tree / "baselines").exists()


def test_a_ref_in_a_shallow_clone_and_from_a_git_hook(tree, monkeypatch):
    commit_all(tree)
    commit_all(tree)
    clone = tree.parent / "clone"
    git(tree, "clone", "--quiet", "--depth=1", tree.as_uri(), clone)
    break_it(clone)
    index = (clone / ".git/index").read_bytes()
    monkeypatch.setenv("GIT_DIR", str(clone / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(clone / ".git/index"))
    assert compared("ref:origin/main", clone, "--root", clone)["delta"] == -100
    assert (clone / ".git/index").read_bytes() == index


def test_a_server_can_refuse_a_side_of_too_many_runs(tree):
    record(tree, cards(6, [0]), day=LATER, batch="bad")
    sides = Selection(batch="good"), Selection(batch="bad")
    with closing(open_for_reading(ingested(tree))) as connection:
        assert compare_selections(connection, *sides, most_runs=6).delta == -100
        with pytest.raises(BenchdbError, match="batch:good has more than 5 runs"):
            compare_selections(connection, *sides, most_runs=5)


@pytest.mark.parametrize(
    "call", ["compare batch:good date:2026-01-01", "baseline save main batch:good", "changes"]
)
def test_damage_deep_in_the_database_is_explained(tree, call):
    db = ingested(tree)
    with closing(open_for_reading(db)) as connection:
        (size,) = connection.execute("pragma page_size").fetchone()
        query = "select rootpage from sqlite_master where name in ('runs', '_changes')"
        pages = connection.execute(query).fetchall()
    with db.open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(b"\7" * size)
    result = benchdb(*call.split())
    assert result.exit_code == 2
    assert "it is damaged" in result.stderr


def test_a_baseline_lists_what_narrowed_it(tree):
    assert benchdb("baseline", "save", "main", ".", "--card", "card-01").exit_code == 0
    [saved] = json.loads(benchdb("baseline", "list", "--format", "json").stdout)
    assert (saved["selector"], saved["runs"]) == (". --card=card-01", 1)


def test_one_cards_changes_do_not_deny_the_suites(tree):
    ingested(record(tree, cards(6, [0] * 3), day=LATER))
    assert "fell from 100.0 to 0.0" in benchdb("changes").stdout
    assert "fell from 100.0 to 0.0" in benchdb("changes", "--card", "card-01").stdout


def _table(path, passes, day=""):
    lines = (f"alder,card-{card},{passed},{day}\n" for card, passed in enumerate(passes))
    before = path.read_text() if day and path.exists() else "model,task,passed,date\n"
    write(path, before + "".join(lines))


@pytest.mark.parametrize("failures", [1, 6])
def test_a_table_that_was_written_anew_keeps_its_equal_rows(tmp_path, monkeypatch, failures):
    monkeypatch.chdir(tmp_path)
    _table(tmp_path / "scores.csv", [1] * 20)
    commit_all(tmp_path)
    _table(tmp_path / "scores.csv", [0] * failures + [1] * (20 - failures))
    found = compared("ref:main", ".")
    assert (found["delta"], found["paired_cards"]) == (-5 * failures, 20)


def test_a_copy_of_a_table_is_judged_on_the_rows_appended_to_it(tmp_path):
    for side in ("old", "new"):
        _table(tmp_path / side / "scores.csv", [1] * 6, "2026-01-01")
    _table(tmp_path / "new/scores.csv", [0] * 6, LATER)
    assert compared(tmp_path / "old", tmp_path / "new")["delta"] == -100


def test_a_ref_has_its_annotations_under_either_name(tree):
    record(tree, cards(6, [0]), batch="outage")
    write(tree / "annotations.yaml", "- {batch: outage, note: No credit, exclude: true}\n")
    commit_all(tree)
    other = record(tree.parent / "other", cards(6, [100]), day=LATER)
    assert "excluded by an annotation" in compared("ref:main", other)["notes"][0]

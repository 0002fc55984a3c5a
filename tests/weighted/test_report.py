import json
import os
import shutil

import pytest

from benchdb._core.errors import InputError
from benchdb._core.writing import write_atomically
from tests.support import benchdb, commit_all, rows, write
from tests.weighted.support import native_run


@pytest.fixture
def tree(tmp_path, monkeypatch):
    root = tmp_path / "project"
    write(root / "benchdb.yml", "suite: toy\n")
    native_run(root, "z", score=40, date="2026-01-01", judge="judge-x")
    native_run(root, "a", score=80, date="2026-01-09", judge="judge-y", run={"cost_usd": 0.5})
    native_run(root, "e", status="error", reason="the sandbox died")
    native_run(root, "p", status="pending")
    native_run(root, "b", model="bo|<b>", score=99.97)
    native_run(root, "v2", prompt_version=2, score=0)
    monkeypatch.chdir(root)
    assert benchdb("ingest").exit_code == 0
    return root


def test_markdown_shows_counts_intervals_and_reasons(tree):
    report = benchdb("report", "--format", "markdown").stdout
    (row,) = rows("results.db", "select ci_low, ci_high from leaderboard where mean = 60")
    interval = f"({row['ci_low']:.1f} to {row['ci_high']:.1f})"
    assert (
        f"| 2 | ada-1 (cli) | 2 | 1 erred, 1 pending | 60 {interval} | 40 | 60 | 80 | 40 |"
        in report
    )
    assert "| 1 | bo\\|&lt;b&gt; (cli) | 1 | - | 99.9 (" in report
    assert "2 judges scored these runs" in report
    assert report.count("#### Version") == 2
    assert "| error | the sandbox died |" in report.partition("#### Unscored runs")[2]


def test_json_lists_runs_in_order_of_time(tree):
    (suite,) = json.loads(benchdb("report", "--format", "json").stdout)["suites"]
    (card,) = suite["cards"]
    assert [run["date"][-2:] for run in card["runs"]] == ["01", "05", "05", "09"]
    assert sorted(run["status"] for run in card["unscored"]) == ["error", "pending"]
    assert suite["overall"] == rows("results.db", "select * from overall")


def test_the_same_runs_give_the_same_bytes_after_a_move_and_a_commit(tree, tmp_path, monkeypatch):
    result = benchdb("report", "--write")
    written = (tree / "RESULTS.md").read_bytes()
    assert result.stdout == ""
    assert written.decode() == benchdb("report", "--format", "markdown").stdout
    clone = shutil.copytree(tree, tmp_path / "clone", ignore=shutil.ignore_patterns("*.db", "*.md"))
    commit_all(clone)
    monkeypatch.chdir(clone)
    benchdb("ingest")
    benchdb("report", "--write")
    assert (clone / "RESULTS.md").read_bytes() == written


def test_a_run_that_was_left_out_is_not_passed_over(tree):
    write(tree / "runs" / "sums" / "broken" / "meta.yaml", "benchmark: sums\nmodel: [")
    benchdb("ingest")
    assert "Runs may be missing. Errors in the input: 1." in benchdb("report").stdout


def test_a_rank_since_a_change_shows_the_runs_that_it_rests_on(tree):
    for day in range(1, 25):
        for repeat in range(3):
            date, score = f"2026-02-{day:02}", 100 if day <= 12 else 0
            native_run(tree, f"{day}_{repeat}", card="drop", date=date, score=score)
    benchdb("ingest")
    report = benchdb("report", "--card", "drop").stdout
    assert "in 36 since 2026-02-13" in report
    assert "sums" not in report


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--suite", "tyo"], "Choose from: toy"),
        (["--metric", "scor"], "Choose from: cost_usd, score"),
        (["--cards", "--where", "model=ada-1"], "covers all its runs"),
        (["--write", "--format", "json"], "writes Markdown"),
        (["--write", "--db", "absent.db"], "no such database"),
    ],
)
def test_a_wrong_call_writes_nothing(tree, options, message):
    result = benchdb("report", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not (tree / "RESULTS.md").exists()


def test_estimates_waiting_cards_exclusions_and_tags(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["model,card,score,tags,tokens_in,tokens_out,date"]
    lines += [
        f"{model},c{card},{score},{'even' if card % 2 == 0 else 'odd'},1000000,0,2026-01-05"
        for model, score, cards in (("ash", 80, 7), ("elm", 60, 6), ("fir", 40, 4), ("yew", 9, 1))
        for card in range(cards)
    ]
    write(tmp_path / "scores.csv", "\n".join(lines))
    prices = "prices:\n  ash: {input_usd_per_million: 2, output_usd_per_million: 2}\n"
    write(tmp_path / "benchdb.yml", prices)
    write(tmp_path / "annotations.yml", "- model: yew\n  note: Wrong weights\n  exclude: true\n")
    assert benchdb("ingest", "scores.csv").exit_code == 0
    report = benchdb("report", "--format", "markdown").stdout
    assert ") | 4 of 6 | 4 |" in report.partition("| fir | ≈")[2]
    assert "| ≈12.00 |" in report
    assert "In no rank until more systems run them: c6." in report
    assert "| Wrong weights |" in report.partition("Excluded runs")[2]
    (suite,) = json.loads(benchdb("report", "--tag", "odd", "--format", "json").stdout)["suites"]
    assert [card["card"] for card in suite["cards"]] == ["c1", "c3", "c5"]
    assert suite["overall"] == rows("results.db", "select * from tag_scores where tag = 'odd'")
    assert "Choose from: even, odd" in benchdb("report", "--tag", "od").stderr

    monkeypatch.setattr("benchdb._output.report.rendering._MOST_CARDS", 5)
    assert "Its 7 cards are too many to list" in benchdb("report", "--cards").stdout
    assert "Card c1" in benchdb("report", "--cards", "--tag", "odd").stdout


def test_a_dropped_view_changes_nothing(tree):
    before = benchdb("report").stdout
    rows("results.db", "drop view leaderboard")
    assert benchdb("report").stdout == before


def test_the_report_replaces_only_a_regular_file(tmp_path):
    os.mkfifo(tmp_path / "RESULTS.md")
    with pytest.raises(InputError, match="is not a regular file"):
        write_atomically(tmp_path / "RESULTS.md", "text")

"""What goes into a published copy, and what is refused."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import benchdb as api
from benchdb._analysis.published import unlisted_columns
from tests.publish.support import ARTIFACT, REPLY, TRANSCRIPT_WORDS, traces
from tests.support import benchdb, commit_all, git, rows, write
from tests.web.support import write_run

pytestmark = pytest.mark.usefixtures("commands")
PRIVATE = {*TRANSCRIPT_WORDS, ARTIFACT}


def generate(*options, folder="../out"):
    return benchdb("publish", "cloudrun", "--generate-dir", folder, *options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], set()),
        (["--include-artifacts"], {ARTIFACT}),
        (["--include-transcripts"], set(TRANSCRIPT_WORDS)),
    ],
)
def test_only_what_was_asked_for_is_among_the_bytes(project, tmp_path, options, expected):
    source = project / "results.db"
    before = source.read_bytes()
    assert traces(source, PRIVATE) == PRIVATE
    assert rows(source, "select 1 from _spares")

    assert generate(*options).exit_code == 0

    assert traces(tmp_path / "out", PRIVATE) == expected
    assert source.read_bytes() == before


def test_an_open_copy_holds_figures_names_and_prompts(project, tmp_path):
    prompt, answer = "aqtheasking", "bqthereplying"
    texts = expected, reason, error, note, solution = [
        f"{letter}qhiddentext{letter}" for letter in "cdefg"
    ]
    write(project / "cards/sum.yml", f"id: sum\nprompt: {prompt}\nexpected_stdout: {solution}\n")
    fields = {"prompt": prompt, "answer": answer, "expected": expected, "reason": reason}
    with api.batch("app", root=project) as batch:
        batch.log(card="one", metrics={"correct": False}, **fields)
        batch.log(card="two", error=error)
    write(project / "annotations.yml", f"- {{card: two, exclude: true, note: {note}}}\n")
    commit_all(project)
    benchdb("ingest")
    words = {prompt, answer, *texts}
    assert traces(project / "results.db", words) == words

    result = generate("--public")

    assert traces(tmp_path / "out/results.db", {*words, "  Axes labelled"}) == {prompt}
    assert (
        "evidence, reasons and notes (--include-texts)" in result.stderr.partition("leaves out")[2]
    )
    figures = (
        "overall",
        "metric_summary",
        "metric_series",
        "leaderboard",
        "card_health",
        "machine_vs_judged",
    )
    for sql in (
        *(f"select * from {view}" for view in figures),
        "select run, excluded is null, cause is null from runs",
        "select sum(runs) from failure_causes",
    ):
        assert rows(tmp_path / "out/results.db", f"{sql} order by 1") == rows(
            "results.db", f"{sql} order by 1"
        )
    for options in ([], ["--public", "--include-texts"]):
        assert "reasons and notes" in generate(*options).stderr.partition("leaves out")[0]
        assert traces(tmp_path / "out/results.db", words) == words - {answer}


def test_every_column_of_text_is_either_listed_or_known_to_be_withheld(project):
    with closing(sqlite3.connect("results.db")) as connection:
        assert unlisted_columns(connection) == []


def test_the_users_own_tables_and_columns_go_only_where_named(project, tmp_path):
    words = wanted, *_ = "hqwanted", "iqsalary", "jqaddedfield", "kqownselect"
    with closing(sqlite3.connect("results.db")) as connection:
        connection.executescript(
            "create table 'my teams' (name text); insert into 'my teams' values ('hqwanted');"
            "create table pay (name text); insert into pay values ('iqsalary');"
            "alter table cards add column tag text default 'jqaddedfield';"
            "create view mine as select 'kqownselect';"
        )

    assert "your own my teams, pay, mine (--include-table NAME)" in generate().stderr
    assert traces(tmp_path / "out/results.db", words) == set()
    generate("--include-table", "my teams")
    assert traces(tmp_path / "out/results.db", words) == {wanted}
    assert "no table or view `runs`" in generate("--include-table", "runs").stderr


def test_what_a_model_judge_quotes_goes_with_the_transcripts(project, tmp_path):
    words = quote, review = "vqquotedbyajudge", "wqreviewword"
    folder = write_run(project, "essay", "wren-1", None, status="complete")
    sheet = (
        "| # | Criterion | Max | Awarded | Evidence |\n|---|---|---|---|---|\n| J1 | Clear | 10 "
    )
    write(folder / "score.md", f"{sheet}| | |\n")
    write(folder / "score.owl.md", f"---\nsetup: {{model: owl}}\n---\n{sheet}| 7 | {quote} |\n")
    write(folder / "review.md", review)
    commit_all(project)
    benchdb("ingest")

    generate("--include-artifacts")
    assert traces(tmp_path / "out", words) == set()
    assert rows(tmp_path / "out/results.db", "select score from judgements") == [{"score": 70}]
    generate("--include-artifacts", "--include-transcripts")
    assert traces(tmp_path / "out", words) == set(words)


def test_the_copy_gives_the_same_numbers_and_finds_evidence(project, tmp_path):
    generate()
    copy = tmp_path / "out/results.db"

    for view in ("metric_summary", "leaderboard", "overall", "batch_summary"):
        query = f"select * from {view} order by 1, 2, 3, 4, 5, 6"
        assert rows(copy, query) == rows(project / "results.db", query) != []
    assert rows(copy, "pragma integrity_check") == [{"integrity_check": "ok"}]
    assert rows(copy, "pragma foreign_key_check") == []
    assert rows(copy, "pragma journal_mode") == [{"journal_mode": "delete"}]
    assert "wren-1" in benchdb("search", "labelled", "--db", copy).stdout
    assert "wren-1" not in benchdb("search", REPLY, "--db", copy).stdout


def test_a_deleted_run_does_not_come_along_with_the_transcripts(project, tmp_path):
    for folder in project.glob("**/2026-03-11_wren-1_rig"):
        shutil.rmtree(folder)
    commit_all(project)
    benchdb("ingest")

    generate("--include-transcripts", "--include-artifacts")

    assert traces(tmp_path / "out", [REPLY, ARTIFACT]) == set()


@pytest.mark.parametrize(
    "command", [["cloudrun", "--generate-dir"], ["vercel", "--generate-dir"], ["static"]]
)
def test_an_uncommitted_run_is_refused_by_name(project, tmp_path, command):
    write_run(project, "plot", "wren-2", 50)
    benchdb("ingest")

    result = benchdb("publish", *command, tmp_path / "out")

    assert result.exit_code == 2
    assert "runs/plot/2026-03-10_wren-2_rig" in result.stderr
    assert "wren-1" not in result.stderr
    assert not (tmp_path / "out").exists()


def test_uncommitted_runs_can_be_allowed(project, tmp_path):
    write_run(project, "plot", "wren-2", 50)
    benchdb("ingest")

    assert generate("--allow-uncommitted").exit_code == 0
    assert rows(tmp_path / "out/results.db", "select 1 from runs where model = 'wren-2'")


def test_a_commit_since_the_ingest_needs_another_ingest(project):
    write_run(project, "plot", "wren-2", 50)
    benchdb("ingest")
    commit_all(project)

    assert "Run `benchdb ingest` again" in generate().stderr
    benchdb("ingest")
    assert generate().exit_code == 0


def test_a_commit_undone_since_the_ingest_is_noticed(project):
    write_run(project, "plot", "wren-2", 50)
    commit_all(project)
    benchdb("ingest")
    git(project, "reset", "--quiet", "HEAD~")

    result = generate()

    assert result.exit_code == 2
    assert "2026-03-10_wren-2_rig" in result.stderr


def test_runs_outside_git_are_published_with_a_note(project):
    shutil.rmtree(project / ".git")
    benchdb("ingest")

    result = generate()

    assert result.exit_code == 0
    assert "not checked for being committed: 4 runs" in result.stderr


@pytest.mark.parametrize("allow", [[], ["--allow-uncommitted"]])
@pytest.mark.parametrize(
    ("name", "message"), [("none.db", "no such database"), ("benchdb.yml", "not an SQLite")]
)
def test_a_wrong_database_is_refused(tmp_path, name, message, allow):
    result = generate("--db", name, *allow)

    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_never_written_into(tmp_path):
    write(tmp_path / "out/app.py", "mine")

    assert "did not publish" in generate().stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["app.py"]


def test_publishing_again_replaces_our_files_and_keeps_others(tmp_path):
    generate("--include-transcripts")
    write(tmp_path / "out/NOTES", "mine")

    assert generate().exit_code == 0

    assert traces(tmp_path / "out", PRIVATE) == set()
    assert (tmp_path / "out/NOTES").read_text() == "mine"
    assert "publish cloudrun" in benchdb("publish", "static", "../out").stderr
    assert "holds the database itself" in generate("--db", "../out/results.db").stderr


def test_a_later_releases_folder_is_refused(tmp_path):
    write(tmp_path / "out/benchdb-published.json", '{"format_version": 2, "kind": "cloudrun"}')

    assert "later release" in generate().stderr

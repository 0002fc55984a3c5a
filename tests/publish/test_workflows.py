"""The generated workflows: linted, then run with the real benchdb and a scripted agent."""

import json
import shutil
import subprocess

import pytest
import yaml

from tests.publish.actions_runner import DEFAULT_BRANCH, GitHub, token
from tests.support import benchdb, commit_all, git, rows, write

REPOSITORY, BENCH, FORK = "made-up/product", "made-up/bench", "made-up-fork/product"
VARIABLES = {"BENCHDB_PACKAGE": "git+https://example.invalid/benchdb@0000000"}
SECRETS = {"ANTHROPIC_API_KEY": "a-made-up-key"}
HEAD = "a" * 40
QUEUE = "refs/heads/gh-readonly-queue/trunk/pr-7"
CARD = """\
---
id: answer
version: 1
kind: oneshot
solution: solution
checks:
  is_right: {file: result.json, json: answer, equals: 42}
---

## Prompt

```
Put the product's answer in result.json.
```
"""
# It stands in for the default leg's agent, and is as right as the commit under test.
HARNESSES = "claude-code:\n  command: [cp, answer.json, result.json]\n  env: [ANTHROPIC_API_KEY]\n"

pytestmark = pytest.mark.skipif(not shutil.which("jq"), reason="jq is not on PATH")
needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not on PATH")


def make_repository(github, name, *init_options, tree="."):
    """A repository with a tree and its workflows. Returns its folder and its benchmark.yml."""
    folder = github.repositories[name] = github.folder / name
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", f"--initial-branch={DEFAULT_BRANCH}")
    write(folder / tree / "benchdb.yml", "suite: made-up\n")
    write(folder / tree / "harnesses.yaml", HARNESSES)
    write(folder / tree / "cards/answer/card.md", CARD)
    write(folder / tree / "cards/answer/solution/result.json", '{"answer": 42}')
    write(folder / "answer.json", '{"answer": 42}')
    assert benchdb("init", folder / tree, "--ci", "github", *init_options).exit_code == 0
    return folder, (folder / ".github/workflows/benchmark.yml").read_text()


def open_pull(github, commit=HEAD, *, repository=REPOSITORY, draft=False, state="open", **more):
    head = {"sha": commit, "repo": repository and {"full_name": repository}}
    pull = github.state["pulls"]["7"] = {"number": 7, "draft": draft, "state": state, "head": head}
    pull |= {"mergeable": True, "merge_commit_sha": commit, **more}
    return {"pull_request": pull}


def comment(body="/benchmark", login="writer", on_pull_request=True):
    issue = {"number": 7, "pull_request": {"url": "..."}} if on_pull_request else {"number": 7}
    # As GitHub labels a private member of an organisation.
    author = {"user": {"login": login}, "author_association": "CONTRIBUTOR"}
    return {"issue": issue, "comment": {"id": 5, "body": body, **author}}


@pytest.fixture
def github(tmp_path):
    return GitHub(tmp_path)


@pytest.fixture
def product(github):
    """The product's folder, and a function that sends its workflow an event."""
    folder, workflow = make_repository(github, REPOSITORY, tree="bench marks")

    def send(event_name, event, **options):
        options = {"vars": VARIABLES, "secrets": SECRETS, **options}
        return github.run(workflow, REPOSITORY, event_name, event, **options)

    return folder, send


@pytest.fixture
def every_workflow(github):
    make_repository(github, REPOSITORY)
    make_repository(github, BENCH, "--ci-source", REPOSITORY)
    files = list(github.folder.glob("made-up/*/.github/*/*.yml"))
    assert len(files) == 3
    return files


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_they_pass_actionlint(every_workflow):
    linted = subprocess.run(["actionlint", *every_workflow], capture_output=True, text=True)

    assert (linted.returncode, linted.stdout) == (0, "")


def test_no_expression_reaches_a_shell_and_code_runs_with_a_read_only_token(every_workflow):
    for file in every_workflow:
        workflow = yaml.safe_load(file.read_text())
        assert workflow["permissions"] == {}
        for name, job in workflow["jobs"].items():
            assert not any("${{" in step.get("run", "") for step in job["steps"])
            assert ("API_KEY" in json.dumps(job)) == (name == "benchmark")
            checkouts = [step for step in job["steps"] if "checkout" in step.get("uses", "")]
            assert all(step["with"]["persist-credentials"] is False for step in checkouts)
        if job := workflow["jobs"].get("benchmark"):
            assert job["permissions"] == {"contents": "read"}


def test_a_source_that_is_no_repository_is_refused(tmp_path):
    result = benchdb("init", tmp_path / "tree", "--ci", "github", "--ci-source", "a/b\nc: d")

    assert result.exit_code == 2
    assert "OWNER/REPOSITORY" in result.stderr
    assert not (tmp_path / "tree").exists()


@pytest.mark.parametrize(
    ("pull", "commit"), [({}, HEAD), ({"draft": True}, None), ({"repository": FORK}, None)]
)
def test_which_pull_requests_are_benchmarked(github, product, pull, commit):
    run = product[1]("pull_request", open_pull(github, **pull), only=["request"])

    assert run.jobs["request"].get("outputs", {}).get("commit") == commit


@pytest.mark.parametrize(("branch", "commit"), [(DEFAULT_BRANCH, HEAD), ("main", None)])
def test_only_the_default_branch_refreshes_the_baseline(product, branch, commit):
    run = product[1]("push", {"after": HEAD, "ref": f"refs/heads/{branch}"}, only=["request"])

    assert run.jobs["request"].get("outputs", {}).get("commit") == commit


@pytest.mark.parametrize(
    ("event", "pull", "reaction"),
    [
        (comment(login="owner"), {}, "rocket"),
        (comment('/Benchmark\r\nIt\'s `exit 1` "$(exit 1)"'), {}, "rocket"),
        (comment(), {"draft": True}, "rocket"),
        (comment(), {"repository": FORK}, "confused"),
        (comment(), {"repository": None}, "confused"),
        (comment(), {"state": "closed"}, "confused"),
        (comment(), {"mergeable": False}, "confused"),
        (comment(), {"mergeable": None}, "confused"),
        (comment(login="reader"), {}, None),
        (comment(login="unknown"), {}, None),
        (comment("/benchmarks are slow"), {}, None),
        (comment("Try /benchmark"), {}, None),
        (comment(on_pull_request=False), {}, None),
    ],
)
def test_which_comments_start_a_benchmark(github, product, event, pull, reaction):
    open_pull(github, merge_commit_sha="d" * 40, **pull)
    github.state["people"] = {"owner": "admin", "writer": "write", "reader": "read"}

    job = product[1]("issue_comment", event, only=["request"]).jobs["request"]

    assert job["result"] != "failure"
    assert job.get("outputs", {}).get("commit", "") == (HEAD if reaction == "rocket" else "")
    assert job.get("outputs", {}).get("tested", "") == ("d" * 40 if reaction == "rocket" else "")
    assert github.state["reactions"] == ([[5, reaction]] if reaction else [])


@needs_sandbox
def test_a_push_sets_the_baseline_and_a_regression_fails_its_pull_request(github, product):
    folder, send = product
    main = commit_all(folder)

    pushed = send("push", {"after": main})

    assert pushed.results["benchmark"] == pushed.results["baseline"] == "success", pushed.log
    assert git(folder, "ls-tree", "--name-only", "benchdb-baseline") == "main.jsonl"
    assert github.state["comments"] == []

    # The branch is sound, and only its merge is not.
    git(folder, "switch", "--quiet", "--create", "change")
    write(folder / "bench marks/baselines/main.jsonl", "its own baseline is not read")
    head = commit_all(folder)
    write(folder / "answer.json", '{"answer": 41}')
    merge = commit_all(folder)

    run = send("pull_request", open_pull(github, head, merge_commit_sha=merge))

    assert run.results == {
        "request": "success",
        "benchmark": "failure",
        "comment": "success",
        "baseline": "skipped",
    }
    assert run.steps.index("Oracle gate") < run.steps.index("Run each leg")
    [posted], [status] = github.state["comments"], github.state["statuses"]
    assert run.summary in posted["body"]
    assert (status["commit"], status["state"]) == (head, "failure")
    assert "regression" in status["description"].lower(), run.log
    kept = github.artifact(2, "benchmark") / "results.db"
    assert rows(kept, "select score from runs where not is_oracle") == [{"score": 0}] * 4

    git(folder, "switch", "--quiet", DEFAULT_BRANCH)
    send("push", {"after": main})
    assert git(folder, "show", "benchdb-baseline:main.jsonl").count('"model":"sonnet"') == 2
    assert f"python -m pip install --quiet {VARIABLES['BENCHDB_PACKAGE']}" in github.commands.lines


def test_edits_are_accepted_by_a_comment_and_in_a_queue_which_gets_a_status(github, product):
    folder, send = product
    head = commit_all(folder)
    github.commands.record("benchdb")
    github.state["people"] = {"writer": "write"}

    send("pull_request", open_pull(github, head), only=["request", "benchmark"])
    send("issue_comment", comment("/benchmark accept-edits"), only=["request", "benchmark"])
    run = send("merge_group", {"merge_group": {"head_sha": head, "head_ref": QUEUE}})

    calls = [line for line in github.commands.lines if line.startswith("benchdb compare")]
    assert ["--accept-edits" in line for line in calls] == [False, True, True]
    assert (run.results["baseline"], github.state["comments"]) == ("skipped", [])
    assert [status["commit"] for status in github.state["statuses"]] == [head]


def test_with_a_baseline_a_run_that_skips_every_leg_fails(github, product):
    folder, send = product
    write(folder / "main.jsonl", "")
    head = commit_all(folder)
    git(folder, "branch", "benchdb-baseline")
    github.commands.record("benchdb")

    run = send("pull_request", open_pull(github, head), secrets={})

    assert "Nothing was benchmarked" in run.summary
    assert github.state["statuses"][0]["state"] == "failure"


@needs_sandbox
def test_a_broken_card_stops_the_job_before_any_leg(github, product):
    folder, send = product
    write(folder / "bench marks/cards/answer/solution/result.json", '{"answer": 0}')

    run = send("pull_request", open_pull(github, commit_all(folder)))

    assert run.results["benchmark"] == "failure"
    assert "Run each leg" not in run.steps
    assert "oracle gate failed" in github.state["comments"][0]["body"]
    assert "answer" in run.summary


@needs_sandbox
def test_a_leg_without_its_key_skips_and_the_baseline_stays(github, product):
    folder, send = product

    run = send("push", {"after": commit_all(folder)}, secrets={})

    assert (run.results["benchmark"], run.results["baseline"]) == ("success", "skipped")
    assert "::notice::Skipped the leg" in run.log
    assert "Nothing was benchmarked" in run.summary
    assert "ANTHROPIC_API_KEY" in run.summary


@pytest.mark.parametrize("package", ["", "benchdb", "benchdb==0.1.0"])
def test_benchdb_is_never_installed_by_name(github, product, package):
    folder, send = product

    run = send("push", {"after": commit_all(folder)}, vars={"BENCHDB_PACKAGE": package})

    assert "::error::Set the variable BENCHDB_PACKAGE" in run.log
    assert "failed before it reached a verdict" in run.summary
    assert github.commands.calls == []


def test_one_comment_is_updated_in_place_and_cut_to_fit(github, product):
    look_alike = {"user": {"login": "another-account"}, "body": "<!-- benchdb report --> mine"}
    github.state["comments"] = [{"id": number, **look_alike} for number in range(40)]
    request = {"result": "success", "outputs": {"commit": HEAD, "pull_request": "7"}}

    for run_id, report in enumerate(["## First", '## "Second" $(x) ' + "é" * 70_000], 1):
        write(github.artifact(run_id, "benchmark") / "report.md", report)
        needs = {"request": request, "benchmark": {"result": "success"}}
        run = product[1]("pull_request", {}, only=["comment"], needs=needs)
        assert run.results["comment"] == "success", run.log

    *others, ours = github.state["comments"]
    assert [other["body"] for other in others] == [look_alike["body"]] * 40
    assert '"Second" $(x)' in ours["body"]
    assert "Cut short" in ours["body"]


def test_each_refresh_adds_a_commit_to_the_baselines_branch(github, product):
    folder, send = product
    main = commit_all(folder)

    for run_id in (1, 2):
        write(github.artifact(run_id, "benchmark") / "main.jsonl", f"baseline {run_id}")
        needs = {"request": {"outputs": {"commit": main}, "result": "success"}}
        needs["benchmark"] = {"result": "failure", "outputs": {"has_baseline": "true"}}
        send("push", {"after": main}, only=["baseline"], needs=needs)

    assert git(folder, "show", "benchdb-baseline:main.jsonl") == "baseline 2"
    assert git(folder, "rev-list", "--count", "benchdb-baseline") == "2"
    assert git(folder, "rev-parse", DEFAULT_BRANCH) == main


class TestSeparateBenchRepository:
    @pytest.fixture
    def bench(self, github):
        """A function that dispatches to the bench repository."""
        folder, workflow = make_repository(github, BENCH, "--ci-source", REPOSITORY)
        (folder / "answer.json").unlink()
        commit_all(folder)
        access = {"contents": "read", "pull-requests": "write", "statuses": "write"}
        secrets = {**SECRETS, "BENCHDB_SOURCE_TOKEN": token(REPOSITORY, "bench-account", access)}

        def dispatch(inputs, **options):
            options |= {"inputs": inputs, "vars": VARIABLES, "secrets": secrets}
            return github.run(workflow, BENCH, "workflow_dispatch", {}, **options)

        return dispatch

    def request(self, github, event, secrets):
        file = github.repositories[BENCH] / ".github/for-source-repository/request-benchmark.yml"
        contexts = {"secrets": secrets, "vars": {"BENCHDB_REPOSITORY": BENCH}}
        return github.run(file.read_text(), REPOSITORY, "pull_request", event, **contexts)

    @needs_sandbox
    def test_the_sources_commit_is_benchmarked_and_gets_the_report(self, github, bench):
        source = github.repositories[REPOSITORY] = github.folder / REPOSITORY
        write(source / "answer.json", '{"answer": 42}')
        git(source, "init", "--quiet", f"--initial-branch={DEFAULT_BRANCH}")
        head = commit_all(source)
        secrets = {"BENCHDB_DISPATCH_TOKEN": token(BENCH, "bench-account", {"actions": "write"})}

        self.request(github, open_pull(github, head), secrets)
        [dispatch] = github.state["dispatches"]
        run = bench(dispatch["inputs"])

        assert dispatch["workflow"] == "benchmark.yml"
        assert run.results["benchmark"] == run.results["comment"] == "success", run.log
        kept = github.artifact(2, "benchmark") / "results.db"
        assert rows(kept, "select score from runs where not is_oracle") == [{"score": 100}] * 4
        assert [posted["user"]["login"] for posted in github.state["comments"]] == ["bench-account"]
        assert "baseline" in github.state["statuses"][0]["description"].lower()

    def test_without_its_token_the_source_warns(self, github, bench):
        run = self.request(github, open_pull(github), secrets={})

        assert "::warning::Nothing was benchmarked" in run.log
        assert github.state["dispatches"] == []

    @pytest.mark.parametrize(
        ("commit", "number", "pull", "message"),
        [
            ("c" * 40, "", {}, None),
            (HEAD, "", {}, "Only a commit of trunk"),
            (HEAD, "7", {"repository": FORK}, "A fork's code"),
            ("b" * 40, "7", {}, "not the pull request's head"),
            (HEAD, "7", {"mergeable": False}, "cannot be merged"),
            ("main", "", {}, "full hash"),
            (HEAD, "#7", {}, "must be a number"),
        ],
    )
    def test_a_request_is_checked_again(self, github, bench, commit, number, pull, message):
        github.state["merged"] = ["c" * 40]
        open_pull(github, **pull)

        run = bench({"commit": commit, "pull_request": number}, only=["request"])

        assert run.jobs["request"]["outputs"]["commit"] == ("" if message else commit)
        assert (message or "") in run.log

    @pytest.mark.parametrize(
        ("commit", "ref", "is_taken"),
        [(HEAD, QUEUE, True), ("b" * 40, QUEUE, False), (HEAD, "refs/pull/7/head", False)],
    )
    def test_a_merge_group_is_checked_again(self, github, bench, commit, ref, is_taken):
        github.state["refs"] = {ref: HEAD}

        job = bench({"commit": commit, "queue": ref}, only=["request"]).jobs["request"]

        assert job["outputs"]["tested"] == (commit if is_taken else "")

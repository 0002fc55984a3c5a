"""One test, because each xdist worker that needs the wheel would build it again."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager

import httpx

from tests.installed.support import copy_sources, install
from tests.recording.support import finish
from tests.support import commit_all, rows, write


@contextmanager
def serving(installation, db):
    """Plain `datasette`, from another folder, on a loopback port that the system picks."""
    command = ["python", "-m", "datasette", db, "--port", "0"]
    with subprocess.Popen(
        command, cwd=installation.prefix, env=installation.env, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            urls = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            url = next(filter(None, urls))[0]
            with httpx.Client(base_url=url, trust_env=False, follow_redirects=True) as client:
                yield client
        finally:
            server.terminate()


def record_a_run(installation, tree):
    tree.mkdir()
    installation.run("benchdb", "init", ".", cwd=tree)
    commit_all(tree)
    new_run = ["benchdb", "new-run", "example", "--model", "toy-1", "--harness", "toy-agent"]
    run = finish(tree / installation.run(*new_run, cwd=tree).strip())
    installation.run("benchdb", "score", run, "--judge", "toy-judge", cwd=tree)
    installation.run("make", "check", cwd=tree)
    commit_all(tree)


def what_it_serves(installation, tree):
    installation.run("make", "ingest", cwd=tree)
    with serving(installation, tree / "results.db") as client:

        def get(path):
            return client.get(path).raise_for_status().text

        overview = get("/results/-/overview")
        scripts = re.findall(r'<script[^>]* src="(/[^"]+)"', overview)
        [bundle] = (script for script in scripts if "vega-bundle" in script)
        return {
            "overview": overview,
            "bundle": get(bundle),
            "queries": json.loads(get("/results.json"))["queries"],
            "leaderboard": json.loads(get("/results/leaderboard.json?_shape=array")),
        }


def test_from_an_empty_folder_to_a_site_by_wheel_and_by_git_url(installed, tmp_path):
    tree = tmp_path / "circles"
    record_a_run(installed, tree)
    twin = shutil.copytree(tree, tmp_path / "twin/circles")

    by_wheel = what_it_serves(installed, tree)
    found = rows(tree / "results.db", "select model, score, judge from run_details")
    assert found == [{"model": "toy-1", "score": 87.5, "judge": "toy-judge"}]
    assert re.search(r"toy-1.*87\.5", installed.run("benchdb", "report", cwd=tree))
    installed.run("make", "report", cwd=tree)
    assert "87.5" in (tree / "RESULTS.md").read_text()
    assert "toy-1" in by_wheel["overview"]
    assert "vegaEmbed" in by_wheel["bundle"]
    assert by_wheel["queries"]
    assert by_wheel["leaderboard"][0]["mean"] == 87.5

    write(tree / "test_app.py", "def test_app(benchdb):\n    benchdb.log(metrics={'f1': 0.5})\n")
    assert "Recorded the batch" in installed.run("python", "-m", "pytest", "--benchdb", cwd=tree)
    installed.run("benchdb", "ingest", cwd=tree)
    assert rows(tree / "results.db", "select value from measurements where metric = 'f1'") == [
        {"value": 0.5}
    ]

    repository = copy_sources(tmp_path / "repository")
    commit_all(repository)
    by_git_url = install(f"git+{repository.as_uri()}", tmp_path / "environment")
    assert what_it_serves(by_git_url, twin) == by_wheel

"""The calls to gcloud and vercel, which are stand-ins here."""

import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.publish.support import traces
from tests.support import benchdb, git, write

DEPLOY = "gcloud run deploy benchdb --source=. --memory=1Gi"
DESCRIBE = "gcloud run services describe benchdb --format=value(metadata.name) --quiet"
PASSWORD = "a made-up password"


def test_cloud_run_is_private_by_default(commands):
    commands.record("gcloud")

    result = benchdb("publish", "cloudrun", "--region", "europe-west1", "--project", "made-up")

    assert result.exit_code == 0
    assert commands.lines[1:] == [
        f"{DEPLOY} --no-allow-unauthenticated --invoker-iam-check "
        "--quiet --region=europe-west1 --project=made-up"
    ]
    call = commands.calls[-1]
    assert {"Dockerfile", "app.py", "requirements.txt", "results.db"} < set(call["files"])
    assert not os.path.exists(call["cwd"])


def test_cloud_run_is_public_only_when_told(commands):
    commands.record("gcloud")

    result = benchdb("publish", "cloudrun", "--public")

    assert commands.lines == [DESCRIBE, f"{DEPLOY} --no-invoker-iam-check --quiet"]
    assert "Anyone can read" in result.stderr


def test_cloud_run_opens_only_after_the_password_is_in_place(commands):
    commands.record("gcloud")

    benchdb("publish", "cloudrun", "--password-secret", "team")

    assert commands.lines == [
        DESCRIBE,
        f"{DEPLOY} --update-secrets=BENCHDB_PASSWORD=team:latest --quiet",
        "gcloud run services update benchdb --no-invoker-iam-check --quiet",
    ]


def test_a_service_that_exists_keeps_its_memory(commands):
    commands.record("gcloud", prints="benchdb")

    benchdb("publish", "cloudrun")

    assert commands.calls[1]["argv"][2] == "deploy"
    assert "--memory" not in commands.lines[1]


def test_a_failed_deployment_opens_nothing(commands):
    commands.record("gcloud", fails_on="deploy")

    result = benchdb("publish", "cloudrun", "--password-secret", "team")

    assert result.exit_code == 1
    assert "failed with status 7" in result.stderr
    assert "deploy" in commands.calls[-1]["argv"]


def test_vercel_gets_the_password_on_standard_input(commands, monkeypatch):
    commands.record("vercel")
    monkeypatch.setenv("BENCHDB_PASSWORD", PASSWORD)

    result = benchdb("publish", "vercel", "--project", "results", "--scope", "lab")

    assert commands.lines == [
        "vercel link --yes --project=results --scope=lab",
        "vercel env add BENCHDB_PASSWORD production --sensitive --force --scope=lab",
        "vercel deploy --prod --yes --scope=lab",
    ]
    assert [call["stdin"] for call in commands.calls] == ["", PASSWORD, ""]
    assert PASSWORD not in result.output


def test_vercel_link_can_ask_which_team_and_a_failure_names_the_option(commands):
    commands.record("vercel", fails_on="link")

    publish = [sys.executable, "-m", "benchdb", "publish", "vercel"]
    result = subprocess.run(publish, input="the second team", capture_output=True, text=True)

    assert [call["stdin"] for call in commands.calls] == ["the second team"]
    assert result.returncode == 1
    assert "name one with --scope" in result.stderr


def test_vercel_without_a_password_here_keeps_the_projects(commands):
    commands.record("vercel")

    result = benchdb("publish", "vercel")

    assert [call["argv"][1] for call in commands.calls] == ["link", "deploy"]
    assert "the site refuses everyone" in result.stderr


@pytest.mark.parametrize(("platform", "program"), [("cloudrun", "gcloud"), ("vercel", "vercel")])
class TestEachPlatform:
    def test_a_missing_command_is_named(self, commands, platform, program):
        result = benchdb("publish", platform)

        assert result.exit_code == 2
        assert f"The {program} command is not on PATH" in result.stderr

    def test_the_size_is_checked_before_any_call(self, commands, platform, program):
        commands.record(program)

        result = benchdb("publish", platform, "--max-size", "1")

        assert result.exit_code == 2
        assert "the limit is 1 MB" in result.stderr
        assert commands.calls == []

    def test_only_our_files_are_uploaded(self, commands, tmp_path, platform, program):
        folder = tmp_path / "out"
        benchdb("publish", platform, "--generate-dir", folder)
        ours = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
        write(folder / ".env.local", "TOKEN=made-up")

        # Both platforms read their list by git's rules.
        git(folder, "init", "--quiet")
        uploaded = git(folder, "ls-files", "--others", f"--exclude-from=.{program}ignore")

        assert set(uploaded.splitlines()) == ours - {f".{program}ignore", "benchdb-published.json"}

    def test_a_generated_folder(self, commands, tmp_path, monkeypatch, platform, program):
        commands.record(program)
        monkeypatch.setenv("BENCHDB_PASSWORD", PASSWORD)
        folder = tmp_path / "out"

        assert benchdb("publish", platform, "--generate-dir", folder).exit_code == 0

        assert commands.calls == []
        assert traces(folder, [PASSWORD, str(tmp_path), os.path.dirname(__file__)]) == set()
        assert not list(folder.rglob("direct_url.json"))
        lines = (folder / "requirements.txt").read_text().splitlines()
        pins = dict(re.fullmatch(r"([a-z0-9-]+)==(\S+)", line).groups() for line in lines)
        assert pins["datasette"] == version("datasette")
        assert {"datasette-vega", "numpy", "uvicorn"} < pins.keys()
        assert not {"benchdb", "pandas", "pytest"} & pins.keys()


@pytest.mark.parametrize(
    "options",
    [
        ["--public", "--password-secret", "team"],
        ["--password-secret", "a,OTHER=b"],
        ["--password-secret", ""],
        ["--service", "--allow-unauthenticated"],
        ["--service", "My Results"],
    ],
)
def test_options_that_gcloud_would_misread_are_refused(commands, options):
    commands.record("gcloud")

    assert benchdb("publish", "cloudrun", *options).exit_code == 2
    assert commands.calls == []

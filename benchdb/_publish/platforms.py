"""Hands a deploy folder to the platform's own command."""

import shutil
import subprocess
from pathlib import Path

from benchdb._core.errors import BenchdbError, CommandFailed
from benchdb._publish.access import PASSWORD_VARIABLE, Access


def find_program(name: str) -> str:
    program = shutil.which(name)
    if program is None:
        raise BenchdbError(
            f"The {name} command is not on PATH. Install it and sign in, "
            "or pass --generate-dir DIR to build the folder only."
        )
    return str(Path(program).absolute())


def deploy_to_cloud_run(
    gcloud: str,
    folder: Path,
    service: str,
    access: Access,
    password_secret: str | None,
    region: str | None,
    project: str | None,
) -> None:
    place = ["--quiet", *_option("region", region), *_option("project", project)]
    access_flags = {
        # Both ways of making a service public are undone.
        "identity": ["--no-allow-unauthenticated", "--invoker-iam-check"],
        "password": [f"--update-secrets={PASSWORD_VARIABLE}={password_secret}:latest"],
        "public": ["--no-invoker-iam-check"],
    }[access]
    # A service that exists keeps the memory that it was given.
    describe = [gcloud, "run", "services", "describe", service, "--format=value(metadata.name)"]
    existing = subprocess.run([*describe, *place], input=b"", capture_output=True, check=False)
    memory = [] if existing.stdout.strip() else ["--memory=1Gi"]
    _call(gcloud, ["run", "deploy", service, "--source=.", *memory, *access_flags, *place], folder)
    if access == "password":
        # Only now, so that an earlier revision, which has no password, is never open.
        _call(
            gcloud, ["run", "services", "update", service, "--no-invoker-iam-check", *place], folder
        )


def deploy_to_vercel(
    vercel: str, folder: Path, *, project: str, scope: str | None, password: str | None
) -> None:
    team = _option("scope", scope)
    try:
        # With our own input, since it asks someone who has several teams to choose one.
        _call(vercel, ["link", "--yes", f"--project={project}", *team], folder, stdin=None)
    except CommandFailed as error:
        if scope:
            raise
        raise CommandFailed(f"{error} If you have several teams, name one with --scope.") from error
    if password:
        # On standard input, because other users of a machine can read a command's arguments.
        variable = ["env", "add", PASSWORD_VARIABLE, "production", "--sensitive", "--force"]
        _call(vercel, [*variable, *team], folder, stdin=password)
    _call(vercel, ["deploy", "--prod", "--yes", *team], folder)


def _option(name: str, value: str | None) -> list[str]:
    return [f"--{name}={value}"] if value else []


def _call(program: str, arguments: list[str], folder: Path, stdin: str | None = "") -> None:
    finished = subprocess.run(
        [program, *arguments], cwd=folder, input=stdin, encoding="utf-8", check=False
    )
    if finished.returncode != 0:
        command = " ".join([Path(program).stem, *arguments])
        raise CommandFailed(f"'{command}' failed with status {finished.returncode}.")

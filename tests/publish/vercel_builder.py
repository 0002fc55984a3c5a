"""Builds a deploy folder with Vercel's own builder, with no account and nothing deployed."""

import json
import os
import shutil
import socket
import subprocess

import pytest

from tests.support import write

# The function's own runtime starts a server when it is imported. This only says where.
START = """
import sys, threading, vc__handler__python
from vercel_runtime.vc_init import http_port
print(f"http://127.0.0.1:{http_port}", file=sys.stderr, flush=True)
threading.Event().wait()
"""


def build_function(folder, target):
    """Lays the function out in target, as Vercel would, and returns the Python that runs it."""
    if not (shutil.which("vercel") and shutil.which("uv")):
        pytest.skip("vercel and uv are not both on PATH")
    env = os.environ | {"VERCEL_TELEMETRY_DISABLED": "1", "NO_UPDATE_NOTIFIER": "1"}
    version = (folder / ".python-version").read_text().strip()
    find = ["uv", "python", "find", "--system", "--no-project", "--no-python-downloads", version]
    python = subprocess.run(find, capture_output=True, text=True).stdout.strip()
    if not python:
        pytest.skip(f"uv finds no Python {version}")

    source = shutil.copytree(folder, target.with_name("source"))
    project = {"projectId": "prj_madeup", "orgId": "team_madeup", "settings": {}}
    write(source / ".vercel/project.json", json.dumps(project))
    with socket.socket() as nowhere:
        # A port that refuses every call stands for Vercel's API.
        nowhere.bind(("127.0.0.1", 0))
        api = f"--api=http://127.0.0.1:{nowhere.getsockname()[1]}"
        build = ["vercel", "build", "--prod", api, "--global-config", target.with_name("config")]
        built = subprocess.run(build, cwd=source, env=env, input="", capture_output=True, text=True)
    assert built.returncode == 0, built.stderr

    output = source / ".vercel/output"
    # Whatever lay there would be served without the password.
    assert not (output / "static").exists()
    [function] = (output / "functions").iterdir()
    routes = json.loads((output / "config.json").read_text())["routes"]
    assert (routes[-1]["src"], routes[-1]["dest"]) == ("/(.*)", f"/{function.stem}")
    shutil.copytree(function, target)
    for name, origin in json.loads((target / ".vc-config.json").read_text())["filePathMap"].items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(source / origin, target / name)
    return python

"""Generated folders, started as their platforms start them, on a read-only file system."""

import json
import re
import shutil
import subprocess
import sys
import venv
from contextlib import contextmanager

import httpx
import pytest

from tests.publish.stand_ins import Commands
from tests.publish.support import REPLY
from tests.publish.vercel_builder import START, build_function
from tests.support import benchdb, rows
from tests.web.support import address, started

PASSWORD = "pässword:1"
RUN = "made-up/plot/2026-03-11_wren-1_rig"
PAGES = [
    "/",
    address("card", suite="made-up", card="plot"),
    address("model", model="wren-1"),
    address("run", run=RUN),
    address("runs"),
    address("compare", base="batch:2026-03-10", head="batch:2026-03-11"),
    address("search", q="labelled"),
    "/results/leaderboard",
    "/results/overall.json",
    "/results.db",
    "/-/static-plugins/benchdb/vega-bundle.js",
]

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not on PATH")


@pytest.fixture(scope="module")
def deployment(_project, tmp_path_factory):
    """Both folders, and the programs of an environment that holds nothing but their pins."""
    folder = tmp_path_factory.mktemp("deployed")
    for platform, *options in (["cloudrun", "--password-secret=team"], ["vercel"]):
        place = ["--db", _project / "results.db", "--generate-dir", folder / platform]
        assert benchdb("publish", platform, *options, *place).exit_code == 0
    pins = folder / "vercel/requirements.txt"
    assert pins.read_text().startswith((folder / "cloudrun/requirements.txt").read_text())
    venv.create(folder / "environment", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "environment"]
    install = [*pip, "install", "--quiet", "--no-compile", "--no-deps", "--requirement", pins]
    installing = subprocess.run([*install, "--retries=1"], capture_output=True, text=True)
    if "from versions: none" in installing.stderr and "Retrying" in installing.stderr:
        pytest.skip("pip cannot reach a package index")
    assert installing.returncode == 0, installing.stderr
    # It fails if a pin is missing or at odds with another.
    subprocess.run([*pip, "check"], check=True, capture_output=True)
    # On a read-only file system, each start would compile these again.
    imports = "import datasette.app, numpy, uvicorn.main"
    subprocess.run([folder / "environment/bin/python", "-c", imports], check=True)
    return folder


@pytest.fixture(scope="module", params=["cloudrun", "vercel"])
def platform(request, deployment):
    """The folder that the platform runs, and the command that starts it there."""
    if request.param == "cloudrun":
        return deployment / "cloudrun", dockerfile_command(deployment / "cloudrun")
    python = build_function(deployment / "vercel", deployment / "function")
    return deployment / "function", [python, "-S", "-c", START]


def dockerfile_command(folder):
    start = re.search(r"^CMD (.*)", (folder / "Dockerfile").read_text(), re.MULTILINE)[1]
    assert "--host 0.0.0.0 --port $PORT" in start
    return json.loads(start.replace("0.0.0.0", "127.0.0.1"))


@contextmanager
def serving(folder, command, deployment, password, tmp_path):
    tools = Commands(tmp_path / "tools", real=("sh", "bwrap")).folder
    env = {"PATH": f"{deployment / 'environment/bin'}:{tools}", "PORT": "0"}
    if password is not None:
        env["BENCHDB_PASSWORD"] = password
    read_only = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--die-with-parent"]
    with started(*read_only, *command, cwd=folder, env=env) as url:
        yield url


def test_it_serves_the_team_and_nobody_else(deployment, browser, tmp_path, platform):
    folder = platform[0]
    with (
        serving(*platform, deployment, f"{PASSWORD}\n", tmp_path) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        for path in PAGES:
            assert client.get(path).status_code == 401, path
            assert client.get(path, auth=("anyone", PASSWORD)).status_code == 200, path
        for wrong in ("", "password", f"{PASSWORD}1"):
            assert client.get("/", auth=("anyone", wrong)).status_code == 401
        for header in ("Basic", "Basic not-base64!", "Bearer x"):
            assert client.get("/", headers={"authorization": header}).status_code == 401

        client.auth = ("anyone", PASSWORD)
        assert REPLY not in client.get(address("run", run=RUN)).text
        assert "datasette_vega" in client.get("/results/leaderboard").text
        # The proxy of gcloud passes on the service's own host, which a browser cannot use.
        proxied = client.get(
            "/results/run_details?_size=1&_facet=model", headers={"host": "a.run.app"}
        )
        assert "_next=" in proxied.text
        assert "a.run.app" not in proxied.text
        for write in ("delete from runs", "with gone as (select 1) delete from runs"):
            assert client.get("/results.json", params={"sql": write}).status_code == 400
        # Often enough to meet the thread that refused the write.
        assert {client.get(PAGES[1]).status_code for _ in range(6)} == {200}
        assert client.post("/results", data={"sql": "delete from runs"}).status_code >= 400
        assert client.get("/-/databases.json").json()[0]["is_mutable"] is False

        page = browser.new_page(http_credentials={"username": "anyone", "password": PASSWORD})
        errors = []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        response = page.goto(url + address("card", suite="made-up", card="plot"))
        assert (response.status, errors) == (200, []), page.inner_text("body")
        assert page.locator("figure.chart").count(), page.inner_text("body")
        page.wait_for_selector("figure.chart[data-drawn] .points_marks path", state="attached")
        page.close()
        assert errors == []
    assert len(rows(folder / "results.db", "select run from runs")) == 4


def test_without_its_password_it_is_closed(deployment, tmp_path, platform):
    password = None if platform[0].name == "cloudrun" else " \n"
    with serving(*platform, deployment, password, tmp_path) as url:
        for auth in (None, ("", ""), ("anyone", " ")):
            response = httpx.get(url, auth=auth, trust_env=False, timeout=60)
            assert response.status_code == 503
            assert "BENCHDB_PASSWORD" in response.text


def test_a_wheel_installation_publishes_the_same_package(installed, deployment, project, tmp_path):
    folder = tmp_path / "out"
    publish = [installed.prefix / "bin/benchdb", "publish", "cloudrun", "--public"]
    only_git = {"PATH": str(Commands(tmp_path / "bin").folder)}
    subprocess.run([*publish, "--generate-dir", folder], env=only_git, check=True)

    def package(top):
        served = [*top.glob("benchdb/**/*.py"), *top.glob("benchdb/_web/**/*")]
        return {path.relative_to(top) for path in served}

    assert package(folder) == package(deployment / "vercel")
    with serving(folder, dockerfile_command(folder), deployment, None, tmp_path) as url:
        assert "wren-1" in httpx.get(url, trust_env=False, timeout=60).text

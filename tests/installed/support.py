"""Installs the package as a user would, outside the checkout and with no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
BUILD_INPUTS = ("pyproject.toml", "hatch_build.py", "metadata.yml", "README.md", "LICENSE")


@dataclass(frozen=True)
class Installation:
    """A virtual environment that holds its own copy of benchdb."""

    prefix: Path

    @property
    def env(self):
        inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "MAKEFLAGS")}
        return {**inherited, "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(self, *command, cwd):
        """What a command prints, with this environment first on PATH. It must succeed."""
        finished = subprocess.run(
            [str(part) for part in command], cwd=cwd, env=self.env, capture_output=True, text=True
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout


def copy_sources(folder):
    """A build writes into its source tree, so it gets a copy without earlier builds' files."""
    generated = shutil.ignore_patterns("__pycache__", "vega-bundle.js")
    for name in ("benchdb", "cards"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=generated)
    for name in (*BUILD_INPUTS, ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    return folder


def install(requirement, prefix):
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
    # A .pth file lends the dependencies. The .pth files in the folder that it names are not read,
    # and one of those is all that makes the checkout importable.
    (packages / "dependencies.pth").write_text(str(Path(pytest.__file__).parents[1]))
    installation = Installation(prefix)
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--no-cache-dir"]
    pip = ["python", "-m", "pip", "install", "--ignore-installed", *options]
    installation.run(*pip, requirement, cwd=prefix)
    found = installation.run("python", "-c", "import benchdb; print(benchdb.__file__)", cwd=prefix)
    assert Path(found.strip()).is_relative_to(packages)
    return installation


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """benchdb from a built wheel. Each xdist worker that uses it builds it again."""
    folder = tmp_path_factory.mktemp("wheel")
    sources = copy_sources(folder / "sources")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, sources]
    subprocess.run(build, check=True, cwd=folder)
    shutil.rmtree(sources)
    [wheel] = folder.glob("*.whl")
    return install(wheel, folder / "environment")

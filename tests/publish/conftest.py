import shutil

import pytest

from tests.publish.stand_ins import Commands
from tests.publish.support import write_tree
from tests.support import benchdb, commit_all


@pytest.fixture(scope="session")
def _project(tmp_path_factory):
    tree = write_tree(tmp_path_factory.mktemp("publish") / "made-up")
    commit_all(tree)
    assert benchdb("ingest", tree, "--db", tree / "results.db").exit_code == 0
    return tree


@pytest.fixture
def project(_project, tmp_path, monkeypatch):
    """The current folder: a committed tree with its results.db."""
    monkeypatch.chdir(shutil.copytree(_project, tmp_path / "made-up"))
    return tmp_path / "made-up"


@pytest.fixture
def commands(project, tmp_path, monkeypatch):
    """Replaces the whole PATH, so a real gcloud or vercel cannot be found."""
    commands = Commands(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(commands.folder))
    monkeypatch.delenv("BENCHDB_PASSWORD", raising=False)
    return commands

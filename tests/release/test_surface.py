"""What the package shows to those who import or start it."""

import subprocess
import sys

from tests.release.support import ROOT


def test_every_module_is_private():
    package = ROOT / "benchdb"
    assert [path.name for path in package.iterdir() if path.name[0] != "_"] == ["py.typed"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "benchdb", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"pandas", "numpy", "scipy", "sqlite_utils", "datasette"})

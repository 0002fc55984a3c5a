import shutil
from pathlib import Path

import pytest

from tests.support import benchdb


@pytest.fixture
def fresh(tmp_path):
    folder = tmp_path / "circles"
    assert benchdb("init", folder).exit_code == 0
    return folder


@pytest.fixture
def tree(fresh):
    """With a card whose checks read files."""
    shutil.copy(Path(__file__).with_name("files_card.md"), fresh / "cards/example.md")
    return fresh


@pytest.fixture
def card(tree):
    return tree / "cards/example.md"

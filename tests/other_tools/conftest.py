import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def lm_eval(tmp_path):
    """What the real lm_eval wrote, in a folder that a test may change."""
    return shutil.copytree(FIXTURES / "lm-eval/acme__heron-1", tmp_path / "evals")


@pytest.fixture
def promptfoo(tmp_path):
    """What the real promptfoo wrote: one evaluation as JSON and as JSON lines."""
    return shutil.copytree(FIXTURES / "promptfoo", tmp_path / "evals")

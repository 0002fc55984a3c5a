import os
import shutil
from pathlib import Path

import pytest

from tests.installed.support import installed

# Here, because a fixture that two conftest files import is built twice.
__all__ = ["installed"]

CORPUS = Path(os.environ.get("BENCHDB_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))


@pytest.fixture(scope="session")
def corpus():
    """Published results of other projects, read in place."""
    if not CORPUS.is_dir():
        pytest.skip("the corpus of published results is absent; set BENCHDB_CORPUS to its folder")
    return CORPUS.resolve()


@pytest.fixture(scope="module")
def browser():
    """Per module, because Playwright holds an event loop that asyncio.run could not share."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()

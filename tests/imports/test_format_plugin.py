"""The example in docs/formats.md, installed as another package would install it."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from benchdb._formats import load_formats
from tests.imports.support import ingest, tuples
from tests.support import write

MANUAL = Path(__file__).parents[2] / "docs" / "formats.md"
HEADER = "attempt,question,edition,model,day,points\n"


def example(language):
    section = MANUAL.read_text(encoding="utf-8").partition("## Adding a format")[2]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    site = tmp_path / "site"
    ((group, entries),) = tomllib.loads(example("toml"))["project"]["entry-points"].items()
    listing = "".join(f"{name} = {target}\n" for name, target in entries.items())
    write(site / "benchdb_quiz.py", example("python"))
    write(site / "benchdb_quiz-1.0.dist-info/METADATA", "Name: benchdb-quiz\nVersion: 1.0\n")
    write(site / "benchdb_quiz-1.0.dist-info/entry_points.txt", f"[{group}]\n{listing}")
    monkeypatch.syspath_prepend(site)
    load_formats.cache_clear()
    yield
    load_formats.cache_clear()
    sys.modules.pop("benchdb_quiz", None)


@pytest.fixture
def results(tmp_path):
    attempts = "1,capitals,1,model-a,2026-03-01,4\n2,capitals,1,model-a,2026-03-02,5\n"
    return write(tmp_path / "results/march.csv", HEADER + attempts).parent


@pytest.mark.usefixtures("installed")
def test_the_documented_format_is_found_through_its_entry_point(results):
    write(results / "april.csv", HEADER + "3,capitals,1,model-a,2026-04-01,many\n")
    db = ingest(results, exit_code=1)
    board = tuples(db, "select suite, card, card_version, model, runs, mean from leaderboard")
    assert board == [("trivia", "capitals", "1", "model-a", 2, 90)]
    assert tuples(db, "select distinct format from runs") == [("quiz",)]
    assert tuples(db, "select path, line from problems") == [("april.csv", 2)]


def test_without_the_package_the_files_are_plain_tables(results):
    assert tuples(ingest(results), "select distinct format from runs") == [("table",)]

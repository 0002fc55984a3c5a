"""What the last release's manual shows still works, or the changelog says what to do instead."""

import re
import sqlite3
import subprocess
from contextlib import closing

import click
import pytest

import benchdb as api
from tests.release.support import ROOT, blocks, commands, public_tables, run_shell
from tests.support import git

RELEASE = "4f7e4e8"
SAMPLE = ROOT / "tests/release/format-2/results.db"
CHANGELOG = (ROOT / "CHANGELOG.md").read_text()


def released(path):
    try:
        return git(ROOT, "show", f"{RELEASE}:{path}")
    except subprocess.CalledProcessError:
        pytest.skip("this checkout lacks the last release's commit")


def unexplained(gone):
    return sorted(name for name in gone if f"`{name}`" not in CHANGELOG)


def test_its_commands_and_flags():
    gone = set()
    for section in released("docs/commands.md").split("\n## ")[1:]:
        name = section.partition("\n")[0]
        usage = re.search(r"```text\n(.*?)\n\n", section, re.DOTALL)[1]
        shown = {*re.findall(r"--[\w-]+", usage), *re.findall(r"^--[\w-]+", section, re.MULTILINE)}
        options = [one for one in commands()[name].params if isinstance(one, click.Option)]
        gone |= shown - {flag for one in options for flag in (*one.opts, *one.secondary_opts)}
    assert unexplained(gone) == []


def test_its_tables_views_and_their_columns():
    query = (
        "select tables.name, columns.name from sqlite_master as tables, "
        "pragma_table_info(tables.name) as columns where tables.name not glob '_*'"
    )
    with closing(sqlite3.connect(f"{SAMPLE.as_uri()}?immutable=1", uri=True)) as db:
        shown = db.execute(query).fetchall()
    assert len(shown) > 400
    gone = (
        f"{table}.{name}" for table, name in shown if name not in public_tables().get(table, ())
    )
    assert unexplained(gone) == []


def test_its_canned_queries():
    def names(text):
        return set(re.findall(r"^      (\w+):\n        title:", text, re.MULTILINE))

    shown = names(released("metadata.yml"))
    assert "spending" in shown
    assert unexplained(shown - names((ROOT / "metadata.yml").read_text())) == []


def test_its_python_names():
    shown = re.findall(r'^    "([A-Za-z]\w+)",$', released("benchdb/__init__.py"), re.MULTILINE)
    assert "ingest_frame" in shown
    assert unexplained(name for name in shown if not hasattr(api, name)) == []


@pytest.mark.parametrize("page", ["guide-results", "guide-pull-requests", "tables"])
def test_its_examples_run(page, tmp_path):
    run_shell(blocks(released(f"docs/{page}.md"), "sh"), tmp_path)

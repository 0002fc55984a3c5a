"""The manual's commands work, its links lead somewhere, and it leaves nothing out."""

import re
import shlex

import click
import pytest

from tests.release.reference import PAGE, reference
from tests.release.support import FENCE, ROOT, blocks, commands, public_tables, run_shell

PAGES = [
    *(ROOT / f"{name}.md" for name in ("README", "CHANGELOG", "CONTRIBUTING")),
    *sorted((ROOT / "docs").glob("*.md")),
]
MANUAL = "\n".join(page.read_text() for page in PAGES)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page.read_text(), "sh")], ids=lambda page: page.name
)
def test_shell_examples_run(page, tmp_path):
    """An `output` block may leave lines out, but each line that it shows was printed."""
    folder, printed = tmp_path / "project", tmp_path / "printed.txt"
    folder.mkdir()
    run_shell([f"exec >{shlex.quote(str(printed))}", *blocks(page.read_text(), "sh")], folder)
    shown = "".join(blocks(page.read_text(), "output")).splitlines()
    assert [line for line in shown if line not in printed.read_text().splitlines()] == []


@each_page
def test_other_examples_use_real_commands_flags_and_targets(page):
    lines = "".join(blocks(page.read_text(), "console")).replace("\\\n", " ").splitlines()
    targets = " ".join(re.findall(r"^\.PHONY:(.*)", (ROOT / "Makefile").read_text(), re.M)).split()
    calls = [call for line in lines if line[:2] == "$ " for call in line[2:].split(" | ")]
    for program, *words in (shlex.split(call, True) for call in calls):
        if program == "make":
            assert words[0] in targets
        elif program == "benchdb":
            command = commands().get(" ".join(words[:2])) or commands()[words[0]]
            flags = {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
            assert {word.split("=")[0] for word in words if word.startswith("--")} <= flags


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCE.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_page_is_in_the_readme():
    assert [page for page in PAGES[3:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("name", commands())
def test_every_command_and_flag_is_documented(name):
    command = commands()[name]
    assert f"benchdb {name}" in MANUAL
    assert hasattr(command, "commands") or f"benchdb {name}" in command.help
    options = [one for one in command.params if isinstance(one, click.Option)]
    assert [one.name for one in options if not one.help] == []


def test_the_command_reference_is_the_help():
    assert PAGE.read_text() == reference(), "run `python -m tests.release.reference`"


def test_the_views_that_it_recommends_exist():
    rows = re.findall(r"^\|.*", (ROOT / "docs/data.md").read_text(), re.MULTILINE)
    named = set(re.findall(r"`(\w+)`", "".join(rows)))
    assert "overall" in named
    assert named - set(public_tables()) == set()

"""A starter tree, and the edits that an operator makes in it."""

import json
from pathlib import Path

import yaml

from tests.support import benchdb, write

SCRIPT = "print('area')\n"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    write(path, text.replace(old, new, 1))


def line_of(path, text):
    lines = path.read_text(encoding="utf-8").split("\n")
    return next(number for number, line in enumerate(lines, 1) if text in line)


def meta_of(run):
    return yaml.safe_load((run / "meta.yaml").read_text(encoding="utf-8"))


def new_run(tree, *options, card="example", model="toy-1"):
    result = benchdb(
        "new-run", card, "--model", model, "--harness", "toy-agent", "--root", tree, *options
    )
    assert result.exit_code == 0, result.stderr
    return Path(result.stdout.strip())


def finish(run, area=3.14):
    """Adds a synthetic conversation, its files, and awards of 20 and 7.5 for the judged rows."""
    write(run / "transcript.md", "**user:** Estimate it.\n\n**assistant:** area = 2.92\n")
    write(run / "artifacts/area.py", SCRIPT)
    write(run / "artifacts/result.json", json.dumps({"area": area}))
    edit(run / "score.md", "| 25 |  |  |", "| 25 | 20 | cites the sample size |")
    edit(run / "score.md", "| 15 |  |  |", "| 15 | 7,5 | rounds the output |")
    return run


def scored_run(tree):
    run = finish(new_run(tree))
    assert benchdb("score", run, "--judge", "toy-judge").exit_code == 0
    return run


def check(tree, *options):
    """The findings, each of which must have a place and end in a remedy."""
    result = benchdb("check", "--root", tree, "--format", "json", *options)
    findings = json.loads(result.stdout)["findings"]
    assert result.exit_code == any(found["severity"] == "error" for found in findings)
    for found in findings:
        assert (tree / found["path"]).exists()
        assert found["line"] >= 1
        assert ". " in found["message"]
    return findings


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

"""Small trees with made-up models."""

import json

import yaml

from tests.support import benchdb, rows, write


def add_card(root, name="answer", **fields):
    card = {
        "id": name,
        "version": 1,
        "languages": ["python"],
        "caps": ["IO"],
        "task_prompt": "Print the answer in <LANG>.",
        "expected_stdout": "42\n",
    }
    return write(root / "cards" / f"{name}.yml", yaml.safe_dump({**card, **fields}))


def configure(root, profile=None, **settings):
    profiles = {"profiles": {"local": {"retries": 0, **profile}}} if profile else {}
    write(root / "benchdb.yml", yaml.safe_dump({"suite": "made-up", **profiles, **settings}))


def run(root, *arguments):
    return benchdb("run", *arguments, "--root", root)


def metas(root):
    return [yaml.safe_load(path.read_text()) for path in sorted(root.glob("runs/**/meta.yaml"))]


def only_meta(root):
    [meta] = metas(root)
    return meta


def messages(root):
    [path] = root.glob("runs/*/*/transcript.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def everything_written(root):
    paths = [path for path in (root / "runs").rglob("*") if path.is_file()]
    return "".join(path.read_text(errors="replace") for path in paths)


def ingested(root, sql="select * from run_details order by run"):
    db = root.parent / "results.db"
    result = benchdb("ingest", root, "--db", db)
    assert result.exit_code == 0, result.stderr
    assert rows(db, "select message from problems") == []
    return rows(db, sql)

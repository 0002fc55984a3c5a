"""Lists the public surface. `python -m tests.release.surface` adds what is new to surface.txt."""

import dataclasses
import inspect
import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import click
import yaml

import benchdb as api
from benchdb._web.links import PAGES
from tests.release.support import ROOT, commands, public_tables
from tests.support import benchdb

PINNED = Path(__file__).with_name("surface.txt")
HANDED_FIELDS = {"Folder": ("path", "files", "folders", "scope"), "Scope": ("source",)}
JSON_CALLS = (
    "ingest",
    "report",
    "search histogram",
    "check",
    "changes",
    "plan",
    "digest --since 2026-01-01",
    "baseline list",
    "compare model:madeup-a model:madeup-b",
    "score runs/plot/2026-01-02_madeup-b_rig",
    "score runs/madeup-branch",
)


def parameters(name, function):
    yield f"python {name}"
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        position = "" if one.kind is one.KEYWORD_ONLY else f" at {place}"
        yield f"python {name}({one.name}){position}{' required' * (one.default is one.empty)}"


def python_names():
    for name in api.__all__:
        thing = getattr(api, name)
        if thing in (api.Folder, api.Scope):
            # Formats are handed these, and never make one.
            yield from (
                f"python {name}.{field}" for field in HANDED_FIELDS[name] if hasattr(thing, field)
            )
        elif inspect.isfunction(thing) or dataclasses.is_dataclass(thing):
            yield from parameters(name, thing)
        else:
            yield f"python {name}"
    for owner in (api.Folder, api.Format, api.Scope):
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            if not name.startswith("_"):
                yield from parameters(f"{owner.__name__}.{name}", method)


def command_lines():
    for name, command in commands().items():
        yield f"command {name}"
        for one in command.params:
            for flag in (*one.opts, *one.secondary_opts):
                yield f"command {name} {flag}"
            if isinstance(one.type, click.Choice):
                yield from (f"command {name} {one.opts[0]} {choice}" for choice in one.type.choices)


def keys(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(item, f"{path}.{key}")


def json_keys():
    with tempfile.TemporaryDirectory() as folder:
        tree = shutil.copytree(PINNED.with_name("format-1"), Path(folder, "tree"))
        with chdir(tree):
            outputs = {call: benchdb(*call.split(), "--format", "json") for call in JSON_CALLS}
    for call, result in outputs.items():
        yield from (f"json {call.split()[0]} {key}" for key in keys(json.loads(result.stdout)))


def surface():
    (database,) = yaml.safe_load((ROOT / "metadata.yml").read_text())["databases"].values()
    return {
        *python_names(),
        *command_lines(),
        *json_keys(),
        *(f"column {table}.{name}" for table, names in public_tables().items() for name in names),
        *(f"query {name}" for name in database["queries"]),
        *(f"route /DB/-/{page}" for page in (*PAGES, "artifact", "changes.atom", "badge.svg")),
    }


if __name__ == "__main__":
    lines = surface() | set(PINNED.read_text().splitlines())
    PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)))

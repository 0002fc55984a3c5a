"""Starts a tree, afresh or from another one. No file is ever overwritten."""

import json
import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from string import Template

from benchdb._cards.tree import card_files
from benchdb._core.settings import DEFAULT_FOLDERS, SETTINGS_FILE, load_settings

# Other tools' usual folders. Ingest read them before there was a benchdb.yml, and must go on.
_RESULT_FOLDERS = ("eval_results", "jobs", "logs")
# The database is derived, cannot be merged, and soon passes what a git host takes.
_IGNORED = ("results.db", "results.db-*", ".benchdb-cache/", ".venv/")


def starter(name: str, /, **values: str) -> str:
    """The text of one of the files in starter/, with the values in its $placeholders."""
    text = resources.files(__package__).joinpath("starter", name).read_text(encoding="utf-8")
    return Template(text).substitute(values) if values else text


def quoted(value: object) -> str:
    """As YAML, of which JSON is a part."""
    return json.dumps(value, ensure_ascii=False)


def starter_files(root: Path, suite: str, inherited: Mapping[str, str]) -> dict[Path, str]:
    """What a working tree needs, by path. Inherited files take the place of the usual ones."""
    cards = card_files(root) if root.is_dir() else []
    in_use = [card.relative_to(os.path.realpath(root)).parts[0] for card in cards]
    in_use += [name for name in _RESULT_FOLDERS if (root / name).is_dir()]
    folders = list(dict.fromkeys([*DEFAULT_FOLDERS, *in_use]))
    files = {
        SETTINGS_FILE: starter("benchdb.yml.txt", suite=quoted(suite), folders=quoted(folders)),
        "Makefile": starter("Makefile.txt"),
        "PROTOCOL.md": starter("PROTOCOL.md"),
        "AGENTS.md": starter("AGENTS.md.txt"),
        **inherited,
    }
    if not cards and not any(name.startswith("cards/") for name in files):
        files["cards/example.md"] = starter("example.md")
    if not (root / "runs").exists():
        files["runs/.gitkeep"] = ""
    settings = load_settings(root)
    if settings.root is not None:
        # They may be in benchdb.yaml, and the two spellings cannot stand side by side.
        files[os.path.basename(settings.fields.path)] = files.pop(SETTINGS_FILE)
    return {root / name: text for name, text in files.items()}


def write_new_file(path: Path, text: str) -> str:
    """Says whether it was created, or a file of this name was kept."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(text)
    except FileExistsError:
        return "kept"
    return "created"


def ignore_derived_files(root: Path) -> str:
    """Adds the lines that .gitignore lacks, unless it asks for the file, as `!results.db` does."""
    path = root / ".gitignore"
    old = path.read_bytes() if path.exists() else b""
    named = {line.strip().lstrip("!/") for line in os.fsdecode(old).splitlines()}
    lines = "".join(f"{name}\n" for name in _IGNORED if name not in named)
    if not lines:
        return "kept"
    with path.open("a", encoding="utf-8") as file:
        file.write(lines if old.endswith(b"\n") or not old else f"\n{lines}")
    return "extended" if old else "created"

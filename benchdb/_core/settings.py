"""A tree's benchdb.yml. Each area reads its own sections from Settings.fields."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields, load_yaml
from benchdb._core.reading.values import is_relative_path
from benchdb._core.systems import one_name

SETTINGS_FILE = "benchdb.yml"
SETTINGS_NAMES = (SETTINGS_FILE, "benchdb.yaml")
_IN_ANY_CASE = "[Bb][Ee][Nn][Cc][Hh][Dd][Bb].*"
DEFAULT_FOLDERS = ("cards", "runs")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    # The folder that holds benchdb.yml; None for the defaults.
    root: Path | None = None
    suite: str | None = None
    # The only folders that are read, relative to root, with forward slashes.
    folders: tuple[str, ...] = DEFAULT_FOLDERS
    # It describes plain result files and lays out no tree, so it gives no suite or run its name.
    is_beside_results: bool = False
    # From each alias to the model's one name.
    model_aliases: Mapping[str, str] = field(default_factory=dict)
    # Task arguments that make no variant.
    ignored_arguments: frozenset[str] = frozenset()
    fields: Fields = field(default_factory=Fields)


def settings_name(file_names: Iterable[str]) -> str | None:
    """Which of a folder's files holds its settings."""
    return min((name for name in file_names if name.lower() in SETTINGS_NAMES), default=None)


def load_settings(folder: str | os.PathLike[str]) -> Settings:
    """The settings in this very folder, else the defaults."""
    root = Path(os.path.abspath(folder))
    paths = sorted(root.glob(_IN_ANY_CASE), key=lambda path: path.name != SETTINGS_FILE)
    paths = [path for path in paths if path.name.lower() in SETTINGS_NAMES]
    if not paths:
        return Settings()
    if len(paths) > 1:
        raise InputError(paths[1], f"stands beside {SETTINGS_FILE}. Keep one of the two.")
    fields = load_yaml(paths[0])
    fields.refuse_later_format()
    named = _folders(fields)
    folders = named or _default_folders(root, fields)
    return Settings(
        root=root,
        suite=fields.text("suite"),
        folders=folders,
        is_beside_results=not named and folders == (".",),
        model_aliases=_model_aliases(fields.section("model_aliases")),
        ignored_arguments=frozenset(fields.names("ignored_arguments")),
        fields=fields,
    )


def find_settings(folder: str | os.PathLike[str]) -> Settings:
    """The settings of this folder or the nearest one above it, up to the top of its checkout."""
    start = Path(os.path.abspath(folder))
    for candidate in (start, *start.parents):
        settings = load_settings(candidate)
        if settings.root is not None or os.path.exists(candidate / ".git"):
            return settings
    return Settings()


def _folders(fields: Fields) -> tuple[str, ...]:
    folders = []
    for name in fields.names("folders"):
        path = PurePosixPath(name.replace("\\", "/"))
        if not is_relative_path(str(path)):
            message = f"`folders` names {name}, outside this tree. Ingest it as a source instead."
            raise fields.error("folders", message)
        folders.append(str(path))
    return tuple(dict.fromkeys(folders))


def _default_folders(root: Path, fields: Fields) -> tuple[str, ...]:
    """Beside plain result files, settings must not hide what was read without them."""
    # A suite's name would pool whatever else lies there, and `tables` names its own files.
    is_narrow = fields.has_any(("suite", "tables")) or (root / "cards").is_dir()
    return DEFAULT_FOLDERS if is_narrow or any(root.glob("runs/*/*/meta.yaml")) else (".",)


def _model_aliases(section: Fields) -> dict[str, str]:
    """Takes both `alias: name` and `name: [alias, alias]`."""
    aliases: dict[str, str] = {}
    for key, value in section.items():
        if isinstance(value, str) and value.strip():
            pairs = [(one_name(key), one_name(value.strip()))]
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            pairs = [(one_name(alias.strip()), one_name(key)) for alias in value]
        else:
            raise section.error(key, f"the alias `{key}` names no model. Write `{key}: MODEL`.")
        for alias, name in pairs:
            if alias != name and aliases.setdefault(alias, name) != name:
                message = f"`{alias}` is an alias of both {aliases[alias]} and {name}. Keep one."
                raise section.error(key, message)
    for alias, name in aliases.items():
        if name in aliases:
            message = f"`{alias}` leads to {name}, itself an alias. Point both at one name."
            raise section.error(alias, message)
    return aliases

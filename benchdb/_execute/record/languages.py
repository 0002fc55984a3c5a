"""The languages that a YAML card's program can be asked for in. Python needs no settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchdb._cards import Card
from benchdb._core.errors import BenchdbError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.settings import Settings
from benchdb._execute.record.commands import read_command, read_paths

PROMPT_TEXTS = Path(__file__).with_name("prompt_texts")
_KEYS = ("name", "file", "command", "compile", "version", "teaching_prompt", "read_only")
_DISPLAY_NAMES = {"ailang": "AILANG", "javascript": "JavaScript", "typescript": "TypeScript"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Language:
    # In lower case. It is the runs' variant.
    key: str
    # What <LANG> stands for.
    name: str
    # What the program is saved as.
    file: str
    # Empty where the language can be prompted for but not run.
    command: Sequence[str] = ()
    compile: Sequence[str] = ()
    version: Sequence[str] = ()
    teaching_prompt: Path | None = None
    read_only: Sequence[Path] = ()


_PYTHON = Language(
    key="python",
    name="Python",
    file="main.py",
    command=("python3", "{file}"),
    compile=("python3", "-m", "py_compile", "{file}"),
    version=("python3", "--version"),
    teaching_prompt=PROMPT_TEXTS / "python.md",
)


def load_languages(settings: Settings) -> dict[str, Language]:
    """Python, and those under the key `languages`. It runs nothing."""
    section = settings.fields.section("languages")
    languages = {"python": _PYTHON}
    for key in section:
        language = _load(key.lower(), section.section(key), settings.root or Path())
        languages[language.key] = language
    return languages


def _load(key: str, fields: Fields, root: Path) -> Language:
    refuse_unknown_keys(fields, _KEYS)
    default = _PYTHON if key == "python" else _unset(key)
    file = fields.text("file") or default.file
    if not re.fullmatch(r"\w[\w.+-]*", file):
        raise fields.error("file", "`file` must be a file's name with no folder, such as main.go.")
    command = read_command(fields, "command")
    if command:
        # The default's other commands belong to another interpreter.
        default = replace(default, command=command, compile=(), version=())
    teaching_prompt = fields.text("teaching_prompt")
    return replace(
        default,
        name=fields.text("name") or default.name,
        file=file,
        compile=read_command(fields, "compile") or default.compile,
        version=read_command(fields, "version") or default.version,
        teaching_prompt=root / teaching_prompt if teaching_prompt else default.teaching_prompt,
        read_only=read_paths(fields, "read_only", root),
    )


def _unset(key: str) -> Language:
    return Language(key=key, name=_DISPLAY_NAMES.get(key, key.capitalize()), file="main")


def card_languages(card: Card) -> list[str]:
    return [name.lower() for name in card.fields.names("languages")]


def choose_language(card: Card, asked: str | None, languages: Mapping[str, Language]) -> Language:
    """The one asked for, else the first that can be run. A card that lists none takes any."""
    listed = card_languages(card)
    runnable = (key for key in listed if key in languages and languages[key].command)
    key = asked.strip().lower() if asked else next(runnable, listed[0] if listed else "python")
    if listed and key not in listed:
        raise BenchdbError(f"{card.id} is not set in {key}. Choose one of: {', '.join(listed)}.")
    return languages.get(key) or _unset(key)

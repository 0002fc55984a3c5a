"""annotations.yml: what people know of some runs, and the runs do not say."""

import datetime as dt
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchdb._core.errors import InputError
from benchdb._core.reading.documents import Entries, parse_yaml_document
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.files import read_text
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.reading.values import day_of, parse_moment
from benchdb._core.records import Problem
from benchdb._core.reviews import REVIEW_KEYS, CauseName, Review, read_judgements, read_review
from benchdb._core.writing import write_edited

ANNOTATIONS_FILE = "annotations.yml"
ANNOTATIONS_NAMES = (ANNOTATIONS_FILE, "annotations.yaml")
MOST_ANNOTATIONS = 1000
_NAMES = ("run", "batch", "model", "harness", "setup", "system", "card", "suite", "variant")
_KEYS = (*_NAMES, "date", "note", "exclude", "change")
_REVIEWS = {
    "acknowledged": "acknowledged",
    "acknowledge": "acknowledged",
    "dismissed": "dismissed",
    "dismiss": "dismissed",
}
_RANGE = re.compile(r"\.{2,3}|…|–|—|\s(?:to|-)\s", re.IGNORECASE)
_EXAMPLE = "Start each entry with a dash, as in `- date: 2026-07-11`."


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotation:
    line: int | None
    note: str
    is_excluding: bool
    # "acknowledged" or "dismissed": what becomes of a change that was detected on these runs.
    change: str | None
    # From a field of a run to its allowed values. Each of "date" is FIRST..LAST.
    selector: Mapping[str, list[str]]


Entry = Annotation | Review | CauseName


def annotation_files(folder: Path) -> list[Path]:
    """Only the first is read."""
    return sorted(p for p in folder.glob("[Aa][Nn][Nn]*") if p.name.lower() in ANNOTATIONS_NAMES)


def read_annotations(folder: Path) -> tuple[list[Entry], list[Problem]]:
    """The entries of this very folder. A faulty entry is a problem, and the rest count."""
    paths = annotation_files(folder)
    found: list[Entry | InputError] = [*read_judgements(folder)]
    found += [InputError(p, f"stands beside {paths[0].name}. Merge the two.") for p in paths[1:]]
    try:
        entries = _entries(read_text(paths[0]), paths[0]) if paths else []
    except InputError as error:
        entries, found = [], [*found, error]
    annotations = 0
    for entry in entries:
        try:
            if entry.has_any(REVIEW_KEYS):
                found.append(read_review(entry, paths[0].name, entry.start_line))
            elif (annotations := annotations + 1) <= MOST_ANNOTATIONS:
                found.append(_annotation(entry))
        except InputError as error:
            found.append(error)
    if annotations > MOST_ANNOTATIONS:
        message = f"has more than {MOST_ANNOTATIONS:,} entries. List several runs in one entry."
        found = [one for one in found if not isinstance(one, Annotation)]
        found.append(InputError(paths[0], message))
    problems = [Problem.of(one) for one in found if isinstance(one, InputError)]
    return [one for one in found if not isinstance(one, InputError)], problems


def append_to_annotations(folder: Path, entry: Review | CauseName) -> None:
    """Only ever adds lines, so that comments stay and a diff shows the one entry."""
    path = next(iter(annotation_files(folder)), folder / ANNOTATIONS_FILE)
    before = read_text(path) if path.exists() else ""
    dash = re.search(r"^( *)- ", before, re.MULTILINE)
    lines = yaml.safe_dump([entry.to_entry()], sort_keys=False, allow_unicode=True, width=1000)
    added = textwrap.indent(lines, dash[1] if dash else "")
    after = before + "\n" * (before[-1:] not in ("", "\n")) + added
    count = len(_entries(before, path))
    try:
        *kept, last = _entries(after, path)
    except InputError:
        kept, last = [], None
    if last is None or len(kept) != count:
        raise InputError(path, f"no entry can be added to it as it is written. {_EXAMPLE}")
    read_review(last, path.name, None)
    write_edited(path.resolve(), after)


def _entries(text: str, path: Path) -> list[Fields]:
    document = parse_yaml_document(text, path)
    if isinstance(document, Entries):
        fields = Fields(document, path, 1)
        fields.refuse_later_format()
        return fields.sections("annotations") if "annotations" in fields else [fields]
    items = [item for item in document or () if item is not None]
    if not all(isinstance(item, Entries) for item in items):
        raise InputError(path, f"is not a list of entries. {_EXAMPLE}", 1)
    return [Fields(item, path, min(item.lines.values(), default=1)) for item in items]


def _annotation(entry: Fields) -> Annotation:
    # An unknown or blank key must not be passed over: the entry would then name more runs.
    refuse_unknown_keys(entry, _KEYS)
    selector = {key: _values(entry, key) for key in (*_NAMES, "date") if key in entry}
    if not selector:
        raise entry.error("note", f"this entry names no runs. Add date, {', '.join(_NAMES)}.")
    if "date" in selector:
        selector["date"] = [_days(entry, text) for text in selector["date"]]
    change = entry.text("change")
    if change is not None and change.lower() not in _REVIEWS:
        message = f"`change: {change[:40]}` is not known. Write acknowledged or dismissed."
        raise entry.error("change", message)
    return Annotation(
        line=entry.start_line,
        note=entry.required_text("note"),
        is_excluding=bool(entry.boolean("exclude")),
        change=change and _REVIEWS[change.lower()],
        selector=selector,
    )


def _values(entry: Fields, key: str) -> list[str]:
    values = [text.strip() for text in entry.texts(key)]
    if not values or (key not in ("variant", "setup") and not all(values)):
        raise entry.error(key, f"`{key}` is blank. Fill it in, or delete the line.")
    return values


def _days(entry: Fields, text: str) -> str:
    ends = [end.strip() for end in _RANGE.split(text, maxsplit=1)]
    try:
        first = day_of(parse_moment(ends[0])) if ends[0] else dt.date.min
        last = day_of(parse_moment(ends[-1])) if ends[-1] else dt.date.max
    except ValueError as error:
        raise entry.error("date", f"`date: {text[:80]}` {error}") from error
    if first > last:
        raise entry.error("date", f"`date: {text[:80]}` ends before it starts. Swap the two days.")
    return f"{first}..{last}"

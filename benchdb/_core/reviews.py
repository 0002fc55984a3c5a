"""What a person or a model judge says of one run after the fact, and names for causes.

People's entries stand in annotations.yml. A model's come by the thousand and from several
branches, so they stand in judgements/*.jsonl, one a line, with the same keys.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields, parse_json_line
from benchdb._core.reading.files import read_text
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.reading.values import parse_number

JUDGEMENTS_FOLDER = "judgements"
PERSON = "person"
# The metric that a verdict becomes, where the suite has no main metric with a scale.
VERDICT = "verdict"
# An entry with one of these is a review, and no annotation.
REVIEW_KEYS = ("verdict", "metrics", "label", "cause")
_VERDICTS = dict.fromkeys(("pass", "passed", "true", "yes"), True) | dict.fromkeys(
    ("fail", "failed", "false", "no"), False
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    run: str
    # What the run's result is known by, where its id does not lead to it.
    row: str | None = None
    # Sets the main metric to its best or its worst value.
    verdict: bool | None = None
    # Corrects these measurements, or adds them.
    metrics: Mapping[str, bool | float] = field(default_factory=dict)
    label: str | None = None
    cause: str | None = None
    note: str | None = None
    by: str | None = None
    is_by_model: bool = False
    # Where it was read, relative to the folder of annotations.yml.
    path: str = ""
    line: int | None = None

    def to_entry(self) -> dict[str, Any]:
        entry = {
            "run": self.run,
            "row": self.row,
            "verdict": None if self.verdict is None else "pass" if self.verdict else "fail",
            "metrics": dict(self.metrics) or None,
            "label": self.label,
            "cause": self.cause,
            "note": self.note,
            "by": self.by,
            "model_labelled": self.is_by_model or None,
        }
        return {key: value for key, value in entry.items() if value is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class CauseName:
    """Causes that get one name are merged."""

    causes: tuple[str, ...]
    name: str

    def to_entry(self) -> dict[str, Any]:
        return {"cause": list(self.causes), "name": self.name}


def read_review(entry: Fields, path: str, line: int | None) -> Review | CauseName:
    if "name" in entry:
        refuse_unknown_keys(entry, ("cause", "name", "note", "by"))
        return CauseName(causes=tuple(entry.texts("cause")), name=entry.required_text("name"))
    refuse_unknown_keys(entry, ("run", "row", *REVIEW_KEYS, "note", "by", "model_labelled"))
    metrics = entry.section("metrics")
    values = {name: metrics.parsed(_measurement, name) for name in metrics}
    return Review(
        run=entry.required_text("run"),
        row=entry.text("row"),
        verdict=entry.parsed(_verdict, "verdict"),
        metrics={name: value for name, value in values.items() if value is not None},
        label=entry.text("label"),
        cause=entry.text("cause"),
        note=entry.text("note"),
        by=entry.text("by"),
        is_by_model=bool(entry.boolean("model_labelled")),
        path=path,
        line=line,
    )


def read_judgements(folder: Path) -> Iterator[Review | CauseName | InputError]:
    """In order of file name, which starts with the time of judging."""
    for path in sorted((folder / JUDGEMENTS_FOLDER).glob("*.jsonl")):
        try:
            lines = read_text(path, MAX_JSON_BYTES).split("\n")
        except InputError as error:
            yield error
            continue
        name = f"{JUDGEMENTS_FOLDER}/{path.name}"
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield read_review(parse_json_line(line, path, number), name, number)
            except InputError as error:
                yield error


def _verdict(text: str) -> bool:
    if text.lower() not in _VERDICTS:
        raise ValueError("is no verdict. Write pass or fail.")
    return _VERDICTS[text.lower()]


def _measurement(text: str) -> bool | float:
    if text.lower() in _VERDICTS:
        return _verdict(text)
    try:
        return parse_number(text)
    except ValueError:
        raise ValueError("is no measurement. Write a number, pass or fail.") from None

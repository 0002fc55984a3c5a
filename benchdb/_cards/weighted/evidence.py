"""Takes a rubric's inputs from the content of an evidence file, as people type it."""

import hashlib
import json
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from benchdb._cards.weighted.rubric import Dimension, Input, Value, WeightedRubric, exact, show
from benchdb._core.errors import InputError
from benchdb._core.reading.fields import fold_key
from benchdb._core.reading.values import is_unknown, parse_boolean, parse_number

_PLACEHOLDERS = frozenset({"...", "todo", "true", "false"})
_WANTED = {"boolean": "true or false", "integer": "a whole number", "number": "a number"}


@dataclass(slots=True)
class Evidence:
    # By input key. Where an input has repeats, its value is their median.
    values: dict[str, Value] = field(default_factory=dict)
    repeats: dict[str, list[Decimal]] = field(default_factory=dict)
    # Values that the file states, and that the median of their repeats overrules.
    overruled: dict[str, Decimal] = field(default_factory=dict)
    # By dimension: its source, and its inputs' citations.
    citations: dict[str, dict[str, str]] = field(default_factory=dict)


class RefusedEvidence(InputError):
    def __init__(self, path: str, faults: list[str]) -> None:
        listing = "".join(f"\n  {fault}" for fault in faults)
        super().__init__(path, f"This evidence cannot be scored.{listing}")
        self.faults = faults


class _Fault(Exception):
    """One thing to mend. All of a file's faults are reported together."""


def read_evidence(rubric: WeightedRubric, content: Any, path: str) -> Evidence:
    evidence = Evidence()
    faults: list[str] = []
    for dimension in rubric.dimensions:
        try:
            faults += _read_dimension(dimension, content, evidence)
        except _Fault as fault:
            faults.append(str(fault))
    if faults:
        raise RefusedEvidence(path, faults)
    return evidence


def evidence_digest(content: Any) -> str:
    """The same for any layout of the same content, so that saving a file again changes nothing."""
    return hashlib.sha256(json.dumps(_canonical(content), sort_keys=True).encode()).hexdigest()


def _canonical(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: _canonical(value) for key, value in content.items()}
    if isinstance(content, list):
        return [_canonical(value) for value in content]
    # JavaScript's formatters write 1.0 as 1.
    return int(content) if isinstance(content, float) and content.is_integer() else content


def spellings(mapping: Any, name: str) -> list[str]:
    """The keys that spell name, in any letter case and spacing."""
    keys = mapping if isinstance(mapping, dict) else ()
    return [key for key in keys if fold_key(key) == fold_key(name)]


def _get(mapping: Any, name: str) -> Any:
    keys = spellings(mapping, name)
    if len(keys) > 1:
        raise _Fault(f"{name} is given twice, as {keys[0]!r} and {keys[1]!r}. Keep one.")
    return mapping[keys[0]] if keys else None


def _read_dimension(dimension: Dimension, content: Any, evidence: Evidence) -> list[str]:
    place = ".".join(dimension.section)
    section = content
    for name in dimension.section:
        section = _get(section, name)
    if not isinstance(section, dict):
        names = ", ".join(item.name for item in dimension.inputs)
        raise _Fault(f"{place} is missing. Add it as an object, with {names}.")
    criteria = _get(section, "criteria")
    citations = evidence.citations[dimension.name] = _citations(dimension, section)
    listed = {fold_key(item.name) for item in dimension.checklist}
    faults = [
        f"{place}.criteria.{key} is not on the card's checklist. Mend its name, or remove it."
        for key in (criteria if isinstance(criteria, dict) else ())
        if fold_key(key) not in listed and not key.startswith("_")
    ]
    for item in dimension.inputs:
        holder, within = (criteria, f"{place}.criteria") if item.is_criterion else (section, place)
        try:
            value = evidence.values[item.key] = _read_input(item, holder, within, evidence)
        except _Fault as fault:
            faults.append(str(fault))
            continue
        if item.is_cited and value is True and item.name not in citations:
            faults.append(
                f"{within}.{item.name} is true with no citation. "
                f"Say where that shows, in {place}.citations.{item.name}."
            )
    return faults


def _citations(dimension: Dimension, section: Mapping[str, Any]) -> dict[str, str]:
    cited = _get(section, "citations")
    given = {"source": _get(section, "source")}
    given |= {item.name: _get(cited, item.name) for item in dimension.inputs}
    citations = {}
    for name, citation in given.items():
        parts = citation if isinstance(citation, list) else [citation]
        text = "; ".join(part.strip() for part in parts if isinstance(part, str) and part.strip())
        if not is_unknown(text) and text.lower() not in _PLACEHOLDERS:
            citations[name] = text
    return citations


def _read_input(item: Input, holder: Any, within: str, evidence: Evidence) -> Value:
    stated, place = _get(holder, item.name), f"{within}.{item.name}"
    if item.type == "boolean":
        try:
            return parse_boolean(str(stated))
        except ValueError:
            raise _wrong(item, stated, place) from None
    if item.median_of is None:
        return _number(item, stated, place)
    listed, list_place = _get(holder, item.median_of), f"{within}.{item.median_of}"
    if not isinstance(listed, list):
        raise _Fault(
            f"{list_place} is missing or is no list. "
            f"List each measurement of {item.name}, or write [] if there was only one."
        )
    repeats = [_number(item, each, f"{list_place}[{n}]") for n, each in enumerate(listed)]
    evidence.repeats[item.key] = repeats
    if not repeats:
        return _number(item, stated, place)
    median = statistics.median(repeats)
    if stated is not None and (number := _number(item, stated, place)) != median:
        evidence.overruled[item.key] = number
    return median


def _number(item: Input, stated: Any, place: str) -> Decimal:
    text = str(stated).strip()
    # A percentage has one meaning only for a share: "10%" could be a speed-up of 0.1 or of 1.1.
    is_percentage = text.endswith("%") and item.maximum == 1
    try:
        number = exact(parse_number(text[:-1] if is_percentage else text))
    except ValueError as error:
        if isinstance(stated, str) and not is_unknown(text):
            raise _Fault(f"{place}: {json.dumps(stated[:60])} {error}") from None
        raise _wrong(item, stated, place) from None
    if is_percentage:
        number /= 100
    if item.type == "integer" and number != int(number):
        raise _wrong(item, stated, place)
    if (allowed := item.clamp(number)) != number:
        side = "at least" if allowed > number else "at most"
        raise _Fault(f"{place} is {show(number)}. It must be {side} {show(allowed)}.")
    return number


def _wrong(item: Input, stated: Any, place: str) -> _Fault:
    found = "missing" if stated is None else json.dumps(stated)[:60]
    meaning = f": {item.description}" if item.description else ""
    return _Fault(f"{place} is {found}. Give {_WANTED[item.type]}{meaning}.")


def blank_sections(rubric: WeightedRubric) -> dict[str, Any]:
    """Evidence to fill in. Every input is null, so that none is scored by default."""
    content: dict[str, Any] = {}
    for dimension in rubric.dimensions:
        section = open_section(content, dimension)
        for item in dimension.inputs:
            holder = section.setdefault("criteria", {}) if item.is_criterion else section
            holder[item.name] = None
            if item.median_of:
                holder[item.median_of] = []
        if cited := [item.name for item in dimension.inputs if item.is_cited]:
            section.setdefault("citations", {}).update(dict.fromkeys(cited, ""))
        if dimension.tables:
            section["source"] = ""
    return content


def open_section(content: dict[str, Any], dimension: Dimension) -> dict[str, Any]:
    """The object that holds a dimension's inputs, made where it is missing."""
    for name in dimension.section:
        key = next(iter(spellings(content, name)), name)
        if not isinstance(content.get(key), dict):
            content[key] = {}
        content = content[key]
    return content

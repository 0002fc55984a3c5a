"""What people say of a metric: under `metrics` in benchdb.yml, or with `ingest --metric`."""

from collections.abc import Iterator
from typing import Any

from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.metric_names import sense_of
from benchdb._core.reading.documents import Entries
from benchdb._core.reading.fields import Fields, fold_key
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.reading.values import parse_number
from benchdb._core.records import Problem
from benchdb._core.settings import Settings
from benchdb._core.systems import one_name

# By key. A floor, ceiling or tolerance is its number, and whether a % followed that.
Setting = dict[str, Any]

_LIMITS = ("floor", "ceiling", "tolerance")
_KEYS = ("main", "better", "minimum", "maximum", "unit", *_LIMITS)
_SHORTHANDS = {
    "main": ("main", "true"),
    "higher": ("better", "higher"),
    "lower": ("better", "lower"),
}


def read_metric_settings(settings: Settings) -> tuple[dict[str, Setting], list[Problem]]:
    """By the name as typed. A faulty entry is left out, and the others hold."""
    found: dict[str, Setting] = {}
    errors: list[InputError] = []
    try:
        for name, setting in _in_short_form(settings.fields):
            found.setdefault(one_name(name), {}).update(setting)
    except InputError as error:
        errors.append(error)
    try:
        section = settings.fields.section("metrics")
    except InputError as error:
        section, errors = Fields(), [*errors, error]
    for name in section:
        try:
            setting = _setting(section.section(name))
            if setting.get("main") and any(one.get("main") for one in found.values()):
                raise section.error(name, "two metrics have `main: true`. Keep it on one.")
            found.setdefault(one_name(name), {}).update(setting)
        except InputError as error:
            errors.append(error)
    return found, [Problem(path=e.path, line=e.line, message=e.message) for e in errors]


def parse_metric_flag(text: str) -> tuple[str, Setting]:
    """`NAME` alone names the main metric. Else as in `wer:lower` or `bleu:main,maximum=100`."""
    name, _, rest = text.rpartition(":")
    parts = [part.strip() for part in rest.split(",")]
    if not name or not all("=" in part or part in _SHORTHANDS for part in parts):
        name, parts = text, ["main"]
    entries = Entries()
    for part in parts:
        key, value = _SHORTHANDS.get(part) or part.split("=", 1)
        entries[key.strip()] = value
    try:
        if not name.strip():
            raise InputError("", "it names no metric. Write --metric NAME.")
        return one_name(name.strip()), _setting(Fields(entries))
    except InputError as error:
        raise BenchdbError(f"--metric {text}: {error.message}") from error


def _in_short_form(fields: Fields) -> Iterator[tuple[str, Setting]]:
    """`max_scores: {NAME: 10}` and `lower_is_better: [NAME]`."""
    maxima, lower = fields.section("max_scores"), fields.names("lower_is_better")
    for name in maxima:
        maximum = maxima.number(name)
        if maximum is not None and maximum <= 0:
            raise maxima.error(
                name, f"`max_scores` gives {name} {maximum:g}. Give a number above 0."
            )
        if maximum is not None:
            yield name, {"maximum": maximum}
        if fold_key(name) not in map(fold_key, lower):
            yield name, {"better": sense_of(name).better or "higher"}
    for name in lower:
        yield name, {"better": "lower"}


def _setting(fields: Fields) -> Setting:
    refuse_unknown_keys(fields, _KEYS)
    better = (fields.text("better") or "").lower() or None
    if better not in (None, "higher", "lower"):
        raise fields.error("better", f"`better: {better}` is no direction. Write higher or lower.")
    setting: Setting = {
        "main": fields.boolean("main"),
        "better": better,
        "minimum": fields.number("minimum"),
        "maximum": fields.number("maximum"),
        "unit": fields.text("unit"),
    }
    if setting["maximum"] is not None and setting["maximum"] <= (setting["minimum"] or 0):
        raise fields.error("maximum", "`maximum` must be above `minimum`, which is 0 by default.")
    for key in _LIMITS:
        is_share = (fields.text(key) or "").endswith("%")
        amount = fields.parsed(lambda text: parse_number(text.removesuffix("%").strip()), key)
        if amount is not None and amount < 0 and key == "tolerance":
            raise fields.error(key, "`tolerance` is negative. Give the size of a move, as in 5%.")
        if amount is not None:
            setting[key] = [amount, is_share]
    return {key: value for key, value in setting.items() if value is not None}

"""The facts of meta.yaml, in each shape that harnesses and people give them."""

import datetime as dt
import re
from contextlib import suppress
from typing import Any, Literal

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.spelling import near_misses
from benchdb._core.reading.values import is_unknown, parse_boolean, parse_integer, parse_number
from benchdb._core.records import Problem

RecordedStatus = Literal["pending", "complete", "failed", "error"]

_STATUSES: dict[str, RecordedStatus] = {
    **dict.fromkeys(("pending", "running", "unscored"), "pending"),
    **dict.fromkeys(("complete", "completed", "scored", "done", "passed"), "complete"),
    **dict.fromkeys(("failed", "timeout"), "failed"),
    "error": "error",
}
_REMARK = re.compile(r" [(\[].*", re.DOTALL)
_SECONDS = re.compile(r"(?i) ?(?:s|secs?|seconds?)$")
_MINUTES = re.compile(r"(?i) ?(?:m|mins?|minutes?)$")
_SECONDS_KEYS = ("wall_seconds", "duration_s", "duration_seconds")
_CACHE_READ_KEYS = ("cache_read", "cache_read_input_tokens")
# Misspelt, each of these would put a score where it does not belong.
_POOLING_KEYS = ("variant", "oracle", "status", "suite", "batch", "score", "setup")
_USAGE_KEYS = (
    *(*_SECONDS_KEYS, "duration_minutes", "cost_usd"),
    *("tokens_in", "tokens_cached", "tokens_out", "turns"),
)
_NO_FIELDS = Fields()
_CASE_KEYS = ("prompt", "answer", "expected", "contexts", "tags")
_OWN_COLUMNS = (
    *("benchmark", "card", "suite", "prompt_version", "card_version", "card_hash", "date"),
    *("started_at", "model", "harness", "variant", "batch", "notes", "oracle", "judge"),
    *("format_version", "stack", "run", "setup", *_USAGE_KEYS),
)


def recorded_judge(meta: Fields) -> str | None:
    """Who filled in score.md."""
    judge = meta.section("score").parsed(str, "judge") if meta.is_section("score") else None
    return judge or meta.parsed(str, "judge")


def recorded_status(meta: Fields) -> RecordedStatus | None:
    typed = meta.text("status")
    if typed is not None and typed.lower() not in _STATUSES:
        message = f"`status: {typed[:40]}` is not known. Write pending, complete, failed or error."
        raise meta.error("status", message)
    return None if typed is None else _STATUSES[typed.lower()]


def misspellings(keys: tuple[str, ...]) -> dict[str, str]:
    """From each key that is nearly one that decides how scores are pooled, to that one."""
    return near_misses(keys, _POOLING_KEYS)


def recorded_commit(meta: Fields) -> str | None:
    return meta.parsed(str, "commit", "assistant_sha")


def started_at(meta: Fields) -> dt.datetime | None:
    for key in ("started_at", "date"):
        if isinstance(moment := meta.moment(key), dt.datetime):
            return moment
    return None


def usage(meta: Fields) -> dict[str, Any]:
    """Fields of Run: from `run`, else from the top level, where people also type these."""
    places = [meta.section("run")] if meta.is_section("run") else []
    places = [meta, *places] if not places or meta.has_any(_USAGE_KEYS) else places
    return {k: v for place in places for k, v in _usage(place).items() if v is not None}


def _usage(run: Fields) -> dict[str, Any]:
    duration_s = run.parsed(lambda text: _amount(_SECONDS.sub("", text)), *_SECONDS_KEYS)
    minutes = run.parsed(lambda text: _amount(_MINUTES.sub("", text)), "duration_minutes")
    cost_usd = run.dollars("cost_usd")
    if cost_usd is not None and cost_usd < 0:
        raise run.error("cost_usd", "`cost_usd` is below 0. Correct it.")
    tokens_in, tokens_out = run.parsed(_count, "tokens_in"), run.parsed(_count, "tokens_out")
    tokens_cached = run.parsed(_count, "tokens_cached")
    # A bare `tokens` does not say how many went in, so it stays among the details.
    if run.is_section("tokens"):
        tokens = run.section("tokens")
        if tokens_in is None:
            tokens_in = _input_tokens(tokens)
        if tokens_cached is None:
            tokens_cached = tokens.parsed(_count, *_CACHE_READ_KEYS, "cached_input_tokens")
        if tokens_out is None:
            tokens_out = tokens.parsed(_count, "output", "output_tokens", "out")
    return {
        "cost_usd": cost_usd,
        "duration_s": round(minutes * 60, 6) if duration_s is None and minutes else duration_s,
        "tokens_in": tokens_in,
        "tokens_cached": tokens_cached,
        "tokens_out": tokens_out,
        "turns": run.parsed(_count, "turns"),
    }


def _input_tokens(tokens: Fields) -> int | None:
    """Claude counts its cache beside the input. Codex's cached_input_tokens are part of it."""
    counts = [
        tokens.parsed(_count, "input", "input_tokens", "in"),
        tokens.parsed(_count, "cache_creation", "cache_creation_input_tokens"),
        tokens.parsed(_count, *_CACHE_READ_KEYS),
    ]
    return None if counts[0] is None else sum(filter(None, counts))


def _amount(text: str) -> float:
    amount = parse_number(text)
    if not 0 <= amount <= 1e12:
        raise ValueError("is below 0 or far too large. Correct it.")
    return amount


def _count(text: str) -> int:
    if text.isdecimal() and len(text) <= 12:
        return int(text)
    return int(_amount(str(parse_integer(text))))


def stack(meta: Fields) -> tuple[dict[str, str], dict[str, str]]:
    """Each version; and the whole text of those with a remark, which would part equal stacks."""
    versions, remarks = {}, {}
    section = meta.section("stack")
    for name in section:
        typed = section[name]
        if typed is not None and not isinstance(typed, str):
            raise section.error(name, f"the version of `{name}` must be one value. Quote it.")
        if typed is not None and not is_unknown(typed):
            versions[name] = _REMARK.sub("", typed.strip()).rstrip()
            if versions[name] != typed:
                remarks[name] = typed
    if commit := recorded_commit(meta):
        versions.setdefault("commit", commit)
    return versions, remarks


def one_line(meta: Fields, key: str, *, in_any_order: bool = False) -> str | None:
    """A field that may be text, a list or a mapping, as text."""
    if key not in meta:
        return None
    if meta.is_section(key):
        entries = meta.section(key).to_data().items()
        parts = [f"{name}={_spelled(value)}" for name, value in entries if value not in (None, "")]
    else:
        parts = [text.strip() for text in meta.texts(key)]
    return ", ".join(sorted(parts) if in_any_order else parts) or None


def _spelled(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def case(meta: Fields) -> dict[str, Any]:
    """The run's texts and tags. Whatever has another shape stays among the details."""
    found: dict[str, Any] = {}
    for key in _CASE_KEYS if meta.has_any(_CASE_KEYS) else ():
        read = {"contexts": meta.texts, "tags": meta.names}.get(key, meta.verbatim)
        with suppress(InputError):
            found[key] = read(key)
    return found


def measurements(
    meta: Fields, problems: list[Problem]
) -> tuple[dict[str, float | None], list[str]]:
    """The values under `metrics`, and the names of those that are true or false."""
    values: dict[str, float | None] = {}
    verdicts = []
    section = meta.section("metrics") if meta.is_section("metrics") else _NO_FIELDS
    for name in section:
        try:
            typed = (section.text(name) or "").lower()
            if typed in ("true", "false", "yes", "no"):
                values[name] = float(parse_boolean(typed))
                verdicts.append(name)
            else:
                values[name] = None if typed in ("nan", ".nan") else section.number(name)
        except InputError as error:
            problems.append(Problem.despite(error, "It is left out."))
    return values, verdicts


def details(meta: Fields, stack_remarks: dict[str, str], taken: tuple[str, ...]) -> dict[str, Any]:
    """Whatever has no column of its own."""
    remaining = meta.to_data(without=(*_OWN_COLUMNS, *taken))
    if meta.is_section("run"):
        if run := meta.section("run").to_data(without=_USAGE_KEYS):
            remaining["run"] = run
    elif names := meta.texts("run"):
        remaining["run"] = ", ".join(names)
    if stack_remarks:
        remaining["stack"] = stack_remarks
    return remaining

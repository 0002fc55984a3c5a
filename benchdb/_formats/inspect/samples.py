"""What is kept of one sample, once its events and attachments are dropped."""

import datetime as dt
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading.json_values import (
    JsonObject,
    as_amount,
    as_count,
    as_list,
    as_object,
    as_objects,
    as_text,
    as_time,
    at,
    first_known,
    seconds_between,
    sum_of_known,
)
from benchdb._core.records import Run
from benchdb._formats.inspect.scorers import Award, ScoreId, awards_of
from benchdb._formats.redaction import Redactor
from benchdb._formats.transcripts import chat
from benchdb._formats.transcripts.transcript import content_text, said
from benchdb._formats.variants import digest

# These become steps and card versions, or only repeat the messages.
_NOT_DETAILS = frozenset(
    {"attachments", "choices", "events", "events_data", "input", "messages", "output"}
    | {"timelines", "transcript", "traceback_ansi"}
)
_CACHE_COUNTS = ("input_tokens_cache_read", "input_tokens_cache_write")
_FIRST_RELEASE_WITHOUT_CACHE_IN_INPUT = [0, 3, 184]
_STOPS = {
    "max_tokens": "reached its token limit",
    "model_length": "reached the end of its context window",
    "content_filter": "stopped by a content filter",
}


@dataclass(slots=True, kw_only=True)
class Sample:
    # As far as the sample alone tells it. Its id and card are the sample's id.
    run: Run
    fingerprint: str | None
    # A digest of its replies, where they were written to the cache or read from it.
    cached_replies: str | None
    is_replay: bool
    prompt_hash: str
    target: list[str]
    # The choices of a multiple-choice question, by letter.
    choices: dict[str, str]
    awards: dict[ScoreId, Award]
    error: str | None
    is_invalidated: bool
    # As recorded, since redaction takes a `group_key` for a credential.
    metadata: JsonObject


def condense(
    sample: JsonObject, path: str, *, release: str | None, first_scorer: str, redactor: Redactor
) -> Sample:
    name = sample.get("id")
    if not isinstance(name, str | int | float) or name == "":
        raise InputError(path, "has a sample without an `id`. Restore the log as it was written.")
    attachments = as_object(sample.get("attachments"))
    question = {field: sample.get(field) for field in ("input", "choices", "target")}
    question = chat.with_attachments(question, attachments)
    prompt, prompt_hash, target = _question(question)
    choices = dict(zip(string.ascii_uppercase, _texts(question["choices"]), strict=False))

    transcript = chat.parse(_messages(sample), attachments)
    error = sample.get("error")
    message = as_text(error) or as_text(as_object(error).get("message")) or "the sample failed"
    failure = redactor.text(message) if error else None
    usages = {
        model: as_object(each) for model, each in as_object(sample.get("model_usage")).items()
    }
    tokens = [_tokens(model, usage, release) for model, usage in usages.items()]
    costs = [as_amount(usage.get("total_cost")) for usage in usages.values()]
    elapsed = seconds_between(sample.get("started_at"), sample.get("completed_at"))
    replies, is_replay = _cached_replies(sample)
    limit = as_text(at(sample, "limit", "type"))
    last = next(iter(as_objects(at(sample, "output", "choices"))), {})
    stop = f"reached its {limit} limit" if limit else _STOPS.get(str(last.get("stop_reason")))
    expected = "\n".join(spelled_out(each, choices) for each in _texts(question["target"]))
    fallbacks = (each.get("fallback_model") for each in as_objects(sample.get("model_fallbacks")))
    run = Run(
        run=str(name),
        suite="",
        card=str(name),
        repeat=as_count(sample.get("epoch")) or 1,
        status="pending",
        outcome=failure or stop,
        prompt=redactor.text(prompt),
        expected=redactor.text(expected) or None,
        answer=transcript.final_text or ("" if last and not error else None),
        reason=as_text(as_object(error).get("traceback")),
        tags=[f"fallback:{model}" for model in fallbacks if as_text(model)],
        started_at=as_time(sample.get("started_at")),
        revised_at=_revised_at(sample),
        duration_s=first_known(as_amount(sample.get("total_time")), elapsed),
        # A sum that lacks one model's price would pass for the whole cost.
        cost_usd=None if None in costs else sum_of_known(costs),
        tokens_in=sum_of_known(tokens_in for tokens_in, _ in tokens),
        tokens_cached=sum_of_known(
            as_count(usage.get("input_tokens_cache_read")) for usage in usages.values()
        ),
        tokens_out=sum_of_known(tokens_out for _, tokens_out in tokens),
        turns=as_count(sample.get("turn_count")) or transcript.turns,
        steps=[*redactor.steps(transcript.steps), *said("error", failure)],
        details=redactor.data(_details(sample)),
    )
    return Sample(
        run=run,
        fingerprint=_fingerprint(sample),
        cached_replies=replies,
        is_replay=is_replay,
        prompt_hash=prompt_hash,
        target=target,
        choices=choices,
        awards=awards_of(sample, first_scorer),
        error=failure,
        is_invalidated=bool(sample.get("invalidation")),
        metadata=as_object(sample.get("metadata")),
    )


def _fingerprint(sample: JsonObject) -> str | None:
    """Equal for copies of one attempt, in whichever log. Older releases gave samples no uuid."""
    first_event = next(iter(as_objects(sample.get("events"))), {})
    started_at = as_time(sample.get("started_at") or first_event.get("timestamp"))
    return as_text(sample.get("uuid")) or (started_at.isoformat() if started_at else None)


def _cached_replies(sample: JsonObject) -> tuple[str | None, bool]:
    """A digest of its replies if they all went through the cache, and whether all came from it."""
    calls = list(_solver_calls(sample))
    if not calls or any(call.get("cache") not in ("read", "write") for call in calls):
        return None, False
    outputs = [as_object(call.get("output")) for call in calls]
    replies = [
        [output.get("time"), at(choice, "message", "id") or choice]
        for output in outputs
        for choice in as_objects(output.get("choices"))
    ]
    return digest(replies), all(call["cache"] == "read" for call in calls)


def _solver_calls(sample: JsonObject) -> Iterator[JsonObject]:
    for event in as_objects(sample.get("events")):
        if event.get("type") in ("scorers", "scorer"):
            return
        if event.get("event") == "model" and not event.get("error"):
            yield event


def spelled_out(answer: str, choices: dict[str, str]) -> str:
    return f"{answer}. {choices[answer]}" if answer in choices else answer


def _revised_at(sample: JsonObject) -> dt.datetime | None:
    """When it last ran, or was scored, edited or invalidated."""
    events = as_objects(sample.get("events"))
    scorings = [event for event in events if event.get("event") in ("score", "score_edit")]
    marks = [mark.get("timestamp") for mark in (*scorings, as_object(sample.get("invalidation")))]
    times = filter(None, map(as_time, filter(None, (sample.get("completed_at"), *marks))))
    # Older releases wrote some times with no zone.
    return max(times, key=lambda time: time.replace(tzinfo=None), default=None)


def _messages(sample: JsonObject) -> list[JsonObject]:
    """A solver may set the output without adding it to the messages."""
    messages = as_objects(sample.get("messages"))
    if not any(message.get("role") == "assistant" for message in messages):
        choices = as_objects(at(sample, "output", "choices"))
        messages += as_objects([choice.get("message") for choice in choices[:1]])
    return messages


def _question(question: JsonObject) -> tuple[str, str, list[str]]:
    """The prompt, its hash and the target, the same however the choices were shuffled."""
    given = question["input"]
    messages = as_objects(given) or [{"role": "user", "content": given}]
    turns = [(message.get("role"), content_text(message.get("content"))) for message in messages]
    choices, target = _texts(question["choices"]), _texts(question["target"])
    by_letter = dict(zip(string.ascii_uppercase, choices, strict=False))
    target = sorted(by_letter.get(answer, answer) for answer in target)
    lines = [text if len(turns) == 1 else f"{role}: {text}" for role, text in turns]
    listed = "\n".join(f"- {choice}" for choice in sorted(choices))
    prompt = "\n\n".join(filter(None, [*lines, listed]))
    return prompt, digest([turns, sorted(choices)]), target


def _texts(value: Any) -> list[str]:
    return [str(item) for item in as_list(value) if item not in (None, "")]


def _tokens(model: str, usage: JsonObject, release: str | None) -> tuple[int | None, int | None]:
    """Input with its cached part and output with its reasoning, however the provider counts."""
    tokens_in = as_count(usage.get("input_tokens"))
    tokens_out = as_count(usage.get("output_tokens"))
    if tokens_in is None or tokens_out is None:
        return tokens_in, tokens_out
    total = as_count(usage.get("total_tokens"))
    cached = sum(as_count(usage.get(name)) or 0 for name in _CACHE_COUNTS)
    reasoning = as_count(usage.get("reasoning_tokens")) or 0
    numbers = [int(part) for part in re.findall(r"\d{1,9}", release or "", re.ASCII)[:3]]
    if (
        numbers >= _FIRST_RELEASE_WITHOUT_CACHE_IN_INPUT
        or model.startswith("anthropic/")
        or total == tokens_in + tokens_out + cached
    ):
        tokens_in += cached
    return tokens_in, tokens_out + (reasoning if total == tokens_in + tokens_out + reasoning else 0)


def _details(sample: JsonObject) -> JsonObject:
    details = _without_bulk(sample)
    if isinstance(sample.get("error"), dict):
        details["error"] = _without_bulk(sample["error"])
    if retries := as_objects(sample.get("error_retries")):
        details["error_retries"] = [_without_bulk(retry) for retry in retries]
    return details


def _without_bulk(fields: JsonObject) -> JsonObject:
    return {name: value for name, value in fields.items() if name not in _NOT_DETAILS}

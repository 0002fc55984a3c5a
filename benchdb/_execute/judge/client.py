"""Asks a judge one question until its answer is valid, and adds up tokens and cost."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from benchdb._core.reading.json_values import JsonObject
from benchdb._execute.judge.shown_run import ShownRun, UnjudgeableError, text
from benchdb._execute.record.replies import without_thinking
from benchdb._execute.run.answers import EndpointError, Reply
from benchdb._execute.run.endpoints import Endpoint
from benchdb._execute.run.protocols import Messages

T = TypeVar("T")

TRIES = 3
# No server has a context of fewer tokens than this.
_SMALLEST_CONTEXT = 2048
_LONGEST_ANSWER = 100_000


class RefusedAnswerError(Exception):
    """Its text is sent back to the judge, so it never quotes the answer or the run."""


@dataclass
class JudgeClient:
    endpoint: Endpoint
    tell: Callable[[str], None]
    # Shared by a judge's clients. After one of these, every other request would fail alike.
    fatal_errors: list[EndpointError]
    replies: list[Reply] = field(default_factory=list)

    async def ask(
        self, shown: ShownRun, question: str, schema: JsonObject, read: Callable[[JsonObject], T]
    ) -> T:
        """A refused answer is not sent back: it may repeat the run's words outside the fence."""
        again = ""
        for number in range(1, TRIES + 1):
            messages = shown.messages(question + again)
            reply = await self._reply(messages, schema)
            self.replies.append(reply)
            self._refuse_cut_prompt(messages, reply)
            try:
                return read(_object_in(reply))
            except RefusedAnswerError as error:
                fault = error
                again = "\n\n" + text("again", number=number, fault=fault)
        raise RefusedAnswerError(f"after {TRIES} tries, {fault}")

    async def _reply(self, messages: Messages, schema: JsonObject) -> Reply:
        if self.fatal_errors:
            raise self.fatal_errors[0].with_traceback(None)
        try:
            return await self.endpoint.chat_with_retries(messages, self.tell, schema)
        except EndpointError as error:
            if error.fault in ("connection", "unauthorized", "not_found"):
                self.fatal_errors.append(error)
            raise

    def _refuse_cut_prompt(self, messages: Messages, reply: Reply) -> None:
        """Some servers drop what does not fit, and say nothing. A word is at least one token."""
        # Ollama is told to refuse instead, and may leave cached tokens out of its count.
        if self.endpoint.profile.provider == "ollama" or not reply.tokens_in:
            return
        words = sum(len(re.findall(r"\w+", message["content"])) for message in messages)
        if words > _SMALLEST_CONTEXT and reply.tokens_in < 0.9 * words:
            raise UnjudgeableError(
                f"the run is too long for this judge, whose server read only {reply.tokens_in:,} "
                f"tokens of {words:,} words. Give it a larger context."
            )

    def usage(self, earlier: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Added to that of an earlier call. An amount is unknown where any part of it is."""
        cost = self.endpoint.profile.cost_usd
        parts: dict[str, list[Any]] = {
            "requests": [len(self.replies)],
            "tokens_in": [reply.tokens_in for reply in self.replies],
            "tokens_out": [reply.tokens_out for reply in self.replies],
            "cost_usd": [cost(r.tokens_in, r.tokens_out, r.tokens_cached) for r in self.replies],
        }
        usage = {}
        for name, amounts in parts.items():
            amounts += [earlier.get(name)] if earlier else []
            is_known = all(isinstance(amount, int | float) for amount in amounts)
            usage[name] = round(sum(amounts), 10) if is_known else None
        return usage


def strict_object(**properties: JsonObject) -> JsonObject:
    """A JSON schema in the form that structured output demands."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _object_in(reply: Reply) -> JsonObject:
    """Models wrap JSON in a fence or a sentence. Of two objects, one may be the run's own."""
    answer = without_thinking(reply.text)[:_LONGEST_ANSWER]
    decoder = json.JSONDecoder(strict=False)
    found: list[JsonObject] = []
    end = 0
    for opening in list(re.finditer(r'\{\s*"', answer))[:100]:
        try:
            if opening.start() >= end:
                one, end = decoder.raw_decode(answer, opening.start())
                found += [one] if one not in found else []
        except (ValueError, RecursionError):
            continue
    if reply.is_truncated and (not found or answer[end:].strip("` \n")):
        raise RefusedAnswerError("it hit the token limit, so it must be shorter")
    if len(found) != 1:
        raise RefusedAnswerError("it was not one JSON object")
    return {key.strip().lower(): value for key, value in found[0].items()}

"""Asks an endpoint for a program, and scores it."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from benchdb._record.prompts import model_prompt, repair_prompt
from benchdb._run.attempts import Attempt, no_score, shortened, transcript
from benchdb._run.endpoints import Endpoint, EndpointError, Reply
from benchdb._run.profiles import Profile
from benchdb._run.programs import Execution, ProgramTask
from benchdb._run.replies import extract_code
from benchdb._run.sandbox import LaunchError, Sandbox

_FAULT_CHARACTERS = 2000


async def complete(
    task: ProgramTask,
    endpoint: Endpoint,
    sandbox: Sandbox,
    *,
    may_repair: bool,
    tell: Callable[[str], None],
) -> Attempt:
    language = task.language
    conversation = [{"role": "user", "content": model_prompt(task.card, language, sandbox.root)}]
    messages: list[dict[str, Any]] = [*conversation]
    files: dict[str, str | bytes] = {}
    replies: list[Reply] = []
    executions: list[Execution] = []
    try:
        while True:
            reply = await endpoint.chat_with_retries(conversation, tell)
            replies.append(reply)
            messages.append(assistant_message(reply))
            code = extract_code(reply.text, language.key, language.file)
            if code:
                files[f"artifacts/{language.file}"] = code
            execution = await task.execute(code, sandbox)
            executions.append(execution)
            messages += execution.messages(language)
            verdict = execution.verdict
            if verdict.failure and reply.is_truncated:
                verdict = replace(verdict, cause=f"{verdict.cause} (the reply hit its token limit)")
            if not verdict.failure or not may_repair or len(replies) > 1:
                break
            request = {"role": "user", "content": repair_prompt(_fault(execution))}
            conversation += [{"role": "assistant", "content": reply.text}, request]
            messages.append(request)
    except (EndpointError, LaunchError) as error:
        verdict = no_score("api_error" if isinstance(error, EndpointError) else "sandbox", error)
        messages.append({"role": "error", "content": str(error)})

    profile = endpoint.profile
    tokens_in = _total(reply.tokens_in for reply in replies)
    tokens_out = _total(reply.tokens_out for reply in replies)
    details: dict[str, Any] = {}
    if not verdict.is_error:
        details["truncated"] = replies[-1].is_truncated
        details["first_attempt_ok"] = not executions[0].verdict.failure
        details["repair_used"] = len(replies) > 1
        details["repair_ok"] = len(replies) > 1 and not verdict.failure
    timed: Sequence[Reply | Execution] = [*replies, *executions]
    return Attempt(
        verdict=verdict,
        seconds=None if verdict.is_error else sum(part.seconds for part in timed),
        tokens_in=tokens_in,
        tokens_out=tokens_out,
        cost_usd=profile.cost_usd(tokens_in, tokens_out),
        turns=len(replies) or None,
        files={**files, **transcript(messages)},
        stack={**request_settings(profile), **(await endpoint.versions() if replies else {})},
        details=details,
    )


def assistant_message(reply: Reply) -> dict[str, str]:
    reasoning = {"reasoning": reply.reasoning} if reply.reasoning else {}
    return {"role": "assistant", "content": reply.text, **reasoning}


def served_model(replies: Iterable[Reply]) -> dict[str, str]:
    """A stack entry, so that an alias which has moved shows as a suspect."""
    names = sorted({reply.model for reply in replies if reply.model})
    return {"served_model": ", ".join(names)} if names else {}


def request_settings(profile: Profile) -> dict[str, str]:
    """Stack entries, so that a row which mixes them says so."""
    settings = {"temperature": profile.temperature, "max_tokens": profile.max_tokens}
    stack = {name: f"{value:g}" for name, value in settings.items() if value is not None}
    if profile.extra_body:
        stack["extra_body"] = fingerprint(json.dumps(profile.extra_body, sort_keys=True))
    return stack


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _fault(execution: Execution) -> str:
    """Never the expected output, which the model could simply print."""
    verdict = execution.verdict
    fault = "its output is wrong" if verdict.failure == "logic_error" else verdict.cause
    printed = shortened(execution.output, _FAULT_CHARACTERS).strip()
    return f"{fault}. It printed:\n\n{printed}" if printed else f"{fault}."


def _total(counts: Iterable[int | None]) -> int | None:
    """Unknown if any part is."""
    listed = list(counts)
    return sum(filter(None, listed)) if listed and None not in listed else None

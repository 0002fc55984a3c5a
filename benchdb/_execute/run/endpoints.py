"""Talks to one profile's server. Every request ends within the profile's timeout."""

import asyncio
import datetime as dt
import json
import math
import re
import ssl
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx

from benchdb._core.reading.json_values import JsonObject, as_object, as_objects, as_text
from benchdb._execute.run.answers import EndpointError, Fault, Reply, read_content, read_events
from benchdb._execute.run.profiles import Profile
from benchdb._execute.run.protocols import PROTOCOLS, Messages, StreamEvent, TokenCounts
from benchdb._execute.run.secrets import redact

# Gemini says "content_filter: RECITATION", and gateways pass its own words on.
_FILTERED = re.compile(r"(?i)content_filter|safety|recitation|blocklist|prohibited_content|spii")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_STATUS_FAULTS: dict[int, Fault] = {
    401: "unauthorized",
    403: "unauthorized",
    404: "not_found",
    408: "server_error",
    429: "rate_limited",
}
_LONGEST_WAIT_SECONDS = 120
_CONNECT_SECONDS = 30
_NEW_LIMIT = "max_completion_tokens"
_QUOTED_CHARACTERS = 200


class Endpoint:
    def __init__(self, profile: Profile, key: str | None) -> None:
        self.profile = profile
        self.key = key
        self._protocol = PROTOCOLS[profile.provider]
        self._versions: dict[str, str] | None = None
        self._limit_name = profile.limit_name
        self._takes_schemas = True

    async def versions(self) -> dict[str, str]:
        """Stack entries that the server can tell. Ollama keeps a name when its weights change."""
        if self._versions is None and self.profile.provider == "ollama":
            versions = {}
            with suppress(EndpointError):
                models = await self.models()
                digest = models.get(listed_name(self.profile.model, models) or "")
                versions["model_digest"] = digest and digest[:12]
                versions["ollama"] = as_text((await self._json("/api/version")).get("version"))
            self._versions = {name: self._quote(text) for name, text in versions.items() if text}
        return self._versions or {}

    async def models(self) -> dict[str, str | None]:
        """Each listed model, with the digest of its weights where the server gives one."""
        answer = await self._json(self._protocol.models_path)
        models = self._protocol.models(answer)
        if models is None:
            raise self._garbage("a list of models", json.dumps(answer))
        return models

    async def embed(self, text: str) -> list[float]:
        body = {"model": self.profile.embedding_model or self.profile.model, "input": text}
        answer = await self._json(self._protocol.embedding_path, body)
        vector = self._protocol.vector(answer)
        if not isinstance(vector, list) or not vector or not all(map(_is_finite, vector)):
            raise self._garbage("a vector of numbers", json.dumps(answer))
        return vector

    async def chat(
        self, messages: Messages, schema: JsonObject | None = None, *, max_tokens: int | None = None
    ) -> Reply:
        """A request that is refused for its form is sent again in the form that servers take."""
        limit = max_tokens or self.profile.max_tokens
        profile = replace(self.profile, max_tokens=limit, limit_name=self._limit_name)
        form = self._protocol.structured(schema) if schema and self._takes_schemas else {}
        body = {**form, **self._protocol.chat_body(profile, messages)}
        try:
            return await self._send(body)
        except EndpointError as error:
            if error.fault != "rejected":
                raise
            # OpenAI's reasoning models refuse the old name, and older servers ignore the new.
            if limit and profile.limit_name == "max_tokens" and _NEW_LIMIT in str(error):
                self._limit_name = _NEW_LIMIT
                return await self.chat(messages, schema, max_tokens=max_tokens)
            if not form:
                raise
        reply = await self.chat(messages, max_tokens=max_tokens)
        # Only this success shows that the schema was the cause.
        self._takes_schemas = False
        return reply

    async def _send(self, body: JsonObject) -> Reply:
        pieces: list[StreamEvent] = []
        first_token_seconds = None
        is_ended = False
        async with self._client() as client:
            started = time.monotonic()
            async with self._answer(client, self._protocol.chat_path, body) as response:
                async for event in read_events(response):
                    if event == b"[DONE]":
                        is_ended = True
                        break
                    piece = self._piece(event, is_first=not pieces)
                    if first_token_seconds is None and (piece.text or piece.reasoning):
                        first_token_seconds = time.monotonic() - started
                    pieces.append(piece)
            seconds = time.monotonic() - started
        if not pieces:
            raise self._garbage("a chat reply", "")
        stop_reason = next((piece.stop_reason for piece in pieces if piece.stop_reason), None)
        if stop_reason in _BROKEN_OFF:
            raise EndpointError("cut_short", f"the server broke the reply off: {stop_reason}")
        if not (stop_reason or is_ended):
            raise EndpointError("cut_short", "the stream ended before the reply did")
        usage = next((piece.usage for piece in reversed(pieces) if piece.usage), TokenCounts())
        model = next((piece.model for piece in reversed(pieces) if piece.model), None)
        reply = Reply(
            text=redact("".join(piece.text for piece in pieces), [self.key]),
            reasoning=redact("".join(piece.reasoning for piece in pieces), [self.key]),
            is_truncated=stop_reason == "length",
            model=model and self._quote(model),
            tokens_in=usage.tokens_in,
            tokens_out=usage.tokens_out,
            tokens_cached=usage.tokens_cached,
            first_token_seconds=first_token_seconds,
            seconds=seconds,
        )
        if _FILTERED.match(stop_reason or ""):
            raise EndpointError("filtered", "the server's filter stopped the reply", reply=reply)
        return reply

    async def chat_with_retries(
        self, messages: Messages, tell: Callable[[str], None], schema: JsonObject | None = None
    ) -> Reply:
        """Waits as long as the server asks, else 1 s, 2 s, 4 s and so on."""
        for retry in range(self.profile.retries):
            try:
                return await self.chat(messages, schema)
            except EndpointError as error:
                if not error.should_retry:
                    raise
                wait = error.retry_after
                if wait is None:
                    wait = min(2**retry, _LONGEST_WAIT_SECONDS)
                if wait > _LONGEST_WAIT_SECONDS:
                    cause = f"{error}; the server asks for a wait of {wait:.0f} s"
                    raise EndpointError(error.fault, cause) from error
                tell(f"{error}; trying again in {wait:.0f} s")
                await asyncio.sleep(wait)
        return await self.chat(messages, schema)

    def _piece(self, event: bytes, *, is_first: bool) -> StreamEvent:
        document = _object_or_none(event)
        if document is None and not is_first:
            raise EndpointError("cut_short", "the stream broke off in the middle of an event")
        piece = self._protocol.piece(document) if document else None
        if error := (document or {}).get("error") or (piece and piece.error):
            fault: Fault = "filtered" if _is_filter(error) else "server_error"
            raise EndpointError(fault, f"the server reported: {self._complaint(error)}")
        if piece is None:
            raise self._garbage("a chat reply", event.decode(errors="replace"))
        return piece

    async def _json(self, path: str, body: object = None) -> JsonObject:
        async with self._client() as client, self._answer(client, path, body) as response:
            content = await read_content(response)
        answer = _object_or_none(content)
        if answer is None:
            raise self._garbage("a JSON object", content.decode(errors="replace"))
        return answer

    def _client(self) -> httpx.AsyncClient:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        version = self.profile.api_version
        if self.key and version:
            # At these addresses, Azure takes a bearer for a token of its own sign-in.
            headers = {"api-key": self.key}
        return httpx.AsyncClient(
            headers=headers,
            params={"api-version": version} if version else None,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            verify=_certificates(),
        )

    @asynccontextmanager
    async def _answer(
        self, client: httpx.AsyncClient, path: str, body: object
    ) -> AsyncIterator[httpx.Response]:
        request = client.stream(
            "GET" if body is None else "POST",
            self.profile.base_url + path,
            # ASCII JSON, because a reply that is sent back for repair may hold a lone surrogate.
            content=None if body is None else json.dumps(body),
            headers=None if body is None else {"Content-Type": "application/json"},
        )
        seconds = self.profile.timeout_seconds
        try:
            # httpx's timeouts are for each read, so a server that trickles would outlast them.
            async with asyncio.timeout(seconds), request as response:
                if not response.is_success:
                    raise self._refusal(response, await read_content(response))
                yield response
        except TimeoutError as error:
            raise EndpointError("timeout", f"no complete answer within {seconds:g} s") from error
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise EndpointError("connection", _why_unconnected(error)) from error
        except httpx.RequestError as error:
            raise EndpointError("cut_short", "the connection broke off mid-answer") from error

    def _refusal(self, response: httpx.Response, content: bytes) -> EndpointError:
        status = response.status_code
        fault = _STATUS_FAULTS.get(status, "server_error" if status >= 500 else "rejected")
        # Gemini puts its error in a list of one.
        document = _object_or_none(content.strip().removeprefix(b"[").removesuffix(b"]"))
        error = (document or {}).get("error") or content.decode(errors="replace")
        cause = f"HTTP {status}: {self._complaint(error) or response.reason_phrase}"
        refusal = EndpointError("filtered" if _is_filter(error) else fault, cause)
        refusal.retry_after = _asked_wait(response.headers, error)
        if (advice := response.headers.get("x-should-retry")) in ("true", "false"):
            refusal.should_retry = advice == "true"
        return refusal

    def _complaint(self, error: object) -> str:
        return self._quote(str(as_object(error).get("message") or error))

    def _garbage(self, wanted: str, content: str) -> EndpointError:
        found = self._quote(content) or "an empty answer"
        return EndpointError("garbage", f"HTTP 200, but not {wanted}: {found}")

    def _quote(self, text: str) -> str:
        # Servers echo a wrong key, and cutting first could leave half of it.
        return " ".join(redact(text, [self.key]).split())[:_QUOTED_CHARACTERS]


def listed_name(model: str, models: dict[str, str | None]) -> str | None:
    """The name under which a server lists the model. Ollama adds a tag and ignores case."""
    spellings = {model.lower(), f"{model.lower()}:latest"}
    return next((name for name in models if name.lower() in spellings), None)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _object_or_none(content: bytes) -> JsonObject | None:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def _is_filter(error: object) -> bool:
    return as_object(error).get("code") == "content_filter"


def _asked_wait(headers: httpx.Headers, error: object) -> float | None:
    """OpenAI and Azure give milliseconds beside the standard header; Gemini, "37s" in its error."""
    header = headers.get("retry-after", "")
    details = as_objects(as_object(error).get("details"))
    delays = [(str(one.get("retryDelay")).removesuffix("s"), 1) for one in details]
    for typed, in_a_second in ((headers.get("retry-after-ms", ""), 1000), (header, 1), *delays):
        with suppress(ValueError):
            return max(0.0, float(typed) / in_a_second)
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(header) - dt.datetime.now(dt.UTC)).total_seconds())
    return None


def _why_unconnected(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLError):
            return f"no secure connection ({cause.reason})"
        cause = cause.__cause__ or cause.__context__
    return "the connection was refused, or the host was not found"


def _is_finite(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))

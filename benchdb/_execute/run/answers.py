"""What a request to a model server comes to: a reply, or the reason why there is none."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from typing import Literal

import httpx

Fault = Literal[
    "connection",
    "timeout",
    "unauthorized",
    "not_found",
    "rate_limited",
    "rejected",
    "filtered",
    "server_error",
    "garbage",
    "cut_short",
]
# A request that timed out may still be running, and paid for, so it is not sent again.
_PASSING_FAULTS = frozenset({"connection", "rate_limited", "server_error", "cut_short"})
_LARGEST_ANSWER_MB = 64


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    text: str
    reasoning: str
    # The model was stopped at max_tokens.
    is_truncated: bool
    # The model that the server names, which for an alias is not the one that was asked for.
    model: str | None
    tokens_in: int | None
    tokens_out: int | None
    tokens_cached: int | None
    first_token_seconds: float | None
    seconds: float

    def message(self) -> dict[str, str]:
        reasoning = {"reasoning": self.reasoning} if self.reasoning else {}
        return {"role": "assistant", "content": self.text, **reasoning}


def served_model(replies: Iterable[Reply]) -> dict[str, str]:
    """A stack entry, so that an alias which has moved shows as a suspect."""
    names = sorted({reply.model for reply in replies if reply.model})
    return {"served_model": ", ".join(names)} if names else {}


class EndpointError(Exception):
    """The server gave no valid answer. The cause holds no key and no address."""

    def __init__(self, fault: Fault, cause: str, reply: Reply | None = None) -> None:
        super().__init__(cause)
        self.fault = fault
        self.should_retry = fault in _PASSING_FAULTS
        # The seconds that the server asks to be left alone for.
        self.retry_after: float | None = None
        # What came before a content filter stopped it, and was paid for.
        self.reply = reply


async def _chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > _LARGEST_ANSWER_MB * 1024 * 1024:
            raise EndpointError("garbage", f"the answer is over {_LARGEST_ANSWER_MB} MB")
        yield chunk


async def read_content(response: httpx.Response) -> bytes:
    return b"".join([chunk async for chunk in _chunks(response)])


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """httpx's own would also split at U+2028, which JSON allows inside a string."""
    rest = bytearray()
    async for chunk in _chunks(response):
        *ends, tail = chunk.split(b"\n")
        for end in ends:
            yield bytes(rest + end).strip()
            rest.clear()
        rest += tail
    yield bytes(rest).strip()


async def read_events(response: httpx.Response) -> AsyncIterator[bytes]:
    """The JSON texts of server-sent events, of JSON lines, or of one indented document."""
    document = bytearray()
    async for line in _lines(response):
        if document or line == b"{":
            document += line
        elif line and not line.startswith((b":", b"event:", b"id:", b"retry:")):
            yield line.removeprefix(b"data:").strip()
    if document:
        yield bytes(document)

"""What is remembered for the length of one request."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class RequestState:
    # By actor, database and table. A page that lists tables would ask hundreds of times.
    denials: dict[tuple[str, str, str], bool] = field(default_factory=dict)
    suggesting_s: float = 0.0


_CURRENT: ContextVar[RequestState] = ContextVar("benchdb_request")


def request_state() -> RequestState:
    return _CURRENT.get(RequestState())


def with_request_state(app: Any) -> Callable[..., Awaitable[None]]:
    async def remembering(scope: Any, receive: Any, send: Any) -> None:
        token = _CURRENT.set(RequestState())
        try:
            await app(scope, receive, send)
        finally:
            _CURRENT.reset(token)

    return remembering

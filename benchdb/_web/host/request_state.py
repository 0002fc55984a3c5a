"""What is remembered for the length of one request."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl


@dataclass(slots=True)
class RequestState:
    # By actor, database and table. A page that lists tables would ask hundreds of times.
    denials: dict[tuple[str, str, str], bool] = field(default_factory=dict)
    is_for_a_page: bool = False
    # An answer whose form has no place to say that it was cut.
    is_download: bool = False
    # The count of a table's rows has timed out.
    is_uncounted: bool = False


_CURRENT: ContextVar[RequestState] = ContextVar("benchdb_request")


def request_state() -> RequestState:
    return _CURRENT.get(RequestState())


def _is_download(scope: Any) -> bool:
    path = scope.get("path", "")
    shape = dict(parse_qsl(scope.get("query_string", b"").decode("latin-1"))).get("_shape")
    return path.endswith(".csv") or (
        path.endswith(".json") and shape not in (None, "arrays", "objects")
    )


def with_request_state(app: Any) -> Callable[..., Awaitable[None]]:
    async def remembering(scope: Any, receive: Any, send: Any) -> None:
        token = _CURRENT.set(RequestState(is_download=_is_download(scope)))
        try:
            await app(scope, receive, send)
        finally:
            _CURRENT.reset(token)

    return remembering

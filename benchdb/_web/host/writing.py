"""Who may write through the site: only the pages of `benchdb serve`, opened on its own machine."""

import re
import secrets
from typing import Any
from weakref import WeakKeyDictionary

_TOKENS: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
# Any other name may be a stranger's that resolves to this machine. A tunnel can change the port.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")
_OF_A_PROXY = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}


def allow_writing(datasette: Any) -> None:
    _TOKENS[datasette] = secrets.token_urlsafe()


def allows_writing(datasette: Any) -> bool:
    return datasette in _TOKENS


def token_for(datasette: Any, request: Any) -> str | None:
    """What a page's forms must send back. None where the page is read-only."""
    is_local = _LOOPBACK.fullmatch(request.headers.get("host", ""))
    return _TOKENS.get(datasette) if is_local and _OF_A_PROXY.isdisjoint(request.headers) else None


def may_write(datasette: Any, request: Any, sent: str) -> bool:
    token = token_for(datasette, request)
    return (
        token is not None
        and request.method == "POST"
        and request.headers.get("origin") == f"http://{request.headers['host']}"
        and secrets.compare_digest(sent.encode(), token.encode())
    )

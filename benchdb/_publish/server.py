"""The application that a deploy folder starts: Datasette on an immutable file."""

import base64
import binascii
import os
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from datasette import Response
from datasette.app import Datasette

from benchdb._publish.access import PASSWORD_VARIABLE, Access
from benchdb._web.server import SETTINGS

Application = Callable[[dict[str, Any], Any, Any], Awaitable[None]]


class _Site(Datasette):  # type: ignore[misc]
    def absolute_url(self, request: Any, path: str) -> str:
        """A page's own links name no host: `gcloud run services proxy` passes on another one."""
        is_data = request.path.endswith((".json", ".csv"))
        return str(super().absolute_url(request, path)) if is_data else path


def application(database: Path, access: Access) -> Application:
    site: Application = _Site(immutables=[str(database)], settings=SETTINGS).app()
    if access == "password":
        return _behind_password(site, os.environ.get(PASSWORD_VARIABLE, ""))
    return site


def _behind_password(site: Application, password: str) -> Application:
    """HTTP Basic authentication around everything.

    Datasette's own permissions leave static files open, and its login cookies would need a
    signing secret that all replicas share.
    """
    # A secret made with echo ends in a line break, which no browser can send.
    expected = os.fsencode(password.strip())

    async def guarded(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan" or _has_password(scope, expected):
            await site(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await _refusal(has_password=bool(expected)).asgi_send(send)

    return guarded


def _has_password(scope: dict[str, Any], expected: bytes) -> bool:
    scheme, _, credentials = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
    if not expected or scheme.lower() != b"basic":
        return False
    try:
        _user, _, given = base64.b64decode(credentials).partition(b":")
    except binascii.Error:
        return False
    return secrets.compare_digest(given.strip(), expected)


def _refusal(*, has_password: bool) -> Response:
    headers = {"cache-control": "no-store"}
    if not has_password:
        message = f"This site is closed until {PASSWORD_VARIABLE} is set in its environment.\n"
        return Response.text(message, status=503, headers=headers)
    headers["www-authenticate"] = 'Basic realm="benchdb", charset="UTF-8"'
    message = "Sign in with any user name and the team's password.\n"
    return Response.text(message, status=401, headers=headers)

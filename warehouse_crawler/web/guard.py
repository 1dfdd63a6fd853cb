"""Decide who may talk to the app, and tell the browser what its pages may do."""

from __future__ import annotations

import base64
import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BODY_BYTES = 1_000_000  # every request is a small JSON object, but for an upload
UPLOAD_PATH, MOST_UPLOAD_BYTES = "/api/files", 200_000_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """Middleware that checks the host name, the password and the origin of each request."""

    def __init__(self, app: ASGIApp, password: str | None, names: Collection[str]) -> None:
        self._app, self._password = app, password
        self._names = {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self._is_ours(headers.get("host", "")):
            return PlainTextResponse("Unknown host name. Start the app with --name NAME.", 421)
        if self._password and not self._has_password(headers.get("authorization", "")):
            challenge = {"WWW-Authenticate": 'Basic realm="warehouse", charset="UTF-8"'}
            return PlainTextResponse("A password is needed.", 401, challenge)
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if scope["method"] in ("GET", "HEAD"):
            # Another site may link to a citation, but not load our answers behind the scenes.
            hidden = foreign and headers.get("sec-fetch-dest") != "document"
            return (
                PlainTextResponse("Refused: it comes from another site.", 403) if hidden else None
            )
        origin = headers.get("origin")
        if foreign or (origin and origin.partition("://")[2] != headers["host"]):
            return PlainTextResponse("Refused: it comes from another site.", 403)
        # No other site can send these types without asking first, and we never say yes.
        type, most = "application/json", MOST_BODY_BYTES
        if scope["path"] == UPLOAD_PATH:
            type, most = "application/octet-stream", MOST_UPLOAD_BYTES
        if headers.get("content-type", "").partition(";")[0] != type:
            return PlainTextResponse(f"Send {type}.", 415)
        length = headers.get("content-length", "")
        if not length.isdecimal() or int(length) > most or "transfer-encoding" in headers:
            return PlainTextResponse(f"Send at most {most:,} bytes, with a length.", 413)
        return None

    def _is_ours(self, host: str) -> bool:
        """A name that we were not given may be one that another site has pointed at us."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in self._names or is_loopback(name):
                return True
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return bool(self._password)

    def _has_password(self, authorization: str) -> bool:
        scheme, _, given = authorization.encode("latin-1").partition(b" ")
        if scheme.lower() == b"basic":
            try:
                given = base64.b64decode(given).partition(b":")[2]
            except ValueError:
                return False
        return hmac.compare_digest(given, (self._password or "").encode())

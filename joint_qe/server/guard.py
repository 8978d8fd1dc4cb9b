"""What a request must pass before its body is read: the key, its origin, its size and the queue."""

import hmac
import ipaddress
import json
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from joint_qe.options import ServerOptions

_OPEN = frozenset({"/", "/health", "/ready", "/openapi.json"})


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def json_response(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(content), status, headers, "application/json")


def busy() -> HTTPException:
    return HTTPException(429, "the queue is full; try again in a moment", {"Retry-After": "1"})


def refusal(error: HTTPException) -> Response:
    return json_response({"error": error.detail}, error.status_code, dict(error.headers or {}))


@dataclass
class Guard:
    app: ASGIApp
    options: ServerOptions
    api_key: str | None
    _in_progress: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if error := self._fault(scope):
            return await refusal(error)(scope, receive, send)
        size, is_work = 0, scope["method"] == "POST"

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > self.options.max_body_mb * 1e6:
                raise self._too_large()
            return message

        self._in_progress += is_work
        try:
            await self.app(scope, counting, send)
        finally:
            self._in_progress -= is_work

    def _too_large(self) -> HTTPException:
        return HTTPException(413, f"the body is over the limit of {self.options.max_body_mb:g} MB; split it")

    def _fault(self, scope: Scope) -> HTTPException | None:
        headers = Headers(scope=scope)
        host, length = headers.get("host", ""), headers.get("content-length", "")
        if self.api_key:
            given = headers.get("authorization", "").encode("latin-1")
            if scope["path"] not in _OPEN and not hmac.compare_digest(given, f"Bearer {self.api_key}".encode()):
                return HTTPException(
                    401, "give the API key, as Authorization: Bearer KEY", {"WWW-Authenticate": "Bearer"}
                )
        # Without a key, any web page that the user visits could reach a local server, directly or by its own name.
        elif is_loopback(self.options.host) and not is_loopback(host if host.endswith("]") else host.rsplit(":", 1)[0]):
            return HTTPException(403, "without an API key, this server answers only as localhost; set a key")
        elif headers.get("origin", f"://{host}").partition("://")[2] != host:
            return HTTPException(403, "without an API key, this server answers no other site's page; set a key")
        if length.isdecimal() and int(length) > self.options.max_body_mb * 1e6:
            return self._too_large()
        return busy() if scope["method"] == "POST" and self._in_progress >= self.options.max_queue else None

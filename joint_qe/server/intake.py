"""Reads a request's body, gives it a place in the queue, and drops it if its client goes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from joint_qe.options import ServerOptions
from joint_qe.server.guard import refusal
from joint_qe.server.work import Work

_SMALL_BODY = 65_536
"""Bytes. Such a body neither waits nor is refused for the sake of large ones."""


def busy() -> HTTPException:
    return HTTPException(429, "the queue is full; try again in a moment", {"Retry-After": "1"})


class Load:
    """What the server holds. A request takes a place only once it has arrived, so stalled uploads take none."""

    def __init__(self, options: ServerOptions) -> None:
        self.requests = self.arriving_bytes = 0
        self._most_requests = options.max_queue
        self._for_small = ThreadPoolExecutor(options.max_queue)
        self._for_large = ThreadPoolExecutor(2)  # more would only take the interpreter's lock from everyone else

    @property
    def is_full(self) -> bool:
        return self.requests >= self._most_requests

    def new_work(self, body_bytes: int) -> Work:
        return Work(self._for_small if body_bytes <= _SMALL_BODY else self._for_large)


@dataclass
class Intake:
    """A route finds its `Work` as `request.state.work`."""

    app: ASGIApp
    options: ServerOptions
    load: Load

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        try:
            body = await self._body(scope, receive)
        except HTTPException as error:
            return await refusal(error)(scope, receive, send)
        except ClientDisconnect:
            return None
        scope.setdefault("state", {})["work"] = work = self.load.new_work(len(body))
        self.load.requests += 1
        try:
            await self._answer(scope, body, receive, send)
        finally:
            try:
                await work.close()
            finally:
                self.load.requests -= 1

    async def _body(self, scope: Scope, receive: Receive) -> bytearray:
        body, length = bytearray(), Headers(scope=scope).get("content-length", "")
        self._check(int(length) if length.isdecimal() else 0)
        try:
            async for chunk in Request(scope, receive).stream():
                body += chunk
                self.load.arriving_bytes += len(chunk)
                self._check(len(body))
        finally:
            self.load.arriving_bytes -= len(body)
        return body

    def _check(self, size: int) -> None:
        most = self.options.max_body_mb * 1e6
        if size > most:
            raise HTTPException(413, f"the body is over the limit of {self.options.max_body_mb:g} MB; split it")
        if self.load.is_full or (size > _SMALL_BODY and self.load.arriving_bytes > self.options.max_queue * most):
            raise busy()

    async def _answer(self, scope: Scope, body: bytearray, receive: Receive, send: Send) -> None:
        pieces: asyncio.Queue[Message] = asyncio.Queue()
        for start in range(0, len(body), _SMALL_BODY):
            pieces.put_nowait(
                {"type": "http.request", "body": bytes(body[start : start + _SMALL_BODY]), "more_body": True}
            )
        pieces.put_nowait({"type": "http.request"})
        body.clear()
        is_answered = False

        async def next_piece() -> Message:
            await asyncio.sleep(0)  # a form is parsed on the event loop, so others get a turn between its pieces
            return await pieces.get()

        async def noting(message: Message) -> None:
            nonlocal is_answered
            is_answered = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            if not is_answered:
                answering.cancel()

        answering, watching = asyncio.ensure_future(self.app(scope, next_piece, noting)), asyncio.create_task(watch())
        try:
            await asyncio.wait([answering])
        finally:
            answering.cancel()
            watching.cancel()
        with suppress(asyncio.CancelledError):
            answering.result()

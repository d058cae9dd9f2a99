"""How long the servers wait for a client that is slow to send its request."""

import asyncio
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from uvicorn.protocols.http.h11_impl import H11Protocol

WAIT_SECONDS = 10.0
LEAST_BYTES_A_SECOND = 20_000
MAX_UPLOADS = 256


class Uploads:
    """The bodies that are on their way. When there are too many, the oldest makes room for a new one."""

    def __init__(self) -> None:
        self._deadlines: list[asyncio.Timeout] = []

    async def read(self, request: Request, max_bytes: int) -> bytes:
        """The body, or its start if that is already over `max_bytes`."""
        body, began = bytearray(), asyncio.get_running_loop().time()
        try:
            async with asyncio.timeout(WAIT_SECONDS) as deadline:
                self._admit(deadline)
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > max_bytes:
                        break
                    if deadline in self._deadlines:
                        deadline.reschedule(began + WAIT_SECONDS + len(body) / LEAST_BYTES_A_SECOND)
        except TimeoutError:
            raise HTTPException(408, "the request's body came too slowly", {"Connection": "close"}) from None
        finally:
            if deadline in self._deadlines:
                self._deadlines.remove(deadline)
        return bytes(body)

    def _admit(self, deadline: asyncio.Timeout) -> None:
        self._deadlines.append(deadline)
        if len(self._deadlines) > MAX_UPLOADS and not (oldest := self._deadlines.pop(0)).expired():
            oldest.reschedule(0)


class ImpatientProtocol(H11Protocol):
    """uvicorn waits for ever for headers, and an application learns of a request only after them."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_headers()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._await_headers()

    def _await_headers(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(WAIT_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()

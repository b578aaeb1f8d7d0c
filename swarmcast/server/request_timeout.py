"""Closing connections whose request never arrives in full. uvicorn times only the pause between two requests.

As in Apache's mod_reqtimeout, a request starts with an allowance of time and earns more by sending. So a large upload
on a slow line gets through, and one that stalls or trickles does not.
"""

import asyncio
from time import monotonic

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

SLOWEST_BYTES_PER_SECOND = 500
_TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


def protocol_with_timeout(seconds: float) -> type[asyncio.Protocol]:
    class TimedProtocol(HttpToolsProtocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._due = monotonic() + seconds
            self._timer = self.loop.call_later(seconds, self._check)

        def connection_lost(self, exc: Exception | None) -> None:
            self._timer.cancel()
            super().connection_lost(exc)

        def data_received(self, data: bytes) -> None:
            self._due = min(self._due + len(data) / SLOWEST_BYTES_PER_SECOND, monotonic() + seconds)
            super().data_received(data)

        def on_response_complete(self) -> None:
            self._due = monotonic() + seconds
            super().on_response_complete()

        def _check(self) -> None:
            request = self.cycle
            unanswered = request is not None and not request.response_complete
            if self.flow.read_paused or (unanswered and not request.more_body):  # it is we who take the time
                self._due = monotonic() + seconds
            if (left := self._due - monotonic()) > 0:
                self._timer = self.loop.call_later(left, self._check)
                return
            if unanswered and not request.response_started:
                self.transport.write(_TIMED_OUT)
            self.transport.close()

    return TimedProtocol

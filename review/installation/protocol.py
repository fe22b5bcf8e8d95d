import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADERS_SECONDS = 30.0


class ImpatientProtocol(HttpToolsProtocol):
    """Hangs up on a caller who never finishes their headers. uvicorn would wait for ever."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect_headers()

    def data_received(self, data: bytes) -> None:
        # Any byte ends uvicorn's keep-alive timer, even one that begins no request.
        if self.cycle is None or self.cycle.response_complete:
            self._expect_headers()
        super().data_received(data)

    def on_headers_complete(self) -> None:
        self._stop_expecting()
        super().on_headers_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_expecting()
        super().connection_lost(exc)

    def _expect_headers(self) -> None:
        self._timer = self._timer or self.loop.call_later(HEADERS_SECONDS, self.transport.close)

    def _stop_expecting(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

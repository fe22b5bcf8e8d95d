"""One server process. It is started afresh, so Django is not set up when this is imported."""

import asyncio
import gc
import multiprocessing
import os
import signal
import socket
import threading
from multiprocessing.connection import Connection
from typing import Any

import django
import uvicorn

from review.installation.backend.stalls import Watchdog
from review.installation.protocol import ImpatientProtocol

GRACE_SECONDS = 10


def server_config(app: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=ImpatientProtocol,
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,  # paths and query strings hold one-time links and searches
        server_header=False,
        timeout_keep_alive=75,  # longer than a proxy's usual 60, so that it hangs up first
        timeout_graceful_shutdown=GRACE_SECONDS,
    )


class WorkerServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, ready: Connection, courier: Any) -> None:
        super().__init__(config)
        self.ready = ready
        self.courier = courier

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self.courier.start()
            self.ready.send(True)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.gather(super().shutdown(sockets), asyncio.to_thread(self.courier.stop))


def run(listener: socket.socket, ready: Connection) -> None:
    # Ctrl-C reaches us too. Before and after uvicorn handles it, it is the supervisor's affair.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    django.setup()

    from django.conf import settings
    from django.db import connection
    from django.urls import get_resolver
    from django.utils.module_loading import import_string

    from memory.search import start_background_work

    get_resolver().check()  # imports every view now, and not during the first request
    start_background_work()
    Watchdog(connection.get_connection_params()).start()
    app, courier = import_string(settings.ASGI_FACTORY)(), import_string(settings.COURIER)()
    server = WorkerServer(server_config(app), ready, courier)
    gc.freeze()  # what is loaded by now stays, so the collector need not walk it during requests
    server.run([listener])


def _end_with_supervisor() -> None:
    """An orphan would hold the port against the next `serve`."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)

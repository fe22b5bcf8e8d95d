"""One POST, to an address that was checked, within a deadline. It follows no redirect."""

import http.client
import json
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import SplitResult

from memory.errors import Invalid
from memory.outbox import addresses
from memory.outbox.messages import Undelivered

CONNECT_SECONDS = 4
HEADERS = {"Content-Type": "application/json", "User-Agent": "Corrigenda"}


def encoded(payload: Any) -> bytes:
    return json.dumps(payload, ensure_ascii=False).encode()


def post(address: str, body: bytes, deadline: float, headers: Mapping[str, str] = {}) -> None:
    try:
        reply = _exchange(addresses.parsed(address), body, deadline, HEADERS | dict(headers))
    except Invalid as refusal:
        raise Undelivered(refusal.message) from None
    except (OSError, http.client.HTTPException) as error:
        raise Undelivered(_cause(error, deadline)) from None
    if reply.status // 100 == 2:
        return
    answer = f"It answered {reply.status} {http.client.responses.get(reply.status, '')}".strip()
    pause = reply.getheader("Retry-After", "")
    raise Undelivered(
        answer + (", and redirects are not followed." if reply.status // 100 == 3 else "."),
        retry_after=int(pause[:9]) if pause.isdecimal() else 0,
        is_final=reply.status == HTTPStatus.GONE,
    )


def _exchange(
    url: SplitResult, body: bytes, deadline: float, headers: dict[str, str]
) -> http.client.HTTPResponse:
    name, port = url.hostname or "", url.port or addresses.PORTS[url.scheme]
    with (
        _connected(addresses.allowed_hosts(url), port, deadline) as plain,
        _cut_off_at(deadline, plain),
        closing(http.client.HTTPConnection(name, port)) as connection,
    ):
        connection.sock = (
            ssl.create_default_context().wrap_socket(plain, server_hostname=name)
            if url.scheme == "https"
            else plain
        )
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        connection.request("POST", target, body, headers | {"Host": url.netloc})
        # Its body is never read: it could be endless, and is not ours to show.
        with connection.getresponse() as reply:
            return reply


def _connected(hosts: list[addresses.Host], port: int, deadline: float) -> socket.socket:
    failure: OSError = TimeoutError()
    for host in hosts:
        if (left := deadline - time.monotonic()) <= 0:
            break
        try:
            connected = socket.create_connection((str(host), port), min(left, CONNECT_SECONDS))
        except OSError as error:
            failure = error
        else:
            connected.settimeout(None)
            return connected
    raise failure


@contextmanager
def _cut_off_at(deadline: float, connected: socket.socket) -> Iterator[None]:
    """A socket's own time-out starts again with each byte, so a slow drip would never meet it."""

    def cut() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    with connected.dup() as handle:
        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _cause(error: Exception, deadline: float) -> str:
    if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
        return "It did not answer in time."
    if isinstance(error, ssl.SSLCertVerificationError):
        return "Its certificate is not trusted, has expired, or is for another name."
    if isinstance(error, ssl.SSLError):
        return "No secure connection could be made."
    if isinstance(error, OSError) and error.strerror:
        return f"It could not be reached: {error.strerror.lower()}."
    return "It hung up, or did not answer in HTTP."

"""Reads a request's body to its end before any view runs.

WSGI would take a chunked body for an empty one, and a body cut short for a whole one. A slow
sender would also keep one of Django's few threads waiting.
"""

import asyncio
import time
from tempfile import SpooledTemporaryFile
from typing import IO

from django.conf import settings
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory.limits import MEGABYTE
from review.operations import problems
from review.operations.addresses import is_mcp
from review.operations.replies import Problem

# A sender may fall silent for so long, or fall so far behind this rate.
PATIENCE_SECONDS = 30.0
BYTES_PER_SECOND = 1_000


def with_whole_body(app: ASGIApp) -> ASGIApp:
    async def buffered(scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        declared = int(headers.get(b"content-length", 0))
        if not declared and b"transfer-encoding" not in headers:
            return await app(scope, receive, send)
        limit = _limit(headers.get(b"content-type", b""))
        if declared > limit:
            return await _too_large(scope, limit)(scope, receive, send)
        with SpooledTemporaryFile(max_size=MEGABYTE) as body:
            try:
                is_whole = await _read(receive, body, limit)
            except OSError as error:
                return await _refusal(scope, _problem_of(error), error)(scope, receive, send)
            if body.tell() > limit:
                return await _too_large(scope, limit)(scope, receive, send)
            if is_whole:
                await app(_with_length(scope, body.tell()), _replay(body, receive), send)
        return None

    return buffered


async def _read(receive: Receive, body: IO[bytes], limit: int) -> bool:
    """Whether it all came. It stops once it has more than `limit`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while body.tell() <= limit:
        async with asyncio.timeout(deadline - time.monotonic()):
            message = await receive()
        if message["type"] == "http.disconnect":
            break
        earned = body.write(message.get("body", b"")) / BYTES_PER_SECOND
        deadline = min(deadline + earned, time.monotonic() + PATIENCE_SECONDS)
        if not message.get("more_body"):
            body.flush()
            return True
    return False


def _limit(content_type: bytes) -> int:
    if content_type.lower().startswith(b"multipart/"):
        return int(settings.CORRIGENDA_MAX_UPLOAD_BYTES)
    return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _with_length(scope: Scope, length: int) -> Scope:
    framing = (b"content-length", b"transfer-encoding")
    headers = [header for header in scope["headers"] if header[0] not in framing]
    return {**scope, "headers": [*headers, (b"content-length", b"%d" % length)]}


def _replay(body: IO[bytes], receive: Receive) -> Receive:
    length = body.tell()
    body.seek(0)
    more = True

    async def replay() -> Message:
        nonlocal more
        if not more:
            return await receive()
        chunk = body.read(MEGABYTE)
        more = body.tell() < length
        return {"type": "http.request", "body": chunk, "more_body": more}

    return replay


def _too_large(scope: Scope, limit: int) -> Response:
    detail = f"The request is larger than the limit of {limit:,} bytes. Nothing was saved."
    return _refusal(scope, problems.problem(413, "too_large", detail))


def _problem_of(error: OSError) -> Problem:
    if isinstance(error, TimeoutError):
        return problems.problem(408, "timed_out", "The request came too slowly. Nothing was saved.")
    return problems.problem_of(error)


def _refusal(scope: Scope, problem: Problem, error: Exception | None = None) -> Response:
    headers = problems.headers_for(problem) | ({"Connection": "close"} if error else {})
    if not (scope["path"].startswith("/api/") or is_mcp(scope["path"])):
        return PlainTextResponse(problem.detail, problem.status, headers)
    body = problem.model_dump_json(exclude_none=True)
    return Response(body, problem.status, headers, problems.MEDIA_TYPE)

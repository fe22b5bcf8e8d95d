"""Reads a request's body to its end before any view runs.

WSGI would take a chunked body for an empty one, and a body cut short for a whole one. A slow
sender would also keep one of Django's few threads waiting.
"""

from tempfile import SpooledTemporaryFile
from typing import IO

from django.conf import settings
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory.limits import MEGABYTE
from review.operations import problems
from review.operations.addresses import is_mcp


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
            message: Message = {"more_body": True}
            while message.get("more_body"):
                message = await receive()
                if message["type"] == "http.disconnect":
                    return None
                body.write(message.get("body", b""))
                if body.tell() > limit:
                    return await _too_large(scope, limit)(scope, receive, send)
            return await app(_with_length(scope, body.tell()), _replay(body, receive), send)

    return buffered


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
    if not (scope["path"].startswith("/api/") or is_mcp(scope["path"])):
        return PlainTextResponse(detail, 413)
    problem = problems.problem(413, "too_large", detail)
    return Response(problem.model_dump_json(exclude_none=True), 413, media_type=problems.MEDIA_TYPE)

"""The ASGI app: the MCP server takes its addresses, and Django, which runs as WSGI, all else."""

from typing import cast

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from starlette.types import ASGIApp, Receive, Scope, Send

import review.mcp
from review.operations.addresses import is_mcp
from review.site.bodies import with_whole_body

THREADS = 10


def create_app() -> ASGIApp:
    """A factory, because an MCP app can be started only once. Django must be set up."""
    django = cast(ASGIApp, WSGIMiddleware(WSGIHandler(), THREADS))  # type: ignore[arg-type]
    mcp = review.mcp.create_app()

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        door = mcp if is_mcp(scope["path"]) else django
        await door(_normalised(scope), receive, send)

    http = with_whole_body(route)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (mcp if scope["type"] == "lifespan" else http)(scope, receive, send)

    return app


def _normalised(scope: Scope) -> Scope:
    scope = dict(scope)
    if settings.CORRIGENDA_URL.startswith("https:"):
        # TLS ends at a proxy. One that does not say so must not cause an endless redirect.
        plain = (b"x-forwarded-proto", b"http") in scope["headers"]
        scope["scheme"] = "http" if plain else "https"
    return scope

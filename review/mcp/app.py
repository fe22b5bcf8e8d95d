"""Streamable HTTP, stateless: each request carries its token, and any worker can answer it."""

import functools
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, TypeVar

import anyio
from django import db
from django.conf import settings
from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memory import consents, tokens
from memory.limits import SEATS
from memory.models import Door
from memory.permissions import Caller
from review.mcp.tools import INSTRUCTIONS, TOOLS, instructions_for
from review.operations import addresses, problems

# With Django's own threads, these stay within a worker's pool of connections.
# Writers have threads of their own, so that a read never queues behind those who wait for a
# project's lock, and one more than can wait long, so that other projects' writers do not either.
READING_THREADS = 3
WRITING_THREADS = SEATS + 1

T = TypeVar("T")


def create_app() -> ASGIApp:
    """Takes the requests for /mcp and /p/SLUG/mcp, and the server's lifespan events."""
    readers = anyio.CapacityLimiter(READING_THREADS)
    writers = anyio.CapacityLimiter(WRITING_THREADS)
    # Given structured content, some clients show the model that alone, and never the text.
    of_site, of_project = (
        StreamableHTTPSessionManager(
            _server(readers, writers, structured=structured),
            stateless=True,
            json_response=True,
            security_settings=_known_names(),
            max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        )
        for structured in (True, False)
    )

    @asynccontextmanager
    async def running(app: Starlette) -> AsyncIterator[None]:
        async with of_site.run(), of_project.run():
            yield

    lifespan = Starlette(lifespan=running)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await lifespan(scope, receive, send)
        slug = addresses.slug_in_path(scope["path"])
        authorization = Headers(scope=scope).get("authorization", "")
        try:
            caller = await _in_thread(readers, _authenticate, authorization, slug)
        except Exception as error:
            return await _refusal(error, slug, authorization)(scope, receive, send)
        manager = of_project if slug else of_site
        return await manager.handle_request({**scope, "auth": caller}, receive, send)

    return app


def _authenticate(authorization: str, slug: str | None) -> Caller:
    secret = tokens.bearer(authorization)
    if slug and not secret.startswith(tokens.PREFIX):
        caller = consents.authenticate(secret, addresses.mcp_address(slug))
    else:
        caller = tokens.authenticate(secret, Door.MCP)
    if slug and slug != caller.project.slug:
        raise tokens.BadToken("This token is for another project.")
    return caller


def _server(
    readers: anyio.CapacityLimiter, writers: anyio.CapacityLimiter, *, structured: bool
) -> Server:
    described = [tool.describe(structured=structured) for tool in TOOLS.values()]

    async def list_tools(context: ServerRequestContext, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=described)

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(params.name)) is None:
            message = f"There is no such tool, and none decides. The tools: {', '.join(TOOLS)}."
            raise MCPError(types.INVALID_PARAMS, message)
        assert context.request
        threads = readers if tool.read_only else writers
        call = functools.partial(tool.call, structured=structured)
        return await _in_thread(threads, call, context.request.auth, params.arguments or {})

    server = Server(
        "corrigenda",
        title="Corrigenda",
        version=version("corrigenda"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda name: TOOLS[name].input_schema if name in TOOLS else None,
    )
    if not structured:
        server.middleware.append(_naming_the_project)
    return server


async def _naming_the_project(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
    """One server answers for every project, and its own instructions are fixed."""
    result = await call_next(ctx)
    if isinstance(result, dict) and "instructions" in result:
        assert ctx.request
        return result | {"instructions": instructions_for(ctx.request.auth.project)}
    return result


async def _in_thread(threads: anyio.CapacityLimiter, work: Callable[..., T], *arguments: Any) -> T:
    def run() -> T:
        try:
            return work(*arguments)
        finally:
            # Django does this when a request ends, but it never hears of these requests.
            db.connection.close()

    return await anyio.to_thread.run_sync(run, limiter=threads)


def _known_names() -> TransportSecuritySettings:
    hosts = [form for name in settings.ALLOWED_HOSTS for form in (name, f"{name}:*")]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)


def _refusal(error: Exception, slug: str | None, authorization: str) -> Response:
    found = problems.problem_of(error)
    body, headers = found.model_dump_json(exclude_none=True), problems.headers_for(found, error)
    if slug and "WWW-Authenticate" in headers:
        headers["WWW-Authenticate"] += (
            f', resource_metadata="{addresses.metadata_address(slug)}", scope="{consents.SCOPE}"'
            + ', error="invalid_token"' * bool(authorization)
        )
    return Response(body, found.status, headers, problems.MEDIA_TYPE)

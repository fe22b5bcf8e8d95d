"""Streamable HTTP, stateless: each request carries its token, and any worker can answer it."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, TypeVar

import anyio
from django import db
from django.conf import settings
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memory import tokens
from memory.models import Door
from review.mcp.tools import INSTRUCTIONS, TOOLS
from review.operations import problems

# With Django's own threads, these stay within a worker's pool of connections. Writers have
# threads of their own, so that a read never queues behind those who wait for a project's lock.
READING_THREADS = 3
WRITING_THREADS = 2

T = TypeVar("T")


def create_app() -> ASGIApp:
    """Takes the requests for /mcp, and the server's lifespan events."""
    readers = anyio.CapacityLimiter(READING_THREADS)
    writers = anyio.CapacityLimiter(WRITING_THREADS)
    manager = StreamableHTTPSessionManager(
        _server(readers, writers),
        stateless=True,
        json_response=True,
        security_settings=_known_names(),
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    )
    lifespan = Starlette(lifespan=lambda app: manager.run())

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await lifespan(scope, receive, send)
        try:
            secret = tokens.bearer(Headers(scope=scope).get("authorization", ""))
            caller = await _in_thread(readers, tokens.authenticate, secret, Door.MCP)
        except Exception as error:
            return await _refusal(error)(scope, receive, send)
        return await manager.handle_request({**scope, "auth": caller}, receive, send)

    return app


def _server(readers: anyio.CapacityLimiter, writers: anyio.CapacityLimiter) -> Server:
    described = {name: tool.describe() for name, tool in TOOLS.items()}

    async def list_tools(context: ServerRequestContext, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(described.values()))

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(params.name)) is None:
            message = f"There is no such tool, and none decides. The tools: {', '.join(TOOLS)}."
            raise MCPError(types.INVALID_PARAMS, message)
        assert context.request
        threads = readers if tool.read_only else writers
        return await _in_thread(threads, tool.call, context.request.auth, params.arguments or {})

    return Server(
        "corrigenda",
        title="Corrigenda",
        version=version("corrigenda"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda name: (
            described[name].input_schema if name in described else None
        ),
    )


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


def _refusal(error: Exception) -> Response:
    found = problems.problem_of(error)
    body, headers = found.model_dump_json(exclude_none=True), problems.headers_for(found, error)
    return Response(body, found.status, headers, problems.MEDIA_TYPE)

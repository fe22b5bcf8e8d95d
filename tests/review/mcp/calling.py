"""The official MCP client, callable from tests that are not async."""

from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal

import mcp
from mcp.client.streamable_http import streamable_http_client


class Tools:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def listed(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, name, /, **arguments):
        return self.portal.call(self.client.call_tool, name, arguments)

    def __call__(self, name, /, **arguments):
        """The structured result of a call that must succeed. Its text is left in `self.text`."""
        result = self.call(name, **arguments)
        self.text = result.content[0].text
        assert not result.is_error, self.text
        return result.structured_content

    def told(self, name, /, **arguments):
        """All that a call that must succeed gives at a project's address."""
        assert self(name, **arguments) is None
        return self.text

    def refused(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(url, token, **options):
    @asynccontextmanager
    async def session():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
            mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), **options) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(session()) as client:
        yield Tools(portal, client)

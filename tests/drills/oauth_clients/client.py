"""The official Python client, given an address and perhaps that of its metadata document.

It prints each page that it wants opened. For each line that it reads, it prints a recall as JSON.
"""

import json
import sys

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client


async def open_url(url):
    print(url, flush=True)


async def main(address, document=None):
    auth = BrowserAuth("Python client", client_metadata_url=document, open_url=open_url)
    async with (
        httpx2.AsyncClient(auth=auth, timeout=120) as http,
        Client(streamable_http_client(address, http_client=http)) as client,
    ):
        while q := await anyio.to_thread.run_sync(sys.stdin.readline):
            result = await client.call_tool("recall", {"q": q})
            print(json.dumps([client.instructions, result.content[0].text]), flush=True)


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])

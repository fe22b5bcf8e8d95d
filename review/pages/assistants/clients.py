"""How each client is connected. Settings go in files of one's own, never in a repository."""

import json
from typing import Any, NamedTuple

from django.conf import settings

from memory.models import Project
from review.operations.addresses import mcp_address

PLACEHOLDER = "YOUR_TOKEN"


class Client(NamedTuple):
    name: str
    # Where the settings go: some words, and then a file or a command's name.
    how: str
    where: str
    settings: str
    # What starts the sign-in, where the client does not offer it unasked.
    sign_in: str = ""


def signing_in(project: Project) -> list[Client]:
    first, *others = _installed(project, None)
    url = mcp_address(project.slug)
    hosted = [
        Client("claude.ai", "Add a custom connector with this address, under", "Connectors", url),
        Client(
            "ChatGPT", "In developer mode, add an app with this address, and choose", "OAuth", url
        ),
    ]
    return [first, *hosted, *others]


def with_token(project: Project, token: str) -> list[Client]:
    curl = Client(
        "curl",
        "The same token opens the JSON API. Put your question in",
        "q",
        f'curl --get "{settings.CORRIGENDA_URL}/api/v1/projects/{project.slug}/recall" \\\n'
        f'  --header "Authorization: Bearer {token}" \\\n'
        '  --data-urlencode "q=how do we deploy?"',
    )
    installed = _installed(project, f"Bearer {token}")
    return [*(client._replace(sign_in="") for client in installed), curl]


def _installed(project: Project, bearer: str | None) -> list[Client]:
    name, url = f"corrigenda-{project.slug}", mcp_address(project.slug)
    server: dict[str, Any] = {"url": url}
    command = f"claude mcp add --transport http {name} {url}"
    table = f'[mcp_servers.{name}]\nurl = "{url}"'
    if bearer:
        server["headers"] = {"Authorization": bearer}
        command += f' \\\n  --header "Authorization: {bearer}"'
        table += f'\nhttp_headers = {{ Authorization = "{bearer}" }}'
    typed = {name: {"type": "http", **server}}
    return [
        Client(
            "Claude Code",
            "Run this in your repository’s folder, then open it in Claude Code with",
            "/mcp",
            command,
        ),
        Client("Codex", "Add this to", "~/.codex/config.toml", table, f"codex mcp login {name}"),
        Client(
            "Cursor",
            "Add this to",
            "~/.cursor/mcp.json",
            json.dumps({"mcpServers": {name: server}}, indent=2),
        ),
        Client(
            "Gemini CLI",
            "Add this to",
            "~/.gemini/settings.json",
            json.dumps({"mcpServers": typed}, indent=2),
            f"/mcp auth {name}",
        ),
        Client(
            "VS Code",
            "Add this to the file that opens with the command",
            "MCP: Open User Configuration",
            json.dumps({"servers": typed}, indent=2),
        ),
    ]

"""Settings to paste into each client. All go in files of one's own, never in a repository."""

import json
from typing import NamedTuple

from django.conf import settings

from memory.models import Project

PLACEHOLDER = "YOUR_TOKEN"


class Client(NamedTuple):
    name: str
    # Where the settings go: some words, and then a file or a command's name.
    how: str
    where: str
    settings: str


def clients(project: Project, token: str = PLACEHOLDER) -> list[Client]:
    name, bearer = f"corrigenda-{project.slug}", f"Bearer {token}"
    url, api = f"{settings.CORRIGENDA_URL}/mcp", f"{settings.CORRIGENDA_URL}/api/v1"
    server = {"url": url, "headers": {"Authorization": bearer}}
    return [
        Client(
            "Claude Code",
            "Run this in your repository’s folder, then check it in Claude Code with",
            "/mcp",
            f"claude mcp add --transport http {name} {url} \\\n"
            f'  --header "Authorization: {bearer}"',
        ),
        Client(
            "Cursor",
            "Add this to",
            "~/.cursor/mcp.json",
            json.dumps({"mcpServers": {name: server}}, indent=2),
        ),
        Client(
            "VS Code",
            "Add this to the file that opens with the command",
            "MCP: Open User Configuration",
            json.dumps({"servers": {name: {"type": "http", **server}}}, indent=2),
        ),
        Client(
            "Codex",
            "Add this to",
            "~/.codex/config.toml",
            f'[mcp_servers.{name}]\nurl = "{url}"\nhttp_headers = {{ Authorization = "{bearer}" }}',
        ),
        Client(
            "curl",
            "The same token opens the JSON API. Put your question in",
            "q",
            f'curl --get "{api}/projects/{project.slug}/recall" \\\n'
            f'  --header "Authorization: {bearer}" \\\n'
            '  --data-urlencode "q=how do we deploy?"',
        ),
    ]

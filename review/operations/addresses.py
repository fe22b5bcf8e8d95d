"""A project's MCP address, which is also the audience of the tokens that OAuth gives for it."""

import re

from django.conf import settings

_PATH = re.compile(r"/p/([-\w]+)/mcp/?", re.ASCII)


def mcp_address(slug: str) -> str:
    return f"{settings.CORRIGENDA_URL}/p/{slug}/mcp"


def metadata_address(slug: str) -> str:
    """Where RFC 9728 puts the document that tells a client how to sign in."""
    return f"{settings.CORRIGENDA_URL}/.well-known/oauth-protected-resource/p/{slug}/mcp"


def slug_in_path(path: str) -> str | None:
    found = _PATH.fullmatch(path)
    return found[1] if found else None


def slug_in_address(address: str) -> str | None:
    origin, path = address[: len(settings.CORRIGENDA_URL)], address[len(settings.CORRIGENDA_URL) :]
    return slug_in_path(path) if origin.lower() == settings.CORRIGENDA_URL else None


def is_mcp(path: str) -> bool:
    return path in ("/mcp", "/mcp/") or slug_in_path(path) is not None

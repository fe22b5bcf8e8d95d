"""The MCP server: the API's operations as tools."""

from review.mcp.app import create_app

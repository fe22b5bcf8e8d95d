"""The JSON API. Its inputs, replies and operations are the MCP server's too."""

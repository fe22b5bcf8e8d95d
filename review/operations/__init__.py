"""What the API and MCP share."""

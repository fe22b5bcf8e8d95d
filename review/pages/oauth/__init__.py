"""OAuth for MCP clients, on django-allauth's identity provider."""

"""The record and its rules. Knows nothing of HTTP.

Internal: Corrigenda's public surface is its commands, pages, API, MCP tools and file formats.
"""

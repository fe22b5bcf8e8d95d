"""Every door to the record: pages, API, MCP and commands. Holds no rules.

Internal: Corrigenda's public surface is its commands, pages, API, MCP tools and file formats.
"""

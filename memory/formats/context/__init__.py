"""Context files: AGENTS.md and its relatives, Cursor rules, and our own `agents-md` export."""

from memory.formats.context.folder import applies_on_request, points_to, read
from memory.formats.context.places import has_context_name, is_context_file

__all__ = ["applies_on_request", "has_context_name", "is_context_file", "points_to", "read"]

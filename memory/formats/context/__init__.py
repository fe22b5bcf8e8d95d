"""Context files: AGENTS.md and its relatives, Cursor rules, and our own `agents-md` export."""

from memory.formats.context.folder import only_points_to, read
from memory.formats.context.places import is_context_file

__all__ = ["is_context_file", "only_points_to", "read"]

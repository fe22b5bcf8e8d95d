"""Context files: AGENTS.md and its relatives, Cursor rules, and our own `agents-md` export."""

from memory.formats.context.folder import included_paths, read
from memory.formats.context.places import is_context_file

__all__ = ["included_paths", "is_context_file", "read"]

"""Context files: AGENTS.md and its relatives, Cursor rules, and our own `agents-md` export."""

from memory.importers.context.folder import included_paths, read
from memory.importers.context.places import is_context_file

__all__ = ["included_paths", "is_context_file", "read"]

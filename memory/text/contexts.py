"""A context says where a statement applies."""

from memory.text.sameness import same

# Joins the parts of a context: folder or globs, then headings, then the parent bullet.
CONTEXT_SEPARATOR = " › "


def overlap(context: str, other: str) -> bool:
    """A statement with no context applies everywhere."""
    return not context or not other or same(context, other)

"""A context says where a statement applies."""

# Joins the parts of a context: folder or globs, then headings, then the parent bullet.
CONTEXT_SEPARATOR = " › "

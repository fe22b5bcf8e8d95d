"""A context says where a statement applies."""

import functools
import re

from memory.text import globs
from memory.text.sameness import same

# Joins the parts of a context: folder or globs, then headings, then the parent bullet.
CONTEXT_SEPARATOR = " › "

# A folder, a glob or a file. "CI/CD", "Node.js" and "Why?" are headings.
_NAMES_FILES = re.compile(r"[^*`]+/|\S*\*\S*|\S+/\S+\.\w+|[a-z_.][\w.-]*\.[a-z]\w*")


def overlap(context: str, other: str) -> bool:
    """A statement with no context applies everywhere."""
    return not context or not other or same(context, other)


@functools.lru_cache(maxsize=4096)
def scope_in(context: str) -> str:
    """Its first part, if that is a folder or a list of globs and no heading."""
    first = context.partition(CONTEXT_SEPARATOR)[0]
    patterns = globs.split(first)
    is_prose = any(" " in pattern and not pattern.endswith("/") for pattern in patterns)
    return first if not is_prose and any(map(_NAMES_FILES.fullmatch, patterns)) else ""


def covers(scope: str, path: str) -> bool:
    """Whether rules with this scope apply to a path from the top of the repository."""
    if re.fullmatch(r"(?!\.?/)[^*,{\\]+/", scope):
        return f"{path}/".startswith(scope)
    # A backslash parts folders, as on Windows, unless it escapes a bracket.
    patterns = globs.split(re.sub(r"\\([\[\]()])", r"[\1]", scope).replace("\\", "/"))
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    if any(globs.matches(pattern[1:], path) for pattern in patterns if pattern.startswith("!")):
        return False
    return not wanted or any(_is_in(pattern, path) for pattern in wanted)


def _is_in(pattern: str, path: str) -> bool:
    is_folder = "/" in pattern and not globs.is_glob(pattern)
    return globs.covers(f"{pattern.rstrip('/')}/**" if is_folder else pattern, path)

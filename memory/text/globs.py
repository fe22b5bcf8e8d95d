"""The globs with which context files say where their rules apply."""

import re
from fnmatch import fnmatchcase

LONGEST = 300
MOST = 64

_BRACES = re.compile(r"\{([^{}]*)\}")


def is_glob(pattern: str) -> bool:
    return "*" in pattern or ("?" in pattern and " " not in pattern)


def listed(scope: str) -> list[str]:
    """The patterns of a list, as written. A comma inside braces belongs to its pattern."""
    patterns, depth = [""], 0
    for character in scope:
        depth += (character == "{") - (character == "}")
        if character in ",\n" and depth <= 0:
            patterns.append("")
        else:
            patterns[-1] += character
    return [bare for pattern in patterns if (bare := pattern.strip(" `\"'"))]


def split(scope: str) -> list[str]:
    """`./a.py, {b,c}/*.py` gives `a.py`, `b/*.py` and `c/*.py`."""
    patterns = [pattern.removeprefix("./").lstrip("/") for pattern in listed(scope)]
    done: list[str] = []
    while patterns and len(done) < MOST:
        pattern = patterns.pop()
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            patterns += [before + choice.strip() + after for choice in braces[1].split(",")]
        else:
            done.append(pattern)
    return done[::-1]


def covers(pattern: str, path: str) -> bool:
    """As in .gitignore, a pattern with no folder applies in every folder."""
    if pattern.endswith("/"):
        pattern += "**"
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    names = path.split("/")
    # How many names the pattern so far can have used up. A regular expression could backtrack
    # for minutes over a pattern with many stars.
    reached = {0}
    for step in pattern.split("/"):
        if step == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(names[at], step)}
        if not reached:
            return False
    return len(names) in reached


def matches(pattern: str, path: str) -> bool:
    """As in .gitignore: a folder covers what is in it, and a bare name is found at any depth."""
    stem = pattern.replace("\\", "/").rstrip("/")
    anchored = stem.removeprefix("./").lstrip("/") if "/" in stem else f"**/{stem}"
    return covers(f"{anchored}/**", path)


def _fits(name: str, step: str) -> bool:
    # Some frameworks have folders that are really called `[id]`.
    return name == step or fnmatchcase(name, step)

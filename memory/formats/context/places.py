"""Which files are context files, and where their rules apply."""

import re
from pathlib import PurePosixPath

from memory.formats.front_matter import Settings
from memory.text import globs

_NAME = re.compile(
    r"(agents?|claude|gemini)(\.[\w-]+)?\.md|copilot-instructions\.md|.+\.instructions\.md"
    r"|.+\.mdc|\.(cursor|windsurf|cline)rules",
    re.IGNORECASE,
)
_IN_RULES_FOLDER = re.compile(r"(^|/)(\.(cursor|claude|windsurf)/rules|\.clinerules)/.+\.md$")
_TOOL_FOLDERS = {".claude", ".clinerules", ".cursor", ".gemini", ".github", ".windsurf"}
_GLOB_SETTINGS = ("globs", "applyto", "paths")


def is_context_file(path: str) -> bool:
    return bool(_NAME.fullmatch(path.rpartition("/")[2]) or _IN_RULES_FOLDER.search(path))


def folder_of(path: str) -> str:
    """The folder that a file's rules cover, such as "packages/cli/". Empty for all of them."""
    parts = PurePosixPath(path).parent.parts
    for depth, part in enumerate(parts):
        if part in _TOOL_FOLDERS:
            return "".join(f"{name}/" for name in parts[:depth])
    # Outside `.cursor/`, the folder of a Cursor rule is only where it is filed.
    return "" if path.lower().endswith(".mdc") else "".join(f"{name}/" for name in parts)


def scope(folder: str, settings: Settings) -> str:
    """The first part of each rule's context: the file's globs, or else its folder."""
    given = [(name.lower(), value) for name, value in settings if value not in ("", "null")]
    if any(name == "alwaysapply" and value.lower() == "true" for name, value in given):
        return folder
    # A list that is not YAML, such as `[*.ts, *.js]`, arrives as one text.
    lists = (re.sub(r"^\[(.*)\]$", r"\1", value) for name, value in given if name in _GLOB_SETTINGS)
    patterns = (glob for text in lists for glob in globs.listed(text))
    return ", ".join(folder + glob.removeprefix(folder) for glob in patterns) or folder

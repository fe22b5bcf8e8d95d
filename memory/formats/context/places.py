"""Which files are context files, and where their rules apply."""

import re
from pathlib import PurePosixPath

_NAME = re.compile(
    r"(agents?|claude|gemini)(\.[\w-]+)?\.md|copilot-instructions\.md|.+\.instructions\.md"
    r"|.+\.mdc|\.(cursor|windsurf|cline)rules",
    re.IGNORECASE,
)
_IN_RULES_FOLDER = re.compile(r"(^|/)(\.(cursor|claude|windsurf)/rules|\.clinerules)/.+\.md$")
_TOOL_FOLDERS = {".claude", ".clinerules", ".cursor", ".gemini", ".github", ".windsurf"}
_OTHER_PEOPLES_FOLDERS = {".git", ".venv", "node_modules", "site-packages", "vendor"}

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n((?:[ \t]*\n)*(?:[\w-]+:.*\n(?:.*\n)*?)??)---[ \t]*$", re.M
)
_SETTING = re.compile(r"^([\w-]+):(.*(?:\n[ \t-].*)*)", re.M)
# A comma inside braces belongs to the glob: `*.{ts,tsx}`.
_GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")


def is_context_file(path: str) -> bool:
    file = PurePosixPath(path)
    if _OTHER_PEOPLES_FOLDERS.intersection(file.parts):
        return False
    return bool(_NAME.fullmatch(file.name) or _IN_RULES_FOLDER.search(path))


def folder_of(path: str) -> str:
    """The folder that a file's rules cover, such as "packages/cli/". Empty for all of them."""
    parts = PurePosixPath(path).parent.parts
    for depth, part in enumerate(parts):
        if part in _TOOL_FOLDERS:
            return "".join(f"{name}/" for name in parts[:depth])
    # Outside `.cursor/`, the folder of a Cursor rule is only where it is filed.
    return "" if path.lower().endswith(".mdc") else "".join(f"{name}/" for name in parts)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The settings, and the text with blank lines in their place, so that line numbers hold.

    No YAML parser will do: Cursor writes `globs: **/*.ts`, which is not YAML.
    """
    found = _FRONT_MATTER.match(text[:20_000])
    if not found:
        return {}, text
    settings = {name.lower(): value.strip() for name, value in _SETTING.findall(found[1])}
    return settings, "\n" * found[0].count("\n") + text[found.end() :]


def scope(folder: str, settings: dict[str, str]) -> str:
    """The first part of each rule's context: the file's globs, or else its folder."""
    if settings.get("alwaysapply", "").lower() == "true":
        return folder
    listed = settings.get("globs") or settings.get("applyto") or settings.get("paths") or ""
    if listed.startswith("[") and listed.endswith("]"):
        listed = listed[1:-1]
    globs = (glob.strip().removeprefix("- ").strip(" \"'") for glob in _GLOB.findall(listed))
    anchored = [
        glob if glob.startswith(folder) else folder + glob
        for glob in globs
        if glob not in ("", "null")
    ]
    return ", ".join(anchored) or folder

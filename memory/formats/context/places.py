"""Which files are context files, and where their rules apply."""

import functools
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
_PAGE = re.compile(r"(?i)(agents?|claude|gemini)\.md")
_VARIANT = re.compile(r"(?i)(^|/)(agents?|claude|gemini)\.(?!override|instructions)[\w-]+\.md$")
_ON_REQUEST = re.compile(
    r"(^|/)(?!\.github/workflows/)\.[\w-]+/(agents?|chatmodes|commands?|hooks|prompts|skills|workflows)/"
)
_ABOUT_GITHUB = re.compile(r"(^|/)\.github/(.+/)?(AGENTS?|CLAUDE|GEMINI)(\.override)?\.md$")
_TOOL_FOLDERS = {".claude", ".clinerules", ".cursor", ".gemini", ".github", ".windsurf"}
_GLOB_SETTINGS = ("globs", "applyto", "paths")


def has_context_name(path: str) -> bool:
    """Whether the file holds rules if a user names it. In a folder, more is asked."""
    return bool(_NAME.fullmatch(path.rpartition("/")[2]) or _IN_RULES_FOLDER.search(path))


def is_context_file(path: str) -> bool:
    return has_context_name(path) and not why_not_loaded(path)


def why_not_loaded(path: str) -> str:
    """Why no assistant takes this file as the team's rules, whatever its name suggests."""
    name = path.rpartition("/")[2]
    if is_personal(path):
        return "a personal file"
    if _ON_REQUEST.search(path):
        return "a workflow, hook, skill or persona, and not a standing rule"
    is_page = _PAGE.fullmatch(name) and not name.removesuffix(".md").isupper()
    if is_page and folder_of(path) and not _IN_RULES_FOLDER.search(path):
        return "an ordinary page: assistants load this name only in capitals"
    return ""


def is_personal(path: str) -> bool:
    return path.lower().endswith((".local.md", ".local.mdc"))


def is_original(path: str) -> bool:
    return bool(_PAGE.fullmatch(path.rpartition("/")[2]))


def is_variant(path: str) -> bool:
    """`AGENTS.example.md` or `CLAUDE.fr.md`: a copy of a context file, which nothing loads."""
    return bool(_VARIANT.search(path)) and not _IN_RULES_FOLDER.search(path)


@functools.lru_cache(maxsize=1024)
def folder_of(path: str) -> str:
    """The folder that a file's rules cover, such as "packages/cli/". Empty for all of them."""
    return path[: path.rfind("/") + 1] if _ABOUT_GITHUB.search(path) else former_folder_of(path)


def former_folder_of(path: str) -> str:
    """As 0.1.0 had it, which took all of `.github/` for a tool's settings."""
    parts = PurePosixPath(path).parent.parts
    for depth, part in enumerate(parts):
        if part in _TOOL_FOLDERS:
            return "".join(f"{name}/" for name in parts[:depth])
    # Outside `.cursor/`, the folder of a Cursor rule is only where it is filed.
    return "" if path.lower().endswith(".mdc") else "".join(f"{name}/" for name in parts)


def scope(folder: str, settings: Settings) -> str:
    """The first part of each rule's context: the file's globs, or else its folder."""
    given = [(name.lower(), value) for name, value in settings if value not in ("", "null")]
    if _says(settings, "alwaysapply", "true"):
        return folder
    # A list that is not YAML, such as `[*.ts, *.js]`, arrives as one text.
    lists = (re.sub(r"^\[(.*)\]$", r"\1", value) for name, value in given if name in _GLOB_SETTINGS)
    patterns = (glob for text in lists for glob in globs.listed(text))
    return ", ".join(_below(folder, glob) for glob in patterns) or folder


def _below(folder: str, glob: str) -> str:
    """A pattern with no folder of its own matches at any depth."""
    bare = glob.removeprefix("!")
    depth = "**/" if folder and "/" not in bare else ""
    return "!" * (bare != glob) + folder + depth + bare.removeprefix(folder)


def is_on_request(path: str, settings: Settings) -> bool:
    """Whether assistants load the file only when a person or the task asks for it."""
    if _ON_REQUEST.search(path) or _says(settings, "trigger", "manual", "model_decision"):
        return True
    if scope("", settings) or _says(settings, "alwaysapply", "true"):
        return False
    must_say = path.lower().endswith((".mdc", ".instructions.md"))
    return must_say or _says(settings, "alwaysapply", "false")


def _says(settings: Settings, setting: str, *values: str) -> bool:
    return any(name.lower() == setting and value.lower() in values for name, value in settings)


def former_scope(folder: str, text: str, settings: Settings) -> str:
    """The scope that 0.1.0 stored, which kept comments, escapes and `!` as part of a glob."""
    found = re.search(r"(?im)^(?:globs|applyto|paths):(.*\S.*(?:\n[ \t-].*)*|(?:\s+-.*)+)", text)
    if not found or scope(folder, settings) == folder:
        return folder
    written = re.sub(r"(?s)^\[(.*)\]$", r"\1", found[1].partition("\n---")[0].strip())
    patterns = (glob.removeprefix("- ").strip(" \"'") for glob in globs.listed(written))
    return ", ".join(folder + glob.removeprefix(folder) for glob in patterns)


def probable_scope(path: str, said: str) -> str:
    """For a line that 0.1.0 stored. `said` is the scope that its context seems to give."""
    if globs.is_glob(said):
        folder = folder_of(path)
        is_below = folder and all(glob.startswith(folder) for glob in globs.listed(said))
        own = (_below(folder, glob.removeprefix(folder)) for glob in globs.listed(said))
        return ", ".join(own) if is_below else said
    if not is_original(path):
        return said
    # A folder that the file is not in is a heading. The path may begin with the source's name.
    former = former_folder_of(path)
    return said * former.endswith(said) + folder_of(path).removeprefix(former)


def is_probably_on_request(path: str, scope: str) -> bool:
    """For such a line too. Of a Cursor rule only its next import can tell."""
    lacks_globs = path.lower().endswith(".instructions.md") and scope == folder_of(path)
    return lacks_globs or bool(_ON_REQUEST.search(path))

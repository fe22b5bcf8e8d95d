"""The programs that run the hook: their settings, their limits, and the files that they load."""

from typing import NamedTuple


class Program(NamedTuple):
    title: str
    settings: str
    # Its names for the start, for a prompt, and for the moment after a tool has run.
    start: str
    prompt: str
    tool: str
    # The tools that can touch a file.
    matcher: str
    # Bytes of added context that it keeps whole, less a margin.
    limit: int
    # What it loads of a folder: the first pattern of each group that matches anything.
    loads: tuple[tuple[str, ...], ...]
    # Whether it also loads those of a folder that it only reads a file in.
    descends: bool = True
    follows_includes: bool = False
    advice: str = ""


PROGRAMS = {
    "claude": Program(
        "Claude Code",
        ".claude/settings.json",
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        "Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
        9_800,
        (("CLAUDE.md",), (".claude/CLAUDE.md",), (".claude/rules/**/*.md",)),
        follows_includes=True,
    ),
    "codex": Program(
        "Codex",
        ".codex/hooks.json",
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        "Bash|apply_patch",
        # It keeps 2,500 tokens.
        9_000,
        (("AGENTS.override.md", "AGENTS.md"),),
        descends=False,
        advice="Codex runs them once you have trusted them: see /hooks there.",
    ),
    "gemini": Program(
        "Gemini CLI",
        ".gemini/settings.json",
        "SessionStart",
        "BeforeAgent",
        "AfterTool",
        "read_file|write_file|replace|run_shell_command",
        40_000,
        (("GEMINI.md",),),
        follows_includes=True,
    ),
    # It adds nothing to a prompt, so its notices come with the next tool.
    "cursor": Program(
        "Cursor",
        ".cursor/hooks.json",
        "sessionStart",
        "",
        "postToolUse",
        "",
        9_800,
        (("AGENTS.md",), (".cursorrules",), (".cursor/rules/**/*.mdc",)),
    ),
}
# For a hook that does not say who runs it: no file is taken as loaded.
UNKNOWN = PROGRAMS["codex"]._replace(loads=())

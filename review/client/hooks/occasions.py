"""What a program tells its hook, reduced to what may leave the machine: paths, and a few words."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MOST_PATHS = 20
LONGEST_PATH = 500
WORDS_LENGTH = 600

_STARTS = ("SessionStart", "sessionStart")
_PROMPTS = ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt")
_TOOL = re.compile(r"(?i)(pre|post)ToolUse|(Before|After)Tool")
_EDITS = re.compile(r"(?i)edit|write|replace|patch|delete")
_PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "path")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)
# What is in a prompt but not of it: pasted code, and what Gemini CLI adds before and after.
_NOT_TYPED = re.compile(
    r"(?s)```.*?(?:```|\Z)|<hook_context>.*?</hook_context>|--- Content from referenced files.*"
)


class Occasion:
    def __init__(self, given: dict[str, Any]) -> None:
        self.given = given
        self.event = str(given.get("hook_event_name", ""))
        self.is_cursor = "conversation_id" in given
        roots = given.get("workspace_roots") or ["."]
        self.folder = Path(given.get("cwd") or roots[0]).resolve()

    @property
    def conversation(self) -> str:
        """A subagent has its parent's session, and none of its context."""
        names = ("conversation_id", "agent_id") if self.is_cursor else ("session_id", "agent_id")
        return " ".join(str(self.given.get(name, "")) for name in names)

    @property
    def is_start(self) -> bool:
        return self.event in _STARTS

    @property
    def is_afresh(self) -> bool:
        """Whether the model has lost what it was told, as when its context was compacted."""
        return self.is_start and self.given.get("source") != "resume"

    @property
    def is_tool(self) -> bool:
        return bool(_TOOL.fullmatch(self.event))

    @property
    def takes_context(self) -> bool:
        is_lost = self.event in ("BeforeTool", "beforeSubmitPrompt")
        return (self.is_start or self.is_tool or self.event in _PROMPTS) and not is_lost

    @property
    def has_edited(self) -> bool:
        is_over = self.event.lower().startswith(("post", "after"))
        return is_over and bool(_EDITS.search(str(self.given.get("tool_name", ""))))

    @property
    def has_read_whole(self) -> bool:
        asked = self.given.get("tool_input")
        return self.given.get("tool_name") in ("Read", "read_file") and len(asked or ()) == 1

    def words(self) -> str:
        if not (prompt := self._prompt()):
            return ""
        # Compiling its patterns takes a while, and only a prompt needs them.
        from memory.text.credentials import without_credentials

        words = re.findall(r"\w[\w./-]*\w", prompt) if without_credentials(prompt) == prompt else []
        return " ".join(dict.fromkeys(words))[:WORDS_LENGTH]

    def paths(self, root: Path) -> list[str]:
        """From the top of the checkout. Those outside it are nobody's business."""
        inside = (path.relative_to(root) for path in self._places() if path.is_relative_to(root))
        named = [text for path in inside if (text := path.as_posix()) != "."]
        fit = (text for text in named if len(text) <= LONGEST_PATH and text.isprintable())
        return list(dict.fromkeys(fit))[:MOST_PATHS]

    def _prompt(self) -> str:
        prompt = self.given.get("prompt") if self.event in _PROMPTS else ""
        return _NOT_TYPED.sub(" ", str(prompt or ""))[: 10 * WORDS_LENGTH]

    def _places(self) -> Iterator[Path]:
        if self.is_start:
            yield self.folder
        mentioned = re.findall(r"[\w.-]*[/.][\w./-]*\w", self._prompt())
        yield from _files_among(mentioned, self.folder)
        asked = self.given.get("tool_input")
        asked = self.given | (asked if isinstance(asked, dict) else {"command": asked})
        command = asked.get("command") or ""
        command = " ".join(map(str, command)) if isinstance(command, list) else str(command)
        folder = self.folder / str(asked.get("workdir") or asked.get("dir_path") or "")
        named = [name for name in map(asked.get, _PATH_FIELDS) if isinstance(name, str)]
        patched = _PATCHED.findall(command)
        yield from (_real(folder / name) for name in [*named, *patched])
        if not patched:
            yield from _files_among(_split(command[:5_000]), folder)


def _split(command: str) -> list[str]:
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    try:
        return list(words)
    except ValueError:
        return command.split()


def _files_among(words: list[str], folder: Path) -> Iterator[Path]:
    for before, word in zip(["", *words], words, strict=False):
        if before == "cd":
            folder /= word
        elif os.path.isfile(folder / word):  # noqa: PTH113 (pathlib's raises on a long word)
            yield _real(folder / word)


def _real(path: Path) -> Path:
    """A checkout may be reached through a link, but a file that is a link keeps its name."""
    return path.parent.resolve() / path.name

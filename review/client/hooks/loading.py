"""The context files of a checkout that a program loads by itself."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from review.client.hooks.programs import Program

MOST = 1_000
READ_AT_MOST = 1_000_000
_INCLUDE = re.compile(r"(?<![^\s(*_])@((?:\\ |[\w./-])+)")
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
# An import reads one of several files that are the same.
_SIBLINGS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def loaded(program: Program, root: Path, places: Iterable[Path]) -> list[str]:
    """Those of each of `places` and of the folders above it, with what they include."""
    folders = {folder for place in places for folder in (place, *place.parents)}
    files = [f for folder in folders if folder.is_relative_to(root) for f in _own(program, folder)]
    for file in files:
        text = text_of(file)
        brought = [
            file.resolve(),
            *(c for c in map(file.with_name, _SIBLINGS) if text_of(c) == text),
        ]
        for written in _INCLUDE.findall(_CODE.sub("", text)) if program.follows_includes else ():
            brought.append((file.parent / written.replace("\\ ", " ").rstrip("._")).resolve())
        new = (each for each in dict.fromkeys(brought) if each not in files and len(files) < MOST)
        files += [each for each in new if each.is_relative_to(root) and text_of(each)]
    return sorted(file.relative_to(root).as_posix() for file in files[:MOST])


def text_of(file: Path) -> str:
    if not os.path.isfile(file):  # noqa: PTH113 (pathlib's raises on a long name)
        return ""
    with file.open(encoding="utf-8", errors="replace") as opened:
        return opened.read(READ_AT_MOST)


def _own(program: Program, folder: Path) -> Iterator[Path]:
    for patterns in program.loads:
        yield from next(filter(None, (list(folder.glob(pattern)) for pattern in patterns)), ())

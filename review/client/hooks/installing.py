"""Adding the hook to a program's settings in a checkout, beside whatever is there."""

import json
import re
from pathlib import Path
from typing import Any

from memory.errors import Invalid
from review.client.files import replace_file
from review.client.hooks.programs import PROGRAMS

_OURS = re.compile(r"\bcorrigenda['\"]? +hook\b")


def settings_with_hook(root: Path, name: str) -> str | None:
    """The new text of the program's settings, or None if they have the hook at every event."""
    program, file = PROGRAMS[name], root / PROGRAMS[name].settings
    if not file.resolve().is_relative_to(root.resolve()):
        raise Invalid(f"{program.settings} is a link that leads out of the checkout.")
    text = _read(file)
    settings = _parsed(text, program.settings)
    hooks, command = settings.setdefault("hooks", {}), f"corrigenda hook --client {name}"
    events = [event for event in (program.start, program.prompt, program.tool) if event]
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(e, []), list) for e in events):
        raise Invalid(f"In {program.settings}, `hooks` is not a list for each event. Mend it.")
    lacking = [event for event in events if not _OURS.search(json.dumps(hooks.get(event)))]
    for event in lacking:
        matcher = {"matcher": program.matcher} if event == program.tool else {}
        group = matcher | {"hooks": [{"type": "command", "command": command}]}
        hooks.setdefault(event, []).append({"command": command} if name == "cursor" else group)
    if name == "cursor":
        settings = {"version": 1} | settings
    indent = re.search(r"^[ \t]+", text, re.M)
    new = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return new.replace("\n", "\r\n" if "\r\n" in text else "\n") if lacking else None


def install(root: Path, name: str, text: str) -> None:
    file = (root / PROGRAMS[name].settings).resolve()
    file.parent.mkdir(exist_ok=True)
    replace_file(file, text, file.stat().st_mode if file.exists() else 0o644)


def installed(root: Path) -> list[str]:
    return [name for name, each in PROGRAMS.items() if _OURS.search(_read(root / each.settings))]


def _read(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeError:
        raise Invalid(f"{file} is not UTF-8, so it was left as it is.") from None


def _parsed(text: str, path: str) -> dict[str, Any]:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise Invalid(
            f"{path} is not plain JSON (line {error.lineno}: {error.msg}), so it was left as it "
            "is. Mend it, or take out its comments, and run this again."
        ) from None
    if not isinstance(settings, dict):
        raise Invalid(f"{path} is not a JSON object, so it was left as it is.")
    return settings

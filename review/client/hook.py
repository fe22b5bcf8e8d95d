"""`corrigenda hook`"""

import json
import os
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from memory.checkout import Repository
from memory.errors import Invalid, Refusal
from memory.syncing.remotes import address_of
from review.client import credentials
from review.client.credentials import ProjectLink
from review.client.hooks.conversations import ConversationNotes, remembered
from review.client.hooks.installing import installed
from review.client.hooks.loading import loaded
from review.client.hooks.occasions import Occasion
from review.client.hooks.programs import PROGRAMS, UNKNOWN, Program
from review.client.server import Server, ServerAway
from review.client.terminal import warn

HELP = "Tell an assistant what it must follow. Its client runs this: see `link --hooks`."

# Seconds to wait for the server, and then to leave one alone that made us wait so long.
PATIENCE, RESPITE = 2, 60
# Bytes kept for the excerpts that an edit has removed.
FOR_LOSSES = 1_200


def add_arguments(parser: ArgumentParser) -> None:
    # No `choices`: a mistake would exit with 2, which blocks a prompt.
    parser.add_argument("--client", metavar="NAME", help=f"who runs it: {', '.join(PROGRAMS)}")


def run(options: Namespace) -> int:
    if sys.stdin.isatty():
        raise Invalid("An assistant's client runs this. Add it with `corrigenda link --hooks`.")
    try:
        occasion = Occasion(json.load(sys.stdin))
        if occasion.takes_context and (answer := _answer(occasion, options.client)):
            print(json.dumps(answer))
    except Exception as error:  # Nothing that goes wrong here may stand in the way of work.
        warn(f"Corrigenda's hook did nothing: {error}")
    return 0


def _answer(occasion: Occasion, client: str | None) -> dict[str, Any]:
    try:
        repository = Repository(occasion.folder)
        link = credentials.find(repository)
    except Refusal:
        return {}
    if link is None:
        return {}
    root = repository.root.resolve()
    program, paths = _program(occasion, client, root), occasion.paths(root)
    name = f"{link.address} {root} {occasion.conversation}"
    with remembered(name, afresh=occasion.is_afresh) as notes:
        notes.repository = notes.repository or link.source or address_of(repository) or root.name
        text = trouble = ""
        # No file and no prompt: the next prompt is soon enough for what has changed.
        has_nothing = (occasion.is_tool and not paths) or (occasion.is_start and notes.told)
        is_idle = has_nothing and program.prompt
        if not is_idle and time.time() >= notes.quiet_until:
            try:
                text = _news(link, _call(occasion, program, root, paths, notes), notes)
            except Refusal as refusal:
                trouble = _trouble(refusal, notes)
        lines = [text, trouble]
        for loss in notes.losses(root, paths if occasion.has_edited else []):
            if len("\n".join([*lines, loss]).encode()) > program.limit:
                break
            lines.append(loss)
    return _shaped(occasion, "\n".join(filter(None, lines)), trouble)


def _program(occasion: Occasion, client: str | None, root: Path) -> Program:
    """Cursor also runs the hooks that were meant for Claude Code."""
    if occasion.is_cursor:
        return PROGRAMS["cursor"]
    names = [client] if client else installed(root)
    return PROGRAMS.get(names[0], UNKNOWN) if len(names) == 1 else UNKNOWN


def _call(
    occasion: Occasion, program: Program, root: Path, paths: list[str], notes: ConversationNotes
) -> dict[str, Any]:
    places = [occasion.folder] if notes.told is None else []
    if program.descends and occasion.is_tool:
        places += [(root / path).parent for path in paths]
    opened = [path for path in paths if occasion.has_read_whole and path.endswith((".md", ".mdc"))]
    return {
        "path": paths,
        "q": occasion.words(),
        "budget": program.limit - FOR_LOSSES * (not occasion.is_start),
        "repository": notes.repository,
        "loaded": loaded(program, root, places) + opened,
        "told": notes.told,
    }


def _news(link: ProjectLink, call: dict[str, Any], notes: ConversationNotes) -> str:
    """In a thread, because a socket's timeout covers neither a name's look-up nor a slow drip."""
    patience = float(os.environ.get("CORRIGENDA_HOOK_TIMEOUT") or PATIENCE)
    outcome: list[Any] = []

    def ask() -> None:
        try:
            outcome.append(Server(link, timeout=2 * patience).post("hooks", call))
        except Refusal as refusal:
            outcome.append(refusal)

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(patience)
    if not outcome:
        notes.quiet_until = time.time() + RESPITE
        raise ServerAway(f"{link.server} does not answer in time.")
    if isinstance(reply := outcome[0], Refusal):
        raise reply
    notes.told, notes.trouble = reply["told"], ""
    notes.watch(reply["excerpts"])
    return str(reply["text"])


def _trouble(refusal: Refusal, notes: ConversationNotes) -> str:
    is_known, notes.trouble = notes.trouble == refusal.code, refusal.code
    warning = f"Corrigenda's rules and corrections are not arriving. {refusal.message[:500]}"
    return "" if is_known else warning


def _shaped(occasion: Occasion, text: str, for_the_user: str) -> dict[str, Any]:
    if not text:
        return {}
    if occasion.is_cursor:
        return {"additional_context": text}
    answer = {"hookSpecificOutput": {"hookEventName": occasion.event, "additionalContext": text}}
    return answer | ({"systemMessage": for_the_user} if for_the_user else {})

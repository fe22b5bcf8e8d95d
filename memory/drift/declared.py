"""Commands, tools and versions: what a statement takes from manifests and task files."""

import posixpath
import re
from collections.abc import Callable
from functools import lru_cache

from memory.drift import manifests
from memory.drift.code import CodeFile
from memory.drift.edits import in_place_of
from memory.drift.manifests import MANIFEST, RUNNERS, matching
from memory.drift.names import Name
from memory.drift.states import TreeState
from memory.drift.verdicts import Seen, Untrue, Verdict
from memory.drift.window import Loss, Probe, Window

_RUNS = re.compile(
    rf"(?:^|[`\s(/])({'|'.join(RUNNERS)})"
    r"(?: +(?:(?:--filter|-F|-C|-w|--workspace|--cwd|--prefix) +\S+|-[\w=@/.-]+|\w+=\S+))*"
    r"( +(?:run|run-script|task|r))? +$"
)
_STATED = re.compile(
    r"[*_`]*:?[*_`]*(?: \(\w+\))?(?: -(?= v))?[ @]?\(?(?:version:? )?`?"
    r"((?:[>≥^~]=? ?|v)?)(\d+(?:\.\d+)*)(?![\w%]|\.\d|-\D)",
    re.I,
)
_LAUNCHES = re.compile(r"(^|`|\b(run|exec|npx|uvx|bunx) )\s*$")
_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+)*")


def check_task(name: Name, folder: str, window: Window) -> Verdict:
    """`make lint`, `npm run build` and their like."""
    if not (name.is_code and (command := _RUNS.search(name.before[-120:]))) or name.text[0] == "-":
        return None
    kind = RUNNERS[command[1]]

    def declares(file: CodeFile) -> bool:
        return name.text in manifests.tasks(file) or not manifests.is_readable(file)

    def among(state: TreeState) -> list[str]:
        return matching(state, kind)

    def nearest(state: TreeState) -> CodeFile | None:
        paths = sorted(among(state), key=lambda path: posixpath.dirname(path) != folder)
        return next(filter(declares, state.files(paths)), None)

    now = nearest(window.now)
    if now and posixpath.dirname(now.path) in (folder, ""):
        return Seen.HOLDS
    then = nearest(window.then)
    if now and not (then and posixpath.dirname(then.path) in (folder, "")):
        return Seen.HOLDS
    if not then:
        # Without `run`, the word may be one of the runner's own commands.
        is_task = command[2] or command[1] in ("make", "just")
        return Seen.NEVER if is_task and name.setting == "span" and name.text[0].isalpha() else None
    if not (loss := window.loss(then.path, _probe(name.text, declares), among)):
        return Seen.HOLDS
    successor = in_place_of(name.text, loss.old.line_at(loss.at), loss.counterpart[1])
    # A script's line holds its command. A target's is on the next.
    does_the_same = kind is RUNNERS["npm"] or loss.goes_on_alike
    if not does_the_same or successor not in _gained(loss, window, manifests.tasks):
        successor = None
    evidence = loss.evidence(f"the task {name.text}", differs=bool(successor))
    # Alone, a word such as "test" would not say which part of the statement is meant.
    lead = name.before[-120:][command.start(1) :]
    return Untrue(
        lead + name.text, name.start - len(lead), successor and lead + successor, evidence
    )


def check_tool(name: Name, folder: str, window: Window) -> Verdict:
    """A package that a manifest needed, or was."""
    text = name.text.lower()
    is_proper = name.setting == "prose" and name.text[0].isupper() and _is_not_just_a_word(name)
    is_run = name.is_code and _LAUNCHES.search(name.before) and not re.match(r" ?[=(]", name.after)
    if not (name.is_alone or name.is_compound or is_proper or is_run):
        return None
    if text in _declared(window.now):
        return Seen.HOLDS
    if not (path := _declared(window.changed).get(text)):
        return None
    probe = _probe(text, lambda file: text in _spellings(file) or not manifests.is_readable(file))
    if not (loss := window.loss(path, probe, lambda state: matching(state, MANIFEST))):
        return None
    successor = None
    if loss.new.text and text == _short(manifests.own_name(loss.old)):
        successor = _short(manifests.own_name(loss.new))
    elif len(manifests.packages(loss.old) - manifests.packages(loss.new)) == 1:
        gained = _gained(loss, window, manifests.packages)
        successor = gained.pop() if len(gained) == 1 else None
    if successor not in _declared(window.now):
        successor = None
    evidence = loss.evidence(name.text, differs=bool(successor))
    if successor and (at := _probe(successor, bool)(loss.new)):
        evidence = loss.evidence(name.text, differs=True, now=(loss.new, at))
    return Untrue(name.text, name.start, successor, evidence)


def check_version(name: Name, folder: str, window: Window) -> Verdict:
    """A version, as in "Node 20", where the nearest manifest that stated it states another."""
    tool = name.text.lower().removesuffix(".js")
    tool = {"golang": "go", "nodejs": "node"}.get(tool, tool)
    if not (stated := _STATED.match(name.after)) or not re.fullmatch(r"@?[a-z][\w./-]+", tool):
        return None
    parts = stated[2].split(".")

    def probe(file: CodeFile) -> int | None:
        return next(
            (at for at, version in _versions(file, tool) if version[: len(parts)] == parts), None
        )

    def among(state: TreeState) -> list[str]:
        return matching(state, MANIFEST)

    def nearest(state: TreeState) -> list[CodeFile]:
        files = [file for file in state.files(among(state)) if _versions(file, tool)]
        own = [file for file in files if posixpath.dirname(file.path) == folder]
        return own or [file for file in files if file.path.count("/") == files[0].path.count("/")]

    if any(probe(file) is not None for file in nearest(window.now)):
        return Seen.HOLDS
    for file in nearest(window.then) if among(window.changed) else []:
        if probe(file) is not None and (loss := window.loss(file.path, probe, among)):
            current = window.now.file(loss.new.path)
            if not current or not (versions := _versions(current, tool)):
                continue
            shape = _VERSION.sub("", loss.old.line_at(loss.at))
            same = [
                found for found in versions if _VERSION.sub("", current.line_at(found[0])) == shape
            ]
            at, version = min(same or versions, key=lambda found: [int(n) for n in found[1]])
            lead = name.text + name.after[: stated.start(2)]
            now = lead + ".".join(version[: len(parts)])
            evidence = loss.evidence(tool, differs=True, now=(current, at))
            return Untrue(lead + stated[2], name.start, now, evidence)
    return None


@lru_cache(maxsize=4_096)
def _versions(file: CodeFile, tool: str) -> list[tuple[int, list[str]]]:
    """Each version that a manifest gives for a tool, with its place."""
    name = posixpath.basename(file.path).replace("nvmrc", "node-version")
    if name.lstrip(".").startswith((f"{tool}-version", f"{tool}-toolchain")):
        giving = r"^(?:channel\W+|[a-z-]*)"
    else:
        giving = rf"(?<![\w/@.-])(?:requires-)?{re.escape(tool)}(?:js|[._-]?version)?"
        giving += r"(?:\[.*\])?(?:\W+version)?[^\w\n.-]+v?"
    found = re.finditer(rf"{giving}(\d+(?:\.\d+)*)", file.text, re.I | re.M)
    return [
        (each.start(1), each[1].split("."))
        for each in found
        if file.line_at(each.start(1)).lstrip()[0] != "#"
    ]


@lru_cache(maxsize=256)
def _declared(state: TreeState) -> dict[str, str]:
    """Each package, and the manifest nearest the root that names it."""
    files = list(state.files(matching(state, MANIFEST)))
    return {name: file.path for file in reversed(files) for name in _spellings(file)}


@lru_cache(maxsize=4_096)
def _spellings(file: CodeFile) -> set[str]:
    """`@shop/price-rules` may be called price-rules, but `docker/docker` is not "Docker"."""
    own = manifests.own_name(file)
    shortened = (_short(name) for name in (*manifests.packages(file), own))
    distinctive = (name for name in (*shortened, own) if not name.isalpha())
    return {*manifests.packages(file), *distinctive} - {""}


def _is_not_just_a_word(name: Name) -> bool:
    """Whether a capital marks a name, and not a title or the start of a sentence."""
    if re.search(r"(^|[.!?] )[-*#\s\d.]*$", name.before):
        return bool(re.match(r"\**( for | with | [-+(]|[:,]|$)", name.after))
    return not re.search(r"\s[A-Z]\w+ $", name.before) or bool(re.search(r"\bUse $", name.before))


def _short(package: str) -> str:
    return package.rpartition("/")[2]


def _probe(name: str, declares: Callable[[CodeFile], bool]) -> Probe:
    def probe(file: CodeFile) -> int | None:
        if not declares(file):
            return None
        lowered, word = CodeFile(file.path, file.text.lower()), name.lower()
        return next(lowered.definitions(word), None) or next(lowered.mentions(word), 0)

    return probe


def _gained(loss: Loss, window: Window, read: Callable[[CodeFile], frozenset[str]]) -> set[str]:
    """What the commit added to the file, of what it still declares."""
    current = window.now.file(loss.new.path)
    return set(read(loss.new) - read(loss.old)) & read(current) if current else set()

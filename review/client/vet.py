"""`corrigenda vet`"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory.checkout import Repository
from memory.errors import Invalid
from memory.formats.decoding import decode
from memory.formats.records import File
from memory.limits import LIMITS
from memory.text.plurals import counted
from review.client import credentials
from review.client.server import Server
from review.client.terminal import say

HELP = "Check a draft for claims that the project has retired. A sure repeat exits with 1."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a text file, or - for the input")


def run(options: Namespace) -> int:
    server = Server(_link())
    sure = possible = 0
    for name in options.files:
        text = _text_of(name)
        repeats = server.post("releases", {"text": text})["repeats"] if text.strip() else []
        wanted = {number for repeat in repeats for number in (repeat["retired"], *repeat["now"])}
        entries = {number: server.get(f"entries/{number}") for number in wanted}
        looked_from: dict[tuple[str, int], int] = {}
        for repeat in repeats:
            sentence, old = repeat["sentence"], entries[repeat["retired"]]
            at = text.find(sentence, looked_from.get((sentence, old["id"]), 0))
            looked_from[sentence, old["id"]] = at + 1
            line = text.count("\n", 0, max(at, 0)) + 1
            verb = "repeats" if repeat["sure"] else "may repeat"
            say(f"{name}:{line}: {verb} entry {old['id']}: {_one_line(sentence)}")
            say(f"  It said: {_one_line(old['statement'] or '(erased)')}")
            for number in repeat["now"]:
                say(f"  Now, entry {number}: {_one_line(entries[number]['statement'])}")
            if not repeat["now"]:
                say(f"  It is {old['state']}, and nothing is said in its place.")
            sure, possible = sure + repeat["sure"], possible + (not repeat["sure"])
    found = f"{counted(sure, 'sure repeat')}, and {possible} possible."
    say(found if sure or possible else "No retired claim is repeated.")
    return int(sure > 0)


def _link() -> credentials.ProjectLink:
    """A draft need not be in a checkout, if the environment names the project."""
    if link := credentials.from_environment():
        return link
    try:
        repository = Repository(Path.cwd())
    except Invalid as refusal:
        advice = "Run this in a linked one, or set CORRIGENDA_PROJECT and CORRIGENDA_TOKEN."
        raise Invalid(f"{refusal.message} {advice}") from None
    return credentials.require(repository)


def _text_of(name: str) -> str:
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
        data = file.read(LIMITS.episode_bytes + 1)
    if len(data) > LIMITS.episode_bytes:
        raise Invalid(f"{name} is too long for a draft. Vet it in parts.")
    return decode(File(name, data)) if data.strip() else ""


def _one_line(text: str) -> str:
    return " ".join(text.split())

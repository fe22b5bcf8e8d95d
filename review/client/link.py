"""`corrigenda link`"""

import getpass
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory.checkout import Repository
from memory.errors import Invalid
from review.client import credentials
from review.client.hooks import installing
from review.client.hooks.programs import PROGRAMS
from review.client.server import Server
from review.client.terminal import say, warn

HELP = "Link this checkout to a project. It asks for a token, and keeps it in your own settings."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "address",
        nargs="?",
        metavar="PROJECT_URL",
        help="such as https://memory.example.com/p/orchard/. With --hooks, a linked one needs none",
    )
    parser.add_argument(
        "--name",
        default="",
        metavar="SOURCE",
        help="the source that this repository is, such as one that was imported before",
    )
    parser.add_argument(
        "--hooks",
        action="append",
        default=[],
        choices=PROGRAMS,
        help="add `corrigenda hook` to this client's settings in the checkout. Repeatable",
    )


def run(options: Namespace) -> int:
    if not options.address and (options.name or not options.hooks):
        raise Invalid("Give the project's address, such as https://memory.example.com/p/orchard/.")
    if options.address:
        credentials.split(options.address)
    with Repository(Path.cwd()) as repository:
        root = repository.root
        # Before anything is asked for or written, so that a refusal leaves all as it was.
        settings = {name: installing.settings_with_hook(root, name) for name in options.hooks}
        if options.address:
            _link(repository, options.address, options.name.strip())
        else:
            credentials.require(repository)
    for name, text in settings.items():
        program = PROGRAMS[name]
        if text is None:
            say(f"{program.settings} has the hooks for {program.title} already.")
        else:
            installing.install(root, name, text)
            say(f"Added hooks for {program.title} to {program.settings}. {program.advice}".strip())
    if settings and not shutil.which("corrigenda"):
        warn("The hooks run `corrigenda`, which is not on your PATH. Put it there.")
    return 0


def _link(repository: Repository, address: str, source: str) -> None:
    server, slug = credentials.split(address)
    token = _ask(f"Token (from {server}/p/{slug}/assistants/): ")
    link = credentials.ProjectLink.to(address, token, source)
    Server(link).get("head")
    file = credentials.keep(repository, link)
    say(f"Linked {repository.root} to {link.address}")
    say(f"The token is kept in {file}. Next, run `corrigenda sync`.")


def _ask(prompt: str) -> str:
    try:
        return getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline()
    except EOFError:
        return ""

"""`corrigenda link`"""

import getpass
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory.checkout import Repository
from review.client import credentials
from review.client.server import Server
from review.client.terminal import say

HELP = "Link this checkout to a project. It asks for a token, and keeps it in your own settings."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "address", metavar="PROJECT_URL", help="such as https://memory.example.com/p/orchard/"
    )
    parser.add_argument(
        "--name",
        default="",
        metavar="SOURCE",
        help="the source that this repository is, such as one that was imported before",
    )


def run(options: Namespace) -> int:
    server, slug = credentials.split(options.address)
    with Repository(Path.cwd()) as repository:
        token = _ask(f"Token (from {server}/p/{slug}/assistants/): ")
        link = credentials.ProjectLink.to(options.address, token, options.name.strip())
        Server(link).get("head")
        file = credentials.keep(repository, link)
    say(f"Linked {repository.root} to {link.address}")
    say(f"The token is kept in {file}. Next, run `corrigenda sync`.")
    return 0


def _ask(prompt: str) -> str:
    try:
        return getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline()
    except EOFError:
        return ""

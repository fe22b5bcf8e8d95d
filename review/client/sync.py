"""`corrigenda sync`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory.checkout import Repository
from review.client import credentials, to_files, to_record
from review.client.server import Server

HELP = (
    "Keep this repository and its record in step. By itself, it sends the commits that changed "
    "context files or decision records."
)


def add_arguments(parser: ArgumentParser) -> None:
    direction = parser.add_mutually_exclusive_group()
    direction.add_argument(
        "--write",
        action="store_true",
        help="apply the record's corrections to the files, and print a commit message",
    )
    direction.add_argument(
        "--check", action="store_true", help="exit 1 if --write would change anything"
    )
    parser.add_argument("--dry-run", action="store_true", help="report, and change nothing")
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    parser.add_argument(
        "--force",
        action="store_true",
        help="follow this checkout even if it is older, on another branch or mostly different",
    )


def run(options: Namespace) -> int:
    with Repository(Path.cwd()) as repository:
        server = Server(credentials.require(repository))
        direction = to_files if options.write or options.check else to_record
        return int(direction.run(repository, server, options))

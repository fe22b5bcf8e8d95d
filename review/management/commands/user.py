import sys
from argparse import ArgumentParser
from typing import Any

from memory.actions.people import create_person
from review.accounts.links import password_link
from review.management import base


class Command(base.Command):
    help = "Add an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_subparsers(dest="action", required=True).add_parser("add", help=self.help)
        add.add_argument("username")
        add.add_argument("--email", default="")
        add.add_argument("--admin", action="store_true", help="may manage accounts and projects")
        add.add_argument(
            "--password-stdin",
            action="store_true",
            help="read it from standard input; otherwise a link to choose one is printed",
        )

    def handle(
        self, *, username: str, email: str, admin: bool, password_stdin: bool, **_: Any
    ) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
        person = create_person(username, email=email, password=password, is_admin=admin)
        self.stdout.write(f"Added {person.username}.")
        if password is None:
            self.stdout.write(f"They choose a password at:\n{password_link(person)}")

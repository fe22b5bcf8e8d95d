import sys
from argparse import ArgumentParser
from typing import Any

from memory.actions import people
from memory.permissions import OPERATOR
from review.management import base
from review.pages.accounts.links import password_link

CHANGES = {
    "password-link": "Print a link with which they choose a new password.",
    "reset-totp": "Turn off their two-step sign-in, and sign them out.",
    "deactivate": "Sign them out, take them out of their projects and revoke their assistants.",
    "reactivate": "Let them sign in again.",
}


class Command(base.Command):
    help = "Add an account, let someone back in, or deactivate them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Add an account.")
        add.add_argument("username")
        add.add_argument("--email", default="")
        add.add_argument("--admin", action="store_true", help="may manage accounts and projects")
        add.add_argument(
            "--password-stdin",
            action="store_true",
            help="read it from standard input; otherwise a link to choose one is printed",
        )
        for name, about in CHANGES.items():
            change = actions.add_parser(name, help=about, description=about)
            change.add_argument("username", help="or their email address")

    def handle(self, *, action: str, username: str, **options: Any) -> None:
        if action == "add":
            self.add(username, **options)
            return
        person = people.find_person(username)
        match action:
            case "password-link":
                people.grant_password_link(OPERATOR, person)
                self.stdout.write(password_link(person))
            case "reset-totp":
                people.reset_totp(OPERATOR, person)
                self.stdout.write(f"{person.username} can now sign in without a code.")
            case "deactivate":
                people.deactivate_person(OPERATOR, person)
                self.stdout.write(f"Deactivated {person.username}.")
            case "reactivate":
                people.reactivate_person(OPERATOR, person)
                self.stdout.write(f"Reactivated {person.username}, who is in no project.")

    def add(
        self, username: str, *, email: str, admin: bool, password_stdin: bool, **_: Any
    ) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
        person = people.invite(OPERATOR, username, email=email, password=password, is_admin=admin)
        self.stdout.write(f"Added {person.username}.")
        if password is None:
            self.stdout.write(f"They choose a password at:\n{password_link(person)}")

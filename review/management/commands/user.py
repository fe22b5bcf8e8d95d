import sys
from argparse import ArgumentParser
from typing import Any

from memory.actions.people import create_person, deactivate_person, find_person, reactivate_person
from memory.models import Door
from review.management import base
from review.pages.accounts.links import password_link
from review.pages.accounts.two_step import reset_totp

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
        person = find_person(username)
        match action:
            case "password-link":
                self.stdout.write(password_link(person))
            case "reset-totp":
                reset_totp(person)
                self.stdout.write(f"{person.username} can now sign in without a code.")
            case "deactivate":
                deactivate_person(person, Door.COMMAND)
                self.stdout.write(f"Deactivated {person.username}.")
            case "reactivate":
                reactivate_person(person)
                self.stdout.write(f"Reactivated {person.username}, who is in no project.")

    def add(
        self, username: str, *, email: str, admin: bool, password_stdin: bool, **_: Any
    ) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
        person = create_person(
            username, email=email, email_confirmed=True, password=password, is_admin=admin
        )
        self.stdout.write(f"Added {person.username}.")
        if password is None:
            self.stdout.write(f"They choose a password at:\n{password_link(person)}")

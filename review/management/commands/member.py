from argparse import ArgumentParser
from typing import Any

from memory.actions.members import set_member
from memory.actions.people import find_person
from memory.gate.invitees import doubt_about
from memory.models import Role
from review.management import base
from review.management.operator import operator_of


class Command(base.Command):
    help = "Add a person to a project, or change their role."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_subparsers(dest="action", required=True).add_parser("add", help=self.help)
        add.add_argument("slug")
        add.add_argument("username", help="or their email address")
        add.add_argument("--role", choices=Role.values, required=True)

    def handle(self, *, slug: str, username: str, role: str, **_: Any) -> None:
        operator, person = operator_of(slug), find_person(username, unconfirmed_too=True)
        set_member(operator, person, role)
        self.stdout.write(f"{person.username} is in {operator.project}, as {role}.")
        is_by_address = username.lower() != person.username.lower()
        if is_by_address and (doubt := doubt_about(operator.project, person)):
            self.stderr.write(doubt)
